#include "runtime/checker/byte_set.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <cstring>
#include <random>
#include <utility>

namespace ascsim::checker {
namespace {

TEST(ByteSet, AgreesWithAnArrayOnShortAndLongRanges) {
  constexpr Bytes kSize = 100'000;
  std::mt19937 random;
  const auto range = [&] {
    const Address begin = random() % kSize;
    return std::pair{begin, std::min<Address>(begin + random() % (2 << random() % 17), kSize)};
  };
  ByteSet set;
  std::vector<char> members(kSize + 1);
  for (int step = 0; step < 20'000; ++step) {
    const bool member = random() % 2 == 0;
    const auto [begin, end] = range();
    if (step % 4 == 0) {
      set.assign(begin, end, member);
      std::memset(&members[begin], member ? 1 : 0, end - begin);
      continue;
    }
    const auto* found = static_cast<const char*>(std::memchr(&members[begin], member ? 1 : 0, end - begin));
    ASSERT_EQ(set.find(begin, end, member), found != nullptr ? found - members.data() : end) << step;
  }
}

}  // namespace
}  // namespace ascsim::checker

#pragma once

#include <algorithm>
#include <cmath>
#include <numeric>
#include <random>

#include "tests/runtime/acl_fixture.h"
#include "tiling/tiling_api.h"

// Last, because it renames printf.
#include "kernel_operator.h"

namespace ascsim::advanced_test {

using namespace AscendC;
using Values = std::vector<double>;
using Floats = LocalTensor<float>;
using Temporary = LocalTensor<uint8_t>;

// Kernels here have no TPipe, so a function has only the temporary buffer that the host's call sized.
class AdvancedTest : public AclTest {
 protected:
  void on_core(const std::function<void()>& body) {
    next_ = 0;
    EXPECT_OK(run(first, body));
    aclrtSynchronizeStream(first);
  }
  void cleanly(const std::function<void()>& body) {
    on_core(body);
    for (const Finding& finding : record.findings) ADD_FAILURE() << finding.message;
  }

  template <typename T = float>
  LocalTensor<T> room(std::size_t count) {
    const LocalTensor<T> tensor(TPosition::VECCALC, next_, count);
    next_ += round_up(static_cast<Bytes>(count * sizeof(T)), 32);
    return tensor;
  }
  template <typename T = float>
  LocalTensor<T> holding(const Values& values) {
    const LocalTensor<T> tensor = room<T>(values.size());
    for (std::size_t i = 0; i < values.size(); ++i) tensor.SetValue(i, values[i]);
    return tensor;
  }
  // Half holds each of them.
  Values random(std::size_t count, double low, double high) {
    Values values(count);
    for (double& value : values)
      value = half(low + (high - low) * (static_cast<double>(generator_()) / 0x1p32));
    return values;
  }
  template <typename T>
  static void expect_near(const LocalTensor<T>& tensor, const std::function<double(int)>& reference,
                          int count, double relative, double absolute = 0) {
    for (int i = 0; i < count; ++i) {
      const double actual = tensor.GetValue(i);
      const double expected = reference(i);
      if (actual == expected || (std::isnan(actual) && std::isnan(expected))) continue;
      ASSERT_NEAR(actual, expected, relative * std::abs(expected) + absolute) << "element " << i;
    }
  }

  uint32_t most = 0, least = 0;

 private:
  uint32_t next_ = 0;
  std::mt19937 generator_{910};
};

inline double sum_over(int count, const std::function<double(int)>& term) {
  double sum = 0;
  for (int i = 0; i < count; ++i) sum += term(i);
  return sum;
}

}  // namespace ascsim::advanced_test

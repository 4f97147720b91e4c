// Intervals that each core reads from the system counter, inside a kernel.
#ifndef BENCHMARKS_SILICON_STOPWATCH_H
#define BENCHMARKS_SILICON_STOPWATCH_H

#include <algorithm>
#include <vector>

#include "kernel_operator.h"
#include "row.h"

// Each core has a cache line to itself.
constexpr int64_t kTicksApart = 64;

__aicore__ inline void record_since(int64_t start, __gm__ int64_t* ticks) {
  const int64_t elapsed = AscendC::GetSystemCycle() - start;
  ticks[AscendC::GetBlockIdx() * kTicksApart] = elapsed;
}

class Stopwatch {
 public:
  explicit Stopwatch(int64_t cores) : on_host_(cores * kTicksApart) {
    ticks_ = device_array(on_host_.size(), on_host_.data());
  }

  // The slowest core's interval, averaged over several launches because the counter is coarse. One launch
  // before them warms the caches.
  template <typename Launch>
  double ticks(int launches, Launch launch) {
    double sum = 0;
    for (int turn = 0; turn <= launches; ++turn) {
      launch(ticks_);
      if (finish() != 0) std::exit(1);
      const size_t bytes = on_host_.size() * sizeof(int64_t);
      aclrtMemcpy(on_host_.data(), bytes, ticks_, bytes, ACL_MEMCPY_DEVICE_TO_HOST);
      if (turn > 0) sum += *std::max_element(on_host_.begin(), on_host_.end());
    }
    return sum / launches;
  }

  template <typename Launch>
  double microseconds(int launches, Launch launch) {
    return ticks(launches, launch) / (on_a_910() ? 50 : 1000);
  }

 private:
  std::vector<int64_t> on_host_;
  int64_t* ticks_;
};

#endif

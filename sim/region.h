#pragma once

#include <array>

#include "sim/hardware.h"
#include "sim/units.h"

namespace ascsim {

struct Step {
  std::int64_t count = 1;
  Bytes stride = 0;  // start to start, never negative
};

// A strided range of one memory: a run of bytes, repeated along up to three steps, innermost first.
struct Region {
  Space space{};
  Address address = 0;
  Bytes run = 0;
  std::array<Step, 3> steps{};

  std::int64_t runs() const { return steps[0].count * steps[1].count * steps[2].count; }
  Bytes bytes() const { return run * runs(); }
  bool empty() const { return run <= 0 || runs() <= 0; }

  // One past the last byte.
  Address end() const {
    Address last = address + run;
    for (const Step& step : steps) last += (step.count - 1) * step.stride;
    return last;
  }

  // Visits the address of each run, in order.
  void for_each_run(const auto& visit) const {
    for (std::int64_t k = 0; k < steps[2].count; ++k) {
      for (std::int64_t j = 0; j < steps[1].count; ++j) {
        const Address row = address + k * steps[2].stride + j * steps[1].stride;
        for (std::int64_t i = 0; i < steps[0].count; ++i) visit(row + i * steps[0].stride);
      }
    }
  }

  // The same bytes in the same order, with gapless runs merged and unused steps last.
  Region merged() const {
    Region result;
    merge_into(result);
    return result;
  }
  // The same into a fresh region, where it is wanted: copying one that has just been written stalls the host.
  void merge_into(Region& result) const {
    result.space = space;
    result.address = address;
    result.run = run;
    int used = 0;
    for (const Step& step : steps) {
      if (step.count == 1) continue;
      if (used == 0 && step.stride == result.run) {
        result.run *= step.count;
      } else {
        result.steps[used++] = step;
      }
    }
  }
};

// True if some byte lies in both.
bool overlap(const Region& a, const Region& b);

}  // namespace ascsim

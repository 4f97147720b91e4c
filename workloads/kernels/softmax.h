#pragma once

#include "ascsim/dtype.h"
#include "ascsim/launch.h"

namespace ascsim::kernels {

// The tensor is outer x length x inner, and is normalised along the middle axis. A lane is one run of
// `length` elements: a row if inner is 1, otherwise a column. A tile holds `span` elements of `lanes` lanes.
struct SoftmaxArguments {
  void* input;
  void* output;
  std::int64_t outer, length, inner;
  std::int64_t lanes, span;
  // Buffer sizes in elements, each a whole number of blocks.
  std::int64_t tile, scratch, statistic;
  DType dtype;
};

// Beside two input and two output tiles, UB holds these in fp32: a tile, the scratch, and the statistics.
inline constexpr int kSoftmaxStatistics = 4;

extern const Kernel kSoftmax;

}  // namespace ascsim::kernels

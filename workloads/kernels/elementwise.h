#pragma once

#include "ascsim/dtype.h"
#include "ascsim/launch.h"

namespace ascsim::kernels {

inline constexpr int kMaxElementwiseInputs = 2;

struct ElementwiseArguments {
  void* inputs[kMaxElementwiseInputs];
  void* output;
  std::int64_t count;    // elements of each tensor
  std::int64_t granule;  // cores share the elements in runs of this many
  std::int64_t tile;
  int buffers;
  bool bypass_l2;
  DType dtype;
};

extern const Kernel kAdd, kRelu, kZeros;

}  // namespace ascsim::kernels

// Adds LOADS numbers that lie `stride` apart, with the scalar unit alone.
#include "kernel_operator.h"

using Stride = uint32_t;

extern "C" __global__ __aicore__ void strided_sum(GM_ADDR numbers, Stride stride, GM_ADDR total) {
  int32_t sum = 0;
  for (uint32_t i = 0; i < LOADS; ++i) sum += reinterpret_cast<__gm__ int32_t*>(numbers)[i * stride];
  *reinterpret_cast<__gm__ int32_t*>(total) = sum;
}

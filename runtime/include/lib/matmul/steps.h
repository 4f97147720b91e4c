// How many base blocks of A and B go into L1 at a time: for the host's tiler and for constant tilings.
#ifndef ASCSIM_LIB_MATMUL_STEPS_H
#define ASCSIM_LIB_MATMUL_STEPS_H

#include "kernel_tiling/cube_tiling.h"

namespace ascsim::abi {

// What one column of a tile may need in L1 beside A and B: two biases and a quantisation factor.
inline constexpr int64_t kMatmulColumnBytes = 16;

// Each operand gets half of the room, as two buffers. If all of K fits in those, it stays there between
// tiles. False if not even one base block fits.
constexpr bool choose_l1_steps(AscendC::tiling::TCubeTiling& tiling, int64_t bits, int64_t room) {
  const auto whole = [](int64_t value, int64_t step) { return (value + step - 1) / step; };
  const int64_t side = bits < 16 ? 256 / bits : 16;
  const auto choose = [&](int64_t base, int32_t& step, int32_t& depth) {
    const int64_t blocks =
        room / 2 / (whole(base, side) * whole(tiling.baseK, side) * side * side * bits / 8);
    const int64_t half_of_k = whole(tiling.singleCoreK, 2 * int64_t{tiling.baseK});
    step = blocks < 2 ? 1 : half_of_k > 0 && half_of_k < blocks / 2 ? half_of_k : blocks / 2;
    depth = blocks < 2 ? 1 : 2 * step;
    return blocks > 0;
  };
  tiling.stepM = tiling.stepN = 1;
  return choose(tiling.baseM, tiling.stepKa, tiling.depthA1) &&
         choose(tiling.baseN, tiling.stepKb, tiling.depthB1);
}

}  // namespace ascsim::abi

#endif

#pragma once

#include "sim/chip.h"
#include "workloads/kernels/matmul.h"

namespace ascsim {

// The tiles that fit the chip's buffers and promise to keep its busiest core busy the shortest. For 16-bit
// operands and positive sizes. Throws InputError if not even one fractal fits.
kernels::MatmulTiling tile_matmul(const kernels::MatmulProblem& problem, const Chip& chip,
                                  std::int64_t cores);

}  // namespace ascsim

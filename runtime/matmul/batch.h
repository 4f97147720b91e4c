#pragma once

#include <functional>

#include "runtime/ascendc/call.h"
#include "runtime/matmul/piece.h"

namespace ascsim::matmul {

// Visits the plain products that a whole_piece order consists of.
void for_each_batch(const ascendc::Call& call, const Problem& problem, const Order& order,
                    const std::function<void(const Problem&, const Target&)>& visit);

}  // namespace ascsim::matmul

#pragma once

#include "workloads/kernels/matmul.h"
#include "workloads/operators/reference.h"

namespace ascsim {

// Compares every element of C with a dot product in fp32.
Verdict verify_product(const kernels::MatmulProblem& problem, DType type, const void* a, const void* b,
                       const void* c);

}  // namespace ascsim

#pragma once

#include "ascsim/dtype.h"
#include "ascsim/launch.h"

namespace ascsim::kernels {

// C (m x n) = A (m x k) times B (k x n). A transposed operand is stored column by column.
struct MatmulProblem {
  std::int64_t m, n, k;
  bool trans_a, trans_b;
};

// All but `band` are in elements and multiples of 16.
struct MatmulTiling {
  std::int64_t base_m, base_n;  // a tile of C, which stays in L0C over all of k
  std::int64_t base_k;          // depth of one multiplication, held in L0A and L0B
  std::int64_t chunk_k;         // depth of one copy to L1; a multiple of base_k
  std::int64_t band;            // rows of tiles that are worked through together, column by column
};

struct MatmulArguments {
  void* a;
  void* b;
  void* c;
  MatmulProblem problem;
  MatmulTiling tiling;
  bool a_is_nz;
  DType dtype;
};

// k must be positive.
extern const Kernel kMatmul;

}  // namespace ascsim::kernels

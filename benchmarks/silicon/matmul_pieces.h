// C = A x B in fp16, with A stored M x K and B stored N x K, and the piece of C that each core takes.
#ifndef BENCHMARKS_SILICON_MATMUL_PIECES_H
#define BENCHMARKS_SILICON_MATMUL_PIECES_H

#include "kernel_operator.h"
#include "row.h"

struct Product {
  half *a, *b, *c;
  int32_t m, n, k;
  int32_t piece_m, piece_n, rounds;  // the cores cover the rows of C in this many rounds
  int32_t base_m, base_n, base_k;
  int32_t step_a, step_b;  // base blocks along K in one copy to L1
};

inline Product product_of(const Row& row) {
  const auto number = [&](const char* key, int index) { return int32_t(row.number(key, index)); };
  const int32_t m = number("shape", 0), n = number("shape", 1), k = number("shape", 2);
  const bool whole = !row.has("core_block");
  return {device_array<half>(int64_t{m} * k),
          device_array<half>(int64_t{n} * k),
          device_array<half>(int64_t{m} * n),
          m,
          n,
          k,
          whole ? m : number("core_block", 0),
          whole ? n : number("core_block", 1),
          int32_t(row.number_or("rounds", 1)),
          number("base", 0),
          number("base", 1),
          number("base", 2),
          int32_t(row.number_or("stepKa", 1)),
          int32_t(row.number_or("stepKb", 1))};
}

struct Piece {
  __aicore__ Piece(const Product& p, int32_t round) {
    const int32_t down = p.m / p.rounds / p.piece_m;
    const int64_t top = (round * down + AscendC::GetBlockIdx() % down) * p.piece_m;
    const int64_t left = AscendC::GetBlockIdx() / down * p.piece_n;
    columns = min(p.piece_n, p.n - int32_t(left));
    a.SetGlobalBuffer(p.a + top * p.k);
    b.SetGlobalBuffer(p.b + left * p.k);
    c.SetGlobalBuffer(p.c + top * p.n + left);
  }
  AscendC::GlobalTensor<half> a, b, c;
  int32_t columns;
};

#endif

#include "workloads/operators/matmul_reference.h"

#include <algorithm>
#include <array>

#ifdef __x86_64__
#define ASCSIM_WIDEST_VECTORS [[gnu::target_clones("avx512f", "avx2", "default")]]
#else
#define ASCSIM_WIDEST_VECTORS
#endif

namespace ascsim {
namespace {

// A patch of C is small enough to be summed in the host's registers, and a band of A to stay in its cache.
constexpr std::int64_t kPatchRows = 6;
constexpr std::int64_t kPatchColumns = 16;
constexpr std::int64_t kBandRows = 10 * kPatchRows;

// The rows of A or the columns of B, interleaved in groups and padded with zeros.
struct Vectors {
  Vectors(DType type, const void* data, std::int64_t count, std::int64_t depth, bool stored_by_depth,
          std::int64_t group)
      : values(round_up(count, group) * depth), norms(count) {
    std::vector<float> line(stored_by_depth ? count : depth);
    for (std::int64_t row = 0; row < (stored_by_depth ? depth : count); ++row) {
      read_floats(type, data, row * std::ssize(line), std::ssize(line), line.data());
      for (std::int64_t column = 0; column < std::ssize(line); ++column) {
        const std::int64_t vector = stored_by_depth ? column : row;
        const std::int64_t step = stored_by_depth ? row : column;
        values[(vector / group * depth + step) * group + vector % group] = line[column];
        norms[vector] += static_cast<double>(line[column]) * line[column];
      }
    }
    for (double& norm : norms) norm = std::sqrt(norm);
  }

  std::vector<float> values;
  std::vector<double> norms;
};

ASCSIM_WIDEST_VECTORS void multiply_patch(const float* a, const float* b, std::int64_t depth, float* c,
                                          std::int64_t pitch) {
  std::array<std::array<float, kPatchColumns>, kPatchRows> sums{};
  for (std::int64_t step = 0; step < depth; ++step, a += kPatchRows, b += kPatchColumns) {
#pragma GCC unroll 6
    for (std::int64_t i = 0; i < kPatchRows; ++i) {
#pragma GCC unroll 4
      for (std::int64_t j = 0; j < kPatchColumns; ++j) sums[i][j] += a[i] * b[j];
    }
  }
  for (std::int64_t i = 0; i < kPatchRows; ++i) std::ranges::copy(sums[i], c + i * pitch);
}

}  // namespace

Verdict verify_product(const kernels::MatmulProblem& problem, DType type, const void* a, const void* b,
                       const void* c) {
  const auto [m, n, k, trans_a, trans_b] = problem;
  if (m == 0 || n == 0) return std::nullopt;
  const Vectors rows(type, a, m, k, trans_a, kPatchRows);
  const Vectors columns(type, b, n, k, !trans_b, kPatchColumns);
  const Rounding rounding(type);
  // Allows for another order of summation. The product of two norms bounds every partial sum.
  constexpr double kSlack = 0x1p-20;
  const std::int64_t pitch = round_up(n, kPatchColumns);
  std::vector<float> band(std::min(kBandRows, round_up(m, kPatchRows)) * pitch), actual(n);
  for (std::int64_t top = 0; top < m; top += kBandRows) {
    const std::int64_t bottom = std::min(top + kBandRows, m);
    for (std::int64_t j = 0; j < n; j += kPatchColumns) {
      for (std::int64_t i = top; i < bottom; i += kPatchRows) {
        multiply_patch(rows.values.data() + i * k, columns.values.data() + j * k, k,
                       &band[(i - top) * pitch + j], pitch);
      }
    }
    for (std::int64_t i = top; i < bottom; ++i) {
      read_floats(type, c, i * n, n, actual.data());
      for (std::int64_t j = 0; j < n; ++j) {
        const float expected = band[(i - top) * pitch + j];
        if (rounding.explains(actual[j], expected, kSlack * rows.norms[i] * columns.norms[j])) continue;
        return mismatch_at({{m, n}, type}, i * n + j, actual[j], expected);
      }
    }
  }
  return std::nullopt;
}

}  // namespace ascsim

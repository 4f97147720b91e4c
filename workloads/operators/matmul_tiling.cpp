#include "workloads/operators/matmul_tiling.h"

#include <algorithm>
#include <bit>
#include <limits>
#include <numeric>
#include <optional>

#include "sim/input_error.h"

namespace ascsim {
namespace {

using kernels::MatmulProblem;
using kernels::MatmulTiling;

constexpr std::int64_t kSide = 16;  // of a fractal
constexpr Bytes kElement = 2;
constexpr Bytes kAccumulator = 4;
// These keep every count of a copy or a multiplication within its field.
constexpr std::int64_t kLongestSide = 1024;
constexpr std::int64_t kDeepestChunk = 1024;

std::int64_t power_of_two_within(std::int64_t value) {
  return static_cast<std::int64_t>(std::bit_floor(static_cast<std::uint64_t>(value)));
}

// The deepest steps that leave room for two buffers at each level. Powers of two keep copies aligned.
std::optional<MatmulTiling> fit(std::int64_t base_m, std::int64_t base_n, std::int64_t k, const Chip& chip) {
  const auto depth_in = [](const BufferConfig& buffer, std::int64_t side) {
    return power_of_two_within(buffer.size / (2 * side * kElement));
  };
  const std::int64_t chunk_k = std::min(
      {depth_in(chip.l1, base_m + base_n), kDeepestChunk, power_of_two_within(2 * round_up(k, kSide) - 1)});
  const std::int64_t base_k = std::min({depth_in(chip.l0a, base_m), depth_in(chip.l0b, base_n), chunk_k});
  if (base_k < kSide || base_m * base_n * kAccumulator > chip.l0c.size) return std::nullopt;
  return MatmulTiling{base_m, base_n, base_k, chunk_k};
}

// Ranks tilings by the cycles of their slowest pipe. The figure only steers the choice and is never reported.
class Ranking {
 public:
  Ranking(const MatmulProblem& problem, const Chip& chip, std::int64_t cores)
      : problem_(problem), chip_(chip), cores_(cores) {}

  double cost(const MatmulTiling& tiling) const {
    const auto [base_m, base_n, base_k, chunk_k, band] = tiling;
    const std::int64_t tiles = ceil_div(problem_.m, base_m) * ceil_div(problem_.n, base_n);
    const double sharers = std::min(tiles, cores_);
    const std::int64_t rows = std::min(base_m, problem_.m);
    const std::int64_t columns = std::min(base_n, problem_.n);
    const std::int64_t depth = std::min(chunk_k, problem_.k);
    const double slices = ceil_div(depth, base_k);
    const double padded = round_up(depth, kSide);

    const double cube = padded * base_m * base_n / chip_.cube.macs_fp16 + slices * chip_.cube.issue;
    const double mte1 = padded * kElement * base_m / chip_.paths.l1_to_l0a +
                        padded * kElement * base_n / chip_.paths.l1_to_l0b;
    const auto [m, n, k, trans_a, trans_b] = problem_;
    const double mte2 = (trans_a ? load(depth, rows, m, sharers) : load(rows, depth, k, sharers)) +
                        (trans_b ? load(columns, depth, k, sharers) : load(depth, columns, n, sharers));
    const double fix = static_cast<double>(rows * columns * kElement) / chip_.paths.l0c_to_gm;
    // Pipes never overlap perfectly, so among equally slow tilings the one that moves least wins.
    const double chunk = std::max({cube, mte1, mte2}) + (mte1 + mte2) / 8;
    const double rounds = ceil_div(tiles, cores_);
    return mte2 + rounds * (chunk * k / depth + fix);
  }

 private:
  // Cycles to copy `rows` runs of `length` elements, `pitch` apart, to L1.
  double load(std::int64_t rows, std::int64_t length, std::int64_t pitch, double sharers) const {
    const Bytes bytes = length * kElement;
    const Bytes alignment = std::gcd(std::gcd(bytes, pitch * kElement), chip_.l2.line);
    const Bytes request = std::max(alignment, chip_.dma.min_request);
    const double clock = chip_.cores.clock;
    const double interval =
        std::max({chip_.dma.nd2nz_interval, static_cast<double>(request) / chip_.paths.gm_to_l1,
                  to_seconds(chip_.dma.load_latency) * clock / chip_.dma.window,
                  round_up(request, chip_.l2.sector) * sharers * clock / chip_.l2.bandwidth});
    // A run that starts off a request's boundary reaches into one more, on average.
    return static_cast<double>(rows * (bytes + request - alignment)) / request * interval;
  }

  const MatmulProblem& problem_;
  const Chip& chip_;
  std::int64_t cores_;
};

// A band's rows of A stay in L2 while B and C stream past them.
std::int64_t choose_band(const MatmulProblem& problem, const MatmulTiling& tiling, const Chip& chip) {
  const std::int64_t tile_rows = ceil_div(problem.m, tiling.base_m);
  const std::int64_t most =
      std::max<std::int64_t>(chip.l2.size / 4 / (tiling.base_m * kElement) / problem.k, 1);
  return ceil_div(tile_rows, ceil_div(tile_rows, most));
}

}  // namespace

MatmulTiling tile_matmul(const MatmulProblem& problem, const Chip& chip, std::int64_t cores) {
  const Ranking ranking(problem, chip, cores);
  std::optional<MatmulTiling> best;
  double least_cost = std::numeric_limits<double>::infinity();
  for (std::int64_t m = kSide; m <= std::min(round_up(problem.m, kSide), kLongestSide); m += kSide) {
    for (std::int64_t n = kSide; n <= std::min(round_up(problem.n, kSide), kLongestSide); n += kSide) {
      const std::optional<MatmulTiling> tiling = fit(m, n, problem.k, chip);
      if (!tiling) break;
      const double cost = ranking.cost(*tiling);
      if (cost >= least_cost) continue;
      best = tiling;
      least_cost = cost;
    }
  }
  if (!best) throw InputError("matmul needs an l1.size of at least 2 KiB, for two fractals of each operand");
  best->band = choose_band(problem, *best, chip);
  return *best;
}

}  // namespace ascsim

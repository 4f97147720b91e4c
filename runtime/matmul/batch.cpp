#include "runtime/matmul/batch.h"

namespace ascsim::matmul {
namespace {

// The matrices of a batch either follow each other, or lie side by side in longer rows.
struct Stacking {
  std::int32_t pitch;
  std::int64_t stride;
};

struct Axes {
  std::int32_t b, n, g, d;
};

Stacking stacking_of(const abi::MatmulMatrix& matrix, std::int32_t rows, std::int32_t columns,
                     const Axes& axes) {
  if (matrix.layout == LayoutMode::BSNGD) return {axes.n * axes.g * axes.d, axes.d};
  if (matrix.layout == LayoutMode::SBNGD) return {axes.b * axes.n * axes.g * axes.d, axes.d};
  if (matrix.format != CubeFormat::NZ) {
    const std::int64_t pitch = row_pitch(matrix, columns);
    return {static_cast<std::int32_t>(pitch), rows * pitch};
  }
  const auto width = std::max<std::int64_t>(ascendc::fractal_width(matrix.tensor.type), 8);
  return {columns, round_up(rows, ascendc::kFractalRows) * round_up(columns, width)};
}

}  // namespace

void for_each_batch(const ascendc::Call& call, const Problem& problem, const Order& order,
                    const std::function<void(const Problem&, const Target&)>& visit) {
  const abi::MatmulBatches& batches = order.batches;
  if (batches.kind == abi::MatmulBatches::no_work) return;
  if (batches.kind == abi::MatmulBatches::plain) return visit(problem, order.target);
  const int count = std::max(batches.a, batches.b);
  if (std::min(batches.a, batches.b) <= 0 || count % batches.a != 0 || count % batches.b != 0)
    call.fault("matmul-misuse",
               "IterateBatch's batch counts must be positive, and one a multiple of the other");
  if (batches.accumulate) call.unsupported("IterateBatch with enPartialSum");

  Problem one = problem;
  TCubeTiling& t = one.tiling;
  if (problem.c.layout != LayoutMode::NORMAL && t.CLayoutInfoG == 1 &&
      std::max(t.ALayoutInfoG, t.BLayoutInfoG) > 1)
    call.unsupported("IterateBatch that sums over the G axis");
  t.M = t.singleCoreM;
  t.N = t.singleCoreN;
  t.Ka = t.Kb = t.singleCoreK;
  const Stacking c = stacking_of(problem.c, t.M, static_cast<std::int32_t>(padded_columns(problem, t.N)),
                                 {t.CLayoutInfoB, t.CLayoutInfoN, t.CLayoutInfoG, t.CLayoutInfoS2});
  one.c_pitch = c.pitch;
  // Sets the pitch, and returns the stride.
  const auto arrange = [](const abi::MatmulMatrix& matrix, std::int32_t& down, std::int32_t& across,
                          const Axes& axes, std::int64_t stride) {
    std::int32_t& columns = matrix.transposed ? down : across;
    const Stacking stacking = stacking_of(matrix, matrix.transposed ? across : down, columns, axes);
    columns = stacking.pitch;
    return stride != 0 ? stride : stacking.stride;
  };
  const std::int64_t a =
      arrange(problem.a, t.M, t.Ka, {t.ALayoutInfoB, t.ALayoutInfoN, t.ALayoutInfoG, t.ALayoutInfoD},
              batches.a_stride);
  const std::int64_t b =
      arrange(problem.b, t.Kb, t.N, {t.BLayoutInfoB, t.BLayoutInfoN, t.BLayoutInfoG, t.BLayoutInfoD},
              batches.b_stride);

  Target target = order.target;
  for (std::int64_t i = 0; i < count; ++i) {
    one.a.tensor = advanced(problem.a.tensor, i / (count / batches.a) * a);
    one.b.tensor = advanced(problem.b.tensor, i / (count / batches.b) * b);
    one.bias = advanced(problem.bias, problem.bias_per_batch ? i * t.singleCoreN : 0);
    target.tensor = advanced(order.target.tensor, i * c.stride);
    visit(one, target);
  }
}

}  // namespace ascsim::matmul

#include "workloads/kernels/softmax.h"

#include <algorithm>

#include "workloads/operators/reference.h"
#include "workloads/operators/support.h"

namespace ascsim {
namespace {

using kernels::SoftmaxArguments;

constexpr std::int64_t kRepeat = 64;  // floats the vector unit takes at once
constexpr std::int64_t kBlock = 8;    // floats in a block
// A reduction yields one result per repeat, and an instruction has at most 255 repeats.
constexpr std::int64_t kMostRows = 255;

SoftmaxArguments problem_of(const Call& call) {
  const auto& [shape, dtype] = call.output();
  const std::size_t axis = chosen_axis(call);
  if (call.output().elements() == 0) return {.outer = 0, .length = 1, .inner = 1, .dtype = dtype};
  return {.outer = extent(shape, 0, axis),
          .length = shape[axis],
          .inner = extent(shape, axis + 1, shape.size()),
          .dtype = dtype};
}

SoftmaxArguments with_tile(SoftmaxArguments tiling, std::int64_t lanes, std::int64_t span) {
  const std::int64_t per_block = kBlockBytes / size_of(tiling.dtype);
  tiling.lanes = lanes;
  tiling.span = span;
  if (tiling.inner == 1) {
    tiling.tile = lanes * round_up(span, per_block);
    tiling.scratch = round_up(lanes, kBlock) + (span > kRepeat ? lanes * kRepeat : 0);
    tiling.statistic = round_up(lanes, kBlock) * kBlock;
  } else {
    tiling.statistic = round_up(lanes, per_block);
    tiling.tile = span * tiling.statistic;
    tiling.scratch = ceil_div(span, 2) * tiling.statistic;
  }
  return tiling;
}

// The largest count from 1 to `most` that passes a test which smaller counts pass too; 0 if none does.
template <typename Test>
std::int64_t largest_passing(std::int64_t most, Test passes) {
  std::int64_t low = 0;
  while (low < most) {
    const std::int64_t middle = ceil_div(low + most, 2);
    if (passes(middle)) {
      low = middle;
    } else {
      most = middle - 1;
    }
  }
  return low;
}

// As many whole lanes as fit, up to a core's share; failing that, the longest span of the fewest lanes.
SoftmaxArguments choose_tile(const SoftmaxArguments& problem, std::int64_t cores, Bytes ub) {
  const auto fits = [&](std::int64_t lanes, std::int64_t span) {
    const SoftmaxArguments tiling = with_tile(problem, lanes, span);
    const std::int64_t floats = tiling.tile + tiling.scratch + kernels::kSoftmaxStatistics * tiling.statistic;
    return 4 * tiling.tile * size_of(problem.dtype) + floats * size_of(DType::fp32) <= ub;
  };
  const bool rows = problem.inner == 1;
  // Narrower strips of columns would waste both requests to L2 and the lanes of a repeat.
  const std::int64_t lane_step = rows ? 1 : std::min(kRepeat, problem.inner);
  const std::int64_t outer = std::max<std::int64_t>(problem.outer, 1);
  const std::int64_t share =
      rows ? std::min(ceil_div(outer, cores), kMostRows) : ceil_div(problem.inner, ceil_div(cores, outer));
  const std::int64_t steps = largest_passing(ceil_div(share, lane_step), [&](std::int64_t count) {
    return fits(count * lane_step, problem.length);
  });
  if (steps > 0) {
    const std::int64_t even = ceil_div(share, ceil_div(share, steps * lane_step));
    const std::int64_t lanes = round_up(even, lane_step);
    return with_tile(problem, rows ? lanes : std::min(lanes, problem.inner), problem.length);
  }
  const std::int64_t span_step = rows ? kRepeat : 1;
  const std::int64_t spans = largest_passing(
      problem.length / span_step, [&](std::int64_t count) { return fits(lane_step, count * span_step); });
  return with_tile(problem, lane_step, spans * span_step);
}

Plan plan(const Call& call) {
  const std::int64_t cores = available_cores(call, CoreKind::vector);
  const SoftmaxArguments tiling = choose_tile(problem_of(call), cores, available_ub());
  const std::int64_t blocks =
      std::clamp<std::int64_t>(tiling.outer * ceil_div(tiling.inner, tiling.lanes), 1, cores);
  return {.tiling = {{tiling.inner == 1 ? "rowsPerTile" : "columnsPerTile", tiling.lanes},
                     {"span", tiling.span},
                     {"passes", tiling.span == tiling.length ? 1 : 2},
                     {"usedCoreNum", blocks}},
          .launch = [tiling, blocks](const Operands& operands, void* stream) {
            SoftmaxArguments arguments = tiling;
            arguments.input = operands.inputs.front();
            arguments.output = operands.output;
            return launch_with(kernels::kSoftmax, blocks, stream, arguments);
          }};
}

// Replaces a length x inner matrix by the softmax of each of its columns.
void normalise(std::vector<float>& values, std::int64_t inner) {
  std::vector<float> max(values.begin(), values.begin() + inner);
  std::vector<double> sum(inner);
  const auto for_each = [&](auto body) {
    for (auto value = values.begin(); value != values.end();) {
      for (std::int64_t lane = 0; lane < inner; ++lane) body(*value++, lane);
    }
  };
  for_each([&](float value, std::int64_t lane) { max[lane] = std::max(max[lane], value); });
  for_each([&](float& value, std::int64_t lane) {
    value = std::exp(value - max[lane]);
    sum[lane] += value;
  });
  for_each([&](float& value, std::int64_t lane) { value = static_cast<float>(value / sum[lane]); });
}

Verdict verify(const Call& call, HostInputs inputs, const void* output) {
  const SoftmaxArguments problem = problem_of(call);
  const Rounding rounding(problem.dtype);
  // For fp32 arithmetic: a rounded exponent of up to 88, and a sum whose error grows with its length.
  const double slack = 0x1p-24 * (192 + std::sqrt(static_cast<double>(problem.length)));
  const std::int64_t size = problem.length * problem.inner;
  std::vector<float> expected(size), actual(size);
  for (std::int64_t first = 0; first < problem.outer * size; first += size) {
    read_floats(problem.dtype, inputs[0], first, size, expected.data());
    read_floats(problem.dtype, output, first, size, actual.data());
    normalise(expected, problem.inner);
    for (std::int64_t i = 0; i < size; ++i) {
      if (rounding.explains(actual[i], expected[i], slack * expected[i])) continue;
      return mismatch_at(call.output(), first + i, actual[i], expected[i]);
    }
  }
  return std::nullopt;
}

TensorType infer(const Call& call) {
  chosen_axis(call);
  return call.inputs().front();
}

}  // namespace

Operator softmax_operator() {
  return {.name = "softmax",
          .summary = "exp(x) over its sum along one axis",
          .inputs = {{"x", RandomRange{-4, 4}}},
          .attributes = {{"dim", -1, "The axis; negative values count from the last"}},
          .dtypes = {DType::fp16, DType::bf16, DType::fp32},
          .infer = infer,
          .plan = plan,
          .verify = verify};
}

}  // namespace ascsim

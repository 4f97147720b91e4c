#include "workloads/kernels/elementwise.h"

#include <algorithm>
#include <array>
#include <cstring>

#include "runtime/numerics/numerics.h"
#include "sim/input_error.h"
#include "workloads/operators/reference.h"
#include "workloads/operators/support.h"

namespace ascsim {
namespace {

// Copies that start on such a boundary are cut into the fewest requests.
constexpr Bytes kGranuleBytes = 512;
// A core is worth its dispatch from about this many elements on.
constexpr std::int64_t kLeastShare = 512;
// Copies reach their full rate well below this, and larger tiles only lengthen the pipeline's fill.
constexpr Bytes kAmpleTileBytes = 32 * kKiB;

struct Pipelining {
  std::int64_t tile = 0;
  std::int64_t buffers = 2;
  bool bypass_l2 = false;
};

std::int64_t choose_tile(const Call& call, std::int64_t inputs, const Pipelining& asked, std::int64_t share) {
  const DType type = call.output().dtype;
  const Bytes size = size_of(type);
  const Bytes widened = type == DType::bf16 ? inputs * size_of(DType::fp32) : 0;
  const Bytes per_element = asked.buffers * (inputs + 1) * size + widened;
  const std::int64_t largest = round_down(available_ub() / per_element, kBlockBytes / size);
  if (asked.tile > largest) {
    throw InputError(call.op().name + ": tile=" + std::to_string(asked.tile) + " does not fit the " +
                     std::to_string(available_ub()) + " B of UB, since an element of " + name_of(type) +
                     " takes " + std::to_string(per_element) + " B with buffers=" +
                     std::to_string(asked.buffers) + "; the largest tile is " + std::to_string(largest));
  }
  if (asked.tile > 0) return asked.tile;
  const std::int64_t granule = std::min(kGranuleBytes / size, largest);
  const std::int64_t ample = round_down(std::min(largest, kAmpleTileBytes / size), granule);
  return round_up(ceil_div(share, ceil_div(share, ample)), granule);
}

Plan plan_elementwise(const Call& call, const Kernel& kernel, std::int64_t inputs, const Pipelining& asked) {
  const TensorType& output = call.output();
  const std::int64_t count = output.elements();
  const std::int64_t granule = kGranuleBytes / size_of(output.dtype);
  const std::int64_t blocks =
      std::clamp<std::int64_t>(ceil_div(count, kLeastShare), 1, available_cores(call, CoreKind::vector));
  const std::int64_t share = std::min(ceil_div(ceil_div(count, granule), blocks) * granule, count);
  const kernels::ElementwiseArguments tiling{
      .count = count,
      .granule = granule,
      .tile = choose_tile(call, inputs, asked, std::max<std::int64_t>(share, 1)),
      .buffers = static_cast<int>(asked.buffers),
      .bypass_l2 = asked.bypass_l2,
      .dtype = output.dtype};
  return {.tiling = {{"tile", tiling.tile},
                     {"buffers", tiling.buffers},
                     {"tilesPerCore", ceil_div(share, tiling.tile)},
                     {"usedCoreNum", blocks}},
          .launch = [&kernel, tiling, blocks, inputs](const Operands& operands, void* stream) {
            kernels::ElementwiseArguments arguments = tiling;
            std::copy_n(operands.inputs.begin(), inputs, arguments.inputs);
            arguments.output = operands.output;
            return launch_with(kernel, blocks, stream, arguments);
          }};
}

// A fixed length lets the compiler vectorise the reference.
constexpr std::int64_t kRun = 2048;
template <typename T>
using Run = std::array<T, kRun>;

template <typename T>
void read_run(DType type, const void* data, std::int64_t first, std::int64_t count, Run<T>& to) {
  if constexpr (std::is_same_v<T, float>) {
    read_floats(type, data, first, count, to.data());
  } else {
    std::memcpy(to.data(), element_at(data, type, first), count * sizeof(T));
  }
}

// The output must equal the formula's result rounded once to its type.
template <typename T, std::size_t... Input, typename Formula>
Verdict verify_exactly(const TensorType& type, HostInputs inputs, const void* output, Formula formula,
                       std::index_sequence<Input...> /*inputs*/) {
  std::array<Run<T>, sizeof...(Input)> operands{};
  Run<T> expected{}, rounded{}, actual{};
  for (std::int64_t first = 0, total = type.elements(); first < total; first += kRun) {
    const std::int64_t count = std::min(kRun, total - first);
    (read_run(type.dtype, inputs[Input], first, count, operands[Input]), ...);
    for (std::int64_t i = 0; i < kRun; ++i) expected[i] = static_cast<T>(formula(operands[Input][i]...));
    if constexpr (std::is_same_v<T, float>) {
      numerics::from_float(type.dtype, expected.data(), rounded.data(), count);
    } else {
      rounded = expected;
    }
    const void* bytes = rounded.data();
    if (std::memcmp(bytes, element_at(output, type.dtype, first), count * size_of(type.dtype)) == 0) continue;
    // Zeros and NaNs may differ in their bits.
    read_run(type.dtype, bytes, 0, count, expected);
    read_run(type.dtype, output, first, count, actual);
    for (std::int64_t i = 0; i < count; ++i) {
      if (actual[i] == expected[i] || (std::isnan(actual[i]) && std::isnan(expected[i]))) continue;
      return mismatch_at(type, first + i, actual[i], expected[i]);
    }
  }
  return std::nullopt;
}

TensorType infer_same(const Call& call) {
  const TensorType& first = call.inputs().front();
  for (const TensorType& input : call.inputs()) {
    if (input.shape != first.shape) refuse_pair(call, first, input, "the inputs must have one shape");
  }
  return first;
}

// The formula is the plain reference: it takes floats, or 64-bit integers for int32.
template <std::size_t Inputs, typename Formula>
Operator elementwise_operator(const Kernel& kernel, const char* summary, Formula formula) {
  static_assert(Inputs <= kernels::kMaxElementwiseInputs);
  const Pipelining defaults;
  Operator op{.name = kernel.name,
              .summary = summary,
              .inputs = {{"x"}, {"y"}},
              .attributes = {{"tile", defaults.tile,
                              "Elements a core handles at a time; 0 chooses from UB's size", 0},
                             {"buffers", defaults.buffers, "Sets of UB buffers; 2 is double buffering", 1, 4},
                             {"bypass_l2", defaults.bypass_l2, "Read the inputs without keeping them in L2"}},
              .dtypes = {DType::fp16, DType::bf16, DType::fp32, DType::int32},
              .infer = infer_same};
  op.inputs.resize(Inputs);
  op.plan = [&kernel](const Call& call) {
    return plan_elementwise(call, kernel, Inputs,
                            {call.integer("tile"), call.integer("buffers"), call.flag("bypass_l2")});
  };
  op.verify = [formula](const Call& call, HostInputs inputs, const void* output) {
    constexpr std::make_index_sequence<Inputs> kEach;
    if (is_float(call.output().dtype))
      return verify_exactly<float>(call.output(), inputs, output, formula, kEach);
    const auto wrapping = [formula](auto... values) { return formula(std::int64_t{values}...); };
    return verify_exactly<std::int32_t>(call.output(), inputs, output, wrapping, kEach);
  };
  return op;
}

}  // namespace

Plan plan_zeros(const Call& call) { return plan_elementwise(call, kernels::kZeros, 0, {}); }

Operator add_operator() {
  return elementwise_operator<2>(kernels::kAdd, "x + y, element by element",
                                 [](auto x, auto y) { return x + y; });
}

Operator relu_operator() {
  return elementwise_operator<1>(kernels::kRelu, "max(x, 0), element by element",
                                 [](auto x) { return x < 0 ? 0 : x; });
}

}  // namespace ascsim

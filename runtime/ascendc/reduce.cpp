// Reductions.
#include "ascendc/reduce.h"

#include <cmath>
#include <cstring>

#include "runtime/ascendc/element_types.h"
#include "runtime/ascendc/flags.h"
#include "runtime/ascendc/sweep.h"
#include "runtime/numerics/numerics.h"

namespace ascsim::abi {
namespace {

using ascendc::Call;
using AscendC::ReduceOrder;
using AscendC::ReduceType;
using ascendc::Sweep;
using numerics::Binary;

constexpr int kMostLanes = 128;
constexpr std::int64_t kBatch = 16;  // repeats reduced at a time
using Floats = std::array<float, kBatch * kMostLanes>;
using Registers = decltype(ascendc::VectorResults::reduce);

std::uint32_t& at(Registers& registers, ReduceRegister which) { return registers[static_cast<int>(which)]; }

float value_at(DType type, const void* element) {
  float value = 0;
  numerics::to_float(type, element, &value, 1);
  return value;
}

// A NaN wins, and a tie stays with the earlier.
bool beats(ReduceType type, float later, float earlier) {
  return !std::isnan(earlier) &&
         (std::isnan(later) || (type == ReduceType::MAX ? later > earlier : later < earlier));
}

struct Reduction {
  ReduceType type;
  ReduceOrder order;
  DType dtype;
  int group;  // lanes per result
  Sweep sweep;
  Registers* registers;
  bool accumulates = false;  // the repeats' sums into one

  bool group_active(int first_lane) const {
    for (int lane = first_lane; lane < first_lane + group; ++lane) {
      if (sweep.active(lane)) return true;
    }
    return false;
  }

  LaneLayout result_lanes(Bytes bytes) const {
    LaneLayout layout{static_cast<std::uint8_t>(bytes), static_cast<std::uint8_t>(sweep.lanes / group)};
    for (int i = 0; i < layout.per_repeat; ++i) layout.mask[0] |= std::uint64_t{group_active(i * group)} << i;
    return layout;
  }

  void reduce_repeats(const OperandData& data, std::int64_t first, std::int64_t repeats, Floats& lanes,
                      Floats& results) const {
    alignas(64) std::array<std::byte, kBatch * kRepeatBytes> packed;
    const bool widens = dtype != DType::fp32;
    ascendc::pack_repeats(data.operand(1), data[1], first, repeats, kRepeatBytes,
                          widens ? packed.data() : reinterpret_cast<std::byte*>(lanes.data()));
    const std::int64_t count = repeats * sweep.lanes;
    if (widens) numerics::to_float(dtype, packed.data(), lanes.data(), count);
    const float neutral = type == ReduceType::SUM ? -0.0F : type == ReduceType::MAX ? -HUGE_VALF : HUGE_VALF;
    for (int lane = sweep.full() ? sweep.lanes : 0; lane < sweep.lanes; ++lane) {
      for (std::int64_t i = sweep.active(lane) ? count : lane; i < count; i += sweep.lanes)
        lanes[i] = neutral;
    }
    const Binary op = type == ReduceType::SUM   ? Binary::add
                      : type == ReduceType::MAX ? Binary::max
                                                : Binary::min;
    numerics::reduce_tree(op, dtype, lanes.data(), results.data(), count, group);
  }

  std::uint32_t lane_of(const float* lanes, float result) const {
    int lane = 0;
    while (lane + 1 < sweep.lanes && (!sweep.active(lane) || beats(type, result, lanes[lane]))) ++lane;
    return lane;
  }

  // An index is stored as integer bits in a slot of the data type.
  void store_with_index(std::byte* destination, float result, std::uint32_t index) const {
    const int size = size_of(dtype);
    if (order == ReduceOrder::ORDER_ONLY_INDEX) {
      std::memcpy(destination, &index, sizeof index);
      return;
    }
    const bool value_first = order == ReduceOrder::ORDER_VALUE_INDEX;
    numerics::from_float(dtype, &result, destination + (value_first ? 0 : size), 1);
    std::memcpy(destination + (value_first ? size : 0), &index, size);
  }

  void store_values(std::byte* destination, const float* results) const {
    if (sweep.full()) return numerics::from_float(dtype, results, destination, sweep.lanes / group);
    for (int i = 0; i < sweep.lanes / group; ++i) {
      if (group_active(i * group))
        numerics::from_float(dtype, &results[i], destination + i * size_of(dtype), 1);
    }
  }

  void note_extreme(std::int64_t repeat, const float* lanes, float result) const {
    std::uint32_t& extreme = at(*registers, ReduceRegister::extreme);
    if (repeat > 0 && !beats(type, result, value_at(dtype, &extreme))) return;
    numerics::from_float(dtype, &result, &extreme, 1);
    at(*registers, ReduceRegister::extreme_index) = repeat * sweep.lanes + lane_of(lanes, result);
  }

  void store_repeat(const OperandData& data, std::int64_t repeat, const float* lanes,
                    const float* results) const {
    if (accumulates) {
      std::uint32_t& sum = at(*registers, ReduceRegister::sum);
      const float total = sweep.first_repeat + repeat > 0 ? results[0] + value_at(dtype, &sum) : results[0];
      return numerics::from_float(dtype, &total, &sum, 1);
    }
    if (type != ReduceType::SUM && group == sweep.lanes)
      note_extreme(sweep.first_repeat + repeat, lanes, results[0]);
    std::byte* destination = data[0] + repeat * data.operand(0).steps[1].stride;
    if (order == ReduceOrder::ORDER_ONLY_VALUE) return store_values(destination, results);
    store_with_index(destination, results[0], lane_of(lanes, results[0]));
  }

  void operator()(const OperandData& data) const {
    const Operand &to = data.operand(0), &from = data.operand(1);
    // In place, a repeat may read what an earlier one wrote.
    const std::int64_t batch = to.address < from.end() && from.address < to.end() ? 1 : kBatch;
    const int per_repeat = sweep.lanes / group;
    const bool gapless = per_repeat > 1 && sweep.full() && to.steps[1].stride == per_repeat * size_of(dtype);
    Floats lanes, results;
    for (std::int64_t first = 0; first < sweep.repeats; first += batch) {
      const std::int64_t repeats = std::min(batch, sweep.repeats - first);
      reduce_repeats(data, first, repeats, lanes, results);
      if (gapless) {
        numerics::from_float(dtype, results.data(), data[0] + first * to.steps[1].stride,
                             repeats * per_repeat);
        continue;
      }
      for (std::int64_t i = 0; i < repeats; ++i)
        store_repeat(data, first + i, &lanes[i * sweep.lanes], &results[i * per_repeat]);
    }
    if (accumulates) std::memcpy(data[0], &at(*registers, ReduceRegister::sum), size_of(dtype));
  }
};

const char* name_of(ReduceType type, ReduceSpan span) {
  constexpr std::array<std::array<const char*, 3>, 3> kNames{
      {{"WholeReduceSum", "WholeReduceMax", "WholeReduceMin"},
       {"BlockReduceSum", "BlockReduceMax", "BlockReduceMin"},
       {"PairReduceSum", "PairReduceMax", "PairReduceMin"}}};
  return kNames[static_cast<int>(span)][static_cast<int>(type)];
}

void require_reducible(const Call& call, const char* name, ReduceType type, DType from, DType to) {
  require_type(call, name, from, {ascendc::kHalfAndFloat});
  if (from != to) refuse_pair(call, name, from, to);
  if (type == ReduceType::SUM && from == DType::fp16 && call.state.saturates_floats)
    call.unsupported(fmt::format("{} with saturation", name));
}

// Returns the number of repeats.
std::int64_t issue_reduction(const Call& call, const char* name, ReduceType type, ReduceSpan span,
                             ReduceOrder order, const Tensor& destination, const Tensor& source,
                             const Lanes& lanes) {
  const DType dtype = source.type;
  const int size = size_of(dtype);
  const Bytes result_bytes = order == ReduceOrder::ORDER_ONLY_VALUE   ? size
                             : order == ReduceOrder::ORDER_ONLY_INDEX ? 4
                                                                      : 2 * size;
  const auto [group_bytes, kind] = span == ReduceSpan::repeat ? std::pair{kRepeatBytes, VectorClass::reduce}
                                   : span == ReduceSpan::block
                                       ? std::pair{kBlockBytes, VectorClass::block_reduce}
                                       : std::pair{Bytes{2} * size, VectorClass::simple};
  const auto group = static_cast<int>(group_bytes / size);
  std::int64_t repeats = 0;
  for (const Sweep& sweep : sweeps_of(call, lanes, bits_of(dtype), /*strided=*/true)) {
    const Bytes stride = lanes.strides[0].repeat * result_bytes * (sweep.lanes / group);
    Instruction instruction = vector_instruction(call, name, Flow::reduce, kind, sweep);
    instruction.operands = {
        call.operand(destination, Access::write, ceil_div(sweep.reach(), group) * result_bytes,
                     {{{}, {sweep.repeats, stride}}}, sweep.first_repeat * stride),
        operand_of(call, sweep, {&source, Access::read, bits_of(dtype), lanes.strides[1]})};
    const Reduction reduction{type, order, dtype, group, sweep, &call.state.results.reduce};
    instruction.operands.front().lanes = reduction.result_lanes(result_bytes);
    call.unit.issue(instruction, reduction);
    if (sweep.reach() > 0) repeats += sweep.repeats;
  }
  return repeats;
}

// On the chip the scalar unit fetches such a result and stores it; what follows may rely on that ordering.
void pass_through_scalar_unit(const Call& call, int accesses) {
  hand_over(call, Pipe::vector, Pipe::scalar);
  call.unit.spend(accesses * call.chip().scalar.local_access, call.site);
  hand_over(call, Pipe::scalar, Pipe::vector);
  hand_over(call, Pipe::scalar, Pipe::mte3);
}

void sum_in_order(const Call& call, const Tensor& destination, const Tensor& source, const Lanes& lanes) {
  const DType dtype = source.type;
  for (const Sweep& sweep : sweeps_of(call, lanes, bits_of(dtype), /*strided=*/true)) {
    Instruction instruction = vector_instruction(call, "ReduceSum", Flow::reduce, VectorClass::reduce, sweep);
    instruction.operands = {call.operand(destination, Access::write, size_of(dtype)),
                            operand_of(call, sweep, {&source, Access::read, bits_of(dtype), {}})};
    call.unit.issue(instruction, Reduction{ReduceType::SUM, ReduceOrder::ORDER_ONLY_VALUE, dtype, sweep.lanes,
                                           sweep, &call.state.results.reduce, /*accumulates=*/true});
  }
  pass_through_scalar_unit(call, 1);
}

// Finds the best of the repeats' pairs of value and lane, and turns its lane into an index in the source.
void pick_pair(const Call& call, const char* name, ReduceType type, const Tensor& destination,
               const Tensor& pairs, std::int64_t count, std::int64_t repeat_stride) {
  const DType dtype = pairs.type;
  const Bytes size = size_of(dtype);
  Instruction instruction = call.instruction(name, Pipe::vector, Flow::reduce,
                                             {call.operand(destination, Access::write, 2 * size),
                                              call.operand(pairs, Access::read, count * 2 * size)});
  instruction.vector_class = VectorClass::reduce;
  instruction.wide_elements = size == 4;
  instruction.repeats = ceil_div(count * 2 * size, kRepeatBytes);
  call.unit.issue(instruction, [=](const OperandData& data) {
    const auto pair = [&](std::int64_t number) { return data[1] + number * 2 * size; };
    std::int64_t best = 0;
    for (std::int64_t i = 1; i < count; ++i) {
      if (beats(type, value_at(dtype, pair(i)), value_at(dtype, pair(best)))) best = i;
    }
    std::uint32_t index = 0;
    std::memcpy(&index, pair(best) + size, size);
    index += best * repeat_stride * kBlockBytes / size;
    std::memmove(data[0], pair(best), size);
    std::memcpy(data[0] + size, &index, size);
  });
  pass_through_scalar_unit(call, 4);
}

}  // namespace

void reduce(ReduceType type, ReduceSpan span, ReduceOrder order, const Tensor& destination,
            const Tensor& source, const Lanes& lanes) {
  const Call call = ASCSIM_CALL();
  const char* name = name_of(type, span);
  require_reducible(call, name, type, source.type, destination.type);
  if (span == ReduceSpan::pair && type != ReduceType::SUM)
    call.unsupported("ReducePairElem of anything but SUM");
  if (type == ReduceType::SUM || span != ReduceSpan::repeat) order = ReduceOrder::ORDER_ONLY_VALUE;
  issue_reduction(call, name, type, span, order, destination, source, lanes);
}

void reduce_all(ReduceType type, bool with_index, const Tensor& destination, const Tensor& source,
                const Tensor* scratch, const Lanes& lanes) {
  const ascendc::CompositeCall call(ASCSIM_CALL());
  const char* name = std::array{"ReduceSum", "ReduceMax", "ReduceMin"}[static_cast<int>(type)];
  require_reducible(call, name, type, source.type, destination.type);
  if (scratch == nullptr) return sum_in_order(call, destination, source, lanes);

  // Each round reduces every repeat to one result, until one repeat is left.
  const std::int64_t per_repeat = kRepeatBytes / size_of(source.type);
  const ReduceOrder order = with_index ? ReduceOrder::ORDER_VALUE_INDEX : ReduceOrder::ORDER_ONLY_VALUE;
  const auto round = [&](const Tensor& to, const Tensor& from, Lanes which) {
    which.strides[0].repeat = 1;
    return issue_reduction(call, name, type, ReduceSpan::repeat, order, to, from, which);
  };
  const bool by_count = lanes.mask.form == Mask::Form::count;
  const bool one_repeat = by_count ? std::cmp_less_equal(lanes.mask.value, per_repeat)
                                   : lanes.repeats <= 1 && !call.state.mask_is_count;
  std::int64_t left = round(one_repeat ? destination : *scratch, source, lanes);
  if (one_repeat || left == 0) return;
  if (with_index) return pick_pair(call, name, type, destination, *scratch, left, lanes.strides[1].repeat);
  while (left > per_repeat) left = round(*scratch, *scratch, abi::lanes(left));
  round(destination, *scratch, abi::lanes(left));
}

void read_reduce_register(ReduceRegister which, void* value, int bytes) {
  std::memcpy(value, &ASCSIM_CALL().vector_results().reduce[static_cast<int>(which)], std::min(bytes, 4));
}

}  // namespace ascsim::abi

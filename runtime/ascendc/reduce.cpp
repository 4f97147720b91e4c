// Reductions within a repeat.
#include "ascendc/reduce.h"

#include <cmath>
#include <cstring>

#include "runtime/ascendc/sweep.h"
#include "runtime/numerics/numerics.h"

namespace ascsim::abi {
namespace {

using AscendC::ReduceOrder;
using AscendC::ReduceType;
using ascendc::Sweep;

constexpr int kMostLanes = 128;

struct Reduction {
  ReduceType type;
  ReduceOrder order;
  DType dtype;
  int group;  // lanes per result
  Sweep sweep;

  bool group_active(int first_lane) const {
    for (int lane = first_lane; lane < first_lane + group; ++lane) {
      if (sweep.active(lane)) return true;
    }
    return false;
  }

  // An index is stored as integer bits in a slot of the data type, and a tie gives the lowest.
  void store_with_index(std::byte* destination, const float* lanes, float result) const {
    std::uint32_t index = 0;
    const auto wins = [&](float value) {
      return value == result || (std::isnan(value) && std::isnan(result));
    };
    while (std::cmp_less(index + 1, sweep.lanes) &&
           !(sweep.active(static_cast<int>(index)) && wins(lanes[index])))
      ++index;
    const int size = size_of(dtype);
    if (order == ReduceOrder::ORDER_ONLY_INDEX) {
      std::memcpy(destination, &index, sizeof index);
      return;
    }
    const bool value_first = order == ReduceOrder::ORDER_VALUE_INDEX;
    numerics::from_float(dtype, &result, destination + (value_first ? 0 : size), 1);
    std::memcpy(destination + (value_first ? size : 0), &index, size);
  }

  void operator()(const OperandData& data) const {
    using numerics::Binary;
    const Binary op = type == ReduceType::SUM   ? Binary::add
                      : type == ReduceType::MAX ? Binary::max
                                                : Binary::min;
    const float neutral = type == ReduceType::SUM ? -0.0F : type == ReduceType::MAX ? -HUGE_VALF : HUGE_VALF;
    const bool full = sweep.full();
    const int size = size_of(dtype);
    alignas(64) std::array<std::byte, kRepeatBytes> packed;
    std::array<float, kMostLanes> lanes;
    std::array<float, kMostLanes> results;
    for (std::int64_t repeat = 0; repeat < sweep.repeats; ++repeat) {
      ascendc::pack_repeats(data.operand(1), data[1], repeat, 1, kRepeatBytes, packed.data());
      numerics::to_float(dtype, packed.data(), lanes.data(), sweep.lanes);
      for (int lane = 0; !full && lane < sweep.lanes; ++lane) {
        if (!sweep.active(lane)) lanes[lane] = neutral;
      }
      numerics::reduce_tree(op, dtype, lanes.data(), results.data(), sweep.lanes, group);
      std::byte* destination = data[0] + repeat * data.operand(0).steps[1].stride;
      if (order != ReduceOrder::ORDER_ONLY_VALUE) {
        store_with_index(destination, lanes.data(), results[0]);
      } else if (full) {
        numerics::from_float(dtype, results.data(), destination, sweep.lanes / group);
      } else {
        for (int i = 0; i < sweep.lanes / group; ++i) {
          if (group_active(i * group)) numerics::from_float(dtype, &results[i], destination + i * size, 1);
        }
      }
    }
  }
};

const char* name_of(ReduceType type, ReduceSpan span) {
  constexpr std::array<std::array<const char*, 3>, 3> kNames{
      {{"WholeReduceSum", "WholeReduceMax", "WholeReduceMin"},
       {"BlockReduceSum", "BlockReduceMax", "BlockReduceMin"},
       {"PairReduceSum", "PairReduceMax", "PairReduceMin"}}};
  return kNames[static_cast<int>(span)][static_cast<int>(type)];
}

}  // namespace

void reduce(ReduceType type, ReduceSpan span, ReduceOrder order, const Tensor& destination,
            const Tensor& source, const Lanes& lanes) {
  const ascendc::Call call = ASCSIM_CALL();
  const DType dtype = source.type;
  const char* name = name_of(type, span);
  if (dtype != DType::fp16 && dtype != DType::fp32)
    call.unsupported(fmt::format("{} on {}", name, ascsim::name_of(dtype)));
  if (type == ReduceType::SUM || span != ReduceSpan::repeat) order = ReduceOrder::ORDER_ONLY_VALUE;
  const int size = size_of(dtype);
  const Bytes result_bytes = order == ReduceOrder::ORDER_ONLY_VALUE   ? size
                             : order == ReduceOrder::ORDER_ONLY_INDEX ? 4
                                                                      : 2 * size;
  const auto [group_bytes, kind] = span == ReduceSpan::repeat ? std::pair{kRepeatBytes, VectorClass::reduce}
                                   : span == ReduceSpan::block
                                       ? std::pair{kBlockBytes, VectorClass::block_reduce}
                                       : std::pair{Bytes{2} * size, VectorClass::simple};
  const auto group = static_cast<int>(group_bytes / size);
  for (const Sweep& sweep : sweeps_of(call, lanes, bits_of(dtype), /*strided=*/true)) {
    const Bytes stride = lanes.strides[0].repeat * result_bytes * (sweep.lanes / group);
    Instruction instruction = vector_instruction(call, name, Flow::reduce, kind, sweep);
    instruction.operands = {
        call.operand(destination, Access::write, ceil_div(sweep.reach(), group) * result_bytes,
                     {{{}, {sweep.repeats, stride}}}, sweep.first_repeat * stride),
        operand_of(call, sweep, {&source, Access::read, bits_of(dtype), lanes.strides[1]})};
    call.unit.issue(instruction, Reduction{type, order, dtype, group, sweep});
  }
}

}  // namespace ascsim::abi

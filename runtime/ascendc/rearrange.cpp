// Vector operations that move elements between lanes.
#include "ascendc/rearrange.h"

#include <cstring>

#include "runtime/ascendc/move.h"
#include "runtime/ascendc/sweep.h"
#include "runtime/numerics/numerics.h"

namespace ascsim::abi {
namespace {

template <int kSize>
void gather_lanes(const ascendc::LaneSpan& span, Bytes table_bytes) {
  for (std::int64_t i = 0; i < span.count; ++i) {
    std::uint32_t offset = 0;
    std::memcpy(&offset, span[1] + i * sizeof offset, sizeof offset);
    if (Bytes{offset} + kSize > table_bytes)
      throw DataFault(fmt::format("Gather offset {} reaches beyond UB", offset));
    std::memcpy(span[0] + i * kSize, span[2] + offset, kSize);
  }
}

}  // namespace

void broadcast_blocks(const Tensor& destination, const Tensor& source, int repeats, Strides strides) {
  const ascendc::Call call = ASCSIM_CALL();
  const int size = size_of(source.type);
  Instruction instruction = call.instruction(
      "Brcb", Pipe::vector, Flow::reduce,
      {call.operand(destination, Access::write, kBlockBytes,
                    {{{8, strides.block * kBlockBytes}, {repeats, strides.repeat * kBlockBytes}}}),
       call.operand(source, Access::read, Bytes{8} * size * repeats)});
  instruction.repeats = repeats;
  call.unit.issue(instruction, [size](const OperandData& data) {
    const std::byte* element = data[1];
    data.operand(0).for_each_run([&](Address block) {
      std::uint64_t value = 0;
      std::memcpy(&value, std::exchange(element, element + size), size);
      ascendc::fill_elements(data[0] + (block - data.operand(0).address), kBlockBytes, value, size);
    });
  });
}

void gather(const Tensor& destination, const Tensor& source, const Tensor& offsets, std::uint32_t base,
            const Lanes& lanes) {
  const ascendc::Call call = ASCSIM_CALL();
  const int bits = bits_of(source.type);
  if (bits != 16 && bits != 32) call.unsupported(fmt::format("Gather on {}", name_of(source.type)));
  const ascendc::LaneOperands operands{{&destination, Access::write, bits, lanes.strides[0]},
                                       {&offsets, Access::read, 32, {1, 8 * 32 / bits}}};
  // The offsets may lead anywhere from the base to the end of UB.
  const Bytes table_bytes = std::max<Bytes>(1, call.chip().ub.size - source.address - base);
  for (auto& lane : lane_instructions(call, "Gather", VectorClass::gather, operands, lanes, bits)) {
    Operand table = call.operand(source, Access::read, table_bytes, {}, base);
    table.indexed = true;
    lane.instruction.operands.push_back(table);
    issue_lanes(call, lane, [=](const ascendc::LaneSpan& span) {
      (bits == 16 ? gather_lanes<2> : gather_lanes<4>)(span, table_bytes);
    });
  }
}

void transpose(const Tensor& destination, const Tensor& source) {
  const ascendc::Call call = ASCSIM_CALL();
  Instruction instruction = call.instruction("Transpose", Pipe::vector, Flow::reduce,
                                             {call.operand(destination, Access::write, kFractalBytes),
                                              call.operand(source, Access::read, kFractalBytes)});
  instruction.repeats = kFractalBytes / kRepeatBytes;
  call.unit.issue(instruction, [](const OperandData& data) {
    std::array<std::byte, kFractalBytes> original;
    std::memcpy(original.data(), data[1], kFractalBytes);
    numerics::transpose_fractal(data[0], original.data());
  });
}

}  // namespace ascsim::abi

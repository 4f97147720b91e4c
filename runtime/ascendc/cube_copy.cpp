#include "runtime/ascendc/cube_copy.h"

#include <cstring>

#include "ascendc/cube_copy.h"
#include "runtime/ascendc/move.h"
#include "runtime/numerics/numerics.h"

namespace ascsim {

bool ascendc::is_table(const abi::Tensor& tensor) {
  const Space space = space_of(tensor.position);
  return space == Space::bias_table || space == Space::fixpipe_buffer;
}

Bytes ascendc::length_unit(const Call& call, const abi::Tensor& destination) {
  if (!is_table(destination)) return kBlockBytes;
  return call.chip().cube.table_unit * (space_of(destination.position) == Space::bias_table ? 1 : 2);
}

void ascendc::copy_to_table(const Call& call, const abi::Tensor& destination, const abi::Tensor& source,
                            std::int64_t count, Bytes length, Bytes source_gap, Bytes destination_gap) {
  const DType type = source.type;
  const bool widens =
      space_of(destination.position) == Space::bias_table && is_float(type) && size_of(type) == 2;
  if (!widens && type != destination.type)
    call.unsupported(fmt::format("DataCopy from {} to {}", name_of(type), name_of(destination.type)));
  const Bytes written = widens ? 2 * length : length;
  const Move move =
      make_move(call, "DataCopy", destination,
                call.operand(destination, Access::write, written, {{{count, written + destination_gap}}}),
                source, call.operand(source, Access::read, length, {{{count, length + source_gap}}}));
  if (!widens) return issue_plain(call, move);
  call.unit.issue(move.instruction, [=](const OperandData& data) {
    for_each_run_pair(data, [&](std::byte* to, const std::byte* from) {
      numerics::to_float(type, from, reinterpret_cast<float*>(to), length / 2);
    });
  });
}

void abi::fill_blocks(const Tensor& destination, int repeats, int blocks, int gap, std::uint64_t value) {
  const ascendc::Call call = ASCSIM_CALL();
  const Space space = call.space_in(destination);
  if (space != Space::l1 && space != Space::l0a && space != Space::l0b)
    call.unsupported(fmt::format("Fill with InitConstValueParams of {}", name_of(space)));
  const Bytes unit = space == Space::l1 ? kBlockBytes : kFractalBytes;
  const Operand to =
      call.operand(destination, Access::write, blocks * unit, {{{repeats, (blocks + gap) * unit}}});
  call.unit.issue(call.instruction("Fill", space == Space::l1 ? Pipe::mte2 : Pipe::mte1, Flow::fill, {to}),
                  [value, size = size_of(destination.type)](const OperandData& data) {
                    const Operand& filled = data.operand(0);
                    filled.for_each_run([&](Address run) {
                      ascendc::fill_elements(data[0] + (run - filled.address), filled.run, value, size);
                    });
                  });
}

void abi::copy_columns_to_nz(const Tensor& destination, const Tensor& source,
                             const AscendC::Dn2NzParams& params) {
  const ascendc::Call call = ASCSIM_CALL();
  const Bytes size = size_of(source.type);
  const std::int64_t per_block = kBlockBytes / size;
  const Operand from = call.operand(source, Access::read, params.nValue * size,
                                    {{{params.dValue, static_cast<Bytes>(params.srcDValue) * size},
                                      {params.dnNum, static_cast<Bytes>(params.srcDnMatrixStride) * size}}});
  const Operand to = call.operand(destination, Access::write, kBlockBytes,
                                  {{{params.nValue, params.dstNzNStride * kBlockBytes},
                                    {ceil_div(params.dValue, per_block), params.dstNzC0Stride * kBlockBytes},
                                    {params.dnNum, params.dstNzMatrixStride * size}}});
  ascendc::Move move = make_move(call, "DataCopyDn2Nz", destination, to, source, from);
  call.unit.issue(move.instruction, [size, per_block](const OperandData& data) {
    const auto& [rows, groups, matrices] = data.operand(0).steps;
    const auto& stored = data.operand(1).steps;
    for (std::int64_t matrix = 0; matrix < matrices.count; ++matrix) {
      for (std::int64_t j = 0; j < groups.count * per_block; ++j) {
        std::byte* column =
            data[0] + matrix * matrices.stride + j / per_block * groups.stride + j % per_block * size;
        const std::byte* values = data[1] + matrix * stored[1].stride + j * stored[0].stride;
        for (std::int64_t i = 0; i < rows.count; ++i) {
          std::memset(column + i * rows.stride, 0, size);
          if (j < stored[0].count) std::memcpy(column + i * rows.stride, values + i * size, size);
        }
      }
    }
  });
}

void abi::copy_to_vector_core(const Tensor& destination, const Tensor& source, int sub_block,
                              const AscendC::DataCopyParams& params) {
  const ascendc::Call call = ASCSIM_CALL();
  const Bytes length = params.blockLen * kBlockBytes;
  const auto bursts = [&](const Tensor& tensor, Access access, int gap) {
    return call.operand(tensor, access, length, {{{params.blockCount, length + gap * kBlockBytes}}});
  };
  Operand to = bursts(destination, Access::write, params.dstStride);
  to.peer = sub_block;
  issue_plain(call, make_move(call, "DataCopyL1ToUB", destination, to, source,
                              bursts(source, Access::read, params.srcStride)));
}

}  // namespace ascsim

// LoadData: whole fractals into L1 and L0.
#include "ascendc/load_data.h"

#include <cstring>

#include "runtime/ascendc/move.h"
#include "runtime/ascendc/window.h"
#include "runtime/numerics/numerics.h"

namespace ascsim::abi {
namespace {

using ascendc::Call;
using ascendc::fractal_width;
using ascendc::kFractalRows;

// Repeats of one or more fractals. Positions and strides count fractals.
struct Walk {
  std::int64_t first = 0;
  Step within, repeats;
  bool backwards = false;

  Operand operand(const Call& call, const Tensor& tensor, Access access) const {
    const auto in_bytes = [](Step step) { return Step{step.count, step.stride * kFractalBytes}; };
    const std::int64_t lowest = first - (backwards ? (repeats.count - 1) * repeats.stride : 0);
    return call.operand(tensor, access, kFractalBytes, {{in_bytes(within), in_bytes(repeats)}},
                        lowest * kFractalBytes);
  }
  // From the operand's start.
  Bytes offset(std::int64_t repeat, std::int64_t fractal = 0) const {
    const std::int64_t place = backwards ? repeats.count - 1 - repeat : repeat;
    return (place * repeats.stride + fractal * within.stride) * kFractalBytes;
  }
};

// `move_repeat` gets the first fractal of each repeat on both sides.
void load_repeats(const Call& call, const char* name, const Tensor& destination, const Walk& to,
                  const Tensor& source, const Walk& from, const auto& move_repeat) {
  const ascendc::Move move = make_move(call, name, destination, to.operand(call, destination, Access::write),
                                       source, from.operand(call, source, Access::read));
  call.unit.issue(move.instruction, [=](const OperandData& data) {
    for (std::int64_t i = 0; i < to.repeats.count; ++i)
      move_repeat(data[0] + to.offset(i), data[1] + from.offset(i));
  });
}

std::int64_t side_of_square(DType type) { return std::max(kFractalRows, fractal_width(type)); }

std::int64_t fractals_in_square(const Call& call, DType type) {
  if (bits_of(type) > 32) call.unsupported(fmt::format("LoadDataWithTranspose of {}", name_of(type)));
  return side_of_square(type) * side_of_square(type) / (kFractalRows * fractal_width(type));
}

void transpose_squares(const Call& call, const Tensor& destination, const Tensor& source, const Walk& from,
                       const auto& params) {
  const Walk to{0, {from.within.count, 1 + params.dstFracGap}, {params.repeatTimes, 1 + params.dstGap}};
  const std::int64_t side = side_of_square(source.type);
  const ascendc::Window square{source.type, side, side, kFractalBytes, /*transposed=*/true};
  load_repeats(call, "LoadDataWithTranspose", destination, to, source, from,
               [=](std::byte* first, const std::byte* fractals) {
                 std::array<std::byte, 4 * kFractalBytes> joined;
                 for (std::int64_t i = 0; i < from.within.count; ++i) {
                   std::memcpy(&joined[i * kFractalBytes], fractals + i * from.within.stride * kFractalBytes,
                               kFractalBytes);
                 }
                 place_window(first, joined.data(), square, {to.within.stride, to.within.stride});
               });
}

}  // namespace

void load_fractals(const Tensor& destination, const Tensor& source, const AscendC::LoadData2DParams& params) {
  const Call call = ASCSIM_CALL();
  if (params.ifTranspose && bits_of(source.type) != 16)
    call.unsupported(fmt::format("LoadData with ifTranspose on {}", name_of(source.type)));
  load_repeats(call, "LoadData", destination, {0, {}, {params.repeatTimes, 1 + params.dstGap}}, source,
               {params.startIndex, {}, {params.repeatTimes, params.srcStride}, params.addrMode != 0},
               [transpose = params.ifTranspose](std::byte* to, const std::byte* from) {
                 if (transpose) return numerics::transpose_fractal(to, from);
                 numerics::copy_from_memory(to, from, kFractalBytes);
               });
}

void load_fractals(const Tensor& destination, const Tensor& source,
                   const AscendC::LoadData2DParamsV2& params) {
  const Call call = ASCSIM_CALL();
  if (params.srcStride < 0) call.unsupported("LoadData with a negative srcStride");
  const std::int64_t first = std::int64_t{params.kStartPosition} * params.srcStride + params.mStartPosition;
  load_window(call, destination, {1, params.dstStride}, source, first * kFractalBytes,
              {source.type, params.mStep * kFractalRows, params.kStep * fractal_width(source.type),
               params.srcStride * kFractalBytes, params.ifTranspose});
}

void load_squares(const Tensor& destination, const Tensor& source,
                  const AscendC::LoadData2dTransposeParams& params) {
  const Call call = ASCSIM_CALL();
  const std::int64_t size = fractals_in_square(call, source.type);
  transpose_squares(call, destination, source,
                    {params.startIndex * size,
                     {size, 1},
                     {params.repeatTimes, params.srcStride * size},
                     params.addrMode != 0},
                    params);
}

void load_squares(const Tensor& destination, const Tensor& source,
                  const AscendC::LoadData2dTransposeParamsV2& params) {
  const Call call = ASCSIM_CALL();
  if (bits_of(source.type) == 32) call.unsupported("LoadData2dTransposeParamsV2 on 32-bit elements");
  transpose_squares(call, destination, source,
                    {params.startIndex,
                     {fractals_in_square(call, source.type), 1 + params.srcFracGap},
                     {params.repeatTimes, params.srcStride},
                     params.addrMode != 0},
                    params);
}

void load_sparse(const Tensor& destination, const Tensor& source, const Tensor& indices,
                 const AscendC::LoadData2DParams& params) {
  const Call call = ASCSIM_CALL();
  if (call.space_in(destination) != Space::l0b) call.unsupported("LoadDataWithSparse to other than L0B");
  const Bytes bytes = params.repeatTimes * kFractalBytes;
  const Bytes start = params.startIndex * kFractalBytes;
  ascendc::Move move =
      make_move(call, "LoadDataWithSparse", destination, call.operand(destination, Access::write, bytes),
                source, call.operand(source, Access::read, bytes, {}, start));
  move.instruction.operands.push_back(call.operand(indices, Access::read, bytes / 4, {}, start / 4));
  auto& table = call.state.cube.sparse_indices;
  if (!table) table = std::make_shared<std::vector<std::byte>>(call.chip().l0b.size / 4);
  call.unit.issue(move.instruction, [table, bytes](const OperandData& data) {
    std::memcpy(data[0], data[1], bytes);
    std::memcpy(table->data() + data.operand(0).address / 4, data[2], bytes / 4);
  });
}

}  // namespace ascsim::abi

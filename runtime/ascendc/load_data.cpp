// LoadData: whole fractals into L1 and L0.
#include "ascendc/cube.h"
#include "runtime/ascendc/move.h"
#include "runtime/numerics/numerics.h"

namespace ascsim::abi {
namespace {

using ascendc::Call;

// Positions and strides in fractals.
struct Fractals {
  std::int64_t first;
  Step inner, outer;
};

Operand operand_of(const Call& call, const Tensor& tensor, Access access, const Fractals& fractals) {
  const auto in_bytes = [](Step step) { return Step{step.count, step.stride * kFractalBytes}; };
  return call.operand(tensor, access, kFractalBytes, {{in_bytes(fractals.inner), in_bytes(fractals.outer)}},
                      fractals.first * kFractalBytes);
}

void load(const Call& call, const Tensor& destination, const Fractals& to, const Tensor& source,
          const Fractals& from, bool transpose) {
  const ascendc::Move move =
      make_move(call, "LoadData", destination, operand_of(call, destination, Access::write, to), source,
                operand_of(call, source, Access::read, from));
  if (!transpose) return issue_plain(call, move);
  if (bits_of(source.type) != 16)
    call.unsupported(fmt::format("LoadData with ifTranspose on {}", name_of(source.type)));
  call.unit.issue(move.instruction, [](const OperandData& data) {
    ascendc::for_each_run_pair(data, numerics::transpose_fractal);
  });
}

}  // namespace

void load_fractals(const Tensor& destination, const Tensor& source, const AscendC::LoadData2DParams& params) {
  const Call call = ASCSIM_CALL();
  if (params.addrMode != 0) call.unsupported("LoadData with addrMode 1");
  load(call, destination, {0, {params.repeatTimes, 1 + params.dstGap}}, source,
       {params.startIndex, {params.repeatTimes, params.srcStride}}, params.ifTranspose);
}

void load_fractals(const Tensor& destination, const Tensor& source,
                   const AscendC::LoadData2DParamsV2& params) {
  const Call call = ASCSIM_CALL();
  if (params.srcStride < 0) call.unsupported("LoadData with a negative srcStride");
  const Fractals from{std::int64_t{params.kStartPosition} * params.srcStride + params.mStartPosition,
                      {params.mStep, 1},
                      {params.kStep, params.srcStride}};
  const Fractals to = params.ifTranspose ? Fractals{0, {params.mStep, params.dstStride}, {params.kStep, 1}}
                                         : Fractals{0, {params.mStep, 1}, {params.kStep, params.dstStride}};
  load(call, destination, to, source, from, params.ifTranspose);
}

}  // namespace ascsim::abi

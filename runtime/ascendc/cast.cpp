#include "runtime/ascendc/convert.h"
#include "runtime/ascendc/sweep.h"

namespace ascsim::abi {

void cast(const Tensor& destination, const Tensor& source, AscendC::RoundMode mode, const Lanes& lanes) {
  const ascendc::Call call = ASCSIM_CALL();
  const DType to = destination.type;
  const DType from = source.type;
  if (to == DType::fp64 || from == DType::fp64) call.unsupported("Cast of double");
  const auto kernel = [=, scale = call.state.dequantise_scale](const ascendc::LaneSpan& span) {
    if (from != DType::int32 || to != DType::fp16)
      return ascendc::convert(to, span[0], from, span[1], span.count, mode);
    for (std::int64_t i = 0; i < span.count; ++i) {
      ascendc::write_number(to, span[0], i, ascendc::read_number(from, span[1], i) * scale,
                            AscendC::RoundMode::CAST_RINT);
    }
  };
  const ascendc::LaneOperands operands{{&destination, Access::write, bits_of(to), lanes.strides[0]},
                                       {&source, Access::read, bits_of(from), lanes.strides[1]}};
  for (const auto& instruction : lane_instructions(call, "Cast", VectorClass::simple, operands, lanes))
    issue_lanes(call, instruction, kernel);
}

void set_dequantise_scale(float scale) {
  ASCSIM_CALL().set_register(&ascendc::CoreState::dequantise_scale, scale);
}

}  // namespace ascsim::abi

// Fixpipe: results leave L0C, converted and laid out on the way.
#include <cstring>

#include "ascendc/cube.h"
#include "runtime/ascendc/move.h"
#include "runtime/numerics/numerics.h"

namespace ascsim::abi {
namespace {

constexpr std::int64_t kGroupColumns = 16;
constexpr Bytes kGroupRowBytes = 64;  // one row of one column group in L0C
constexpr Bytes kMatrixStrideUnit = 1024;

struct Conversion {
  DType from, to;
  bool relu;
  ascendc::Store store;

  // Changes `accumulators`.
  void operator()(std::byte* destination, float* accumulators, std::int64_t count) const {
    if (relu) numerics::unary(numerics::Unary::relu, from, accumulators, accumulators, count);
    if (to == from) return store(destination, accumulators, count * size_of(to));
    if (store.atomic == Atomic::none) return numerics::from_float(to, accumulators, destination, count);
    std::vector<std::byte> converted(count * size_of(to));
    numerics::from_float(to, accumulators, converted.data(), count);
    store(destination, converted.data(), std::ssize(converted));
  }
};

void write_rows(const OperandData& data, const Conversion& conversion) {
  const Operand& to = data.operand(0);
  const Operand& from = data.operand(1);
  std::vector<float> row(from.steps[0].count * kGroupColumns);
  for (std::int64_t matrix = 0; matrix < to.steps[1].count; ++matrix) {
    for (std::int64_t i = 0; i < to.steps[0].count; ++i) {
      const std::byte* source = data[1] + matrix * from.steps[1].stride + i * kGroupRowBytes;
      for (std::int64_t group = 0; group < from.steps[0].count; ++group) {
        std::memcpy(&row[group * kGroupColumns], source + group * from.steps[0].stride, kGroupRowBytes);
      }
      conversion(data[0] + matrix * to.steps[1].stride + i * to.steps[0].stride, row.data(),
                 to.run / size_of(conversion.to));
    }
  }
}

void write_groups(const OperandData& data, const Conversion& conversion) {
  std::vector<float> group(data.operand(1).run / sizeof(float));
  ascendc::for_each_run_pair(data, [&](std::byte* destination, const std::byte* source) {
    std::memcpy(group.data(), source, data.operand(1).run);
    conversion(destination, group.data(), std::ssize(group));
  });
}

}  // namespace

void fixpipe(const Tensor& destination, const Tensor& source, AscendC::CO2Layout layout,
             const AscendC::FixpipeParamsV220& params) {
  const ascendc::Call call = ASCSIM_CALL();
  const DType result = params.quantPre == F322F16    ? DType::fp16
                       : params.quantPre == F322BF16 ? DType::bf16
                                                     : source.type;
  if (result != destination.type || (result != source.type && source.type != DType::fp32)) {
    call.unsupported(fmt::format("Fixpipe from {} to {} with this quantPre", name_of(source.type),
                                 name_of(destination.type)));
  }
  const Bytes size = size_of(result);
  const bool row_major = layout == AscendC::CO2Layout::ROW_MAJOR;
  const std::int64_t groups = ceil_div(params.nSize, kGroupColumns);
  const Step matrices = row_major ? Step{params.ndNum, params.srcNdStride * kMatrixStrideUnit} : Step{};
  const Operand from = call.operand(source, Access::read, params.mSize * kGroupRowBytes,
                                    {{{groups, params.srcStride * kGroupRowBytes}, matrices}});
  const Operand to =
      row_major ? call.operand(
                      destination, Access::write, params.nSize * size,
                      {{{params.mSize, params.dstStride * size}, {params.ndNum, params.dstNdStride * size}}})
                : call.operand(destination, Access::write, params.mSize * kGroupColumns * size,
                               {{{groups, params.dstStride * kBlockBytes}}});
  ascendc::Move move = make_move(call, "Fixpipe", destination, to, source, from);
  move.instruction.interlocked = params.unitFlag != 0;
  const Conversion conversion{source.type, result, params.reluEn, move.store};
  call.unit.issue(move.instruction, [=](const OperandData& data) {
    (row_major ? write_rows : write_groups)(data, conversion);
  });
}

}  // namespace ascsim::abi

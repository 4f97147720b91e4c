// The matrix product on pipe M.
#include <cstring>

#include "ascendc/cube.h"
#include "runtime/ascendc/call.h"
#include "runtime/numerics/numerics.h"

namespace ascsim::abi {
namespace {

constexpr int kFractalRows = 16;
constexpr Bytes kAccumulatorFractalBytes = 1024;

std::optional<CubeRate> rate_of(DType input, DType accumulator) {
  if (accumulator != (is_float(input) ? DType::fp32 : DType::int32)) return std::nullopt;
  switch (input) {
    case DType::fp16:
    case DType::bf16: return CubeRate::fp16;
    case DType::fp32: return CubeRate::fp32;
    case DType::int8: return CubeRate::int8;
    case DType::int4: return CubeRate::int4;
    default: return std::nullopt;
  }
}

// A one-row A is stored as plain elements; the product wants each block of it at the top of a fractal.
std::vector<std::byte> row_as_fractals(const std::byte* row, Bytes bytes) {
  std::vector<std::byte> fractals(bytes / kBlockBytes * kFractalBytes);
  for (Bytes block = 0; block < bytes / kBlockBytes; ++block) {
    std::memcpy(&fractals[block * kFractalBytes], row + block * kBlockBytes, kBlockBytes);
  }
  return fractals;
}

}  // namespace

void multiply(const Tensor& c, const Tensor& a, const Tensor& b, const AscendC::MmadParams& params) {
  const ascendc::Call call = ASCSIM_CALL();
  const std::optional<CubeRate> rate = rate_of(a.type, c.type);
  if (!rate || a.type != b.type) {
    call.unsupported(
        fmt::format("Mmad of {} and {} into {}", name_of(a.type), name_of(b.type), name_of(c.type)));
  }
  if (params.cmatrixSource) call.unsupported("Mmad from the bias table");
  const int depth_per_fractal = static_cast<int>(kBlockBytes) * 8 / bits_of(a.type);
  const auto rows = static_cast<int>(ceil_div(params.m, kFractalRows));
  const auto columns = static_cast<int>(ceil_div(params.n, kFractalRows));
  const auto depth = static_cast<int>(ceil_div(params.k, depth_per_fractal));
  const bool one_row = params.m == 1 && !params.disableGemv;
  const bool accumulate = !params.cmatrixInitVal;

  Instruction instruction = call.instruction(
      "Mmad", Pipe::cube, Flow::reduce,
      {call.operand(c, accumulate ? Access::update : Access::write,
                    kAccumulatorFractalBytes * rows * columns),
       call.operand(a, Access::read, one_row ? kBlockBytes * depth : kFractalBytes * rows * depth),
       call.operand(b, Access::read, kFractalBytes * depth * columns)});
  instruction.cube_rate = *rate;
  instruction.macs = std::int64_t{rows} * columns * depth * kFractalRows * kFractalRows * depth_per_fractal;
  instruction.interlocked = params.unitFlag != 0;

  const bool nz = call.chip().cube.a_is_nz;
  const numerics::FractalProduct shape{.type = a.type,
                                       .m = params.m,
                                       .n = params.n,
                                       .k = params.k,
                                       .a_row_step = nz ? 1 : depth,
                                       .a_depth_step = nz ? rows : 1,
                                       .accumulate = accumulate};
  call.unit.issue(instruction, [shape, one_row](const OperandData& data) {
    const std::vector<std::byte> row =
        one_row ? row_as_fractals(data[1], data.operand(1).run) : std::vector<std::byte>{};
    numerics::FractalProduct product = shape;
    product.c = data[0];
    product.a = one_row ? row.data() : data[1];
    product.b = data[2];
    numerics::multiply(product);
  });
}

}  // namespace ascsim::abi

// Lane-by-lane operations within one type.
#include "ascendc/elementwise.h"

#include <cstring>

#include "runtime/ascendc/convert.h"
#include "runtime/ascendc/move.h"
#include "runtime/ascendc/sweep.h"
#include "runtime/numerics/numerics.h"

namespace ascsim::abi {
namespace {

using ascendc::LaneSpan;
using numerics::Binary;
using numerics::Unary;

// What a kernel needs beside its lanes.
struct Arguments {
  DType type, source_type;
  std::uint64_t scalar;
};
using LaneKernel = void (*)(const Arguments&, const LaneSpan&);

template <Unary kOp>
void unary(const Arguments& arguments, const LaneSpan& span) {
  numerics::unary(kOp, arguments.type, span[0], span[1], span.count);
}
template <Binary kOp>
void binary(const Arguments& arguments, const LaneSpan& span) {
  numerics::binary(kOp, arguments.type, span[0], span[1], span[2], span.count);
}
template <Binary kOp>
void with_scalar(const Arguments& arguments, const LaneSpan& span) {
  numerics::binary_with_scalar(kOp, arguments.type, span[0], span[1], &arguments.scalar, span.count);
}
template <LaneKernel kFirst>
void then_relu(const Arguments& arguments, const LaneSpan& span) {
  kFirst(arguments, span);
  numerics::unary(Unary::relu, arguments.type, span[0], span[0], span.count);
}

// Evaluates `formula(destination, left, right)` in float; `right` is the scalar if there is no second source.
void in_float(const Arguments& arguments, const LaneSpan& span, const auto& formula) {
  constexpr std::int64_t kPiece = 512;
  std::array<std::array<float, kPiece>, 3> values;
  if (span[2] == nullptr) {
    numerics::to_float(arguments.source_type, &arguments.scalar, values[2].data(), 1);
    values[2].fill(values[2][0]);
  }
  for (std::int64_t done = 0; done < span.count; done += kPiece) {
    const std::int64_t count = std::min(kPiece, span.count - done);
    for (std::size_t i = 0; i < values.size() && span[i] != nullptr; ++i) {
      const DType type = i == 0 ? arguments.type : arguments.source_type;
      numerics::to_float(type, span[i] + done * size_of(type), values[i].data(), count);
    }
    for (std::int64_t i = 0; i < count; ++i) values[0][i] = formula(values[0][i], values[1][i], values[2][i]);
    numerics::from_float(arguments.type, values[0].data(), span[0] + done * size_of(arguments.type), count);
  }
}

void leaky_relu(const Arguments& arguments, const LaneSpan& span) {
  in_float(arguments, span, [](float /*old*/, float x, float slope) { return x < 0 ? x * slope : x; });
}
void add_product(const Arguments& arguments, const LaneSpan& span) {
  in_float(arguments, span, [](float old, float a, float b) { return old + a * b; });
}
void scale_and_add(const Arguments& arguments, const LaneSpan& span) {
  in_float(arguments, span, [](float old, float a, float b) { return old * a + b; });
}

template <bool kLeft>
void shift(const Arguments& arguments, const LaneSpan& span) {
  const auto by = static_cast<int>(std::min<std::uint64_t>(arguments.scalar, 64));
  const bool is_signed = ascendc::is_signed(arguments.type);
  for (std::int64_t i = 0; i < span.count; ++i) {
    const std::int64_t value = ascendc::read_integer(arguments.type, span[1], i);
    const auto bits = static_cast<std::uint64_t>(value);
    std::uint64_t result = 0;
    if (!kLeft && is_signed) {
      result = value >> std::min(by, 63);
    } else if (by < 64) {
      result = kLeft ? bits << by : bits >> by;
    }
    ascendc::write_integer(arguments.type, span[0], i, static_cast<std::int64_t>(result));
  }
}

void duplicate(const Arguments& arguments, const LaneSpan& span) {
  ascendc::fill_elements(span[0], span.count * size_of(arguments.type), arguments.scalar,
                         size_of(arguments.type));
}
void count_up(const Arguments& arguments, const LaneSpan& span) {
  for (std::int64_t i = 0; i < span.count; ++i) {
    ascendc::write_number(arguments.type, span[0], i, static_cast<long double>(span.first + i),
                          AscendC::RoundMode::CAST_RINT);
  }
  numerics::binary_with_scalar(Binary::add, arguments.type, span[0], span[0], &arguments.scalar, span.count);
}
void copy_lanes(const Arguments& arguments, const LaneSpan& span) {
  std::memmove(span[0], span[1], span.count * size_of(arguments.type));
}

enum class Takes : std::uint8_t { any, floats, integers };

struct Operation {
  const char* name;
  LaneKernel kernel;
  Takes takes = Takes::any;
  VectorClass kind = VectorClass::simple;
  Access destination = Access::write;
};

constexpr Operation operation_of(LaneOp op) {
  using enum VectorClass;
  switch (op) {
    case LaneOp::Exp: return {"Exp", unary<Unary::exp>, Takes::floats, exp};
    case LaneOp::Ln: return {"Ln", unary<Unary::ln>, Takes::floats, exp};
    case LaneOp::Sqrt: return {"Sqrt", unary<Unary::sqrt>, Takes::floats, sqrt};
    case LaneOp::Rsqrt: return {"Rsqrt", unary<Unary::rsqrt>, Takes::floats};
    case LaneOp::Reciprocal: return {"Reciprocal", unary<Unary::reciprocal>, Takes::floats};
    case LaneOp::Abs: return {"Abs", unary<Unary::abs>};
    case LaneOp::Relu: return {"Relu", unary<Unary::relu>};
    case LaneOp::Not: return {"Not", unary<Unary::bit_not>, Takes::integers};
    case LaneOp::Add: return {"Add", binary<Binary::add>};
    case LaneOp::Sub: return {"Sub", binary<Binary::sub>};
    case LaneOp::Mul: return {"Mul", binary<Binary::mul>};
    case LaneOp::Div: return {"Div", binary<Binary::div>, Takes::floats, div};
    case LaneOp::Max: return {"Max", binary<Binary::max>};
    case LaneOp::Min: return {"Min", binary<Binary::min>};
    case LaneOp::And: return {"And", binary<Binary::bit_and>, Takes::integers};
    case LaneOp::Or: return {"Or", binary<Binary::bit_or>, Takes::integers};
    case LaneOp::AddRelu: return {"AddRelu", then_relu<binary<Binary::add>>};
    case LaneOp::SubRelu: return {"SubRelu", then_relu<binary<Binary::sub>>};
    case LaneOp::FusedMulAdd:
      return {"FusedMulAdd", scale_and_add, Takes::floats, multiply_add, Access::update};
    case LaneOp::FusedMulAddRelu:
      return {"FusedMulAddRelu", then_relu<scale_and_add>, Takes::floats, multiply_add, Access::update};
    case LaneOp::Adds: return {"Adds", with_scalar<Binary::add>};
    case LaneOp::Muls: return {"Muls", with_scalar<Binary::mul>};
    case LaneOp::Maxs: return {"Maxs", with_scalar<Binary::max>};
    case LaneOp::Mins: return {"Mins", with_scalar<Binary::min>};
    case LaneOp::LeakyRelu: return {"LeakyRelu", leaky_relu, Takes::floats};
    case LaneOp::ShiftLeft: return {"ShiftLeft", shift<true>, Takes::integers};
    case LaneOp::ShiftRight: return {"ShiftRight", shift<false>, Takes::integers};
    case LaneOp::Axpy: return {"Axpy", add_product, Takes::floats, axpy, Access::update};
    case LaneOp::MulAddDst: return {"MulAddDst", add_product, Takes::floats, multiply_add, Access::update};
    case LaneOp::Duplicate: return {"Duplicate", duplicate};
    case LaneOp::CreateVecIndex: return {"CreateVecIndex", count_up};
    case LaneOp::Copy: break;
  }
  return {"Copy", copy_lanes};
}

}  // namespace

void map_lanes(LaneOp op, const Tensor& destination, const Tensor* left, const Tensor* right,
               std::uint64_t scalar, const Lanes& lanes) {
  const ascendc::Call call = ASCSIM_CALL();
  const Operation operation = operation_of(op);
  const DType type = destination.type;
  if (type == DType::fp64 || type == DType::int4 ||
      operation.takes == (is_float(type) ? Takes::integers : Takes::floats)) {
    call.unsupported(fmt::format("{} on {}", operation.name, name_of(type)));
  }
  ascendc::LaneOperands operands{{&destination, operation.destination, bits_of(type), lanes.strides[0]}};
  for (const Tensor* source : {left, right}) {
    if (source != nullptr)
      operands.push_back({source, Access::read, bits_of(source->type), lanes.strides[operands.size()]});
  }
  const Arguments arguments{type, left != nullptr ? left->type : type, scalar};
  for (const auto& instruction : lane_instructions(call, operation.name, operation.kind, operands, lanes)) {
    issue_lanes(call, instruction,
                [arguments, kernel = operation.kernel](const LaneSpan& span) { kernel(arguments, span); });
  }
}

}  // namespace ascsim::abi

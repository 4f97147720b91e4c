// Lane-by-lane operations within one type.
#include "ascendc/elementwise.h"

#include <cstring>
#include <numeric>

#include "runtime/ascendc/convert.h"
#include "runtime/ascendc/element_types.h"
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

enum class Shift : std::uint8_t { left, right, right_rounding };

template <Shift kShift, typename T>
void shift_as(const LaneSpan& span, std::uint64_t by) {
  constexpr std::uint64_t kWidth = 8 * sizeof(T);
  for (std::int64_t i = 0; i < span.count; ++i) {
    T value;
    std::memcpy(&value, span[1] + i * sizeof value, sizeof value);
    const auto shifted_right = [value](std::uint64_t places) {
      return static_cast<T>(places < kWidth ? value >> places : std::cmp_less(+value, 0) ? -1 : 0);
    };
    if constexpr (kShift == Shift::left) {
      value = by < kWidth ? static_cast<T>(static_cast<std::uint64_t>(value) << by) : 0;
    } else {
      const bool rounds = kShift == Shift::right_rounding && std::is_signed_v<T> && by > 0;
      value = static_cast<T>(shifted_right(by) + (rounds ? shifted_right(by - 1) & 1 : 0));
    }
    std::memcpy(span[0] + i * sizeof value, &value, sizeof value);
  }
}
template <Shift kShift>
void shift(const Arguments& arguments, const LaneSpan& span) {
  with_integer_type(arguments.type, [&]<typename T>(T) { shift_as<kShift, T>(span, arguments.scalar); });
}

void duplicate(const Arguments& arguments, const LaneSpan& span) {
  ascendc::fill_elements(span[0], span.count * size_of(arguments.type), arguments.scalar,
                         size_of(arguments.type));
}
void count_up(const Arguments& arguments, const LaneSpan& span) {
  constexpr std::int64_t kPiece = 128;
  const DType type = arguments.type;
  std::array<std::int32_t, kPiece> numbers;
  for (std::int64_t done = 0; done < span.count; done += kPiece) {
    std::iota(numbers.begin(), numbers.end(), span.first + done);
    ascendc::convert(type, span[0] + done * size_of(type), DType::int32,
                     reinterpret_cast<const std::byte*>(numbers.data()), std::min(kPiece, span.count - done),
                     AscendC::RoundMode::CAST_NONE, {.integers = false});
  }
  numerics::binary_with_scalar(Binary::add, type, span[0], span[0], &arguments.scalar, span.count);
}
void copy_lanes(const Arguments& arguments, const LaneSpan& span) {
  std::memmove(span[0], span[1], span.count * size_of(arguments.type));
}

struct Operation {
  const char* name;
  LaneKernel kernel;
  ascendc::TypeSupport types;
  VectorClass kind = VectorClass::simple;
  Access destination = Access::write;
};

constexpr Operation operation_of(LaneOp op) {
  using enum VectorClass;
  using ascendc::kHalfAndFloat, ascendc::kIntegers, ascendc::kMovable, ascendc::TypeSet, ascendc::TypeSupport;
  constexpr TypeSet kBfloat{DType::bf16};
  constexpr TypeSupport kFloats{kHalfAndFloat};
  constexpr TypeSupport kFused{kHalfAndFloat, kBfloat};
  constexpr TypeSupport kNumbers{kHalfAndFloat | TypeSet{DType::int16, DType::int32}, kIntegers | kBfloat};
  constexpr TypeSupport kWithRelu{kHalfAndFloat | TypeSet{DType::int16}, {DType::int64, DType::uint64}};
  constexpr TypeSupport kBits{{DType::int16, DType::uint16}, kIntegers};
  constexpr TypeSupport kShifts{{DType::int16, DType::uint16, DType::int32, DType::uint32}, kIntegers};
  switch (op) {
    case LaneOp::Exp: return {"Exp", unary<Unary::exp>, kFloats, exp};
    case LaneOp::Ln: return {"Ln", unary<Unary::ln>, kFloats, exp};
    case LaneOp::Sqrt: return {"Sqrt", unary<Unary::sqrt>, kFloats, sqrt};
    case LaneOp::Rsqrt: return {"Rsqrt", unary<Unary::rsqrt>, kFloats};
    case LaneOp::Reciprocal: return {"Reciprocal", unary<Unary::reciprocal>, kFloats};
    case LaneOp::Abs:
      return {
          "Abs", unary<Unary::abs>, {kHalfAndFloat, {DType::int8, DType::int16, DType::int32, DType::int64}}};
    case LaneOp::Relu:
      return {"Relu", unary<Unary::relu>, {kHalfAndFloat | TypeSet{DType::int32}, {DType::int64}}};
    case LaneOp::Not: return {"Not", unary<Unary::bit_not>, kBits};
    case LaneOp::Add: return {"Add", binary<Binary::add>, kNumbers};
    case LaneOp::Sub: return {"Sub", binary<Binary::sub>, kNumbers};
    case LaneOp::Mul: return {"Mul", binary<Binary::mul>, kNumbers};
    case LaneOp::Div: return {"Div", binary<Binary::div>, kFloats, div};
    case LaneOp::Max: return {"Max", binary<Binary::max>, kNumbers};
    case LaneOp::Min: return {"Min", binary<Binary::min>, kNumbers};
    case LaneOp::And: return {"And", binary<Binary::bit_and>, kBits};
    case LaneOp::Or: return {"Or", binary<Binary::bit_or>, kBits};
    case LaneOp::AddRelu: return {"AddRelu", then_relu<binary<Binary::add>>, kWithRelu};
    case LaneOp::SubRelu: return {"SubRelu", then_relu<binary<Binary::sub>>, kWithRelu};
    case LaneOp::FusedMulAdd: return {"FusedMulAdd", scale_and_add, kFused, multiply_add, Access::update};
    case LaneOp::MulAddRelu:
      return {"MulAddRelu", then_relu<scale_and_add>, kFloats, multiply_add, Access::update};
    case LaneOp::Adds: return {"Adds", with_scalar<Binary::add>, kNumbers};
    case LaneOp::Muls: return {"Muls", with_scalar<Binary::mul>, kNumbers};
    case LaneOp::Maxs: return {"Maxs", with_scalar<Binary::max>, kNumbers};
    case LaneOp::Mins: return {"Mins", with_scalar<Binary::min>, kNumbers};
    case LaneOp::LeakyRelu: return {"LeakyRelu", leaky_relu, kFloats};
    case LaneOp::ShiftLeft: return {"ShiftLeft", shift<Shift::left>, kShifts};
    case LaneOp::ShiftRight: return {"ShiftRight", shift<Shift::right>, kShifts};
    case LaneOp::ShiftRightRounding: return {"ShiftRight", shift<Shift::right_rounding>, kShifts};
    case LaneOp::Axpy: return {"Axpy", add_product, kFused, axpy, Access::update};
    case LaneOp::MulAddDst: return {"MulAddDst", add_product, kFused, multiply_add, Access::update};
    case LaneOp::Duplicate: return {"Duplicate", duplicate, kMovable};
    case LaneOp::CreateVecIndex:
      return {"CreateVecIndex", count_up, {kNumbers.always, {DType::int8, DType::int64}}};
    case LaneOp::Copy: break;
  }
  return {"Copy", copy_lanes, kMovable};
}

// Without 32-bit bitwise instructions, And and Or by count take such tensors and count their halves.
bool counts_halves(const ascendc::Call& call, LaneOp op, DType type, const Lanes& lanes) {
  return (op == LaneOp::And || op == LaneOp::Or) && (type == DType::int32 || type == DType::uint32) &&
         lanes.mask.form == Mask::Form::count && !call.chip().features.more_vector_types;
}

// Unlike the other operations, Copy in counter mode keeps its repeats and moves the count in each.
void copy_counted(const ascendc::Call& call, const Tensor& destination, const Tensor& source,
                  const Lanes& lanes) {
  const Bytes bytes = ascendc::counter_after(call, lanes.mask) * size_of(source.type);
  const auto blocks_of = [&](const Tensor& tensor, Access access, Strides strides) {
    return call.operand(tensor, access, kBlockBytes,
                        {{{ceil_div(bytes, kBlockBytes), strides.block * kBlockBytes},
                          {lanes.repeats, strides.repeat * kBlockBytes}}});
  };
  Instruction instruction = call.instruction("Copy", Pipe::vector, Flow::copy,
                                             {blocks_of(destination, Access::write, lanes.strides[0]),
                                              blocks_of(source, Access::read, lanes.strides[1])});
  instruction.repeats = ceil_div(bytes, kRepeatBytes) * lanes.repeats;
  call.unit.issue(instruction, [bytes](const OperandData& data) {
    Bytes left = 0;
    ascendc::for_each_run_pair(data, [&](std::byte* to, const std::byte* from) {
      if (left <= 0) left = bytes;
      std::memmove(to, from, std::min(left, kBlockBytes));
      left -= kBlockBytes;
    });
  });
}

}  // namespace

void map_lanes(LaneOp op, const Tensor& destination, const Tensor* left, const Tensor* right,
               std::uint64_t scalar, const Lanes& lanes) {
  const ascendc::Call call = ASCSIM_CALL();
  const Operation operation = operation_of(op);
  const DType type = counts_halves(call, op, destination.type, lanes) ? DType::uint16 : destination.type;
  const DType source_type = left != nullptr && left->type != destination.type ? left->type : type;
  require_type(call, operation.name, type, operation.types);
  if (source_type != type && (source_type != DType::fp16 || type != DType::fp32))
    refuse_pair(call, operation.name, source_type, type);

  if (op == LaneOp::Copy && call.state.mask_is_count && lanes.mask.form != Mask::Form::count)
    return copy_counted(call, destination, *left, lanes);

  ascendc::LaneOperands operands{{&destination, operation.destination, bits_of(type), lanes.strides[0]}};
  for (const Tensor* source : {left, right}) {
    if (source != nullptr)
      operands.push_back({source, Access::read, bits_of(source_type), lanes.strides[operands.size()]});
  }
  const Arguments arguments{type, source_type, scalar};
  const bool saturates = call.state.saturates_floats && op != LaneOp::Duplicate && op != LaneOp::Copy;
  for (const auto& instruction : lane_instructions(call, operation.name, operation.kind, operands, lanes)) {
    issue_lanes(call, instruction, [arguments, saturates, kernel = operation.kernel](const LaneSpan& span) {
      kernel(arguments, span);
      if (saturates) ascendc::saturate(arguments.type, span[0], span.count);
    });
  }
}

}  // namespace ascsim::abi

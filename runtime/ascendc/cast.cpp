// Cast, and the operations that end in one.
#include <bit>
#include <cstring>

#include "runtime/ascendc/convert.h"
#include "runtime/ascendc/element_types.h"
#include "runtime/ascendc/flags.h"
#include "runtime/ascendc/move.h"
#include "runtime/ascendc/sweep.h"

namespace ascsim::abi {
namespace {

using ascendc::Call;
using ascendc::CoreState;
using ascendc::LaneSpan;
using ascendc::read_number;
using AscendC::RoundMode;
using ascendc::TypeSupport;
using ascendc::write_number;
using enum DType;

constexpr int kLanesPerBlock = 16;  // of int16, each with its own factors
constexpr int kOffsetAt = 37, kOffsetBits = 9, kSignAt = 46;

TypeSupport targets_of(DType from) {
  switch (from) {
    case fp32: return {{fp16, bf16, fp32, int16, int32, int64}};
    case fp16: return {{fp32, int4, int8, uint8, int16, int32}, {bf16}};
    case bf16: return {{fp32, int32}, {fp16}};
    case int4: return {{fp16}, {int16, bf16}};
    case int8: return {{fp16}, {int16, int32}};
    case uint8: return {{fp16}, {uint16, uint32}};
    case int16: return {{fp16, fp32}, {int4, uint8, int32, uint32}};
    case uint16: return {{}, {uint8, uint32}};
    case int32: return {{fp16, fp32, int16, int64}, {uint8, uint16}};
    case uint32: return {{}, {uint8, int16, uint16}};
    case int64: return {{fp32, int32}};
    default: return {};
  }
}

bool takes_mode(DType from, DType to, RoundMode mode) {
  if (from == int32 && to == fp16) return true;
  const bool exact = is_float(to) ? bits_of(from) < bits_of(to) : !is_float(from);
  if (exact) return mode == RoundMode::CAST_NONE;
  if (mode == RoundMode::CAST_ODD) return from == fp32 && to == fp16;
  if (mode != RoundMode::CAST_NONE) return true;
  return (to == fp16 && from != bf16) || bits_of(to) <= 8 || from == int32;
}

void require_cast(const Call& call, DType from, DType to, RoundMode mode) {
  if (!targets_of(from).has(call.chip(), to)) refuse_pair(call, "Cast", from, to);
  if (takes_mode(from, to, mode)) return;
  constexpr std::array kModes{"NONE", "RINT", "FLOOR", "CEIL", "ROUND", "TRUNC", "ODD"};
  call.unsupported(fmt::format("Cast from {} to {} with CAST_{}", name_of(from), name_of(to),
                               kModes[static_cast<int>(mode) % kModes.size()]));
}

// Issues an operation that makes each element of the destination from the same lane of its sources.
void issue_conversion(const Call& call, const char* name, const Tensor& destination,
                      std::initializer_list<const Tensor*> sources, const Lanes& lanes, const auto& kernel) {
  ascendc::LaneOperands operands{{&destination, Access::write, bits_of(destination.type), lanes.strides[0]}};
  for (const Tensor* source : sources)
    operands.push_back({source, Access::read, bits_of(source->type), lanes.strides[operands.size()]});
  for (const auto& instruction : lane_instructions(call, name, VectorClass::simple, operands, lanes))
    issue_lanes(call, instruction, kernel);
}

void scale_to_half(const Call& call, const char* name, const Tensor& destination, const Tensor& source,
                   const Lanes& lanes, bool saturates) {
  issue_conversion(call, name, destination, {&source}, lanes,
                   [saturates, scale = call.state.dequantise_scale](const LaneSpan& span) {
                     for (std::int64_t i = 0; i < span.count; ++i)
                       write_number(fp16, span[0], i, read_number(int32, span[1], i) * scale,
                                    RoundMode::CAST_RINT);
                     if (saturates) ascendc::saturate(fp16, span[0], span.count);
                   });
}

std::uint64_t pack_factors(float scale, int offset, bool is_signed) {
  const std::uint64_t offset_bits = offset & ((1 << kOffsetBits) - 1);
  return std::bit_cast<std::uint32_t>(scale) | offset_bits << kOffsetAt | std::uint64_t{is_signed} << kSignAt;
}

void quantise_block(std::byte* destination, const std::byte* source, const std::uint64_t* factors,
                    std::uint64_t active) {
  for (int lane = 0; lane < kLanesPerBlock; ++lane) {
    if ((active >> lane & 1) == 0) continue;
    // The scale keeps 10 bits of fraction.
    const auto scale = std::bit_cast<float>(static_cast<std::uint32_t>(factors[lane]) & ~0x1fffU);
    const std::int64_t offset =
        static_cast<std::int64_t>(factors[lane] << (64 - kOffsetAt - kOffsetBits)) >> (64 - kOffsetBits);
    write_number((factors[lane] >> kSignAt & 1) != 0 ? int8 : uint8, destination, lane,
                 read_number(int16, source, lane) * scale + offset, RoundMode::CAST_RINT);
  }
}

// Each block of the source gives one half of a block.
void quantise(const Call& call, const Tensor& destination, const Tensor& source, bool by_table,
              bool upper_half, const Lanes& lanes) {
  for (const ascendc::Sweep& sweep : sweeps_of(call, lanes, bits_of(int16), /*strided=*/true)) {
    Instruction instruction =
        vector_instruction(call, "CastDequant", Flow::lanes, VectorClass::simple, sweep);
    Operand halves = operand_of(call, sweep, {&destination, Access::write, bits_of(int16), lanes.strides[0]});
    halves.run = kLanesPerBlock;
    halves.lanes.bytes = 1;
    halves.address += upper_half ? kLanesPerBlock : 0;
    instruction.operands = {
        halves, operand_of(call, sweep, {&source, Access::read, bits_of(int16), lanes.strides[1]})};
    std::array<std::uint64_t, kLanesPerBlock> factors;
    factors.fill(call.state.quantise_factors);
    if (by_table)
      instruction.operands.push_back(call.operand(call.state.quantise_table, Access::read, sizeof factors));
    call.unit.issue(instruction, [=](const OperandData& data) {
      auto used = factors;
      if (by_table) std::memcpy(used.data(), data[2], sizeof used);
      int block = 0;
      ascendc::for_each_run_pair(data, [&](std::byte* to, const std::byte* from) {
        const int lane = block++ % data.operand(0).steps[0].count * kLanesPerBlock;
        quantise_block(to, from, used.data(), sweep.mask[lane / 64] >> (lane % 64));
      });
    });
  }
}

}  // namespace

void cast(const Tensor& destination, const Tensor& source, RoundMode mode, const Lanes& lanes) {
  const Call call = ASCSIM_CALL();
  const DType to = destination.type;
  const DType from = source.type;
  require_cast(call, from, to, mode);
  const ascendc::Saturation saturation{call.state.saturates_integers, call.state.saturates_floats};
  if (from == int32 && to == fp16)
    return scale_to_half(call, "Cast", destination, source, lanes, saturation.floats);
  issue_conversion(call, "Cast", destination, {&source}, lanes, [=](const LaneSpan& span) {
    ascendc::convert(to, span[0], from, span[1], span.count, mode, saturation);
  });
}

void fused_cast(FusedCast op, const Tensor& destination, const Tensor& left, const Tensor& right,
                const Lanes& lanes) {
  const Call call = ASCSIM_CALL();
  const char* name = std::array{"AddReluCast", "SubReluCast", "MulCast", "AddDeqRelu"}[static_cast<int>(op)];
  const DType to = destination.type;
  const DType from = left.type;
  const bool supported = op == FusedCast::MulCast      ? from == fp16 && (to == int8 || to == uint8)
                         : op == FusedCast::AddDeqRelu ? from == int32 && to == fp16
                                                       : (from == fp32 && to == fp16) ||
                                                             ((from == fp16 || from == int16) && to == int8);
  if (!supported) refuse_pair(call, name, from, to);
  const float scale = op == FusedCast::AddDeqRelu ? call.state.dequantise_scale : 1;
  issue_conversion(call, name, destination, {&left, &right}, lanes,
                   [=, saturates = call.state.saturates_floats](const LaneSpan& span) {
                     for (std::int64_t i = 0; i < span.count; ++i) {
                       const auto a = static_cast<double>(read_number(from, span[1], i));
                       const auto b = static_cast<double>(read_number(from, span[2], i));
                       const double result =
                           op == FusedCast::MulCast
                               ? a * b
                               : std::max((op == FusedCast::SubReluCast ? a - b : a + b) * scale, 0.0);
                       write_number(to, span[0], i, result, RoundMode::CAST_RINT);
                     }
                     if (saturates) ascendc::saturate(to, span[0], span.count);
                   });
}

void dequantise(const Tensor& destination, const Tensor& source, bool by_table, bool upper_half,
                const Lanes& lanes) {
  const Call call = ASCSIM_CALL();
  if (source.type == int32 && destination.type == fp16)
    return scale_to_half(call, "CastDequant", destination, source, lanes, /*saturates=*/true);
  if (source.type != int16 || bits_of(destination.type) != 8)
    refuse_pair(call, "CastDequant", source.type, destination.type);
  if (by_table && call.state.quantise_table.position == AscendC::TPosition::GM)
    call.unsupported("CastDequant with isVecDeq before SetDeqScale has been given a tensor");
  quantise(call, destination, source, by_table, upper_half, lanes);
}

void cast_scalar(DType to, void* destination, DType from, const void* source, RoundMode mode) {
  const Call call = ASCSIM_CALL();
  if (from != fp32 || (to != fp16 && to != int32)) refuse_pair(call, "Cast of a scalar", from, to);
  call.unit.spend(1, call.site);
  ascendc::convert(to, static_cast<std::byte*>(destination), from, static_cast<const std::byte*>(source), 1,
                   mode);
}

void set_dequantise_scale(float scale) { ASCSIM_CALL().set_register(&CoreState::dequantise_scale, scale); }

void set_quantise_factors(float scale, int offset, bool is_signed) {
  ASCSIM_CALL().set_register(&CoreState::quantise_factors, pack_factors(scale, offset, is_signed));
}

void set_quantise_table(const Tensor& table, const AscendC::VdeqInfo& factors) {
  const ascendc::CompositeCall call(ASCSIM_CALL());
  for (int lane = 0; lane < kLanesPerBlock; ++lane) {
    const std::uint64_t packed =
        pack_factors(factors.vdeqScale[lane], factors.vdeqOffset[lane], factors.vdeqSignMode[lane]);
    store_element(table, lane * sizeof packed, &packed, sizeof packed);
  }
  hand_over(call, Pipe::scalar, Pipe::vector);
  call.set_register(&CoreState::quantise_table, table);
}

void set_saturation(AscendC::SaturationMode mode, bool saturates) {
  ASCSIM_CALL().set_register(
      mode == AscendC::SaturationMode::FLOAT ? &CoreState::saturates_floats : &CoreState::saturates_integers,
      saturates);
}

bool saturation(AscendC::SaturationMode mode) {
  const CoreState& state = ASCSIM_CALL().state;
  return mode == AscendC::SaturationMode::FLOAT ? state.saturates_floats : state.saturates_integers;
}

}  // namespace ascsim::abi

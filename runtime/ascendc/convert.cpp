#include "runtime/ascendc/convert.h"

#include <algorithm>
#include <cmath>
#include <cstring>

#include "runtime/numerics/numerics.h"

namespace ascsim::ascendc {
namespace {

using AscendC::RoundMode;

struct FloatFormat {
  int fraction_bits, min_exponent, max_exponent;
};

FloatFormat format_of(DType type) {
  if (type == DType::fp16) return {10, -14, 15};
  return {type == DType::bf16 ? 7 : 23, -126, 127};
}

long double round_to_whole(long double value, RoundMode mode) {
  switch (mode) {
    case RoundMode::CAST_FLOOR: return std::floor(value);
    case RoundMode::CAST_CEIL: return std::ceil(value);
    case RoundMode::CAST_ROUND: return std::round(value);
    case RoundMode::CAST_TRUNC: return std::trunc(value);
    case RoundMode::CAST_ODD: {
      const long double inward = std::trunc(value);
      return inward == value || std::fmod(inward, 2) != 0 ? inward : inward + std::copysign(1.0L, value);
    }
    default: return std::rint(value);
  }
}

float round_to_format(long double value, FloatFormat format, RoundMode mode) {
  if (!std::isfinite(value) || value == 0) return static_cast<float>(value);
  const int last_place = std::max(std::ilogb(value), format.min_exponent) - format.fraction_bits;
  const long double rounded = std::ldexp(round_to_whole(std::ldexp(value, -last_place), mode), last_place);
  const long double largest = std::ldexp(2 - std::ldexp(1.0L, -format.fraction_bits), format.max_exponent);
  if (std::fabs(rounded) <= largest) return static_cast<float>(rounded);
  const bool inward = mode == RoundMode::CAST_TRUNC || mode == RoundMode::CAST_ODD ||
                      mode == (value > 0 ? RoundMode::CAST_FLOOR : RoundMode::CAST_CEIL);
  return static_cast<float>(std::copysign(inward ? largest : HUGE_VALL, value));
}

}  // namespace

bool is_signed(DType type) {
  return type != DType::uint8 && type != DType::uint16 && type != DType::uint32 && type != DType::uint64 &&
         type != DType::boolean;
}

std::int64_t read_integer(DType type, const std::byte* array, std::int64_t index) {
  const int bits = bits_of(type);
  std::uint64_t raw = 0;
  std::memcpy(&raw, array + index * bits / 8, size_of(type));
  raw = raw >> (index * bits % 8) << (64 - bits);
  return is_signed(type) ? static_cast<std::int64_t>(raw) >> (64 - bits)
                         : static_cast<std::int64_t>(raw >> (64 - bits));
}

void write_integer(DType type, std::byte* array, std::int64_t index, std::int64_t value) {
  if (type != DType::int4) {
    std::memcpy(array + index * size_of(type), &value, size_of(type));
    return;
  }
  const auto shift = index % 2 * 4;
  array[index / 2] = (array[index / 2] & ~(std::byte{15} << shift)) | static_cast<std::byte>(value & 15)
                                                                          << shift;
}

long double read_number(DType type, const std::byte* array, std::int64_t index) {
  if (!is_float(type)) {
    const std::int64_t value = read_integer(type, array, index);
    return type == DType::uint64 ? static_cast<long double>(static_cast<std::uint64_t>(value))
                                 : static_cast<long double>(value);
  }
  float value = 0;
  numerics::to_float(type, array + index * size_of(type), &value, 1);
  return value;
}

void write_number(DType type, std::byte* array, std::int64_t index, long double value, RoundMode mode) {
  if (is_float(type)) {
    const float rounded = round_to_format(value, format_of(type), mode);
    numerics::from_float(type, &rounded, array + index * size_of(type), 1);
    return;
  }
  const auto half_range = static_cast<long double>(std::uint64_t{1} << (bits_of(type) - 1));
  const long double low = is_signed(type) ? -half_range : 0;
  const long double whole =
      std::isnan(value) ? 0 : std::clamp(round_to_whole(value, mode), low, low + 2 * half_range - 1);
  write_integer(type, array, index,
                whole < 0 ? static_cast<std::int64_t>(whole)
                          : static_cast<std::int64_t>(static_cast<std::uint64_t>(whole)));
}

void convert(DType to, std::byte* destination, DType from, const std::byte* source, std::int64_t count,
             RoundMode mode) {
  const bool to_nearest = mode == RoundMode::CAST_NONE || mode == RoundMode::CAST_RINT;
  if (is_float(to) && is_float(from) && to != from && (to_nearest || to == DType::fp32)) {
    if (to == DType::fp32)
      return numerics::to_float(from, source, reinterpret_cast<float*>(destination), count);
    if (from == DType::fp32)
      return numerics::from_float(to, reinterpret_cast<const float*>(source), destination, count);
  }
  const bool to_whole = to == from && mode != RoundMode::CAST_NONE;
  for (std::int64_t i = 0; i < count; ++i) {
    const long double value = read_number(from, source, i);
    write_number(to, destination, i, to_whole ? round_to_whole(value, mode) : value, mode);
  }
}

}  // namespace ascsim::ascendc

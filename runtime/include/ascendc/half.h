// The 16-bit float types, for host and device code.
#ifndef ASCSIM_ASCENDC_HALF_H
#define ASCSIM_ASCENDC_HALF_H

#include <type_traits>

#include "ascendc/qualifiers.h"

namespace ascsim {

template <typename T>
using IfArithmetic = std::enable_if_t<std::is_arithmetic_v<T>, int>;

struct HalfFormat {
  using Storage = _Float16;
  template <typename T>
  static ASCSIM_INLINE constexpr Storage encode(T value) {
    return static_cast<Storage>(value);
  }
  static ASCSIM_INLINE constexpr float decode(Storage value) { return value; }
};

struct BfloatFormat {
  using Storage = uint16_t;
  template <typename T>
  static ASCSIM_INLINE constexpr Storage encode(T value) {
    const auto bits = __builtin_bit_cast(uint32_t, static_cast<float>(value));
    const uint32_t nan = (bits & 0x7fffffff) > 0x7f800000;
    const uint32_t to_nearest_even = (0x7fff + (bits >> 16 & 1)) * (1 - nan);
    return static_cast<Storage>((bits + to_nearest_even) >> 16 | nan << 6);
  }
  static ASCSIM_INLINE constexpr float decode(Storage value) {
    return __builtin_bit_cast(float, uint32_t{value} << 16);
  }
};

// Converts from every arithmetic type and to float, so mixed expressions are evaluated in float.
template <typename Format>
struct ShortFloat {
  typename Format::Storage storage;

  ShortFloat() = default;
  template <typename T, IfArithmetic<T> = 0>
  ASCSIM_INLINE constexpr ShortFloat(T value) : storage(Format::encode(value)) {}
  template <typename Other>
  ASCSIM_INLINE constexpr explicit ShortFloat(ShortFloat<Other> value)
      : ShortFloat(static_cast<float>(value)) {}
  ASCSIM_INLINE constexpr operator float() const { return Format::decode(storage); }

  ASCSIM_INLINE constexpr ShortFloat operator-() const { return -static_cast<float>(*this); }
  ASCSIM_INLINE constexpr ShortFloat& operator+=(float other) {
    return *this = static_cast<float>(*this) + other;
  }
  ASCSIM_INLINE constexpr ShortFloat& operator-=(float other) {
    return *this = static_cast<float>(*this) - other;
  }
  ASCSIM_INLINE constexpr ShortFloat& operator*=(float other) {
    return *this = static_cast<float>(*this) * other;
  }
  ASCSIM_INLINE constexpr ShortFloat& operator/=(float other) {
    return *this = static_cast<float>(*this) / other;
  }
};

// Templates, so that they match only two values of one type; the result is rounded to that type.
// NOLINTBEGIN(bugprone-macro-parentheses): the argument is an operator.
#define ASCSIM_SHORT_FLOAT_OPERATOR(op)                                                                \
  template <typename Format>                                                                           \
  ASCSIM_INLINE constexpr ShortFloat<Format> operator op(ShortFloat<Format> a, ShortFloat<Format> b) { \
    return static_cast<float>(a) op static_cast<float>(b);                                             \
  }
// NOLINTEND(bugprone-macro-parentheses)
ASCSIM_SHORT_FLOAT_OPERATOR(+)
ASCSIM_SHORT_FLOAT_OPERATOR(-)
ASCSIM_SHORT_FLOAT_OPERATOR(*)
ASCSIM_SHORT_FLOAT_OPERATOR(/)
#undef ASCSIM_SHORT_FLOAT_OPERATOR

}  // namespace ascsim

using half = ascsim::ShortFloat<ascsim::HalfFormat>;
using bfloat16_t = ascsim::ShortFloat<ascsim::BfloatFormat>;

#endif

// Arithmetic of the scalar unit.
#ifndef ASCSIM_ASCENDC_SCALAR_H
#define ASCSIM_ASCENDC_SCALAR_H

#include "ascendc/cast.h"

namespace ascsim::abi {

template <typename T>
using Promoted = decltype(+std::declval<T>());

// The signatures below are variadic so that any function of the program's own, or of the standard library,
// is a better match.
template <std::size_t kCount, typename... T>
using NumberFrom = std::enable_if_t<sizeof...(T) == kCount && (std::is_arithmetic_v<Promoted<T>> && ...),
                                    std::common_type<T...>>;

template <typename T>
ASCSIM_INLINE constexpr T smaller(T a, T b) {
  return b < a ? b : a;
}
template <typename T>
ASCSIM_INLINE constexpr T larger(T a, T b) {
  return a < b ? b : a;
}
template <typename T>
ASCSIM_INLINE constexpr T magnitude(T value) {
  if constexpr (std::is_integral_v<T>) {
    return value < 0 ? -value : value;
  } else {
    return static_cast<T>(__builtin_fabs(value));
  }
}

}  // namespace ascsim::abi

// Built into the vendor's compiler. The parentheses keep macros of the same names away.
template <typename... T>
ASCSIM_INLINE constexpr typename ascsim::abi::NumberFrom<2, T...>::type(min)(T... values) {
  return ascsim::abi::smaller<std::common_type_t<T...>>(values...);
}
template <typename... T>
ASCSIM_INLINE constexpr typename ascsim::abi::NumberFrom<2, T...>::type(max)(T... values) {
  return ascsim::abi::larger<std::common_type_t<T...>>(values...);
}
template <typename... T>
ASCSIM_INLINE constexpr typename ascsim::abi::NumberFrom<1, T...>::type(abs)(T... value) {
  return ascsim::abi::magnitude(value...);
}
template <typename... T, typename Number = typename ascsim::abi::NumberFrom<1, T...>::type>
ASCSIM_INLINE std::conditional_t<std::is_integral_v<Number>, double, Number>(sqrt)(T... value) {
  return __builtin_sqrt(value...);
}

namespace AscendC {

namespace Std {
template <typename T, typename U>
ASCSIM_INLINE constexpr T(min)(T a, U b) {
  return ascsim::abi::smaller<T>(a, b);
}
template <typename T, typename U>
ASCSIM_INLINE constexpr T(max)(T a, U b) {
  return ascsim::abi::larger<T>(a, b);
}
template <typename T>
ASCSIM_INLINE constexpr T(abs)(T value) {
  return ascsim::abi::magnitude(value);
}
template <typename T>
ASCSIM_INLINE T(sqrt)(T value) {
  return static_cast<T>(__builtin_sqrt(value));
}
}  // namespace Std

template <int kBit>
ASCSIM_INLINE int64_t GetBitCount(uint64_t value) {
  return __builtin_popcountll(kBit != 0 ? value : ~value);
}
// The position of the lowest such bit, or -1.
template <int kBit>
ASCSIM_INLINE int64_t GetSFFValue(uint64_t value) {
  return __builtin_ffsll(kBit != 0 ? value : ~value) - 1;
}
ASCSIM_INLINE int64_t CountLeadingZero(uint64_t value) { return __builtin_clzll(value | 1) + (value == 0); }
// -1 if all bits are equal.
ASCSIM_INLINE int64_t CountBitsCntSameAsSignBit(int64_t value) {
  return (__builtin_clrsbll(value) + 1) % 64 - 1;
}

template <typename T, typename U, RoundMode kMode>
ASCSIM_INLINE U Cast(T value) {
  U result;
  ascsim::abi::cast_scalar(ascsim::abi::kDType<U>, &result, ascsim::abi::kDType<T>, &value, kMode);
  return result;
}
ASCSIM_INLINE bfloat16_t Cast(float value) { return value; }
ASCSIM_INLINE float Cast(bfloat16_t value) { return value; }

// The names before CANN 9.
template <int kBit>
ASCSIM_INLINE int64_t ScalarGetCountOfValue(uint64_t value) {
  return GetBitCount<kBit>(value);
}
template <int kBit>
ASCSIM_INLINE int64_t ScalarGetSFFValue(uint64_t value) {
  return GetSFFValue<kBit>(value);
}
ASCSIM_INLINE int64_t ScalarCountLeadingZero(uint64_t value) { return CountLeadingZero(value); }
template <typename T, typename U, RoundMode kMode>
ASCSIM_INLINE U ScalarCast(T value) {
  return Cast<T, U, kMode>(value);
}
ASCSIM_INLINE bfloat16_t ToBfloat16(float value) { return value; }
ASCSIM_INLINE float ToFloat(bfloat16_t value) { return value; }

}  // namespace AscendC

#endif

// Vectors of fp32, and their exact conversion from and to the float formats. Highway includes this file
// once per target.
#if defined(ASCSIM_NUMERICS_LANES_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef ASCSIM_NUMERICS_LANES_INL_H
#undef ASCSIM_NUMERICS_LANES_INL_H
#else
#define ASCSIM_NUMERICS_LANES_INL_H
#endif

#include <hwy/highway.h>

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <cstring>

HWY_BEFORE_NAMESPACE();
namespace ascsim::numerics::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

inline constexpr hn::ScalableTag<float> kF32;
inline constexpr hn::ScalableTag<std::int32_t> kI32;
inline constexpr hn::Rebind<std::uint16_t, decltype(kF32)> kU16;
inline constexpr int kLanes = hn::MaxLanes(kF32);
using Floats = hn::Vec<decltype(kF32)>;
using Ints = hn::Vec<decltype(kI32)>;

HWY_INLINE Floats floats(float value) { return hn::Set(kF32, value); }
HWY_INLINE Ints ints(std::int32_t value) { return hn::Set(kI32, value); }
HWY_INLINE Ints bits(Floats value) { return hn::BitCast(kI32, value); }
HWY_INLINE Floats from_bits(Ints value) { return hn::BitCast(kF32, value); }

// Which NaN an operation yields depends on the host, so results hold only this one.
HWY_INLINE Floats canonical_nan() { return from_bits(ints(0x7fffffff)); }
HWY_INLINE Floats canonical(Floats value) { return hn::IfThenElse(hn::IsNaN(value), canonical_nan(), value); }

// a * b + c with one rounding, which Highway's baseline does not promise.
HWY_INLINE Floats fused(Floats a, Floats b, Floats c) {
#if HWY_TARGET == HWY_SCALAR
  return floats(std::fma(a.raw, b.raw, c.raw));
#elif HWY_TARGET == HWY_EMU128
  for (int lane = 0; lane < kLanes; ++lane) c.raw[lane] = std::fma(a.raw[lane], b.raw[lane], c.raw[lane]);
  return c;
#else
  return hn::MulAdd(a, b, c);
#endif
}

HWY_INLINE Ints load_halves(const std::byte* source) {
  return hn::PromoteTo(kI32, hn::LoadU(kU16, reinterpret_cast<const std::uint16_t*>(source)));
}
HWY_INLINE void store_halves(Ints value, std::byte* destination) {
  hn::StoreU(hn::DemoteTo(kU16, hn::And(value, ints(0xffff))), kU16,
             reinterpret_cast<std::uint16_t*>(destination));
}

// Drops the low bits, rounding to nearest even.
template <int Dropped>
HWY_INLINE Ints round_off(Ints value) {
  const Ints odd = hn::And(hn::ShiftRight<Dropped>(value), ints(1));
  return hn::ShiftRight<Dropped>(hn::Add(value, hn::Add(odd, ints((1 << (Dropped - 1)) - 1))));
}

struct Fp32 {
  static constexpr int kSize = 4;
  static HWY_INLINE Floats load(const std::byte* source) {
    return hn::LoadU(kF32, reinterpret_cast<const float*>(source));
  }
  static HWY_INLINE void store(Floats value, std::byte* destination) {
    hn::StoreU(value, kF32, reinterpret_cast<float*>(destination));
  }
};

struct Bf16 {
  static constexpr int kSize = 2;
  static HWY_INLINE Floats load(const std::byte* source) {
    return from_bits(hn::ShiftLeft<16>(load_halves(source)));
  }
  // Highway's own conversion truncates.
  static HWY_INLINE void store(Floats value, std::byte* destination) {
    const Ints quiet = hn::Or(hn::ShiftRight<16>(bits(value)), ints(0x40));
    store_halves(hn::IfThenElse(hn::RebindMask(kI32, hn::IsNaN(value)), quiet, round_off<16>(bits(value))),
                 destination);
  }
};

struct Fp16 {
  static constexpr int kSize = 2;
#if HWY_TARGET == HWY_AVX2 || HWY_TARGET == HWY_AVX3
  static constexpr hn::Rebind<hwy::float16_t, decltype(kF32)> kF16{};
  static HWY_INLINE Floats load(const std::byte* source) {
    return hn::PromoteTo(kF32, hn::LoadU(kF16, reinterpret_cast<const hwy::float16_t*>(source)));
  }
  static HWY_INLINE void store(Floats value, std::byte* destination) {
    hn::StoreU(hn::DemoteTo(kF16, value), kF16, reinterpret_cast<hwy::float16_t*>(destination));
  }
#else
  // Highway's emulation truncates and knows neither infinity nor NaN. This does what the x86 instructions do.
  static HWY_INLINE Floats load(const std::byte* source) {
    const Ints half = load_halves(source);
    const Ints magnitude = hn::ShiftLeft<13>(hn::And(half, ints(0x7fff)));
    Ints result = bits(hn::Mul(from_bits(magnitude), floats(0x1p112F)));
    result =
        hn::IfThenElse(hn::Gt(magnitude, ints(0x7bff << 13)), hn::Or(magnitude, ints(0x7f800000)), result);
    result = hn::IfThenElse(hn::Gt(magnitude, ints(0x7c00 << 13)), hn::Or(result, ints(0x00400000)), result);
    return from_bits(hn::Or(result, hn::ShiftLeft<31>(hn::ShiftRight<15>(half))));
  }
  static HWY_INLINE void store(Floats value, std::byte* destination) {
    const Ints magnitude = hn::And(bits(value), ints(0x7fffffff));
    // Next to 0.5, fp32 has the spacing of fp16's subnormals, so the addition rounds to them.
    const Ints subnormal = hn::Sub(bits(hn::Add(from_bits(magnitude), floats(0.5F))), bits(floats(0.5F)));
    const Ints normal = hn::Min(round_off<13>(hn::Sub(magnitude, ints(112 << 23))), ints(0x7c00));
    const Ints nan = hn::Or(hn::And(hn::ShiftRight<13>(magnitude), ints(0x3ff)), ints(0x7e00));
    Ints result = hn::IfThenElse(hn::Lt(magnitude, ints(113 << 23)), subnormal, normal);
    result = hn::IfThenElse(hn::Gt(magnitude, ints(0x7f800000)), nan, result);
    store_halves(hn::Or(result, hn::And(hn::ShiftRight<16>(bits(value)), ints(0x8000))), destination);
  }
#endif
};

// The value that `Format` would hold.
template <typename Format>
HWY_INLINE Floats rounded(Floats value) {
  std::byte stored[kLanes * Format::kSize];
  Format::store(value, stored);
  return Format::load(stored);
}

// The same as Format::load and store, for fewer than kLanes elements.
template <typename Format>
HWY_INLINE Floats load_some(const std::byte* source, std::int64_t count) {
  std::byte padded[kLanes * Format::kSize] = {};
  std::memcpy(padded, source, count * Format::kSize);
  return Format::load(padded);
}
template <typename Format>
HWY_INLINE void store_some(Floats value, std::byte* destination, std::int64_t count) {
  std::byte padded[kLanes * Format::kSize];
  Format::store(value, padded);
  std::memcpy(destination, padded, count * Format::kSize);
}

// destination[i] = Function(source[i])
template <typename From, typename To, Floats (*Function)(Floats)>
void map(std::byte* destination, const std::byte* source, std::int64_t count) {
  for (; count >= kLanes;
       count -= kLanes, source += kLanes * From::kSize, destination += kLanes * To::kSize) {
    To::store(Function(From::load(source)), destination);
  }
  if (count > 0) store_some<To>(Function(load_some<From>(source, count)), destination, count);
}

HWY_INLINE Floats unchanged(Floats value) { return value; }

}  // namespace ascsim::numerics::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif

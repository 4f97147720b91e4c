#include <type_traits>
#include <vector>

#include "runtime/numerics/numerics.h"
#include "runtime/numerics/targets.h"
#include "sim/units.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "runtime/numerics/matrix.cpp"
#include <hwy/foreach_target.h>

#include "runtime/numerics/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace ascsim::numerics::HWY_NAMESPACE {
namespace {

constexpr int kSide = 16;
constexpr int kRowBytes = 32;
constexpr int kFractalBytes = kSide * kRowBytes;

HWY_INLINE void transpose_halves(std::byte* destination, const std::byte* source) {
#if HWY_TARGET == HWY_SCALAR
  for (int row = 0; row < kSide; ++row) {
    for (int column = 0; column < kSide; ++column) {
      std::memcpy(destination + column * kRowBytes + row * 2, source + row * kRowBytes + column * 2, 2);
    }
  }
#else
  // Three perfect shuffles of its rows transpose a block of 8 by 8.
  constexpr hn::FixedTag<std::uint16_t, 8> tag;
  for (int block = 0; block < 4; ++block) {
    const auto* from = reinterpret_cast<const std::uint16_t*>(source) + block / 2 * 8 * kSide + block % 2 * 8;
    auto* to = reinterpret_cast<std::uint16_t*>(destination) + block % 2 * 8 * kSide + block / 2 * 8;
    hn::Vec<decltype(tag)> rows[4][8];
    HWY_UNROLL(8)
    for (int row = 0; row < 8; ++row) rows[0][row] = hn::LoadU(tag, from + row * kSide);
    HWY_UNROLL(12)
    for (int step = 0; step < 12; ++step) {
      const int round = step / 4;
      const int row = step % 4;
      rows[round + 1][2 * row] = hn::InterleaveLower(tag, rows[round][row], rows[round][row + 4]);
      rows[round + 1][2 * row + 1] = hn::InterleaveUpper(tag, rows[round][row], rows[round][row + 4]);
    }
    HWY_UNROLL(8)
    for (int row = 0; row < 8; ++row) hn::StoreU(rows[3][row], tag, to + row * kSide);
  }
#endif
}

// How a row of a fractal becomes accumulator elements.
template <typename Format>
struct FloatInput {
  using Sum = float;
  static constexpr int kDepth = kRowBytes / Format::kSize;
  static HWY_INLINE void widen(const std::byte* row, float* destination) {
    map<Format, Fp32, unchanged>(reinterpret_cast<std::byte*>(destination), row, kDepth);
  }
};

template <int Bits>
struct IntegerInput {
  using Sum = std::int32_t;
  static constexpr int kDepth = kRowBytes * 8 / Bits;
  static HWY_INLINE void widen(const std::byte* __restrict row, std::int32_t* __restrict destination) {
    for (int i = 0; i < kDepth; ++i) {
      // The lower half of a byte holds the earlier int4.
      const int raised = std::to_integer<int>(row[i * Bits / 8]) << (8 - Bits - i * Bits % 8);
      destination[i] = static_cast<std::int8_t>(raised) >> (8 - Bits);
    }
  }
};

// One fractal of B, as kDepth rows of 16 columns.
template <typename Input>
HWY_INLINE void pack_columns(const std::byte* fractal, typename Input::Sum* destination) {
  if constexpr (Input::kDepth == kSide) {
    std::byte transposed[kFractalBytes];
    transpose_halves(transposed, fractal);
    for (int p = 0; p < kSide; ++p) Input::widen(transposed + p * kRowBytes, destination + p * kSide);
  } else {
    for (int column = 0; column < kSide; ++column) {
      typename Input::Sum values[Input::kDepth];
      Input::widen(fractal + column * kRowBytes, values);
      for (int p = 0; p < Input::kDepth; ++p) destination[p * kSide + column] = values[p];
    }
  }
}

HWY_INLINE Ints fused(Ints a, Ints b, Ints c) { return hn::Add(hn::Mul(a, b), c); }
HWY_INLINE Ints canonical(Ints value) { return value; }
using HWY_NAMESPACE::canonical;
using HWY_NAMESPACE::fused;

// `Rows` rows of 16 columns of C, held in registers while the whole depth goes by.
template <int Rows, typename Sum>
HWY_INLINE void multiply_rows(const Sum* a, std::int64_t a_pitch, const Sum* b, int depth, Sum* c,
                              bool accumulate) {
  constexpr hn::ScalableTag<Sum> tag;
  constexpr int per_row = kSide / kLanes;
  hn::Vec<decltype(tag)> sums[Rows * per_row];
  HWY_UNROLL(32)
  for (int i = 0; i < Rows * per_row; ++i)
    sums[i] = accumulate ? hn::LoadU(tag, c + i * kLanes) : hn::Zero(tag);
  HWY_UNROLL(2)
  for (int p = 0; p < depth; ++p, ++a, b += kSide) {
    HWY_UNROLL(32)
    for (int i = 0; i < Rows * per_row; ++i) {
      sums[i] =
          fused(hn::Set(tag, a[i / per_row * a_pitch]), hn::LoadU(tag, b + i % per_row * kLanes), sums[i]);
    }
  }
  HWY_UNROLL(32)
  for (int i = 0; i < Rows * per_row; ++i) hn::StoreU(canonical(sums[i]), tag, c + i * kLanes);
}

template <typename Input>
void multiply_as(const FractalProduct& product) {
  using Sum = typename Input::Sum;
  // Twelve vectors of sums hide the latency of a multiply-add and leave registers for the operands.
  constexpr int tile_rows = kLanes >= 8 ? 12 * kLanes / kSide : 2;
  const std::int64_t rows = round_up(product.m, 2);
  const std::int64_t steps = ceil_div(product.k, Input::kDepth);
  const std::int64_t panels = ceil_div(product.n, kSide);
  const std::int64_t pitch = steps * Input::kDepth;

  thread_local std::vector<Sum> scratch;
  const std::size_t needed = (rows + kSide) * pitch + kSide;
  if (scratch.size() < needed) scratch.resize(needed);
  Sum* const b = reinterpret_cast<Sum*>(round_up(reinterpret_cast<std::intptr_t>(scratch.data()), 64));
  Sum* const a = b + kSide * pitch;

  for (std::int64_t i = 0; i < rows; ++i) {
    for (std::int64_t step = 0; step < steps; ++step) {
      const std::int64_t fractal = i / kSide * product.a_row_step + step * product.a_depth_step;
      Input::widen(static_cast<const std::byte*>(product.a) + fractal * kFractalBytes + i % kSide * kRowBytes,
                   a + i * pitch + step * Input::kDepth);
    }
  }
  for (std::int64_t panel = 0; panel < panels; ++panel) {
    for (std::int64_t step = 0; step < steps; ++step) {
      pack_columns<Input>(static_cast<const std::byte*>(product.b) + (step * panels + panel) * kFractalBytes,
                          b + step * Input::kDepth * kSide);
    }
    Sum* const c = static_cast<Sum*>(product.c) + panel * round_up(product.m, kSide) * kSide;
    std::int64_t i = 0;
    for (; i + tile_rows <= rows; i += tile_rows) {
      multiply_rows<tile_rows>(a + i * pitch, pitch, b, product.k, c + i * kSide, product.accumulate);
    }
    for (; i < rows; i += 2) {
      multiply_rows<2>(a + i * pitch, pitch, b, product.k, c + i * kSide, product.accumulate);
    }
  }
}

}  // namespace

void transpose(void* destination, const void* source) {
  transpose_halves(static_cast<std::byte*>(destination), static_cast<const std::byte*>(source));
}

void multiply_fractals(const FractalProduct& product) {
  switch (product.type) {
    case DType::fp16: return multiply_as<FloatInput<Fp16>>(product);
    case DType::bf16: return multiply_as<FloatInput<Bf16>>(product);
    case DType::fp32: return multiply_as<FloatInput<Fp32>>(product);
    case DType::int8: return multiply_as<IntegerInput<8>>(product);
    case DType::int4: return multiply_as<IntegerInput<4>>(product);
    default: refuse("multiply", product.type);
  }
}

}  // namespace ascsim::numerics::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace ascsim::numerics {

HWY_EXPORT(transpose);
HWY_EXPORT(multiply_fractals);

void transpose_fractal(void* destination, const void* source) {
  HWY_DYNAMIC_DISPATCH(transpose)(destination, source);
}

void multiply(const FractalProduct& product) { HWY_DYNAMIC_DISPATCH(multiply_fractals)(product); }

}  // namespace ascsim::numerics
#endif

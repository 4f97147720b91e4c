// Transposing in vector registers. Highway includes this file once per target.
#if defined(ASCSIM_NUMERICS_TRANSPOSE_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef ASCSIM_NUMERICS_TRANSPOSE_INL_H
#undef ASCSIM_NUMERICS_TRANSPOSE_INL_H
#else
#define ASCSIM_NUMERICS_TRANSPOSE_INL_H
#endif

#include <bit>

#include "runtime/numerics/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace ascsim::numerics::HWY_NAMESPACE {

// A square whose rows are 16 B. Pitches are in bytes.
template <typename T>
HWY_INLINE void transpose_square(std::byte* to, std::int64_t to_pitch, const std::byte* from,
                                 std::int64_t from_pitch) {
  constexpr int side = 16 / sizeof(T);
#if HWY_TARGET == HWY_SCALAR
  for (int row = 0; row < side; ++row) {
    for (int column = 0; column < side; ++column) {
      std::memcpy(to + column * to_pitch + row * sizeof(T), from + row * from_pitch + column * sizeof(T),
                  sizeof(T));
    }
  }
#else
  // Each perfect shuffle of the rows swaps one bit of an element's row for one of its column.
  constexpr hn::FixedTag<T, side> tag;
  constexpr int rounds = std::countr_zero(unsigned{side});
  hn::Vec<decltype(tag)> rows[rounds + 1][side];
  HWY_UNROLL(16)
  for (int row = 0; row < side; ++row)
    rows[0][row] = hn::LoadU(tag, reinterpret_cast<const T*>(from + row * from_pitch));
  HWY_UNROLL(32)
  for (int step = 0; step < rounds * side / 2; ++step) {
    const int round = step / (side / 2);
    const int row = step % (side / 2);
    rows[round + 1][2 * row] = hn::InterleaveLower(tag, rows[round][row], rows[round][row + side / 2]);
    rows[round + 1][2 * row + 1] = hn::InterleaveUpper(tag, rows[round][row], rows[round][row + side / 2]);
  }
  HWY_UNROLL(16)
  for (int row = 0; row < side; ++row)
    hn::StoreU(rows[rounds][row], tag, reinterpret_cast<T*>(to + row * to_pitch));
#endif
}

// `from` has so many rows and columns, both whole squares.
template <typename T>
HWY_INLINE void transpose_squares(std::byte* to, std::int64_t to_pitch, const std::byte* from,
                                  std::int64_t from_pitch, int rows, int columns) {
  constexpr int side = 16 / sizeof(T);
  for (int row = 0; row < rows; row += side) {
    for (int column = 0; column < columns; column += side) {
      transpose_square<T>(to + column * to_pitch + row * sizeof(T), to_pitch,
                          from + row * from_pitch + column * sizeof(T), from_pitch);
    }
  }
}

}  // namespace ascsim::numerics::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif

#pragma once

#include "ascsim/dtype.h"
#include "kernel_operator.h"

// What the kernels share. Everything is local to the including file: the linker must never swap device
// code, whose scalar work is counted, for a copy compiled for the host.
namespace ascsim::kernels {
namespace {

using namespace AscendC;

constexpr int64_t kBlockBytes = 32;
constexpr int64_t kMaxRepeats = 255;
constexpr int64_t kMaxBursts = 4095;
constexpr int64_t kMaxBurstBytes = (1 << 21) - 1;
constexpr int64_t kMaxGap = 0xffffffff;

template <typename T>
constexpr int64_t kSize = sizeof(T);
template <typename T>
constexpr int64_t kPerBlock = kBlockBytes / kSize<T>;

template <typename T, typename U>
constexpr bool kSame = false;
template <typename T>
constexpr bool kSame<T, T> = true;

__aicore__ constexpr int64_t least(int64_t a, int64_t b) { return a < b ? a : b; }
__aicore__ constexpr int64_t greatest(int64_t a, int64_t b) { return a > b ? a : b; }
__aicore__ constexpr int64_t ceil_div(int64_t value, int64_t step) { return (value + step - 1) / step; }
__aicore__ constexpr int64_t round_up(int64_t value, int64_t step) { return ceil_div(value, step) * step; }

// Calls body(T{}) with the C++ type of a 16- or 32-bit float.
template <typename Body>
__aicore__ inline void with_float_type(DType type, Body body) {
  if (type == DType::fp16) {
    body(half{});
  } else if (type == DType::bf16) {
    body(bfloat16_t{});
  } else {
    body(float{});
  }
}

template <typename T>
__aicore__ inline GlobalTensor<T> global(void* address) {
  GlobalTensor<T> tensor;
  tensor.SetGlobalBuffer(static_cast<__gm__ T*>(address));
  return tensor;
}

struct Range {
  int64_t begin, end;
};

// This block's run of `count` items dealt evenly, the first blocks taking one extra.
__aicore__ inline Range my_share(int64_t count) {
  const int64_t block = GetBlockIdx();
  const int64_t each = count / GetBlockNum();
  const int64_t extra = count % GetBlockNum();
  return {block * each + least(block, extra), (block + 1) * each + least(block + 1, extra)};
}

// A rectangle of a row-major matrix, in elements. In UB every row starts on a block.
struct Rectangle {
  int64_t rows, columns, gm_pitch, ub_pitch;
};

// Cuts a rectangle into copies whose fields fit: copy(gm_offset, ub_offset, bursts, bytes, gm_gap, ub_gap).
template <typename T, typename Copy>
__aicore__ inline void for_each_copy(const Rectangle& area, Copy copy) {
  const int64_t bytes = area.columns * kSize<T>;
  const int64_t gm_gap = (area.gm_pitch - area.columns) * kSize<T>;
  const int64_t ub_gap = (area.ub_pitch - area.columns) / kPerBlock<T>;
  if (gm_gap == 0 && area.ub_pitch == area.columns && area.rows * bytes <= kMaxBurstBytes) {
    copy(0, 0, 1, area.rows * bytes, 0, 0);
    return;
  }
  const int64_t step = gm_gap <= kMaxGap ? kMaxBursts : 1;
  for (int64_t row = 0; row < area.rows; row += step) {
    copy(row * area.gm_pitch, row * area.ub_pitch, least(step, area.rows - row), bytes, gm_gap, ub_gap);
  }
}

template <typename T>
__aicore__ inline void load(const LocalTensor<T>& to, const GlobalTensor<T>& from, int64_t count) {
  DataCopyPad(to, from, DataCopyExtParams(1, count * kSize<T>, 0, 0, 0), DataCopyPadExtParams<T>());
}

template <typename T>
__aicore__ inline void store(const GlobalTensor<T>& to, const LocalTensor<T>& from, int64_t count) {
  DataCopyPad(to, from, DataCopyExtParams(1, count * kSize<T>, 0, 0, 0));
}

template <typename T>
__aicore__ inline void load(const LocalTensor<T>& to, const GlobalTensor<T>& from, const Rectangle& area) {
  for_each_copy<T>(
      area, [&](int64_t gm, int64_t ub, uint16_t bursts, uint32_t bytes, uint32_t gm_gap, uint32_t ub_gap) {
        DataCopyPad(to[ub], from[gm], DataCopyExtParams(bursts, bytes, gm_gap, ub_gap, 0),
                    DataCopyPadExtParams<T>());
      });
}

template <typename T>
__aicore__ inline void store(const GlobalTensor<T>& to, const LocalTensor<T>& from, const Rectangle& area) {
  for_each_copy<T>(
      area, [&](int64_t gm, int64_t ub, uint16_t bursts, uint32_t bytes, uint32_t gm_gap, uint32_t ub_gap) {
        DataCopyPad(to[gm], from[ub], DataCopyExtParams(bursts, bytes, ub_gap, gm_gap, 0));
      });
}

}  // namespace
}  // namespace ascsim::kernels

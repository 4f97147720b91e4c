// Vector operations that move elements between lanes.
#ifndef ASCSIM_ASCENDC_REARRANGE_H
#define ASCSIM_ASCENDC_REARRANGE_H

#include "ascendc/lanes.h"

namespace ascsim::abi {
ASCSIM_ON_VECTOR void broadcast_blocks(const Tensor& destination, const Tensor& source, int repeats,
                                       Strides strides);
ASCSIM_ON_VECTOR void gather(const Tensor& destination, const Tensor& source, const Tensor& offsets,
                             uint32_t base, const Lanes& lanes);
ASCSIM_ON_VECTOR void transpose(const Tensor& destination, const Tensor& source);
}  // namespace ascsim::abi

namespace AscendC {

struct BrcbRepeatParams {
  ASCSIM_INLINE BrcbRepeatParams() {}
  ASCSIM_INLINE BrcbRepeatParams(uint16_t block, uint16_t repeat)
      : dstBlkStride(block), dstRepStride(repeat) {}

  uint16_t dstBlkStride = 1, dstRepStride = 8;
};

template <typename T>
ASCSIM_INLINE void Brcb(const LocalTensor<T>& dst, const LocalTensor<T>& src, uint8_t repeatTime,
                        const BrcbRepeatParams& params) {
  ascsim::abi::broadcast_blocks(dst.raw, src.raw, repeatTime, {params.dstBlkStride, params.dstRepStride});
}

template <typename T>
ASCSIM_INLINE void Gather(const LocalTensor<T>& dst, const LocalTensor<T>& src,
                          const LocalTensor<uint32_t>& offsets, uint32_t base, uint32_t count) {
  ascsim::abi::gather(dst.raw, src.raw, offsets.raw, base, ascsim::abi::lanes(count));
}

template <typename T>
ASCSIM_INLINE void Transpose(const LocalTensor<T>& dst, const LocalTensor<T>& src) {
  static_assert(sizeof(T) == 2, "Transpose takes 16-bit elements");
  ascsim::abi::transpose(dst.raw, src.raw);
}

}  // namespace AscendC

#endif

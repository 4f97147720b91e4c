// LoadData in its two-dimensional forms: whole fractals into L1 and L0.
#ifndef ASCSIM_ASCENDC_LOAD_DATA_H
#define ASCSIM_ASCENDC_LOAD_DATA_H

#include "ascendc/tensor.h"

namespace AscendC {

struct LoadData2DParams {
  ASCSIM_INLINE LoadData2DParams() {}
  ASCSIM_INLINE LoadData2DParams(uint16_t start, uint8_t repeats, uint16_t source_stride, uint8_t stream_id,
                                 uint16_t destination_gap, bool transpose, uint8_t address_mode)
      : startIndex(start),
        repeatTimes(repeats),
        srcStride(source_stride),
        sid(stream_id),
        dstGap(destination_gap),
        ifTranspose(transpose),
        addrMode(address_mode) {}

  uint16_t startIndex = 0;
  uint8_t repeatTimes = 0;
  uint16_t srcStride = 0;
  uint8_t sid = 0;
  uint16_t dstGap = 0;
  bool ifTranspose = false;
  uint8_t addrMode = 0;
};
using LoadData2dParams = LoadData2DParams;

struct LoadData2DParamsV2 {
  ASCSIM_INLINE LoadData2DParamsV2() {}
  ASCSIM_INLINE LoadData2DParamsV2(uint32_t m_start, uint32_t k_start, uint16_t m_step, uint16_t k_step,
                                   int32_t source_stride, uint16_t destination_stride, bool transpose,
                                   uint8_t stream_id)
      : mStartPosition(m_start),
        kStartPosition(k_start),
        mStep(m_step),
        kStep(k_step),
        srcStride(source_stride),
        dstStride(destination_stride),
        ifTranspose(transpose),
        sid(stream_id) {}

  uint32_t mStartPosition = 0, kStartPosition = 0;
  uint16_t mStep = 0, kStep = 0;
  int32_t srcStride = 0;
  uint16_t dstStride = 0;
  bool ifTranspose = false;
  uint8_t sid = 0;
};

struct LoadData2dTransposeParams {
  ASCSIM_INLINE LoadData2dTransposeParams() {}
  ASCSIM_INLINE LoadData2dTransposeParams(uint16_t start, uint8_t repeats, uint16_t source_stride,
                                          uint16_t destination_gap, uint16_t fractal_gap,
                                          uint8_t address_mode = 0)
      : startIndex(start),
        repeatTimes(repeats),
        srcStride(source_stride),
        dstGap(destination_gap),
        dstFracGap(fractal_gap),
        addrMode(address_mode) {}

  uint16_t startIndex = 0;
  uint8_t repeatTimes = 0;
  uint16_t srcStride = 0, dstGap = 0, dstFracGap = 0;
  uint8_t addrMode = 0;
};

// Counts the source in fractals, where the older form counts squares.
struct LoadData2dTransposeParamsV2 {
  uint16_t startIndex = 0;
  uint8_t repeatTimes = 0;
  uint16_t srcStride = 0, dstGap = 0, dstFracGap = 0, srcFracGap = 0;
  uint8_t addrMode = 0;
};

}  // namespace AscendC

namespace ascsim::abi {
ASCSIM_ON_CUBE void load_fractals(const Tensor& destination, const Tensor& source,
                                  const AscendC::LoadData2DParams& params);
ASCSIM_ON_CUBE void load_fractals(const Tensor& destination, const Tensor& source,
                                  const AscendC::LoadData2DParamsV2& params);
ASCSIM_ON_CUBE void load_squares(const Tensor& destination, const Tensor& source,
                                 const AscendC::LoadData2dTransposeParams& params);
ASCSIM_ON_CUBE void load_squares(const Tensor& destination, const Tensor& source,
                                 const AscendC::LoadData2dTransposeParamsV2& params);
ASCSIM_ON_CUBE void load_sparse(const Tensor& destination, const Tensor& source, const Tensor& indices,
                                const AscendC::LoadData2DParams& params);
}  // namespace ascsim::abi

namespace AscendC {

template <typename T, template <typename> class Source>
ASCSIM_INLINE void LoadData(const LocalTensor<T>& dst, const Source<T>& src, const LoadData2DParams& params) {
  ascsim::abi::load_fractals(dst.raw, src.raw, params);
}
template <typename T, template <typename> class Source>
ASCSIM_INLINE void LoadData(const LocalTensor<T>& dst, const Source<T>& src,
                            const LoadData2DParamsV2& params) {
  ascsim::abi::load_fractals(dst.raw, src.raw, params);
}

// Braces mean the older form.
template <typename T, typename Params = LoadData2dTransposeParams>
ASCSIM_INLINE void LoadDataWithTranspose(const LocalTensor<T>& dst, const LocalTensor<T>& src,
                                         const Params& params) {
  ascsim::abi::load_squares(dst.raw, src.raw, params);
}

template <typename T = int8_t, typename U = uint8_t>
ASCSIM_INLINE void LoadDataWithSparse(const LocalTensor<T>& dst, const LocalTensor<T>& src,
                                      const LocalTensor<U>& indices, const LoadData2DParams& params) {
  ascsim::abi::load_sparse(dst.raw, src.raw, indices.raw, params);
}

}  // namespace AscendC

#endif

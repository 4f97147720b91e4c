// The cube core's instructions: loads into L0, the matrix product, and the way out of L0C.
#ifndef ASCSIM_ASCENDC_CUBE_H
#define ASCSIM_ASCENDC_CUBE_H

#include "ascendc/tensor.h"

enum QuantMode_t { NoQuant = 0, F322F16 = 1, F322BF16 = 16 };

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

struct MmadParams {
  ASCSIM_INLINE MmadParams() {}
  ASCSIM_INLINE MmadParams(uint16_t rows, uint16_t columns, uint16_t depth, uint8_t unit_flag, bool from_bias,
                           bool from_zero)
      : m(rows),
        n(columns),
        k(depth),
        unitFlag(unit_flag),
        cmatrixSource(from_bias),
        cmatrixInitVal(from_zero) {}

  uint16_t m = 0, n = 0, k = 0;
  uint8_t unitFlag = 0;
  bool cmatrixSource = false, cmatrixInitVal = true;
  bool disableGemv = false;
};

enum class CO2Layout : uint8_t { NZ, ROW_MAJOR };
struct FixpipeConfig {
  CO2Layout format;
};
inline constexpr FixpipeConfig CFG_NZ{CO2Layout::NZ};
inline constexpr FixpipeConfig CFG_ROW_MAJOR{CO2Layout::ROW_MAJOR};

struct FixpipeParamsV220 {
  ASCSIM_INLINE FixpipeParamsV220() {}
  ASCSIM_INLINE FixpipeParamsV220(uint16_t columns, uint16_t rows, uint16_t source_stride,
                                  uint32_t destination_stride, bool relu, QuantMode_t quantise = NoQuant,
                                  int64_t scale = 0, uint16_t matrices = 1, uint16_t source_matrix_stride = 0,
                                  uint16_t destination_matrix_stride = 0, uint8_t unit_flag = 0)
      : nSize(columns),
        mSize(rows),
        srcStride(source_stride),
        dstStride(destination_stride),
        reluEn(relu),
        quantPre(quantise),
        deqScalar(scale),
        ndNum(matrices),
        srcNdStride(source_matrix_stride),
        dstNdStride(destination_matrix_stride),
        unitFlag(unit_flag) {}

  uint16_t nSize = 0, mSize = 0, srcStride = 0;
  uint32_t dstStride = 0;
  bool reluEn = false;
  QuantMode_t quantPre = NoQuant;
  uint64_t deqScalar = 0;
  uint16_t ndNum = 1, srcNdStride = 0, dstNdStride = 0;
  uint8_t unitFlag = 0;
};

}  // namespace AscendC

namespace ascsim::abi {
ASCSIM_ON_CUBE void load_fractals(const Tensor& destination, const Tensor& source,
                                  const AscendC::LoadData2DParams& params);
ASCSIM_ON_CUBE void load_fractals(const Tensor& destination, const Tensor& source,
                                  const AscendC::LoadData2DParamsV2& params);
ASCSIM_ON_CUBE void multiply(const Tensor& c, const Tensor& a, const Tensor& b,
                             const AscendC::MmadParams& params);
ASCSIM_ON_CUBE void fixpipe(const Tensor& destination, const Tensor& source, AscendC::CO2Layout layout,
                            const AscendC::FixpipeParamsV220& params);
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

template <typename C, typename A, typename B>
ASCSIM_INLINE void Mmad(const LocalTensor<C>& c, const LocalTensor<A>& a, const LocalTensor<B>& b,
                        const MmadParams& params) {
  ascsim::abi::multiply(c.raw, a.raw, b.raw, params);
}

template <typename T, typename U, const FixpipeConfig& kConfig = CFG_ROW_MAJOR,
          template <typename> class Destination>
ASCSIM_INLINE void Fixpipe(const Destination<T>& dst, const LocalTensor<U>& src,
                           const FixpipeParamsV220& params) {
  ascsim::abi::fixpipe(dst.raw, src.raw, kConfig.format, params);
}

}  // namespace AscendC

#endif

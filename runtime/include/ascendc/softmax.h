// SoftMax over the rows of a matrix, and its relatives.
#ifndef ASCSIM_ASCENDC_SOFTMAX_H
#define ASCSIM_ASCENDC_SOFTMAX_H

#include "ascendc/routine.h"
#include "kernel_tiling/kernel_tiling.h"

namespace AscendC {

enum class SoftmaxMode : uint8_t { SOFTMAX_NORMAL, SOFTMAX_OUTPUT_WITHOUT_BRC };

struct SoftmaxConfig {
  bool isCheckTiling = true;
  uint32_t oriSrcM = 0, oriSrcK = 0;
  SoftmaxMode mode = SoftmaxMode::SOFTMAX_NORMAL;
};
inline constexpr SoftmaxConfig SOFTMAX_DEFAULT_CFG{};

struct SoftMaxShapeInfo {
  uint32_t srcM = 0, srcK = 0, oriSrcM = 0, oriSrcK = 0;
};

}  // namespace AscendC

namespace ascsim::abi {

// The shape is the tiling's unless the call gives one.
template <typename Tiling>
ASCSIM_INLINE Extent softmax_extent(const AscendC::SoftMaxShapeInfo& shape, const Tiling& tiling,
                                    bool fractal) {
  const bool absent = shape.srcK == 0;
  const int64_t pitch = shape.srcK + absent * tiling.srcK;
  return {shape.srcM + absent * tiling.srcM, shape.oriSrcK + (shape.oriSrcK == 0) * pitch, pitch, fractal};
}

ASCSIM_ON_VECTOR bool adjust_softmax(const Tensor& result, const Tensor& max, uint32_t from, double to,
                                     const Extent& extent, int step);

}  // namespace ascsim::abi

namespace AscendC {

// The data are of type D and the statistics of type S, whichever of them the caller names as T.
#define ASCSIM_OPTIONS                                                                \
  bool isReuseSource = false, bool isBasicBlock = false, bool isDataFormatNZ = false, \
       const SoftmaxConfig &config = SOFTMAX_DEFAULT_CFG, typename D, typename S
#define ASCSIM_SHAPE const SoftMaxShapeInfo& shape = {}
#define ASCSIM_EXTENT ascsim::abi::softmax_extent(shape, tiling, isDataFormatNZ)
#define ASCSIM_OUTPUTS \
  const LocalTensor<D>&dst, const LocalTensor<S>&sum, const LocalTensor<S>&max, const LocalTensor<D>&src
#define ASCSIM_CARRIED const LocalTensor<D>&expMax, const LocalTensor<S>&inSum, const LocalTensor<S>&inMax
#define ASCSIM_TENSORS &dst.raw, &src.raw, &sum.raw, &max.raw
#define ASCSIM_FLASH_TENSORS ASCSIM_TENSORS, &expMax.raw, &inSum.raw, &inMax.raw

ASCSIM_ROUTINE(SoftMax, (typename T = void, ASCSIM_OPTIONS), (ASCSIM_OUTPUTS),
               (const SoftMaxTiling& tiling, ASCSIM_SHAPE), ASCSIM_EXTENT, {ASCSIM_TENSORS})
ASCSIM_ROUTINE(SoftMax,
               (typename T, bool isReuseSource = false, bool isBasicBlock = false,
                const SoftmaxConfig& config = SOFTMAX_DEFAULT_CFG),
               (const LocalTensor<T>& dst, const LocalTensor<T>& src),
               (const SoftMaxTiling& tiling, ASCSIM_SHAPE), ascsim::abi::softmax_extent(shape, tiling, false),
               {&dst.raw, &src.raw})
ASCSIM_ROUTINE(SimpleSoftMax, (typename T = void, ASCSIM_OPTIONS), (ASCSIM_OUTPUTS),
               (const SoftMaxTiling& tiling, ASCSIM_SHAPE), ASCSIM_EXTENT, {ASCSIM_TENSORS})
ASCSIM_ROUTINE(LogSoftMax,
               (typename T = void, bool isReuseSource = false, bool isDataFormatNZ = false, typename D,
                typename S),
               (ASCSIM_OUTPUTS), (const LogSoftMaxTiling& tiling, ASCSIM_SHAPE), ASCSIM_EXTENT,
               {ASCSIM_TENSORS})

ASCSIM_ROUTINE(SoftmaxFlash, (typename T = void, ASCSIM_OPTIONS), (ASCSIM_OUTPUTS, ASCSIM_CARRIED),
               (const SoftMaxTiling& tiling, bool isUpdate = false, ASCSIM_SHAPE), ASCSIM_EXTENT,
               {ASCSIM_FLASH_TENSORS}, {1.0 * isUpdate})
ASCSIM_ROUTINE(SoftmaxFlashV2, (typename T = void, bool isUpdate = false, ASCSIM_OPTIONS),
               (ASCSIM_OUTPUTS, ASCSIM_CARRIED), (const SoftMaxTiling& tiling, ASCSIM_SHAPE), ASCSIM_EXTENT,
               {ASCSIM_FLASH_TENSORS}, {isUpdate, config.mode != SoftmaxMode::SOFTMAX_NORMAL})
ASCSIM_ROUTINE(SoftmaxFlashV2, (typename T = void, bool isUpdate = false, ASCSIM_OPTIONS),
               (const LocalTensor<D>& dst, const LocalTensor<S>& reduceMax, const LocalTensor<S>& sum,
                const LocalTensor<S>& max, const LocalTensor<D>& src, ASCSIM_CARRIED),
               (const SoftMaxTiling& tiling, ASCSIM_SHAPE), ASCSIM_EXTENT,
               {ASCSIM_FLASH_TENSORS, &reduceMax.raw}, {isUpdate, config.mode != SoftmaxMode::SOFTMAX_NORMAL})

ASCSIM_ROUTINE(SoftmaxGrad, (typename T, bool isReuseSource = false, bool isDataFormatNZ = false),
               (const LocalTensor<T>& dst, const LocalTensor<T>& grad, const LocalTensor<T>& src),
               (const SoftMaxTiling& tiling, bool isFront = false, ASCSIM_SHAPE), ASCSIM_EXTENT,
               {&dst.raw, &src.raw, &grad.raw}, {1.0 * isFront})
ASCSIM_ROUTINE(SoftmaxGradFront, (typename T, bool isBasicBlock = false, bool isDataFormatNZ = false),
               (const LocalTensor<T>& dst, const LocalTensor<T>& grad, const LocalTensor<T>& src),
               (const SoftMaxTiling& tiling, ASCSIM_SHAPE), ASCSIM_EXTENT, {&dst.raw, &src.raw, &grad.raw},
               {1})

#undef ASCSIM_FLASH_TENSORS
#undef ASCSIM_TENSORS
#undef ASCSIM_CARRIED
#undef ASCSIM_OUTPUTS
#undef ASCSIM_EXTENT
#undef ASCSIM_SHAPE
#undef ASCSIM_OPTIONS

template <typename T, typename U, bool isDataFormatNZ = false, uint8_t stepSizeMode = 0>
ASCSIM_INLINE bool AdjustSoftMaxRes(const LocalTensor<T>& result, const LocalTensor<U>& max, uint32_t from,
                                    ascsim::abi::Scalar<T> to, const SoftMaxShapeInfo& shape) {
  return ascsim::abi::adjust_softmax(result.raw, max.raw, from, to,
                                     {shape.srcM, shape.oriSrcK, shape.srcK, isDataFormatNZ}, stepSizeMode);
}

// The host's function of this name, for kernels whose shape changes.
constexpr SoftMaxTiling SoftMaxFlashV2TilingFunc(const SoftMaxShapeInfo& shape, uint32_t /*dataTypeSize1*/,
                                                 uint32_t dataTypeSize2, uint32_t localWorkSpaceSize,
                                                 bool /*isUpdate*/ = false, bool /*isBasicBlock*/ = false,
                                                 bool /*isDataFormatNZ*/ = false,
                                                 bool /*isFlashOutputBrc*/ = false) {
  return ascsim::abi::softmax_tiling<SoftMaxTiling>(shape.srcM, shape.srcK, dataTypeSize2,
                                                    localWorkSpaceSize);
}

}  // namespace AscendC

#endif

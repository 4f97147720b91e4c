// How much temporary memory the high-level vector functions need. The sizes are this library's own.
#ifndef ASCSIM_TILING_TEMPORARY_SIZES_H
#define ASCSIM_TILING_TEMPORARY_SIZES_H

#include "ascsim/routines.h"
#include "graph/tensor.h"
#include "kernel_tiling/kernel_tiling.h"
#include "tiling/platform/platform_ascendc.h"

namespace AscendC {
using TensorShape = ge::Shape;
using TensorDataType = ge::DataType;
}  // namespace AscendC

namespace ascsim::abi {

inline Extent flat_extent(const ge::Shape& shape) { return {1, shape.GetShapeSize()}; }
// The last axis against all the others.
inline Extent row_extent(const ge::Shape& shape) {
  const int64_t columns = shape.GetDim(shape.GetDimNum() - 1);
  return {columns > 0 ? shape.GetShapeSize() / columns : 0, columns};
}
// Normalisations take [B, S, H, H without padding].
inline Extent padded_row_extent(const ge::Shape& shape) {
  if (shape.GetDimNum() != 4) return row_extent(shape);
  return {shape.GetDim(0) * shape.GetDim(1), shape.GetDim(3), shape.GetDim(2)};
}

inline DType type_of_size(uint32_t bytes) {
  return bytes == 1 ? DType::uint8 : bytes == 2 ? DType::fp16 : DType::fp32;
}
inline DType type_of(ge::DataType type) {
  return type == ge::DT_BF16 ? DType::bf16
                             : type_of_size(type == ge::DT_FLOAT16 ? 2
                                            : type == ge::DT_UINT8 ? 1
                                                                   : 4);
}

inline TemporarySize temporary_size(Routine routine, const Extent& extent, uint32_t bytes,
                                    const double (&scalars)[4] = {1, 1, 1, 1}) {
  const DType type = routine == Routine::Xor ? DType::int16 : type_of_size(bytes);
  return temporary_size(routine, extent, type, type, scalars);
}

// Never below the documented figure, which programs print and plan their buffers by.
inline TemporarySize softmax_size(Routine routine, const Extent& extent, uint32_t bytes) {
  const TemporarySize size = temporary_size(routine, extent, bytes);
  const uint32_t row = softmax_row_bytes(static_cast<uint32_t>(extent.columns));
  return {size.most > row ? size.most : row, size.least > row ? size.least : row};
}

inline bool report_size(const TemporarySize& size, uint32_t& most, uint32_t& least) {
  most = size.most;
  least = size.least;
  return true;
}

// How many buffers of the source's size an element-wise function keeps alive.
inline void report_factor(Routine routine, uint32_t bytes, uint32_t& buffers, uint32_t& extra) {
  constexpr uint32_t kCount = 4096;
  const uint32_t source = kCount * (bytes > 0 ? bytes : 1);
  buffers = (temporary_size(routine, {1, kCount}, bytes).most + source - 1) / source;
  extra = temporary_size(routine, {1, kCount}, bytes).least;
}

}  // namespace ascsim::abi

namespace AscendC {

#define ASCSIM_SIZE(routine, ...) ascsim::abi::temporary_size(ascsim::abi::Routine::routine, __VA_ARGS__)
// Defines GetNameMaxMinTmpSize; the results stand between the parameters BEFORE and those that AFTER adds.
#define ASCSIM_SIZES_BEFORE(Name, BEFORE, AFTER, ...)                              \
  inline bool Get##Name##MaxMinTmpSize(ASCSIM_LIST BEFORE, uint32_t& maxValue,     \
                                       uint32_t& minValue ASCSIM_LIST AFTER) {     \
    return ascsim::abi::report_size(ASCSIM_SIZE(__VA_ARGS__), maxValue, minValue); \
  }
#define ASCSIM_SIZES(Name, PARAMETERS, ...) ASCSIM_SIZES_BEFORE(Name, PARAMETERS, (), __VA_ARGS__)
// Defines GetNameMaxTmpSize and GetNameMinTmpSize.
#define ASCSIM_SIZE_PAIR(Name, PARAMETERS, size)                           \
  inline uint32_t Get##Name##MaxTmpSize PARAMETERS { return (size).most; } \
  inline uint32_t Get##Name##MinTmpSize PARAMETERS { return (size).least; }
#define ASCSIM_LIST(...) __VA_ARGS__
#define ASCSIM_SOURCE const TensorShape &shape, uint32_t typeSize
#define ASCSIM_REUSE bool /*isReuseSource*/
#define ASCSIM_FLAT ascsim::abi::flat_extent(shape), typeSize
#define ASCSIM_ROWS ascsim::abi::row_extent(shape), typeSize
#define ASCSIM_NORM ascsim::abi::padded_row_extent(shape), typeSize

#define ASCSIM_ELEMENTWISE(Name)                                                                           \
  ASCSIM_SIZES(Name, (ASCSIM_SOURCE, ASCSIM_REUSE), Name, ASCSIM_FLAT)                                     \
  ASCSIM_SIZES(Name, (const platform_ascendc::PlatformAscendC& /*platform*/, ASCSIM_SOURCE, ASCSIM_REUSE), \
               Name, ASCSIM_FLAT)                                                                          \
  inline void Get##Name##TmpBufferFactorSize(uint32_t typeSize, uint32_t& maxLiveNodeCount,                \
                                             uint32_t& extraBuf) {                                         \
    ascsim::abi::report_factor(ascsim::abi::Routine::Name, typeSize, maxLiveNodeCount, extraBuf);          \
  }
ASCSIM_UNARY_ROUTINES(ASCSIM_ELEMENTWISE)
ASCSIM_BINARY_ROUTINES(ASCSIM_ELEMENTWISE)
ASCSIM_ELEMENTWISE(Exp)
ASCSIM_ELEMENTWISE(Axpy)
ASCSIM_ELEMENTWISE(Clamp)
ASCSIM_ELEMENTWISE(SwiGLU)
ASCSIM_SIZES_BEFORE(SwiGLU, (ASCSIM_SOURCE), (, ASCSIM_REUSE), SwiGLU, ASCSIM_FLAT)
ASCSIM_SIZES(Gelu, (ASCSIM_SOURCE), Gelu, ASCSIM_FLAT)
ASCSIM_SIZE_PAIR(Gelu, (ASCSIM_SOURCE), ASCSIM_SIZE(Gelu, ASCSIM_FLAT))
ASCSIM_SIZES(Power,
             (const TensorShape& base, const TensorShape& shape, bool /*typeIsInt*/, uint32_t typeSize,
              ASCSIM_REUSE),
             Power, ascsim::abi::flat_extent(base.GetShapeSize() > shape.GetShapeSize() ? base : shape),
             typeSize)

// These keep their intermediate results in the destination.
inline void GetSiluTmpSize(const TensorShape& /*shape*/, uint32_t /*typeSize*/, ASCSIM_REUSE,
                           uint32_t& maxValue, uint32_t& minValue) {
  maxValue = minValue = 0;
}
inline void GetSwishTmpSize(ASCSIM_SOURCE, bool isReuseSource, uint32_t& maxValue, uint32_t& minValue) {
  GetSiluTmpSize(shape, typeSize, isReuseSource, maxValue, minValue);
}
inline void GetArangeMaxMinTmpSize(uint32_t& maxValue, uint32_t& minValue) { maxValue = minValue = 0; }
inline void GetArithProgressionMaxMinTmpSize(uint32_t& maxValue, uint32_t& minValue) {
  maxValue = minValue = 0;
}
inline uint32_t GetConcatTmpSize(const platform_ascendc::PlatformAscendC& /*platform*/,
                                 uint32_t /*elemCount*/, uint32_t /*typeSize*/) {
  return 0;
}

#define ASCSIM_SOFTMAX(routine) ascsim::abi::softmax_size(ascsim::abi::Routine::routine, ASCSIM_ROWS)
ASCSIM_SIZE_PAIR(SoftMax, (ASCSIM_SOURCE, ASCSIM_REUSE), ASCSIM_SOFTMAX(SoftMax))
ASCSIM_SIZE_PAIR(LogSoftMax, (ASCSIM_SOURCE, ASCSIM_REUSE), ASCSIM_SOFTMAX(LogSoftMax))
ASCSIM_SIZE_PAIR(SoftMaxFlash, (ASCSIM_SOURCE, bool /*isUpdate*/, ASCSIM_REUSE), ASCSIM_SOFTMAX(SoftmaxFlash))
ASCSIM_SIZE_PAIR(SoftMaxFlashV2,
                 (ASCSIM_SOURCE, uint32_t /*typeSize2*/, bool /*isUpdate*/, bool /*isBasicBlock*/ = false,
                  bool /*isFlashOutputBrc*/ = false),
                 ASCSIM_SOFTMAX(SoftmaxFlashV2))
ASCSIM_SIZE_PAIR(SoftMaxGrad, (ASCSIM_SOURCE, bool isFront, ASCSIM_REUSE),
                 ASCSIM_SIZE(SoftmaxGrad, ASCSIM_ROWS, {1.0 * isFront}))

ASCSIM_SIZES(LayerNorm, (ASCSIM_SOURCE, ASCSIM_REUSE), LayerNorm, ASCSIM_NORM)
ASCSIM_SIZES(LayerNorm, (ASCSIM_SOURCE, ASCSIM_REUSE, bool /*isComputeRstd*/, bool /*isOnlyOutput*/),
             LayerNorm, ASCSIM_ROWS)
ASCSIM_SIZES(Normalize,
             (const TensorShape& shape, uint32_t /*typeSizeU*/, uint32_t typeSize, ASCSIM_REUSE,
              bool /*isComputeRstd*/, bool /*isOnlyOutput*/),
             Normalize, ASCSIM_ROWS)
ASCSIM_SIZES_BEFORE(RmsNorm, (ASCSIM_SOURCE), (, bool /*isBasicBlock*/ = false), RmsNorm, ASCSIM_ROWS)
ASCSIM_SIZES(DeepNorm, (ASCSIM_SOURCE, ASCSIM_REUSE, bool /*isBasicBlock*/), DeepNorm, ASCSIM_ROWS)
ASCSIM_SIZES(LayerNormGrad, (ASCSIM_SOURCE, ASCSIM_REUSE), LayerNormGrad, ASCSIM_NORM)
ASCSIM_SIZES(LayerNormGradBeta, (ASCSIM_SOURCE, ASCSIM_REUSE), LayerNormGradBeta, ASCSIM_NORM)
ASCSIM_SIZES(WelfordUpdate, (ASCSIM_SOURCE, uint32_t /*typeSizeU*/, ASCSIM_REUSE, bool /*isInplace*/),
             WelfordUpdate, ascsim::abi::flat_extent(shape), ascsim::DType::fp32,
             ascsim::abi::type_of_size(typeSize))
ASCSIM_SIZES(WelfordFinalize, (ASCSIM_SOURCE, ASCSIM_REUSE), WelfordFinalize, ASCSIM_FLAT)

#define ASCSIM_PATTERN_REDUCTION(Name)                                                            \
  ASCSIM_SIZES(Name,                                                                              \
               (const TensorShape& shape, TensorDataType type, ReducePattern pattern,             \
                bool /*isSrcInnerPad*/, ASCSIM_REUSE),                                            \
               Name, ascsim::abi::row_extent(shape), ascsim::size_of(ascsim::abi::type_of(type)), \
               {1.0 * (pattern == ReducePattern::RA)})
ASCSIM_PATTERN_REDUCTIONS(ASCSIM_PATTERN_REDUCTION)
ASCSIM_SIZES(Sum, (uint32_t n, uint32_t typeSize, ASCSIM_REUSE), Sum, {16, n}, typeSize, {0})
ASCSIM_SIZES(Mean, (uint32_t n, uint32_t typeSize, uint32_t /*accTypeSize*/, ASCSIM_REUSE), Mean, {16, n},
             typeSize, {0})
ASCSIM_SIZES(CumSum, (ASCSIM_SOURCE, bool isLastAxis, ASCSIM_REUSE), CumSum, ASCSIM_ROWS, {1.0 * !isLastAxis})
inline uint32_t GetSortTmpSize(const platform_ascendc::PlatformAscendC& /*platform*/, uint32_t elemCount,
                               uint32_t /*typeSize*/) {
  return elemCount * 8;
}
ASCSIM_SIZES(Sort,
             (const TensorShape& shape, TensorDataType valueType, TensorDataType /*indexType*/, ASCSIM_REUSE,
              const SortConfig& /*config*/),
             Sort, {1, (shape.GetShapeSize() + 31) / 32 * 32},
             ascsim::size_of(ascsim::abi::type_of(valueType)))
ASCSIM_SIZES(TopK,
             (const platform_ascendc::PlatformAscendC& /*platform*/, int32_t inner, int32_t outter,
              ASCSIM_REUSE, bool /*isInitIndex*/, TopKMode mode, bool /*isLargest*/, uint32_t typeSize),
             TopK, {outter, inner}, typeSize, {1.0 * inner, 1, 1.0 * (mode == TopKMode::TOPK_NSMALL)})

ASCSIM_SIZES(BroadCast,
             (const platform_ascendc::PlatformAscendC& /*platform*/, const TensorShape& source, ASCSIM_SOURCE,
              ASCSIM_REUSE),
             Broadcast, ASCSIM_ROWS,
             {1.0 * ascsim::abi::row_extent(source).rows, 1.0 * ascsim::abi::row_extent(source).columns})
ASCSIM_SIZES(Pad, (ASCSIM_SOURCE), Pad, ASCSIM_ROWS)
ASCSIM_SIZES(UnPad, (const platform_ascendc::PlatformAscendC& /*platform*/, ASCSIM_SOURCE), UnPad,
             ASCSIM_ROWS)
// One of the two sources is a scalar.
#define ASCSIM_SELECT(Name)                                                                                  \
  ASCSIM_SIZES(Name,                                                                                         \
               (const TensorShape& other, ASCSIM_SOURCE, const TensorShape& /*maskShape*/,                   \
                uint32_t /*maskTypeSize*/, bool /*isReuseMask*/),                                            \
               Select, ascsim::abi::row_extent(other.GetShapeSize() > shape.GetShapeSize() ? other : shape), \
               typeSize)
ASCSIM_SELECT(Select)
ASCSIM_SELECT(SelectWithBytesMask)
ASCSIM_SIZES(DropOut, (ASCSIM_SOURCE, ASCSIM_REUSE), DropOut, ASCSIM_ROWS)
ASCSIM_SIZE_PAIR(DropOut, (ASCSIM_SOURCE, ASCSIM_REUSE), ASCSIM_SIZE(DropOut, ASCSIM_ROWS))

ASCSIM_SIZES(AscendQuant, (ASCSIM_SOURCE), AscendQuant, ascsim::abi::row_extent(shape), ascsim::DType::int8,
             ascsim::abi::type_of_size(typeSize))
ASCSIM_SIZES(AscendDequant, (const TensorShape& shape, uint32_t /*typeSize*/), AscendDequant,
             ascsim::abi::row_extent(shape), ascsim::DType::fp16, ascsim::DType::uint64)
ASCSIM_SIZES(AscendAntiQuant,
             (const TensorShape& shape, const TensorShape& scale, bool isTranspose, TensorDataType /*input*/,
              TensorDataType output),
             AscendAntiQuant, ascsim::abi::row_extent(shape), ascsim::abi::type_of(output),
             ascsim::DType::int8, {1, 1, 1.0 * scale.GetDim(isTranspose ? 1 : 0), 1.0 * isTranspose})

#undef ASCSIM_SELECT
#undef ASCSIM_PATTERN_REDUCTION
#undef ASCSIM_SOFTMAX
#undef ASCSIM_ELEMENTWISE
#undef ASCSIM_NORM
#undef ASCSIM_ROWS
#undef ASCSIM_FLAT
#undef ASCSIM_REUSE
#undef ASCSIM_SOURCE
#undef ASCSIM_LIST
#undef ASCSIM_SIZE_PAIR
#undef ASCSIM_SIZES
#undef ASCSIM_SIZES_BEFORE
#undef ASCSIM_SIZE

}  // namespace AscendC

#endif

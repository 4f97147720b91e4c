// Reductions on pipe V.
#ifndef ASCSIM_ASCENDC_REDUCE_H
#define ASCSIM_ASCENDC_REDUCE_H

#include "ascendc/lanes.h"

namespace AscendC {
enum class ReduceOrder : uint8_t { ORDER_VALUE_INDEX, ORDER_INDEX_VALUE, ORDER_ONLY_VALUE, ORDER_ONLY_INDEX };
enum class ReduceType : uint8_t { SUM, MAX, MIN };
}  // namespace AscendC

namespace ascsim::abi {

// What gives one result: a repeat, a 32 B block, or two neighbours.
enum class ReduceSpan : uint8_t { repeat, block, pair };
enum class ReduceRegister : uint8_t { sum, extreme, extreme_index };

// The destination's repeat stride counts one repeat's results.
ASCSIM_ON_VECTOR void reduce(AscendC::ReduceType type, ReduceSpan span, AscendC::ReduceOrder order,
                             const Tensor& destination, const Tensor& source, const Lanes& lanes);
// One result for all lanes. Without `scratch`, the sums of the repeats are added in order.
ASCSIM_ON_VECTOR void reduce_all(AscendC::ReduceType type, bool with_index, const Tensor& destination,
                                 const Tensor& source, const Tensor* scratch, const Lanes& lanes);
ASCSIM_NOTHROW void read_reduce_register(ReduceRegister which, void* value, int bytes);

}  // namespace ascsim::abi

namespace AscendC {

// HEAD ends in the type U of the source. MIDDLE is the mask and the repeat count, whose order differs.
#define ASCSIM_REDUCE(Name, HEAD, U, MIDDLE, type, span)                                              \
  template <ASCSIM_UNWRAP HEAD, bool isSetMask = true>                                                \
  ASCSIM_INLINE void Name(const LocalTensor<T>& dst, const LocalTensor<U>& src, ASCSIM_UNWRAP MIDDLE, \
                          int32_t dstRepStride, int32_t srcBlkStride, int32_t srcRepStride,           \
                          ReduceOrder order = ReduceOrder::ORDER_VALUE_INDEX) {                       \
    ascsim::abi::reduce(type, ascsim::abi::ReduceSpan::span, order, dst.raw, src.raw,                 \
                        {ascsim::abi::mask_of<isSetMask>(mask),                                       \
                         repeatTime,                                                                  \
                         {{1, dstRepStride}, {srcBlkStride, srcRepStride}, {}}});                     \
  }
#define ASCSIM_MASK_FIRST (ascsim::abi::MaskArgument mask, int32_t repeatTime)
#define ASCSIM_MASK_LAST (int32_t repeatTime, ascsim::abi::MaskArgument mask)
ASCSIM_REDUCE(ReduceRepeat, (ReduceType kType, typename T, typename U), U, ASCSIM_MASK_FIRST, kType, repeat)
ASCSIM_REDUCE(ReduceDataBlock, (ReduceType kType, typename T, typename U), U, ASCSIM_MASK_FIRST, kType, block)
ASCSIM_REDUCE(ReducePairElem, (ReduceType kType, typename T, typename U), U, ASCSIM_MASK_FIRST, kType, pair)
// The names before CANN 9.1.
ASCSIM_REDUCE(WholeReduceSum, (typename T), T, ASCSIM_MASK_FIRST, ReduceType::SUM, repeat)
ASCSIM_REDUCE(WholeReduceMax, (typename T), T, ASCSIM_MASK_FIRST, ReduceType::MAX, repeat)
ASCSIM_REDUCE(WholeReduceMin, (typename T), T, ASCSIM_MASK_FIRST, ReduceType::MIN, repeat)
ASCSIM_REDUCE(BlockReduceSum, (typename T), T, ASCSIM_MASK_LAST, ReduceType::SUM, block)
ASCSIM_REDUCE(BlockReduceMax, (typename T), T, ASCSIM_MASK_LAST, ReduceType::MAX, block)
ASCSIM_REDUCE(BlockReduceMin, (typename T), T, ASCSIM_MASK_LAST, ReduceType::MIN, block)
ASCSIM_REDUCE(PairReduceSum, (typename T), T, ASCSIM_MASK_LAST, ReduceType::SUM, pair)
#undef ASCSIM_MASK_LAST
#undef ASCSIM_MASK_FIRST
#undef ASCSIM_REDUCE

template <typename T, bool isSetMask = true>
ASCSIM_INLINE void RepeatReduceSum(const LocalTensor<T>& dst, const LocalTensor<T>& src, int32_t repeatTime,
                                   int32_t mask, int32_t /*dstBlkStride*/, int32_t srcBlkStride,
                                   int32_t dstRepStride, int32_t srcRepStride) {
  WholeReduceSum<T, isSetMask>(dst, src, mask, repeatTime, dstRepStride, srcBlkStride, srcRepStride);
}

template <typename T, bool isSetMask = true>
ASCSIM_INLINE void ReduceSum(const LocalTensor<T>& dst, const LocalTensor<T>& src,
                             const LocalTensor<T>& /*scratch*/, int32_t count) {
  ascsim::abi::reduce_all(ReduceType::SUM, false, dst.raw, src.raw, nullptr,
                          ascsim::abi::lanes<isSetMask>(count));
}
template <typename T>
ASCSIM_INLINE void ReduceSum(const LocalTensor<T>& dst, const LocalTensor<T>& src,
                             const LocalTensor<T>& scratch, ascsim::abi::MaskArgument mask,
                             int32_t repeatTime, int32_t srcRepStride) {
  ascsim::abi::reduce_all(ReduceType::SUM, false, dst.raw, src.raw, &scratch.raw,
                          {mask.mask, repeatTime, {{}, {1, srcRepStride}, {}}});
}

#define ASCSIM_EXTREME(Name, type)                                                                           \
  template <typename T>                                                                                      \
  ASCSIM_INLINE void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src,                              \
                          const LocalTensor<T>& scratch, int32_t count, bool calIndex = false) {             \
    ascsim::abi::reduce_all(type, calIndex, dst.raw, src.raw, &scratch.raw, ascsim::abi::lanes(count));      \
  }                                                                                                          \
  template <typename T>                                                                                      \
  ASCSIM_INLINE void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src,                              \
                          const LocalTensor<T>& scratch, ascsim::abi::MaskArgument mask, int32_t repeatTime, \
                          int32_t srcRepStride, bool calIndex = false) {                                     \
    ascsim::abi::reduce_all(type, calIndex, dst.raw, src.raw, &scratch.raw,                                  \
                            {mask.mask, repeatTime, {{}, {1, srcRepStride}, {}}});                           \
  }
ASCSIM_EXTREME(ReduceMax, ReduceType::MAX)
ASCSIM_EXTREME(ReduceMin, ReduceType::MIN)
#undef ASCSIM_EXTREME

template <typename T>
ASCSIM_INLINE T GetReduceRepeatSumSpr() {
  T sum;
  ascsim::abi::read_reduce_register(ascsim::abi::ReduceRegister::sum, &sum, sizeof(T));
  return sum;
}
template <typename T>
ASCSIM_INLINE void GetReduceRepeatMaxMinSpr(T& value, T& index) {
  ascsim::abi::read_reduce_register(ascsim::abi::ReduceRegister::extreme, &value, sizeof(T));
  ascsim::abi::read_reduce_register(ascsim::abi::ReduceRegister::extreme_index, &index, sizeof(T));
}
template <typename T>
ASCSIM_INLINE T GetAccVal() {
  return GetReduceRepeatSumSpr<T>();
}
template <typename T>
ASCSIM_INLINE void GetReduceMaxMinCount(T& value, T& index) {
  GetReduceRepeatMaxMinSpr(value, index);
}

}  // namespace AscendC

#endif

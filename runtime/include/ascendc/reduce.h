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

// The destination's repeat stride counts one repeat's results.
ASCSIM_ON_VECTOR void reduce(AscendC::ReduceType type, ReduceSpan span, AscendC::ReduceOrder order,
                             const Tensor& destination, const Tensor& source, const Lanes& lanes);

}  // namespace ascsim::abi

namespace AscendC {

// MIDDLE is the mask and the repeat count, whose order differs between the families.
#define ASCSIM_REDUCE(Name, type, span, MIDDLE, default_order)                                        \
  template <typename T, bool isSetMask = true>                                                        \
  ASCSIM_INLINE void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, ASCSIM_UNWRAP MIDDLE, \
                          int32_t dstRepStride, int32_t srcBlkStride, int32_t srcRepStride,           \
                          ReduceOrder order = ReduceOrder::default_order) {                           \
    ascsim::abi::reduce(ReduceType::type, ascsim::abi::ReduceSpan::span, order, dst.raw, src.raw,     \
                        {ascsim::abi::mask_of<isSetMask>(mask),                                       \
                         repeatTime,                                                                  \
                         {{1, dstRepStride}, {srcBlkStride, srcRepStride}, {}}});                     \
  }
#define ASCSIM_REDUCTIONS(MaskType, ...)                                                             \
  ASCSIM_REDUCE(WholeReduceSum, SUM, repeat, (MaskType mask, int32_t repeatTime), ORDER_ONLY_VALUE)  \
  ASCSIM_REDUCE(WholeReduceMax, MAX, repeat, (MaskType mask, int32_t repeatTime), ORDER_VALUE_INDEX) \
  ASCSIM_REDUCE(WholeReduceMin, MIN, repeat, (MaskType mask, int32_t repeatTime), ORDER_VALUE_INDEX) \
  ASCSIM_REDUCE(BlockReduceSum, SUM, block, (int32_t repeatTime, MaskType mask), ORDER_ONLY_VALUE)   \
  ASCSIM_REDUCE(BlockReduceMax, MAX, block, (int32_t repeatTime, MaskType mask), ORDER_ONLY_VALUE)   \
  ASCSIM_REDUCE(BlockReduceMin, MIN, block, (int32_t repeatTime, MaskType mask), ORDER_ONLY_VALUE)   \
  ASCSIM_REDUCE(PairReduceSum, SUM, pair, (int32_t repeatTime, MaskType mask), ORDER_ONLY_VALUE)
ASCSIM_WITH_BOTH_MASKS(ASCSIM_REDUCTIONS, )
#undef ASCSIM_REDUCTIONS
#undef ASCSIM_REDUCE

}  // namespace AscendC

#endif

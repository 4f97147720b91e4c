// High-level conversions to and from small integers.
#ifndef ASCSIM_ASCENDC_QUANTISATION_H
#define ASCSIM_ASCENDC_QUANTISATION_H

#include "ascendc/routine.h"

namespace ascsim::abi {

// `count` elements in rows of `columns`.
ASCSIM_INLINE Extent rows_of(int64_t count, int64_t columns) {
  return {count / (columns + (columns == 0)), columns};
}

// A single row of whole groups of `count` counts as that many rows.
template <typename T>
ASCSIM_INLINE Extent dequantised_rows(int64_t rows, int64_t pitch, int64_t count, bool splits_single_row) {
  const int64_t divisor = count + (count == 0);
  const bool splits =
      splits_single_row & (rows == 1) & (count % (32 / sizeof(T)) == 0) & (pitch % divisor == 0);
  return {rows + splits * (pitch / divisor - 1), count, pitch - splits * (pitch - count)};
}

}  // namespace ascsim::abi

namespace AscendC {

#define ASCSIM_QUANT(PARAMETERS, ...)                                   \
  ASCSIM_ROUTINE(AscendQuant, (typename T, bool isReuseSource = false), \
                 (const LocalTensor<int8_t>& dst, const LocalTensor<T>& src), PARAMETERS, __VA_ARGS__)
ASCSIM_QUANT((float scale, float offset, int64_t count = ascsim::abi::kWholeTensor),
             ascsim::abi::elements_of(src, count), {&dst.raw, &src.raw}, {scale, offset})
ASCSIM_QUANT((const LocalTensor<T>& scale, ascsim::abi::Scalar<T> offset),
             ascsim::abi::rows_of(src.GetSize(), scale.GetSize()), {&dst.raw, &src.raw, &scale.raw},
             {0, offset})
ASCSIM_QUANT((const LocalTensor<T>& scale, ascsim::abi::Scalar<T> offset, uint32_t scaleCount,
              uint32_t count),
             ascsim::abi::rows_of(count, scaleCount), {&dst.raw, &src.raw, &scale.raw}, {0, offset})
ASCSIM_QUANT((const LocalTensor<T>& scale, const LocalTensor<T>& offset),
             ascsim::abi::rows_of(src.GetSize(), scale.GetSize()),
             {&dst.raw, &src.raw, &scale.raw, &offset.raw})
ASCSIM_QUANT((const LocalTensor<T>& scale, const LocalTensor<T>& offset, uint32_t scaleCount,
              uint32_t /*offsetCount*/, uint32_t count),
             ascsim::abi::rows_of(count, scaleCount), {&dst.raw, &src.raw, &scale.raw, &offset.raw})
#undef ASCSIM_QUANT

enum class DeQuantMode : uint8_t { DEQUANT_WITH_SINGLE_ROW, DEQUANT_WITH_MULTI_ROW };
struct DequantParams {
  uint32_t m, n, calCount;
};

#define ASCSIM_DEQUANT(scale_parameter, ...)                                                        \
  ASCSIM_ROUTINE(AscendDequant,                                                                     \
                 (typename T, typename U, DeQuantMode mode = DeQuantMode::DEQUANT_WITH_SINGLE_ROW), \
                 (const LocalTensor<T>& dst, const LocalTensor<int32_t>& src, scale_parameter), __VA_ARGS__)
#define ASCSIM_ROWS \
  ascsim::abi::dequantised_rows<T>(p.m, p.n, p.calCount, mode == DeQuantMode::DEQUANT_WITH_SINGLE_ROW)
ASCSIM_DEQUANT(const LocalTensor<U>& scale, (DequantParams p), ASCSIM_ROWS, {&dst.raw, &src.raw, &scale.raw})
ASCSIM_DEQUANT(U scale, (DequantParams p), ASCSIM_ROWS, {&dst.raw, &src.raw}, {scale})
ASCSIM_DEQUANT(const LocalTensor<U>& scale, (int64_t count = ascsim::abi::kWholeTensor),
               ascsim::abi::rows_of(ascsim::abi::elements_of(src, count).columns, scale.GetSize()),
               {&dst.raw, &src.raw, &scale.raw})
#undef ASCSIM_ROWS
#undef ASCSIM_DEQUANT

struct AntiQuantShapeInfo {
  uint32_t offsetHeight = 0, offsetWidth = 0, scaleHeight = 0, scaleWidth = 0;
};

// The source is k rows, or k columns if transposed. Without a shape, the size of the scale gives its groups.
#define ASCSIM_ANTI_QUANT(FACTORS, ...)                                                         \
  ASCSIM_ROUTINE(AscendAntiQuant, (typename U, typename T, bool isTranspose),                   \
                 (const LocalTensor<T>& dst, const LocalTensor<U>& src, ASCSIM_UNWRAP FACTORS), \
                 (uint32_t k, [[maybe_unused]] const AntiQuantShapeInfo& shape = {}),           \
                 ascsim::abi::rows_of(src.GetSize(), isTranspose ? k : src.GetSize() / k), __VA_ARGS__)
#define ASCSIM_GROUPS                                                         \
  {0, 0,                                                                      \
   (isTranspose ? shape.scaleWidth : shape.scaleHeight) +                     \
       (shape.scaleWidth == 0) * (1.0 * scale.GetSize() * k / src.GetSize()), \
   isTranspose}
ASCSIM_ANTI_QUANT((const LocalTensor<T>& offset, const LocalTensor<T>& scale),
                  {&dst.raw, &src.raw, &scale.raw, &offset.raw}, ASCSIM_GROUPS)
ASCSIM_ANTI_QUANT((const LocalTensor<T>& scale), {&dst.raw, &src.raw, &scale.raw}, ASCSIM_GROUPS)
ASCSIM_ANTI_QUANT((ascsim::abi::Scalar<T> offset, ascsim::abi::Scalar<T> scale), {&dst.raw, &src.raw},
                  {scale, offset})
ASCSIM_ANTI_QUANT((ascsim::abi::Scalar<T> scale), {&dst.raw, &src.raw}, {scale})
#undef ASCSIM_GROUPS
#undef ASCSIM_ANTI_QUANT

}  // namespace AscendC

#endif

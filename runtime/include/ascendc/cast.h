// Conversion between element types.
#ifndef ASCSIM_ASCENDC_CAST_H
#define ASCSIM_ASCENDC_CAST_H

#include "ascendc/lanes.h"

namespace AscendC {
enum class RoundMode : uint8_t {
  CAST_NONE,
  CAST_RINT,
  CAST_FLOOR,
  CAST_CEIL,
  CAST_ROUND,
  CAST_TRUNC,
  CAST_ODD
};
}

namespace ascsim::abi {
ASCSIM_ON_VECTOR void cast(const Tensor& destination, const Tensor& source, AscendC::RoundMode mode,
                           const Lanes& lanes);
void set_dequantise_scale(float scale);
}  // namespace ascsim::abi

namespace AscendC {

ASCSIM_ALL_LEVELS(Cast, (typename T, typename U),
                  (const LocalTensor<T>& dst, const LocalTensor<U>& src, RoundMode mode), UnaryRepeatParams,
                  ascsim::abi::cast(dst.raw, src.raw, mode, lanes))

ASCSIM_INLINE void SetDeqScale(half scale) { ascsim::abi::set_dequantise_scale(scale); }

}  // namespace AscendC

#endif

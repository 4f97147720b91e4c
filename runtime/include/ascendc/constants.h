// Sizes of the hardware, and the arithmetic that goes with them.
#ifndef ASCSIM_ASCENDC_CONSTANTS_H
#define ASCSIM_ASCENDC_CONSTANTS_H

#include "ascendc/qualifiers.h"

namespace AscendC {

constexpr uint16_t ONE_BLK_SIZE = 32;
constexpr uint16_t ONE_REPEAT_BYTE_SIZE = 256;
constexpr uint8_t DEFAULT_BLK_STRIDE = 1;
constexpr uint8_t DEFAULT_REPEAT_STRIDE = 8;
constexpr int32_t DEFAULT_C0_SIZE = 32;
constexpr int32_t BLOCK_CUBE = 16;
constexpr uint8_t MAX_REPEAT_TIMES = 255;

// Fixed when the program is compiled, so it does not follow a chip file.
#if defined(__NPU_ARCH__) && __NPU_ARCH__ >= 3510
constexpr uint32_t TOTAL_UB_SIZE = 248 * 1024;
#else
constexpr uint32_t TOTAL_UB_SIZE = 192 * 1024;
#endif

ASCSIM_INLINE constexpr int16_t GetDataBlockSizeInBytes() { return ONE_BLK_SIZE; }
ASCSIM_INLINE constexpr uint32_t GetVecLen() { return ONE_REPEAT_BYTE_SIZE; }
ASCSIM_INLINE constexpr uint32_t GetUBSizeInBytes() { return TOTAL_UB_SIZE; }

// Dividing by 0 gives 0.
ASCSIM_INLINE constexpr uint32_t DivCeil(uint32_t a, uint32_t b) {
  return (a + b - 1) / (b + (b == 0)) * (b != 0);
}
ASCSIM_INLINE constexpr uint32_t Ceil(uint32_t a, uint32_t b) { return DivCeil(a, b); }
ASCSIM_INLINE constexpr uint32_t AlignUp(uint32_t a, uint32_t b) { return DivCeil(a, b) * b; }
ASCSIM_INLINE constexpr int32_t CeilDivision(int32_t a, int32_t b) {
  return (a + b - 1) / (b + (b == 0)) * (b != 0);
}

}  // namespace AscendC

#endif

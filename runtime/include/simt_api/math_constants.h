#ifndef ASCSIM_SIMT_API_MATH_CONSTANTS_H
#define ASCSIM_SIMT_API_MATH_CONSTANTS_H

#include <cfloat>
#include <cmath>

#include "ascendc/half.h"

#define ASCRT_ZERO_F static_cast<float>(0)
#define ASCRT_NEG_ZERO_F static_cast<float>(-0.0)
#define ASCRT_ONE_F static_cast<float>(1)
#define ASCRT_THIRD_F static_cast<float>(1.0 / 3)
#define ASCRT_INF_F static_cast<float>(INFINITY)
#define ASCRT_NAN_F static_cast<float>(NAN)
#define ASCRT_MAX_NORMAL_F static_cast<float>(FLT_MAX)
#define ASCRT_NORM_HUGE_F static_cast<float>(FLT_MAX)
#define ASCRT_MIN_DENORM_F static_cast<float>(FLT_TRUE_MIN)
#define ASCRT_PI_F static_cast<float>(M_PI)
#define ASCRT_PIO2_F static_cast<float>(M_PI_2)
#define ASCRT_PIO4_F static_cast<float>(M_PI_4)
#define ASCRT_3PIO4_F static_cast<float>(3 * M_PI_4)
#define ASCRT_2_OVER_PI_F static_cast<float>(M_2_PI)
#define ASCRT_SQRT_2_OVER_PI_F static_cast<float>(M_2_SQRTPI * M_SQRT1_2)
#define ASCRT_SQRT_TWO_F static_cast<float>(M_SQRT2)
#define ASCRT_SQRT_HALF_F static_cast<float>(M_SQRT1_2)
#define ASCRT_L2E_F static_cast<float>(M_LOG2E)
#define ASCRT_L2T_F static_cast<float>(M_LN10 / M_LN2)
#define ASCRT_LG2_F static_cast<float>(M_LN2 / M_LN10)
#define ASCRT_LGE_F static_cast<float>(M_LOG10E)
#define ASCRT_LN2_F static_cast<float>(M_LN2)
#define ASCRT_LNT_F static_cast<float>(M_LN10)
#define ASCRT_TWO_TO_23_F static_cast<float>(0x1p23)
#define ASCRT_TWO_TO_24_F static_cast<float>(0x1p24)
#define ASCRT_TWO_TO_31_F static_cast<float>(0x1p31)
#define ASCRT_TWO_TO_32_F static_cast<float>(0x1p32)
#define ASCRT_TWO_TO_126_F static_cast<float>(0x1p126)
#define ASCRT_TWO_TO_M126_F static_cast<float>(0x1p-126)
#define ASCRT_MAX_VAL_S INT32_MAX
#define ASCRT_MIN_VAL_S INT32_MIN

#define ASCRT_ZERO_FP16 half(0)
#define ASCRT_NEG_ZERO_FP16 half(-0.0F)
#define ASCRT_ONE_FP16 half(1)
#define ASCRT_INF_FP16 half(INFINITY)
#define ASCRT_NAN_FP16 half(NAN)
#define ASCRT_MAX_NORMAL_FP16 half(65504)
#define ASCRT_MIN_DENORM_FP16 half(0x1p-24F)

#define ASCRT_ZERO_BF16 bfloat16_t(0)
#define ASCRT_NEG_ZERO_BF16 bfloat16_t(-0.0F)
#define ASCRT_ONE_BF16 bfloat16_t(1)
#define ASCRT_INF_BF16 bfloat16_t(INFINITY)
#define ASCRT_NAN_BF16 bfloat16_t(NAN)
#define ASCRT_MAX_NORMAL_BF16 bfloat16_t(0x1.fep127F)
#define ASCRT_MIN_DENORM_BF16 bfloat16_t(0x1p-133F)

#endif

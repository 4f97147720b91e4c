// High-level functions that work element by element.
#ifndef ASCSIM_ASCENDC_FUNCTIONS_H
#define ASCSIM_ASCENDC_FUNCTIONS_H

#include "ascendc/routine.h"

namespace AscendC {

#define ASCSIM_REUSE (typename T, bool isReuseSource = false)
#define ASCSIM_COUNT (int64_t count = ascsim::abi::kWholeTensor)

#define ASCSIM_UNARY(Name)                                                                                 \
  ASCSIM_ROUTINE(Name, ASCSIM_REUSE, (const LocalTensor<T>& dst, const LocalTensor<T>& src), ASCSIM_COUNT, \
                 ascsim::abi::elements_of(src, count), {&dst.raw, &src.raw})
#define ASCSIM_BINARY(Name)                                                                           \
  ASCSIM_ROUTINE(Name, ASCSIM_REUSE,                                                                  \
                 (const LocalTensor<T>& dst, const LocalTensor<T>& src0, const LocalTensor<T>& src1), \
                 ASCSIM_COUNT, ascsim::abi::elements_of(src0, count), {&dst.raw, &src0.raw, &src1.raw})
#define ASCSIM_GELU(Name)                                                                              \
  ASCSIM_ROUTINE(Name, (typename T, bool highPrecision = false, bool highPerformance = false),         \
                 (const LocalTensor<T>& dst, const LocalTensor<T>& src), (uint32_t count), {1, count}, \
                 {&dst.raw, &src.raw}, {0, 0, highPrecision})
#define ASCSIM_CLAMP(Name)                                                                         \
  ASCSIM_ROUTINE(Name, ASCSIM_REUSE, (const LocalTensor<T>& dst, const LocalTensor<T>& src),       \
                 (ascsim::abi::Scalar<T> limit, uint32_t count), {1, count}, {&dst.raw, &src.raw}, \
                 {static_cast<double>(limit)})

ASCSIM_UNARY_ROUTINES(ASCSIM_UNARY)
ASCSIM_BINARY_ROUTINES(ASCSIM_BINARY)
ASCSIM_GELU(Gelu)
ASCSIM_GELU(FasterGelu)
ASCSIM_GELU(FasterGeluV2)
ASCSIM_CLAMP(ClampMax)
ASCSIM_CLAMP(ClampMin)

ASCSIM_ROUTINE(Clamp, ASCSIM_REUSE, (const LocalTensor<T>& dst, const LocalTensor<T>& src),
               (ascsim::abi::Scalar<T> min, ascsim::abi::Scalar<T> max, uint32_t count), {1, count},
               {&dst.raw, &src.raw}, {static_cast<double>(min), static_cast<double>(max)})
ASCSIM_ROUTINE(Power, ASCSIM_REUSE,
               (const LocalTensor<T>& dst, const LocalTensor<T>& base, ascsim::abi::Scalar<T> exponent),
               ASCSIM_COUNT, ascsim::abi::elements_of(base, count), {&dst.raw, &base.raw},
               {static_cast<double>(exponent)})
ASCSIM_ROUTINE(Power, ASCSIM_REUSE,
               (const LocalTensor<T>& dst, ascsim::abi::Scalar<T> base, const LocalTensor<T>& exponent),
               ASCSIM_COUNT, ascsim::abi::elements_of(exponent, count), {&dst.raw, nullptr, &exponent.raw},
               {static_cast<double>(base)})
ASCSIM_ROUTINE(SwiGLU, ASCSIM_REUSE,
               (const LocalTensor<T>& dst, const LocalTensor<T>& src0, const LocalTensor<T>& src1,
                float beta),
               ASCSIM_COUNT, ascsim::abi::elements_of(src0, count), {&dst.raw, &src0.raw, &src1.raw}, {beta})
ASCSIM_ROUTINE_OVERLOAD(Swish, Swish, ASCSIM_REUSE,
                        (const LocalTensor<T>& dst, const LocalTensor<T>& src, uint32_t count,
                         ascsim::abi::Scalar<T> beta),
                        nullptr, {1, count}, {&dst.raw, &src.raw}, {beta})
// With a bool there, it is the basic Exp.
ASCSIM_ROUTINE(Exp,
               (typename T, auto taylorExpandLevel, bool isReuseSource = false,
                std::enable_if_t<!std::is_same_v<decltype(taylorExpandLevel), bool>, int> = 0),
               (const LocalTensor<T>& dst, const LocalTensor<T>& src), (uint32_t count), {1, count},
               {&dst.raw, &src.raw}, {static_cast<uint8_t>(taylorExpandLevel)})
ASCSIM_ROUTINE_OVERLOAD(Axpy, Axpy, (typename T, typename U, bool isReuseSource = false),
                        (const LocalTensor<T>& dst, const LocalTensor<U>& src, ascsim::abi::Scalar<U> factor,
                         const LocalTensor<uint8_t>& sharedTmpBuffer, uint32_t count),
                        &sharedTmpBuffer.raw, {1, count}, {&dst.raw, &src.raw, &dst.raw}, {factor})

#undef ASCSIM_CLAMP
#undef ASCSIM_GELU
#undef ASCSIM_BINARY
#undef ASCSIM_UNARY
#undef ASCSIM_COUNT
#undef ASCSIM_REUSE

}  // namespace AscendC

#endif

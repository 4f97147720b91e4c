// Comparisons, which give a bit per lane, and selection by such bits.
#ifndef ASCSIM_ASCENDC_COMPARE_H
#define ASCSIM_ASCENDC_COMPARE_H

#include "ascendc/lanes.h"

namespace AscendC {
enum class CMPMODE : uint8_t { LT, GT, EQ, LE, GE, NE };
enum class SELMODE : uint8_t { VSEL_CMPMASK_SPR, VSEL_TENSOR_SCALAR_MODE, VSEL_TENSOR_TENSOR_MODE };
}  // namespace AscendC

namespace ascsim::abi {

// With a null `right`, compares with the scalar. With a null `bits`, writes the compare register.
ASCSIM_ON_VECTOR void compare(AscendC::CMPMODE mode, const Tensor* bits, const Tensor& left,
                              const Tensor* right, uint64_t scalar, const Lanes& lanes);
// The compare register stands in for `bits` if that is null, and for the scalar if both it and `right` are.
ASCSIM_ON_VECTOR void select(AscendC::SELMODE mode, const Tensor& destination, const Tensor* bits,
                             const Tensor& left, const Tensor* right, const uint64_t* scalar,
                             const Lanes& lanes);
ASCSIM_ON_VECTOR void load_compare_register(const Tensor& source);
ASCSIM_ON_VECTOR void store_compare_register(const Tensor& destination);

}  // namespace ascsim::abi

namespace AscendC {

ASCSIM_ALL_LEVELS(Compare, (typename T, typename U),
                  (const LocalTensor<U>& dst, const LocalTensor<T>& src0, const LocalTensor<T>& src1,
                   CMPMODE mode),
                  BinaryRepeatParams, ascsim::abi::compare(mode, &dst.raw, src0.raw, &src1.raw, 0, lanes))

#define ASCSIM_COMPARE_SCALAR(Name)                                                                        \
  ASCSIM_ALL_LEVELS(                                                                                       \
      Name, (typename T, typename U),                                                                      \
      (const LocalTensor<U>& dst, const LocalTensor<T>& src, ascsim::abi::Scalar<T> scalar, CMPMODE mode), \
      UnaryRepeatParams,                                                                                   \
      ascsim::abi::compare(mode, &dst.raw, src.raw, nullptr, ascsim::abi::bits_of_value(scalar), lanes))
ASCSIM_COMPARE_SCALAR(Compares)
ASCSIM_COMPARE_SCALAR(CompareScalar)
#undef ASCSIM_COMPARE_SCALAR

template <typename T, bool isSetMask = true>
ASCSIM_INLINE void Compare(const LocalTensor<T>& src0, const LocalTensor<T>& src1, CMPMODE mode,
                           ascsim::abi::MaskArgument mask, const BinaryRepeatParams& params) {
  ascsim::abi::compare(mode, nullptr, src0.raw, &src1.raw, 0,
                       ascsim::abi::lanes(ascsim::abi::mask_of<isSetMask>(mask), 1, params));
}
template <typename T>
ASCSIM_INLINE void GetCmpMask(const LocalTensor<T>& dst) {
  ascsim::abi::store_compare_register(dst.raw);
}
template <typename T>
ASCSIM_INLINE void SetCmpMask(const LocalTensor<T>& src) {
  ascsim::abi::load_compare_register(src.raw);
}

ASCSIM_ALL_LEVELS(Select, (typename T, typename U),
                  (const LocalTensor<T>& dst, const LocalTensor<U>& bits, const LocalTensor<T>& src0,
                   const LocalTensor<T>& src1, SELMODE mode),
                  BinaryRepeatParams,
                  ascsim::abi::select(mode, dst.raw, &bits.raw, src0.raw, &src1.raw, nullptr, lanes))
ASCSIM_ALL_LEVELS(Select, (typename T, typename U),
                  (const LocalTensor<T>& dst, const LocalTensor<U>& bits, const LocalTensor<T>& src0,
                   ascsim::abi::Scalar<T> src1, SELMODE mode),
                  BinaryRepeatParams, const uint64_t scalar = ascsim::abi::bits_of_value(src1);
                  ascsim::abi::select(mode, dst.raw, &bits.raw, src0.raw, nullptr, &scalar, lanes))

template <typename T, typename U>
ASCSIM_INLINE void Select(const LocalTensor<T>& dst, const LocalTensor<U>& bits, const LocalTensor<T>& src0,
                          uint8_t repeatTime, const BinaryRepeatParams& params) {
  ascsim::abi::select(SELMODE::VSEL_TENSOR_SCALAR_MODE, dst.raw, &bits.raw, src0.raw, nullptr, nullptr,
                      ascsim::abi::lanes({ascsim::abi::Mask::Form::state}, repeatTime, params));
}
template <typename T, SELMODE kMode>
ASCSIM_INLINE void Select(const LocalTensor<T>& dst, const LocalTensor<T>& src0, const LocalTensor<T>& src1,
                          uint8_t repeatTime, const BinaryRepeatParams& params) {
  ascsim::abi::select(kMode, dst.raw, nullptr, src0.raw, &src1.raw, nullptr,
                      ascsim::abi::lanes({ascsim::abi::Mask::Form::state}, repeatTime, params));
}

}  // namespace AscendC

#endif

// Whole-tensor operations: dst = a + b.
#ifndef ASCSIM_ASCENDC_OPERATORS_H
#define ASCSIM_ASCENDC_OPERATORS_H

#include "ascendc/compare.h"
#include "ascendc/elementwise.h"

namespace ascsim::abi {

template <auto kOp>
struct TensorExpression {
  using IsTensorExpression = void;
  const Tensor &left, &right;

  ASCSIM_INLINE void store(const Tensor& destination) const {
    if constexpr (std::is_same_v<decltype(kOp), AscendC::CMPMODE>) {
      compare(kOp, &destination, left, &right, 0, lanes(left.bits / bits_of(left.type)));
    } else if constexpr (kOp == LaneOp::And || kOp == LaneOp::Or) {
      const AscendC::LocalTensor<uint16_t> to(destination), a(left), b(right);
      map_lanes(kOp, to.raw, &a.raw, &b.raw, 0, lanes(to.GetSize()));
    } else {
      map_lanes(kOp, destination, &left, &right, 0, lanes(destination.bits / bits_of(destination.type)));
    }
  }
};

}  // namespace ascsim::abi

namespace AscendC {

#define ASCSIM_OPERATOR(symbol, op)                                                              \
  template <typename T>                                                                          \
  ASCSIM_INLINE ascsim::abi::TensorExpression<op> operator symbol(const LocalTensor<T>& left,    \
                                                                  const LocalTensor<T>& right) { \
    return {left.raw, right.raw};                                                                \
  }
ASCSIM_OPERATOR(+, ascsim::abi::LaneOp::Add)
ASCSIM_OPERATOR(-, ascsim::abi::LaneOp::Sub)
ASCSIM_OPERATOR(*, ascsim::abi::LaneOp::Mul)
ASCSIM_OPERATOR(/, ascsim::abi::LaneOp::Div)
ASCSIM_OPERATOR(&, ascsim::abi::LaneOp::And)
ASCSIM_OPERATOR(|, ascsim::abi::LaneOp::Or)
ASCSIM_OPERATOR(<, CMPMODE::LT)
ASCSIM_OPERATOR(>, CMPMODE::GT)
ASCSIM_OPERATOR(==, CMPMODE::EQ)
ASCSIM_OPERATOR(<=, CMPMODE::LE)
ASCSIM_OPERATOR(>=, CMPMODE::GE)
ASCSIM_OPERATOR(!=, CMPMODE::NE)
#undef ASCSIM_OPERATOR

}  // namespace AscendC

#endif

// The matrix product.
#ifndef ASCSIM_ASCENDC_MMAD_H
#define ASCSIM_ASCENDC_MMAD_H

#include "ascendc/tensor.h"

namespace AscendC {

struct MmadParams {
  ASCSIM_INLINE MmadParams() {}
  ASCSIM_INLINE MmadParams(uint16_t rows, uint16_t columns, uint16_t depth, uint8_t unit_flag, bool from_bias,
                           bool from_zero)
      : m(rows),
        n(columns),
        k(depth),
        unitFlag(unit_flag),
        cmatrixSource(from_bias),
        cmatrixInitVal(from_zero) {}
  // The form of older chips, whose last four values newer ones ignore.
  ASCSIM_INLINE MmadParams(uint16_t rows, uint16_t columns, uint16_t depth, bool accumulate, int32_t offset,
                           bool sparse, bool winograd_a, bool winograd_b)
      : m(rows),
        n(columns),
        k(depth),
        isBias(accumulate),
        fmOffset(offset),
        enSsparse(sparse),
        enWinogradA(winograd_a),
        enWinogradB(winograd_b) {}

  uint16_t m = 0, n = 0, k = 0;
  bool isBias = false;
  int32_t fmOffset = 0;
  bool enSsparse = false, enWinogradA = false, enWinogradB = false;
  uint8_t unitFlag = 0;
  bool kDirectionAlign = false, cmatrixSource = false, cmatrixInitVal = true, disableGemv = false;
};

enum class HF32Mode : uint8_t { DISABLE, ENABLE };
enum class HF32TransMode : uint8_t { NEAREST_EVEN, NEAREST_ZERO };

}  // namespace AscendC

namespace ascsim::abi {

// Where HF32 puts a value that lies halfway.
enum class Hf32Ties : uint8_t { to_even, to_zero, from_zero };

ASCSIM_ON_CUBE void multiply(const Tensor& c, const Tensor& a, const Tensor& b, const Tensor* bias,
                             const AscendC::MmadParams& params);
ASCSIM_ON_CUBE void multiply_sparse(const Tensor& c, const Tensor& a, const Tensor& b,
                                    const AscendC::MmadParams& params);
ASCSIM_NOTHROW void set_hf32(bool enabled);
ASCSIM_NOTHROW void set_hf32_ties(Hf32Ties ties);
// Mmad's results are the same in either order, so this only costs its time.
ASCSIM_NOTHROW void set_mmad_order();

}  // namespace ascsim::abi

namespace AscendC {

template <typename C, typename A, typename B>
ASCSIM_INLINE void Mmad(const LocalTensor<C>& c, const LocalTensor<A>& a, const LocalTensor<B>& b,
                        const MmadParams& params) {
  ascsim::abi::multiply(c.raw, a.raw, b.raw, nullptr, params);
}
template <typename C, typename A, typename B, typename Bias>
ASCSIM_INLINE void Mmad(const LocalTensor<C>& c, const LocalTensor<A>& a, const LocalTensor<B>& b,
                        const LocalTensor<Bias>& bias, const MmadParams& params) {
  ascsim::abi::multiply(c.raw, a.raw, b.raw, &bias.raw, params);
}
template <typename C = int32_t, typename T = int8_t>
ASCSIM_INLINE void MmadWithSparse(const LocalTensor<C>& c, const LocalTensor<T>& a, const LocalTensor<T>& b,
                                  const MmadParams& params) {
  ascsim::abi::multiply_sparse(c.raw, a.raw, b.raw, params);
}

ASCSIM_INLINE void SetHF32Mode(bool enabled) { ascsim::abi::set_hf32(enabled); }
ASCSIM_INLINE void SetHF32Mode(HF32Mode mode) { SetHF32Mode(mode == HF32Mode::ENABLE); }
ASCSIM_INLINE void SetHF32TransMode(HF32TransMode mode) {
  ascsim::abi::set_hf32_ties(static_cast<ascsim::abi::Hf32Ties>(mode));
}
ASCSIM_INLINE void SetHF32TransMode(bool to_zero) { SetHF32TransMode(static_cast<HF32TransMode>(to_zero)); }
ASCSIM_INLINE void SetMMColumnMajor() { ascsim::abi::set_mmad_order(); }
ASCSIM_INLINE void SetMMRowMajor() { ascsim::abi::set_mmad_order(); }
ASCSIM_INLINE void SetMMLayoutTransform(bool /*row_major*/) { ascsim::abi::set_mmad_order(); }

}  // namespace AscendC

#endif

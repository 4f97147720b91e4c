// Sorting of 8-byte records, each a score and an index, highest score first.
#ifndef ASCSIM_ASCENDC_SORT_H
#define ASCSIM_ASCENDC_SORT_H

#include "ascendc/tensor.h"

namespace AscendC {

constexpr uint8_t MRG_SORT_ELEMENT_LEN = 4;

template <typename T>
struct MrgSortSrcList {
  ASCSIM_INLINE MrgSortSrcList() {}
  ASCSIM_INLINE MrgSortSrcList(const LocalTensor<T>& first, const LocalTensor<T>& second,
                               const LocalTensor<T>& third, const LocalTensor<T>& fourth)
      : src1(first), src2(second), src3(third), src4(fourth) {}

  LocalTensor<T> src1, src2, src3, src4;
};

struct MrgSort4Info {
  ASCSIM_INLINE MrgSort4Info() {}
  ASCSIM_INLINE MrgSort4Info(const uint16_t lengths[MRG_SORT_ELEMENT_LEN], bool stops_when_exhausted,
                             uint16_t valid, uint16_t repeats)
      : elementLengths{lengths[0], lengths[1], lengths[2], lengths[3]},
        ifExhaustedSuspension(stops_when_exhausted),
        validBit(valid),
        repeatTimes(repeats) {}

  uint16_t elementLengths[MRG_SORT_ELEMENT_LEN] = {};
  bool ifExhaustedSuspension = false;
  uint16_t validBit = 0;
  uint8_t repeatTimes = 1;
};

}  // namespace AscendC

namespace ascsim::abi {

ASCSIM_ON_VECTOR void sort_runs(const Tensor& destination, const Tensor& scores, const Tensor& indices,
                                int repeats);
ASCSIM_ON_VECTOR void merge_runs(const Tensor& destination, const Tensor* const* runs,
                                 const AscendC::MrgSort4Info& params);
// How many records the last merge took from each run, 16 bits each.
ASCSIM_NOTHROW uint64_t merged_counts();

}  // namespace ascsim::abi

namespace AscendC {

template <typename T>
ASCSIM_INLINE void Sort32(const LocalTensor<T>& dst, const LocalTensor<T>& scores,
                          const LocalTensor<uint32_t>& indices, int32_t repeatTime) {
  ascsim::abi::sort_runs(dst.raw, scores.raw, indices.raw, repeatTime);
}

template <typename T>
ASCSIM_INLINE void MrgSort(const LocalTensor<T>& dst, const MrgSortSrcList<T>& src,
                           const MrgSort4Info& params) {
  const ascsim::abi::Tensor* const runs[] = {&src.src1.raw, &src.src2.raw, &src.src3.raw, &src.src4.raw};
  ascsim::abi::merge_runs(dst.raw, runs, params);
}

ASCSIM_INLINE void GetMrgSortResult(uint16_t& first, uint16_t& second, uint16_t& third, uint16_t& fourth) {
  const uint64_t counts = ascsim::abi::merged_counts();
  first = counts;
  second = counts >> 16;
  third = counts >> 32;
  fourth = counts >> 48;
}

}  // namespace AscendC

#endif

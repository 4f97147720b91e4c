// Moves between GM and UB that take several instructions: slices, NZ to ND, and filling GM.
#ifndef ASCSIM_ASCENDC_COPY_LAYOUTS_H
#define ASCSIM_ASCENDC_COPY_LAYOUTS_H

#include "ascendc/copy.h"

namespace AscendC {

// One axis, innermost first. Only there does burstLen count, in 32 B blocks; stride is the gap in elements.
struct SliceInfo {
  ASCSIM_INLINE SliceInfo() {}
  ASCSIM_INLINE SliceInfo(uint32_t start, uint32_t end, uint32_t gap, uint32_t burst, uint32_t size = 0)
      : startIndex(start), endIndex(end), stride(gap), burstLen(burst), shapeValue(size) {}

  uint32_t startIndex = 0, endIndex = 31, stride = 0, burstLen = 1, shapeValue = 0;
};

struct Nz2NdParamsFull {
  ASCSIM_INLINE Nz2NdParamsFull() {}
  ASCSIM_INLINE Nz2NdParamsFull(uint16_t matrices, uint16_t rows, uint16_t columns,
                                uint16_t source_matrix_stride, uint16_t column_group_stride,
                                uint16_t destination_pitch, uint16_t destination_matrix_stride)
      : ndNum(matrices),
        nValue(rows),
        dValue(columns),
        srcNdMatrixStride(source_matrix_stride),
        srcNStride(column_group_stride),
        dstDStride(destination_pitch),
        dstNdMatrixStride(destination_matrix_stride) {}

  uint16_t ndNum = 1, nValue = 0, dValue = 0, srcNdMatrixStride = 1, srcNStride = 0, dstDStride = 0,
           dstNdMatrixStride = 1;
};

}  // namespace AscendC

namespace ascsim::abi {

// An axis without a shapeValue takes its size from the tensor's shape.
struct Slices {
  const Tensor& tensor;
  const AscendC::SliceInfo* axes;
  AscendC::ShapeInfo shape;
};

ASCSIM_NOTHROW void copy_slices(const Slices& destination, const Slices& source, int rank);
ASCSIM_NOTHROW void copy(const Tensor& destination, const Tensor& source,
                         const AscendC::Nz2NdParamsFull& params);
ASCSIM_ON_VECTOR void fill_global(const Tensor& destination, int64_t count, uint64_t value);

}  // namespace ascsim::abi

namespace AscendC {

template <typename T, template <typename> class To, template <typename> class From>
ASCSIM_INLINE void DataCopy(const To<T>& dst, const From<T>& src, const SliceInfo dstSlices[],
                            const SliceInfo srcSlices[], uint32_t rank = 1) {
  ascsim::abi::copy_slices({dst.raw, dstSlices, dst.GetShapeInfo()}, {src.raw, srcSlices, src.GetShapeInfo()},
                           rank);
}

template <typename T>
ASCSIM_INLINE void DataCopy(const GlobalTensor<T>& dst, const LocalTensor<T>& src,
                            const Nz2NdParamsFull& params) {
  ascsim::abi::copy(dst.raw, src.raw, params);
}

template <typename T>
ASCSIM_INLINE void Fill(const GlobalTensor<T>& dst, uint64_t count, ascsim::abi::Scalar<T> value) {
  ascsim::abi::fill_global(dst.raw, count, ascsim::abi::bits_of_value(value));
}
template <typename T>
ASCSIM_INLINE void InitGlobalMemory(const GlobalTensor<T>& dst, uint64_t count,
                                    ascsim::abi::Scalar<T> value) {
  Fill(dst, count, value);
}
template <typename T>
ASCSIM_INLINE void InitOutput(const GlobalTensor<T>& dst, uint32_t count, ascsim::abi::Scalar<T> value = 0) {
  Fill(dst, count, value);
}

}  // namespace AscendC

#endif

// A list of tensors passed to a kernel as one pointer.
#ifndef ASCSIM_ASCENDC_LIST_TENSOR_H
#define ASCSIM_ASCENDC_LIST_TENSOR_H

#include "ascendc/tensor.h"

namespace AscendC {

template <typename T>
class TensorDesc {
 public:
  ASCSIM_INLINE void SetShapeAddr(uint64_t* shape) { shape_ = shape; }
  ASCSIM_INLINE uint64_t GetDim() const { return rank_; }
  ASCSIM_INLINE uint64_t GetIndex() const { return index_; }
  ASCSIM_INLINE uint64_t GetShape(uint32_t axis) const { return shape_[axis]; }
  ASCSIM_INLINE __gm__ T* GetDataPtr() const { return data_; }
  ASCSIM_INLINE GlobalTensor<T> GetDataObj() const {
    uint64_t elements = 1;
    for (uint32_t axis = 0; axis < rank_; ++axis) elements *= shape_[axis];
    GlobalTensor<T> tensor;
    tensor.SetGlobalBuffer(data_, elements);
    return tensor;
  }

 private:
  friend class ListTensorDesc;
  uint32_t rank_ = 0, index_ = 0;
  uint64_t* shape_ = nullptr;
  __gm__ T* data_ = nullptr;
};

// In 64-bit words: the byte offset of the pointers; for each tensor its rank and index, then its sizes; the
// pointers. All tensors have one rank, and a rank of 0 still takes one word of sizes.
class ListTensorDesc {
 public:
  ListTensorDesc() = default;
  ASCSIM_INLINE ListTensorDesc(__gm__ void* data, uint32_t length = ~0U, uint32_t count = ~0U) {
    Init(data, length, count);
  }

  ASCSIM_INLINE void Init(__gm__ void* data, uint32_t /*length*/ = ~0U, uint32_t /*count*/ = ~0U) {
    words_ = static_cast<__gm__ uint64_t*>(data);
    pointers_at_ = words_[0] / 8;
    rank_ = static_cast<uint32_t>(words_[1]);
  }
  ASCSIM_INLINE uint32_t GetSize() const { return (pointers_at_ - 1) / entry_words(); }
  template <typename T>
  ASCSIM_INLINE __gm__ T* GetDataPtr(uint32_t index) const {
    return reinterpret_cast<T*>(words_[pointers_at_ + index]);
  }
  template <typename T>
  ASCSIM_INLINE void GetDesc(TensorDesc<T>& desc, uint32_t index) const {
    const __gm__ uint64_t* entry = words_ + 1 + index * entry_words();
    desc.rank_ = rank_;
    desc.index_ = entry[0] >> 32;
    desc.data_ = GetDataPtr<T>(index);
    for (uint32_t axis = 0; axis < rank_; ++axis) desc.shape_[axis] = entry[1 + axis];
  }

 private:
  ASCSIM_INLINE uint32_t entry_words() const { return 1 + rank_ + (rank_ == 0); }

  __gm__ uint64_t* words_ = nullptr;
  uint32_t pointers_at_ = 0, rank_ = 0;
};

}  // namespace AscendC

#endif

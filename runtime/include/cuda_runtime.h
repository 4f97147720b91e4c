// CUDA-style programs: the runtime's calls, and the language of device code.
#ifndef ASCSIM_CUDA_RUNTIME_H
#define ASCSIM_CUDA_RUNTIME_H

#define ASCSIM_CUDA 1

// Programs count on this coming along.
#include <cstring>

#include "ascsim/cuda_calls.h"
#include "ascsim/threads/cuda_device.h"

// Each allocating call also takes a pointer of any type.
#define ASCSIM_TYPED_ALLOCATION(name)                                                               \
  template <typename T, typename... Rest>                                                           \
  auto name(T** pointer, Rest... rest) -> std::enable_if_t<!std::is_same_v<T, void>, cudaError_t> { \
    return name(reinterpret_cast<void**>(const_cast<std::remove_cv_t<T>**>(pointer)), rest...);     \
  }
ASCSIM_TYPED_ALLOCATION(cudaMalloc)
ASCSIM_TYPED_ALLOCATION(cudaMallocPitch)
ASCSIM_TYPED_ALLOCATION(cudaMallocManaged)
ASCSIM_TYPED_ALLOCATION(cudaMallocHost)
ASCSIM_TYPED_ALLOCATION(cudaHostAlloc)
#undef ASCSIM_TYPED_ALLOCATION

template <typename T>
cudaError_t cudaMemcpyToSymbol(T& symbol, const void* from, size_t bytes, size_t offset = 0,
                               cudaMemcpyKind /*kind*/ = cudaMemcpyHostToDevice) {
  static_assert(!std::is_const_v<std::remove_all_extents_t<T>>, "a const variable cannot be written");
  return ascsim::copy_with_symbol((const void*)&symbol, sizeof symbol, offset, from, bytes, true);
}

template <typename T>
cudaError_t cudaGetSymbolAddress(void** pointer, T& symbol) {
  *pointer = (void*)&symbol;
  return cudaSuccess;
}

template <typename T>
cudaError_t cudaMemcpyFromSymbol(void* to, const T& symbol, size_t bytes, size_t offset = 0,
                                 cudaMemcpyKind /*kind*/ = cudaMemcpyDeviceToHost) {
  return ascsim::copy_with_symbol((const void*)&symbol, sizeof symbol, offset, to, bytes, false);
}

#endif

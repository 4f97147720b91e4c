// Allocating, copying and filling.
#include "runtime/cuda/call.h"
#include "runtime/program/kernels.h"

using namespace ascsim;
using cuda::call;
using cuda::call_on;

namespace {

// Unlike ACL's, CUDA's blocking copies come after the work queued before them.
cudaError_t after_default_stream(const std::function<aclError()>& body) {
  const cudaError_t error = cudaStreamSynchronize(nullptr);
  return error == cudaSuccess ? call(body) : error;
}

// For host memory that a stream cannot reach: the call is made in the stream's place.
aclError after_stream(cudaStream_t stream, const std::function<aclError()>& body) {
  const aclError code = aclrtSynchronizeStream(stream);
  return code == ACL_SUCCESS ? body() : code;
}

cudaError_t allocate(void** pointer, size_t bytes, const std::function<aclError()>& body) {
  if (pointer == nullptr) return cuda::fail(cudaErrorInvalidValue);
  *pointer = nullptr;
  return bytes == 0 ? cudaSuccess : call(body);
}

cudaError_t release(void* pointer, aclError (*free)(void*)) {
  if (pointer == nullptr) return cudaSuccess;
  const cudaError_t error = cudaDeviceSynchronize();
  return error == cudaSuccess ? call([&] { return free(pointer); }) : error;
}

bool on_device(const void* pointer) { return DeviceMemory::device_of(pointer).has_value(); }

// Device memory may be managed, and so stand on either side; host memory can never be the device's.
bool fits(cudaMemcpyKind kind, const void* to, const void* from, size_t bytes) {
  const bool to_device = kind == cudaMemcpyHostToDevice || kind == cudaMemcpyDeviceToDevice;
  const bool from_device = kind == cudaMemcpyDeviceToHost || kind == cudaMemcpyDeviceToDevice;
  const auto is_devices = [](const void* pointer) {
    return on_device(pointer) || is_device_variable(pointer);
  };
  return bytes == 0 || ((!to_device || is_devices(to)) && (!from_device || is_devices(from)));
}

}  // namespace

cudaError_t cudaMalloc(void** pointer, size_t bytes) {
  return allocate(pointer, bytes, [&] { return aclrtMalloc(pointer, bytes, ACL_MEM_MALLOC_HUGE_FIRST); });
}

cudaError_t cudaMallocPitch(void** pointer, size_t* pitch, size_t width, size_t height) {
  size_t bytes = 0;
  if (pitch == nullptr || width > INT64_MAX / 2) return cuda::fail(cudaErrorInvalidValue);
  *pitch = round_up(static_cast<Bytes>(width), DeviceMemory::kAlignment);
  return cudaMalloc(pointer, __builtin_mul_overflow(*pitch, height, &bytes) ? SIZE_MAX : bytes);
}

// The host can reach the device's memory as it is, so nothing migrates.
cudaError_t cudaMallocManaged(void** pointer, size_t bytes, unsigned /*flags*/) {
  const cudaError_t error = cudaMalloc(pointer, bytes);
  if (error == cudaSuccess && bytes > 0) Session::supply(*pointer, static_cast<Bytes>(bytes));
  return error;
}

cudaError_t cudaMemPrefetchAsync(const void* pointer, size_t /*bytes*/, int /*device*/,
                                 cudaStream_t /*stream*/) {
  return on_device(pointer) ? cudaSuccess : cuda::fail(cudaErrorInvalidValue);
}

cudaError_t cudaFree(void* pointer) { return release(pointer, aclrtFree); }

cudaError_t cudaMallocHost(void** pointer, size_t bytes) {
  return allocate(pointer, bytes, [&] { return aclrtMallocHost(pointer, bytes); });
}

cudaError_t cudaHostAlloc(void** pointer, size_t bytes, unsigned /*flags*/) {
  return cudaMallocHost(pointer, bytes);
}

cudaError_t cudaFreeHost(void* pointer) { return release(pointer, aclrtFreeHost); }

cudaError_t cudaMemGetInfo(size_t* free, size_t* total) {
  return call([&] { return aclrtGetMemInfo(ACL_HBM_MEM, free, total); });
}

cudaError_t cudaMemcpy(void* to, const void* from, size_t bytes, cudaMemcpyKind kind) {
  if (!fits(kind, to, from, bytes)) return cuda::fail(cudaErrorInvalidValue);
  return after_default_stream([&] { return aclrtMemcpy(to, bytes, from, bytes, ACL_MEMCPY_DEFAULT); });
}

cudaError_t cudaMemcpyAsync(void* to, const void* from, size_t bytes, cudaMemcpyKind kind,
                            cudaStream_t stream) {
  if (!fits(kind, to, from, bytes)) return cuda::fail(cudaErrorInvalidValue);
  return call_on(stream, [&] {
    if (on_device(to) || on_device(from))
      return aclrtMemcpyAsync(to, bytes, from, bytes, ACL_MEMCPY_DEFAULT, stream);
    return after_stream(stream, [&] { return aclrtMemcpy(to, bytes, from, bytes, ACL_MEMCPY_DEFAULT); });
  });
}

cudaError_t cudaMemcpy2D(void* to, size_t to_pitch, const void* from, size_t from_pitch, size_t width,
                         size_t height, cudaMemcpyKind kind) {
  if (!fits(kind, to, from, std::min(width, height))) return cuda::fail(cudaErrorInvalidValue);
  return after_default_stream(
      [&] { return aclrtMemcpy2d(to, to_pitch, from, from_pitch, width, height, ACL_MEMCPY_DEFAULT); });
}

cudaError_t cudaMemset(void* to, int value, size_t bytes) {
  const cudaError_t error = cudaMemsetAsync(to, value, bytes, nullptr);
  // The host may read managed or pinned memory as soon as this returns.
  return error == cudaSuccess ? cudaStreamSynchronize(nullptr) : error;
}

cudaError_t cudaMemsetAsync(void* to, int value, size_t bytes, cudaStream_t stream) {
  return call_on(stream, [&] {
    if (!is_device_variable(to)) return aclrtMemsetAsync(to, bytes, value, bytes, stream);
    // It lies in the host's memory, which a stream cannot fill.
    return after_stream(stream, [&] { return aclrtMemset(to, bytes, value, bytes); });
  });
}

cudaError_t ascsim::copy_with_symbol(const void* symbol, size_t size, size_t offset, const void* other,
                                     size_t bytes, bool to_symbol) {
  if (offset > size || bytes > size - offset) return cuda::fail(cudaErrorInvalidValue);
  const void* part = static_cast<const char*>(symbol) + offset;
  return cudaMemcpy(const_cast<void*>(to_symbol ? part : other), to_symbol ? other : part, bytes,
                    cudaMemcpyDefault);
}

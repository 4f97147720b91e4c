// Devices, streams and events.
#include <cstdio>

#include "models/warp.h"
#include "runtime/cuda/call.h"

using namespace ascsim;
using namespace ascsim::acl;
using cuda::call;
using cuda::call_on;

namespace {

cudaDeviceProp properties_of(const Chip& chip) {
  constexpr int kRegisters = 32768;
  // Programs compute a bandwidth from a bus width and a clock that moves data on both edges.
  constexpr int kBusBits = 4096;
  const auto shared = static_cast<size_t>(std::max<Bytes>(chip.max_shared_memory(), 0));
  const auto threads = static_cast<int>(chip.simt.max_threads);
  cudaDeviceProp properties{.totalGlobalMem = static_cast<size_t>(chip.hbm.size),
                            .totalConstMem = 64 * kKiB,
                            .sharedMemPerBlock = shared,
                            .sharedMemPerBlockOptin = shared,
                            .sharedMemPerMultiprocessor = shared,
                            // The generation whose shuffles and reductions are there.
                            .major = 8,
                            .multiProcessorCount = static_cast<int>(chip.cores.vector),
                            .warpSize = kWarpSize,
                            .regsPerBlock = kRegisters,
                            .regsPerMultiprocessor = kRegisters,
                            .maxThreadsPerBlock = threads,
                            .maxThreadsPerMultiProcessor = threads,
                            .maxBlocksPerMultiProcessor = 1,
                            .maxThreadsDim = {threads, threads, threads},
                            .maxGridSize = {INT32_MAX, 65535, 65535},
                            .clockRate = static_cast<int>(chip.cores.clock / 1e3),
                            .memoryClockRate = static_cast<int>(chip.hbm.bandwidth * 8 / kBusBits / 2e3),
                            .memoryBusWidth = kBusBits,
                            .l2CacheSize = static_cast<int>(std::min<Bytes>(chip.l2.size, INT32_MAX)),
                            .concurrentKernels = 1,
                            .deviceOverlap = 1,
                            .asyncEngineCount = 2,
                            .managedMemory = 1,
                            .unifiedAddressing = 1,
                            .canMapHostMemory = 1};
  std::snprintf(properties.name, sizeof properties.name, "%s", chip.identity.soc.c_str());
  return properties;
}

// Being early is an answer, and not an error to remember.
cudaError_t readiness(cudaError_t error, bool ready) {
  return error == cudaSuccess && !ready ? cudaErrorNotReady : error;
}

}  // namespace

cudaError_t cudaGetDeviceCount(int* count) {
  return call([&] { return aclrtGetDeviceCount(reinterpret_cast<uint32_t*>(count)); });
}

cudaError_t cudaGetDevice(int* device) {
  return call([&] { return aclrtGetDevice(device); });
}

cudaError_t cudaSetDevice(int device) {
  return call([&] { return aclrtSetDevice(device); });
}

cudaError_t cudaGetDeviceProperties(cudaDeviceProp* properties, int device) {
  return call([&] {
    return api_call("cudaGetDeviceProperties", [&](Runtime& runtime) {
      runtime.device(device);
      pointee(properties) = properties_of(runtime.chip);
    });
  });
}

cudaError_t cudaDeviceGetAttribute(int* value, cudaDeviceAttr attribute, int device) {
  cudaDeviceProp all{};
  if (const cudaError_t error = cudaGetDeviceProperties(&all, device); error != cudaSuccess) return error;
  const std::map<cudaDeviceAttr, int> known{
      {cudaDevAttrMaxThreadsPerBlock, all.maxThreadsPerBlock},
      {cudaDevAttrMaxSharedMemoryPerBlock, all.sharedMemPerBlock},
      {cudaDevAttrWarpSize, all.warpSize},
      {cudaDevAttrClockRate, all.clockRate},
      {cudaDevAttrMultiProcessorCount, all.multiProcessorCount},
      {cudaDevAttrL2CacheSize, all.l2CacheSize},
      {cudaDevAttrMaxThreadsPerMultiProcessor, all.maxThreadsPerMultiProcessor}};
  if (value == nullptr || !known.contains(attribute)) return cuda::fail(cudaErrorInvalidValue);
  *value = known.at(attribute);
  return cudaSuccess;
}

cudaError_t cudaDeviceSynchronize() { return call(aclrtSynchronizeDevice); }

cudaError_t cudaDeviceReset() {
  return call([] {
    return api_call("cudaDeviceReset", [](Runtime& runtime) {
      DeviceState& device = runtime.current_context()->device;
      runtime.close_device(device);
      this_thread().context = runtime.default_context(device)->handle;
    });
  });
}

cudaError_t cudaStreamCreate(cudaStream_t* stream) {
  return cudaStreamCreateWithFlags(stream, cudaStreamDefault);
}

cudaError_t cudaStreamCreateWithFlags(cudaStream_t* stream, unsigned flags) {
  return call([&] {
    return api_call("cudaStreamCreate", [&](Runtime& runtime) {
      require_pointers(stream);
      require_in_range(flags <= cudaStreamNonBlocking, "unknown flag");
      const auto created = runtime.create_stream(runtime.current_context());
      created->follows_default_stream = flags == cudaStreamDefault;
      *stream = static_cast<cudaStream_t>(created->handle);
    });
  });
}

cudaError_t cudaStreamDestroy(cudaStream_t stream) {
  return call([&] { return aclrtDestroyStream(stream); }, cudaErrorInvalidResourceHandle);
}

cudaError_t cudaStreamSynchronize(cudaStream_t stream) {
  const auto synchronize = [&] { return aclrtSynchronizeStream(stream); };
  return stream == nullptr ? call_on(stream, synchronize) : call(synchronize);
}

cudaError_t cudaStreamQuery(cudaStream_t stream) {
  aclrtStreamStatus status{};
  const cudaError_t error = call([&] { return aclrtStreamQuery(stream, &status); });
  return readiness(error, status == ACL_STREAM_STATUS_COMPLETE);
}

cudaError_t cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t event, unsigned /*flags*/) {
  return call_on(stream, [&] { return aclrtStreamWaitEvent(stream, event); });
}

cudaError_t cudaLaunchHostFunc(cudaStream_t stream, cudaHostFn_t function, void* data) {
  return call_on(stream, [&] { return aclrtLaunchHostFunc(stream, function, data); });
}

cudaError_t cudaEventCreate(cudaEvent_t* event) { return cudaEventCreateWithFlags(event, cudaEventDefault); }

cudaError_t cudaEventCreateWithFlags(cudaEvent_t* event, unsigned flags) {
  const uint32_t kinds = ACL_EVENT_SYNC | ((flags & cudaEventDisableTiming) != 0 ? 0 : ACL_EVENT_TIME_LINE);
  return call([&] { return aclrtCreateEventExWithFlag(reinterpret_cast<aclrtEvent*>(event), kinds); });
}

cudaError_t cudaEventDestroy(cudaEvent_t event) {
  return call([&] { return aclrtDestroyEvent(event); }, cudaErrorInvalidResourceHandle);
}

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream) {
  return call_on(stream, [&] { return aclrtRecordEvent(event, stream); });
}

cudaError_t cudaEventSynchronize(cudaEvent_t event) {
  return call([&] { return aclrtSynchronizeEvent(event); });
}

cudaError_t cudaEventQuery(cudaEvent_t event) {
  aclrtEventRecordedStatus status{};
  const cudaError_t error = call([&] { return aclrtQueryEventStatus(event, &status); });
  return readiness(error, status == ACL_EVENT_RECORDED_STATUS_COMPLETE);
}

cudaError_t cudaEventElapsedTime(float* milliseconds, cudaEvent_t start, cudaEvent_t end) {
  return call([&] { return aclrtEventElapsedTime(milliseconds, start, end); });
}

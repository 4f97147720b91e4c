#include "runtime/cuda/call.h"

namespace ascsim::cuda {
namespace {

using namespace acl;

thread_local cudaError_t last_error = cudaSuccess;

cudaError_t translate(aclError code, cudaError_t invalid) {
  switch (code) {
    case ACL_SUCCESS: return cudaSuccess;
    case ACL_ERROR_INVALID_PARAM:
    case ACL_ERROR_RT_PARAM_INVALID: return invalid;
    case ACL_ERROR_RT_MEMORY_ALLOCATION: return cudaErrorMemoryAllocation;
    case ACL_ERROR_RT_INVALID_DEVICEID: return cudaErrorInvalidDevice;
    case ACL_ERROR_RT_INVALID_HANDLE:
    case ACL_ERROR_RT_STREAM_CONTEXT: return cudaErrorInvalidResourceHandle;
    case ACL_ERROR_RT_EVENT_TIMESTAMP_INVALID: return cudaErrorNotReady;
    case ACL_ERROR_RT_VECTOR_CORE_EXCEPTION: return cudaErrorIllegalAddress;
    case ACL_ERROR_RT_VECTOR_CORE_TIMEOUT: return cudaErrorLaunchTimeout;
    case ACL_ERROR_API_NOT_SUPPORT:
    case ACL_ERROR_RT_FEATURE_NOT_SUPPORT: return cudaErrorNotSupported;
    default: return cudaErrorUnknown;
  }
}

// Neither the marker nor the wait is a call of the program's, so they take no host time.
void wait_for(Stream& earlier, Stream& later) {
  if (earlier.pending() == 0) return later.follow(earlier);
  const auto handoff = std::make_shared<checker::Handoff>();
  auto reached = std::make_shared<Signal>();
  earlier.push(std::make_shared<const Command>(
      Command{.name = "the default stream's order",
              .on_end = [reached](Stream&, const Refusal&) { reached->raise(Simulation::now()); },
              .gives = handoff}));
  later.push(std::make_shared<const Command>(
      Command{.name = "the default stream's order",
              .signal = [reached = std::move(reached)](Stream&) { return reached; },
              .takes = handoff}));
}

}  // namespace

cudaError_t fail(cudaError_t error) { return last_error = error; }

cudaError_t call(const std::function<aclError()>& body, cudaError_t invalid) {
  aclError code = api_call("CUDA start-up", Cost::none, [](Runtime& runtime) {
    if (!runtime.default_device) runtime.default_device = 0;
    // A fault in a kernel spoils everything after it, until cudaDeviceReset.
    runtime.current_context()->stop_on_failure = true;
  });
  if (code == ACL_SUCCESS) code = body();
  return code == ACL_SUCCESS ? cudaSuccess : fail(translate(code, invalid));
}

cudaError_t call_on(cudaStream_t stream, const std::function<aclError()>& body) {
  return call([&] {
    const aclError code = api_call("CUDA stream", Cost::none,
                                   [&](Runtime& runtime) { order_with_default_stream(runtime, stream); });
    return code == ACL_SUCCESS ? body() : code;
  });
}

void order_with_default_stream(Runtime& runtime, aclrtStream handle) {
  const std::shared_ptr<Stream> stream = runtime.own_stream(handle);
  const auto& all = stream->context->streams;
  if (stream->follows_default_stream) return wait_for(*all.front(), *stream);
  if (stream != all.front()) return;
  for (const auto& other : all) {
    if (other->follows_default_stream) wait_for(*other, *stream);
  }
}

}  // namespace ascsim::cuda

cudaError_t cudaPeekAtLastError() { return ascsim::cuda::last_error; }

cudaError_t cudaGetLastError() { return std::exchange(ascsim::cuda::last_error, cudaSuccess); }

const char* cudaGetErrorName(cudaError_t error) {
#define ASCSIM_NAME(name, value, text) \
  case name: return #name;
  switch (error) { ASCSIM_CUDA_ERRORS(ASCSIM_NAME) }
  return "unrecognized error code";
}

const char* cudaGetErrorString(cudaError_t error) {
#define ASCSIM_TEXT(name, value, text) \
  case name: return text;
  switch (error) { ASCSIM_CUDA_ERRORS(ASCSIM_TEXT) }
  return "unrecognized error code";
}

#pragma once

#include "ascsim/cuda_calls.h"
#include "runtime/acl/call.h"

// What CUDA's calls add to ACL's: starting up unasked, their own error codes, and the default stream's
// ordering.
namespace ascsim::cuda {

// Runs the ACL calls in `body` and notes the error. `invalid` is what a bad argument is called here.
cudaError_t call(const std::function<aclError()>& body, cudaError_t invalid = cudaErrorInvalidValue);
// The same for calls that queue work on a stream, or wait for it.
cudaError_t call_on(cudaStream_t stream, const std::function<aclError()>& body);
// Makes it the calling thread's last error.
cudaError_t fail(cudaError_t error);

// What is queued next on the default stream waits for the other streams, and the other way round. Streams
// created as non-blocking take no part.
void order_with_default_stream(acl::Runtime& runtime, aclrtStream handle);

}  // namespace ascsim::cuda

#include <algorithm>
#include <cstring>

#include "runtime/acl/call.h"
#include "runtime/acl/model.h"

using namespace ascsim;
using namespace ascsim::acl;

namespace {

constexpr uint32_t kLowestPriority = 7;
// Work goes on while a stream is torn down, and programs rely on a short kernel ending in that time.
constexpr Time kTeardownTime = std::chrono::milliseconds{1};

void create(Runtime& runtime, aclrtStream* handle, uint32_t priority, uint32_t flags) {
  require_pointers(handle);
  const auto stream = runtime.create_stream(runtime.current_context());
  stream->priority = std::min(priority, kLowestPriority);
  stream->flags = flags;
  if ((flags & ACL_STREAM_PERSISTENT) != 0) stream->track = std::make_shared<Track>();
  *handle = stream->handle;
  runtime.callbacks.announce(stream->handle, ACL_RT_STREAM_STATE_CREATE_POST);
}

aclError destroy(const char* name, aclrtStream handle, bool wait) {
  return api_call(name, [&](Runtime& runtime) {
    const auto stream = runtime.streams.get(handle);
    require_in_range(stream != stream->context->streams.front(),
                     "the default stream goes only with its context");
    runtime.callbacks.announce(handle, ACL_RT_STREAM_STATE_DESTROY_PRE);
    runtime.drain({stream}, wait ? kNever : kTeardownTime);
    runtime.destroy_stream(stream);
  });
}

template <typename Field>
void set_option(Field& field, const void* value, size_t size) {
  require(size >= std::min(sizeof field, sizeof(uint32_t)), ACL_ERROR_INVALID_PARAM,
          "the value is too short");
  field = {};
  std::memcpy(static_cast<void*>(&field), value, std::min(size, sizeof field));
}

}  // namespace

aclError aclrtCreateStream(aclrtStream* stream) {
  return api_call(__func__, [&](Runtime& runtime) { create(runtime, stream, 0, 0); });
}

aclError aclrtCreateStreamWithConfig(aclrtStream* stream, uint32_t priority, uint32_t flag) {
  return api_call(__func__, [&](Runtime& runtime) { create(runtime, stream, priority, flag); });
}

aclError aclrtCreateStreamV2(aclrtStream* stream, const aclrtStreamConfigHandle* handle) {
  return api_call(__func__, [&](Runtime& runtime) {
    require_pointers(handle);
    create(runtime, stream, handle->priority, handle->flag);
  });
}

aclError aclrtDestroyStream(aclrtStream stream) { return destroy(__func__, stream, true); }

aclError aclrtDestroyStreamForce(aclrtStream stream) { return destroy(__func__, stream, false); }

aclError aclrtSynchronizeStream(aclrtStream stream) {
  return api_call(__func__, [&](Runtime& runtime) { runtime.synchronize({runtime.stream(stream)}); });
}

aclError aclrtSynchronizeStreamWithTimeout(aclrtStream stream, int32_t timeout) {
  return api_call(__func__, [&](Runtime& runtime) {
    runtime.synchronize({runtime.stream(stream)}, wait_limit(timeout));
  });
}

aclError aclrtStreamQuery(aclrtStream stream, aclrtStreamStatus* status) {
  return api_call(__func__, [&](Runtime& runtime) {
    require_pointers(status);
    const auto queried = runtime.stream(stream);
    require_not_capturing(*queried);
    *status = queried->pending() == 0 ? ACL_STREAM_STATUS_COMPLETE : ACL_STREAM_STATUS_NOT_READY;
    if (queried->pending() > 0) return runtime.timeline.note_fruitless_query();
    runtime.host_waits.found_done(Simulation::now());
    queried->host_has_waited();
  });
}

aclError aclrtSetStreamFailureMode(aclrtStream stream, uint64_t mode) {
  return api_call(__func__, [&](Runtime& runtime) {
    const auto target = runtime.stream(stream);
    require_in_range(mode <= ACL_STOP_ON_FAILURE, "unknown failure mode");
    require_in_range(!target->has_failure_mode, "a stream's failure mode can be set only once");
    target->has_failure_mode = true;
    if (mode == ACL_STOP_ON_FAILURE) target->context->stop_on_failure = true;
  });
}

aclError aclrtStreamAbort(aclrtStream stream) {
  return api_call(__func__, [&](Runtime& runtime) {
    runtime.stream(stream)->abort({ACL_ERROR_RT_STREAM_ABORT, "the stream was aborted"});
  });
}

aclError aclrtStreamStop(aclrtStream stream) {
  return api_call(__func__, [&](Runtime& runtime) { runtime.streams.get(stream)->stop(); });
}

aclError aclrtStreamGetId(aclrtStream stream, int32_t* streamId) {
  return api_call(__func__, [&](Runtime& runtime) { pointee(streamId) = runtime.stream(stream)->id; });
}

aclError aclrtStreamGetFlags(aclrtStream stream, uint32_t* flags) {
  return api_call(__func__, [&](Runtime& runtime) { pointee(flags) = runtime.stream(stream)->flags; });
}

aclError aclrtStreamGetPriority(aclrtStream stream, uint32_t* priority) {
  return api_call(__func__, [&](Runtime& runtime) { pointee(priority) = runtime.stream(stream)->priority; });
}

aclError aclrtDeviceGetStreamPriorityRange(int32_t* leastPriority, int32_t* greatestPriority) {
  return api_call(__func__, [&](Runtime&) {
    if (leastPriority != nullptr) *leastPriority = kLowestPriority;
    if (greatestPriority != nullptr) *greatestPriority = 0;
  });
}

aclError aclrtRegStreamStateCallback(const char* regName, aclrtStreamStateCallback callback, void* args) {
  return api_call(__func__, [&](Runtime& runtime) {
    require_pointers(regName);
    runtime.callbacks.stream_state_callbacks.erase(regName);
    if (callback != nullptr) runtime.callbacks.stream_state_callbacks[regName] = {callback, args};
  });
}

aclrtStreamConfigHandle* aclrtCreateStreamConfigHandle() {
  return new (std::nothrow) aclrtStreamConfigHandle{};
}

aclError aclrtSetStreamConfigOpt(aclrtStreamConfigHandle* handle, aclrtStreamConfigAttr attr,
                                 const void* attrValue, size_t valueSize) {
  return api_call(__func__, [&](Runtime&) {
    require_pointers(handle, attrValue);
    switch (attr) {
      case ACL_RT_STREAM_WORK_ADDR_PTR: return set_option(handle->workptr, attrValue, valueSize);
      case ACL_RT_STREAM_WORK_SIZE: return set_option(handle->workSize, attrValue, valueSize);
      case ACL_RT_STREAM_FLAG: return set_option(handle->flag, attrValue, valueSize);
      case ACL_RT_STREAM_PRIORITY: return set_option(handle->priority, attrValue, valueSize);
    }
    refuse(ACL_ERROR_INVALID_PARAM, "unknown attribute");
  });
}

aclError aclrtDestroyStreamConfigHandle(aclrtStreamConfigHandle* handle) {
  return api_call(__func__, [&](Runtime&) { delete &pointee(handle); });
}

#include "runtime/acl/buffer.h"
#include "runtime/acl/call.h"
#include "runtime/checker/checker.h"

// Allocating, registering and asking about memory.
using namespace ascsim;
using namespace ascsim::acl;

namespace {

constexpr Bytes kSizeStep = 32;
constexpr Bytes kLargestOnNormalPages = kMiB;
constexpr Bytes kHugePage = 2 * kMiB;

Bytes checked_size(std::uint64_t size) {
  require(size > 0, ACL_ERROR_INVALID_PARAM, "the size is 0");
  require(size < kMaxExtent, ACL_ERROR_RT_MEMORY_ALLOCATION, "the size is larger than any memory");
  return static_cast<Bytes>(size);
}

aclError allocate(CallName name, void** pointer, size_t size, bool with_slack) {
  return api_call(name, [&](Runtime& runtime) {
    require_pointers(pointer);
    const Bytes bytes =
        round_up(checked_size(size), kSizeStep) + (with_slack ? runtime.chip.features.malloc_slack : 0);
    DeviceState& device = runtime.current_context()->device;
    DeviceMemory& memory = device.hardware.memory();
    const std::optional<Address> address = memory.allocate(bytes, bytes - checked_size(size));
    if (!address) {
      refuse(ACL_ERROR_RT_MEMORY_ALLOCATION,
             "no room for " + std::to_string(size) + " bytes on the device, or on the host behind it; " +
                 std::to_string(memory.used()) + " of " + std::to_string(memory.capacity()) + " are in use");
    }
    device.allocations[*address] = checked_size(size);
    *pointer = memory.pointer(*address);
    if (runtime.checker)
      runtime.checker->on_allocate(*pointer, checked_size(size), bytes, /*on_host=*/false, name.site);
  });
}

void release(Runtime& runtime, void* pointer) {
  require_pointers(pointer);
  const std::optional<int> index = DeviceMemory::device_of(pointer);
  if (!index) {
    return require_in_range(runtime.host_memory.release(pointer, HostMemory::Kind::managed),
                            "the pointer is not to device memory");
  }
  DeviceState& device = runtime.device(*index);
  const Address address = device.hardware.memory().address_of(pointer);
  require_in_range(device.hardware.memory().release(address), "no allocation starts at this address");
  device.allocations.erase(address);
  if (runtime.checker) runtime.checker->on_free(pointer, this_thread().call.site);
}

}  // namespace

aclError aclrtMalloc(void** devPtr, size_t size, aclrtMemMallocPolicy /*policy*/) {
  return allocate(__func__, devPtr, size, true);
}

aclError aclrtMallocAlign32(void** devPtr, size_t size, aclrtMemMallocPolicy /*policy*/) {
  return allocate(__func__, devPtr, size, false);
}

aclError aclrtMallocCached(void** devPtr, size_t size, aclrtMemMallocPolicy /*policy*/) {
  return allocate(__func__, devPtr, size, true);
}

aclError aclrtFree(void* devPtr) {
  return api_call(__func__, [&](Runtime& runtime) { release(runtime, devPtr); });
}

aclError aclrtFreeWithDevSync(void* devPtr) {
  return api_call(__func__, [&](Runtime& runtime) {
    require_pointers(devPtr);
    runtime.drain(runtime.current_context()->streams);
    release(runtime, devPtr);
  });
}

aclError aclrtMallocHost(void** hostPtr, size_t size) {
  return api_call(__func__, [&](Runtime& runtime) {
    require_pointers(hostPtr);
    *hostPtr = runtime.host_memory.allocate(checked_size(size), HostMemory::Kind::pinned);
    if (runtime.checker)
      runtime.checker->on_allocate(*hostPtr, checked_size(size), checked_size(size), /*on_host=*/true,
                                   this_thread().call.site);
  });
}

aclError aclrtFreeHost(void* hostPtr) {
  return api_call(__func__, [&](Runtime& runtime) {
    require_pointers(hostPtr);
    require_in_range(runtime.host_memory.release(hostPtr, HostMemory::Kind::pinned),
                     "the pointer is not from aclrtMallocHost");
    if (runtime.checker) runtime.checker->on_free(hostPtr, this_thread().call.site);
  });
}

aclError aclrtMemAllocManaged(void** ptr, uint64_t size, uint32_t flag) {
  return api_call(__func__, [&](Runtime& runtime) {
    require_pointers(ptr);
    require(flag == ACL_RT_MEM_ATTACH_GLOBAL, ACL_ERROR_INVALID_PARAM,
            "the flag must be ACL_RT_MEM_ATTACH_GLOBAL");
    *ptr = runtime.host_memory.allocate(checked_size(size), HostMemory::Kind::managed);
  });
}

aclError aclrtHostRegisterV2(void* ptr, uint64_t size, uint32_t flag) {
  return api_call(__func__, [&](Runtime& runtime) {
    require_pointers(ptr);
    require_in_range(!DeviceMemory::device_of(ptr), "the pointer is to device memory");
    const bool mapped = (flag & ACL_HOST_REG_MAPPED) != 0;
    require(!mapped || reinterpret_cast<std::uintptr_t>(ptr) % HostMemory::kPage == 0,
            ACL_ERROR_RT_ADDR_UNALIGNED, "mapped memory must start on a 4 KiB boundary");
    runtime.host_memory.register_range(ptr, checked_size(size),
                                       mapped ? HostMemory::Kind::mapped : HostMemory::Kind::registered);
  });
}

aclError aclrtHostGetDevicePointer(void* pHost, void** pDevice, uint32_t flag) {
  return api_call(__func__, [&](Runtime& runtime) {
    require_pointers(pHost, pDevice);
    require(flag == 0, ACL_ERROR_INVALID_PARAM, "the flag must be 0");
    require_in_range(runtime.host_memory.is_mapped(pHost, 1), "the memory is not registered as mapped");
    *pDevice = pHost;
  });
}

aclError aclrtHostUnregister(void* ptr) {
  return api_call(__func__, [&](Runtime& runtime) {
    require_pointers(ptr);
    runtime.host_memory.unregister_range(ptr);
  });
}

aclError aclrtPointerGetAttributes(const void* ptr, aclrtPtrAttributes* attributes) {
  return api_call(__func__, [&](Runtime& runtime) {
    require_pointers(ptr, attributes);
    *attributes = {.location = {0, ACL_MEM_LOCATION_TYPE_UNREGISTERED}};
    if (const std::optional<int> index = DeviceMemory::device_of(ptr)) {
      const DeviceMemory& memory = runtime.device(*index).hardware.memory();
      const DeviceMemory::Allocation* allocation = memory.find(memory.address_of(ptr));
      if (allocation == nullptr) return;
      attributes->location = {static_cast<uint32_t>(*index), ACL_MEM_LOCATION_TYPE_DEVICE};
      const Bytes size = allocation->size - allocation->padding;
      attributes->pageSize = size > kLargestOnNormalPages ? kHugePage : HostMemory::kPage;
    } else if (const HostMemory::Range* range = runtime.host_memory.find(ptr)) {
      attributes->location.type = range->kind == HostMemory::Kind::managed ? ACL_MEM_LOCATION_TYPE_MANAGED
                                                                           : ACL_MEM_LOCATION_TYPE_HOST;
      attributes->pageSize = HostMemory::kPage;
    }
  });
}

aclError aclrtGetMemInfo(aclrtMemAttr /*attr*/, size_t* free, size_t* total) {
  return api_call(__func__, [&](Runtime& runtime) {
    require_pointers(free, total);
    const DeviceMemory& memory = runtime.current_context()->device.hardware.memory();
    *total = memory.capacity();
    *free = memory.capacity() - memory.used();
  });
}

aclError aclrtDeviceCanAccessPeer(int32_t* canAccessPeer, int32_t deviceId, int32_t peerDeviceId) {
  return api_call(__func__, [&](Runtime& runtime) {
    require_pointers(canAccessPeer);
    require(&runtime.device(deviceId) != &runtime.device(peerDeviceId), ACL_ERROR_INVALID_PARAM,
            "a device is not its own peer");
    *canAccessPeer = 1;
  });
}

aclError aclrtDeviceEnablePeerAccess(int32_t peerDeviceId, uint32_t flags) {
  return api_call(__func__, [&](Runtime& runtime) {
    require(flags == 0, ACL_ERROR_INVALID_PARAM, "the flags must be 0");
    DeviceState& device = runtime.current_context()->device;
    require(&device != &runtime.device(peerDeviceId), ACL_ERROR_INVALID_PARAM,
            "a device is not its own peer");
    device.peers.insert(peerDeviceId);
  });
}

aclError aclrtDeviceDisablePeerAccess(int32_t peerDeviceId) {
  return api_call(__func__, [&](Runtime& runtime) {
    runtime.current_context()->device.peers.erase(runtime.device(peerDeviceId).index);
  });
}

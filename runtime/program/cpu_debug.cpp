// The CPU debug interface, on top of ACL.
#include <cstdlib>

#include "acl/acl.h"
#include "runtime/session.h"
#include "tikicpulib.h"

namespace ascsim {
namespace {

KernelType kernel_type = KernelType::mixed_1_2;

void use_a_device() {
  aclrtContext context = nullptr;
  if (aclrtGetCurrentContext(&context) != ACL_SUCCESS) aclrtSetDevice(0);
}

void fail_at_exit(int status, void* /*unused*/) {
  if (status == 0) std::exit(1);
}

}  // namespace

void run_and_wait(const char* name, uint32_t blocks, void (*entry)(const void*), const void* arguments,
                  size_t size) {
  use_a_device();
  if (launch({name, kernel_type, entry}, blocks, nullptr, arguments, size) == ACL_SUCCESS &&
      aclrtSynchronizeStream(nullptr) == ACL_SUCCESS)
    return;
  // ICPU_RUN_KF has no result, so only the exit status can tell of the failure.
  [[maybe_unused]] static const int registered = on_exit(fail_at_exit, nullptr);
}

}  // namespace ascsim

void* AscendC::GmAlloc(size_t size) {
  ascsim::use_a_device();
  void* pointer = nullptr;
  aclrtMalloc(&pointer, size > 0 ? size : 1, ACL_MEM_MALLOC_HUGE_FIRST);
  // The host reads and writes this memory directly.
  return pointer != nullptr ? ascsim::Session::supply(pointer, static_cast<ascsim::Bytes>(size)) : nullptr;
}

void AscendC::GmFree(void* pointer) { aclrtFree(pointer); }

void AscendC::SetKernelMode(KernelMode mode) {
  using ascsim::KernelType;
  constexpr KernelType kTypes[] = {KernelType::mixed_1_2, KernelType::cube, KernelType::vector,
                                   KernelType::mixed_1_1};
  ascsim::kernel_type = kTypes[static_cast<int>(mode)];
}

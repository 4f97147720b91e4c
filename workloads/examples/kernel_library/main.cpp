// Times a scalar kernel with std::chrono, which under ascsim reads simulated time.
#include <chrono>
#include <cstdio>
#include <vector>

#include "acl/acl.h"
#include "aclrtlaunch_strided_sum.h"

int main() {
  constexpr int32_t kLoads = 4096;
  const std::vector<int32_t> ones(kLoads * 16, 1);
  const size_t bytes = ones.size() * sizeof(int32_t);

  aclInit(nullptr);
  aclrtSetDevice(0);
  void *numbers = nullptr, *total = nullptr;
  aclrtMalloc(&numbers, bytes, ACL_MEM_MALLOC_HUGE_FIRST);
  aclrtMalloc(&total, sizeof(int32_t), ACL_MEM_MALLOC_HUGE_FIRST);
  aclrtMemcpy(numbers, bytes, ones.data(), bytes, ACL_MEMCPY_HOST_TO_DEVICE);

  bool right = true;
  const auto measure = [&](const char* label, const auto& launch) {
    aclrtMemset(total, sizeof(int32_t), 0, sizeof(int32_t));
    const auto start = std::chrono::steady_clock::now();
    right = launch() == ACL_SUCCESS && aclrtSynchronizeDevice() == ACL_SUCCESS && right;
    const std::chrono::duration<double, std::micro> took = std::chrono::steady_clock::now() - start;
    int32_t sum = 0;
    aclrtMemcpy(&sum, sizeof sum, total, sizeof sum, ACL_MEMCPY_DEVICE_TO_HOST);
    right = right && sum == kLoads;
    std::printf("%s on %s: %.0f us\n", label, aclrtGetSocName(), took.count());
  };
  measure("stride 1", [&] { return ACLRT_LAUNCH_KERNEL(strided_sum)(1, nullptr, numbers, 1, total); });

  aclrtBinHandle binary = nullptr;
  aclrtFuncHandle function = nullptr;
  aclrtArgsHandle arguments = nullptr;
  aclrtParamHandle parameter = nullptr;
  uint32_t stride = 16;
  aclrtBinaryLoadFromFile(LOADABLE, nullptr, &binary);
  aclrtBinaryGetFunction(binary, "strided_sum", &function);
  aclrtKernelArgsInit(function, &arguments);
  aclrtKernelArgsAppend(arguments, &numbers, sizeof numbers, &parameter);
  aclrtKernelArgsAppend(arguments, &stride, sizeof stride, &parameter);
  aclrtKernelArgsAppend(arguments, &total, sizeof total, &parameter);
  aclrtKernelArgsFinalize(arguments);
  measure("stride 16",
          [&] { return aclrtLaunchKernelWithConfig(function, 1, nullptr, nullptr, arguments, nullptr); });

  aclrtBinaryUnLoad(binary);
  aclrtResetDevice(0);
  aclFinalize();
  std::puts(right ? "PASS" : "FAIL");
  return right ? 0 : 1;
}

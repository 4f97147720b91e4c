// Each block fills its part of an array with its own number. Plain g++ compiles this, with no driver.
#include <cstdio>

#include "kernel_operator.h"
#include "tikicpulib.h"

constexpr int32_t kBlocks = 4;
constexpr int32_t kPerBlock = 256;

extern "C" __global__ __aicore__ void fill(GM_ADDR output) {
  using namespace AscendC;
  GlobalTensor<int32_t> part;
  part.SetGlobalBuffer(reinterpret_cast<__gm__ int32_t*>(output) + GetBlockIdx() * kPerBlock);
  const LocalTensor<int32_t> values = LocalMemAllocator<>().Alloc<int32_t, kPerBlock>();
  Duplicate(values, GetBlockIdx(), kPerBlock);
  PipeBarrier<PIPE_ALL>();
  DataCopy(part, values, kPerBlock);
}

int main() {
  auto* output = static_cast<int32_t*>(AscendC::GmAlloc(kBlocks * kPerBlock * sizeof(int32_t)));
  AscendC::SetKernelMode(KernelMode::AIV_MODE);
  ICPU_RUN_KF(fill, kBlocks, reinterpret_cast<uint8_t*>(output));
  bool right = true;
  for (int32_t i = 0; i < kBlocks * kPerBlock; ++i) right = right && output[i] == i / kPerBlock;
  AscendC::GmFree(output);
  std::puts(right ? "PASS" : "FAIL");
  return right ? 0 : 1;
}

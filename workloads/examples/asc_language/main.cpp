#include <cstdio>

#include "acl/acl.h"

void launch_squared_product(void* inputs, void* output);

constexpr int kSide = 32;

int element(int matrix, int row, int column) { return (row * (3 + matrix) + column) % 7 - 3; }

int main() {
  aclFloat16 inputs[2][kSide][kSide];
  float output[kSide][kSide];
  for (int i = 0; i < 2 * kSide * kSide; ++i) {
    const int matrix = i / (kSide * kSide), row = i / kSide % kSide, column = i % kSide;
    inputs[matrix][row][column] = aclFloatToFloat16(static_cast<float>(element(matrix, row, column)));
  }

  aclInit(nullptr);
  aclrtSetDevice(0);
  void *device_inputs = nullptr, *device_output = nullptr;
  aclrtMalloc(&device_inputs, sizeof inputs, ACL_MEM_MALLOC_HUGE_FIRST);
  aclrtMalloc(&device_output, sizeof output, ACL_MEM_MALLOC_HUGE_FIRST);
  aclrtMemcpy(device_inputs, sizeof inputs, inputs, sizeof inputs, ACL_MEMCPY_HOST_TO_DEVICE);
  launch_squared_product(device_inputs, device_output);
  bool right = aclrtSynchronizeDevice() == ACL_SUCCESS;
  aclrtMemcpy(output, sizeof output, device_output, sizeof output, ACL_MEMCPY_DEVICE_TO_HOST);
  aclrtResetDevice(0);
  aclFinalize();

  for (int i = 0; i < kSide * kSide; ++i) {
    int sum = 0;
    for (int k = 0; k < kSide; ++k) sum += element(0, i / kSide, k) * element(1, i % kSide, k);
    right = right && output[i / kSide][i % kSide] == static_cast<float>(sum * sum);
  }
  std::puts(right ? "PASS" : "FAIL");
  return right ? 0 : 1;
}

// The first CUDA program: ten threads add ten numbers.
#include <cuda_runtime.h>

#include <cstdio>

__global__ void add(const int* a, const int* b, int* sum) {
  const unsigned i = threadIdx.x;
  sum[i] = a[i] + b[i];
}

int main() {
  constexpr int kCount = 10;
  int a[kCount], b[kCount], sum[kCount];
  for (int i = 0; i < kCount; ++i) {
    a[i] = i;
    b[i] = i * i;
  }

  int *device_a, *device_b, *device_sum;
  cudaMalloc(&device_a, sizeof a);
  cudaMalloc(&device_b, sizeof b);
  cudaMalloc(&device_sum, sizeof sum);
  cudaMemcpy(device_a, a, sizeof a, cudaMemcpyHostToDevice);
  cudaMemcpy(device_b, b, sizeof b, cudaMemcpyHostToDevice);

  add<<<1, kCount>>>(device_a, device_b, device_sum);
  cudaMemcpy(sum, device_sum, sizeof sum, cudaMemcpyDeviceToHost);

  if (const cudaError_t error = cudaGetLastError()) {
    std::fprintf(stderr, "%s\n", cudaGetErrorString(error));
    return 1;
  }
  for (int i = 0; i < kCount; ++i) std::printf("%d + %d = %d\n", a[i], b[i], sum[i]);
  cudaFree(device_a);
  cudaFree(device_b);
  cudaFree(device_sum);
}

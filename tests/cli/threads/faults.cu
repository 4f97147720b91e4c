// Makes the mistake that its argument names, and prints the error that comes back.
#include <string>

#include "acl/acl.h"

__global__ void fill(int* out, size_t offset) {
  if (blockIdx.x == 2 && threadIdx.x == 5) out[offset] = 1;
}

__global__ void hoard(int* out) {
  __shared__ int all[64 * 1024];
  all[threadIdx.x] = out[0];
}

__global__ void insist(int limit) {
  printf("thread %u\n", threadIdx.x);
  assert(threadIdx.x < limit);
}

__device__ int descend(int depth) { return depth < 0 ? 0 : descend(depth + 1) % 7 + descend(depth + 2); }
__global__ void recurse(int* out, int depth) { *out = descend(depth); }

int of_the_host;
__managed__ int of_both;
__constant__ const int kTable[2] = {3, 4};

__global__ void look_up(int* out, const int* table) { *out = table[threadIdx.x]; }

__global__ void take_turns(int* out) {
  static int next;
  *out = atomicAdd(&next, 1);
}

int main(int, char** arguments) {
  const std::string mistake = arguments[1];
  int* device;
  cudaMalloc(&device, sizeof(int));
  if (mistake == "none") fill<<<3, 32>>>(device, 0);
  if (mistake == "wild") fill<<<3, 32>>>(device, 1 << 30);
  if (mistake == "host") fill<<<3, 32>>>(new int, 0);
  if (mistake == "global") fill<<<3, 32>>>(&of_the_host, 0);
  if (mistake == "managed") take_turns<<<3, 32>>>(&of_both);
  if (mistake == "constant") {
    void* table;
    cudaGetSymbolAddress(&table, kTable);
    look_up<<<1, 2>>>(device, (const int*)table);
  }
  if (mistake == "polled") {
    volatile int* word;
    cudaMallocHost((void**)&word, sizeof(int));
    *word = 0;
    fill<<<3, 32>>>((int*)word, 0);
    while (*word == 0) continue;
  }
  if (mistake == "handle")
    printf("%d\n", aclrtLaunchKernel((void*)hoard, 1, &device, sizeof device, nullptr));
  if (mistake == "threads") fill<<<3, dim3(64, 64)>>>(device, 0);
  if (mistake == "shared") hoard<<<1, 32>>>(device);
  if (mistake == "assert") insist<<<1, 2>>>(1);
  if (mistake == "stack") recurse<<<1, 1>>>(device, 0);
  const cudaError_t launched = cudaGetLastError();
  const cudaError_t ran = cudaDeviceSynchronize();
  const cudaError_t later = cudaMemset(device, 0, 4);
  cudaDeviceReset();
  printf("%s %s %s %s\n", cudaGetErrorName(launched), cudaGetErrorName(ran), cudaGetErrorName(later),
         cudaGetErrorName(cudaMalloc(&device, 4)));
}

// The kernels of a first CUDA course, each against a plain loop.
#include <algorithm>
#include <numeric>
#include <vector>

#include "check.h"

using namespace std;

constexpr unsigned kAll = 0xffffffff;

template <typename T>
T* managed(int count, T (*value)(int) = [](int) { return T{}; }) {
  T* data;
  cudaMallocManaged(&data, count * sizeof(T));
  for (int i = 0; i < count; ++i) data[i] = value(i);
  return data;
}

int scrambled(int i) { return static_cast<int>(i * 2654435761U >> 24); }

__global__ void saxpy(int count, float a, const float* __restrict__ x, float* y) {
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < count; i += gridDim.x * blockDim.x)
    y[i] += a * x[i];
}

void test_saxpy() {
  // Threads go round their loop more often than one turn allows, and the last warp is partial.
  constexpr int kCount = 20001;
  float* x = managed<float>(kCount, [](int i) { return 1.0F * i; });
  float* y = managed<float>(kCount, [](int) { return 1.0F; });
  saxpy<<<2, 50>>>(kCount, 2, x, y);
  cudaDeviceSynchronize();
  CHECK(equal(x, x + kCount, y, [](float in, float out) { return out == 2 * in + 1; }));
}

__global__ void indices(uint3* out) {
  const unsigned block = (blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;
  const unsigned thread = (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
  out[block * 60 + thread] = make_uint3(block, thread, __shfl_sync(kAll, thread, 0));
}

void test_indices() {
  uint3* out = managed<uint3>(24 * 60);
  indices<<<dim3(2, 3, 4), dim3(3, 4, 5)>>>(out);
  cudaDeviceSynchronize();
  for (unsigned i = 0; i < 24 * 60; ++i)
    CHECK(out[i].x == i / 60 && out[i].y == i % 60 && out[i].z == i % 60 / 32 * 32);
}

extern __shared__ int partial[];

// The last steps count on a warp's lockstep.
__device__ void finish(volatile int* sums, unsigned i) {
  for (int half = 32; half > 0; half /= 2) sums[i] += sums[i + half];
}

__global__ void sum_in_tree(const int* in, int* total) {
  const unsigned i = threadIdx.x;
  partial[i] = in[blockIdx.x * blockDim.x + i];
  __syncthreads();
  for (unsigned half = blockDim.x / 2; half > 32; half /= 2) {
    if (i < half) partial[i] += partial[i + half];
    __syncthreads();
  }
  if (i < 32) finish(partial, i);
  if (i == 0) atomicAdd(total, partial[0]);
}

__global__ void sum_by_shuffles(const int* in, int* total) {
  int sum = in[blockIdx.x * blockDim.x + threadIdx.x];
  for (int distance = 16; distance > 0; distance /= 2) sum += __shfl_down_sync(kAll, sum, distance);
  if (threadIdx.x % warpSize == 0) atomicAdd(total, sum);
}

__global__ void histogram(const int* in, unsigned* bins) {
  __shared__ unsigned own[256], unused;
  own[threadIdx.x] = 0;
  __syncthreads();
  atomicAdd(&own[in[blockIdx.x * blockDim.x + threadIdx.x]], 1);
  __syncthreads();
  atomicAdd(&bins[threadIdx.x], own[threadIdx.x]);
}

void test_reductions() {
  constexpr int kBlocks = 100, kCount = kBlocks * 256;
  int* in = managed(kCount, scrambled);
  int* totals = managed<int>(2);
  unsigned* bins = managed<unsigned>(256);
  sum_in_tree<<<kBlocks, 256, 256 * sizeof(int)>>>(in, totals);
  sum_by_shuffles<<<kBlocks, 256>>>(in, totals + 1);
  histogram<<<kBlocks, 256>>>(in, bins);
  cudaDeviceSynchronize();
  CHECK(totals[0] == accumulate(in, in + kCount, 0));
  CHECK(totals[1] == totals[0]);
  for (int bin = 0; bin < 256; ++bin) CHECK(bins[bin] == count(in, in + kCount, bin));
}

template <int kTile>
__global__ void matmul(const int* a, const int* b, int* c, int side) {
  __shared__ int left[kTile][kTile];
  __shared__ int right[kTile][kTile];
  const int x = threadIdx.x, y = threadIdx.y, row = blockIdx.y * kTile + y, column = blockIdx.x * kTile + x;
  int sum = 0;
  for (int k = 0; k < side; k += kTile) {
    left[y][x] = a[row * side + k + x];
    right[y][x] = b[(k + y) * side + column];
    __syncthreads();
#pragma unroll
    for (int i = 0; i < kTile; ++i) sum += left[y][i] * right[i][x];
    __syncthreads();
  }
  c[row * side + column] = sum;
}

void test_matmul() {
  constexpr int kSide = 64;
  int* a = managed(2 * kSide * kSide, scrambled);
  int* b = a + kSide * kSide;
  int* c = managed<int>(kSide * kSide);
  matmul<16><<<dim3(4, 4), dim3(16, 16)>>>(a, b, c, kSide);
  cudaDeviceSynchronize();
  for (int i = 0; i < kSide * kSide; ++i) {
    int sum = 0;
    for (int k = 0; k < kSide; ++k) sum += a[i / kSide * kSide + k] * b[k * kSide + i % kSide];
    CHECK(c[i] == sum);
  }
}

__global__ void warp_calls(unsigned (*out)[8]) {
  const unsigned lane = threadIdx.x % 32;
  unsigned* own = out[threadIdx.x];
  own[0] = __shfl_up_sync(kAll, lane, 2, 16);
  own[1] = __shfl_xor_sync(kAll, lane, 5);
  own[2] = __ballot_sync(kAll, lane % 3 == 0);
  if (lane % 2 == 0) {
    own[3] = __activemask();
  } else {
    own[3] = __reduce_add_sync(0xaaaaaaaa, lane);
  }
  own[4] = __activemask();
  own[5] = __match_any_sync(kAll, lane / 8);
  if (threadIdx.x >= 60) return;
  own[6] = __syncthreads_count(lane < 5);
  own[7] = __syncthreads_and(lane < 31) + 2 * __syncthreads_or(threadIdx.x == 40);
}

void test_warp_calls() {
  auto* out = reinterpret_cast<unsigned (*)[8]>(managed<unsigned>(64 * 8));
  warp_calls<<<1, 64>>>(out);
  cudaDeviceSynchronize();
  for (unsigned i = 0; i < 60; ++i) {
    const unsigned lane = i % 32;
    const unsigned expected[] = {
        lane % 16 < 2 ? lane : lane - 2, lane ^ 5, 0x49249249, lane % 2 == 0 ? 0x55555555U : 256U, kAll,
        0xffU << lane / 8 * 8,           10,       2};
    CHECK(equal(expected, expected + 8, out[i]));
  }
}

struct Counters {
  int low, high, lock, guarded;
  unsigned ring, bits;
  unsigned long long wide;
  float real;
  half2 pair;
};

__global__ void update(Counters* counters) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  atomicMin(&counters->low, 5 - i);
  atomicMax(&counters->high, i);
  atomicInc(&counters->ring, 6);
  atomicXor(&counters->bits, i + 1);
  atomicAdd(&counters->wide, 1ULL << 32);
  atomicAdd(&counters->real, 0.5F);
  atomicAdd(&counters->pair, make_half2(1, 2));
  while (atomicCAS(&counters->lock, 0, 1) != 0) {
  }
  *const_cast<volatile int*>(&counters->guarded) += 1;
  __threadfence();
  atomicExch(&counters->lock, 0);
}

// Block 0 spins until the last thread of another block has written.
__global__ void hand_over(volatile int* flags) {
  if (blockIdx.x == 1 && threadIdx.x == 63) flags[0] = 7;
  while (flags[0] == 0) {
  }
  flags[1 + blockIdx.x] = flags[0];
}

void test_atomics() {
  Counters* counters = managed<Counters>(1);
  int* flags = managed<int>(3);
  update<<<2, 40>>>(counters);
  hand_over<<<2, 64>>>(flags);
  cudaDeviceSynchronize();
  CHECK(counters->low == -74 && counters->high == 79 && counters->ring == 80 % 7 && counters->bits == 80);
  CHECK(counters->wide == 80ULL << 32 && counters->real == 40 && counters->guarded == 80);
  CHECK(counters->pair.x == 80 && counters->pair.y == 160);
  CHECK(flags[1] == 7 && flags[2] == 7);
}

__constant__ float weights[2];
static __device__ int calls, first = 3;

__host__ __device__ float curve(float x) { return expf(-x) + rsqrtf(x) + max(x, 2) + min(sinf(x), cosf(x)); }

__global__ void calculate(float* out) {
  out[threadIdx.x] = weights[threadIdx.x % 2] * curve(threadIdx.x + 1.0F) + __popc(threadIdx.x) + first;
  atomicAdd(&calls, 1);
}

void test_symbols_and_math() {
  const float given[] = {2, -4};
  float* out = managed<float>(8);
  cudaMemcpyToSymbol(weights, given, sizeof given);
  calculate<<<1, 8>>>(out);
  int counted = 0;
  cudaMemcpyFromSymbol(&counted, calls, sizeof counted);
  CHECK(counted == 8);
  for (int i = 0; i < 8; ++i) CHECK(out[i] == given[i % 2] * curve(i + 1.0F) + __builtin_popcount(i) + 3);
  CHECK(cudaMemcpyToSymbol(weights, given, sizeof given, 4) == cudaErrorInvalidValue);
  cudaGetLastError();
}

// Writes `in + 1` after a delay.
__global__ void pass_on(const int* in, int* out, long long cycles) {
  for (const long long start = clock64(); clock64() - start < cycles;) {
  }
  *out = *in + 1;
}

void test_streams() {
  constexpr long long kLong = 165000;  // 100 us
  int* values = managed<int>(8);
  cudaStream_t ordinary, independent;
  cudaStreamCreate(&ordinary);
  cudaStreamCreateWithFlags(&independent, cudaStreamNonBlocking);
  cudaEvent_t start, end;
  cudaEventCreate(&start);
  cudaEventCreate(&end);

  cudaEventRecord(start);
  pass_on<<<1, 1, 0, ordinary>>>(values, values + 1, kLong);
  pass_on<<<1, 1>>>(values + 1, values + 2, kLong);
  pass_on<<<1, 1, 0, ordinary>>>(values + 2, values + 3, 0);
  pass_on<<<1, 1, 0, independent>>>(values, values + 4, 0);
  // That has waited for none of the others.
  cudaStreamSynchronize(independent);
  cudaEventRecord(end);
  CHECK(cudaEventQuery(end) == cudaErrorNotReady && cudaStreamQuery(ordinary) == cudaErrorNotReady);
  cudaStreamWaitEvent(independent, end);
  pass_on<<<1, 1, 0, independent>>>(values + 3, values + 5, 0);
  cudaStreamSynchronize(independent);
  CHECK(values[3] == 3 && values[4] == 1 && values[5] == 4);
  float milliseconds = 0;
  cudaEventElapsedTime(&milliseconds, start, end);
  CHECK(milliseconds > 0.2F && milliseconds < 0.22F);
}

void test_errors() {
  CHECK(cudaDeviceSynchronize() == cudaSuccess && cudaGetLastError() == cudaSuccess);
  void* pointer;
  int host = 0;
  CHECK(cudaMalloc(&pointer, size_t{1} << 50) == cudaErrorMemoryAllocation);
  CHECK(cudaPeekAtLastError() == cudaErrorMemoryAllocation &&
        cudaGetLastError() == cudaErrorMemoryAllocation);
  CHECK(cudaGetLastError() == cudaSuccess && cudaFree(nullptr) == cudaSuccess);
  CHECK(cudaMemcpy(&host, managed<int>(1), sizeof host, cudaMemcpyHostToDevice) == cudaErrorInvalidValue);
  CHECK(cudaSetDevice(99) == cudaErrorInvalidDevice);
  cudaDeviceProp properties;
  cudaGetDeviceProperties(&properties, 0);
  CHECK(properties.multiProcessorCount == 64 && properties.sharedMemPerBlock == (256 - 8 - 32) * 1024);
}

int main() {
  for (const auto test : {test_saxpy, test_indices, test_reductions, test_matmul, test_warp_calls,
                          test_atomics, test_symbols_and_math, test_streams, test_errors})
    test();
  return verdict();
}

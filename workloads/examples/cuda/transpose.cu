// Why memory access patterns matter: a copy, and three ways to transpose a matrix.
#include <cuda_runtime.h>

#include <cstdio>
#include <numeric>
#include <vector>

constexpr int kSide = 1024;
constexpr int kTile = 32;

// A warp is one row of a tile, so each of its accesses is a single request.
__global__ void coalesced(float* out, const float* in) {
  const unsigned x = blockIdx.x * kTile + threadIdx.x, y = blockIdx.y * kTile + threadIdx.y;
  out[y * kSide + x] = in[y * kSide + x];
}

// Each thread of a warp writes to another row: 32 requests.
__global__ void strided(float* out, const float* in) {
  const unsigned x = blockIdx.x * kTile + threadIdx.x, y = blockIdx.y * kTile + threadIdx.y;
  out[x * kSide + y] = in[y * kSide + x];
}

// The tile turns in shared memory. Without padding, a column lies in two of its 32 sub-banks.
template <int kPadding>
__global__ void tiled(float* out, const float* in) {
  __shared__ float tile[kTile][kTile + kPadding];
  const unsigned left = blockIdx.x * kTile, top = blockIdx.y * kTile;
  tile[threadIdx.y][threadIdx.x] = in[(top + threadIdx.y) * kSide + left + threadIdx.x];
  __syncthreads();
  out[(left + threadIdx.y) * kSide + top + threadIdx.x] = tile[threadIdx.x][threadIdx.y];
}

bool measure(const char* name, void (*kernel)(float*, const float*), bool transposes) {
  std::vector<float> matrix(kSide * kSide);
  std::iota(matrix.begin(), matrix.end(), 0.0F);
  const size_t bytes = matrix.size() * sizeof(float);
  float *in, *out;
  cudaMalloc(&in, bytes);
  cudaMalloc(&out, bytes);
  cudaEvent_t start, end;
  cudaEventCreate(&start);
  cudaEventCreate(&end);

  cudaMemcpy(in, matrix.data(), bytes, cudaMemcpyHostToDevice);
  cudaEventRecord(start);
  kernel<<<dim3(kSide / kTile, kSide / kTile), dim3(kTile, kTile)>>>(out, in);
  cudaEventRecord(end);
  cudaMemcpy(matrix.data(), out, bytes, cudaMemcpyDeviceToHost);

  float milliseconds = 0;
  cudaEventElapsedTime(&milliseconds, start, end);
  bool right = cudaGetLastError() == cudaSuccess;
  for (int i = 0; i < kSide * kSide; ++i)
    right &= matrix[i] == (transposes ? i % kSide * kSide + i / kSide : i);
  std::printf("%-10s %6.1f us  %s\n", name, milliseconds * 1000, right ? "right" : "WRONG");
  cudaEventDestroy(start);
  cudaEventDestroy(end);
  cudaFree(in);
  cudaFree(out);
  return right;
}

int main() {
  const bool right = measure("coalesced", coalesced, false) && measure("strided", strided, true) &&
                     measure("tiled", tiled<0>, true) && measure("padded", tiled<2>, true);
  return right ? 0 : 1;
}

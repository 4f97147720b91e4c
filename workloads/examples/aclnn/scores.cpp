// softmax(x x^T) through aclnn. The transpose is a view of the same memory.
#include <cstdio>
#include <cstdlib>
#include <vector>

#include "acl/acl.h"
#include "aclnnop/aclnn_matmul.h"
#include "aclnnop/aclnn_softmax.h"

static void check(int status) {
  if (status == ACL_SUCCESS) return;
  std::fprintf(stderr, "error %d: %s\n", status, aclGetRecentErrMsg());
  std::exit(1);
}

static void* allocate(size_t bytes) {
  void* memory = nullptr;
  if (bytes > 0) check(aclrtMalloc(&memory, bytes, ACL_MEM_MALLOC_HUGE_FIRST));
  return memory;
}

static aclTensor* matrix(void* data, const std::vector<int64_t>& shape, const std::vector<int64_t>& strides) {
  const int64_t elements = shape[0] * shape[1];
  return aclCreateTensor(shape.data(), 2, ACL_FLOAT, strides.data(), 0, ACL_FORMAT_ND, &elements, 1, data);
}

int main() {
  check(aclInit(nullptr));
  check(aclrtSetDevice(0));
  const float input[2][3] = {{1, 0, 1}, {0, 2, 1}};
  float result[2][2] = {};
  void *x = allocate(sizeof input), *y = allocate(sizeof result);
  check(aclrtMemcpy(x, sizeof input, input, sizeof input, ACL_MEMCPY_HOST_TO_DEVICE));
  aclTensor *rows = matrix(x, {2, 3}, {3, 1}), *columns = matrix(x, {3, 2}, {1, 3}),
            *scores = matrix(y, {2, 2}, {2, 1});

  uint64_t size = 0;
  aclOpExecutor* executor = nullptr;
  check(aclnnMatmulGetWorkspaceSize(rows, columns, scores, 0, &size, &executor));
  check(aclnnMatmul(allocate(size), size, executor, nullptr));
  check(aclnnSoftmaxGetWorkspaceSize(scores, -1, scores, &size, &executor));
  check(aclnnSoftmax(allocate(size), size, executor, nullptr));
  check(aclrtSynchronizeDevice());

  check(aclrtMemcpy(result, sizeof result, y, sizeof result, ACL_MEMCPY_DEVICE_TO_HOST));
  for (const auto& row : result) std::printf("%.3f %.3f\n", row[0], row[1]);
  for (aclTensor* tensor : {rows, columns, scores}) aclDestroyTensor(tensor);
  check(aclrtResetDevice(0));
  return aclFinalize();
}

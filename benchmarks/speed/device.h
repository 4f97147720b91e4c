// The ACL calls around what the benchmark's simulated programs time.
#pragma once

#include <cstdio>
#include <cstdlib>
#include <vector>

#include "acl/acl.h"

inline void check(int status) {
  if (status == ACL_SUCCESS) return;
  std::fprintf(stderr, "error %d: %s\n", status, aclGetRecentErrMsg());
  std::exit(1);
}

struct OpenDevice {
  OpenDevice() {
    check(aclInit(nullptr));
    check(aclrtSetDevice(0));
  }
  OpenDevice(const OpenDevice&) = delete;
  OpenDevice& operator=(const OpenDevice&) = delete;
  ~OpenDevice() {
    check(aclrtResetDevice(0));
    check(aclFinalize());
  }
};

template <typename T>
T* allocate(std::size_t count) {
  void* memory = nullptr;
  if (count > 0) check(aclrtMalloc(&memory, count * sizeof(T), ACL_MEM_MALLOC_HUGE_FIRST));
  return static_cast<T*>(memory);
}

template <typename T>
T* on_device(const std::vector<T>& values) {
  T* memory = allocate<T>(values.size());
  const std::size_t bytes = values.size() * sizeof(T);
  check(aclrtMemcpy(memory, bytes, values.data(), bytes, ACL_MEMCPY_HOST_TO_DEVICE));
  return memory;
}

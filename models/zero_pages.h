#pragma once

#include <sys/mman.h>

#include <cstddef>
#include <new>

#include "sim/units.h"

namespace ascsim {

// Zeroed host memory that costs nothing until it is touched.
class ZeroPages {
 public:
  explicit ZeroPages(Bytes size) : size_(size < kHugePage / 2 ? size : round_up(size, kHugePage)) {
    data_ = mmap(nullptr, size_, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (data_ == MAP_FAILED) throw std::bad_alloc();
    if (size_ >= kHugePage) madvise(data_, size_, MADV_HUGEPAGE);
  }
  ZeroPages(const ZeroPages&) = delete;
  ZeroPages& operator=(const ZeroPages&) = delete;
  ~ZeroPages() { munmap(data_, size_); }

  template <typename T>
  T* as() const {
    return static_cast<T*>(data_);
  }

 private:
  static constexpr Bytes kHugePage = 2 * kMiB;

  Bytes size_;
  void* data_;
};

}  // namespace ascsim

#include <cstdio>
#include <cstdlib>
#include <cstring>

#include "kernel_tiling/tiling_pair.h"

void ascsim::abi::save_tiling(void* buffer, size_t capacity, const void* tiling, size_t bytes) {
  if (capacity < bytes) {
    std::fprintf(stderr, "ascsim: error: SaveToBuffer is given %zu bytes for a tiling of %zu\n", capacity,
                 bytes);
    std::fflush(nullptr);
    std::_Exit(1);
  }
  std::memcpy(buffer, tiling, bytes);
}

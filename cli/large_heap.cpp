// Backs the start of the heap with huge pages. SystemC clears 3 MB of it as it is loaded, and with small
// pages that and the models' own state take longer to fault in than a small scenario takes to simulate.
#include <malloc.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cstdlib>

#include "sim/units.h"

namespace ascsim {
namespace {

constexpr Bytes kSmallPage = 4 * kKiB, kHugePage = 2 * kMiB;
constexpr int kFirstStretch = 16 * kMiB;

void prepare_heap(int /*argc*/, char** /*argv*/, char** /*environment*/) {
  // The allocator touches its first page at once, so that one must lie before the first huge page.
  sbrk(-(reinterpret_cast<std::intptr_t>(sbrk(0)) + kSmallPage) & (kHugePage - 1));
  void* start = sbrk(0);
  mallopt(M_MMAP_THRESHOLD, kFirstStretch / 2);
  mallopt(M_TRIM_THRESHOLD, 2 * kFirstStretch);
  // Only now does the heap begin, and it stays when the block is freed.
  mallopt(M_TOP_PAD, kFirstStretch);
  void* volatile block = std::malloc(1);
  std::free(block);
  madvise(start, kFirstStretch, MADV_HUGEPAGE);
}

// Runs before any library's constructors.
[[gnu::section(".preinit_array"), gnu::used]] constexpr auto kPrepareHeap = &prepare_heap;

}  // namespace
}  // namespace ascsim

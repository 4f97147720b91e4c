#ifndef BENCHMARKS_SILICON_FLAGS_H
#define BENCHMARKS_SILICON_FLAGS_H

#include "kernel_operator.h"

// One pipe waits for all that another has been given.
template <AscendC::HardEvent kEvent>
__aicore__ inline void pass_flag(int id = 0) {
  AscendC::SetFlag<kEvent>(id);
  AscendC::WaitFlag<kEvent>(id);
}

// Flags that say a buffer is free start set, and are drained at the end.
template <AscendC::HardEvent kEvent>
struct FreeFlags {
  __aicore__ explicit FreeFlags(int buffers) : count(buffers) {
    for (int id = 0; id < count; ++id) AscendC::SetFlag<kEvent>(id);
  }
  __aicore__ ~FreeFlags() {
    for (int id = 0; id < count; ++id) AscendC::WaitFlag<kEvent>(id);
  }
  __aicore__ void take(int id) const { AscendC::WaitFlag<kEvent>(id); }
  __aicore__ void release(int id) const { AscendC::SetFlag<kEvent>(id); }
  int count;
};

#endif

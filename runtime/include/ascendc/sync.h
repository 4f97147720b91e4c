// Flags and barriers, within a core and between cores.
#ifndef ASCSIM_ASCENDC_SYNC_H
#define ASCSIM_ASCENDC_SYNC_H

#include "ascendc/qualifiers.h"

enum pipe_t { PIPE_S, PIPE_V, PIPE_M, PIPE_MTE1, PIPE_MTE2, PIPE_MTE3, PIPE_ALL, PIPE_FIX = 10 };
enum event_t : int { EVENT_ID0, EVENT_ID1, EVENT_ID2, EVENT_ID3, EVENT_ID4, EVENT_ID5, EVENT_ID6, EVENT_ID7 };

namespace AscendC {

using TEventID = int8_t;

// The high four bits are the pipe that sets, the low four the pipe that waits.
#define ASCSIM_EVENT(from, to) from##_##to = (PIPE_##from << 4 | PIPE_##to)
enum class HardEvent : uint8_t {
  ASCSIM_EVENT(MTE2, V),
  ASCSIM_EVENT(V, MTE2),
  ASCSIM_EVENT(MTE3, V),
  ASCSIM_EVENT(V, MTE3),
  ASCSIM_EVENT(MTE2, MTE3),
  ASCSIM_EVENT(MTE3, MTE2),
  ASCSIM_EVENT(V, V),
  ASCSIM_EVENT(S, V),
  ASCSIM_EVENT(V, S),
  ASCSIM_EVENT(S, MTE2),
  ASCSIM_EVENT(MTE2, S),
  ASCSIM_EVENT(S, MTE3),
  ASCSIM_EVENT(MTE3, S),
  ASCSIM_EVENT(MTE2, MTE1),
  ASCSIM_EVENT(MTE1, MTE2),
  ASCSIM_EVENT(MTE1, M),
  ASCSIM_EVENT(M, MTE1),
  ASCSIM_EVENT(MTE2, M),
  ASCSIM_EVENT(M, MTE2),
  ASCSIM_EVENT(M, FIX),
  ASCSIM_EVENT(FIX, M),
  ASCSIM_EVENT(MTE3, MTE1),
  ASCSIM_EVENT(MTE1, MTE3),
  ASCSIM_EVENT(MTE2, FIX),
  ASCSIM_EVENT(FIX, MTE2),
  ASCSIM_EVENT(MTE1, FIX),
  ASCSIM_EVENT(FIX, MTE1),
  ASCSIM_EVENT(FIX, MTE3),
  ASCSIM_EVENT(MTE3, FIX),
  ASCSIM_EVENT(FIX, S),
  ASCSIM_EVENT(M, S),
  ASCSIM_EVENT(FIX, FIX),
  ASCSIM_EVENT(M, V),
  ASCSIM_EVENT(V, M),
  ASCSIM_EVENT(MTE1, V),
  ASCSIM_EVENT(V, MTE1),
  ASCSIM_EVENT(FIX, V),
  ASCSIM_EVENT(V, FIX),
  MAX = 0xff
};
#undef ASCSIM_EVENT

}  // namespace AscendC

namespace ascsim::abi {

ASCSIM_INLINE constexpr AscendC::HardEvent event_between(pipe_t from, pipe_t to) {
  return static_cast<AscendC::HardEvent>(from << 4 | to);
}

ASCSIM_NOTHROW void set_flag(AscendC::HardEvent event, int id);
ASCSIM_NOTHROW void wait_flag(AscendC::HardEvent event, int id);
ASCSIM_NOTHROW void barrier(pipe_t pipe);
ASCSIM_NOTHROW void signal_cores(int mode, pipe_t pipe, int id);
ASCSIM_NOTHROW void await_cores(int mode, pipe_t pipe, int id);
ASCSIM_NOTHROW void sync_all(bool vectors_only);

}  // namespace ascsim::abi

ASCSIM_INLINE void set_flag(pipe_t from, pipe_t to, int id) {
  ascsim::abi::set_flag(ascsim::abi::event_between(from, to), id);
}
ASCSIM_INLINE void wait_flag(pipe_t from, pipe_t to, int id) {
  ascsim::abi::wait_flag(ascsim::abi::event_between(from, to), id);
}
ASCSIM_INLINE void pipe_barrier(pipe_t pipe) { ascsim::abi::barrier(pipe); }

namespace AscendC {

template <HardEvent kEvent>
ASCSIM_INLINE void SetFlag(int32_t id) {
  ascsim::abi::set_flag(kEvent, id);
}
template <HardEvent kEvent>
ASCSIM_INLINE void WaitFlag(int32_t id) {
  ascsim::abi::wait_flag(kEvent, id);
}
template <pipe_t kPipe>
ASCSIM_INLINE void PipeBarrier() {
  ascsim::abi::barrier(kPipe);
}

template <pipe_t kFrom, pipe_t kTo>
struct TQueSync {
  ASCSIM_INLINE void SetFlag(TEventID id) { set_flag(kFrom, kTo, id); }
  ASCSIM_INLINE void WaitFlag(TEventID id) { wait_flag(kFrom, kTo, id); }
};

template <uint8_t kMode, pipe_t kPipe>
ASCSIM_INLINE void CrossCoreSetFlag(uint16_t id) {
  ascsim::abi::signal_cores(kMode, kPipe, id);
}
template <uint8_t kMode = 0, pipe_t kPipe = PIPE_S>
ASCSIM_INLINE void CrossCoreWaitFlag(uint16_t id) {
  ascsim::abi::await_cores(kMode, kPipe, id);
}
template <bool kVectorsOnly = true>
ASCSIM_INLINE void SyncAll() {
  ascsim::abi::sync_all(kVectorsOnly);
}

// These act only inside a SuperKernel, which the vendor's graph compiler builds.
template <pipe_t kVectorPipe = PIPE_MTE3, pipe_t kCubePipe = PIPE_FIX, bool kForce = false>
ASCSIM_INLINE void SetNextTaskStart() {}
template <bool kForce = false>
ASCSIM_INLINE void WaitPreTaskEnd() {}

}  // namespace AscendC

#endif

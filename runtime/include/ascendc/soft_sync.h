// Synchronisation between vector cores through words in GM.
#ifndef ASCSIM_ASCENDC_SOFT_SYNC_H
#define ASCSIM_ASCENDC_SOFT_SYNC_H

#include "ascendc/tensor.h"

namespace ascsim::abi {

// Each takes GM with a 32 B slot per core, and UB to stage slots in.
ASCSIM_NOTHROW void meet_in_memory(const Tensor& slots, const Tensor& staging, int cores);
ASCSIM_NOTHROW void pass_token(bool give, const Tensor& slots, const Tensor& staging, int block, int event,
                               bool vectors_only);
enum class TurnStep : uint8_t { prepare, await, pass_on };
ASCSIM_NOTHROW void take_turns(TurnStep step, const Tensor& slots, const Tensor& staging);

struct Group {
  static constexpr int kSlotBytes = 512;
  uint8_t* slots;
  uint32_t arrivers, waiters;
  int32_t arrivals = 0, waits = 0;
};
ASCSIM_NOTHROW void arrive(Group& group, uint32_t index);
ASCSIM_NOTHROW void await_group(Group& group);

}  // namespace ascsim::abi

namespace AscendC {

template <bool kVectorsOnly = true>
ASCSIM_INLINE void SyncAll(const GlobalTensor<int32_t>& gm, const LocalTensor<int32_t>& ub,
                           int32_t usedCores = 0) {
  ascsim::abi::meet_in_memory(gm.raw, ub.raw, usedCores);
}

template <bool kVectorsOnly = true>
ASCSIM_INLINE void IBSet(const GlobalTensor<int32_t>& gm, const LocalTensor<int32_t>& ub, int32_t blockIdx,
                         int32_t eventID) {
  ascsim::abi::pass_token(/*give=*/true, gm.raw, ub.raw, blockIdx, eventID, kVectorsOnly);
}
template <bool kVectorsOnly = true>
ASCSIM_INLINE void IBWait(const GlobalTensor<int32_t>& gm, const LocalTensor<int32_t>& ub, int32_t blockIdx,
                          int32_t eventID) {
  ascsim::abi::pass_token(/*give=*/false, gm.raw, ub.raw, blockIdx, eventID, kVectorsOnly);
}

ASCSIM_INLINE void InitDetermineComputeWorkspace(const GlobalTensor<int32_t>& gm,
                                                 const LocalTensor<int32_t>& ub) {
  ascsim::abi::take_turns(ascsim::abi::TurnStep::prepare, gm.raw, ub.raw);
}
ASCSIM_INLINE void WaitPreBlock(const GlobalTensor<int32_t>& gm, const LocalTensor<int32_t>& ub) {
  ascsim::abi::take_turns(ascsim::abi::TurnStep::await, gm.raw, ub.raw);
}
ASCSIM_INLINE void NotifyNextBlock(const GlobalTensor<int32_t>& gm, const LocalTensor<int32_t>& ub) {
  ascsim::abi::take_turns(ascsim::abi::TurnStep::pass_on, gm.raw, ub.raw);
}

enum class PipeMode : uint8_t { SCALAR_MODE, MTE3_MODE, MAX };

template <PipeMode kMode>
class GroupBarrier {
  static_assert(kMode == PipeMode::MTE3_MODE, "GroupBarrier supports only MTE3_MODE");

 public:
  ASCSIM_INLINE GroupBarrier(GM_ADDR workspace, uint32_t arriveSize, uint32_t waitSize)
      : group_{workspace, arriveSize, waitSize} {}

  ASCSIM_INLINE void Arrive(uint32_t index) { ascsim::abi::arrive(group_, index); }
  ASCSIM_INLINE void Wait(uint32_t /*index*/) { ascsim::abi::await_group(group_); }
  ASCSIM_INLINE uint64_t GetWorkspaceLen() const {
    return uint64_t{group_.arrivers > group_.waiters ? group_.arrivers : group_.waiters} *
           ascsim::abi::Group::kSlotBytes;
  }

 private:
  ascsim::abi::Group group_;
};

}  // namespace AscendC

#endif

#include "runtime/ascendc/flags.h"

#include "runtime/ascendc/call.h"

namespace ascsim {
namespace {

using ascendc::Call;

// The cross-core flags that SyncAll keeps for itself.
constexpr int kCubesMet = 11, kVectorsArrived = 12, kVectorsReleased = 13, kVectorsMet = 14;

Pipe pipe_of(const Call& call, int pipe) {
  if (pipe == PIPE_FIX) return Pipe::fix;
  if (pipe < PIPE_S || pipe > PIPE_MTE3) call.fault("unmatched-flag", "a flag must name single pipes");
  return static_cast<Pipe>(pipe);
}

// Only a cube core's mode 4 has more than four bits of id.
int cross_core_id(const Call& call, int mode, int id) {
  const int kept = id & (mode == 4 && call.on_cube() ? 31 : 15);
  if (kept != id) {
    call.mistake("field-overflow", fmt::format("cross-core flag {} is taken as flag {}", id, kept),
                 "use ids 0 to 10; SyncAll takes 11 to 14", nullptr, Severity::warning);
  }
  return kept;
}

}  // namespace

Flag ascendc::flag_of(const Call& call, AscendC::HardEvent event, int id) {
  if (id < 0 || id > 7)
    call.fault("unmatched-flag", fmt::format("event id {} is outside 0 to 7", id),
               "use ids 0 to 5, or FetchEventID");
  const auto pipes = static_cast<int>(event);
  return {pipe_of(call, pipes >> 4), pipe_of(call, pipes & 15), static_cast<std::uint8_t>(id)};
}

void ascendc::hand_over(const Call& call, Pipe from, Pipe to) {
  const Flag flag = call.state.buffers.spare_event(call, {from, to});
  call.unit.set_flag(flag, call.site);
  call.unit.wait_flag(flag, call.site);
}

void abi::set_flag(AscendC::HardEvent event, int id) {
  const Call call = ASCSIM_CALL();
  call.unit.set_flag(flag_of(call, event, id), call.site);
}

void abi::wait_flag(AscendC::HardEvent event, int id) {
  const Call call = ASCSIM_CALL();
  call.unit.wait_flag(flag_of(call, event, id), call.site);
}

void abi::barrier(pipe_t pipe) {
  const Call call = ASCSIM_CALL();
  if (pipe == PIPE_ALL) return call.unit.await_all(call.site);
  call.unit.barrier(pipe_of(call, pipe), call.site);
}

void abi::signal_cores(int mode, pipe_t pipe, int id) {
  const Call call = ASCSIM_CALL();
  if (mode > 2 && (mode != 4 || !call.chip().sync.wait_on_pipe))
    call.unsupported(fmt::format("CrossCoreSetFlag mode {}", mode));
  call.unit.signal_cores(static_cast<CrossCoreMode>(mode), pipe_of(call, pipe), cross_core_id(call, mode, id),
                         call.site);
}

void abi::await_cores(int mode, pipe_t pipe, int id) {
  const Call call = ASCSIM_CALL();
  call.unit.await_cores(pipe == PIPE_ALL ? Pipe::scalar : pipe_of(call, pipe), cross_core_id(call, mode, id),
                        call.site);
}

void abi::sync_all(bool vectors_only) {
  const Call call = ASCSIM_CALL();
  const auto signal = [&](CrossCoreMode mode, int id) {
    call.unit.signal_cores(mode, Pipe::scalar, id, call.site);
  };
  const auto await = [&](int id) { call.unit.await_cores(Pipe::scalar, id, call.site); };
  call.unit.await_all(call.site);
  if (vectors_only) {
    if (call.on_cube()) return;
    signal(CrossCoreMode::all_of_kind, kVectorsMet);
    await(kVectorsMet);
  } else if (call.on_cube()) {
    await(kVectorsArrived);
    signal(CrossCoreMode::all_of_kind, kCubesMet);
    await(kCubesMet);
    signal(CrossCoreMode::whole_group, kVectorsReleased);
  } else {
    signal(CrossCoreMode::whole_group, kVectorsArrived);
    await(kVectorsReleased);
  }
}

}  // namespace ascsim

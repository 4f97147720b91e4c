#include "analysis/bound.h"

#include <algorithm>

namespace ascsim {
namespace {

// A memory level that is this busy queues the requests, so the pipe that made them only looks busy.
constexpr double kSaturated = 0.75;
constexpr double kNearlyAsBusy = 0.85;

constexpr std::array kCoreKinds{CoreKind::cube, CoreKind::vector};

bool faces_memory(Pipe pipe) { return pipe == Pipe::mte2 || pipe == Pipe::mte3 || pipe == Pipe::fix; }

bool waits_for_memory(const TaskRecord& task, const PipeLoad& limiting) {
  const double share = memory_load(task).share;
  if (share < kSaturated) return false;
  // With no copy pipe at work, its own traffic is that of threads, which load and store on pipe V.
  const std::vector<PipeLoad> loads = pipe_loads(task);
  const bool own_traffic = 2 * task.own_l2_bytes > task.traffic.l2_read + task.traffic.l2_written;
  if (own_traffic && limiting.pipe == Pipe::vector &&
      std::ranges::none_of(loads, faces_memory, &PipeLoad::pipe))
    return true;
  if (!faces_memory(loads.front().pipe)) return false;
  return faces_memory(limiting.pipe) || share > share_of(limiting.busy, task.duration() - task.overhead);
}

Bound kernel_bound(const TaskRecord& task, const Chip& chip) {
  const PipeLoad busiest = limiting_pipe(task);
  const Time sync = sync_time(task);
  const Time longest = std::max(busiest.busy, sync);
  if (task.overhead >= longest) return Bound::launch;
  // Before dispatch: early blocks that saturate the memory leave nothing to gain from a quicker start.
  if (busiest.busy >= sync && waits_for_memory(task, busiest)) return memory_load(task).level;
  if (launch_time(task, chip) >= longest) return Bound::launch;
  return sync > busiest.busy ? Bound::sync : static_cast<Bound>(busiest.pipe);
}

Bound transfer_bound(const TaskRecord& task, Bound engine) {
  if (task.overhead >= task.duration() - task.overhead) return Bound::launch;
  const MemoryLoad memory = memory_load(task);
  return memory.share >= kSaturated ? memory.level : engine;
}

}  // namespace

Bound bound_of(const TaskRecord& task, const Chip& chip) {
  switch (task.engine) {
    case Engine::cores: return kernel_bound(task, chip);
    case Engine::sdma: return transfer_bound(task, Bound::sdma);
    case Engine::link_in:
    case Engine::link_out: return transfer_bound(task, Bound::link);
    case Engine::random: return transfer_bound(task, Bound::random);
    case Engine::none: break;
  }
  return Bound::measured;
}

Time launch_time(const TaskRecord& task, const Chip& chip) {
  const int first_wave = std::min(task.blocks, std::max(task.cube.cores, task.vector.cores));
  return task.overhead + chip.launch.per_block * std::max(0, first_wave - 1);
}

double share_of(Time part, Time whole) {
  return whole > Time{} ? std::min(1.0, to_seconds(part) / to_seconds(whole)) : 0;
}

std::vector<PipeLoad> pipe_loads(const TaskRecord& task) {
  std::vector<PipeLoad> loads;
  for (const CoreKind kind : kCoreKinds) {
    for (const Pipe pipe : kAllPipes) {
      const Time busy = core_use(task, kind).critical_busy[pipe];
      if (busy > Time{}) loads.push_back({kind, pipe, busy});
    }
  }
  std::ranges::stable_sort(loads, std::greater{}, &PipeLoad::busy);
  return loads;
}

PipeLoad limiting_pipe(const TaskRecord& task) {
  const std::vector<PipeLoad> loads = pipe_loads(task);
  if (loads.empty()) return {};
  const auto inner = std::ranges::find_if_not(loads, faces_memory, &PipeLoad::pipe);
  const bool keeps_up = inner != loads.end() && share_of(inner->busy, loads.front().busy) >= kNearlyAsBusy;
  return keeps_up ? *inner : loads.front();
}

MemoryLoad memory_load(const TaskRecord& task) {
  // Time spent waiting for cores stays in, because the traffic of those who held them is counted too.
  const Time active = task.duration() - task.overhead;
  const Traffic& traffic = task.traffic;
  if (traffic.l2_busy > traffic.hbm_busy) return {Bound::l2, share_of(traffic.l2_busy, active)};
  return {Bound::hbm, share_of(traffic.hbm_busy, active)};
}

Time sync_time(const TaskRecord& task) {
  Time least = kNever;
  for (const CoreKind kind : kCoreKinds) {
    const CoreUse& use = core_use(task, kind);
    if (use.cores > 0) least = std::min(least, use.cross_core_wait / use.cores);
  }
  return least == kNever ? Time{} : least;
}

}  // namespace ascsim

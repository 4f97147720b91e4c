#pragma once

#include <string_view>
#include <vector>

#include "sim/run_record.h"

// What set a task's duration.
namespace ascsim {

// The first seven are the pipes, in the order of Pipe.
enum class Bound {
  scalar,
  vector,
  cube,
  mte1,
  mte2,
  mte3,
  fix,
  launch,
  sync,
  l2,
  hbm,
  sdma,
  link,
  random,
  measured
};

constexpr std::string_view name_of(Bound bound) {
  return EnumArray<Bound, std::string_view, 15>{{"scalar", "vector", "cube", "mte1", "mte2", "mte3", "fix",
                                                 "launch", "sync", "l2", "hbm", "sdma", "link", "random",
                                                 "measured"}}[bound];
}

// True for a task that was not simulated, and kept the time it took on a real chip.
inline bool is_measured(const TaskRecord& task) { return task.engine == Engine::none; }

Bound bound_of(const TaskRecord& task, const Chip& chip);

// The task's overhead, plus how much later than the first core the last one was given a block.
Time launch_time(const TaskRecord& task, const Chip& chip);

// part / whole, at most 1; 0 for an empty whole.
double share_of(Time part, Time whole);

inline const CoreUse& core_use(const TaskRecord& task, CoreKind kind) {
  return kind == CoreKind::cube ? task.cube : task.vector;
}

// How long a pipe of the slowest core of its kind was busy.
struct PipeLoad {
  CoreKind kind{};
  Pipe pipe{};
  Time busy{};
};
// The pipes that did anything, busiest first.
std::vector<PipeLoad> pipe_loads(const TaskRecord& task);
// The busiest, except that a pipe to global memory gives way to one inside the core that is nearly as busy.
// The former also counts as busy while it awaits replies, so speeding it up would gain little.
PipeLoad limiting_pipe(const TaskRecord& task);

// The busier of L2 and HBM, and its share of the task's time after the launch overhead.
struct MemoryLoad {
  Bound level{};
  double share = 0;
};
MemoryLoad memory_load(const TaskRecord& task);

// The mean time a core waited for others. In a mixed kernel the kind that waits less counts: the other
// kind is waiting for that one's work.
Time sync_time(const TaskRecord& task);

}  // namespace ascsim

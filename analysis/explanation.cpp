#include "analysis/explanation.h"

#include <fmt/format.h>

#include "analysis/bound.h"
#include "analysis/display.h"

namespace ascsim {
namespace {

// Smaller shares of a task's time are not worth a clause.
constexpr double kNotable = 0.1;
// From here on, more cores can at best make the task half as fast again.
constexpr double kNearMemoryLimit = 2.0 / 3;

using Clauses = std::vector<std::string>;

std::string of_duration(Time part, const TaskRecord& task) {
  return percent(share_of(part, task.duration()));
}

std::string memory_clause(const TaskRecord& task) {
  const MemoryLoad memory = memory_load(task);
  return fmt::format("{} was busy {} of the time after launch", memory.level == Bound::hbm ? "HBM" : "L2",
                     percent(memory.share));
}

std::string_view title_of(Pipe pipe) {
  return PerPipe<std::string_view>{{"The scalar unit", "The vector unit", "The cube unit", "MTE1 (L1 to L0)",
                                    "MTE2 (loads)", "MTE3 (stores)", "FIX (results out of L0C)"}}[pipe];
}

// True when the busy times of one core's pipes add up to little more than the time its blocks ran.
bool pipes_take_turns(const TaskRecord& task, const PipeLoad& busiest) {
  Time others{};
  for (const PipeLoad& load : pipe_loads(task)) {
    if (load.kind == busiest.kind && load.pipe != busiest.pipe && load.pipe != Pipe::scalar) {
      others += load.busy;
    }
  }
  const Time running = task.duration() - task.overhead - task.waiting_for_cores;
  return share_of(others, running) >= 2 * kNotable && busiest.busy + others <= running + others / 10;
}

Clauses pipe_clauses(const TaskRecord& task) {
  const PipeLoad busiest = limiting_pipe(task);
  Clauses clauses{
      fmt::format("{} was busy {} of the time", title_of(busiest.pipe), of_duration(busiest.busy, task))};
  const CoreUse& use = core_use(task, busiest.kind);
  const double missing = share_of(use.scalar_miss_time, use.busy[Pipe::scalar]);
  if (busiest.pipe == Pipe::scalar && missing >= kNotable) {
    clauses.push_back(fmt::format("{} of its {} accesses missed the data cache and took {} of that",
                                  use.scalar_misses, use.scalar_hits + use.scalar_misses, percent(missing)));
  }
  if (pipes_take_turns(task, busiest)) clauses.emplace_back("the pipes hardly overlap");
  return clauses;
}

Clauses bound_clauses(const TaskRecord& task, const Chip& chip, Bound bound) {
  const auto moved = [&](std::string_view engine) {
    const double rate = static_cast<double>(task.payload) / to_seconds(task.duration() - task.overhead);
    return Clauses{fmt::format("{} {} bytes at {:.1f} GB/s", engine, task.payload, rate / 1e9)};
  };
  switch (bound) {
    case Bound::launch:
      return {fmt::format("Launching took {} of the time", of_duration(launch_time(task, chip), task))};
    case Bound::sync:
      return {fmt::format("Cores waited for each other {} of the time", of_duration(sync_time(task), task))};
    case Bound::l2:
    case Bound::hbm: return {memory_clause(task)};
    case Bound::sdma: return moved("SDMA moved");
    case Bound::link: return moved("The host link moved");
    case Bound::random: return moved("The random engine made");
    case Bound::measured: return {"It was not simulated, and keeps the time measured on a real chip"};
    default: return pipe_clauses(task);
  }
}

void add_core_clauses(Clauses& clauses, const TaskRecord& task, const Chip& chip, Bound bound) {
  const bool at_limit = bound == Bound::l2 || bound == Bound::hbm;
  if (at_limit) {
    const double spare = 1 - memory_load(task).share;
    clauses.back() += ", which is near the memory limit";
    // With more cores, a task takes a larger share from the others.
    const Bytes all = task.traffic.l2_read + task.traffic.l2_written;
    const double others = all > 0 ? 1 - static_cast<double>(task.own_l2_bytes) / static_cast<double>(all) : 0;
    clauses.push_back(others >= kNotable ? fmt::format("other tasks made {} of the traffic", percent(others))
                      : spare < kNotable / 2
                          ? "more cores would not help"
                          : fmt::format("more cores could save {} at most", percent(spare)));
  } else if (memory_load(task).share >= kNearMemoryLimit) {
    clauses.push_back(memory_clause(task) + ", which is near the memory limit");
  }
  const Time launch = launch_time(task, chip);
  if (!at_limit && bound != Bound::launch && share_of(launch, task.duration()) >= 2 * kNotable) {
    clauses.push_back(fmt::format("launching took {}", of_duration(launch, task)));
  }
  const auto add_idle = [&](CoreKind kind, std::int64_t available) {
    const int used = core_use(task, kind).cores;
    if (used == 0 || used >= available) return;
    clauses.push_back(
        fmt::format("{} of {} {} cores {} work", used, available, name_of(kind), used == 1 ? "has" : "have"));
  };
  add_idle(CoreKind::cube, chip.cores.cube);
  add_idle(CoreKind::vector, chip.cores.vector);
  if (share_of(task.waiting_for_cores, task.duration()) >= kNotable) {
    clauses.push_back(fmt::format("it waited {} of the time for cores that other tasks held",
                                  of_duration(task.waiting_for_cores, task)));
  }
}

}  // namespace

std::string explain(const TaskRecord& task, const Chip& chip) {
  if (task.failed) return "The task failed before it finished.";
  const Bound bound = bound_of(task, chip);
  Clauses clauses = bound_clauses(task, chip, bound);
  if (task.engine == Engine::cores) add_core_clauses(clauses, task, chip, bound);
  return fmt::format("{}.", fmt::join(clauses, "; "));
}

}  // namespace ascsim

#pragma once

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "sim/chip.h"
#include "sim/finding.h"
#include "sim/hardware.h"
#include "sim/units.h"

// What a run leaves behind. Every view (table, JSON, traces) is made from this alone.
namespace ascsim {

using TaskId = std::int64_t;
using StreamId = std::int32_t;

// How one task used the cores of one kind. Times are sums over its blocks.
struct CoreUse {
  int cores = 0;
  Time occupied{};
  PerPipe<Time> busy{};
  Time cross_core_wait{};
  // Busy times of the core that was occupied longest, which is the one that sets the duration.
  PerPipe<Time> critical_busy{};
  std::int64_t instructions = 0;
  std::int64_t scalar_hits = 0, scalar_misses = 0;
  Time scalar_miss_time{};
};

// Counters of L2 and HBM. They only grow, so the traffic of an interval is a difference.
struct Traffic {
  Bytes l2_read = 0, l2_written = 0, hbm_read = 0, hbm_written = 0;
  std::int64_t l2_hits = 0, l2_misses = 0;  // of reads that allocate
  Time l2_busy{};                           // mean over the banks
  Time hbm_busy{};
};

struct TaskRecord {
  TaskId id = 0;
  std::string name, op;
  int device = 0;
  StreamId stream_id = 0;
  std::string stream;
  Engine engine = Engine::none;
  Time start{}, end{};
  // Part of the duration in which no block ran and no byte moved, other than waiting for cores.
  Time overhead{};
  // Part of the duration in which other tasks held every core this one could use.
  Time waiting_for_cores{};
  int blocks = 0;
  CoreUse cube, vector;
  Bytes payload = 0;       // of a copy, fill, reduce or random task
  Bytes own_l2_bytes = 0;  // read and written by this task
  Traffic traffic;         // of the whole device while the task ran, other streams included
  std::vector<std::pair<std::string, std::int64_t>> tiling;
  std::optional<bool> verified;
  bool failed = false;

  Time duration() const { return end - start; }
};

// One instruction's stay on a pipe. Spans of one pipe start in order and may overlap; the pipe's busy time
// is the length of their union. Pipe::scalar has one span per stretch between stalls.
struct Span {
  CoreId core;
  Pipe pipe{};
  const char* name = nullptr;  // lives as long as the process
  Time start{}, end{};
};

// The counters of one device at one moment.
struct TrafficSample {
  int device = 0;
  Time time{};
  Traffic total;
};

struct RunRecord {
  Chip chip;
  bool values = true;             // false after --timing-only
  std::vector<TaskRecord> tasks;  // in order of completion; events and waits are left out
  std::vector<Finding> findings;
  std::vector<std::string> notes;  // one line each, shown with the result
  // Only when tracing, and in no particular order between pipes.
  std::vector<Span> spans;
  std::vector<TrafficSample> traffic;
};

}  // namespace ascsim

#pragma once

#include <span>
#include <vector>

#include "analysis/alike_tasks.h"
#include "analysis/timeline.h"
#include "sim/trace_reader.h"

// Any number of tasks in bounded room.
namespace ascsim {

using TaskList = std::span<const TaskRecord* const>;

// The places in Timeline::tasks, in order, of those that a report explains one by one. If there are too many:
// those that went wrong, then the longest.
std::vector<std::size_t> tasks_in_detail(const Timeline& timeline);

// Kernels whose use of the pipes is shown together.
struct KernelGroup : AlikeTasks {
  Time l2_busy{}, hbm_busy{};
  // By CoreKind: the time of the tasks that used such cores, and in it each pipe's mean busy time.
  std::array<Time, 2> on_cores{};
  std::array<PerPipe<Time>, 2> busy{};
};

// One for each kernel of a short run, in order. Otherwise one for each stream, operator and bound, the
// longest first.
std::vector<KernelGroup> kernel_groups(const Timeline& timeline);

// The tasks that the trace shows of each of Timeline::streams.
std::vector<std::vector<const TaskRecord*>> shown_by_stream(const Timeline& timeline,
                                                            const TraceReader& trace);

}  // namespace ascsim

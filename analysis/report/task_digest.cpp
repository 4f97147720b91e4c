#include "analysis/report/task_digest.h"

#include <algorithm>
#include <numeric>

#include "analysis/explanation/bound.h"

namespace ascsim {
namespace {

constexpr std::size_t kMostInDetail = 2000;
constexpr std::size_t kMostUngrouped = 30;

bool used_cores(const TaskRecord& task) { return task.cube.cores + task.vector.cores > 0; }

void add_to(KernelGroup& group, const TaskRecord& task) {
  group.l2_busy += task.traffic.l2_busy;
  group.hbm_busy += task.traffic.hbm_busy;
  for (std::size_t kind = 0; kind < kCoreKinds.size(); ++kind) {
    const CoreUse& use = core_use(task, kCoreKinds[kind]);
    if (use.cores == 0) continue;
    group.on_cores[kind] += task.duration();
    for (const Pipe pipe : kAllPipes) group.busy[kind][pipe] += use.busy[pipe] / use.cores;
  }
}

}  // namespace

std::vector<std::size_t> tasks_in_detail(const Timeline& timeline) {
  std::vector<std::size_t> places(timeline.tasks.size());
  std::iota(places.begin(), places.end(), 0);
  std::ranges::stable_sort(places, std::greater{}, [&](std::size_t place) {
    const TaskRecord& task = *timeline.tasks[place];
    return std::pair{went_wrong(task), task.duration()};
  });
  places.resize(std::min(places.size(), kMostInDetail));
  std::ranges::sort(places);
  return places;
}

std::vector<KernelGroup> kernel_groups(const Timeline& timeline) {
  const auto key_of = [](const TaskRecord& task) {
    return std::tuple{used_cores(task), std::string_view(task.stream), std::string_view(task.op),
                      bound_of(task)};
  };
  std::vector<KernelGroup> groups;
  for (AlikeTasks& alike : group_alike(timeline.tasks, kMostUngrouped, key_of)) {
    if (!used_cores(*alike.longest)) continue;
    KernelGroup& group = groups.emplace_back(std::move(alike));
    for (const TaskRecord* task : group.tasks) add_to(group, *task);
  }
  return groups;
}

std::vector<std::vector<const TaskRecord*>> shown_by_stream(const Timeline& timeline,
                                                            const TraceReader& trace) {
  std::vector<std::vector<const TaskRecord*>> shown;
  for (const Timeline::Stream& stream : timeline.streams) {
    std::ranges::copy_if(stream.tasks, std::back_inserter(shown.emplace_back()),
                         [&](const TaskRecord* task) { return trace.task(task->id) != nullptr; });
  }
  return shown;
}

}  // namespace ascsim

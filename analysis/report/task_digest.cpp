#include "analysis/report/task_digest.h"

#include <algorithm>
#include <numeric>

#include "analysis/explanation/bound.h"

namespace ascsim {
namespace {

constexpr std::size_t kMostInDetail = 2000;
constexpr std::size_t kMostUngrouped = 30;

bool used_cores(const TaskRecord& task) { return task.cube.cores + task.vector.cores > 0; }

}  // namespace

std::vector<std::size_t> tasks_in_detail(const Timeline& timeline) {
  std::vector<std::size_t> places(timeline.tasks.size());
  std::iota(places.begin(), places.end(), 0);
  std::vector<bool> is_wrong(places.size());
  for (const std::size_t place : places) is_wrong[place] = went_wrong(timeline.record_at(place));
  std::ranges::stable_sort(places, std::greater{}, [&](std::size_t place) {
    return std::pair<bool, Time>{is_wrong[place], timeline.tasks[place].duration()};
  });
  places.resize(std::min(places.size(), kMostInDetail));
  std::ranges::sort(places);
  return places;
}

void KernelGroup::add(const TaskRecord& task) {
  AlikeTasks::add(task);
  l2_busy += task.traffic.l2_busy;
  hbm_busy += task.traffic.hbm_busy;
  for (std::size_t kind = 0; kind < kCoreKinds.size(); ++kind) {
    const CoreUse& use = core_use(task, kCoreKinds[kind]);
    if (use.cores == 0) continue;
    on_cores[kind] += task.duration();
    for (const Pipe pipe : kAllPipes) busy[kind][pipe] += use.busy[pipe] / use.cores;
  }
}

std::vector<KernelGroup> kernel_groups(const Timeline& timeline) {
  const auto key_of = [](const TaskRecord& task) {
    return std::tuple{used_cores(task), task.stream, task.op, bound_of(task)};
  };
  std::vector<KernelGroup> groups = group_alike<KernelGroup>(timeline, kMostUngrouped, key_of);
  std::erase_if(groups, [](const KernelGroup& group) { return !used_cores(group.longest); });
  return groups;
}

}  // namespace ascsim

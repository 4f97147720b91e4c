#include "analysis/timeline.h"

#include <algorithm>
#include <map>

#include "analysis/task_facts.h"

namespace ascsim {

Timeline::Timeline(const RunRecord& record) {
  tasks.reserve(record.tasks.size());
  for (const TaskRecord& task : record.tasks) tasks.push_back(&task);
  std::ranges::sort(tasks, {}, [](const TaskRecord* task) { return std::pair{task->start, task->id}; });
  if (!tasks.empty()) origin = tasks.front()->start;

  std::map<std::pair<int, StreamId>, Stream> by_id;
  Time busy_until = origin, measured_until = origin;
  const auto cover = [](const TaskRecord& task, Time& sum, Time& until) {
    if (task.end <= until) return;
    sum += task.end - std::max(task.start, until);
    until = task.end;
  };
  for (const TaskRecord* task : tasks) {
    Stream& stream = by_id[{task->device, task->stream_id}];
    stream.device = task->device;
    stream.name = task->stream;
    stream.tasks.push_back(task);
    stream.end = std::max(stream.end, task->end - origin);
    total = std::max(total, stream.end);
    cover(*task, busy, busy_until);
    if (is_measured(*task)) cover(*task, measured, measured_until);
  }
  for (auto& [id, stream] : by_id) streams.push_back(std::move(stream));
}

bool run_failed(const RunRecord& record) {
  const auto is_error = [](const Finding& finding) { return finding.severity == Severity::error; };
  return std::ranges::any_of(record.tasks, went_wrong) || std::ranges::any_of(record.findings, is_error);
}

}  // namespace ascsim

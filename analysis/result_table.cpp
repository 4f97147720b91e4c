#include "analysis/result_table.h"

#include <fmt/format.h>

#include <algorithm>
#include <ostream>
#include <span>

#include "analysis/bound.h"
#include "analysis/display.h"
#include "analysis/explanation.h"
#include "analysis/timeline.h"
#include "sim/diagnostic.h"

namespace ascsim {
namespace {

constexpr std::size_t kMostRows = 100;
constexpr std::size_t kPipesShown = 3;

using Tasks = std::span<const TaskRecord* const>;

std::string pipes_text(const TaskRecord& task) {
  const bool mixed = task.cube.cores > 0 && task.vector.cores > 0;
  std::vector<std::string> parts;
  for (const PipeLoad& load : pipe_loads(task)) {
    if (parts.size() == kPipesShown) break;
    const bool ambiguous =
        mixed && has_pipe(CoreKind::cube, load.pipe) && has_pipe(CoreKind::vector, load.pipe);
    parts.push_back(fmt::format("{}{} {}", ambiguous ? fmt::format("{}.", name_of(load.kind)) : "",
                                name_of(load.pipe), percent(share_of(load.busy, task.duration()))));
  }
  return fmt::format("{}", fmt::join(parts, ", "));
}

std::string verdict(const TaskRecord& task) {
  if (task.failed) return "FAILED";
  if (!task.verified) return "-";
  return *task.verified ? "yes" : "WRONG";
}

std::string task_rows(Tasks tasks, const Timeline& timeline, const Chip& chip) {
  constexpr auto right = TextTable::Align::right;
  TextTable table({{"task"},
                   {"op"},
                   {"stream"},
                   {"start us", right},
                   {"time us", right},
                   {"cores", right},
                   {"busiest pipes"},
                   {"L2", right},
                   {"HBM", right},
                   {"bound"},
                   {"verified"}});
  const bool all_named_by_op = std::ranges::all_of(tasks, [](auto* task) { return task->name == task->op; });
  for (const TaskRecord* task : tasks) {
    const auto busy = [&](Time time) {
      return is_measured(*task) ? "" : percent(share_of(time, task->duration()));
    };
    table.add({task->name, all_named_by_op ? "" : task->op, timeline.streams.size() > 1 ? task->stream : "",
               tasks.size() > 1 ? microseconds(task->start - timeline.origin) : "",
               microseconds(task->duration()), cores_text(task->cube.cores, task->vector.cores),
               pipes_text(*task), busy(task->traffic.l2_busy), busy(task->traffic.hbm_busy),
               std::string(name_of(bound_of(*task, chip))), verdict(*task)});
  }
  return table.text();
}

std::string total_line(const Timeline& timeline) {
  std::string line = fmt::format("total {} us", microseconds(timeline.total));
  if (timeline.streams.size() == 1 || timeline.streams.size() > kMostRows) return line;
  for (const Timeline::Stream& stream : timeline.streams) {
    line += fmt::format("; {} ends at {}", printable(stream.name), microseconds(stream.end));
  }
  return line;
}

std::string measured_line(const Timeline& timeline) {
  const auto count = std::ranges::count_if(timeline.tasks, [](auto* task) { return is_measured(*task); });
  if (count == 0) return "";
  return fmt::format(
      "{:.1f}% of the time in which tasks ran is the measured time of {} of the {} tasks, which no chip or "
      "setting changes\n",
      100 * share_of(timeline.measured, timeline.busy), count, timeline.tasks.size());
}

void write_details(std::ostream& out, const TaskRecord& task, const Chip& chip) {
  if (is_measured(task)) return;
  out << printable(task.name) << ": " << explain(task, chip) << '\n';
  if (task.tiling.empty()) return;
  out << "  tiling:";
  for (const auto& [key, value] : task.tiling) out << ' ' << key << '=' << value;
  out << '\n';
}

}  // namespace

void write_result_table(std::ostream& out, const RunRecord& record) {
  const Timeline timeline(record);
  const Chip& chip = record.chip;
  out << fmt::format("{}: {} cube and {} vector cores at {:g} GHz{}\n\n", printable(chip.name),
                     chip.cores.cube, chip.cores.vector, chip.cores.clock / 1e9,
                     record.values ? "" : " (timing only)");
  const Tasks shown = Tasks(timeline.tasks).first(std::min(timeline.tasks.size(), kMostRows));
  if (shown.empty()) {
    out << "No task ran.\n";
  } else {
    out << task_rows(shown, timeline, chip);
    if (shown.size() < timeline.tasks.size()) {
      out << "... and " << timeline.tasks.size() - shown.size() << " more tasks; --json lists them all\n";
    }
    out << total_line(timeline) << '\n' << measured_line(timeline) << '\n';
  }
  for (const TaskRecord* task : shown) write_details(out, *task, chip);
  for (const std::string& note : record.notes) out << "note: " << printable(note) << '\n';
  if (!record.findings.empty()) out << '\n';
  for (const Finding& finding : record.findings) out << diagnostic(finding);
}

std::string cores_text(int cube, int vector) {
  if (cube > 0 && vector > 0) return fmt::format("{} cube + {} vector", cube, vector);
  if (cube > 0) return fmt::format("{} cube", cube);
  return vector > 0 ? fmt::format("{} vector", vector) : "";
}

}  // namespace ascsim

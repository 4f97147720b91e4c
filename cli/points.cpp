#include "cli/points.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>

#include "cli/child_processes.h"
#include "cli/command.h"

namespace ascsim {
namespace {

std::string complaint(const ProcessResult& child) {
  std::string text = child.errors.substr(0, child.errors.find_last_not_of('\n') + 1);
  if (text.starts_with(kErrorPrefix)) text.erase(0, kErrorPrefix.size());
  std::ranges::replace(text, '\n', ' ');
  return text;
}

}  // namespace

PointResult judge_point(ProcessResult child, bool is_exec) {
  // Under exec the result is the last thing on standard error.
  if (const std::size_t start = ('\n' + child.errors).rfind("\n{"); is_exec && start != std::string::npos) {
    child.output = child.errors.substr(start);
    child.errors.erase(start);
  }
  PointResult point{.status = PointStatus::crashed, .reason = complaint(child)};
  if (child.signal != 0) {
    point.reason =
        fmt::format("{}{}{}", strsignal(child.signal), point.reason.empty() ? "" : ": ", point.reason);
    return point;
  }
  point.figures = read_result_figures(child.output);
  const auto exited = [&](ExitStatus status) { return child.exit_status == static_cast<int>(status); };
  if (exited(ExitStatus::ok) && point.figures) return {.figures = std::move(point.figures)};
  if (is_exec) point.status = PointStatus::failed;
  if (exited(ExitStatus::bad_input) && !point.figures) point.status = PointStatus::refused;
  if (exited(ExitStatus::work_failed)) point.status = PointStatus::failed;
  if (point.figures && !point.figures->failure.empty()) point.reason = point.figures->failure;
  if (point.reason.empty()) point.reason = fmt::format("exit status {} and no result", child.exit_status);
  return point;
}

std::vector<PointResult> run_points(std::size_t count, int jobs,
                                    const std::function<Point(std::size_t)>& point_at) {
  std::vector<PointResult> results(count);
  run_children(
      count, jobs, [&](std::size_t index) { return with_options(point_at(index).command, {"--json"}); },
      [&](std::size_t index, const ProcessResult& child) {
        results[index] = judge_point(child, point_at(index).command.front() == kExecCommand.name);
        results[index].values = point_at(index).values;
      });
  return results;
}

Words with_options(Words command, const Words& options) {
  command.insert(std::ranges::find(command, "--"), options.begin(), options.end());
  return command;
}

}  // namespace ascsim

#include "cli/points.h"

#include <fmt/format.h>

#include <algorithm>
#include <csignal>
#include <cstring>

#include "analysis/result_format.h"
#include "cli/command.h"

namespace ascsim {
namespace {

// A compiler's messages can run to pages.
constexpr std::size_t kLongestReason = 2000;

std::string complaint(const ProcessResult& child) {
  std::string text =
      child.errors.substr(0, std::min(child.errors.find_last_not_of('\n') + 1, kLongestReason));
  if (text.starts_with(kErrorPrefix)) text.erase(0, kErrorPrefix.size());
  std::ranges::replace(text, '\n', ' ');
  return text;
}

}  // namespace

Words take_results(ProcessResult& child, bool is_exec) {
  if (!is_exec) return {std::exchange(child.output, {})};
  // Under exec they are the last things on standard error.
  Words results;
  for (std::size_t start = 0; (start = child.errors.rfind(kResultStart)) != std::string::npos;) {
    results.push_back(child.errors.substr(start));
    child.errors.erase(start);
  }
  std::ranges::reverse(results);
  return results;
}

PointResult judge_point(ProcessResult child, bool is_exec) {
  const Words results = take_results(child, is_exec);
  PointResult point{.status = PointStatus::crashed, .reason = complaint(child)};
  if (child.signal != 0) {
    point.reason =
        fmt::format("{}{}{}", strsignal(child.signal), point.reason.empty() ? "" : ": ", point.reason);
    return point;
  }
  if (!results.empty()) point.figures = read_result_figures(results.back());
  const auto exited = [&](ExitStatus status) { return child.exit_status == static_cast<int>(status); };
  if (exited(ExitStatus::ok) && point.figures) return {.figures = std::move(point.figures)};
  if (is_exec && (child.exit_status <= kSignalled || child.exit_status >= kSignalled + NSIG))
    point.status = PointStatus::failed;
  if (exited(ExitStatus::bad_input) && !point.figures) point.status = PointStatus::refused;
  if (exited(ExitStatus::work_failed)) point.status = PointStatus::failed;
  if (point.figures && !point.figures->failure.empty()) point.reason = point.figures->failure;
  if (point.reason.empty())
    point.reason = fmt::format("exit status {}{}", child.exit_status, point.figures ? "" : " and no result");
  return point;
}

bool runs_program(const Words& command) { return command.front() == kExecCommand.name; }

Words with_options(Words command, const Words& options) {
  command.insert(std::ranges::find(command, "--"), options.begin(), options.end());
  return command;
}

}  // namespace ascsim

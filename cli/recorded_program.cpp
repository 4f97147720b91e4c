#include "cli/recorded_program.h"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <iostream>

#include "analysis/timeline.h"
#include "runtime/compiler/scratch_folder.h"
#include "runtime/compiler/toolkit.h"
#include "runtime/program/environment.h"

namespace ascsim {
namespace {

namespace fs = std::filesystem;

// Build scripts run helpers that only ask the chip's name.
void drop_idle(std::vector<ProgramRecord>& programs) {
  const auto idle = [](const ProgramRecord& program) {
    return program.record.tasks.empty() && program.record.findings.empty();
  };
  const bool keeps_first = !programs.empty() && std::ranges::all_of(programs, idle);
  programs.erase(std::remove_if(programs.begin() + (keeps_first ? 1 : 0), programs.end(), idle),
                 programs.end());
}

}  // namespace

ExitStatus RecordedRun::status() const {
  if (!result.ok())
    return static_cast<ExitStatus>(result.signal != 0 ? kSignalled + result.signal : result.exit_status);
  return std::ranges::any_of(programs, run_failed, &ProgramRecord::record) ? ExitStatus::work_failed
                                                                           : ExitStatus::ok;
}

Words command_for(const std::string& file) {
  // A bare name that is no file here is looked up on PATH.
  if (!fs::exists(file)) return {file};
  const std::string path = file.find('/') == std::string::npos ? "./" + file : file;
  if (access(path.c_str(), X_OK) != 0 && file.ends_with(".sh")) return {"bash", path};
  if (access(path.c_str(), X_OK) != 0 && file.ends_with(".py")) return {"python3", path};
  return {path};
}

RecordedRun run_recorded(const ProgramCall& call) {
  const std::string outer = call.shares_records ? environment_variable(kRecordsVariable) : "";
  const compiler::ScratchFolder records(outer.empty() ? temporary_folder() : fs::path(outer));
  const TraceDetail detail =
      outer.empty() ? call.detail : std::max(call.detail, trace_detail_from_environment());
  Environment environment{{kRecordsVariable, records.path()},
                          {kTraceVariable, std::to_string(static_cast<int>(detail))}};
  for (const auto& [name, value, is_search_path] : compiler::toolkit_environment()) {
    const std::string before = is_search_path ? environment_variable(name.c_str()) : "";
    environment.emplace_back(name, before.empty() ? value : fmt::format("{}:{}", value, before));
  }
  environment.insert(environment.end(), call.environment.begin(), call.environment.end());

  const ProcessResult result = run_in_foreground(call.command, environment);
  if (result.signal != 0)
    std::cerr << kErrorPrefix << call.name << " was ended by a signal: " << strsignal(result.signal) << '\n';
  if (!outer.empty()) share_records(records.path(), outer);
  RecordedRun run{result, read_records(records.path())};
  drop_idle(run.programs);
  return run;
}

}  // namespace ascsim

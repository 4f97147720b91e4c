#include "cli/run_arguments.h"

#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <iostream>

#include "analysis/result_json.h"
#include "analysis/result_table.h"
#include "analysis/timeline.h"
#include "cli/result_files.h"
#include "cli/sensitivity_runs.h"
#include "runtime/session.h"
#include "sim/yaml.h"
#include "workloads/scenario/runner.h"

namespace ascsim {
namespace {

// While it lives, standard output goes to standard error, which keeps the JSON result clean.
class DivertedOutput {
 public:
  explicit DivertedOutput(bool wanted) : original_(wanted ? dup(STDOUT_FILENO) : -1) {
    if (original_ >= 0) dup2(STDERR_FILENO, STDOUT_FILENO);
  }
  DivertedOutput(const DivertedOutput&) = delete;
  DivertedOutput& operator=(const DivertedOutput&) = delete;
  ~DivertedOutput() {
    if (original_ < 0) return;
    dup2(original_, STDOUT_FILENO);
    close(original_);
  }

 private:
  int original_;
};

// The files keep their paths below the deepest folder that holds them all, and so stay apart.
std::vector<SavedTensor> moved_into(const std::string& folder, std::vector<SavedTensor> tensors) {
  namespace fs = std::filesystem;
  const auto whole = [](const SavedTensor& saved) { return fs::absolute(saved.path).lexically_normal(); };
  fs::path common;
  for (const SavedTensor& saved : tensors) {
    if (common.empty()) common = whole(saved).parent_path();
    while (*whole(saved).lexically_relative(common).begin() == "..") common = common.parent_path();
  }
  for (SavedTensor& saved : tensors) saved.path = path_in(folder, whole(saved).lexically_relative(common));
  return tensors;
}

}  // namespace

void RunArguments::declare(CommandLine& line) {
  line.option("--chip", "NAME_OR_FILE", chip, "The chip; `ascsim chips` lists them (default: 910b)");
  line.repeated("--set", "KEY=VALUE", settings,
                "A chip key (hbm.bandwidth), a core limit (limit.vector), a parameter or an attribute");
  line.option("--l2", "STATE", l2, "L2 at the start: cold (the default), warm or dirty");
  line.flag("--json", json, "Print the result as JSON in place of the table");
  line.option("--out", "DIR", out, "Write result.json and the traces here");
  line.option("--save-in", "DIR", save_in, "Write the tensors under a scenario's `save` here instead");
  line.repeated("--trace", "VIEWS", traces, "Traces to write, separated by commas: " + view_names());
  filter.declare(line);
  line.flag("--timing-only", timing_only, "Skip values and verification; no cycle changes");
  line.flag("--no-check", no_check, "Skip the kernel checker; no cycle changes");
  line.flag("--sensitivity", sensitivity, "Rank the chip's parameters by their effect on the time");
  line.option("--sensitivity-of", "KEYS", sensitivity_of,
              "The same for only these keys or sections: hbm,cores.clock");
  line.option("--loop-limit", "CYCLES", loop_limit,
              "Work without a block ending after which a kernel counts as endless (default: 1e10)");
}

Overrides RunArguments::overrides() const {
  Overrides overrides{.chip = chip};
  for (const std::string& setting : settings) overrides.settings.push_back(parse_setting(setting));
  if (l2) overrides.l2 = parse_l2_state(*l2, {"--l2 " + *l2});
  return overrides;
}

ExitStatus simulate(const Scenario& scenario, const RunArguments& arguments, const Words& command) {
  const ResultFiles files(arguments.out, arguments.traces, arguments.filter, scenario.files);
  RunOptions options{.values = !arguments.timing_only,
                     .trace = files.detail(),
                     .check = !arguments.no_check,
                     .loop_limit = parse_loop_limit(arguments.loop_limit.value_or(""), {"--loop-limit"})};
  std::vector<OutputFile> tensor_files;
  Words written;
  if (options.values) {
    for (const SavedTensor& saved :
         arguments.save_in ? moved_into(*arguments.save_in, scenario.saved) : scenario.saved)
      tensor_files.push_back(
          located(saved.where, "save", [&] { return OutputFile(saved.path, scenario.files); }));
    options.save = [&](std::size_t index, const auto& contents) {
      tensor_files[index].write(contents);
      written.push_back(tensor_files[index].path());
    };
  }
  const SensitivityRuns trials(command, arguments);
  RunRecord record = [&] {
    const DivertedOutput kernels_prints(arguments.json);
    return run_scenario(scenario, options);
  }();
  const Sensitivity* ranking = trials.ranking_for(record);
  // Files come first, so that a reader who closes our output early still gets them.
  std::ranges::copy(files.write(record, ranking), std::back_inserter(written));
  if (arguments.json) {
    write_ranked_result_json(std::cout, record, ranking);
  } else {
    write_result_table(std::cout, record);
    if (ranking != nullptr) write_sensitivity_table(std::cout, *ranking);
    for (const std::string& path : written) std::cout << "wrote " << path << '\n';
  }
  return run_failed(record) ? ExitStatus::work_failed : ExitStatus::ok;
}

}  // namespace ascsim

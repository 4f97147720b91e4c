#include "cli/run_arguments.h"

#include <iostream>

#include "analysis/result_json.h"
#include "analysis/result_table.h"
#include "analysis/timeline.h"
#include "cli/result_files.h"
#include "runtime/session.h"
#include "workloads/scenario/runner.h"

namespace ascsim {

void RunArguments::declare(CommandLine& line) {
  line.option("--chip", "NAME_OR_FILE", chip, "The chip; `ascsim chips` lists them (default: 910b)");
  line.repeated("--set", "KEY=VALUE", settings,
                "A chip key (hbm.bandwidth), a core limit (limit.vector), a parameter or an attribute");
  line.option("--l2", "STATE", l2, "L2 at the start: cold (the default), warm or dirty");
  line.flag("--json", json, "Print the result as JSON in place of the table");
  line.option("--out", "DIR", out, "Write result.json and the traces here");
  line.repeated("--trace", "VIEWS", traces, "Traces to write, separated by commas: " + view_names());
  line.flag("--timing-only", timing_only, "Skip values and verification; no cycle changes");
  line.flag("--no-check", no_check, "Skip the kernel checker; no cycle changes");
  line.option("--loop-limit", "CYCLES", loop_limit,
              "Work without a block ending after which a kernel counts as endless (default: 1e10)");
}

Overrides RunArguments::overrides() const {
  Overrides overrides{.chip = chip};
  for (const std::string& setting : settings) overrides.settings.push_back(parse_setting(setting));
  if (l2) overrides.l2 = parse_l2_state(*l2, {"--l2 " + *l2});
  return overrides;
}

ExitStatus simulate(const Scenario& scenario, const RunArguments& arguments) {
  const ResultFiles files(arguments.out, arguments.traces, scenario.files);
  const RunRecord record = run_scenario(
      scenario, {.values = !arguments.timing_only,
                 .trace = files.needs_trace(),
                 .check = !arguments.no_check,
                 .loop_limit = parse_loop_limit(arguments.loop_limit.value_or(""), {"--loop-limit"})});
  // Files come first, so that a reader who closes our output early still gets them.
  const Words written = files.write(record);
  if (arguments.json) {
    write_result_json(std::cout, record);
  } else {
    write_result_table(std::cout, record);
    for (const std::string& path : written) std::cout << "wrote " << path << '\n';
  }
  return run_failed(record) ? ExitStatus::work_failed : ExitStatus::ok;
}

}  // namespace ascsim

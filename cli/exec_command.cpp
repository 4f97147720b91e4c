#include <fmt/format.h>
#include <unistd.h>

#include <boost/algorithm/string/replace.hpp>
#include <csignal>
#include <cstring>
#include <iostream>

#include "analysis/result_json.h"
#include "analysis/result_table.h"
#include "analysis/timeline.h"
#include "cli/result_files.h"
#include "cli/run_arguments.h"
#include "cli/source_program.h"
#include "runtime/compiler/options.h"
#include "runtime/compiler/scratch_folder.h"
#include "runtime/compiler/toolkit.h"
#include "runtime/program/environment.h"
#include "sim/chip_loader.h"
#include "sim/diagnostic.h"
#include "sim/process.h"
#include "sim/record_file.h"
#include "sim/text.h"

namespace ascsim {
namespace {

namespace fs = std::filesystem;
using compiler::operator+;  // NOLINT(misc-unused-using-decls): used on Words
using Environment = std::vector<std::pair<std::string, std::string>>;

// Bare keys fill {KEY} in the program's arguments; the dotted ones are returned.
std::vector<Setting> apply_bare_settings(const std::vector<Setting>& settings, Words& arguments) {
  std::vector<Setting> dotted;
  std::ranges::copy_if(settings, std::back_inserter(dotted),
                       [](const Setting& setting) { return setting.key.find('.') != std::string::npos; });
  const Words original = arguments;
  // Of two with the same key, the later wins.
  for (const Setting& setting : std::vector(settings.rbegin(), settings.rend())) {
    if (setting.key.find('.') != std::string::npos) continue;
    const std::string placeholder = '{' + setting.key + '}';
    if (std::ranges::none_of(
            original, [&](const std::string& word) { return word.find(placeholder) != std::string::npos; })) {
      throw InputError(setting.where, "nothing uses this key; put " + placeholder +
                                          " among the program's arguments, after `--`");
    }
    for (std::string& word : arguments) boost::replace_all(word, placeholder, setting.value);
  }
  return dotted;
}

// The options, as every simulated program beneath the command reads them.
Environment environment_for(const RunArguments& arguments, const std::vector<Setting>& settings,
                            const fs::path& records, TraceDetail trace) {
  Environment environment{{kRecordsVariable, records},
                          {kTraceVariable, std::to_string(static_cast<int>(trace))}};
  for (const auto& [name, value, is_search_path] : compiler::toolkit_environment()) {
    const std::string before = is_search_path ? environment_variable(name.c_str()) : "";
    environment.emplace_back(name, before.empty() ? value : fmt::format("{}:{}", value, before));
  }
  if (arguments.chip) environment.emplace_back(kChipVariable, *arguments.chip);
  std::string list = environment_variable(kSetVariable);
  for (const Setting& setting : settings)
    list += fmt::format("{}{}={}", list.empty() ? "" : ";", setting.key, setting.value);
  environment.emplace_back(kSetVariable, list);
  if (arguments.timing_only) environment.emplace_back(kTimingOnlyVariable, "1");
  if (arguments.no_check) environment.emplace_back(kNoCheckVariable, "1");
  if (arguments.loop_limit)
    environment.emplace_back(kLoopLimitVariable,
                             std::to_string(parse_loop_limit(*arguments.loop_limit, {"--loop-limit"})));
  const std::optional<L2State> l2 = arguments.overrides().l2;
  if (l2 == L2State::warm)
    throw InputError({"--l2"},
                     "a program warms L2 itself, by running its kernel twice; exec takes cold or dirty");
  if (l2) environment.emplace_back(kDirtyL2Variable, l2 == L2State::dirty ? "1" : "0");
  return environment;
}

Words command_for(const std::string& file) {
  // A bare name that is no file here is looked up on PATH.
  if (!fs::exists(file)) return {file};
  const std::string path = file.find('/') == std::string::npos ? "./" + file : file;
  if (access(path.c_str(), X_OK) != 0 && file.ends_with(".sh")) return {"bash", path};
  if (access(path.c_str(), X_OK) != 0 && file.ends_with(".py")) return {"python3", path};
  return {path};
}

ProcessResult run_in_foreground(const Words& command, const Environment& environment) {
  Process process(command, {.capture = false, .environment = environment});
  // Ctrl-C ends the program; what it has recorded so far is still reported.
  const auto previous = std::signal(SIGINT, SIG_IGN);
  ProcessResult result = process.wait();
  std::signal(SIGINT, previous);
  return result;
}

void report(RunRecord record, const ResultFiles& files, bool json) {
  for (TaskRecord& task : record.tasks) {
    task.stream = task.device == 0 ? fmt::format("stream{}", task.stream_id)
                                   : fmt::format("device{}.stream{}", task.device, task.stream_id);
  }
  if (record.chip.identity.estimate) record.notes.push_back(estimate_note(record.chip));
  const Words written = files.write(record);
  if (json) return write_result_json(std::cerr, record);
  // The program has printed them.
  if (const std::size_t count = std::exchange(record.findings, {}).size(); count > 0) {
    record.notes.push_back(fmt::format("{} finding{} printed above", count, count > 1 ? "s are" : " is"));
  }
  write_result_table(std::cerr, record);
  for (const std::string& path : written) std::cerr << "wrote " << path << '\n';
}

// True if any program's simulated work failed.
bool report_all(std::vector<ProgramRecord> programs, const RunArguments& arguments, const ResultFiles& files,
                const Words& inputs) {
  // Build scripts run helpers that only ask the chip's name.
  const auto idle = [](const ProgramRecord& program) {
    return program.record.tasks.empty() && program.record.findings.empty();
  };
  programs.erase(
      std::remove_if(programs.begin() + (std::ranges::all_of(programs, idle) ? 1 : 0), programs.end(), idle),
      programs.end());
  bool failed = false;
  for (std::size_t i = 0; i < programs.size(); ++i) {
    auto& [name, record] = programs[i];
    failed |= run_failed(record);
    if (!arguments.json) std::cerr << '\n' << name << " on ";
    const std::string folder = fmt::format("{}-{}", i + 1, name);
    report(std::move(record), programs.size() == 1 ? files : files.in_subfolder(folder, inputs),
           arguments.json);
  }
  return failed;
}

ExitStatus run(CommandLine& line) {
  RunArguments arguments;
  arguments.declare(line);
  Words includes;
  Words macros;
  std::optional<std::string> auto_sync;
  line.repeated("-I", "DIR", includes, "For a source: a folder of headers");
  line.repeated("-D", "NAME[=VALUE]", macros, "For a source: a macro");
  line.option("--cce-auto-sync", "on|off", auto_sync,
              "For a source: the ordering that the vendor's compiler inserts (default: on)");
  Words program_arguments = line.take_tail();
  const Words operands = line.parse(1);
  if (operands.empty())
    throw InputError("name a source, a program or a script to run, such as `ascsim exec add.asc`");
  const std::string& file = operands.front();

  const std::vector<Setting> settings =
      apply_bare_settings(arguments.overrides().settings, program_arguments);
  Words inputs{file};
  if (arguments.chip && fs::is_regular_file(*arguments.chip))
    inputs.push_back(*(arguments.chip = fs::absolute(*arguments.chip)));
  // A mistake in the options should not wait for a script's build. Without --chip, the program decides.
  if (arguments.chip) machine_options(*arguments.chip, settings);
  const ResultFiles files(arguments.out, arguments.traces, inputs);
  const compiler::ScratchFolder records;
  const Environment environment = environment_for(arguments, settings, records.path(), files.detail());

  Words options;
  for (const std::string& folder : includes) options.push_back("-I" + folder);
  for (const std::string& macro : macros) options.push_back("-D" + macro);
  if (auto_sync) options.push_back("--cce-auto-sync=" + *auto_sync);
  Words command = command_for(file);
  if (is_source(file)) {
    const std::string chip = arguments.chip.value_or(environment_variable(kChipVariable));
    const std::optional<std::string> program = program_of_source(file, options, chip);
    if (!program) return ExitStatus::bad_input;
    command = {*program};
  } else if (!options.empty()) {
    throw InputError({options.front()}, "this option is for a source, and " + quote(file) + " is none");
  }

  const ProcessResult result = run_in_foreground(command + program_arguments, environment);
  if (result.signal != 0)
    std::cerr << kErrorPrefix << file << " was ended by a signal: " << strsignal(result.signal) << '\n';
  std::vector<ProgramRecord> programs = read_records(records.path());
  if (programs.empty() && result.ok()) {
    const std::string chip = arguments.chip.value_or(std::string(kDefaultChip));
    programs.push_back(
        {fs::path(file).filename(),
         {.chip = machine_options(chip, settings).chip, .notes = {"nothing called the simulator"}}});
  }
  const bool failed = !programs.empty() && report_all(std::move(programs), arguments, files, inputs);
  if (!result.ok())
    return static_cast<ExitStatus>(result.signal != 0 ? 128 + result.signal : result.exit_status);
  return failed ? ExitStatus::work_failed : ExitStatus::ok;
}

}  // namespace

const Command kExecCommand{"exec", "FILE [OPTIONS] [-- ARGUMENTS]",
                           "Run your own source, program or script on a simulated chip",
                           R"(  ascsim exec add.asc
  ascsim exec transpose.cu --trace vcd --out results
  ascsim exec ./run.sh --chip 910b3 -- -n 65536
  ascsim exec ./demo --set tile=4096 -- --tile {tile})",
                           run};

}  // namespace ascsim

#include <fmt/format.h>

#include <algorithm>
#include <iostream>
#include <map>

#include "cli/child_processes.h"
#include "cli/command.h"
#include "cli/output_file.h"
#include "cli/points.h"
#include "cli/run_arguments.h"
#include "sim/input_error.h"
#include "workloads/scenario/scenario_source.h"
#include "workloads/sweep/grid.h"

namespace ascsim {
namespace {

constexpr std::array kSweepable{&kRunCommand, &kOpCommand, &kExecCommand};

bool has_option(const Words& command, const std::string& name) {
  return std::any_of(command.begin(), std::ranges::find(command, "--"),
                     [&](const std::string& word) { return word == name || word.starts_with(name + '='); });
}

void check_command(const Words& command, bool has_folder) {
  const auto is_named = [&](const Command* known) { return command.front() == known->name; };
  if (command.empty() || std::ranges::none_of(kSweepable, is_named)) {
    throw InputError("a sweep needs a run, op or exec command after `--`, such as `-- op relu 1048576`");
  }
  if (has_option(command, "--out") || has_option(command, "--save-in") ||
      (has_option(command, "--trace") && !has_folder)) {
    throw InputError(
        "the points would overwrite each other's files; put --out DIR before the `--`, "
        "and each gets a folder in it");
  }
}

// Every word that a point could read as a file's name.
Words possible_inputs(const Words& command, const Grid& grid) {
  Words inputs = command;
  for (const std::string& word : command) inputs.push_back(word.substr(word.find('=') + 1));
  for (const Axis& axis : grid.axes()) inputs.insert(inputs.end(), axis.values.begin(), axis.values.end());
  return inputs;
}

std::string point_folder(std::size_t index, std::size_t count) {
  return fmt::format("point-{:0{}}", index + 1, fmt::formatted_size("{}", count));
}

// What a point of `run` would save. `source` keeps the scenario for the next point, and stays empty if none
// can save anything. A point that is wrong saves nothing, and says why when it runs.
std::vector<SavedTensor> saved_by(const Words& command, std::optional<ScenarioSource>& source) try {
  CommandLine line({command.begin() + 1, command.end()}, "", "", "");
  RunArguments arguments;
  arguments.declare(line);
  const Words operands = line.parse(1);
  if (operands.empty() || arguments.timing_only) return {};
  if (!source) source.emplace(find_scenario(operands.front()));
  return files_to_save(*source, arguments.overrides());
} catch (const InputError&) {
  return {};
} catch (const HelpRequest&) {
  return {};
}

void refuse_colliding_saves(const Words& command, const Grid& grid) {
  std::optional<ScenarioSource> source;
  std::map<std::string, std::size_t> savers;
  for (std::size_t point = 0; point < grid.size(); ++point) {
    for (const SavedTensor& saved : saved_by(with_options(command, grid.options(point)), source)) {
      const std::size_t first = savers.emplace(resolved_path(saved.path), point).first->second;
      if (first == point) continue;
      throw InputError(
          saved.where,
          fmt::format("save: points {} and {} both write '{}'; put each varied key in the name, as in "
                      "\"y-{{rows}}.npy\", or put --out DIR before the `--`",
                      first + 1, point + 1, saved.path));
    }
    if (!source || source->find("save") == nullptr) return;
  }
}

ExitStatus run(CommandLine& line) {
  Words varied;
  std::optional<std::string> csv, folder;
  int jobs = default_jobs();
  line.repeated("--vary", "KEY=A,B,C", varied, "Values of `chip`, or of any key that --set takes");
  line.option("--csv", "FILE", csv, "Write a row per point here");
  line.option("--out", "DIR", folder, "Write sweep.csv here, and each point's files in a folder of its own");
  line.number("--jobs", jobs, 1, kMostJobs, "Points to run at once (default: one per core)");
  const Words command = line.take_tail();
  line.parse(0);
  const Grid grid = parse_grid(varied);
  check_command(command, folder.has_value());
  const bool runs_scenario = command.front() == kRunCommand.name;
  if (runs_scenario && !folder) refuse_colliding_saves(command, grid);

  // Chip files that others extend are inputs too, though no argument names them.
  if (csv && (csv->ends_with(".yaml") || csv->ends_with(".yml"))) {
    throw InputError(fmt::format("--csv {}: that is the name of an input file; choose another", *csv));
  }
  const Words inputs = possible_inputs(command, grid);
  std::vector<OutputFile> files;
  if (csv) files.emplace_back(*csv, inputs);
  if (folder) files.emplace_back(path_in(*folder, "sweep.csv"), inputs);

  const auto point_at = [&](std::size_t index) {
    Words options = grid.options(index);
    if (folder) {
      const std::string own = path_in(*folder, point_folder(index, grid.size()));
      options.push_back("--out=" + own);
      if (runs_scenario) options.push_back("--save-in=" + own);
    }
    return Point{grid.values(index), with_options(command, options)};
  };
  const SweepResult sweep{grid.keys(), run_points(grid.size(), jobs, point_at)};

  const auto all_are = [&](PointStatus status) {
    return std::ranges::count(sweep.points, status, &PointResult::status) == std::ssize(sweep.points);
  };
  // The command itself is wrong, and its rows should not replace an earlier sweep's.
  if (all_are(PointStatus::refused)) throw InputError(sweep.points.front().reason);
  for (const OutputFile& file : files) file.write([&](std::ostream& out) { write_sweep_csv(out, sweep); });
  std::cout << sweep_table(sweep);
  for (const OutputFile& file : files) std::cout << "wrote " << file.path() << '\n';
  return all_are(PointStatus::ok) ? ExitStatus::ok : ExitStatus::work_failed;
}

}  // namespace

const Command kSweepCommand{
    "sweep", "--vary KEY=A,B,C [OPTIONS] -- run|op|exec ...",
    "Run a command at every combination of values, and compare",
    R"(  ascsim sweep --vary limit.vector=1,2,4,8,16,48 -- op add 8192x8192 8192x8192 --timing-only
  ascsim sweep --vary tile=256,1024,8192 --vary buffers=1,2 --csv tiles.csv -- run relu-tiles
  ascsim sweep --vary chip=910b,ascend960 --vary n=512,2048 -- op matmul {n}x{n} {n}x{n})",
    run};

}  // namespace ascsim

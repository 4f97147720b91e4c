#pragma once

#include <functional>

#include "analysis/sweep/sweep_table.h"
#include "cli/command_line.h"
#include "sim/process.h"

namespace ascsim {

// One row of a comparison: its labels, and the ascsim arguments that give its result.
struct Point {
  Words values, command;
};

// Takes the results out of what a child that was given --json printed: one for each program that it ran.
Words take_results(ProcessResult& child, bool is_exec);
// What a child that was given --json has to say. Of several programs, the last counts.
PointResult judge_point(ProcessResult child, bool is_exec);

// Runs each point in a child process. The results are in the order of the points.
std::vector<PointResult> run_points(std::size_t count, int jobs,
                                    const std::function<Point(std::size_t)>& point_at);

bool runs_program(const Words& command);
// The command with more options, which go before any `--`.
Words with_options(Words command, const Words& options);

}  // namespace ascsim

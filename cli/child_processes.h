#pragma once

#include <functional>
#include <string>
#include <vector>

#include "sim/process.h"

namespace ascsim {

inline constexpr int kMostJobs = 256;

// One per core of this machine.
int default_jobs();

// Runs this program `count` times, `jobs` at once, and reports each run as it ends. No shell sees the
// arguments, and the children are killed if this process ends first, however it ends.
void run_children(std::size_t count, int jobs,
                  const std::function<std::vector<std::string>(std::size_t)>& arguments_of,
                  const std::function<void(std::size_t, const ProcessResult&)>& on_end);

}  // namespace ascsim

#pragma once

#include <string>

#include "sim/run_record.h"

namespace ascsim {

// One plain sentence with the figures behind the task's bound.
std::string explain(const TaskRecord& task, const Chip& chip);

}  // namespace ascsim

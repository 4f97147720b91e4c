#pragma once

#include <string>
#include <vector>

#include "sim/run_record.h"

namespace ascsim {

// The tasks of a run as every view presents them. It points into the record.
struct Timeline {
  struct Stream {
    int device = 0;
    std::string name;
    std::vector<const TaskRecord*> tasks;
    Time end{};
  };

  explicit Timeline(const RunRecord& record);

  // The first task's start. Views count all times from here.
  Time origin{};
  Time total{};
  // The parts of the total in which any task was running, and one that keeps its measured time.
  Time busy{}, measured{};
  std::vector<const TaskRecord*> tasks;  // in order of start
  std::vector<Stream> streams;           // those that ran a task, in order of creation
};

// A wrong value, a fault, a deadlock or an error finding: exit status 1.
bool run_failed(const RunRecord& record);

}  // namespace ascsim

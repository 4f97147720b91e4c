#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "sim/hardware.h"

namespace ascsim {

struct KernelFigures {
  // Means over the cores.
  struct Core {
    double occupied_us = 0;
    PerPipe<double> busy_us{};
  };

  double duration_us = 0;
  std::map<CoreKind, Core> cores;  // of the kinds it used
};

// The figures of a result by which runs are compared.
struct ResultFigures {
  struct Stream {
    std::string name;
    double end_us = 0;
  };

  double total_us = 0;
  std::vector<Stream> streams;
  // Of the longest task.
  std::string bound, explanation;
  int cube_cores = 0, vector_cores = 0;
  // False if any task's output was wrong; empty if none was compared.
  std::optional<bool> verified;
  // The first error finding, or else the first task that went wrong; empty if all is well.
  std::string failure;
  double measured_share = 0;
  std::optional<KernelFigures> last_kernel;
};

// Empty if the text is not a result.
std::optional<ResultFigures> read_result_figures(std::string_view json);

}  // namespace ascsim

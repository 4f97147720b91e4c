#pragma once

#include <string>
#include <vector>

#include "sim/chip.h"

namespace ascsim {

enum class L2State { cold, warm, dirty };

// A checked scenario, with every number worked out.
struct Scenario {
  std::string name, description;
  std::vector<std::string> files;  // read from disk, so that no output overwrites one
  Chip chip;
  L2State l2 = L2State::cold;
};

}  // namespace ascsim

#pragma once

#include <functional>
#include <tlm>

#include "sim/units.h"

namespace ascsim {

// Another model in the place of Hbm.
struct OutsideMemory {
  tlm::tlm_target_socket<>& socket;
  std::function<Time()> busy;  // as Hbm::busy
};

}  // namespace ascsim

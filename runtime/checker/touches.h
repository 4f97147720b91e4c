#pragma once

#include <optional>

#include "sim/instruction.h"

namespace ascsim::checker {

// Memory that a copy, fill, reduce or random task touches.
struct Touch {
  Region bytes;  // the address is a pointer's value
  Access access{};
};

struct Touches {
  Touch to;
  std::optional<Touch> from;
  // A random task's `from` is its counter, which it also advances.
  bool from_is_counter = false;
};

}  // namespace ascsim::checker

#pragma once

#include "sim/instruction.h"

namespace ascsim {

// An instruction holds its pipe for `hold`, and its results are complete `tail` later.
struct Cost {
  Cycles hold = 0, tail = 0;
};

// For an instruction that stays inside its core; copies to or from GM are timed by DmaChannel.
Cost cost_of(const Chip& chip, const Instruction& instruction, bool in_registers = false);

}  // namespace ascsim

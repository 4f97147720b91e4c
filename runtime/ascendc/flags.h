#pragma once

#include "ascendc/sync.h"
#include "sim/instruction.h"

namespace ascsim::ascendc {

class Call;

Flag flag_of(const Call& call, AscendC::HardEvent event, int id);

}  // namespace ascsim::ascendc

#pragma once

#include <string>

#include "sim/run_record.h"

namespace ascsim {

// As a compiler would say it, with a note for each access, then the chip's response and the remedy.
std::string diagnostic(const Finding& finding);

// What every result on a chip without published timings says.
std::string estimate_note(const Chip& chip);

}  // namespace ascsim

#pragma once

#include <iosfwd>
#include <string_view>

#include "analysis/traces/waveform.h"

namespace ascsim {

// A save file that opens `vcd_name`, which lies beside it, on the whole run: the streams, the traffic,
// the engines that were used, and the first cores of each kind.
void write_gtkwave_save(std::ostream& out, const Waveform& waveform, std::string_view vcd_name,
                        std::string_view own_name);

}  // namespace ascsim

#pragma once

#include <iosfwd>

#include "analysis/traces/waveform.h"

namespace ascsim {

// A value change dump, with the string signals that GTKWave and Surfer accept.
void write_vcd(std::ostream& out, const Waveform& waveform);

}  // namespace ascsim

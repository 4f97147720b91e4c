#pragma once

#include "analysis/sweep/sweep_table.h"

namespace ascsim {

// Names the best point, and says what each key does to the time and why a curve is flat.
SweepSummary summarise(const SweepResult& sweep);

}  // namespace ascsim

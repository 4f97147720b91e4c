#pragma once

#include <iosfwd>
#include <string>

#include "sim/run_record.h"

namespace ascsim {

// The result for people: a row per task, then explanations, tilings, notes and findings.
void write_result_table(std::ostream& out, const RunRecord& record);

// "24 cube + 48 vector"; empty for a task that used no core.
std::string cores_text(int cube, int vector);

}  // namespace ascsim

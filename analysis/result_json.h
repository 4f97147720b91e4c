#pragma once

#include <iosfwd>

#include "sim/run_record.h"

namespace ascsim {

struct Sensitivity;

// The result for programs. The same record gives the same bytes.
void write_result_json(std::ostream& out, const RunRecord& record);
// The same with the ranking of --sensitivity, if there is one.
void write_ranked_result_json(std::ostream& out, const RunRecord& record, const Sensitivity* ranking);

}  // namespace ascsim

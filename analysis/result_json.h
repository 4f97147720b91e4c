#pragma once

#include <iosfwd>

#include "sim/run_record.h"

namespace ascsim {

// The result for programs. The same record gives the same bytes.
void write_result_json(std::ostream& out, const RunRecord& record);

}  // namespace ascsim

#pragma once

#include <iosfwd>

namespace ascsim {

struct RunRecord;
struct SweepResult;

// One HTML page that needs no other file and no network. The same input gives the same bytes. That of a run
// quotes the source lines it names, from the files as they are now.
void write_run_report(std::ostream& out, const RunRecord& record);
void write_sweep_report(std::ostream& out, const SweepResult& sweep);

}  // namespace ascsim

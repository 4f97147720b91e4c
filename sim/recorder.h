#pragma once

#include "sim/observer.h"
#include "sim/run_record.h"

namespace ascsim {

// Collects a run record in memory.
class Recorder : public Observer {
 public:
  Recorder(RunRecord& record, bool trace) : record_(record), trace_(trace) {}

  bool wants_trace() const override { return trace_; }
  void on_task_end(const TaskRecord& task) override { record_.tasks.push_back(task); }
  void on_finding(const Finding& finding) override { record_.findings.push_back(finding); }
  void on_span(const Span& span) override { record_.spans.push_back(span); }
  void on_traffic(const TrafficSample& sample) override { record_.traffic.push_back(sample); }

 private:
  RunRecord& record_;
  bool trace_;
};

}  // namespace ascsim

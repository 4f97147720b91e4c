#pragma once

#include "sim/run_record.h"

namespace ascsim {

class BlockWatcher;

// Watches the models without changing them. Calls come from inside the simulation and must not throw.
class Observer {
 public:
  virtual ~Observer() = default;

  // Asked once, before the run: spans and traffic samples cost time, so they are sent only on request.
  virtual bool wants_trace() const { return false; }

  // The task has changed no memory yet.
  virtual void on_task_start(TaskId /*id*/) {}
  // Its results are in memory, and no later task of its stream has started.
  virtual void on_task_end(const TaskRecord& /*task*/) {}
  // Asked as a core begins its part of a block. The checker takes its place in a session that has one.
  virtual BlockWatcher* block_watcher() { return nullptr; }
  virtual void on_finding(const Finding& /*finding*/) {}
  virtual void on_span(const Span& /*span*/) {}
  virtual void on_traffic(const TrafficSample& /*sample*/) {}
};

}  // namespace ascsim

#pragma once

#include <map>
#include <unordered_map>

#include "workloads/scenario/loader.h"
#include "workloads/scenario/parameters.h"
#include "workloads/scenario/task_kinds.h"

namespace ascsim {

// A task as written, with names not yet looked up.
struct TaskDraft {
  Location where;
  std::string name, op, output, stream;
  std::vector<std::string> inputs, after;
  std::vector<Setting> attributes;
};

// Turns the parts of a scenario, from a file or from the command line, into a checked Scenario.
// Declare parameters first, then streams and tensors.
class ScenarioBuilder {
 public:
  ScenarioBuilder(const ChipReference& chip, const Overrides& overrides);

  Parameters& parameters() { return parameters_; }
  // `cube` or `vector`, as the setting's key ends. Without a stream it is the device's, and yields to --set.
  void set_limit(const Setting& setting, std::optional<std::size_t> stream = std::nullopt);
  // Once one is declared, tasks may name no others.
  std::size_t declare_stream(const std::string& name, const Location& where);
  void declare_tensor(ScenarioTensor tensor);

  Scenario build(std::vector<TaskDraft> drafts, const Location& where);

 private:
  std::size_t stream_named(const std::string& name, const Location& where);
  std::size_t add_stream(const std::string& name, const Location& where);
  std::size_t tensor_named(const std::string& name, bool on_host, const Location& where);
  void add_task(TaskDraft& draft);
  void settle_initial_values();
  [[noreturn]] void refuse_unknown_tensor(std::size_t index, const Location& where) const;
  void prepare(ScenarioTask& task);

  ResolvedChip chip_;
  Parameters parameters_;
  std::map<std::string, Setting> limit_overrides_;
  Scenario scenario_;
  bool streams_declared_ = false;
  std::unordered_map<std::string, std::size_t> streams_;
  std::unordered_map<std::string, ScenarioTensor> declared_;
  std::array<std::unordered_map<std::string, std::size_t>, 2> tensors_;  // on the device, on the host
  std::vector<bool> typed_;                                              // by tensor
  std::unordered_map<std::string, TaskAttributes> attributes_;           // by task
};

// Refuses a shape with a negative dimension, too many dimensions, or a size that overflows.
void check_size(const ScenarioTensor& tensor);

}  // namespace ascsim

#include "workloads/scenario/builder.h"

#include <fmt/format.h>

#include <algorithm>

#include "sim/text.h"
#include "workloads/scenario/task_graph.h"

namespace ascsim {
namespace {

constexpr std::size_t kMaxStreams = 1024;
constexpr std::size_t kMaxDimensions = 8;
constexpr Bytes kMaxTensorBytes = Bytes{1} << 50;
constexpr std::string_view kDefaultStream = "default";
const std::vector<std::string> kLimitKeys{"limit.cube", "limit.vector"};

enum class Target { chip, limit, scenario };

std::vector<Setting> settings_for(Target target, const Overrides& overrides) {
  std::vector<Setting> settings;
  std::ranges::copy_if(overrides.settings, std::back_inserter(settings), [&](const Setting& setting) {
    if (setting.key.find('.') == std::string::npos) return target == Target::scenario;
    const std::string section = lower_case(setting.key.substr(0, setting.key.find('.')));
    return target == (section.find("limit") != std::string::npos ? Target::limit : Target::chip);
  });
  return settings;
}

using TaskIndex = std::unordered_map<std::string, std::size_t>;

// Unnamed tasks are called add, add_2, add_3, ...
TaskIndex name_tasks(std::vector<TaskDraft>& drafts) {
  TaskIndex index;
  for (std::size_t i = 0; i < drafts.size(); ++i) {
    if (drafts[i].name.empty()) continue;
    const auto [first, is_new] = index.emplace(drafts[i].name, i);
    if (is_new) continue;
    throw InputError(drafts[i].where, fmt::format("the task on line {} is also named {}",
                                                  drafts[first->second].where.line, quote(drafts[i].name)));
  }
  std::unordered_map<std::string, int> counts;
  for (std::size_t i = 0; i < drafts.size(); ++i) {
    while (drafts[i].name.empty()) {
      const int count = ++counts[drafts[i].op];
      const std::string name = count == 1 ? drafts[i].op : fmt::format("{}_{}", drafts[i].op, count);
      if (index.emplace(name, i).second) drafts[i].name = name;
    }
  }
  return index;
}

std::vector<std::vector<std::size_t>> explicit_prerequisites(const std::vector<TaskDraft>& drafts,
                                                             const TaskIndex& index) {
  std::vector<std::vector<std::size_t>> after(drafts.size());
  for (std::size_t i = 0; i < drafts.size(); ++i) {
    for (const std::string& name : drafts[i].after) {
      const auto found = index.find(name);
      if (found == index.end())
        throw InputError(drafts[i].where, "after: " + unknown_name("task", name, names_of(drafts)));
      after[i].push_back(found->second);
    }
  }
  return after;
}

}  // namespace

void check_size(const ScenarioTensor& tensor) {
  const Shape& shape = tensor.type.shape;
  const auto refuse = [&](const std::string& cause) {
    throw InputError(tensor.where, "tensor " + quote(tensor.name) + " " + cause);
  };
  if (shape.size() > kMaxDimensions)
    refuse(fmt::format("has {} dimensions; the limit is {}", shape.size(), kMaxDimensions));
  Bytes bytes = size_of(tensor.type.dtype);
  for (const std::int64_t dimension : shape) {
    if (dimension < 0) refuse(fmt::format("has the negative dimension {}", dimension));
    if (__builtin_mul_overflow(bytes, std::max<std::int64_t>(dimension, 1), &bytes) ||
        bytes > kMaxTensorBytes) {
      refuse(fmt::format("is too large for any chip's memory: {} is over 2^50 bytes", fmt::join(shape, "x")));
    }
  }
}

ScenarioBuilder::ScenarioBuilder(const ChipReference& chip, const Overrides& overrides)
    : chip_(resolve_chip(overrides.chip ? ChipReference{*overrides.chip} : chip,
                         settings_for(Target::chip, overrides))),
      parameters_(chip_, settings_for(Target::scenario, overrides)) {
  scenario_.chip = chip_.chip;
  scenario_.files = chip_.files;
  for (Setting& setting : settings_for(Target::limit, overrides)) {
    setting.key = lower_case(setting.key);
    if (std::ranges::count(kLimitKeys, setting.key) == 0) {
      throw InputError(setting.where, unknown_name("key", setting.key, kLimitKeys));
    }
    limit_overrides_[setting.key.substr(setting.key.find('.') + 1)] = setting;
  }
}

void ScenarioBuilder::set_limit(const Setting& setting, std::optional<std::size_t> stream) {
  const std::string kind = setting.key.substr(setting.key.rfind('.') + 1);
  if (!stream && limit_overrides_.contains(kind)) return;
  const std::int64_t cores = kind == "cube" ? chip_.chip.cores.cube : chip_.chip.cores.vector;
  const std::int64_t value = parameters_.integer(setting);
  if (value < 0 || value > cores) {
    throw InputError(setting.where, fmt::format("{} is {}, but the {} has {} {} cores; use 1 to {}",
                                                setting.key, value, chip_.chip.name, cores, kind, cores));
  }
  CoreLimit& limit = stream ? scenario_.streams[*stream].limit : scenario_.device_limit;
  (kind == "cube" ? limit.cube : limit.vector) = static_cast<int>(value);
}

std::size_t ScenarioBuilder::declare_stream(const std::string& name, const Location& where) {
  if (streams_.contains(name)) throw InputError(where, "the stream " + quote(name) + " is given twice");
  streams_declared_ = true;
  return add_stream(name, where);
}

std::size_t ScenarioBuilder::add_stream(const std::string& name, const Location& where) {
  if (streams_.size() == kMaxStreams)
    throw InputError(where, fmt::format("a scenario has at most {} streams", kMaxStreams));
  scenario_.streams.push_back({name});
  return streams_[name] = scenario_.streams.size() - 1;
}

std::size_t ScenarioBuilder::stream_named(const std::string& name, const Location& where) {
  if (const auto found = streams_.find(name); found != streams_.end()) return found->second;
  if (streams_declared_ && name != kDefaultStream) {
    throw InputError(where, unknown_name("stream", name, names_of(scenario_.streams)));
  }
  return add_stream(name, where);
}

void ScenarioBuilder::declare_tensor(ScenarioTensor tensor) {
  tensor.init.seed = declared_.size();
  const std::string name = tensor.name;
  declared_.emplace(name, std::move(tensor));
}

std::size_t ScenarioBuilder::tensor_named(const std::string& name, bool on_host, const Location& where) {
  const auto [entry, is_new] = tensors_[on_host ? 1 : 0].emplace(name, scenario_.tensors.size());
  if (is_new) {
    const auto declared = declared_.find(name);
    typed_.push_back(declared != declared_.end());
    scenario_.tensors.push_back(typed_.back() ? declared->second : ScenarioTensor{name, where});
    scenario_.tensors.back().on_host = on_host;
  }
  return entry->second;
}

void ScenarioBuilder::add_task(TaskDraft& draft) {
  const TaskAttributes& attributes =
      attributes_.try_emplace(draft.name, draft.op, std::move(draft.attributes), parameters_).first->second;
  ScenarioTask task{.name = draft.name, .op = draft.op, .where = draft.where};
  task.stream = stream_named(draft.stream.empty() ? std::string(kDefaultStream) : draft.stream, draft.where);
  if (draft.op == "reduce") task.work = ReduceWork{};  // which reads its output too

  CopyEnds ends;
  if (draft.op == "memcpy") ends = copy_ends(attributes, !draft.inputs.empty() && !draft.output.empty());
  if (ends.from_host || ends.to_host) {
    // The other end is the copy of the same tensor on the other side.
    if (draft.output.empty() && !draft.inputs.empty()) draft.output = draft.inputs[0];
    if (draft.inputs.empty() && !draft.output.empty()) draft.inputs = {draft.output};
  }
  if (draft.output.empty()) draft.output = "output of " + draft.name;
  for (const std::string& input : draft.inputs)
    task.inputs.push_back(tensor_named(input, ends.from_host, draft.where));
  task.output = tensor_named(draft.output, ends.to_host, draft.where);
  scenario_.tasks.push_back(std::move(task));
}

// A tensor that is read before any task could have produced it needs contents.
void ScenarioBuilder::settle_initial_values() {
  std::vector<const ScenarioTask*> first_writer(scenario_.tensors.size());
  for (const ScenarioTask& task : scenario_.tasks) {
    if (first_writer[task.output] == nullptr) first_writer[task.output] = &task;
  }
  const auto settle = [&](std::size_t index, const ScenarioTask& reader) {
    ScenarioTensor& tensor = scenario_.tensors[index];
    const ScenarioTask* writer = first_writer[index];
    const bool produced = writer != nullptr && !reads(*writer, index);
    if (!produced && !typed_[index]) refuse_unknown_tensor(index, reader.where);
    const bool comes_from_host = tensor.on_host && typed_[index] && produced && writer > &reader;
    if (tensor.init.kind == InitialValues::Kind::none && (!produced || comes_from_host)) {
      tensor.init.kind = InitialValues::Kind::random;
    }
  };
  for (const ScenarioTask& task : scenario_.tasks) {
    for (const std::size_t input : task.inputs) settle(input, task);
    if (task.op == "reduce" && typed_[task.output]) settle(task.output, task);
  }
}

void ScenarioBuilder::refuse_unknown_tensor(std::size_t index, const Location& where) const {
  const ScenarioTensor& tensor = scenario_.tensors[index];
  if (tensors_[tensor.on_host ? 0 : 1].contains(tensor.name)) {
    throw InputError(where,
                     fmt::format("no task copies {} to the {}; add a memcpy with 'to: host' or 'from: host'",
                                 quote(tensor.name), tensor.on_host ? "host" : "device"));
  }
  std::set<std::string> known;
  for (const auto& entry : declared_) known.insert(entry.first);
  for (const ScenarioTask& task : scenario_.tasks) known.insert(scenario_.tensors[task.output].name);
  known.erase(tensor.name);
  if (known.empty())
    throw InputError(where, "unknown tensor " + quote(tensor.name) + "; declare it under 'tensors'");
  throw InputError(where, unknown_name("tensor", tensor.name, std::vector(known.begin(), known.end())));
}

void ScenarioBuilder::prepare(ScenarioTask& task) {
  std::vector<TensorType> inputs;
  inputs.reserve(task.inputs.size());
  for (const std::size_t input : task.inputs) inputs.push_back(scenario_.tensors[input].type);
  ScenarioTensor& output = scenario_.tensors[task.output];
  const TensorType type = prepare_task(task, attributes_.at(task.name), std::move(inputs),
                                       typed_[task.output] ? &output.type : nullptr, chip_.chip);
  if (typed_[task.output] && type != output.type) {
    throw InputError(task.where, fmt::format("task {} gives {}, but its output {} is {}", quote(task.name),
                                             type.text(), quote(output.name), output.type.text()));
  }
  output.type = type;
  typed_[task.output] = true;
  check_size(output);

  const Call* call = std::get_if<Call>(&task.work);
  if (call == nullptr) return;
  output.alternates = output.alternates || reads(task, task.output);
  for (std::size_t i = 0; i < task.inputs.size(); ++i) {
    ScenarioTensor& input = scenario_.tensors[task.inputs[i]];
    input.needs_values = input.needs_values || call->declared_input(i).needs_values;
    if (!input.init.range) input.init.range = call->random_range(i);
  }
}

Scenario ScenarioBuilder::build(std::vector<TaskDraft> drafts, const Location& where) {
  if (drafts.empty()) throw InputError(where, "a scenario needs at least one task under 'tasks'");
  for (const auto& entry : std::exchange(limit_overrides_, {})) set_limit(entry.second);
  const auto after = explicit_prerequisites(drafts, name_tasks(drafts));
  scenario_.tasks.reserve(drafts.size());
  for (TaskDraft& draft : drafts) add_task(draft);
  drafts = {};
  settle_initial_values();
  schedule_tasks(scenario_, after);
  for (ScenarioTask& task : scenario_.tasks) prepare(task);
  parameters_.refuse_unused();
  return std::move(scenario_);
}

}  // namespace ascsim

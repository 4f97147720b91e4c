#include "workloads/scenario/loader.h"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

#include "sim/embedded_file.h"
#include "sim/text.h"
#include "sim/yaml.h"
#include "workloads/scenario/builder.h"
#include "workloads/scenario/tensor_data.h"

namespace ascsim {

std::span<const EmbeddedFile> bundled_scenarios();

namespace {

namespace fs = std::filesystem;
using Kind = YamlNode::Kind;

Setting setting_of(const YamlNode& node, const std::string& key) {
  return {key, node.text(key), node.where()};
}

std::vector<Setting> settings_of(const YamlNode* mapping, std::string_view what) {
  std::vector<Setting> settings;
  if (mapping == nullptr) return settings;
  for (const auto& [key, value] : mapping->entries(what))
    settings.push_back(setting_of(value, key.text("a key")));
  return settings;
}

// A list, such as a permutation, is passed on as it would be typed after --set.
std::vector<Setting> attributes_of(const YamlNode* mapping) {
  std::vector<Setting> settings;
  if (mapping == nullptr) return settings;
  for (const auto& [key, value] : mapping->entries("attrs")) {
    const std::string& name = key.text("a key");
    if (!value.is(YamlNode::Kind::list)) {
      settings.push_back(setting_of(value, name));
      continue;
    }
    std::vector<std::string> items;
    for (const YamlNode* item : value.items(name)) items.push_back(item->text(name));
    settings.push_back({name, fmt::format("[{}]", fmt::join(items, ",")), value.where()});
  }
  return settings;
}

YamlFields scenario_fields(const YamlDocument& document) {
  return {document.root(),
          "a scenario",
          {"format", "name", "description", "chip", "l2", "params", "device_limit", "streams", "tensors",
           "tasks"}};
}

std::string text_or(const YamlFields& fields, std::string_view key, std::string_view fallback = "") {
  const YamlNode* node = fields.find(key);
  return std::string(node != nullptr ? trim(node->text(key)) : fallback);
}

// Reads the sections of a scenario file into a builder.
class Reader {
 public:
  explicit Reader(ScenarioBuilder& builder) : builder_(builder), parameters_(builder.parameters()) {}

  void read_limit(const YamlNode& node, const std::string& what, std::optional<std::size_t> stream) {
    const YamlFields limit(node, what, {"cube", "vector"});
    for (const char* kind : {"cube", "vector"}) {
      if (const YamlNode* value = limit.find(kind))
        builder_.set_limit(setting_of(*value, what + "." + kind), stream);
    }
  }

  void read_streams(const YamlNode& node) {
    if (!node.is(Kind::map)) {
      for (const YamlNode* name : node.items("streams"))
        builder_.declare_stream(name->text("a stream"), name->where());
      return;
    }
    for (const auto& [name, body] : node.entries("streams")) {
      const std::size_t stream = builder_.declare_stream(name.text("a stream"), name.where());
      const YamlFields fields(body, "a stream", {"limit"});
      if (const YamlNode* limit = fields.find("limit")) read_limit(*limit, "limit", stream);
    }
  }

  void read_tensor(const YamlNode& name, const YamlNode& body) {
    ScenarioTensor tensor{.name = name.text("a tensor"), .where = name.where()};
    const YamlFields fields(body, "tensor " + quote(tensor.name), {"shape", "dtype", "init"});
    tensor.type.shape = read_shape(fields.required("shape"));
    if (const YamlNode* dtype = fields.find("dtype"))
      tensor.type.dtype = parse_dtype(word(*dtype, "dtype"), dtype->where());
    check_size(tensor);
    if (const YamlNode* init = fields.find("init")) tensor.init = read_init(*init, tensor.type);
    builder_.declare_tensor(std::move(tensor));
  }

  TaskDraft read_task(const YamlNode& node) {
    const YamlFields fields(node, "a task", {"name", "op", "inputs", "output", "stream", "after", "attrs"});
    const auto one = [&](const char* key) {
      const YamlNode* value = fields.find(key);
      return value != nullptr ? word(*value, key) : "";
    };
    const auto several = [&](const char* key) {
      std::vector<std::string> words;
      if (const YamlNode* list = fields.find(key)) {
        for (const YamlNode* item : list->items(key)) words.push_back(word(*item, key));
      }
      return words;
    };
    return {.where = node.where(),
            .name = one("name"),
            .op = op_names()[parameters_.choice(setting_of(fields.required("op"), "op"), op_names())],
            .output = one("output"),
            .stream = one("stream"),
            .inputs = several("inputs"),
            .after = several("after"),
            .attributes = attributes_of(fields.find("attrs"))};
  }

  std::string word(const YamlNode& node, const std::string& key) {
    return parameters_.word(setting_of(node, key));
  }

 private:
  Shape read_shape(const YamlNode& node) {
    Shape shape;
    for (const YamlNode* item : node.is(Kind::list) ? node.items("shape") : std::vector{&node}) {
      const Shape part = parameters_.dimensions({"shape", dimension_text(*item), item->where()});
      shape.insert(shape.end(), part.begin(), part.end());
    }
    return shape;
  }

  // To YAML, an unquoted {KEY} is a mapping of one key with no value.
  static std::string dimension_text(const YamlNode& node) {
    if (node.is(Kind::map)) {
      const auto entries = node.entries("shape");
      if (entries.size() == 1 && entries[0].value.is(Kind::null))
        return "{" + entries[0].key.text("shape") + "}";
    }
    return node.text("a dimension");
  }

  InitialValues read_init(const YamlNode& node, const TensorType& type) {
    using enum InitialValues::Kind;
    if (node.is(Kind::scalar)) {
      const std::string name = lower_case(word(node, "init"));
      if (name == "random") return {random};
      if (name == "arange") return {arange};
      if (name == "zeros" || name == "ones") return {repeated, {name == "ones" ? 1.0 : 0.0}};
      if (name.find_first_of("0123456789$") == std::string::npos && !name.ends_with("nan") &&
          !name.ends_with("inf")) {
        node.fail(unknown_name(
            "init", name,
            std::vector<std::string>{"random", "zeros", "ones", "arange", "a number", "a list"}));
      }
    }
    InitialValues init{repeated};
    read_values(node, type.dtype, init.values);
    if (node.is(Kind::list) && std::ssize(init.values) != type.elements()) {
      node.fail(fmt::format("init lists {} values, but {} has {} elements", init.values.size(), type.text(),
                            type.elements()));
    }
    return init;
  }

  void read_values(const YamlNode& node, DType dtype, std::vector<double>& values) {
    if (node.is(Kind::list)) {
      for (const YamlNode* item : node.items("init")) read_values(*item, dtype, values);
      return;
    }
    values.push_back(parameters_.real(setting_of(node, "init")));
    if (!fits(dtype, values.back()))
      node.fail(fmt::format("init: {} cannot hold {}", name_of(dtype), values.back()));
  }

  ScenarioBuilder& builder_;
  Parameters& parameters_;
};

const EmbeddedFile* find_bundled(const std::string& name) {
  const auto plain = [](std::string_view text) {
    std::string result = lower_case(text);
    std::ranges::replace(result, '-', '_');
    return result;
  };
  for (const EmbeddedFile& file : bundled_scenarios()) {
    if (plain(file.name) == plain(name)) return &file;
  }
  return nullptr;
}

}  // namespace

L2State parse_l2_state(const std::string& text, const Location& where) {
  const std::vector<std::string> states{"cold", "warm", "dirty"};
  const auto found = std::ranges::find(states, lower_case(text));
  if (found == states.end()) throw InputError(where, unknown_name("L2 state", text, states));
  return static_cast<L2State>(found - states.begin());
}

Scenario parse_scenario(const std::string& text, const std::string& file, const Overrides& overrides) {
  auto document = std::make_unique<YamlDocument>(text, file);
  const YamlFields fields = scenario_fields(*document);
  check_format(fields.find("format"));
  const YamlNode* chip = fields.find("chip");
  ScenarioBuilder builder({text_or(fields, "chip", kDefaultChip),
                           chip != nullptr ? chip->where() : Location{}, fs::path(file).parent_path()},
                          overrides);
  Reader reader(builder);
  for (const Setting& parameter : settings_of(fields.find("params"), "params"))
    builder.parameters().declare(parameter);
  if (const YamlNode* limit = fields.find("device_limit"))
    reader.read_limit(*limit, "device_limit", std::nullopt);
  if (const YamlNode* streams = fields.find("streams")) reader.read_streams(*streams);
  if (const YamlNode* tensors = fields.find("tensors")) {
    for (const auto& [name, body] : tensors->entries("tensors")) reader.read_tensor(name, body);
  }
  std::vector<TaskDraft> drafts;
  if (const YamlNode* tasks = fields.find("tasks")) {
    for (const YamlNode* task : tasks->items("tasks")) drafts.push_back(reader.read_task(*task));
  }
  const YamlNode* l2 = fields.find("l2");
  const L2State l2_state =
      l2 != nullptr ? parse_l2_state(reader.word(*l2, "l2"), l2->where()) : L2State::cold;
  const std::string name = text_or(fields, "name", fs::path(file).stem().string());
  const std::string description = text_or(fields, "description");
  document.reset();  // the tree of a long file is as large as the scenario

  Scenario scenario = builder.build(std::move(drafts), {file});
  scenario.name = name;
  scenario.description = description;
  scenario.l2 = overrides.l2.value_or(l2_state);
  return scenario;
}

Scenario load_scenario(const std::string& path_or_name, const Overrides& overrides) {
  std::error_code error;
  const bool is_file = fs::exists(path_or_name, error) && !fs::is_directory(path_or_name, error);
  if (!is_file && path_or_name.find_first_of("/.") == std::string::npos) {
    const EmbeddedFile* file = find_bundled(path_or_name);
    if (file == nullptr)
      throw InputError("no such file, and " +
                       unknown_name("scenario", path_or_name, names_of(bundled_scenarios())));
    return parse_scenario(std::string(file->text), std::string(file->name) + ".yaml", overrides);
  }
  Scenario scenario = parse_scenario(read_input_file(path_or_name), path_or_name, overrides);
  scenario.files.push_back(path_or_name);
  return scenario;
}

std::vector<BundledScenario> list_scenarios() {
  std::vector<BundledScenario> scenarios;
  for (const EmbeddedFile& file : bundled_scenarios()) {
    const YamlDocument document(file.text, std::string(file.name));
    scenarios.push_back({std::string(file.name), text_or(scenario_fields(document), "description")});
  }
  return scenarios;
}

}  // namespace ascsim

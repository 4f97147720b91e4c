#include "workloads/scenario/parameters.h"

#include <fmt/format.h>

#include <algorithm>

#include "sim/quantity.h"
#include "sim/text.h"
#include "sim/yaml.h"
#include "workloads/scenario/expression.h"

namespace ascsim {
namespace {

constexpr std::size_t kLongestChain = 64;
constexpr std::size_t kLongestValue = 4096;

void check_length(const std::string& text) {
  if (text.size() > kLongestValue)
    throw InputError(fmt::format("a value has at most {} characters", kLongestValue));
}

}  // namespace

auto Parameters::reading(const Setting& value, const auto& read) {
  open_.clear();
  return located(value.where, value.key, [&] {
    try {
      return read();
    } catch (const InputError& error) {
      if (open_.empty()) throw;
      const Setting& culprit = parameters_.at(open_.back()).setting;
      throw InputError(fmt::format("{} (in ${}, from {})", error.what(), culprit.key, culprit.where.text()));
    }
  });
}

Parameters::Parameters(const ResolvedChip& chip, std::span<const Setting> bare_settings) : chip_(chip) {
  for (const Setting& setting : bare_settings)
    parameters_[setting.key] = {.setting = setting, .overridden = true};
}

void Parameters::declare(const Setting& parameter) {
  const std::string& name = parameter.key;
  if (name.empty() || name_length(name) != name.size() || name.find('.') != std::string::npos) {
    throw InputError(parameter.where, "a parameter's name is letters, digits and '_', unlike " + quote(name));
  }
  parameters_.try_emplace(name, Parameter{parameter}).first->second.declared = true;
}

std::string Parameters::word(const Setting& value) {
  return reading(value, [&] { return follow(value.value); });
}

std::size_t Parameters::choice(const Setting& value, std::span<const std::string> choices) {
  const std::string typed = word(value);
  const auto found = std::ranges::find(choices, lower_case(typed));
  if (found == choices.end()) throw InputError(value.where, unknown_name(value.key, typed, choices));
  return found - choices.begin();
}

bool Parameters::flag(const Setting& value) {
  return reading(value, [&] { return parse_flag(follow(value.value)); });
}

std::int64_t Parameters::integer(const Setting& value, std::int64_t min, std::int64_t max) {
  return reading(value, [&] {
    const std::int64_t result = evaluate(value.value, std::bind_front(&Parameters::integer_named, this));
    if (result >= min && result <= max) return result;
    const std::string worked_out =
        value.value == std::to_string(result) ? "" : ", from " + quote(value.value) + ",";
    throw InputError(fmt::format("{}{} is out of range; use {} {}", result, worked_out, min,
                                 max == INT64_MAX ? "or more" : fmt::format("to {}", max)));
  });
}

double Parameters::real(const Setting& value) {
  std::string text = lower_case(word(value));
  if (const auto number = parse_number(text)) return *number;
  std::erase(text, '.');
  if (text == "nan") return NAN;
  if (text == "inf" || text == "-inf") return text == "inf" ? INFINITY : -INFINITY;
  return static_cast<double>(integer(value));
}

Shape Parameters::dimensions(const Setting& value) {
  return reading(value, [&] {
    return evaluate_dimensions(fill_placeholders(follow(value.value)),
                               std::bind_front(&Parameters::integer_named, this));
  });
}

const Setting* Parameters::attribute_override(const std::string& attribute) {
  attributes_.insert(attribute);
  const auto found = parameters_.find(attribute);
  if (found == parameters_.end() || found->second.declared) return nullptr;
  found->second.used = true;
  return &found->second.setting;
}

void Parameters::refuse_unused() const {
  for (const auto& [name, parameter] : parameters_) {
    if (!parameter.overridden || parameter.used) continue;
    const Location& where = parameter.setting.where;
    if (parameter.declared)
      throw InputError(where, "nothing uses the parameter: no value refers to $" + name);
    if (name == "chip" || name == "dtype" || name == "l2")
      throw InputError(where, "nothing uses this setting; give --" + name);
    std::vector<std::string> known(attributes_.begin(), attributes_.end());
    for (const auto& [other, candidate] : parameters_) {
      if (candidate.used) known.push_back(other);
    }
    const std::size_t bare_keys = known.size();
    for (const ChipValue& value : chip_.values) {
      if (value.key.ends_with("." + name) || value.key.starts_with(name + ".")) known.push_back(value.key);
    }
    if (known.size() == bare_keys) known.insert(known.end(), {"limit.cube", "limit.vector"});
    throw InputError(where, "nothing uses this setting: " + unknown_name("key", name, known));
  }
}

Parameters::Parameter& Parameters::use(const std::string& name) {
  const auto found = parameters_.find(name);
  if (found != parameters_.end()) {
    found->second.used = true;
    return found->second;
  }
  std::vector<std::string> known;
  if (name.find('.') != std::string::npos) {
    for (const ChipValue& value : chip_.values) known.push_back(value.key);
    throw InputError(unknown_name("chip key", name, known));
  }
  if (parameters_.empty())
    throw InputError(fmt::format("{} has no value; give --set {}=N", quote(name), name));
  for (const auto& entry : parameters_) known.push_back(entry.first);
  throw InputError(unknown_name("parameter", name, known));
}

void Parameters::enter(const std::string& name) {
  if (std::ranges::count(open_, name) > 0) {
    throw InputError(
        fmt::format("parameters refer to each other in a cycle: {} -> {}", fmt::join(open_, " -> "), name));
  }
  if (open_.size() == kLongestChain) {
    throw InputError(fmt::format("parameters refer to each other over {} deep", kLongestChain));
  }
  open_.push_back(name);
  check_length(parameters_.at(name).setting.value);
}

std::string Parameters::follow(std::string text) {
  while (text.size() > 1 && text[0] == '$' && name_length(text.substr(1)) == text.size() - 1) {
    const std::string name = text.substr(1);
    const ChipValue* of_chip = chip_value(name);
    if (of_chip != nullptr) return of_chip->unit.empty() ? of_chip->text : fmt::format("{}", of_chip->number);
    text = use(name).setting.value;
    enter(name);
  }
  return text;
}

std::int64_t Parameters::integer_named(const std::string& name) {
  if (const ChipValue* value = chip_value(name)) {
    const bool is_text = value->number == 0 && value->text != "false" && !value->text.starts_with('0');
    if (is_text || value->number != std::floor(value->number)) {
      throw InputError(fmt::format("${} is {}, not a whole number", name, value->text));
    }
    return static_cast<std::int64_t>(value->number);
  }
  Parameter& parameter = use(name);
  if (!parameter.integer) {
    enter(name);
    parameter.integer = evaluate(parameter.setting.value, std::bind_front(&Parameters::integer_named, this));
    open_.pop_back();
  }
  return *parameter.integer;
}

// A value may be a whole shape, so each of its dimensions is worked out before it goes in.
std::string Parameters::fill_placeholders(const std::string& text) {
  check_length(text);
  std::string filled;
  std::size_t done = 0;
  for (std::size_t open = 0; (open = text.find('{', done)) != std::string::npos;) {
    const std::size_t close = text.find('}', open);
    if (close == std::string::npos) throw InputError(quote(text) + " lacks a '}'");
    const std::size_t depth = open_.size();
    const std::string value = follow("$" + std::string(trim(text.substr(open + 1, close - open - 1))));
    const Shape dimensions = evaluate_dimensions(value, std::bind_front(&Parameters::integer_named, this));
    open_.resize(depth);
    filled += fmt::format("{}{}", text.substr(done, open - done), fmt::join(dimensions, "x"));
    done = close + 1;
  }
  return filled + text.substr(done);
}

const ChipValue* Parameters::chip_value(const std::string& key) const {
  if (key.find('.') == std::string::npos) return nullptr;
  const auto found = std::ranges::find(chip_.values, key, &ChipValue::key);
  return found == chip_.values.end() ? nullptr : &*found;
}

}  // namespace ascsim

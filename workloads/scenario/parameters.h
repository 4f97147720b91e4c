#pragma once

#include <map>
#include <set>
#include <span>
#include <string>

#include "sim/chip_loader.h"
#include "workloads/operators/operator.h"

namespace ascsim {

// What $names stand for in one scenario: its parameters, the bare keys of --set, and the chip's keys.
// Values are read through it, each given as a Setting whose key names it in messages.
class Parameters {
 public:
  Parameters(const ResolvedChip& chip, std::span<const Setting> bare_settings);

  // A --set of the same key outranks the value.
  void declare(const Setting& parameter);

  // The text, or if that is just $name, the text of that parameter.
  std::string word(const Setting& value);
  // The position of the word among `choices`, in any letter case.
  std::size_t choice(const Setting& value, std::span<const std::string> choices);
  bool flag(const Setting& value);
  std::int64_t integer(const Setting& value, std::int64_t min = INT64_MIN, std::int64_t max = INT64_MAX);
  // A decimal number, inf, nan, or integer arithmetic.
  double real(const Setting& value);
  // 4096x1024, after filling in each {KEY}.
  Shape dimensions(const Setting& value);

  // The --set that overrides an attribute of this name, if any. A declared parameter hides the attribute.
  const Setting* attribute_override(const std::string& attribute);
  // Refuses a --set that nothing has read.
  void refuse_unused() const;

 private:
  struct Parameter {
    Setting setting;
    bool declared = false, overridden = false, used = false;
    std::optional<std::int64_t> integer;
  };

  Parameter& use(const std::string& name);
  void enter(const std::string& name);
  std::string follow(std::string text);
  std::int64_t integer_named(const std::string& name);
  std::string fill_placeholders(const std::string& text);
  const ChipValue* chip_value(const std::string& key) const;
  // Runs `read`, and gives its errors the value's place and key.
  auto reading(const Setting& value, const auto& read);

  const ResolvedChip& chip_;
  std::map<std::string, Parameter> parameters_;
  std::set<std::string> attributes_;
  std::vector<std::string> open_;  // parameters being worked out, outermost first
};

}  // namespace ascsim

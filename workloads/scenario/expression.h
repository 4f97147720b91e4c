#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

// Integer arithmetic: + - * / % and brackets, over numbers and $names. Division rounds down.
// Errors are InputErrors without a location.
namespace ascsim {

using NameLookup = std::function<std::int64_t(const std::string& name)>;

std::int64_t evaluate(std::string_view text, const NameLookup& value_of);
// Expressions joined by x: 4096x1024.
std::vector<std::int64_t> evaluate_dimensions(std::string_view text, const NameLookup& value_of);

// The length of the name at the start of the text: letters, digits, '_' and '.'.
std::size_t name_length(std::string_view text);

}  // namespace ascsim

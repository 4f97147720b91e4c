#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

// The values of one key of a sweep. Errors are InputErrors without a location.
namespace ascsim {

inline constexpr std::size_t kMostSweepPoints = 100'000;

// The values of `1..48`, `1..48:4`, `64..8192*2` or `64KiB..256KiB:32KiB`. Other text is its own only value.
std::vector<std::string> expand_range(std::string_view text);
// Values and ranges, separated by commas.
std::vector<std::string> parse_values(std::string_view list);
// Adds the values of one value or range, and refuses to go past kMostSweepPoints.
void append_range(std::vector<std::string>& values, std::string_view text);

// A value with any unit or none, in the unit's base. Empty if it is no number.
std::optional<double> number_in(std::string_view value);

}  // namespace ascsim

#pragma once

#include <iosfwd>
#include <optional>
#include <string>
#include <vector>

#include "analysis/result_figures.h"

namespace ascsim {

// `failed` and `refused` are exit statuses 1 and 2; a point that ended any other way `crashed`.
enum class PointStatus { ok, failed, refused, crashed };

struct PointResult {
  std::vector<std::string> values;  // one per varied key
  PointStatus status = PointStatus::ok;
  std::string reason;
  std::optional<ResultFigures> figures;  // always there when the status is ok
};

struct SweepResult {
  std::vector<std::string> keys;
  std::vector<PointResult> points;
};

std::string sweep_table(const SweepResult& sweep, std::string_view indent = "");
void write_sweep_csv(std::ostream& out, const SweepResult& sweep);

}  // namespace ascsim

#pragma once

#include <span>

#include "analysis/sweep/sweep_table.h"

namespace ascsim {

// Sound points that differ in one key's value.
struct Curve {
  std::string key;
  std::size_t axis = 0;  // the key's place among the points' values
  std::span<const PointResult* const> points;

  const std::string& value(const PointResult& point) const { return point.values[axis]; }
};

// Why the points all take about the same time, as clauses: "HBM is 97% busy from 16 cores on".
std::string why_flat(const Curve& curve);

}  // namespace ascsim

#include "workloads/sweep/grid.h"

#include <fmt/format.h>

#include <algorithm>
#include <boost/algorithm/string/split.hpp>

#include "sim/setting.h"
#include "sim/text.h"

namespace ascsim {
namespace {

Axis parse_axis(const std::string& argument) {
  const Setting setting = parse_setting(argument, "--vary");
  Axis axis{setting.key};
  boost::split(axis.values, setting.value, [](char c) { return c == ','; });
  for (std::string& value : axis.values) {
    value = std::string(trim(value));
    if (value.empty()) throw InputError(setting.where, "a value is empty; write KEY=A,B,C");
  }
  return axis;
}

}  // namespace

Grid parse_grid(const std::vector<std::string>& arguments) {
  if (arguments.empty()) throw InputError("a sweep needs at least one --vary KEY=A,B,C");
  std::vector<Axis> axes(arguments.size());
  std::ranges::transform(arguments, axes.begin(), parse_axis);
  return Grid(std::move(axes));
}

Grid::Grid(std::vector<Axis> axes) : axes_(std::move(axes)) {
  for (const Axis& axis : axes_) {
    if (std::ranges::count(axes_, axis.key, &Axis::key) > 1) {
      throw InputError(fmt::format("'{}' is varied twice; give all its values in one --vary", axis.key));
    }
    size_ *= axis.values.size();
    if (size_ > kMostSweepPoints) {
      throw InputError(fmt::format("the sweep has more than {} points; vary fewer keys or values at a time",
                                   kMostSweepPoints));
    }
  }
}

std::vector<std::string> Grid::keys() const {
  std::vector<std::string> keys(axes_.size());
  std::ranges::transform(axes_, keys.begin(), &Axis::key);
  return keys;
}

std::vector<std::string> Grid::values(std::size_t point) const {
  std::vector<std::string> values(axes_.size());
  for (std::size_t axis = axes_.size(); axis-- > 0;) {
    const std::vector<std::string>& choices = axes_[axis].values;
    values[axis] = choices[point % choices.size()];
    point /= choices.size();
  }
  return values;
}

std::vector<std::string> Grid::options(std::size_t point) const {
  std::vector<std::string> options = values(point);
  for (std::size_t axis = 0; axis < axes_.size(); ++axis) {
    const std::string& key = axes_[axis].key;
    options[axis].insert(0, key == "chip" ? "--chip=" : "--set=" + key + "=");
  }
  return options;
}

}  // namespace ascsim

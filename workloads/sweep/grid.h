#pragma once

#include <string>
#include <vector>

// The points of a sweep. Bad input throws InputError.
namespace ascsim {

inline constexpr std::size_t kMostSweepPoints = 100'000;

struct Axis {
  std::string key;
  std::vector<std::string> values;
};

// Every combination of the axes' values. The last axis changes fastest.
class Grid {
 public:
  explicit Grid(std::vector<Axis> axes);

  std::size_t size() const { return size_; }
  const std::vector<Axis>& axes() const { return axes_; }
  std::vector<std::string> keys() const;
  std::vector<std::string> values(std::size_t point) const;
  // The options of run or op that select the point.
  std::vector<std::string> options(std::size_t point) const;

 private:
  std::vector<Axis> axes_;
  std::size_t size_ = 1;
};

// From the arguments of --vary, each KEY=A,B,C.
Grid parse_grid(const std::vector<std::string>& arguments);

}  // namespace ascsim

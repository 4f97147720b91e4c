#pragma once

#include <boost/container/small_vector.hpp>
#include <vector>

#include "sim/instruction.h"

// Which bytes of an operand an instruction really touches, and which lane each belongs to.
namespace ascsim::checker {

// Only a mask with gaps makes more than one.
using Regions = boost::container::small_vector<Region, 1>;

// Without the lanes that are masked off. Of an indexed operand only the first block is certain.
void add_touched(const Operand& operand, Regions& regions);
inline Regions touched_by(const Operand& operand) {
  Regions regions;
  add_touched(operand, regions);
  return regions;
}

// Active lanes that lie side by side. An operand without lanes counts its bytes instead.
struct LaneRun {
  std::int64_t first, count;
  Address address;
};
// In lane order.
std::vector<LaneRun> lane_runs(const Operand& operand);

// The first source of a lane-by-lane instruction that overlaps the destination in a way the hardware does not
// allow, or null.
const Operand* badly_overlapping_source(const Instruction& instruction);

}  // namespace ascsim::checker

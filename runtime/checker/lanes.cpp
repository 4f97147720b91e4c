#include "runtime/checker/lanes.h"

#include <algorithm>
#include <bit>

namespace ascsim::checker {
namespace {

bool is_masked(const Operand& operand) { return operand.lanes.per_repeat > 0 && operand.lanes.bytes > 0; }

// The runs of the first repeat.
void for_each_masked_run(const Operand& operand, const auto& visit) {
  const LaneLayout& lanes = operand.lanes;
  const int per_block = static_cast<int>(operand.run / lanes.bytes);
  const bool gapless = operand.steps[0].stride == operand.run;
  const auto next = [&](int lane, bool active) {
    for (; lane < 128; lane = (lane | 63) + 1) {
      const std::uint64_t bits = (active ? lanes.mask[lane / 64] : ~lanes.mask[lane / 64]) >> (lane % 64);
      if (bits != 0) return lane + std::countr_zero(bits);
    }
    return 128;
  };
  for (int lane = next(0, true); lane < 128;) {
    const int block = lane / per_block;
    const int end = std::min(next(lane, false), gapless ? 128 : (block + 1) * per_block);
    visit(LaneRun{lane, end - lane,
                  operand.address + block * operand.steps[0].stride + Bytes{lane % per_block} * lanes.bytes});
    lane = next(end, true);
  }
}

// The bytes of `count` repeats from `first`.
Regions repeats_of(Operand operand, std::int64_t first, std::int64_t count, std::int64_t lanes_per_repeat) {
  if (is_masked(operand)) {
    operand.address += first * operand.steps[1].stride;
    operand.steps[1].count = count;
  } else {
    const Bytes repeat = lanes_per_repeat * operand.lanes.bytes;
    operand.address += first * repeat;
    operand.run = std::min(count * repeat, operand.run - first * repeat);
  }
  return touched_by(operand);
}

bool overlap(const Regions& a, const Regions& b) {
  return std::ranges::any_of(a, [&](const Region& one) {
    return std::ranges::any_of(b, [&](const Region& other) { return overlap(one, other); });
  });
}

bool overlaps_badly(const Instruction& instruction, const Operand& to, const Operand& from) {
  const bool same_blocks = to.steps[0].count == 1 || to.steps[0].stride == from.steps[0].stride;
  const Bytes to_step = to.steps[1].stride;
  const Bytes from_step = from.steps[1].stride;
  // In place, also to a narrower type, or accumulating with a repeat stride of 0.
  if (to.address == from.address && same_blocks && to.lanes.bytes <= from.lanes.bytes &&
      (to_step <= from_step ||
       (from_step == 0 && &from == &instruction.operands.back() && instruction.operands.size() == 3)))
    return false;
  const std::int64_t lanes = kRepeatBytes / std::max<int>({to.lanes.bytes, from.lanes.bytes, 2});
  for (std::int64_t repeat = 0; repeat < instruction.repeats; ++repeat) {
    const bool coincides = is_masked(to) && same_blocks && to.lanes.bytes <= from.lanes.bytes &&
                           to.address + repeat * to_step == from.address + repeat * from_step;
    const std::int64_t written =
        coincides || (repeat == 0 && to.address == from.address) ? repeat : repeat + 1;
    if (overlap(repeats_of(from, repeat, 1, lanes), repeats_of(to, 0, written, lanes))) return true;
  }
  return false;
}

}  // namespace

void add_touched(const Operand& operand, Regions& regions) {
  const LaneLayout& lanes = operand.lanes;
  if (operand.indexed) {
    if (operand.access != Access::read || operand.tensor_end != operand.tensor_begin)
      regions.push_back({operand.space, operand.address, std::min(operand.run, kBlockBytes)});
  } else if (!is_masked(operand) ||
             (std::popcount(lanes.mask[0]) + std::popcount(lanes.mask[1])) * Bytes{lanes.bytes} ==
                 operand.run * operand.steps[0].count) {
    operand.merge_into(regions.emplace_back());
  } else {
    for_each_masked_run(operand, [&](const LaneRun& run) {
      regions.push_back(
          Region{operand.space, run.address, run.count * lanes.bytes, {operand.steps[1]}}.merged());
    });
  }
}

std::vector<LaneRun> lane_runs(const Operand& operand) {
  std::vector<LaneRun> runs;
  if (!is_masked(operand)) {
    const std::int64_t count = operand.run / std::max<int>(operand.lanes.bytes, 1);
    operand.for_each_run(
        [&](Address address) { runs.push_back({std::ssize(runs) * count, count, address}); });
    return runs;
  }
  for_each_masked_run(operand, [&](const LaneRun& run) { runs.push_back(run); });
  const std::size_t per_repeat = runs.size();
  for (std::size_t i = per_repeat; i < per_repeat * operand.steps[1].count; ++i) {
    const LaneRun before = runs[i - per_repeat];
    runs.push_back(
        {before.first + operand.lanes.per_repeat, before.count, before.address + operand.steps[1].stride});
  }
  return runs;
}

const Operand* badly_overlapping_source(const Instruction& instruction) {
  const Operand& to = instruction.operands.front();
  if (instruction.flow != Flow::lanes || to.lanes.bytes == 0) return nullptr;
  const Address end = to.end();
  for (const Operand& from : instruction.operands) {
    if (from.access == Access::read && from.lanes.bytes > 0 && from.address < end &&
        to.address < from.end() && overlaps_badly(instruction, to, from))
      return &from;
  }
  return nullptr;
}

}  // namespace ascsim::checker

#include "sim/region.h"

#include <algorithm>

namespace ascsim {
namespace {

Region without_step(Region region, int step) {
  region.steps[step] = {};
  return region;
}

int widest_step(const Region& region) {
  int widest = -1;
  Bytes most = 0;
  for (int i = 0; i < std::ssize(region.steps); ++i) {
    const Bytes span = (region.steps[i].count - 1) * region.steps[i].stride;
    if (span <= most) continue;
    most = span;
    widest = i;
  }
  return widest;
}

}  // namespace

bool overlap(const Region& a, const Region& b) {
  if (a.space != b.space || a.empty() || b.empty() || a.end() <= b.address || b.end() <= a.address)
    return false;
  const int a_step = widest_step(a);
  const int b_step = widest_step(b);
  if (a_step < 0 && b_step < 0) return true;
  if (a_step < 0 || (b_step >= 0 && b.steps[b_step].stride > a.steps[a_step].stride)) return overlap(b, a);
  if (b_step >= 0 && b.steps[b_step].stride == a.steps[a_step].stride) {
    // Tiles of one matrix. Only the distance between two rows matters, so one row of `b` stands for all.
    const Step rows = b.steps[b_step];
    Region longer = a;
    longer.address -= (rows.count - 1) * rows.stride;
    longer.steps[a_step].count += rows.count - 1;
    return overlap(longer, without_step(b, b_step));
  }
  // Split `a` along its coarsest step, and look only at the parts within the span of `b`.
  const Step step = a.steps[a_step];
  Region part = without_step(a, a_step);
  const std::int64_t first = part.end() > b.address ? 0 : (b.address - part.end()) / step.stride + 1;
  const std::int64_t last = std::min(step.count, ceil_div(b.end() - a.address, step.stride));
  for (std::int64_t i = first; i < last; ++i) {
    part.address = a.address + i * step.stride;
    if (overlap(part, b)) return true;
  }
  return false;
}

}  // namespace ascsim

#include "runtime/checker/allocations.h"

#include <fmt/core.h>

namespace ascsim::checker {

void Allocations::add(Address begin, Bytes asked, Bytes size, bool on_host, Site site) {
  auto allocation = std::make_shared<Allocation>(begin, asked, size, on_host, ++count_, site);
  auto next = all_.lower_bound(begin + size);
  while (next != all_.begin()) {
    const Allocation& old = *std::prev(next)->second;
    if (old.begin + old.size <= begin) break;
    if (old.freed && (!allocation->reuses || old.freed->submissions > allocation->reuses->submissions))
      allocation->reuses = old.freed;
    all_.erase(std::prev(next));
  }
  all_.emplace_hint(next, begin, std::move(allocation));
}

std::shared_ptr<Allocation> Allocations::before(Address pointer) const {
  const auto next = all_.upper_bound(pointer);
  return next == all_.begin() ? nullptr : std::prev(next)->second;
}

std::shared_ptr<Allocation> Allocations::holding(Address pointer) const {
  std::shared_ptr<Allocation> found = before(pointer);
  return found && found->holds(pointer) ? found : nullptr;
}

ByteRange bytes_in(const Allocation& allocation, const Region& region, Reporter& reporter) {
  const std::optional<Location>& place = reporter.locate(allocation.site);
  return {fmt::format("{} allocation {} ({} bytes{})", allocation.on_host ? "host" : "GM", allocation.number,
                      allocation.asked, place ? fmt::format(", from line {}", place->line) : ""),
          region.address, region.end()};
}

}  // namespace ascsim::checker

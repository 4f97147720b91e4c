#include "models/store_ledger.h"

#include <algorithm>

namespace ascsim {

StoreLedger::Ticket StoreLedger::add(const Region& region, CoreId core, Time now) {
  if (stores_.size() >= prune_at_) {
    std::erase_if(stores_, [&](const Store& store) { return store.end <= now; });
    prune_at_ = stores_.size() * 3 / 2 + 64;
  }
  stores_.push_back({next_ticket_, kNever, region.address, region.end(), core, region});
  hull_begin_ = std::min(hull_begin_, region.address);
  hull_end_ = std::max(hull_end_, region.end());
  return next_ticket_++;
}

void StoreLedger::set_end(Ticket ticket, Time end) {
  std::ranges::lower_bound(stores_, ticket, {}, &Store::ticket)->end = end;
}

Time StoreLedger::visible_at(const Region& read, CoreId reader, Ticket before, Time now) const {
  const Address read_end = read.end();
  Time visible = now;
  if (!may_overlap(read.address, read_end)) return visible;
  for (const Store& store : stores_) {
    if (store.ticket >= before) break;
    if (store.begin_address < read_end && read.address < store.end_address && store.end > visible &&
        store.core != reader && overlap(store.region, read)) {
      visible = store.end;
    }
  }
  return visible;
}

}  // namespace ascsim

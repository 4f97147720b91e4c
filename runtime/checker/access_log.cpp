#include "runtime/checker/access_log.h"

#include <bit>
#include <utility>

namespace ascsim::checker {
namespace {

// Enough for every core of a chip to have two loops under way in one allocation.
constexpr std::size_t kMostRecent = 160;
constexpr int kScatterAfter = 8;

std::uint64_t kind_of(const Accessor& by) {
  return static_cast<std::uint64_t>(by.agent) << 24 | static_cast<unsigned>(by.pipe) << 16 |
         static_cast<unsigned>(by.access) << 8 | by.traits;
}

bool same_step(const Step& a, const Step& b) { return a.count == b.count && a.stride == b.stride; }

bool same_inner_shape(const Region& a, const Region& b) {
  return a.run == b.run && same_step(a.steps[0], b.steps[0]) && same_step(a.steps[1], b.steps[1]);
}

// Whatever races with `old` then races with `later` too.
bool covers(const Record& later, const Record& old) {
  if (old.region.address < later.region.address || old.end > later.end ||
      kind_of(later.by) != kind_of(old.by) || later.scatter || old.last_epoch() > later.epoch)
    return false;
  return later.region.merged().runs() == 1 ||
         (later.region.address == old.region.address && same_inner_shape(later.region, old.region) &&
          (old.region.steps[2].count == 1 || old.region.steps[2].stride == later.region.steps[2].stride));
}

bool extend_series(Record& record, const Region& next, Epoch epoch) {
  Step& series = record.region.steps[2];
  if (next.steps[2].count > 1 || !same_inner_shape(record.region, next)) return false;
  const Bytes distance = next.address - record.region.address;
  if (record.is_series) {
    if (distance != series.count * series.stride || epoch != record.last_epoch() + record.epoch_step)
      return false;
  } else {
    if (series.count > 1 || distance <= 0) return false;
    record.is_series = true;
    series.stride = distance;
    record.epoch_step = epoch - record.epoch;
  }
  ++series.count;
  record.end += series.stride;
  return true;
}

void scatter_into(Record& record, const Region& bytes) {
  record.scatter->add_element(bytes.address, bytes.run);
  record.region.address = std::min(record.region.address, bytes.address);
  record.end = std::max(record.end, bytes.address + bytes.run);
  record.region.run = record.end - record.region.address;
}

// Visits what lies of each run between `begin` and `end`.
void for_each_run_within(Region region, Address begin, Address end,
                         const std::function<void(const Region&)>& visit, int level = 2) {
  if (region.end() <= begin || end <= region.address) return;
  if (level < 0) {
    const Address first = std::max(begin, region.address);
    return visit({region.space, first, std::min(end, region.end()) - first});
  }
  const Step step = std::exchange(region.steps[level], {});
  const std::int64_t count = step.stride == 0 ? 1 : step.count;
  std::int64_t index = region.end() > begin ? 0 : (begin - region.end()) / step.stride;
  for (region.address += index * step.stride; index < count && region.address < end; ++index) {
    for_each_run_within(region, begin, end, visit, level - 1);
    region.address += step.stride;
  }
}

}  // namespace

Region Record::after(Epoch known) const {
  Region rest = region;
  if (known >= epoch) {
    const std::int64_t over = (known - epoch) / epoch_step + 1;
    rest.address += over * rest.steps[2].stride;
    rest.steps[2].count -= over;
  }
  return rest.merged();
}

bool Record::meets(const Region& bytes, Epoch known) const {
  if (last_epoch() <= known) return false;
  return scatter ? scatter->any(bytes, true) : overlap(after(known), bytes);
}

void Record::for_each_shared(const Region& bytes, Epoch known,
                             const std::function<void(const Region&)>& visit) const {
  bytes.for_each_run([&](Address begin) {
    const Address stop = begin + bytes.run;
    if (scatter)
      return scatter->for_each_span(begin, stop, true,
                                    [&](Address from, Address to) { visit({bytes.space, from, to - from}); });
    for_each_run_within(after(known), begin, stop, visit);
  });
}

Region Record::first_shared(const Region& bytes, Epoch known) const {
  Region first;
  for_each_shared(bytes, known, [&](const Region& shared) {
    if (first.empty()) first = shared;
  });
  return first;
}

Address Record::start_of_access_at(Address address) const {
  if (scatter) return address;
  if (!is_series) return region.address;
  const Step& series = region.steps[2];
  return region.address +
         std::min((address - region.address) / series.stride, series.count - 1) * series.stride;
}

void AccessLog::add(const Region& region, const Accessor& by, Epoch epoch, std::shared_ptr<ByteSet> scatter) {
  latest_epoch_ = std::max(latest_epoch_, epoch);
  const bool is_element = by.pipe == Pipe::scalar && region.runs() == 1 && !scatter;
  const std::uint64_t kind = kind_of(by);
  int strays = 0;
  for (std::size_t index = recent_.size(); !scatter && index-- > 0;) {
    if (keys_[index].site != by.site || keys_[index].kind != kind) continue;
    Record& record = recent_[index];
    if (record.by.task != by.task) continue;
    if (record.scatter) {
      if (is_element && record.epoch == epoch) {
        scatter_into(record, region);
        return note_span(index);
      }
    } else if (!record.is_series && record.region.address == region.address &&
               same_inner_shape(record.region, region) &&
               same_step(record.region.steps[2], region.steps[2])) {
      record.epoch = epoch;
      return;
    } else if (is_element && record.is_series && record.epoch == epoch &&
               record.runs_over(region.address, region.run)) {
      return;
    } else if (extend_series(record, region, epoch)) {
      note_span(index);
      if (is_doubled(record.region.steps[2].count)) drop_covered_by(index);
      return;
    } else if (record.last_epoch() == epoch) {
      ++strays;
    }
  }
  ++changes_;
  if (recent_.size() == kMostRecent) spill();
  Record& record = recent_.emplace_back(Record{region.end(), region, by, std::move(scatter), epoch});
  keys_.push_back({kind, by.site, region.address, record.end});
  if (is_element && strays >= kScatterAfter) {
    record.scatter = std::make_shared<ByteSet>();
    return scatter_into(record, region);
  }
  // The series that this access begins anew may have outgrown the one before it.
  for (std::size_t index = recent_.size() - 1; index-- > 0;) {
    if (keys_[index].site == by.site && keys_[index].kind == kind && recent_[index].is_series) {
      drop_covered_by(index);
      break;
    }
  }
  drop_covered_by(recent_.size() - 1);
}

const Record* AccessLog::open_record_of(const Accessor& by, Epoch epoch) const {
  const std::uint64_t kind = kind_of(by);
  for (std::size_t index = recent_.size(); index-- > 0;) {
    if (keys_[index].site != by.site || keys_[index].kind != kind) continue;
    const Record& record = recent_[index];
    const bool is_open = record.scatter || (record.is_series && record.epoch_step == 0);
    return is_open && record.epoch == epoch && record.by.task == by.task ? &record : nullptr;
  }
  return nullptr;
}

void AccessLog::note_span(std::size_t index) {
  keys_[index].begin = recent_[index].region.address;
  keys_[index].end = recent_[index].end;
}

void AccessLog::drop_covered_by(std::size_t index) {
  const Key cover = keys_[index];
  for (std::size_t other = recent_.size(); other-- > 0;) {
    const Key& key = keys_[other];
    if (std::min(key.begin - cover.begin, cover.end - key.end) < 0 || key.kind != cover.kind) continue;
    if (other == index || !covers(recent_[index], recent_[other])) continue;
    recent_.erase(recent_.begin() + static_cast<std::ptrdiff_t>(other));
    keys_.erase(keys_.begin() + static_cast<std::ptrdiff_t>(other));
    ++changes_;
    if (other < index) --index;
  }
}

void AccessLog::spill() {
  const auto middle = recent_.begin() + kMostRecent / 2;
  for (auto record = recent_.begin(); record != middle; ++record) {
    const Address begin = record->region.address;
    auto& records = older_[static_cast<Bytes>(std::bit_ceil<std::uint64_t>(record->end - begin))];
    auto [same, end] = records.equal_range(begin);
    while (same != end) same = covers(*record, same->second) ? records.erase(same) : std::next(same);
    records.emplace_hint(end, begin, std::move(*record));
  }
  recent_.erase(recent_.begin(), middle);
  keys_.erase(keys_.begin(), keys_.begin() + kMostRecent / 2);
}

}  // namespace ascsim::checker

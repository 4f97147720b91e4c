#pragma once

#include <functional>
#include <map>
#include <string>

#include "runtime/checker/byte_set.h"
#include "runtime/checker/clock.h"
#include "sim/instruction.h"

namespace ascsim::checker {

struct TaskLabel {
  std::string name;
  std::optional<int> stream;  // none for a blocking call of the host
  auto operator<=>(const TaskLabel&) const = default;
};

// Who makes an access, and how. Accesses that agree in this can share a record.
struct Accessor {
  enum Trait : std::uint8_t {
    auto_synced = 1,   // a scalar access that the compiler orders
    interlocked = 2,   // by unitFlag
    self_ordered = 4,  // an Mmad large enough for the hardware to order the next after it
    flag_like = 8,     // a write that another core could be polling for, or a read that could be such a poll
    sanctioned = 16,   // cannot race within its kernel
    announces = 32,    // a flag-like write that comes after other stores, as one that says they are done
  };

  Site site = nullptr;
  int agent = 0;  // between tasks: the stream's place in the clocks
  Pipe pipe{};
  Access access{};
  std::uint8_t traits = 0;
  const char* name = nullptr;
  const TaskLabel* task = nullptr;
  int block = -1;
  CoreId core;

  bool has(Trait trait) const { return (traits & trait) != 0; }
  bool writes() const { return access != Access::read; }
};

// One access, or a loop's series of them at even steps in address and in epoch.
struct Record {
  Address end = 0;
  Region region;  // a series takes the outermost step
  Accessor by;
  // For many scalar accesses of one epoch: their bytes, of which `region` is only the hull.
  std::shared_ptr<ByteSet> scatter;
  Epoch epoch = 0, epoch_step = 0;
  bool is_series = false;
  bool was_polled = false;  // and so is known to have arrived

  Epoch last_epoch() const { return epoch + epoch_step * (region.steps[2].count - 1); }
  // Of a series of elements: true if they leave no gaps, and hold these bytes.
  bool runs_over(Address address, Bytes bytes) const {
    return region.steps[2].stride == region.run && region.runs() == region.steps[2].count &&
           address >= region.address && address + bytes <= end;
  }
  // True if it touches the bytes in an epoch after `known`.
  bool meets(const Region& bytes, Epoch known = 0) const;
  // The runs of bytes that it shares with them, or just the first.
  void for_each_shared(const Region& bytes, Epoch known,
                       const std::function<void(const Region&)>& visit) const;
  Region first_shared(const Region& bytes, Epoch known = 0) const;
  // Where the one of its accesses begins that holds this byte.
  Address start_of_access_at(Address address) const;

 private:
  Region after(Epoch known) const;
};

// The reads, or the writes, of one memory that a later access may race with. A loop costs one record however
// long it runs, and bytes accessed again cost nothing more.
class AccessLog {
 public:
  bool empty() const { return recent_.empty() && older_.empty(); }
  Epoch latest_epoch() const { return latest_epoch_; }

  void add(const Region& region, const Accessor& by, Epoch epoch, std::shared_ptr<ByteSet> scatter = {});

  // The record of this epoch that takes more such accesses: a scattered one, or a series. May be null.
  const Record* open_record_of(const Accessor& by, Epoch epoch) const;

  // Names a record until any record comes or goes.
  struct Series {
    std::size_t index = 0;
    std::int64_t changes = 0;
  };
  Series series_of(const Record& open) const {
    return {static_cast<std::size_t>(&open - recent_.data()), changes_};
  }
  // The quick way to add an element to a series of the same epoch. False if it takes add().
  bool extend(Series series, Address address, Bytes bytes) {
    if (series.changes != changes_) return false;
    Record& record = recent_[series.index];
    Step& step = record.region.steps[2];
    if (record.runs_over(address, bytes)) return true;
    if (bytes != record.region.run || address + bytes != record.end + step.stride ||
        is_doubled(step.count + 1))
      return false;
    ++step.count;
    keys_[series.index].end = record.end = address + bytes;
    return true;
  }

  // Visits the records whose span meets the range.
  void visit(Address begin, Address end, const auto& visitor) {
    for (const Key& key : keys_) {
      // One test, which rarely holds, in place of two that the host cannot predict.
      if (std::max(key.begin, begin) < std::min(key.end, end)) visitor(recent_[&key - keys_.data()]);
    }
    for (auto& [longest, records] : older_) {
      for (auto at = records.upper_bound(begin - longest); at != records.end() && at->first < end; ++at) {
        if (begin < at->second.end) visitor(at->second);
      }
    }
  }
  void visit_all(const auto& visitor) { visit(0, INT64_MAX, visitor); }

 private:
  // What a search needs of a record. Searches pass most records, and should not have to load those.
  struct Key {
    std::uint64_t kind;
    Site site;
    Address begin, end;
  };

  // A long series drops the records that it has outgrown only as it doubles.
  // std::has_single_bit would be a library call here.
  static bool is_doubled(std::int64_t count) { return (count & (count - 1)) == 0; }
  void note_span(std::size_t index);
  void drop_covered_by(std::size_t index);
  void spill();

  std::vector<Record> recent_;
  std::vector<Key> keys_;  // of each recent record
  // By a power of two that their span does not exceed, then by address.
  std::map<Bytes, std::multimap<Address, Record>> older_;
  Epoch latest_epoch_ = 0;
  std::int64_t changes_ = 0;
};

struct Accesses {
  AccessLog reads, writes;

  AccessLog& of(const Accessor& by) { return by.writes() ? writes : reads; }
  // Visits the records near the range that an access of this kind can conflict with.
  void visit_rivals(Address begin, Address end, Access access, const auto& visitor) {
    writes.visit(begin, end, visitor);
    if (access != Access::read) reads.visit(begin, end, visitor);
  }
};

// Atomic stores to GM combine in any order.
inline bool both_atomic(const Accessor& a, const Accessor& b) {
  return a.access == Access::update && b.access == Access::update;
}

}  // namespace ascsim::checker

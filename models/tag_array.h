#pragma once

#include <algorithm>
#include <bit>
#include <span>

#include "models/zero_pages.h"

namespace ascsim {

// The tags of a set-associative LRU cache. Each set is kept in order of use, most recent first.
class TagArray {
 public:
  struct Entry {
    std::uint32_t tag = 0;              // 0: empty
    std::uint8_t valid = 0, dirty = 0;  // a bit per sector
    std::uint16_t fill = 0;             // for the owner: the fill that may still be under way
  };

  // `hashed` rotates the sets differently in each cache-way-sized stretch of addresses, so that power-of-two
  // strides spread out while contiguous data still fill every set evenly.
  TagArray(std::int64_t lines, std::int64_t ways, bool hashed)
      : ways_(ways),
        sets_(std::max<std::int64_t>(1, lines / ways)),
        set_bits_(std::has_single_bit(sets_) ? std::countr_zero(sets_) : -1),
        hash_(hashed ? 0x9e3779b9 : 0),
        storage_(static_cast<Bytes>(sets_ * ways_ * sizeof(Entry))) {}

  struct Place {
    Entry* set;
    std::uint32_t tag;
  };

  Place place_of(std::uint64_t line) const {
    const std::uint64_t stretch = set_bits_ >= 0 ? line >> set_bits_ : line / sets_;
    std::uint64_t set = line - stretch * sets_ + rotation(stretch);
    if (set >= sets_) set -= sets_;
    return {storage_.as<Entry>() + set * ways_, static_cast<std::uint32_t>(stretch + 1)};
  }

  // Makes the line the most recent of its set, adding it with no valid sector if absent; it is then at
  // place.set[0]. Returns the entry that had to go, if any.
  Entry use(Place place) const {
    Entry* set = place.set;
    Entry moving = set[0];
    if (moving.tag == place.tag) return {};
    for (std::uint64_t way = 1; way < ways_ && moving.tag != 0; ++way) {
      std::swap(moving, set[way]);
      if (moving.tag == place.tag) {
        set[0] = moving;
        return {};
      }
    }
    set[0] = {.tag = place.tag};
    return moving;
  }

  // The same for a line that is there with these sectors and no fill. Otherwise false, and nothing changes.
  bool renew(Place place, std::uint8_t sectors) const {
    Entry* entry = find(place);
    if (entry == nullptr || entry->fill != 0 || (sectors & ~entry->valid) != 0) return false;
    for (; entry != place.set; --entry) std::swap(entry[0], entry[-1]);
    return true;
  }

  // Leaves the order of use alone.
  Entry* find(Place place) const {
    for (Entry& entry : std::span{place.set, ways_}) {
      if (entry.tag == place.tag) return &entry;
      if (entry.tag == 0) break;
    }
    return nullptr;
  }

  void erase(Place place, Entry* entry) const { *std::shift_left(entry, place.set + ways_, 1) = {}; }

  // The line that an entry of this set stands for.
  std::uint64_t line_of(const Entry* in_set, std::uint32_t tag) const {
    const std::uint64_t set = static_cast<std::uint64_t>(in_set - storage_.as<Entry>()) / ways_;
    const std::uint64_t stretch = tag - 1;
    return stretch * sets_ + (set + sets_ - rotation(stretch)) % sets_;
  }

  std::span<Entry> entries() const { return {storage_.as<Entry>(), sets_ * ways_}; }

 private:
  std::uint64_t rotation(std::uint64_t stretch) const {
    return (std::uint64_t{static_cast<std::uint32_t>(stretch) * hash_} * sets_) >> 32;
  }

  std::uint64_t ways_, sets_;
  int set_bits_;
  std::uint32_t hash_;
  ZeroPages storage_;
};

}  // namespace ascsim

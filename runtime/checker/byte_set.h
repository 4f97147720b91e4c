#pragma once

#include <array>
#include <memory>
#include <vector>

#include "sim/region.h"

namespace ascsim::checker {

// A set of addresses from 0 up. Only pages that are partly in it cost memory, at a bit per byte.
class ByteSet {
 public:
  void assign(Address begin, Address end, bool member) {
    if (!member || end > solid_) change(begin, end, member);
  }
  void assign(const Region& region, bool member);

  // The first address of the range that is, or is not, in the set; `end` if there is none.
  Address find(Address begin, Address end, bool member) const {
    return !member && end <= solid_ ? end : search(begin, end, member);
  }
  // True if some byte of the region is, or is not, in the set.
  bool any(const Region& region, bool member) const;
  // Visits the longest stretches of the range that are, or are not, in the set.
  void for_each_span(Address begin, Address end, bool member, const auto& visit) const {
    while ((begin = find(begin, end, member)) != end) {
      const Address stop = find(begin, end, !member);
      visit(begin, stop);
      begin = stop;
    }
  }

 private:
  static constexpr Bytes kPageBytes = 32 * kKiB;
  static constexpr int kWords = kPageBytes / 64;
  struct Page {
    std::unique_ptr<std::array<std::uint64_t, kWords>> words;  // null if all are in the set, or none
    int full_words = 0;
  };

  void change(Address begin, Address end, bool member);
  static void change(Page& page, Bytes begin, Bytes end, bool member);
  Address search(Address begin, Address end, bool member) const;

  std::vector<Page> pages_;
  Address solid_ = 0;  // all below it are in the set
};

}  // namespace ascsim::checker

// The scalar cache is coherent with nothing, and writes back whole lines. The simulator's values ignore both.
#include <fmt/core.h>

#include "models/scalar_unit.h"
#include "runtime/checker/block_check.h"

namespace ascsim::checker {
namespace {

constexpr const char* kLost = "lost-scalar-store";
constexpr const char* kStale = "stale-scalar-cache";
constexpr const char* kSharedLine = "the cache writes its whole line back, so one store can undo the other";
constexpr const char* kSeparateLines =
    "keep each core's scalar stores on cache lines (64 bytes) of their own, or store with DataCopyPad";

}  // namespace

void GmCheck::report_cache(const char* kind, const Footprint& footprint, const Region& bytes,
                           const Accessor& earlier, const Accessor& later, const char* why,
                           const char* remedy) {
  Reporter& reporter = kernel_.checker.reporter;
  if (!reporter.is_new(kind, earlier.site, later.site)) return;
  Finding finding{.kind = kind, .bytes = kernel_.describe(&footprint, bytes), .remedy = remedy};
  finding.message =
      fmt::format("{} {}, in a cache line where {} at {}{}; {}", action_of(later), text_of(*finding.bytes),
                  action_of(earlier), reporter.line(earlier.site, later.site),
                  earlier.agent == later.agent ? "" : fmt::format(" for block {}", earlier.block), why);
  reporter.report(finding.add(reporter.party(later)).add(reporter.party(earlier)));
}

void GmCheck::compare_with_dirty_lines(Footprint& footprint, const Region& bytes, const Accessor& by,
                                       bool raced) {
  const Clock& clock = block_.order.clock(by.pipe);
  const Address end = bytes.end();
  for (auto at = footprint.lines.lower_bound(bytes.address & -line_);
       at != footprint.lines.end() && at->first < end; ++at) {
    const Footprint::DirtyLine& line = at->second;
    if (line.was_polled || (line.by.agent == by.agent && by.pipe == Pipe::scalar) ||
        line.written_back <= block_.known(clock, line.by))
      continue;
    if (by.writes()) {
      if (overlap(bytes, {Space::gm, at->first, line_}))
        report_cache(kLost, footprint, bytes, line.by, by, kSharedLine, kSeparateLines);
    } else if (const Region stored{Space::gm, line.begin, line.end - line.begin};
               (!raced || line.by.agent == by.agent) && overlap(bytes, stored)) {
      report_cache(kStale, footprint, stored, line.by, by, "that store may still be in the writer's cache",
                   "call DataCacheCleanAndInvalid after the store, before the flag or barrier");
    }
  }
}

void GmCheck::store_in_cache(Footprint& footprint, const Region& bytes, const Accessor& by) {
  const Clock& clock = block_.order.clock(Pipe::scalar);
  const Address end = bytes.address + bytes.run;
  for (Address first = bytes.address & -line_; first < end; first += line_) {
    Footprint::DirtyLine& line = footprint.lines[first];
    if (line.end > 0 && line.by.agent == by.agent && line.written_back == Footprint::kNotYet) {
      line.begin = std::min(line.begin, bytes.address);
      line.end = std::max(line.end, end);
      continue;
    }
    line = {by, bytes.address, end};
    dirty_[address_of(footprint) + first] = &line;
    footprint.accesses.writes.visit(first, first + line_, [&](const Record& copy) {
      if (copy.by.pipe != Pipe::scalar && !copy.was_polled &&
          copy.meets({Space::gm, first, line_}, block_.known(clock, copy.by)))
        report_cache(kLost, footprint, bytes, copy.by, by, kSharedLine, kSeparateLines);
    });
  }
}

void GmCheck::flush(std::optional<Address> address) {
  has_flushed_ = true;
  const auto [first, last] =
      address ? dirty_.equal_range(*address & -line_) : std::pair{dirty_.begin(), dirty_.end()};
  for (auto at = first; at != last; ++at) {
    if (at->second->by.agent == block_.agent()) at->second->written_back = block_.order.now(Pipe::scalar);
  }
  dirty_.erase(first, last);
  block_.order.order(Pipe::scalar, Pipe::scalar);
}

void GmCheck::tell_cachers(Footprint& footprint, const Region& bytes, const Accessor& by) {
  const Address base = address_of(footprint);
  const Address end = bytes.end();
  for (GmCheck* other : footprint.cachers) {
    if (other == this && by.pipe == Pipe::scalar) continue;
    const Cached& cached = *std::ranges::find(other->cached_, &footprint, &Cached::footprint);
    if (cached.end <= bytes.address || end <= cached.begin) continue;
    bytes.for_each_run([&](Address run) {
      const Address stop = std::min(run + bytes.run, cached.end);
      for (Address line = std::max(run & -line_, cached.begin); line < stop; line += line_) {
        if (other->block_.unit.caches(base + line)) other->changes_[base + line] = {by, run, run + bytes.run};
      }
    });
  }
}

void GmCheck::compare_with_changes(Footprint& footprint, const Region& bytes, const Accessor& by, bool hit) {
  const Address line = bytes.address & -line_;
  if (!hit) {
    auto cached = std::ranges::find(cached_, &footprint, &Cached::footprint);
    if (cached == cached_.end()) {
      cached = cached_.insert(cached, {&footprint, line, line});
      footprint.cachers.push_back(this);
    }
    cached->begin = std::min(cached->begin, line);
    cached->end = std::max(cached->end, line + line_);
  }
  if (changes_.empty()) return;
  const auto found = changes_.find(address_of(footprint) + line);
  if (found == changes_.end()) return;
  const Change& change = found->second;
  if (!hit) {
    changes_.erase(found);
  } else if (by.writes()) {
    report_cache(kLost, footprint, bytes, change.by, by, kSharedLine, kSeparateLines);
  } else if (bytes.address < change.end && change.begin < bytes.end()) {
    report_cache(kStale, footprint, bytes, change.by, by, "the cache still holds the line as it was before",
                 "call DataCacheCleanAndInvalid on the line before reading it again");
  }
}

}  // namespace ascsim::checker

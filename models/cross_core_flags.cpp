#include "models/cross_core_flags.h"

namespace ascsim {

void CrossCoreFlags::signal(BlockPlace from, CrossCoreMode mode, int id, const RaisedFlag& set) {
  const bool chip_wide = mode == CrossCoreMode::all_of_kind;
  std::optional<RaisedFlag> met =
      mode == CrossCoreMode::one_vector
          ? set
          : meet(from, mode, id, per_block_[from.kind] * (chip_wide ? blocks_ : 1), set);
  if (!met) return;
  met->at.spend(chip_wide ? config_.chip : config_.group, Part::sync);
  for_each_receiver(from, mode, id, blocks_, per_block_,
                    [&](BlockPlace place, int counter) { raise(place, counter, *met); });
}

std::optional<RaisedFlag> CrossCoreFlags::meet(BlockPlace from, CrossCoreMode mode, int id, int parties,
                                               const RaisedFlag& set) {
  Meeting& meeting = meetings_[{mode, from.kind, mode == CrossCoreMode::all_of_kind ? 0 : from.block, id}];
  const auto ahead = static_cast<std::size_t>(meeting.signals[from]++ - meeting.completed);
  if (ahead == meeting.rounds.size()) meeting.rounds.emplace_back();
  Round& round = meeting.rounds[ahead];
  if (set.at.time >= round.latest.at.time) round.latest = set;
  if (++round.arrived < parties) return std::nullopt;
  const RaisedFlag latest = round.latest;
  meeting.rounds.pop_front();
  ++meeting.completed;
  return latest;
}

void CrossCoreFlags::raise(BlockPlace place, int id, const RaisedFlag& raised) {
  Counter& counter = counters_[{place, id}];
  counter.raised.push_back(raised);
  if (counter.wake) std::exchange(counter.wake, nullptr)();
}

std::optional<RaisedFlag> CrossCoreFlags::peek(BlockPlace place, int id, std::function<void()> wake) {
  Counter& counter = counters_[{place, id}];
  if (counter.raised.empty()) {
    counter.wake = std::move(wake);
    return std::nullopt;
  }
  return counter.raised.front();
}

std::optional<RaisedFlag> CrossCoreFlags::take(BlockPlace place, int id, std::function<void()> wake) {
  const std::optional<RaisedFlag> raised = peek(place, id, std::move(wake));
  if (raised) counters_[{place, id}].raised.pop_front();
  return raised;
}

bool CrossCoreFlags::overflows(BlockPlace place, int id, Time time) {
  const std::deque<RaisedFlag>& raised = counters_[{place, id}].raised;
  return std::ssize(raised) > kMostRaised && raised[kMostRaised].at.time <= time;
}

std::vector<BlockPlace> CrossCoreFlags::awaited_by(BlockPlace place, int id) const {
  std::vector<BlockPlace> awaited;
  const auto add_absent = [&](CrossCoreMode mode, CoreKind kind) {
    const bool chip_wide = mode == CrossCoreMode::all_of_kind;
    const auto meeting = meetings_.find({mode, kind, chip_wide ? 0 : place.block, id});
    if (meeting == meetings_.end() || meeting->second.rounds.empty()) return;
    const auto& [signals, completed, rounds] = meeting->second;
    const CrossCoreMode own_kind = chip_wide ? mode : CrossCoreMode::group_vectors;
    for_each_receiver({kind, place.block}, own_kind, id, blocks_, per_block_, [&](BlockPlace party, int) {
      if (!signals.contains(party) || signals.at(party) == completed) awaited.push_back(party);
    });
  };
  add_absent(CrossCoreMode::all_of_kind, place.kind);
  add_absent(CrossCoreMode::group_vectors, place.kind);
  add_absent(CrossCoreMode::whole_group, other_than(place.kind));
  // Nobody has signalled yet, so the mode is unknown; that within a group is the usual one.
  if (awaited.empty()) {
    for_each_receiver(place, CrossCoreMode::whole_group, id, blocks_, per_block_,
                      [&](BlockPlace party, int) { awaited.push_back(party); });
  }
  return awaited;
}

}  // namespace ascsim

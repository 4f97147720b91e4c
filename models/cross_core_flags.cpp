#include "models/cross_core_flags.h"

namespace ascsim {

void CrossCoreFlags::signal(BlockPlace from, CrossCoreMode mode, int id, Time time) {
  const bool chip_wide = mode == CrossCoreMode::all_of_kind;
  const std::optional<Time> met =
      mode == CrossCoreMode::one_vector
          ? time
          : meet(from, mode, id, per_block_[from.kind] * (chip_wide ? blocks_ : 1), time);
  if (!met) return;
  for_each_receiver(from, mode, id, blocks_, per_block_, [&](BlockPlace place, int counter) {
    raise(place, counter, *met + (chip_wide ? config_.chip : config_.group));
  });
}

std::optional<Time> CrossCoreFlags::meet(BlockPlace from, CrossCoreMode mode, int id, int parties,
                                         Time time) {
  Meeting& meeting = meetings_[{mode, from.kind, mode == CrossCoreMode::all_of_kind ? 0 : from.block, id}];
  const auto ahead = static_cast<std::size_t>(meeting.signals[from]++ - meeting.completed);
  if (ahead == meeting.rounds.size()) meeting.rounds.emplace_back();
  Round& round = meeting.rounds[ahead];
  round.latest = std::max(round.latest, time);
  if (++round.arrived < parties) return std::nullopt;
  const Time latest = round.latest;
  meeting.rounds.pop_front();
  ++meeting.completed;
  return latest;
}

void CrossCoreFlags::raise(BlockPlace place, int id, Time time) {
  Counter& counter = counters_[{place, id}];
  counter.raised.push_back(time);
  if (counter.wake) std::exchange(counter.wake, nullptr)();
}

std::optional<Time> CrossCoreFlags::peek(BlockPlace place, int id, std::function<void()> wake) {
  Counter& counter = counters_[{place, id}];
  if (counter.raised.empty()) {
    counter.wake = std::move(wake);
    return std::nullopt;
  }
  return counter.raised.front();
}

std::optional<Time> CrossCoreFlags::take(BlockPlace place, int id, std::function<void()> wake) {
  const std::optional<Time> time = peek(place, id, std::move(wake));
  if (time) counters_[{place, id}].raised.pop_front();
  return time;
}

bool CrossCoreFlags::overflows(BlockPlace place, int id, Time time) {
  const std::deque<Time>& raised = counters_[{place, id}].raised;
  return std::ssize(raised) > kMostRaised && raised[kMostRaised] <= time;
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

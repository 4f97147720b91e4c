#include "models/cross_core_flags.h"

namespace ascsim {

void CrossCoreFlags::signal(BlockPlace from, CrossCoreMode mode, int id, Time time) {
  const CoreKind other = from.kind == CoreKind::cube ? CoreKind::vector : CoreKind::cube;
  if (mode == CrossCoreMode::one_vector) {
    if (from.kind == CoreKind::cube) {
      raise({other, from.block, id / kIds}, id % kIds, time + config_.group);
    } else {
      raise({other, from.block}, id + from.sub_block * kIds, time + config_.group);
    }
    return;
  }
  const bool chip_wide = mode == CrossCoreMode::all_of_kind;
  const std::optional<Time> met =
      meet(from, mode, id, per_block(from.kind) * (chip_wide ? work_.blocks : 1), time);
  if (!met) return;
  if (chip_wide) {
    for (int block = 0; block < work_.blocks; ++block)
      raise_in_block(from.kind, block, id, *met + config_.chip);
  } else {
    raise_in_block(mode == CrossCoreMode::whole_group ? other : from.kind, from.block, id,
                   *met + config_.group);
  }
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

void CrossCoreFlags::raise_in_block(CoreKind kind, int block, int id, Time time) {
  for (int sub_block = 0; sub_block < per_block(kind); ++sub_block) raise({kind, block, sub_block}, id, time);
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

}  // namespace ascsim

#pragma once

#include <deque>
#include <functional>
#include <map>
#include <optional>
#include <tuple>

#include "models/moment.h"
#include "models/task.h"
#include "sim/instruction.h"

namespace ascsim {

// Which part of a kernel a core runs.
struct BlockPlace {
  CoreKind kind{};
  int block = 0;
  int sub_block = 0;  // which vector core of a mixed block
  auto operator<=>(const BlockPlace&) const = default;
};

using CoresPerBlock = EnumArray<CoreKind, int, 2>;

constexpr CoreKind other_than(CoreKind kind) {
  return kind == CoreKind::cube ? CoreKind::vector : CoreKind::cube;
}

// The counters through which the cores of one kernel signal each other. A counter goes up once every party
// of the flag's mode has signalled.
class CrossCoreFlags {
 public:
  // In mode 4 a cube core addresses its second vector core with ids from 16.
  static constexpr int kIds = 16;

  static constexpr int kMostRaised = 15;

  CrossCoreFlags(const SyncConfig& config, const KernelWork& work)
      : config_(config), blocks_(work.blocks), per_block_{{work.cubes_per_block, work.vectors_per_block}} {}

  void signal(BlockPlace from, CrossCoreMode mode, int id, const RaisedFlag& set);
  // Lowers the counter and says when it went up. If it is at zero, `wake` is called once that may have
  // changed.
  std::optional<RaisedFlag> take(BlockPlace place, int id, std::function<void()> wake);
  // The same, but leaves the counter as it is.
  std::optional<RaisedFlag> peek(BlockPlace place, int id, std::function<void()> wake);
  // True if the counter has gone above its highest value by this time.
  bool overflows(BlockPlace place, int id, Time time);
  // For a deadlock report: the cores whose signal this wait lacks.
  std::vector<BlockPlace> awaited_by(BlockPlace place, int id) const;

 private:
  struct Round {
    int arrived = 0;
    RaisedFlag latest;
  };
  // A party may signal several rounds ahead of the others.
  struct Meeting {
    std::map<BlockPlace, std::int64_t> signals;
    std::int64_t completed = 0;
    std::deque<Round> rounds;
  };
  struct Counter {
    std::deque<RaisedFlag> raised;
    std::function<void()> wake;
  };

  std::optional<RaisedFlag> meet(BlockPlace from, CrossCoreMode mode, int id, int parties,
                                 const RaisedFlag& set);
  void raise(BlockPlace place, int id, const RaisedFlag& raised);

  const SyncConfig& config_;
  int blocks_;
  CoresPerBlock per_block_;
  std::map<std::tuple<CrossCoreMode, CoreKind, int, int>, Meeting> meetings_;
  std::map<std::pair<BlockPlace, int>, Counter> counters_;
};

// Visits each counter, by place and id, that goes up once every party has signalled.
void for_each_receiver(BlockPlace from, CrossCoreMode mode, int id, int blocks,
                       const CoresPerBlock& per_block, const auto& visit) {
  constexpr int kIds = CrossCoreFlags::kIds;
  const CoreKind other = other_than(from.kind);
  if (mode == CrossCoreMode::one_vector) {
    if (from.kind == CoreKind::cube) return visit(BlockPlace{other, from.block, id / kIds}, id % kIds);
    return visit(BlockPlace{other, from.block}, id + from.sub_block * kIds);
  }
  const bool chip_wide = mode == CrossCoreMode::all_of_kind;
  const CoreKind kind = mode == CrossCoreMode::whole_group ? other : from.kind;
  for (int block = chip_wide ? 0 : from.block; block < (chip_wide ? blocks : from.block + 1); ++block) {
    for (int sub_block = 0; sub_block < per_block[kind]; ++sub_block)
      visit(BlockPlace{kind, block, sub_block}, id);
  }
}

}  // namespace ascsim

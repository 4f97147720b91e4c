#pragma once

#include <deque>
#include <functional>
#include <map>
#include <optional>
#include <tuple>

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

// The counters through which the cores of one kernel signal each other. A counter goes up once every party
// of the flag's mode has signalled.
class CrossCoreFlags {
 public:
  // In mode 4 a cube core addresses its second vector core with ids from 16.
  static constexpr int kIds = 16;

  CrossCoreFlags(const SyncConfig& config, const KernelWork& work) : config_(config), work_(work) {}

  void signal(BlockPlace from, CrossCoreMode mode, int id, Time time);
  // Lowers the counter and says when it went up. If it is at zero, `wake` is called once that may have
  // changed.
  std::optional<Time> take(BlockPlace place, int id, std::function<void()> wake);
  // The same, but leaves the counter as it is.
  std::optional<Time> peek(BlockPlace place, int id, std::function<void()> wake);

 private:
  struct Round {
    int arrived = 0;
    Time latest{};
  };
  // A party may signal several rounds ahead of the others.
  struct Meeting {
    std::map<BlockPlace, std::int64_t> signals;
    std::int64_t completed = 0;
    std::deque<Round> rounds;
  };
  struct Counter {
    std::deque<Time> raised;
    std::function<void()> wake;
  };

  std::optional<Time> meet(BlockPlace from, CrossCoreMode mode, int id, int parties, Time time);
  void raise(BlockPlace place, int id, Time time);
  void raise_in_block(CoreKind kind, int block, int id, Time time);
  int per_block(CoreKind kind) const {
    return kind == CoreKind::cube ? work_.cubes_per_block : work_.vectors_per_block;
  }

  const SyncConfig& config_;
  const KernelWork& work_;
  std::map<std::tuple<CrossCoreMode, CoreKind, int, int>, Meeting> meetings_;
  std::map<std::pair<BlockPlace, int>, Counter> counters_;
};

}  // namespace ascsim

#include "tests/workloads/ordering_oracle.h"

#include <boost/dynamic_bitset.hpp>
#include <deque>

namespace ascsim::testing {
namespace {

using Before = boost::dynamic_bitset<>;

struct Touched {
  Space space;
  Access access;
  std::vector<Address> bytes;  // sorted
};

struct Node {
  BlockPlace place;
  const KernelStep* step;
  Pipe pipe;  // that carries it out
  // Nodes that must have started, and nodes that must have ended, before this one starts.
  std::vector<int> after_start, after_end;
  std::vector<Touched> touched;
  Before ended;  // all that has ended when it starts
  bool placed = false;
};

std::vector<Address> bytes_of(const Operand& operand) {
  std::vector<Address> bytes;
  const auto& steps = operand.steps;
  const LaneLayout& lanes = operand.lanes;
  for (std::int64_t n = 0; n < operand.runs(); ++n) {
    const std::int64_t block = n % steps[0].count;
    const Address first = operand.address + block * steps[0].stride +
                          n / steps[0].count % steps[1].count * steps[1].stride +
                          n / steps[0].count / steps[1].count * steps[2].stride;
    for (Bytes at = 0; at < (operand.indexed ? kBlockBytes : operand.run); ++at) {
      const std::int64_t lane = lanes.per_repeat == 0 ? -1 : (block * operand.run + at) / lanes.bytes;
      if (lane < 0 || (lanes.mask[lane / 64] >> lane % 64 & 1) != 0) bytes.push_back(first + at);
    }
  }
  std::ranges::sort(bytes);
  return bytes;
}

bool share_a_byte(const std::vector<Address>& a, const std::vector<Address>& b) {
  return a.front() <= b.back() && b.front() <= a.back() &&
         std::ranges::any_of(a, [&](Address byte) { return std::ranges::binary_search(b, byte); });
}

bool conflict(const Node& a, const Node& b) {
  for (const Touched& x : a.touched) {
    for (const Touched& y : b.touched) {
      const bool harmless = x.access == y.access && (x.access == Access::read ||
                                                     (x.access == Access::update && x.space == Space::gm));
      if (!harmless && x.space == y.space && (x.space == Space::gm || a.place == b.place) &&
          share_a_byte(x.bytes, y.bytes))
        return true;
    }
  }
  return false;
}

Site site_of(const Node& node) {
  const auto* scalar = std::get_if<ScalarCall>(node.step);
  return scalar != nullptr ? scalar->access.site : std::get<Instruction>(*node.step).site;
}

class Graph {
 public:
  Graph(const Program& program, bool vector_in_order)
      : work_(program.work), vector_in_order_(vector_in_order) {
    for (const auto& [place, steps] : program.cores) add_core(place, steps);
    for (const auto& [key, waits] : core_waits_) {
      for (std::size_t n = 0; n < waits.size(); ++n) pair_core_wait(waits[n], key.first, key.second, n);
    }
    // A cross-core counter left above zero.
    for (const auto& [place, steps] : program.cores) {
      for (int id = 0; id < 16; ++id) {
        verdict_.flag_misused |=
            std::ranges::all_of(signallers_of(place), [&, waiter = place](BlockPlace from) {
              return signals_[{from, id}].size() > core_waits_[{waiter, id}].size();
            });
      }
    }
  }

  Verdict verdict() {
    for (bool moved = true; moved;) {
      moved = false;
      for (std::size_t n = 0; n < nodes_.size(); ++n)
        moved |= !nodes_[n].placed && place(static_cast<int>(n));
    }
    verdict_.hangs |= !std::ranges::all_of(nodes_, &Node::placed);
    for (std::size_t a = 0; a < nodes_.size() && !verdict_.hangs; ++a) {
      for (std::size_t b = a + 1; b < nodes_.size(); ++b) {
        if (nodes_[a].touched.empty() || nodes_[b].ended[a] || nodes_[a].ended[b] ||
            in_order(nodes_[a], nodes_[b]) || !conflict(nodes_[a], nodes_[b]))
          continue;
        verdict_.races.insert(std::minmax({site_of(nodes_[a]), site_of(nodes_[b])}));
      }
    }
    return verdict_;
  }

 private:
  void add_core(BlockPlace place, const std::vector<KernelStep>& steps) {
    PerPipe<std::vector<int>> on_pipe, open;  // all of a pipe, and those not yet waited for
    std::map<std::tuple<Pipe, Pipe, int>, std::array<std::vector<int>, 2>> flags;  // sets, waits
    for (const KernelStep& step : steps) {
      const int self = static_cast<int>(nodes_.size());
      Node& node = nodes_.emplace_back(Node{place, &step, Pipe::scalar});
      const auto after_all_of = [&](Pipe pipe) {
        node.after_end.insert(node.after_end.end(), open[pipe].begin(), open[pipe].end());
        if (pipe == node.pipe) open[pipe] = {self};
      };
      bool joins_pipe = true;
      if (const auto* instruction = std::get_if<Instruction>(&step)) {
        node.pipe = instruction->pipe;
        for (const Operand& operand : instruction->operands)
          node.touched.push_back({operand.space, operand.access, bytes_of(operand)});
      } else if (const auto* scalar = std::get_if<ScalarCall>(&step)) {
        const ScalarAccess& access = scalar->access;
        node.touched.push_back({access.space, scalar->write ? Access::write : Access::read,
                                bytes_of({{access.space, access.address, access.bytes}})});
      } else {
        using enum Sync::Kind;
        const Sync& sync = std::get<Sync>(step);
        node.pipe = sync.kind == await_pipe ? Pipe::scalar : sync.pipe;
        // A set waits for its pipe, but holds nothing up.
        joins_pipe = sync.kind != set && sync.kind != signal_cores;
        if (sync.kind != wait && sync.kind != await_cores) after_all_of(sync.pipe);
        if (sync.kind == signal_cores) {
          if (sync.pipe != Pipe::scalar) after_all_of(Pipe::scalar);
          signals_[{place, sync.flag.id}].push_back(self);
        } else if (sync.kind == await_cores) {
          core_waits_[{place, sync.flag.id}].push_back(self);
        } else if (sync.kind == set || sync.kind == wait) {
          auto& [sets, waits] = flags[{sync.flag.from, sync.flag.to, sync.flag.id}];
          (sync.kind == set ? sets : waits).push_back(self);
          verdict_.flag_misused |= sets.size() > waits.size() + 1;
        }
      }
      for (const Pipe pipe : {Pipe::scalar, node.pipe}) {
        if (!on_pipe[pipe].empty()) node.after_start.push_back(on_pipe[pipe].back());
      }
      if (joins_pipe) on_pipe[node.pipe].push_back(self);
      if (joins_pipe) open[node.pipe].push_back(self);
    }
    for (const auto& [flag, uses] : flags) {
      const auto& [sets, waits] = uses;
      verdict_.flag_misused |= sets.size() > waits.size();
      verdict_.hangs |= sets.size() < waits.size();
      for (std::size_t n = 0; n < std::min(sets.size(), waits.size()); ++n)
        nodes_[waits[n]].after_end.push_back(sets[n]);
    }
  }

  // In a mixed kernel the other kind of core in the group signals; otherwise every core does.
  std::vector<BlockPlace> signallers_of(BlockPlace waiter) const {
    const bool mixed = work_.cubes_per_block > 0 && work_.vectors_per_block > 0;
    if (mixed && waiter.kind == CoreKind::vector) return {{CoreKind::cube, waiter.block}};
    std::vector<BlockPlace> places(mixed ? work_.vectors_per_block : work_.blocks);
    for (int i = 0; BlockPlace& place : places) {
      place = mixed ? BlockPlace{CoreKind::vector, waiter.block, i} : BlockPlace{waiter.kind, i};
      ++i;
    }
    return places;
  }

  void pair_core_wait(int wait, BlockPlace waiter, int id, std::size_t round) {
    for (const BlockPlace place : signallers_of(waiter)) {
      const std::vector<int>& signals = signals_[{place, id}];
      verdict_.hangs |= round >= signals.size();
      if (round < signals.size()) nodes_[wait].after_end.push_back(signals[round]);
    }
  }

  bool place(int self) {
    Node& node = nodes_[self];
    const auto is_placed = [&](int other) { return nodes_[other].placed; };
    if (!std::ranges::all_of(node.after_start, is_placed) || !std::ranges::all_of(node.after_end, is_placed))
      return false;
    node.ended.resize(nodes_.size());
    const auto follow = [&](int other) { (node.ended |= nodes_[other].ended).set(other); };
    for (const int other : node.after_start) node.ended |= nodes_[other].ended;
    std::ranges::for_each(node.after_end, follow);
    // The compiler's flags and the unit flag act like a set and a wait just before the later access.
    const Before written = node.ended;
    for (int other = self - 1; other >= 0 && nodes_[other].place == node.place && !node.touched.empty();
         --other) {
      const Node& earlier = nodes_[other];
      if (written[other] || !earlier.placed || !is_supplied(earlier, node) || !conflict(earlier, node))
        continue;
      for (int same = self - 1; same >= 0 && nodes_[same].place == node.place; --same) {
        if (nodes_[same].pipe == earlier.pipe && nodes_[same].placed) follow(same);
      }
    }
    return node.placed = true;
  }

  bool is_supplied(const Node& a, const Node& b) const {
    if (a.pipe == b.pipe || a.touched.empty()) return false;
    const auto by_compiler = [&](const Node& node) {
      const auto* scalar = std::get_if<ScalarCall>(node.step);
      return scalar != nullptr && scalar->access.auto_synced && work_.auto_sync &&
             node.place.kind == CoreKind::vector;
    };
    const auto interlocked = [](const Node& node) {
      const auto* instruction = std::get_if<Instruction>(node.step);
      return instruction != nullptr && instruction->interlocked;
    };
    return by_compiler(a) || by_compiler(b) || (interlocked(a) && interlocked(b));
  }

  bool in_order(const Node& a, const Node& b) const {
    if (a.place != b.place || a.pipe != b.pipe || b.touched.empty()) return false;
    const auto is_large = [](const Node& node) {
      return node.touched.front().bytes.size() >= std::size_t{10} * 1024;
    };
    return a.pipe == Pipe::scalar || (a.pipe == Pipe::vector && (work_.auto_sync || vector_in_order_)) ||
           (a.pipe == Pipe::cube && (is_large(a) || is_large(b)));
  }

  const KernelWork& work_;
  bool vector_in_order_;
  std::deque<Node> nodes_;
  std::map<std::pair<BlockPlace, int>, std::vector<int>> signals_, core_waits_;
  Verdict verdict_;
};

}  // namespace

Verdict judge(const Program& program, bool vector_in_order) {
  return Graph(program, vector_in_order).verdict();
}

}  // namespace ascsim::testing

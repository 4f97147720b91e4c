#pragma once

#include <algorithm>
#include <memory>
#include <vector>

#include "sim/hardware.h"

// Vector clocks. An agent is one core's part of one block. Each of its pipes counts epochs, from 1: an epoch
// ends wherever something may come to know that the pipe's work so far is done.
namespace ascsim::checker {

using Epoch = std::uint32_t;
using PipeEpochs = PerPipe<Epoch>;

inline void join(PipeEpochs& into, const PipeEpochs& other) {
  for (std::size_t i = 0; i < into.size(); ++i) into.data()[i] = std::max(into.data()[i], other.data()[i]);
}

// The epochs of any agents that are known to be over. Copies share their storage.
class Knowledge {
 public:
  Knowledge() = default;
  Knowledge(int agent, const PipeEpochs& epochs);

  PipeEpochs of(int agent) const { return entries_ ? find(agent) : PipeEpochs{}; }
  void join(const Knowledge& other) {
    if (other.entries_ && other.entries_ != entries_) merge(other);
  }

 private:
  struct Entry {
    int agent;
    PipeEpochs epochs;
  };

  PipeEpochs find(int agent) const;
  bool includes(const Knowledge& other) const;
  void merge(const Knowledge& other);

  std::shared_ptr<const std::vector<Entry>> entries_;  // by agent
};

// What is over before a point in one agent's program. Most kernels never learn of another agent.
struct Clock {
  PipeEpochs own{};
  Knowledge others;

  void join(const Clock& other) {
    checker::join(own, other.own);
    others.join(other.others);
  }
  Knowledge published(int self) const {
    Knowledge all(self, own);
    all.join(others);
    return all;
  }
  void learn(const Knowledge& news, int self) {
    checker::join(own, news.of(self));
    others.join(news);
  }
};

}  // namespace ascsim::checker

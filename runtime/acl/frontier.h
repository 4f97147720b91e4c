#pragma once

#include <algorithm>
#include <boost/container/flat_map.hpp>
#include <boost/container/small_vector.hpp>
#include <map>

#include "sim/task_record.h"

namespace ascsim::acl {

// The tasks that later work directly follows. Of each stream only the latest counts, as it follows the rest.
class Frontier {
 public:
  Frontier() = default;
  Frontier(int device, StreamId stream, TaskId task) : latest_{{{device, stream}, task}} {}

  void add(const Frontier& other) {
    for (const auto& [stream, task] : other.latest_) latest_[stream] = std::max(latest_[stream], task);
  }

  std::vector<TaskId> tasks() const {
    std::vector<TaskId> tasks;
    tasks.reserve(latest_.size());
    for (const auto& [stream, task] : latest_) tasks.push_back(task);
    return tasks;
  }

 private:
  boost::container::small_flat_map<std::pair<int, StreamId>, TaskId, 1> latest_;
};

// Collects the host's waits for the next task that it queues.
class HostWaitLog {
 public:
  // A wait or a query has just found its work done. Say with add() what that was.
  void end_wait(Time since, Time now) {
    blocked_ += now - since;
    ended_ = now - blocked_;
  }
  void add(const Frontier& awaited) {
    for (const TaskId task : awaited.tasks()) awaited_.emplace(task, ended_);
  }

  HostWaits take(Time now) {
    HostWaits waits{.blocked = blocked_};
    for (const auto& [task, ended] : awaited_) waits.tasks.push_back({task, now - blocked_ - ended});
    *this = {};
    return waits;
  }

 private:
  Time blocked_{};
  // On a clock that stands still while the host is blocked.
  Time ended_{};
  std::map<TaskId, Time> awaited_;
};

struct TaskEnd {
  Frontier task;
  Time time = Time::min();
};

}  // namespace ascsim::acl

#pragma once

#include <algorithm>
#include <map>
#include <span>
#include <vector>

#include "analysis/task_facts.h"

namespace ascsim {

// Tasks that a view shows as one.
struct AlikeTasks {
  const TaskRecord* longest = nullptr;
  std::vector<const TaskRecord*> tasks;
  Time total{};
};

// Of the simulated tasks: one for each, in order, if the run has at most `most_ungrouped`. Otherwise one for
// each value of `key_of`, the longest in total first.
std::vector<AlikeTasks> group_alike(std::span<const TaskRecord* const> tasks, std::size_t most_ungrouped,
                                    const auto& key_of) {
  const bool is_long = tasks.size() > most_ungrouped;
  std::vector<AlikeTasks> groups;
  std::map<decltype(key_of(*tasks.front())), std::size_t> places;
  for (const TaskRecord* task : tasks) {
    if (is_measured(*task)) continue;
    const std::size_t place =
        is_long ? places.try_emplace(key_of(*task), groups.size()).first->second : groups.size();
    AlikeTasks& group = place == groups.size() ? groups.emplace_back(task) : groups[place];
    if (task->duration() > group.longest->duration()) group.longest = task;
    group.tasks.push_back(task);
    group.total += task->duration();
  }
  if (is_long) std::ranges::stable_sort(groups, std::greater{}, &AlikeTasks::total);
  return groups;
}

}  // namespace ascsim

#include "analysis/explanation/critical_path.h"

#include <algorithm>
#include <boost/graph/compressed_sparse_row_graph.hpp>
#include <boost/graph/dag_shortest_paths.hpp>
#include <boost/range/iterator_range.hpp>
#include <map>
#include <numeric>

#include "analysis/explanation/bound.h"

namespace ascsim {
namespace {

// An edge leads from a task back to one that it followed, and weighs how much later that one could have
// ended without delaying it. A task's slack is then its distance from the run's end. The vertices are the
// tasks, that end, and one for each time that the host went on after waiting.
struct Leeway {
  std::int64_t femtoseconds = 0;
};
using Graph = boost::compressed_sparse_row_graph<boost::directedS, boost::no_property, Leeway>;

Graph graph_of(const Timeline& timeline, const Chip& chip) {
  std::vector<std::pair<std::size_t, std::size_t>> edges;
  std::vector<Leeway> leeways;
  const auto link = [&](std::size_t later, std::size_t earlier, Time leeway) {
    edges.emplace_back(later, earlier);
    leeways.push_back({std::max(leeway, Time{}).count()});
  };
  const auto& tasks = timeline.tasks;
  // In the order of queueing. The tasks of a warm-up are not in the record.
  std::map<TaskId, std::size_t> places;
  for (std::size_t place = 0; place < tasks.size(); ++place) places.emplace(tasks[place]->id, place);
  const auto ended_by = [&](TaskId id, Time time) -> const std::size_t* {
    const auto found = places.find(id);
    return found != places.end() && tasks[found->second]->end <= time ? &found->second : nullptr;
  };
  const std::size_t end = tasks.size();
  std::size_t host = end;
  Time blocked{};
  for (const auto& [id, place] : places) {
    const TaskRecord& task = *tasks[place];
    const auto& [after, waits, queued_for] = task.precedence;
    for (const TaskId other : after) {
      const std::size_t* before = ended_by(other, task.start);
      if (before == nullptr) continue;
      const TaskRecord& earlier = *tasks[*before];
      const bool same_stream = earlier.device == task.device && earlier.stream_id == task.stream_id;
      link(place, *before,
           task.start - earlier.end - (same_stream || is_measured(earlier) ? chip.launch.gap : Time{}));
    }
    blocked += waits.blocked;
    if (!waits.tasks.empty()) {
      // A host that comes later to a wait is blocked for less time.
      if (host++ != end) link(host, host - 1, blocked);
      blocked = {};
    }
    const Time queued = task.start - queued_for;
    for (const auto& [other, host_time] : waits.tasks) {
      if (const std::size_t* before = ended_by(other, queued))
        link(host, *before, queued - host_time - tasks[*before]->end);
    }
    if (host != end) link(place, host, queued_for + blocked);
  }
  for (std::size_t place = 0; place < end; ++place)
    link(end, place, timeline.origin + timeline.total - tasks[place]->end);
  return {boost::edges_are_unsorted_multi_pass, edges.begin(), edges.end(), leeways.begin(), host + 1};
}

// Back from the end along edges with no leeway, to the task that started last if there are several,
// and through the host only if there is none.
std::vector<std::size_t> chain_from(std::size_t end, const Graph& graph) {
  std::vector<std::size_t> chain;
  for (std::optional<std::size_t> next = end; next;) {
    const std::size_t place = *std::exchange(next, std::nullopt);
    if (place < end) chain.push_back(place);
    for (const auto edge : boost::make_iterator_range(out_edges(place, graph))) {
      if (graph[edge].femtoseconds > 0) continue;
      next = std::ranges::max(next.value_or(target(edge, graph)), target(edge, graph), {},
                              [&](std::size_t vertex) { return std::pair{vertex < end, vertex}; });
    }
  }
  std::ranges::reverse(chain);
  return chain;
}

}  // namespace

CriticalPath::CriticalPath(const Timeline& timeline, const Chip& chip) {
  const Graph graph = graph_of(timeline, chip);
  const std::size_t end = timeline.tasks.size();
  std::vector<std::int64_t> distances(num_vertices(graph));
  boost::dag_shortest_paths(
      graph, end, boost::weight_map(get(&Leeway::femtoseconds, graph)).distance_map(distances.data()));
  slack = {distances.begin(), distances.begin() + std::ssize(timeline.tasks)};

  tasks = chain_from(end, graph);
  for (const std::size_t place : tasks)
    std::ranges::transform(parts, parts_of(*timeline.tasks[place]), parts.begin(), std::plus{});
  parts[Part::between_tasks] = timeline.total - std::reduce(parts.begin(), parts.end());

  for (const Timeline::Stream& stream : timeline.streams) {
    Slowdown& slowdown = slowdowns.emplace_back();
    for (const TaskRecord* task : stream.tasks) {
      slowdown.waiting_for_cores += task->path[Part::waiting_for_cores];
      slowdown.shared_bandwidth += lost_to_shared_bandwidth(*task);
    }
  }
}

bool CriticalPath::contains(std::size_t task) const { return std::ranges::binary_search(tasks, task); }

}  // namespace ascsim

#include "analysis/explanation/critical_path.h"

#include <algorithm>
#include <boost/graph/compressed_sparse_row_graph.hpp>
#include <boost/graph/dag_shortest_paths.hpp>
#include <boost/range/iterator_range.hpp>
#include <numeric>
#include <unordered_map>

#include "analysis/explanation/bound.h"

namespace ascsim {
namespace {

// An edge leads from a task back to one that it followed, and weighs how much later that one could have
// ended without delaying it. A task's slack is then its distance from the run's end, which is one more
// vertex.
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
  // Only of tasks that started earlier, so there can be no cycle. Those of a warm-up are not in the record.
  std::unordered_map<TaskId, std::size_t> places;
  for (std::size_t place = 0; place < tasks.size(); ++place) {
    const TaskRecord& task = *tasks[place];
    const auto& [after, host_after, queued_for] = task.precedence;
    for (const TaskId id : after) {
      const auto found = places.find(id);
      if (found == places.end()) continue;
      const TaskRecord& earlier = *tasks[found->second];
      const bool same_stream = earlier.device == task.device && earlier.stream_id == task.stream_id;
      link(place, found->second,
           task.start - earlier.end - (same_stream || is_measured(earlier) ? chip.launch.gap : Time{}));
    }
    if (host_after && places.contains(*host_after)) link(place, places.at(*host_after), queued_for);
    places.emplace(task.id, place);
  }
  for (std::size_t place = 0; place < tasks.size(); ++place)
    link(tasks.size(), place, timeline.origin + timeline.total - tasks[place]->end);
  return {boost::edges_are_sorted, edges.begin(), edges.end(), leeways.begin(), tasks.size() + 1};
}

// Back from the end along edges with no leeway, to the task that started last if there are several.
std::vector<std::size_t> chain_from(std::size_t end, const Graph& graph) {
  std::vector<std::size_t> chain;
  for (std::optional<std::size_t> next = end; next;) {
    const std::size_t place = *std::exchange(next, std::nullopt);
    if (place != end) chain.push_back(place);
    for (const auto edge : boost::make_iterator_range(out_edges(place, graph))) {
      if (graph[edge].femtoseconds == 0) next = std::max(next.value_or(0), target(edge, graph));
    }
  }
  std::ranges::reverse(chain);
  return chain;
}

}  // namespace

CriticalPath::CriticalPath(const Timeline& timeline, const Chip& chip) {
  const Graph graph = graph_of(timeline, chip);
  const std::size_t end = timeline.tasks.size();
  std::vector<std::int64_t> distances(end + 1);
  boost::dag_shortest_paths(
      graph, end, boost::weight_map(get(&Leeway::femtoseconds, graph)).distance_map(distances.data()));
  slack = {distances.begin(), distances.end() - 1};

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

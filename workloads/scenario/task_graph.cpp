#include "workloads/scenario/task_graph.h"

#include <fmt/format.h>

#include <boost/graph/compressed_sparse_row_graph.hpp>
#include <boost/graph/depth_first_search.hpp>
#include <boost/range/iterator_range.hpp>
#include <map>
#include <numeric>

#include "sim/text.h"

namespace ascsim {
namespace {

// Why one task comes after another.
struct Reason {
  enum class Kind { reads, overwrites, stream, after } kind = Kind::after;
  std::size_t tensor = 0;
};

// Edges lead from a task to its prerequisites.
using TaskGraph = boost::compressed_sparse_row_graph<boost::directedS, boost::no_property, Reason>;
using Edge = TaskGraph::edge_descriptor;

struct Dependencies {
  std::vector<std::pair<std::size_t, std::size_t>> edges;
  std::vector<Reason> reasons;

  void add(std::size_t task, std::size_t prerequisite, Reason reason) {
    edges.emplace_back(task, prerequisite);
    reasons.push_back(reason);
  }
  TaskGraph graph(std::size_t tasks) const {
    return {boost::edges_are_unsorted_multi_pass, edges.begin(), edges.end(), reasons.begin(), tasks};
  }
};

// Read after write, write after read and write after write, in the file's order. But a tensor that holds
// nothing until a later task writes it can only mean that task's result.
Dependencies tensor_dependencies(const Scenario& scenario) {
  struct History {
    std::optional<std::size_t> writer;
    std::vector<std::size_t> readers;  // since the last write
    std::optional<std::size_t> early_reader;
  };
  std::vector<History> histories(scenario.tensors.size());
  Dependencies dependencies;
  for (std::size_t task = 0; task < scenario.tasks.size(); ++task) {
    for (const std::size_t input : scenario.tasks[task].inputs) {
      History& history = histories[input];
      if (history.writer) dependencies.add(task, *history.writer, {Reason::Kind::reads, input});
      history.readers.push_back(task);
    }
    const std::size_t output = scenario.tasks[task].output;
    const ScenarioTensor& tensor = scenario.tensors[output];
    History& history = histories[output];
    if (history.early_reader) {
      const ScenarioTask& reader = scenario.tasks[*history.early_reader];
      throw InputError(
          reader.where,
          fmt::format("task {} reads {}, which the later tasks {} and {} both write; list it after the "
                      "one it should follow, or give the tensor an 'init'",
                      quote(reader.name), quote(tensor.name), quote(scenario.tasks[*history.writer].name),
                      quote(scenario.tasks[task].name)));
    }
    const bool produces = !history.writer && tensor.init.kind == InitialValues::Kind::none;
    for (const std::size_t reader : std::exchange(history.readers, {})) {
      if (produces) {
        dependencies.add(reader, task, {Reason::Kind::reads, output});
        history.early_reader = reader;
      } else if (reader != task) {
        dependencies.add(task, reader, {Reason::Kind::overwrites, output});
      }
    }
    if (history.writer) dependencies.add(task, *history.writer, {Reason::Kind::overwrites, output});
    history.writer = task;
  }
  return dependencies;
}

struct Ordering {
  std::vector<std::size_t> tasks;  // the file's order, with prerequisites moved forward
  std::vector<Edge> cycle;
};

class OrderingVisitor : public boost::default_dfs_visitor {
 public:
  explicit OrderingVisitor(Ordering& ordering) : ordering_(&ordering) {}

  void tree_edge(Edge edge, const TaskGraph& /*graph*/) { path_.push_back(edge); }
  void back_edge(Edge edge, const TaskGraph& graph) {
    if (!ordering_->cycle.empty()) return;
    const auto first =
        std::ranges::find(path_, target(edge, graph), [&](Edge step) { return source(step, graph); });
    ordering_->cycle.assign(first, path_.end());
    ordering_->cycle.push_back(edge);
  }
  void finish_vertex(std::size_t task, const TaskGraph& /*graph*/) {
    ordering_->tasks.push_back(task);
    if (!path_.empty()) path_.pop_back();
  }

 private:
  Ordering* ordering_;
  std::vector<Edge> path_;
};

Ordering order_of(const TaskGraph& graph) {
  Ordering ordering;
  boost::depth_first_search(graph, boost::visitor(OrderingVisitor(ordering)));
  return ordering;
}

std::string explain(const Scenario& scenario, const TaskGraph& graph, Edge edge) {
  const ScenarioTask& task = scenario.tasks[source(edge, graph)];
  const std::string name = quote(task.name), other = quote(scenario.tasks[target(edge, graph)].name);
  const std::string tensor = quote(scenario.tensors[graph[edge].tensor].name);
  switch (graph[edge].kind) {
    case Reason::Kind::reads: return fmt::format("{} reads {} from {}", name, tensor, other);
    case Reason::Kind::overwrites: return fmt::format("{} overwrites {} after {}", name, tensor, other);
    case Reason::Kind::stream:
      return fmt::format("{} follows {} in stream {}", name, other,
                         quote(scenario.streams[task.stream].name));
    default: return fmt::format("{} is to run after {}", name, other);
  }
}

void refuse_cycle(const Scenario& scenario, const TaskGraph& graph, const std::vector<Edge>& cycle) {
  if (cycle.empty()) return;
  constexpr std::size_t kMostShown = 20;
  std::vector<std::string> steps;
  std::string remedy;
  for (const Edge edge : cycle) {
    if (steps.size() < kMostShown) steps.push_back(explain(scenario, graph, edge));
    if (remedy.empty() && graph[edge].kind == Reason::Kind::reads &&
        source(edge, graph) <= target(edge, graph)) {
      remedy = ". To read it before it is written, declare " +
               quote(scenario.tensors[graph[edge].tensor].name) + " with an 'init'";
    }
  }
  if (cycle.size() > kMostShown) steps.push_back(fmt::format("and {} more", cycle.size() - kMostShown));
  throw InputError(scenario.tasks[source(cycle.front(), graph)].where,
                   fmt::format("tasks wait for each other in a cycle: {}{}", fmt::join(steps, "; "), remedy));
}

TaskGraph whole_graph(const Scenario& scenario, Dependencies dependencies,
                      const std::vector<std::vector<std::size_t>>& after,
                      const std::vector<std::size_t>& order) {
  std::vector<std::optional<std::size_t>> last(scenario.streams.size());
  for (const std::size_t task : order) {
    const auto previous = std::exchange(last[scenario.tasks[task].stream], task);
    if (previous) dependencies.add(task, *previous, {Reason::Kind::stream});
    for (const std::size_t prerequisite : after[task])
      dependencies.add(task, prerequisite, {Reason::Kind::after});
  }
  return dependencies.graph(order.size());
}

// A task waits only for the latest of its prerequisites in each other stream, and not if an earlier task of
// its own stream already has.
void rearrange(Scenario& scenario, const TaskGraph& graph, const std::vector<std::size_t>& order) {
  std::vector<std::size_t> position(order.size());
  std::map<std::pair<std::size_t, std::size_t>, std::size_t> awaited;  // by waiting and awaited stream
  std::vector<ScenarioTask> tasks;
  tasks.reserve(order.size());
  for (const std::size_t listed : order) {
    position[listed] = tasks.size();
    ScenarioTask& task = tasks.emplace_back(std::move(scenario.tasks[listed]));
    std::vector<std::size_t> prerequisites;
    for (const Edge edge : boost::make_iterator_range(out_edges(listed, graph))) {
      prerequisites.push_back(position[target(edge, graph)]);
    }
    std::ranges::sort(prerequisites, std::greater{});
    for (const std::size_t prerequisite : prerequisites) {
      if (tasks[prerequisite].stream == task.stream) continue;
      const auto [latest, first] =
          awaited.try_emplace({task.stream, tasks[prerequisite].stream}, prerequisite);
      if (!first && latest->second >= prerequisite) continue;
      latest->second = prerequisite;
      task.waits_for.push_back(prerequisite);
    }
  }
  scenario.tasks = std::move(tasks);
}

}  // namespace

bool reads(const ScenarioTask& task, std::size_t tensor) {
  const bool accumulates = std::holds_alternative<ReduceWork>(task.work) && task.output == tensor;
  return accumulates || std::ranges::count(task.inputs, tensor) > 0;
}

void schedule_tasks(Scenario& scenario, const std::vector<std::vector<std::size_t>>& after) {
  const Dependencies of_tensors = tensor_dependencies(scenario);
  std::vector<std::size_t> listed(scenario.tasks.size());
  std::iota(listed.begin(), listed.end(), 0);
  TaskGraph graph = whole_graph(scenario, of_tensors, after, listed);
  Ordering ordering = order_of(graph);

  if (!ordering.cycle.empty()) {
    // Streams cannot keep the file's order. That is no mistake if moving producers forward mends it.
    const TaskGraph tensors_only = of_tensors.graph(listed.size());
    const Ordering by_tensors = order_of(tensors_only);
    refuse_cycle(scenario, tensors_only, by_tensors.cycle);
    graph = whole_graph(scenario, of_tensors, after, by_tensors.tasks);
    ordering = order_of(graph);
    refuse_cycle(scenario, graph, ordering.cycle);
    const std::size_t moved = *std::ranges::mismatch(by_tensors.tasks, listed).in1;
    scenario.notes.push_back("Task " + quote(scenario.tasks[moved].name) +
                             " runs earlier than it is listed, because a task above it needs its output.");
  }
  rearrange(scenario, graph, ordering.tasks);
}

}  // namespace ascsim

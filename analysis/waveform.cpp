#include "analysis/waveform.h"

#include <algorithm>
#include <cctype>
#include <map>
#include <set>

#include "analysis/timeline.h"
#include "sim/trace_reader.h"

namespace ascsim {
namespace {

using Group = Waveform::Group;
using Scope = Waveform::Scope;
using Signal = Waveform::Signal;

constexpr std::string_view kIdle = "-";

struct Activity {
  std::string_view name;
  Time start, end;
};
using Activities = std::vector<Activity>;

std::int64_t picoseconds(Time since_origin) {
  using Picoseconds = std::chrono::duration<std::int64_t, std::pico>;
  return std::chrono::round<Picoseconds>(std::max(since_origin, Time{})).count();
}

// Adds a bit that is high while any activity is under way, and the name of the one that started last.
void add_lane(Scope& scope, const std::string& bit, const std::string& label, Activities activities,
              Time origin) {
  Signal busy{bit, {{0, false}}};
  Signal current{label, {{0, kIdle}}};
  std::ranges::stable_sort(activities, {}, &Activity::start);
  Time busy_until = origin;
  for (auto activity = activities.begin(); activity != activities.end();) {
    busy.set(picoseconds(activity->start - origin), true);
    current.set(picoseconds(activity->start - origin), activity->name);
    busy_until = std::max(busy_until, activity->end);
    if (++activity != activities.end() && activity->start <= busy_until) continue;
    busy.set(picoseconds(busy_until - origin), false);
    current.set(picoseconds(busy_until - origin), kIdle);
  }
  scope.signals.push_back(std::move(busy));
  scope.signals.push_back(std::move(current));
}

Activity activity_of(const TaskRecord& task) { return {task.name, task.start, task.end}; }

void add_streams(std::vector<Scope>& scopes, const Timeline& timeline) {
  std::set<std::pair<int, std::string>> taken;
  for (const Timeline::Stream& stream : timeline.streams) {
    std::string name = "stream_" + stream.name;
    std::ranges::replace_if(name, [](unsigned char c) { return std::isalnum(c) == 0; }, '_');
    while (!taken.emplace(stream.device, name).second) {
      name += '_' + std::to_string(stream.tasks.front()->stream_id);
    }
    Activities tasks;
    for (const TaskRecord* task : stream.tasks) tasks.push_back(activity_of(*task));
    scopes.push_back({stream.device, Group::stream, name});
    add_lane(scopes.back(), "busy", "task", std::move(tasks), timeline.origin);
  }
}

void add_engines(std::vector<Scope>& scopes, const Timeline& timeline) {
  std::map<int, std::map<Engine, Activities>> devices;
  for (const TaskRecord* task : timeline.tasks) {
    devices[task->device][task->engine].push_back(activity_of(*task));
  }
  for (auto& [device, engines] : devices) {
    for (const Engine engine : {Engine::sdma, Engine::link_in, Engine::link_out, Engine::random}) {
      scopes.push_back({device, Group::engine, std::string(name_of(engine))});
      add_lane(scopes.back(), "busy", "task", std::move(engines[engine]), timeline.origin);
    }
  }
}

void add_cores(std::vector<Scope>& scopes, const TraceReader& trace, Time origin) {
  static std::set<std::string> names;
  for (const CoreId core : trace.cores()) {
    scopes.push_back({core.device, core.kind == CoreKind::cube ? Group::cube_core : Group::vector_core,
                      std::string(name_of(core.kind)) + std::to_string(core.index)});
    // In the order in which data flows through a core.
    for (const Pipe pipe :
         {Pipe::scalar, Pipe::mte2, Pipe::mte1, Pipe::cube, Pipe::vector, Pipe::fix, Pipe::mte3}) {
      if (!has_pipe(core.kind, pipe)) continue;
      const std::string name(name_of(pipe));
      Activities spans;
      for (auto next = trace.spans(core, pipe); const TracedSpan* span = next();)
        spans.push_back({*names.insert(span->label->name).first, span->start, span->end});
      add_lane(scopes.back(), name + "_busy", name + "_instruction", std::move(spans), origin);
    }
  }
}

// The mean rate from each sample to the next, in GB/s.
Signal rate(const std::string& name, Cursor<TrafficStep> next, Bytes Traffic::* counter, Time origin) {
  Signal signal{name, {{0, 0.0}}};
  while (const TrafficStep* step = next()) {
    signal.set(picoseconds(step->start - origin), step->gigabytes_per_second(counter));
    signal.set(picoseconds(step->end - origin), 0.0);
  }
  return signal;
}

void add_memory(std::vector<Scope>& scopes, const TraceReader& trace, Time origin) {
  for (const int device : trace.devices()) {
    const Cursor<TrafficStep> samples = trace.traffic(device);
    scopes.push_back({device,
                      Group::memory,
                      "l2",
                      {rate("read_GBps", samples, &Traffic::l2_read, origin),
                       rate("write_GBps", samples, &Traffic::l2_written, origin)}});
    scopes.push_back({device,
                      Group::memory,
                      "hbm",
                      {rate("read_GBps", samples, &Traffic::hbm_read, origin),
                       rate("write_GBps", samples, &Traffic::hbm_written, origin)}});
  }
}

}  // namespace

void Waveform::Signal::set(std::int64_t picoseconds, Value value) {
  if (!changes.empty() && changes.back().picoseconds == picoseconds) changes.pop_back();
  if (changes.empty() || changes.back().value != value) changes.push_back({picoseconds, value});
}

Waveform::Waveform(const RunRecord& record) {
  const Timeline timeline(record);
  const TraceReader trace(record);
  add_streams(scopes, timeline);
  add_memory(scopes, trace, timeline.origin);
  add_engines(scopes, timeline);
  add_cores(scopes, trace, timeline.origin);
  std::ranges::stable_sort(scopes, {}, &Scope::device);
  for (const Scope& scope : scopes) {
    for (const Signal& signal : scope.signals) end = std::max(end, signal.changes.back().picoseconds);
  }
}

}  // namespace ascsim

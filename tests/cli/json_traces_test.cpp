// The JSON traces of real runs, against the rules of the viewers that read them.
#include <fmt/format.h>

#include <set>

#include "tests/cli/program.h"

namespace ascsim {
namespace {

using nlohmann::json;
using testing::AllOf;
using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;
using Thread = std::pair<int, int>;

std::int64_t nanoseconds(const json& microseconds) {
  const double count = microseconds.get<double>() * 1000;
  EXPECT_NEAR(count, std::round(count), 1e-4) << "not a whole nanosecond";
  EXPECT_GE(count, 0);
  return std::llround(count);
}

// A Perfetto trace. Reading one checks everything that its importer needs.
class Perfetto {
 public:
  struct Slice {
    std::int64_t start, end;
    const json* event;
  };

  explicit Perfetto(const std::string& text) : events_(json::parse(text).at("traceEvents")) {
    for (const json& event : events_) read(event);
    for (const auto& [thread, list] : slices) check_thread(thread, list);
    for (const auto& [id, ends] : arrows_) check_arrow(ends);
    for (const auto& [name, values] : counters) check_counter(name, values);
  }

  // The slices on all rows of a track, in the processes whose names hold `process`.
  std::vector<Slice> on(const std::string& process, const std::string& thread) const {
    std::vector<Slice> found;
    for (const auto& [place, list] : slices) {
      const std::string& name = threads.at(place);
      if (processes.at(place.first).find(process) != std::string::npos &&
          name.substr(0, name.find(" (")) == thread)
        found.insert(found.end(), list.begin(), list.end());
    }
    return found;
  }

  std::map<int, std::string> processes;
  std::map<Thread, std::string> threads;
  std::map<Thread, std::vector<Slice>> slices;
  std::map<std::string, std::vector<std::pair<std::int64_t, double>>> counters;  // by "pid name"
  std::map<std::string, int> arrows;                                             // by name

 private:
  static Thread thread_of(const json& event) {
    EXPECT_TRUE(event.at("pid").is_number_integer() && event.at("tid").is_number_integer()) << event;
    return {event.at("pid"), event.at("tid")};
  }

  void read(const json& event) {
    const std::string phase = event.at("ph"), name = event.at("name");
    if (phase == "X") {
      const std::int64_t start = nanoseconds(event.at("ts"));
      slices[thread_of(event)].push_back({start, start + nanoseconds(event.at("dur")), &event});
      EXPECT_TRUE(event.at("args").at("cycles").is_number_integer());
    } else if (phase == "s" || phase == "f") {
      arrows_[event.at("id")].push_back(&event);
    } else if (phase == "C") {
      counters[event.at("pid").dump() + ' ' + name].emplace_back(nanoseconds(event.at("ts")),
                                                                 event.at("args").at("value"));
    } else if (name == "process_name") {
      EXPECT_TRUE(processes.emplace(event.at("pid"), event.at("args").at("name")).second);
    } else if (name == "thread_name") {
      EXPECT_TRUE(thread_ids_.insert(event.at("tid").get<int>()).second) << "not unique across processes";
      threads.emplace(thread_of(event), event.at("args").at("name"));
    } else {
      EXPECT_EQ(phase, "M") << event;
    }
  }

  // Disjoint or nested, and a parent is written before its child.
  void check_thread(Thread thread, std::vector<Slice> list) const {
    EXPECT_TRUE(threads.contains(thread) && processes.contains(thread.first));
    std::ranges::stable_sort(list, {}, &Slice::start);
    std::vector<std::int64_t> open;
    for (const Slice& slice : list) {
      while (!open.empty() && open.back() <= slice.start) open.pop_back();
      ASSERT_TRUE(open.empty() || slice.end <= open.back()) << *slice.event;
      open.push_back(slice.end);
    }
  }

  void check_arrow(const std::vector<const json*>& ends) {
    ASSERT_EQ(ends.size(), 2);
    const json &start = *ends[0], &end = *ends[1];
    EXPECT_TRUE(start.at("ph") == "s" && end.at("ph") == "f" && end.at("bp") == "e") << start << end;
    EXPECT_TRUE(start.at("cat") == end.at("cat") && start.at("name") == end.at("name")) << start << end;
    EXPECT_LE(nanoseconds(start.at("ts")), nanoseconds(end.at("ts"))) << start;
    for (const json* event : ends) {
      const std::int64_t time = nanoseconds(event->at("ts"));
      const auto encloses = [&](const Slice& slice) { return slice.start <= time && time < slice.end; };
      EXPECT_TRUE(std::ranges::any_of(slices.at(thread_of(*event)), encloses)) << *event;
    }
    ++arrows[start.at("name")];
  }

  static void check_counter(const std::string& name,
                            const std::vector<std::pair<std::int64_t, double>>& values) {
    EXPECT_TRUE(name.ends_with("(GB/s)")) << name;
    EXPECT_TRUE(std::ranges::is_sorted(values, {}, [](const auto& value) { return value.first; })) << name;
    EXPECT_EQ(values.back().second, 0) << name;
  }

  json events_;
  std::set<int> thread_ids_;
  std::map<std::int64_t, std::vector<const json*>> arrows_;
};

std::vector<std::string> names_in(const std::vector<Perfetto::Slice>& slices) {
  std::set<std::string> names;
  for (const Perfetto::Slice& slice : slices) names.insert(slice.event->at("name").get<std::string>());
  return {names.begin(), names.end()};
}

class JsonTraces : public Program {
 protected:
  Perfetto traced(const std::string& arguments) {
    result_ = result(arguments + " --timing-only --trace perfetto,insight --out .");
    return Perfetto(read("perfetto.json"));
  }

  json result_;
};

TEST_F(JsonTraces, PerfettoShowsEveryTaskAndByteOfAScenario) {
  for (const std::string scenario : {"run system-tasks --set elements=65536", "run two-streams --set rows=64",
                                     "run softmax --set tokens=256 --l2 warm",
                                     "op attention 1x2x128x64 1x2x128x64 1x2x128x64 --chip 950pr"}) {
    SCOPED_TRACE(scenario);
    const Perfetto trace = traced(scenario);
    EXPECT_EQ(result_.at("tasks"), result(scenario + " --timing-only").at("tasks"));
    double l2_read = 0;
    for (const json& task : result_.at("tasks")) {
      const std::vector<Perfetto::Slice> stream = trace.on("device0", task.at("stream"));
      const auto slice =
          std::ranges::find(stream, task.at("name"), [](const auto& s) { return s.event->at("name"); });
      ASSERT_NE(slice, stream.end()) << task.at("name");
      EXPECT_NEAR(slice->start, task.at("start_us").get<double>() * 1000, 0.51);
      EXPECT_NEAR(slice->end - slice->start, task.at("duration_us").get<double>() * 1000, 1);
      l2_read += task.at("traffic").at("l2_read_bytes").get<double>();
    }
    EXPECT_GT(trace.arrows.at("flag"), 0);
    if (result_.at("streams").size() > 1) continue;
    const auto& rates = trace.counters.at("1 L2 read (GB/s)");
    double area = 0;
    for (std::size_t i = 1; i < rates.size(); ++i)
      area += rates[i - 1].second * static_cast<double>(rates[i].first - rates[i - 1].first);
    EXPECT_NEAR(area, l2_read, l2_read / 100);
  }
}

TEST_F(JsonTraces, AnArrowJoinsStreamsThatWaitForEachOther) {
  EXPECT_EQ(traced("run system-tasks --set elements=4096").arrows.at("event"), 1);
}

TEST_F(JsonTraces, AProgramIsTracedHoweverItEnds) {
  for (const auto& [mode, status, last] : {std::tuple{"well", 0, ""},
                                           {"fault", 1, "wild"},
                                           {"deadlock", 1, "handshake"},
                                           {"crash", 128 + 9, ""}}) {
    SCOPED_TRACE(mode);
    const Outcome run = ascsim(fmt::format(
        "exec {}/tests/cli/programs/traced.asc --trace perfetto,insight,vcd,msprof --out {} -- {}",
        ASCSIM_SOURCE_DIR, mode, mode));
    ASSERT_EQ(run.status, status) << run.errors;
    const Perfetto trace(read(std::string(mode) + "/perfetto.json"));
    EXPECT_TRUE(json::accept(read(std::string(mode) + "/insight.json")));
    // On each of two devices, 60 blocks of 2 tiles and 4 of 3, and two kernels of 2 cube and 4 vector blocks.
    constexpr int kTiles = 60 * 2 + 4 * 3;
    EXPECT_EQ(trace.arrows.at("flag"), 2 * 3 * kTiles);
    EXPECT_EQ(trace.arrows.at("cross-core flag"), 2 * 2 * 4);
    const std::vector<Perfetto::Slice> loads = trace.on("device1 vector", "mte2");
    ASSERT_EQ(loads.size(), kTiles);
    EXPECT_EQ(loads[0].event->at("args").at("bytes"), 1024);
    EXPECT_THAT(loads[0].event->at("args").at("source"), testing::EndsWith("traced.asc:17"));
    std::string failed;
    for (const auto& [thread, slices] : trace.slices) {
      for (const Perfetto::Slice& slice : slices) {
        if (slice.event->at("args").contains("failed")) failed += slice.event->at("name");
      }
    }
    EXPECT_EQ(failed, last);
  }
  EXPECT_EQ(
      shell(
          "cd well && for f in trace.vcd *.csv *[^t].json insight.json; do cmp $f ../crash/$f || exit; done")
          .status,
      0);
}

TEST_F(JsonTraces, InsightGetsItsOwnDialect) {
  traced("run softmax --set tokens=256");
  const std::string text = read("insight.json");
  EXPECT_LT(text.find(R"("profilingType":"op")"), text.find('['));
  const json trace = json::parse(text);
  EXPECT_EQ(trace.at("schemaVersion"), 2);
  std::map<std::string, int> order;
  std::map<std::string, std::string> phases;
  std::map<std::string, json> previous;
  std::set<std::string> pipes;
  for (const json& event : trace.at("traceEvents")) {
    if (event.at("name") == "process_sort_index") order[event.at("pid")] = event.at("args").at("sort_index");
    if (event.at("ph") == "X") {
      pipes.insert(event.at("tid").get<std::string>());
      for (const json& argument : event.at("args")) EXPECT_TRUE(argument.is_string());
    }
    if (!event.contains("id")) continue;
    phases[event.at("id")] += event.at("ph");
    // An arrow leaves at the end of the set and arrives at the end of the wait.
    for (const char* key : {"pid", "tid", "ts"})
      EXPECT_TRUE(event.at("name") != "flow" || event.at(key) == previous[event.at("id")].at(key)) << event;
    previous[event.at("id")] = event;
  }
  EXPECT_THAT(pipes, ElementsAre("CUBE", "FIXP", "MTE1", "MTE2", "MTE3", "SCALAR", "VECTOR"));
  EXPECT_EQ(order.at("core2.cubecore0"), 7);
  EXPECT_EQ(order.at("core2.veccore1"), 9);
  EXPECT_THAT(phases, AllOf(Not(testing::IsEmpty()), Each(testing::Pair(HasSubstr("core"), "BEsBEt"))));
}

TEST_F(JsonTraces, FiltersKeepWhatTheyName) {
  const std::string run = "run softmax --set tokens=256 ";
  const Perfetto all = traced(run);
  const Perfetto cores = traced(run + "--trace-cores Cube1,vector2..3");
  std::vector<std::string> processes;
  processes.reserve(cores.processes.size());
  for (const auto& [id, name] : cores.processes) processes.push_back(name);
  EXPECT_THAT(processes, ElementsAre("device0", "device0 cube1", "device0 vector2", "device0 vector3"));
  EXPECT_EQ(cores.on("cube", "mte1").size(), all.on("cube1", "mte1").size());

  const Perfetto tasks = traced(run + "--trace-tasks 'soft*'");
  EXPECT_THAT(names_in(tasks.on("", "blocks")), ElementsAre("softmax"));
  EXPECT_EQ(tasks.on("vector", "vector").size(), all.on("vector", "vector").size());
  EXPECT_EQ(result_.at("tasks").size(), 2);

  const auto overlaps = [](const Perfetto::Slice& slice) { return slice.start <= 1200 && slice.end >= 1000; };
  const auto inside = [](const Perfetto::Slice& slice) { return slice.start < 1200 && slice.end > 1000; };
  const Perfetto window = traced(run + "--trace-window '1us .. 1200 ns'");
  const std::vector<Perfetto::Slice> shown = window.on("cube", "mte2");
  EXPECT_TRUE(!shown.empty() && std::ranges::all_of(shown, overlaps));
  EXPECT_EQ(std::ranges::count_if(shown, inside), std::ranges::count_if(all.on("cube", "mte2"), inside));
  EXPECT_THAT(names_in(window.on("device0", "default")), ElementsAre("scores"));
}

TEST_F(JsonTraces, ABadFilterIsRefusedAndAnEmptyOneIsPointedOut) {
  const std::string run = "op relu 64 --trace vcd,perfetto,insight,msprof ";
  for (const auto& [filter, status, message] : {std::tuple{"--trace-cores gpu0", 2, "'gpu0' names no cores"},
                                                {"--trace-cores vector3..1", 2, "names no cores"},
                                                {"--trace-window 5us", 2, "is no window"},
                                                {"--trace-window 5us..2us", 2, "is empty"},
                                                {"--trace-window 1..2", 2, "--trace-window"},
                                                {"--trace-tasks nothing", 0, "no task matches 'nothing'"},
                                                {"--trace-cores cube", 0, "none of these cores"},
                                                {"--trace-window 1s..", 0, "no chosen task ran"}}) {
    const Outcome outcome = ascsim(run + filter);
    EXPECT_EQ(outcome.status, status) << filter;
    EXPECT_THAT(outcome.errors, HasSubstr(message));
  }
  EXPECT_TRUE(Perfetto(read("ascsim-out/perfetto.json")).slices.empty());
  EXPECT_THAT(ascsim("op relu 64 --trace-cores vector0").errors, HasSubstr("add --trace"));
}

TEST_F(JsonTraces, NamesStayText) {
  write("odd.yaml", R"(streams: {'s"]},\': {}}
tensors: {x: {shape: [64], dtype: fp32}}
tasks: [{name: '=a,"b"\{}é', op: relu, inputs: [x], output: y, stream: 's"]},\'}])");
  const Perfetto trace = traced("run odd.yaml --trace msprof");
  EXPECT_THAT(names_in(trace.on("device0", R"(s"]},\)")), ElementsAre(R"(=a,"b"\{}é)"));
  EXPECT_TRUE(json::accept(read("insight.json")));
  for (const char* table : {"op_summary.csv", "task_time.csv", "OpBasicInfo.csv"})
    EXPECT_THAT(read(table), HasSubstr(R"("'=a,""b""\{}é",)"));
}

TEST_F(JsonTraces, NoRoomForTheTraceIsAnErrorAndLeavesNoFile) {
  const Outcome full =
      shell("trap '' XFSZ; ulimit -f 64; ascsim run softmax --timing-only --trace perfetto --out o");
  EXPECT_EQ(full.status, 2);
  EXPECT_THAT(full.errors, HasSubstr("cannot keep the trace here"));
  EXPECT_EQ(shell("ls -A o").output, "");
}

}  // namespace
}  // namespace ascsim

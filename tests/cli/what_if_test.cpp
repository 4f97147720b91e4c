#include <fmt/format.h>

#include "tests/cli/program.h"

namespace ascsim {
namespace {

using nlohmann::json;
using testing::HasSubstr;

using Compare = Program;

TEST_F(Compare, ChangesOfThePartsSumToThatOfTheTotal) {
  ascsim("run two-streams --timing-only --out a");
  ascsim("run two-streams --timing-only --set hbm.bandwidth=3TB/s --json | sed 's/$/\\r/' >b.json");
  const json comparison = result("compare a b.json");
  EXPECT_EQ(comparison.at("change_us"), json::parse(read("b.json")).at("total_us").get<double>() -
                                            json::parse(read("a/result.json")).at("total_us").get<double>());
  double sum = 0;
  for (const json& part : comparison.at("parts")) sum += part.at("change_us").get<double>();
  EXPECT_NEAR(sum, comparison.at("change_us"), 1e-6);
  EXPECT_EQ(comparison.at("parts").at(0).at("name"), "hbm");
  ASSERT_EQ(comparison.at("chip_parameters").size(), 1);
  EXPECT_EQ(comparison.at("chip_parameters").at(0).at("b"), "3 TB/s");
  EXPECT_THAT(ascsim("compare a a").output, HasSubstr("No task changed.\n\nA and B take the same time"));
}

TEST_F(Compare, ReadsUtf16AndMarksEstimates) {
  ascsim("op relu 64 --chip ascend960 --json >a.json");
  shell(R"((printf '\377\376'; iconv -t UTF-16LE a.json) >b.json)");
  EXPECT_THAT(
      ascsim("compare a.json b.json").output,
      testing::AllOf(HasSubstr("take the same time"), HasSubstr("Times on the ascend960 are estimates")));
}

TEST_F(Compare, RefusesWhatIsNoResult) {
  ascsim("sweep --vary n=64,128 --out all -- op relu {n}");
  shell("cp -r all/point-1 a; head -c 300 a/result.json >cut; printf '%09999d' 0 | tr 0 [ >deep; : >empty");
  write("later", R"({"format": 2, "tasks": [{"name": 7}]})");
  write("other", R"({"traceEvents": []})");
  write("odd", R"({"format": 1, "total_us": "soon", "tasks": []})");
  for (const auto& [name, cause] :
       std::vector<std::pair<std::string, std::string>>{{"", "two results"},
                                                        {"none", "No such file"},
                                                        {"all", "such as 'all/point-1'"},
                                                        {"all/sweep.csv", "not JSON"},
                                                        {"cut", "cut short"},
                                                        {"empty", "not JSON"},
                                                        {"deep", "nested"},
                                                        {"later", "format 1, not 2"},
                                                        {"other", "not a result"},
                                                        {"odd", "not a result"}}) {
    const Outcome outcome = ascsim("compare a " + name);
    EXPECT_EQ(outcome.status, 2) << name;
    EXPECT_THAT(outcome.errors, testing::AllOf(HasSubstr(name), HasSubstr(cause)));
  }
}

using Sensitivity = Program;

TEST_F(Sensitivity, EachFigureIsThatOfARealRunAndTheLargestComesFirst) {
  const std::string op = "op add 2048x2048 2048x2048 --timing-only --set hbm.latency=100ns";
  const json ranking = result(op + " --sensitivity --out all").at("sensitivity");
  EXPECT_EQ(json::parse(read("all/result.json")).at("sensitivity"), ranking);
  ASSERT_GT(ranking.size(), 100);
  const json& first = ranking.at(0);
  EXPECT_EQ(first.at("key"), "hbm.bandwidth");
  for (const char* side : {"lower", "higher"}) {
    const std::string value = first.at(side).at("value");
    EXPECT_EQ(first.at(side).at("total_us"), time_of(fmt::format("{} --set 'hbm.bandwidth={}'", op, value)));
  }
  std::map<std::string, json> by_key;
  for (const json& entry : ranking) by_key[entry.at("key")] = entry;
  EXPECT_EQ(by_key.at("cube.macs_fp16").at("effect"), 0);
  EXPECT_EQ(by_key.at("cores.vector").at("assumed"), false);
  EXPECT_EQ(by_key.at("hbm.latency").at("assumed"), true);
  EXPECT_EQ(by_key.at("hbm.latency").at("higher").at("value"), "200 ns");
}

TEST_F(Sensitivity, TakesOriginsFromTheScenariosChipAndSaysWhyAValueFails) {
  write("chip.yaml", "extends: 910b\ndma: {load_latency: [300 ns, measured]}\n");
  write("s.yaml", "extends: relu-tiles\nchip: chip.yaml\ndevice_limit: {vector: 32}\n");
  const Outcome outcome = ascsim("run s.yaml --timing-only --sensitivity-of dma.load_latency,cores.vector");
  EXPECT_THAT(outcome.output,
              testing::ContainsRegex("dma.load_latency +300 ns +-[0-9.]+% +\\+[0-9.]+% +measured\n"));
  EXPECT_THAT(outcome.output, HasSubstr("The work fails at cores.vector=24;"));
  EXPECT_THAT(ascsim("run s.yaml --sensitivity-of hmb").errors, HasSubstr("unknown numeric chip key 'hmb'"));
}

TEST_F(Sensitivity, ProgramSpeaksOnceAndItsOwnRunComesLast) {
  ASSERT_EQ(ascsim("cc " ASCSIM_SOURCE_DIR "/workloads/examples/command_line/add.asc -o add").status, 0);
  write("run.sh", "mkdir lock || exit 3\n./add | tee verdict; rmdir lock\n");
  const Outcome outcome = ascsim("exec run.sh --sensitivity-of launch --out all");
  EXPECT_EQ(outcome.status, 0);
  EXPECT_EQ(outcome.output + read("verdict"), "PASS\nPASS\n");
  EXPECT_THAT(outcome.errors, HasSubstr("launch.per_block"));
  const json ranking = json::parse(read("all/result.json")).at("sensitivity");
  const json& higher = ranking.at(0).at("higher");
  ascsim("exec ./add --out one --set '" + ranking.at(0).at("key").get<std::string>() + "=" +
         higher.at("value").get<std::string>() + "'");
  EXPECT_EQ(higher.at("total_us"), json::parse(read("one/result.json")).at("total_us"));

  write("reads.sh", "read -r word && ./add; true\n");
  EXPECT_THAT(shell("echo go | ascsim exec reads.sh --sensitivity-of launch").errors,
              HasSubstr("--sensitivity has no ranking"));
}

}  // namespace
}  // namespace ascsim

#include <fmt/format.h>
#include <gmock/gmock.h>
#include <unistd.h>

#include <fstream>
#include <random>

#include "tests/refusal.h"
#include "workloads/sweep/range.h"
#include "workloads/sweep/study.h"

namespace ascsim {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

TEST(Range, GivesTheValuesOneWouldWriteOut) {
  for (const auto& [typed, values] : std::vector<std::pair<std::string, std::string>>{
           {"1..4", "1 2 3 4"},
           {" 1 .. 10 : 4 , 48", "1 5 9 48"},
           {"7..7", "7"},
           {"1..-1", "1 0 -1"},
           {"8..2:3", "8 5 2"},
           {"64..1000*2", "64 128 256 512"},
           {"1000..1*10", "1000 100 10 1"},
           {"1..6*1.3", "1 2 3 4 5 6"},
           {"549755813888..1099511627775*2", "549755813888"},
           {"1e3..3e3:1e3", "1000 2000 3000"},
           {"0.1..0.3:0.1", "0.1 0.2 0.3"},
           {"-0.3..0.1:0.1", "-0.3 -0.2 -0.1 0 0.1"},
           {"512KiB..2MiB*2", "512KiB 1MiB 2MiB"},
           {"0..64KiB:32KiB", "0B 32KiB 64KiB"},
           {"0.5 TB/s..1.5 TB/s:500 GB/s", "500GB/s 1TB/s 1.5TB/s"},
           {"1GHz..3ghz", "1GHz 2GHz 3GHz"},
           {"100ns..300ns:0.1us", "100ns 200ns 300ns"},
           {"1cy..2cy", "1cycle 2cycles"},
           {"910b,../a.yaml,2024/../b.yaml,1.6TB/s", "910b ../a.yaml 2024/../b.yaml 1.6TB/s"}}) {
    EXPECT_EQ(fmt::to_string(fmt::join(parse_values(typed), " ")), values) << typed;
  }
  EXPECT_EQ(parse_values("1..100000").size(), kMostSweepPoints);
}

TEST(Range, RefusesWhatIsAmbiguousEndlessOrTooLarge) {
  for (const auto& [typed, cause] :
       std::vector<std::pair<std::string, std::string>>{{"1..", "missing"},
                                                        {"1...5", "dots"},
                                                        {"1..5:0", "never"},
                                                        {"1..5:-1", "never"},
                                                        {"1..8*1", "above 1"},
                                                        {"0..8*2", "above 0"},
                                                        {"0.5..2", "needs a step"},
                                                        {"512KiB..2MiB", "needs a step"},
                                                        {"64..256KiB:32KiB", "both ends"},
                                                        {"64KiB..256KiB:32", "step a unit"},
                                                        {"64KB..256KB*2", "ambiguous"},
                                                        {"1,024", "ambiguous"},
                                                        {"1..100001", "more than 100000"},
                                                        {"1..60000,1..60000", "more than 100000"},
                                                        {"1..2:1e-300", "more than 100000"},
                                                        {"1..2*1.000000000001", "more than 100000"},
                                                        {"1..9223372036854775807*2", "too large"},
                                                        {"1TiB..1e305TiB*2", "too large"},
                                                        {"1..1e999", "not a number"}}) {
    EXPECT_THAT(refusal_of([&list = typed] { parse_values(list); }), HasSubstr(cause)) << typed;
  }
}

TEST(Range, MatchesAPlainLoop) {
  std::mt19937_64 random(910);
  for (int trial = 0; trial < 300; ++trial) {
    const std::int64_t first = 1 + random() % 1000, last = first + random() % (1ULL << random() % 44);
    const std::int64_t step = 1 + (last - first) / (1 + random() % 50), factor = 2 + random() % 9;
    std::vector<std::string> stepped, multiplied;
    for (std::int64_t value = first; value <= last; value += step) stepped.push_back(std::to_string(value));
    for (std::int64_t value = first; value <= last; value *= factor)
      multiplied.push_back(std::to_string(value));
    EXPECT_EQ(expand_range(fmt::format("{}..{}:{}", first, last, step)), stepped);
    EXPECT_EQ(expand_range(fmt::format("{}..{}*{}", first, last, factor)), multiplied);
  }
}

TEST(Range, AnyTextGivesValuesOrARefusal) {
  const std::vector<std::string> pieces{"..", "..", ":",  "*",    ",",   "0",   "1",  "7",
                                        ".",  "-",  "e9", "e308", "KiB", "GHz", "/s", " "};
  std::mt19937 random(910);
  for (int trial = 0; trial < 3000; ++trial) {
    std::string text = "2";
    for (auto left = random() % 8; left > 0; --left) text += pieces[random() % pieces.size()];
    refusal_of([&] {
      EXPECT_THAT(parse_values(text).size(), testing::AllOf(testing::Ge(1), testing::Le(kMostSweepPoints)))
          << text;
    });
  }
}

TEST(Grid, NumbersAreInBaseUnitsAndAChipIsNone) {
  const Grid grid = parse_grid({"chip=910b", "ub.size=2KiB", "hbm.bandwidth=1.5TB/s", "mode=fast", "n=-3"});
  EXPECT_THAT(grid.numbers(0), ElementsAre(std::nullopt, 2048, 1.5e12, std::nullopt, -3));
}

Study study_of(const std::string& text) {
  const std::string path = fmt::format("{}ascsim-study-{}.yaml", testing::TempDir(), getpid());
  std::ofstream(path) << text;
  const std::unique_ptr<const char, int (*)(const char*)> removal(path.c_str(), std::remove);
  return load_study(path);
}

TEST(Study, TakesListsRangesAndQuotedWords) {
  const Study study = study_of(
      "Command: ascsim op relu {n} --set 'a=b c'\nvary: {n: [1..2, 8], tile: 64..128:64}\nsbatch: -p "
      "cpu\njobs: 3");
  EXPECT_THAT(study.command, ElementsAre("op", "relu", "{n}", "--set", "a=b c"));
  EXPECT_EQ(study.grid.size(), 6);
  EXPECT_THAT(study.grid.options(5), ElementsAre("--set=n=8", "--set=tile=128"));
  EXPECT_THAT(study.sbatch, ElementsAre("-p", "cpu"));
  EXPECT_EQ(study.jobs, 3);
}

TEST(Study, MistakesNameTheirLine) {
  for (const auto& [rest, message] : std::vector<std::pair<std::string, std::string>>{
           {"", ":1: a sweep file needs 'vary'"},
           {"varry: {n: 1}", ":2: unknown key 'varry'; did you mean 'vary'?"},
           {"vary:\n  n: 1..8:0", ":3: n: range '1..8:0': the step never"},
           {"vary:\n  n: []", ":3: 'n' has no values"},
           {"vary:\n  hbm: {bandwidth: 1}", ":3: 'hbm' needs a list or a range"},
           {"vary:\n  a: 1..1000\n  b: 1..1000\n  c: 1..1000", ":4: the sweep has more than 100000 points"},
           {"vary: {n: 1}\njobs: 0", ":3: jobs must be"},
           {"format: 2\nnovelty: 1", ":2: this version of ascsim reads format 1"},
           {"tasks: []", "to sweep a scenario"}}) {
    EXPECT_THAT(refusal_of([&text = rest] { study_of("command: op relu 64\n" + text); }), HasSubstr(message));
  }
}

}  // namespace
}  // namespace ascsim

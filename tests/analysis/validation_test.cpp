#include <fmt/format.h>
#include <gmock/gmock.h>

#include <nlohmann/json.hpp>
#include <sstream>

#include "analysis/validation/validation_views.h"

namespace ascsim {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

constexpr double kTiny = 1e-12;

Measurement kernel(const std::string& family, double measured, double predicted,
                   const std::string& chip = "old") {
  return {.kind = Measurement::Kind::kernel,
          .id = fmt::format("{}-{}", family, measured),
          .family = family,
          .chip = chip,
          .arch = chip == "new" ? 2 : 1,
          .measured = measured,
          .predicted = predicted};
}

Measurement library(double measured, double predicted, double roofline) {
  return {.id = fmt::format("set-{}", measured),
          .family = "Add",
          .set = "set",
          .chip = "old",
          .measured = measured,
          .roofline = roofline,
          .predicted = predicted};
}

std::string view(void (*write)(std::ostream&, const Validation&), const std::vector<Measurement>& rows) {
  std::ostringstream out;
  write(out, Validation(rows));
  return out.str();
}

TEST(Validation, LargeFamilyDoesNotHideASmallOne) {
  std::vector rows{kernel("large", 100, 101),          kernel("large", 200, 198),
                   kernel("large", 300, 312, "older"), kernel("small", 10, 13),
                   kernel("small", 20, 21, "new"),     kernel("small", 40, 400)};
  rows.back().scored = false;
  const Validation validation(rows);
  ASSERT_EQ(validation.generations.size(), 2);
  EXPECT_NEAR(validation.generations[0].mean, ((0.01 + 0.01 + 0.04) / 3 + 0.3) / 2, kTiny);
  EXPECT_THAT(validation.generations[0].chips, ElementsAre("old", "older"));
  EXPECT_EQ(validation.generations[0].families.front().first, "small");
  EXPECT_NEAR(validation.generations[1].mean, 0.05, kTiny);

  EXPECT_THAT(exceeded_limits(validation, {.mean = 0.17, .family_mean = 0.31}), IsEmpty());
  EXPECT_THAT(exceeded_limits(validation, {.mean = 0.15}),
              ElementsAre(HasSubstr("kernels on old, older is 16.00%")));
  EXPECT_THAT(exceeded_limits(validation, {.family_mean = 0.29}), ElementsAre(HasSubstr("'small'")));
}

TEST(Validation, HalfTheBandwidthIsTwiceTheTime) {
  Measurement row = kernel("read", 100, 50);
  row.unit.is_rate = true;
  EXPECT_NEAR(error_of(row), 1, kTiny);
}

TEST(Validation, OrderCountsDistinctPairsOfOneFamilyChipAndUnit) {
  // 100 and 110 are too close; 200 is predicted between them; a tie is no order.
  std::vector rows{
      kernel("a", 100, 1), kernel("a", 110, 3), kernel("a", 200, 2), kernel("a", 900, 0.1, "new"),
      kernel("b", 1, 7),   kernel("b", 2, 7),   kernel("b", 50, 1)};
  rows.back().unit.base = "ticks";
  const Validation validation(rows);
  EXPECT_EQ(validation.order.pairs, 3);
  EXPECT_EQ(validation.order.agreeing, 1);
  EXPECT_THAT(validation.order.misordered,
              ElementsAre(std::pair(&rows[1], &rows[2]), std::pair(&rows[4], &rows[5])));
  EXPECT_THAT(exceeded_limits(validation, {.order = 0.5}), ElementsAre(HasSubstr("33.33% of pairs")));
}

TEST(Validation, SlowRowsCountInTheMedianButNotInTheMeans) {
  const std::vector rows{library(100, 110, 80), library(200, 140, 100), library(400, 40, 100)};
  const auto json = nlohmann::json::parse(view(write_validation_json, rows));
  EXPECT_NEAR(json["operators"]["median"], 0.3, kTiny);
  EXPECT_NEAR(json["operators"]["mean"], (0.1 + 0.3) / 2, kTiny);
  EXPECT_NEAR(json["roofline"]["median"], 0.5, kTiny);
  EXPECT_NEAR(json["roofline"]["mean"], (0.2 + 0.5) / 2, kTiny);
  EXPECT_NEAR(json["sets"][0]["worst"], 0.9, kTiny);
  EXPECT_NEAR(json["sets"][0]["bias"], (0.1 - 0.3 - 0.9) / 3, kTiny);
  EXPECT_EQ(json["slow_rows"], nlohmann::json::array({"set-400"}));
}

TEST(Validation, NamesStayText) {
  std::vector rows{kernel("a", 1, 2, "<b>&")};
  rows[0].id = "=cmd()</title>\xff";
  EXPECT_THAT(view(write_validation_plot, rows),
              AllOf(HasSubstr("=cmd()&#60;/title&#62;"), Not(HasSubstr("<b>")), Not(HasSubstr("\xff"))));
  EXPECT_THAT(view(write_validation_csv, rows), HasSubstr("\n'=cmd()"));
  EXPECT_EQ(nlohmann::json::parse(view(write_validation_json, rows))["rows"][0]["id"],
            "=cmd()</title>\uFFFD");
}

TEST(Validation, PlotPutsAnExactRowOnTheDiagonal) {
  // Both axes run from 1 to 100 over 400 pixels, starting at (80, 444).
  EXPECT_THAT(view(write_validation_plot, {kernel("a", 10, 10), kernel("a", 1, 10)}),
              AllOf(HasSubstr("cx='280.0' cy='244.0'"), HasSubstr("cx='80.0' cy='244.0'")));
}

}  // namespace
}  // namespace ascsim

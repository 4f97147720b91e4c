// Every kernel against its reference. Trial::run fails the test on a wrong value or a finding.
#include <gtest/gtest.h>

#include <limits>

#include "tests/workloads/operator_trial.h"

namespace ascsim::testing {
namespace {

constexpr float kInfinity = std::numeric_limits<float>::infinity();

// A shape of up to `rank` axes and at most `most` elements.
Shape random_shape(Dice& dice, std::int64_t rank, std::int64_t most) {
  Shape shape;
  for (std::int64_t left = dice.between(1, rank); left > 0; --left) {
    const std::int64_t size = dice.size(most);
    shape.insert(shape.begin() + dice.between(0, std::ssize(shape)), size);
    most /= size;
  }
  return shape;
}

template <typename Complete>
void run_random_trials(const std::string& op, int count, Complete complete) {
  Dice dice(910);
  for (int i = 0; i < count && !::testing::Test::HasFailure(); ++i) {
    Trial trial = dice.trial(op);
    complete(trial, dice);
    trial.run();
  }
}

TEST(OperatorValues, ElementwiseOnRandomShapesTypesChipsAndLimits) {
  for (const char* op : {"add", "relu"}) {
    run_random_trials(op, 60, [](Trial& trial, Dice& dice) {
      trial.shapes.assign(find_operator(trial.op)->inputs.size(), random_shape(dice, 3, 100000));
      trial.attributes = {{"tile", dice.flip() ? 0 : dice.between(5, 160)},
                          {"buffers", dice.between(1, 4)},
                          {"bypass_l2", dice.flip()}};
    });
  }
}

TEST(OperatorValues, SoftmaxOnRandomShapesTypesChipsAndLimits) {
  run_random_trials("softmax", 200, [](Trial& trial, Dice& dice) {
    trial.shapes = {random_shape(dice, 3, 100000)};
    const auto rank = std::ssize(trial.shapes[0]);
    trial.attributes = {{"dim", dice.between(-rank, rank - 1)}};
    trial.range = dice.pick<float>({0.1F, 4, 200});
  });
}

TEST(OperatorValues, MatmulOnRandomShapesTypesChipsAndLimits) {
  run_random_trials("matmul", 150, [](Trial& trial, Dice& dice) {
    const std::int64_t k = dice.size(1200);
    trial.shapes = {{dice.size(400), k}, {k, dice.size(400)}};
    trial.attributes = {{"trans_a", dice.flip()}, {"trans_b", dice.flip()}};
  });
}

TEST(OperatorValues, SumsOnRandomShapesTypesAndChips) {
  for (const char* op : {"sequence_sum", "linked_sum"}) {
    run_random_trials(op, 20, [](Trial& trial, Dice& dice) {
      trial.shapes = {random_shape(dice, 2, 5000)};
      if (trial.op == "linked_sum")
        trial.attributes = {{"shuffle", dice.flip()}, {"seed", dice.between(0, 99)}};
    });
  }
}

TEST(OperatorValues, ConcatOnRandomShapesTypesChipsAndLimits) {
  run_random_trials("concat", 250, [](Trial& trial, Dice& dice) {
    const std::int64_t inputs = dice.size(40);
    Shape shape = random_shape(dice, 3, 50000 / inputs);
    const std::int64_t axis = dice.between(0, std::ssize(shape) - 1);
    const std::int64_t longest = shape[axis] + 2;
    const bool same = dice.flip();
    for (std::int64_t i = 0; i < inputs; ++i) {
      trial.shapes.push_back(shape);
      if (!same) shape[axis] = dice.between(0, longest);
    }
    trial.attributes = {{"dim", axis}};
  });
}

TEST(OperatorValues, ConcatInEveryTemplate) {
  const auto key_of = [](DType dtype, const std::vector<Shape>& shapes, int limit) {
    return figure(Trial{"concat", shapes, dtype, {{"dim", 1}}, "950pr", {}, limit}.run(), "tilingKey");
  };
  EXPECT_EQ(key_of(DType::fp32, {{2000, 32}, {2000, 32}}, 4), 12114);
  EXPECT_EQ(key_of(DType::fp32, {{3000, 31}, {3000, 31}}, 4), 12314);
  EXPECT_EQ(key_of(DType::int8, {{9000, 3}, {9000, 4}}, 1), 12221);
  EXPECT_EQ(key_of(DType::fp32, {{1, 8224}, {1, 8223}, {1, 3223}}, 64), 2224);
  EXPECT_EQ(key_of(DType::fp32, {{400, 256}, {400, 256}}, 4), 20001);
  EXPECT_EQ(key_of(DType::fp32, {{1, 150001}, {1, 450003}}, 4), 20002);
  // The SIMT template would be chosen here, and the general one stands in.
  EXPECT_EQ(key_of(DType::fp32, {{16, 9}, {16, 11}, {16, 9}}, 4), 12224);
}

TEST(OperatorValues, ConcatOfThousandsOfInputs) {
  Trial trial{"concat", {}, DType::fp16, {{"dim", 1}}};
  for (std::int64_t i = 0; i < 2000; ++i) trial.shapes.push_back({5, 1 + i % 3});
  EXPECT_EQ(figure(trial.run(), "catDim1"), 3999);
}

TEST(OperatorValues, EmptyTensorsTakeOneBlock) {
  for (const Trial& trial : std::vector<Trial>{{"add", {{0, 5}, {0, 5}}},
                                               {"relu", {{0}}},
                                               {"softmax", {{3, 0}}},
                                               {"softmax", {{0, 3}}},
                                               {"matmul", {{0, 4}, {4, 5}}},
                                               {"matmul", {{3, 4}, {4, 0}}},
                                               {"matmul", {{3, 0}, {0, 5}}},
                                               {"matmul", {{3, 0}, {0, 5}}, DType::bf16},
                                               {"sequence_sum", {{0}}},
                                               {"linked_sum", {{0}}},
                                               {"concat", {{0, 2}, {0, 2}}},
                                               {"concat", {{2, 0}, {3, 0}}}}) {
    EXPECT_EQ(trial.run().blocks, 1) << trial.text();
  }
}

TEST(OperatorValues, MatmulWithPitchesBeyondSixteenBits) {
  Trial{"matmul", {{3, 70000}, {70000, 5}}, DType::fp16, {{"trans_b", true}}}.run();
  Trial{"matmul", {{2, 20}, {20, 70000}}}.run();
  Trial{"matmul", {{70000, 20}, {20, 2}}, DType::bf16, {{"trans_a", true}}, "ascend960"}.run();
}

TEST(OperatorValues, SoftmaxOfLanesLongerThanUbTakesTwoPasses) {
  EXPECT_EQ(figure(Trial{"softmax", {{2, 200001}}, DType::fp32}.run(), "passes"), 2);
  EXPECT_EQ(figure(Trial{"softmax", {{5001, 70}}, DType::bf16, {{"dim", 0}}}.run(), "passes"), 2);
}

TEST(OperatorValues, SoftmaxGivesMaskedElementsNoWeight) {
  std::vector<float> row(40000, -kInfinity);
  row[30000] = row[39999] = -1000;
  Trial{.op = "softmax", .shapes = {{40000}}, .dtype = DType::fp32, .data = {row}}.run();
  Trial{.op = "softmax", .shapes = {{2, 2}}, .data = {{-kInfinity, 1, -kInfinity, -kInfinity}}}.run();
}

TEST(OperatorValues, OverflowAndNaNPassThrough) {
  const std::vector<float> edge{60000, -60000, kInfinity, std::numeric_limits<float>::quiet_NaN(), 3e38F};
  for (const DType dtype : {DType::fp16, DType::bf16, DType::fp32}) {
    Trial{.op = "add", .shapes = {{5}, {5}}, .dtype = dtype, .data = {edge, edge}}.run();
    Trial{.op = "relu", .shapes = {{5}}, .dtype = dtype, .data = {edge}}.run();
    Trial{.op = "softmax", .shapes = {{5}}, .dtype = dtype, .data = {edge}}.run();
  }
  Trial{.op = "matmul", .shapes = {{5, 1}, {1, 5}}, .data = {edge, edge}}.run();
}

TEST(OperatorValues, SkippingValuesChangesNoCycle) {
  for (Trial trial : std::vector<Trial>{{"add", {{70001}, {70001}}, DType::bf16},
                                        {"softmax", {{100, 300}}},
                                        {"softmax", {{1, 50000}}},
                                        {"softmax", {{300, 100}}, DType::fp32, {{"dim", 0}}},
                                        {"matmul", {{200, 300}, {300, 100}}},
                                        {"linked_sum", {{3000}}, DType::fp32},
                                        {"concat", {{9000, 3}, {9000, 5}}, DType::fp32, {{"dim", 1}}}}) {
    const Time with_values = trial.run().duration();
    trial.values = false;
    EXPECT_EQ(trial.run().duration().count(), with_values.count()) << trial.text();
  }
}

}  // namespace
}  // namespace ascsim::testing

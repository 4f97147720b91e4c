// Printing, and the high-level vector functions against plain references.
#include <algorithm>
#include <cmath>
#include <numeric>
#include <random>

#include "tests/runtime/acl_fixture.h"
#include "tests/runtime/advanced_kernel.h"
#include "tiling/tiling_api.h"

// Last, because it renames printf.
#include "kernel_operator.h"

namespace ascsim {
namespace {

using namespace AscendC;
using testing::ElementsAre;
using testing::HasSubstr;
using Values = std::vector<double>;
using Floats = LocalTensor<float>;
using Temporary = LocalTensor<uint8_t>;

// Kernels here have no TPipe, so a function has only the temporary buffer that the host's call sized.
class AdvancedTest : public AclTest {
 protected:
  void on_core(const std::function<void()>& body) {
    next_ = 0;
    EXPECT_OK(run(first, body));
    aclrtSynchronizeStream(first);
  }
  void cleanly(const std::function<void()>& body) {
    on_core(body);
    for (const Finding& finding : record.findings) ADD_FAILURE() << finding.message;
  }

  template <typename T = float>
  LocalTensor<T> room(std::size_t count) {
    const LocalTensor<T> tensor(TPosition::VECCALC, next_, count);
    next_ += round_up(static_cast<Bytes>(count * sizeof(T)), 32);
    return tensor;
  }
  template <typename T = float>
  LocalTensor<T> holding(const Values& values) {
    const LocalTensor<T> tensor = room<T>(values.size());
    for (std::size_t i = 0; i < values.size(); ++i) tensor.SetValue(i, values[i]);
    return tensor;
  }
  // Half holds each of them.
  Values random(std::size_t count, double low, double high) {
    Values values(count);
    for (double& value : values)
      value = half(low + (high - low) * (static_cast<double>(generator_()) / 0x1p32));
    return values;
  }
  template <typename T>
  static void expect_near(const LocalTensor<T>& tensor, const std::function<double(int)>& reference,
                          int count, double relative, double absolute = 0) {
    for (int i = 0; i < count; ++i) {
      const double actual = tensor.GetValue(i);
      const double expected = reference(i);
      if (actual == expected || (std::isnan(actual) && std::isnan(expected))) continue;
      ASSERT_NEAR(actual, expected, relative * std::abs(expected) + absolute) << "element " << i;
    }
  }

  uint32_t most = 0, least = 0;

 private:
  uint32_t next_ = 0;
  std::mt19937 generator_{910};
};

double sum_over(int count, const std::function<double(int)>& term) {
  double sum = 0;
  for (int i = 0; i < count; ++i) sum += term(i);
  return sum;
}

TEST_F(AdvancedTest, PrintsTypedArgumentsAndFailsAnAssertionAtItsLine) {
  int line = 0;
  testing::internal::CaptureStdout();
  on_core([&] { print_and_fail(line); });
  printf("host %d\n", 3);
  const std::string output = testing::internal::GetCapturedStdout();
  EXPECT_THAT(output, testing::StartsWith(
                          "[AIV Block 0/1] -1099511627776 7 ff 1.50 text|[AIV Block 0/1] 100%\n[ASSERT] "));
  EXPECT_THAT(output, testing::EndsWith("Assertion `GetBlockIdx() == 1' block 0\nhost 3\n"));
  ASSERT_THAT(finding_kinds(), ElementsAre("assertion"));
  EXPECT_EQ(record.findings[0].locations.at(0).line, line);
}

TEST_F(AdvancedTest, DumpsInTheDocumentedFormat) {
  testing::internal::CaptureStdout();
  cleanly([&] {
    const auto x = holding<half>({1, 2.5, -3});
    const uint32_t shape[] = {2, 2};
    DumpTensor(x, 4, 3, ShapeInfo(2, shape));
    DumpAccChkPoint(holding<int32_t>({7, 8, 9}), 5, 1, 2);
  });
  EXPECT_EQ(testing::internal::GetCapturedStdout(),
            "DumpTensor: desc=4, addr=0x0, data_type=float16, position=UB, dump_size=3\n"
            "shape is [2, 2], dumpSize is 3, data is not enough.\n[[1.000000,2.500000],\n[-3.000000,-]]\n"
            "DumpTensor: desc=5, addr=0x24, data_type=int32, position=UB, dump_size=2\n[8, 9]\n");
}

TEST_F(AdvancedTest, RefusesToDumpSkippedValues) {
  start({.chip = test_chip(), .values = false});
  on_core([&] {
    const Floats x = room(8);
    Duplicate(x, 1, 8);
    DumpTensor(x, 0, 8);
  });
  ASSERT_EQ(record.findings.size(), 1);
  EXPECT_THAT(record.findings[0].message, HasSubstr("DumpTensor prints values that --timing-only skipped"));
}

TEST_F(AdvancedTest, AFaultInsideAFunctionNamesTheKernelsLine) {
  int line = 0;
  on_core([&] {
    const TPipe pipe;
    sigmoid_beyond_ub(line);
  });
  ASSERT_THAT(finding_kinds(), ElementsAre("out-of-bounds"));
  EXPECT_EQ(record.findings[0].locations.at(0).line, line);
}

TEST_F(AdvancedTest, TooLittleTemporaryMemoryIsAFault) {
  on_core([&] { Erf(room(64), room(64), room<uint8_t>(32)); });
  ASSERT_EQ(record.findings.size(), 1);
  EXPECT_THAT(record.findings[0].message, HasSubstr("Erf needs"));
}

struct Unary {
  const char* name;
  void (*run)(const Floats&, const Floats&, const Temporary&, int64_t);
  bool (*size)(const TensorShape&, uint32_t, bool, uint32_t&, uint32_t&);
  double (*reference)(double);
  double low, high, absolute = 0;
};
#define UNARY(Name) #Name, Name<float>, Get##Name##MaxMinTmpSize

TEST_F(AdvancedTest, ElementaryFunctionsMatchTheCLibrary) {
  const Unary functions[] = {
      {UNARY(Sin), std::sin, -65504, 65504, 3e-7},
      {UNARY(Cos), std::cos, -65504, 65504, 3e-7},
      {UNARY(Tan), std::tan, -9, 9},
      {UNARY(Asin), std::asin, -1, 1},
      {UNARY(Acos), std::acos, -1, 1},
      {UNARY(Atan), std::atan, -9, 9},
      {UNARY(Sinh), std::sinh, -9, 9},
      {UNARY(Cosh), std::cosh, -89, 89},
      {UNARY(Tanh), std::tanh, -12, 12, 2e-7},
      {UNARY(Asinh), std::asinh, -9, 9},
      {UNARY(Acosh), std::acosh, 1, 9},
      {UNARY(Atanh), std::atanh, -1, 1},
      {UNARY(Erf), std::erf, -5, 5},
      {UNARY(Erfc), std::erfc, -3, 5},
      {UNARY(Floor), std::floor, -900, 900},
      {UNARY(Ceil), std::ceil, -900, 900},
      {UNARY(Trunc), std::trunc, -900, 900},
      {UNARY(Round), std::rint, -900, 900},
      {UNARY(Log), std::log, 0, 9},
      {UNARY(Log2), std::log2, 0, 9},
      {UNARY(Log10), std::log10, 0, 9},
      {UNARY(Frac), [](double x) { return x - std::trunc(x); }, -9, 9},
      {UNARY(Sign), [](double x) { return x == 0 ? 0 : std::copysign(1.0, x); }, -1e-6, 1e-6},
      {UNARY(Sigmoid), [](double x) { return 1 / (1 + std::exp(-x)); }, -80, 80},
      {UNARY(Silu), [](double x) { return x / (1 + std::exp(-x)); }, -20, 20}};
  constexpr int kCount = 333;
  for (const Unary& function : functions) {
    SCOPED_TRACE(function.name);
    function.size(TensorShape({kCount}), 4, false, most, least);
    Values x = random(kCount + 1, function.low, function.high);
    x[0] = function.low;
    x[1] = function.high;
    x[2] = (function.low + function.high) / 2;
    for (const bool in_place : {false, true}) {
      cleanly([&] {
        const Floats source = holding(x);
        const Floats y = in_place ? source : holding(x);
        function.run(y, source, room<uint8_t>(in_place ? least : most), kCount);
        expect_near(
            y, [&](int i) { return i < kCount ? function.reference(static_cast<float>(x[i])) : x[i]; },
            kCount + 1, 3e-6, function.absolute);
      });
    }
  }
}

TEST_F(AdvancedTest, ActivationsAndFunctionsOfTwoSources) {
  constexpr int kCount = 200;
  const Values a = random(kCount, -4, 4);
  const Values b = random(kCount, 1, 3);
  const auto gelu = [](double x) {
    return x / 2 * (1 + std::tanh(std::sqrt(2 / M_PI) * (x + 0.044715 * x * x * x)));
  };
  cleanly([&] {
    const TPipe pipe;
    TBuf<> taken;
    GetTPipePtr()->InitBuffer(taken, 16384);
    const auto x = holding<half>(a);
    const auto w = holding<half>(b);
    const auto y = room<half>(kCount);
    Gelu<half, true>(y, x, kCount);
    expect_near(y, [&](int i) { return gelu(a[i]); }, kCount, 6e-4, 1e-7);
    FasterGeluV2(y, x, kCount);
    expect_near(y, [&](int i) { return gelu(a[i]); }, kCount, 0, 0.03);
    GeGLU(y, w, x);
    expect_near(y, [&](int i) { return b[i] * gelu(a[i]); }, kCount, 6e-4, 1e-7);
    SwiGLU(y, w, x, 2);
    expect_near(y, [&](int i) { return b[i] * a[i] / (1 + std::exp(-2 * a[i])); }, kCount, 6e-4);
    Fmod(y, x, w);
    expect_near(y, [&](int i) { return std::fmod(a[i], b[i]); }, kCount, 6e-4);
    Exp<half, 12>(y, x, kCount);
    expect_near(y, [&](int i) { return std::exp(a[i]); }, kCount, 6e-4);
    Clamp(y, x, -1, 2, kCount);
    expect_near(y, [&](int i) { return std::clamp(a[i], -1.0, 2.0); }, kCount, 0);

    const Values bases{-2, -2, -2, 0, 0, 1, 3, 0.5, -1, 7};
    const Values exponents{3, 2, 0.5, 0, 2, HUGE_VAL, -2, 10, -3, 11};
    const Floats powers = room(10);
    Power(powers, holding(bases), holding(exponents));
    expect_near(powers, [&](int i) { return std::pow(bases[i], exponents[i]); }, 10, 3e-6);
    const auto whole = room<int32_t>(5);
    Power(whole, holding<int32_t>({-2, 0, 3, -1, 7}), holding<int32_t>({3, 0, -2, -3, 11}));
    expect_near(whole, [](int i) { return Values{-8, 1, 0, -1, 1977326743}[i]; }, 5, 0);
    const auto bits = room<int16_t>(2);
    Xor(bits, holding<int16_t>({12, -1}), holding<int16_t>({10, 5}));
    expect_near(bits, [](int i) { return Values{6, -6}[i]; }, 2, 0);
  });
}

// Rows, real columns and pitch: one row, short rows, many rows, and rows too long for a stride.
constexpr std::array<std::array<uint32_t, 3>, 5> kShapes{
    {{1, 1024, 1024}, {11, 13, 16}, {270, 16, 16}, {9, 200, 208}, {2, 2100, 2112}}};

class AdvancedRowsTest : public AdvancedTest, public testing::WithParamInterface<std::array<uint32_t, 3>> {
 protected:
  const uint32_t rows = GetParam()[0], columns = GetParam()[1], pitch = GetParam()[2];
  const Values x = random(rows * pitch, -3, 3);

  double at(int row, int column) const { return x[row * pitch + column]; }
  Values per_row(const std::function<double(double)>& term) const {
    Values sums(rows);
    for (uint32_t row = 0; row < rows; ++row)
      sums[row] = sum_over(columns, [&](int j) { return term(at(row, j)); });
    return sums;
  }
  double row_max(int row) const { return *std::max_element(&x[row * pitch], &x[row * pitch] + columns); }
  template <typename T>
  void expect_rows(const LocalTensor<T>& y, const std::function<double(int, int)>& reference, double relative,
                   double absolute = 0) {
    for (uint32_t row = 0; row < rows && !HasFailure(); ++row)
      expect_near(y[row * pitch], [&](int j) { return reference(row, j); }, columns, relative, absolute);
  }

  template <typename T>
  void check_softmax(double tolerance) {
    const TensorShape shape({rows, pitch});
    const Values sums = per_row([](double v) { return std::exp(v); });
    for (const auto size : {GetSoftMaxMinTmpSize, GetSoftMaxMaxTmpSize}) {
      SoftMaxTiling tiling;
      SoftMaxTilingFunc(shape, sizeof(T), size(shape, sizeof(T), false), tiling);
      cleanly([&] {
        const auto y = holding<T>(x);
        const auto sum = room<T>(rows * 32 / sizeof(T));
        const auto max = room<T>(rows * 32 / sizeof(T));
        SoftMax<T>(y, sum, max, y, room<uint8_t>(size(shape, sizeof(T), false)), tiling,
                   {rows, pitch, rows, columns});
        expect_rows(
            y, [&](int i, int j) { return std::exp(at(i, j)) / sums[i]; }, tolerance, tolerance * 1e-4);
        const auto row_of = [](int i) { return i * sizeof(T) / 32; };
        expect_near(max, [&](int i) { return row_max(row_of(i)); }, max.GetSize(), 0);
        expect_near(
            sum, [&](int i) { return sums[row_of(i)] / std::exp(row_max(row_of(i))); }, sum.GetSize(),
            tolerance);
      });
    }
  }

  template <typename T>
  void check_layer_norm(double tolerance) {
    const TensorShape shape({1, rows, pitch, columns});
    LayerNormTiling tiling;
    GetLayerNormMaxMinTmpSize(shape, sizeof(T), false, most, least);
    GetLayerNormNDTilingInfo(shape, least, sizeof(T), false, tiling);
    const Values gamma = random(pitch, 1, 2);
    const Values beta = random(pitch, -1, 1);
    const Values sums = per_row([](double v) { return v; });
    const Values squares = per_row([](double v) { return v * v; });
    const auto mean = [&](int i) { return sums[i] / columns; };
    const auto variance = [&](int i) { return squares[i] / columns - mean(i) * mean(i); };
    cleanly([&] {
      const auto y = room<T>(x.size());
      const auto means = room<T>(rows);
      const auto variances = room<T>(rows);
      const auto source = holding<T>(x);
      const auto weights = holding<T>(gamma);
      const Temporary temporary = room<uint8_t>(least);
      LayerNorm(y, means, variances, source, weights, holding<T>(beta), temporary, 0.5, tiling);
      expect_near(means, mean, rows, tolerance, 1e-6);
      expect_near(variances, variance, rows, tolerance);
      expect_rows(
          y,
          [&](int i, int j) {
            return (at(i, j) - mean(i)) / std::sqrt(variance(i) + 0.5) * gamma[j] + beta[j];
          },
          tolerance, 1e-6);
      GetRmsNormMaxMinTmpSize(TensorShape({1, rows, pitch}), sizeof(T), most, least);
      RmsNorm(y, source, weights, room<uint8_t>(least), 0.5, {1, rows, pitch, columns});
      expect_rows(
          y, [&](int i, int j) { return at(i, j) / std::sqrt(squares[i] / columns + 0.5) * gamma[j]; },
          tolerance);
    });
  }
};
INSTANTIATE_TEST_SUITE_P(Shapes, AdvancedRowsTest, testing::ValuesIn(kShapes));

TEST_P(AdvancedRowsTest, SoftMax) {
  check_softmax<float>(2e-6);
  check_softmax<half>(6e-4);
}

TEST_P(AdvancedRowsTest, LayerNormAndRmsNorm) {
  check_layer_norm<float>(2e-6);
  check_layer_norm<half>(6e-4);
}

TEST_P(AdvancedRowsTest, FlashUpdatesContinueFromEarlierColumns) {
  static constexpr SoftmaxConfig kSideBySide{true, 0, 0, SoftmaxMode::SOFTMAX_OUTPUT_WITHOUT_BRC};
  const Values old_max = random(rows, 2, 4);
  const Values sums = per_row([](double v) { return std::exp(v); });
  const auto new_max = [&](int i) { return std::max(old_max[i], row_max(i)); };
  cleanly([&] {
    const Floats y = holding(x);
    const Floats max = holding(old_max);
    const Floats sum = holding(Values(rows, 5));
    const Floats decay = room(rows);
    const Temporary temporary =
        room<uint8_t>(GetSoftMaxFlashV2MinTmpSize(TensorShape({rows, pitch}), 4, 4, true));
    SoftmaxFlashV2<float, true, false, false, false, kSideBySide>(y, sum, max, y, decay, sum, max, temporary,
                                                                  {}, {rows, pitch, rows, columns});
    expect_rows(y, [&](int i, int j) { return std::exp(at(i, j) - new_max(i)); }, 2e-6);
    expect_near(decay, [&](int i) { return std::exp(old_max[i] - new_max(i)); }, rows, 2e-6);
    expect_near(
        sum, [&](int i) { return (5 * std::exp(old_max[i]) + sums[i]) / std::exp(new_max(i)); }, rows, 2e-6);
  });
}

TEST_P(AdvancedRowsTest, ReductionsAndRunningSumsAlongBothAxes) {
  static constexpr CumSumConfig kDown{false};
  const Values sums = per_row([](double v) { return v; });
  const auto down_to = [&](int row, int j) { return sum_over(row + 1, [&](int i) { return at(i, j); }); };
  cleanly([&] {
    const Floats source = holding(x);
    const Floats y = room(x.size());
    const Temporary temporary = room<uint8_t>(65536);
    Mean(y, source, temporary, {rows, pitch, columns});
    expect_near(y, [&](int i) { return sums[i] / columns; }, rows, 0, 1e-6);
    const uint32_t shape[] = {rows, pitch};
    ReduceSum<float, Pattern::Reduce::RA>(y, source, temporary, shape, true);
    expect_near(y, [&](int j) { return down_to(rows - 1, j); }, pitch, 0, 1e-4);
    ReduceMin<float, Pattern::Reduce::AR>(y, source, temporary, shape, true);
    expect_near(y, [&](int i) { return *std::min_element(&x[i * pitch], &x[i * pitch] + pitch); }, rows, 0);
    CumSum<float, kDown>(y, y, source, temporary, {rows, pitch});
    expect_rows(y, down_to, 0, 1e-4);
    CumSum(y, room(pitch), source, temporary, {rows, pitch});
    Values running(x.size());
    for (uint32_t i = 0; i < x.size(); ++i) running[i] = x[i] + (i % pitch == 0 ? 0 : running[i - 1]);
    expect_near(y, [&](int i) { return running[i]; }, x.size(), 0, 1e-4);
  });
}

TEST_P(AdvancedRowsTest, BroadcastsAlongBothAxes) {
  const auto& platform = *platform_ascendc::PlatformAscendCManager::GetInstance();
  const auto check = [&]<typename T>(T /*type*/, uint32_t source_rows, uint32_t source_columns,
                                     uint32_t width) {
    GetBroadCastMaxMinTmpSize(platform, TensorShape({source_rows, source_columns}),
                              TensorShape({rows, width}), sizeof(T), false, most, least);
    cleanly([&] {
      const uint32_t from[] = {source_rows, source_columns};
      const uint32_t to[] = {rows, width};
      const auto source = holding<T>(random(source_rows * source_columns, -100, 100));
      const auto y = room<T>(rows * width);
      Broadcast<T, 2, 1>(y, source, to, from, room<uint8_t>(least));
      expect_near(
          y, [&](int i) { return source.GetValue(source_columns == 1 ? i / width : i % width); },
          rows * width, 0);
    });
  };
  check(float{}, rows, 1, pitch);
  check(half{}, rows, 1, columns);
  check(int8_t{}, rows, 1, pitch);
  check(half{}, 1, pitch, pitch);
}

TEST_F(AdvancedTest, SoftMaxTilingOfOneRowIsTheDocumentedOne) {
  const TensorShape shape({1, 1024});
  optiling::SoftMaxTiling tiling;
  SoftMaxTilingFunc(shape, 4, 65536, tiling);
  std::array<uint32_t, 16> words{};
  tiling.SaveToBuffer(words.data(), sizeof words);
  EXPECT_THAT(words, ElementsAre(1, 1024, 1024, 1, 8, 8, 1, 1024, 1024, 1, 8, 8, 1, 0, 0, 0));
  EXPECT_EQ(GetSoftMaxMinTmpSize(shape, 4, false), (8 + 1024 + 64) * 4);
}

TEST_F(AdvancedTest, SortsAndPicksTheSmallest) {
  // Seventeen runs leave one over in two merge passes.
  constexpr int kCount = 17 * 32;
  const Values x = random(kCount, -9, 9);
  const auto order = [&](int first, int count, double sign) {
    std::vector<int> indices(count);
    std::iota(indices.begin(), indices.end(), 0);
    std::ranges::stable_sort(indices, {}, [&](int i) { return -sign * x[first + i]; });
    return indices;
  };
  cleanly([&] {
    const auto scores = holding<half>(x);
    const auto indices = room<int32_t>(kCount);
    const auto values = room<half>(kCount);
    const auto records = room<half>(GetSortLen<half>(kCount));
    Arange(indices, 0, 1, kCount);
    Sort<half, true>(records, scores, indices.ReinterpretCast<uint32_t>(), room<half>(4 * kCount),
                     kCount / 32);
    Extract(values, indices.ReinterpretCast<uint32_t>(), records, kCount / 32);
    const std::vector<int> descending = order(0, kCount, 1);
    expect_near(indices, [&](int i) { return descending[i]; }, kCount, 0);
    expect_near(values, [&](int i) { return x[descending[i]]; }, kCount, 0);

    TopK<half>(values, indices, scores, indices, {}, room<uint8_t>(8192), 5, {}, {3, 160, 150}, false);
    for (int row = 0; row < 3; ++row) {
      const std::vector<int> ascending = order(row * 160, 150, -1);
      expect_near(indices[row * 8], [&](int i) { return ascending[i]; }, 5, 0);
      expect_near(values[row * 16], [&](int i) { return x[row * 160 + ascending[i]]; }, 5, 0);
    }
  });
}

TEST_F(AdvancedTest, QuantisesAndBack) {
  constexpr int kColumns = 32;
  constexpr int kCount = 4 * kColumns;
  const Values x = random(kCount, -100, 100);
  const Values scale = random(2 * kColumns, 1, 2);
  const auto whole = [&](int i) { return std::clamp<double>(std::rint(half(2 * x[i] + 3)), -128, 127); };
  cleanly([&] {
    const Temporary temporary = room<uint8_t>(4096);
    const auto small = room<int8_t>(kCount);
    AscendQuant(small, holding(x), temporary, 2.0F, 3.0F);
    expect_near(small, whole, kCount, 0);
    const auto weights = room<half>(kCount);
    AscendAntiQuant<int8_t, half, false>(weights, small, holding<half>(Values(2 * kColumns, 1)),
                                         holding<half>(scale), temporary, 4);
    expect_near(
        weights, [&](int i) { return (whole(i) + 1) * scale[i / 64 * kColumns + i % kColumns]; }, kCount,
        6e-4);
    const Floats y = room(kCount);
    AscendDequant(y, holding<int32_t>(x), holding(scale), temporary, {4, kColumns, kColumns});
    expect_near(y, [&](int i) { return std::trunc(x[i]) * scale[i % kColumns]; }, kCount, 1e-7);
  });
}

TEST_F(AdvancedTest, PadsAndMasks) {
  const Values x = random(64, 1, 9);
  cleanly([&] {
    const Temporary temporary = room<uint8_t>(4096);
    const auto source = holding<half>(x);
    const auto y = room<half>(64);
    Pad(y, source, {1, 2, -7}, temporary, {4, 13, 13});
    expect_near(
        y, [&](int i) { return i % 16 < 1 || i % 16 > 13 ? -7 : x[i / 16 * 13 + i % 16 - 1]; }, 64, 0);
    UnPad(y, source, {0, 3}, temporary, {4, 16});
    expect_near(y, [&](int i) { return x[i / 13 * 16 + i % 13]; }, 52, 0);

    const auto mask = holding<uint8_t>(random(128, 0, 2));
    Select(y, source, 0.5, mask, temporary, {4, 16, 32});
    expect_near(y, [&](int i) { return mask.GetValue(i / 16 * 32 + i % 16) != 0 ? 0.5 : x[i]; }, 64, 0);
    DropOut(y, source, holding<uint8_t>(Values(8, 0x0f)), temporary, 0.5, {4, 16, 2});
    expect_near(y, [&](int i) { return i % 8 < 4 ? 2 * x[i] : 0; }, 64, 0);
  });
}

}  // namespace
}  // namespace ascsim

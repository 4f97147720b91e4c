// Pipe V against plain loops written from the manual.
#include <algorithm>
#include <cmath>
#include <numeric>

#include "sim/chip_loader.h"
#include "tests/runtime/vector_fixture.h"

namespace ascsim {
namespace {

using namespace AscendC;
using testing::HasSubstr;

constexpr int kTrials = 60;

class Vector : public VectorTest {
 protected:
  // A destination's blocks never overlap; a source's may.
  Walk walk(const RandomLanes& lanes, int size, bool destination) {
    const int blocks = lanes.per_repeat * size / 32;
    if (lanes.form == RandomLanes::count || between(0, 3) == 0)
      return {1, static_cast<std::uint8_t>(blocks), 32 / size};
    const int block = between(destination ? 1 : 0, 2);
    return {static_cast<std::uint8_t>(block),
            static_cast<std::uint8_t>(destination ? block * blocks + between(0, 3) : between(0, 16)),
            32 / size};
  }

  template <typename T>
  void check_masks_and_strides() {
    scramble<T>();
    for (int trial = 0; trial < kTrials; ++trial) {
      const RandomLanes lanes(random, 256 / sizeof(T));
      const Walk d = walk(lanes, sizeof(T), true), a = walk(lanes, sizeof(T), false),
                 b = walk(lanes, sizeof(T), false);
      ASSERT_TRUE(agree(
          [&] {
            if (lanes.form == RandomLanes::count)
              return Sub(tensor<T>(kDst), tensor<T>(kLeft), tensor<T>(kRight), lanes.length);
            lanes.call([&](auto sets, auto mask) {
              Sub<T, sets>(tensor<T>(kDst), tensor<T>(kLeft), tensor<T>(kRight), mask, lanes.repeats,
                           {d.block, a.block, b.block, d.repeat, a.repeat, b.repeat});
            });
          },
          [&] {
            lanes.for_each(
                [&](int r, int l) { at<T>(kDst, d(r, l)) = at<T>(kLeft, a(r, l)) - at<T>(kRight, b(r, l)); });
          }))
          << "form " << lanes.form;
    }
  }

  // `call(dst, left, right, count)` against `formula(old, left, right)`.
  template <typename T, typename U = T>
  bool computes(const auto& call, const auto& formula) {
    constexpr int kCount = 301;
    for (int i = 0; i < kCount; ++i) {
      at<T>(kDst, i) = between(1, 20) * (i % 2 == 0 ? 1 : -1);
      for (const int source : {kLeft, kRight})
        at<U>(source, i) = between(1, 20) * (between(0, 1) == 0 ? 1 : -1);
    }
    return agree(
        [&] { call(tensor<T>(kDst, kCount), tensor<U>(kLeft, kCount), tensor<U>(kRight, kCount), kCount); },
        [&] {
          for (int i = 0; i < kCount; ++i)
            at<T>(kDst, i) = formula(+at<T>(kDst, i), +at<U>(kLeft, i), +at<U>(kRight, i));
        });
  }

  template <typename To, typename From>
  std::vector<To> cast(
      const std::vector<From>& values, RoundMode mode, const std::function<void()>& setup = [] {}) {
    std::ranges::copy(values, &at<From>(kLeft));
    const auto result = after([&] {
      setup();
      Cast(tensor<To>(kDst), tensor<From>(kLeft), mode, values.size());
    });
    const auto* first_result = reinterpret_cast<const To*>(result.data());
    return {first_result, first_result + values.size()};
  }

  std::string refusal(const std::function<void()>& body) {
    record.findings.clear();
    start({.chip = test_chip()});
    on_cores(1, body);
    return messages();
  }
};

TEST_F(Vector, MasksAndStridesPickTheManualsLanes) {
  check_masks_and_strides<half>();
  check_masks_and_strides<std::int32_t>();
}

#define EXPECT_COMPUTES(T, U, call, formula)                                                               \
  EXPECT_TRUE((computes<T, U>(                                                                             \
      [](auto d, [[maybe_unused]] auto a, [[maybe_unused]] auto b, [[maybe_unused]] int n) { call; },      \
      []([[maybe_unused]] auto d, [[maybe_unused]] auto a, [[maybe_unused]] auto b) { return formula; }))) \
      << #call

TEST_F(Vector, EachOperationComputesItsFormula) {
  EXPECT_COMPUTES(half, half, d = a + b, a + b);
  EXPECT_COMPUTES(int32_t, int32_t, d = a * b, a * b);
  EXPECT_COMPUTES(float, float, Div(d, a, b, n), a / b);
  EXPECT_COMPUTES(int16_t, int16_t, Max(d, a, b, n), std::max(a, b));
  EXPECT_COMPUTES(float, float, Min(d, a, b, n), std::min(a, b));
  EXPECT_COMPUTES(int32_t, int32_t, d = a | b, a | b);
  EXPECT_COMPUTES(int32_t, int32_t, And(d, a, b, 2 * n), a& b);
  EXPECT_COMPUTES(uint16_t, uint16_t, Not(d, a, n), ~a);
  EXPECT_COMPUTES(float, float, Abs(d, a, n), std::fabs(a));
  EXPECT_COMPUTES(int32_t, int32_t, Relu(d, a, n), std::max(a, 0));
  EXPECT_COMPUTES(float, float, Reciprocal(d, a, n), 1 / a);
  EXPECT_COMPUTES(half, half, Adds(d, a, 3, n), a + 3);
  EXPECT_COMPUTES(float, float, Muls(d, a, 0.5, n), a / 2);
  EXPECT_COMPUTES(int16_t, int16_t, Maxs(d, a, -4, n), std::max(a, -4));
  EXPECT_COMPUTES(int32_t, int32_t, Mins(d, a, 4, n), std::min(a, 4));
  EXPECT_COMPUTES(half, half, LeakyRelu(d, a, 0.25, n), a < 0 ? a / 4 : a);
  EXPECT_COMPUTES(int16_t, int16_t, ShiftLeft(d, a, 12, n), a * 4096);
  EXPECT_COMPUTES(int32_t, int32_t, ShiftRight(d, a, 2, n), std::floor(a / 4.0));
  EXPECT_COMPUTES(uint32_t, uint32_t, ShiftRight(d, a, 2, n), a / 4);
  EXPECT_COMPUTES(int32_t, int32_t, ShiftRight(d, a, 32, n), a < 0 ? -1 : 0);
  EXPECT_COMPUTES(int16_t, int16_t, (SetMaskCount(), ShiftRight(d, a, 2, n, 1, {}, true)),
                  std::floor(a / 4.0 + 0.5));
  EXPECT_COMPUTES(half, half, AddRelu(d, a, b, n), std::max(a + b, 0.0F));
  EXPECT_COMPUTES(int16_t, int16_t, SubRelu(d, a, b, n), std::max(a - b, 0));
  EXPECT_COMPUTES(float, half, Axpy(d, a, 3, n), d + 3 * a);
  EXPECT_COMPUTES(float, half, MulAddDst(d, a, b, n), d + a * b);
  EXPECT_COMPUTES(half, half, FusedMulAdd(d, a, b, n), d * a + b);
  EXPECT_COMPUTES(float, float, MulAddRelu(d, a, b, n), std::max(d * a + b, 0.0F));
  EXPECT_COMPUTES(bfloat16_t, half, Duplicate(d, 7, n), 7);
  EXPECT_COMPUTES(int8_t, half, MulCast(d, a, b, n), std::clamp(a * b, -128.0F, 127.0F));
  EXPECT_COMPUTES(half, float, AddReluCast(d, a, b, n), std::max(a + b, 0.0F));
  EXPECT_COMPUTES(int8_t, half, SubReluCast(d, a, b, n), std::max(a - b, 0.0F));
  EXPECT_COMPUTES(half, int32_t, (SetDeqScale(half(0.5)), AddDeqRelu(d, a, b, n)), std::max(a + b, 0) / 2.0);
  EXPECT_COMPUTES(half, int32_t, (SetDeqScale(half(4096)), CastDequant(d, a, n)),
                  std::clamp(a * 4096, -65504, 65504));
}

TEST_F(Vector, NewerChipsTakeMoreTypes) {
  for (const char* chip : {"950pr", "ascend960"}) {
    start({.chip = load_chip(chip)});
    EXPECT_COMPUTES(bfloat16_t, bfloat16_t, Add(d, a, b, n), a + b);
    EXPECT_COMPUTES(int64_t, int64_t, Mul(d, a, b, n), a* b);
    EXPECT_COMPUTES(int32_t, int32_t, And(d, a, b, n), a& b);
    EXPECT_COMPUTES(int32_t, int8_t, Cast(d, a, RoundMode::CAST_NONE, n), a);
  }
}

TEST_F(Vector, WhatTheChipLacksFailsByName) {
  const auto b = tensor<bfloat16_t>(0);
  const auto f = tensor<float>(0);
  const auto i = tensor<std::int32_t>(0);
  EXPECT_THAT(refusal([&] { Add(b, b, b, 8); }),
              HasSubstr("unsupported: Add on bf16 is not supported on 910b"));
  EXPECT_THAT(refusal([&] { Cast(f, tensor<std::int8_t>(0), RoundMode::CAST_NONE, 8); }),
              HasSubstr("Cast from int8 to fp32"));
  EXPECT_THAT(refusal([&] { Cast(i, f, RoundMode::CAST_NONE, 8); }),
              HasSubstr("Cast from fp32 to int32 with CAST_NONE"));
  EXPECT_THAT(refusal([&] { Compare(tensor<std::uint8_t>(0), i, i, CMPMODE::LT, 64); }),
              HasSubstr("Compare on int32"));
  EXPECT_THAT(refusal([&] { ReduceSum(i, i, i, 8); }), HasSubstr("ReduceSum on int32"));
}

TEST_F(Vector, RepeatsRunInOrderAndReadBeforeTheyWrite) {
  scramble<float>();
  const auto sums = tensor<float>(kDst);
  EXPECT_TRUE(agree([&] { Add(sums, tensor<float>(kLeft), sums, 64, 20, {1, 1, 1, 0, 8, 0}); },
                    [&] {
                      for (int i = 0; i < 20 * 64; ++i) at<float>(kDst, i % 64) += at<float>(kLeft, i);
                    }));
  // Widening one repeat in place.
  scramble<half>();
  EXPECT_TRUE(agree([&] { Cast(tensor<float>(kDst), tensor<half>(kDst), RoundMode::CAST_NONE, 64); },
                    [&] {
                      for (int i = 63; i >= 0; --i) at<float>(kDst, i) = at<half>(kDst, i);
                    }));
}

TEST_F(Vector, CountFormsObeyOrResetTheCoresMask) {
  EXPECT_TRUE(agree(
      [&] {
        SetMaskCount();
        SetVectorMask<float, MaskMode::COUNTER>(100);
        Adds<float, false>(tensor<float>(kDst), tensor<float>(kLeft), 2, 1);
        CreateVecIndex(tensor<half>(kLeft), 5, 300);
        Duplicate<float, false>(tensor<float>(kRight), 3, MASK_PLACEHOLDER, 1, 1, 8);
      },
      [&] {
        std::fill_n(&at<float>(kDst), 100, 2);
        for (int i = 0; i < 300; ++i) at<half>(kLeft, i) = 5 + i;
        std::fill_n(&at<float>(kRight), 64, 3);
      }));
}

TEST_F(Vector, CopyInCounterModeMovesTheCountInEachRepeat) {
  scramble<int>();
  EXPECT_TRUE(agree(
      [&] {
        SetMaskCount();
        Copy(tensor<int>(kDst), tensor<int>(kLeft), 75, 3, {1, 2, 12, 30});
      },
      [&] {
        for (int repeat = 0; repeat < 3; ++repeat) {
          for (int i = 0; i < 75; ++i)
            at<int>(kDst, repeat * 96 + i) = at<int>(kLeft, repeat * 240 + i / 8 * 16 + i % 8);
        }
      }));
}

TEST_F(Vector, CastMasksByTheWiderType) {
  scramble<half>(-8, 7);
  for (int trial = 0; trial < kTrials; ++trial) {
    const RandomLanes lanes(random, 64);
    const Walk d = walk(lanes, 4, true), s = walk(lanes, 2, false);
    ASSERT_TRUE(agree(
        [&] {
          if (lanes.form == RandomLanes::count)
            return Cast(tensor<int>(kDst), tensor<half>(kLeft), RoundMode::CAST_RINT, lanes.length);
          lanes.call([&](auto sets, auto mask) {
            Cast<int, half, sets>(tensor<int>(kDst), tensor<half>(kLeft), RoundMode::CAST_RINT, mask,
                                  lanes.repeats, {d.block, s.block, d.repeat, s.repeat});
          });
        },
        [&] { lanes.for_each([&](int r, int l) { at<int>(kDst, d(r, l)) = at<half>(kLeft, s(r, l)); }); }));
  }
  EXPECT_TRUE(agree(
      [&] { Cast(tensor<int4b_t>(kDst), tensor<half>(kLeft), RoundMode::CAST_RINT, 70, 2, {1, 1, 2, 8}); },
      [&] {
        for (int i = 0; i < 256; i += 2) {
          const int low = at<half>(kLeft, i), high = at<half>(kLeft, i + 1);
          if (i % 128 < 70) at<std::uint8_t>(kDst, i / 2) = (low & 15) | high << 4;
        }
      }));
}

// Picks one of the two neighbours of `value`.
long double pick(long double value, long double below, long double above, bool below_is_even,
                 RoundMode mode) {
  if (value == below) return below;
  const long double inward = value > 0 ? below : above;
  switch (mode) {
    case RoundMode::CAST_FLOOR: return below;
    case RoundMode::CAST_CEIL: return above;
    case RoundMode::CAST_TRUNC: return inward;
    case RoundMode::CAST_ODD: return below_is_even ? above : below;
    default: break;
  }
  if (value - below != above - value) return value - below < above - value ? below : above;
  if (mode == RoundMode::CAST_ROUND) return below + above - inward;
  return below_is_even ? below : above;
}

long double rounded(long double value, int last_place, RoundMode mode) {
  const long double steps = std::floor(std::ldexp(value, -last_place));
  return pick(value, std::ldexp(steps, last_place), std::ldexp(steps + 1, last_place),
              std::fmod(steps, 2) == 0, mode);
}

TEST_F(Vector, CastRoundsInEveryMode) {
  std::vector<float> floats;
  std::vector<std::int64_t> integers;
  for (int i = 0; i < 1500; ++i) {
    // Few bits make ties likely.
    const int bits = between(1, 24);
    floats.push_back(std::ldexp(between(-(1 << bits), 1 << bits), between(-28, 15) - bits));
    integers.push_back(static_cast<std::int64_t>(random() << between(0, 40)) >> between(0, 38) |
                       between(0, 1));
  }
  for (const RoundMode mode : {RoundMode::CAST_RINT, RoundMode::CAST_FLOOR, RoundMode::CAST_CEIL,
                               RoundMode::CAST_ROUND, RoundMode::CAST_TRUNC, RoundMode::CAST_ODD}) {
    SCOPED_TRACE(static_cast<int>(mode));
    const auto check = [&](const auto& results, const auto& inputs, int digits, int least_place) {
      for (std::size_t i = 0; i < inputs.size(); ++i) {
        const long double value = inputs[i];
        const int place = value == 0 ? 0 : std::max(std::ilogb(value) - digits + 1, least_place);
        ASSERT_EQ(+results[i], rounded(value, place, mode)) << value;
      }
    };
    check(cast<half>(floats, mode), floats, 11, -24);
    if (mode == RoundMode::CAST_ODD) continue;
    check(cast<bfloat16_t>(floats, mode), floats, 8, -133);
    check(cast<std::int32_t>(floats, mode), floats, 64, 0);
    check(cast<float>(floats, mode), floats, 64, 0);
    check(cast<float>(integers, mode), integers, 24, -149);
  }
}

TEST_F(Vector, CastOverflowFollowsTheSaturationFlags) {
  using testing::ElementsAre;
  const std::vector<float> large{1e6, -1e6, NAN, 3e19F};
  EXPECT_THAT(cast<std::int16_t>(large, RoundMode::CAST_RINT), ElementsAre(32767, -32768, 0, 32767));
  EXPECT_THAT(cast<std::int64_t>(large, RoundMode::CAST_RINT), ElementsAre(1000000, -1000000, 0, INT64_MAX));
  EXPECT_EQ(+cast<half>(large, RoundMode::CAST_ROUND)[0], INFINITY);
  EXPECT_EQ(+cast<half>(large, RoundMode::CAST_CEIL)[1], -65504);
  const auto saturated =
      cast<half>(large, RoundMode::CAST_RINT, [] { SetSaturationFlag<SaturationMode::FLOAT>(true); });
  EXPECT_THAT(std::vector<float>(saturated.begin(), saturated.end()), ElementsAre(65504, -65504, 0, 65504));
  const std::vector<half> halves{257, -3};
  EXPECT_THAT(cast<std::uint8_t>(halves, RoundMode::CAST_RINT), ElementsAre(255, 0));
  EXPECT_THAT(cast<std::uint8_t>(halves, RoundMode::CAST_RINT,
                                 [] { SetSaturationFlag<SaturationMode::CAST>(false); }),
              ElementsAre(1, 253));
}

TEST_F(Vector, CastDequantFillsHalfOfEachBlock) {
  scramble<std::int16_t>(-100, 100);
  EXPECT_TRUE(agree(
      [&] {
        SetDeqScale(2.0F, -5, true);
        CastDequant<std::int8_t, std::int16_t, false, true>(tensor<std::int8_t>(kDst),
                                                            tensor<std::int16_t>(kLeft), 200);
      },
      [&] {
        for (int i = 0; i < 200; ++i)
          at<std::int8_t>(kDst, i / 16 * 32 + 16 + i % 16) =
              std::clamp(2 * at<std::int16_t>(kLeft, i) - 5, -128, 127);
      }));
}

TEST_F(Vector, CompareWritesABitPerLaneOfWholeRepeats) {
  scramble<half>(-2, 2);
  at<half>(kLeft, 3) = NAN;
  for (int mode = 0; mode < 6; ++mode) {
    const auto set_bits = [&](int address, int count, const auto& right) {
      std::fill_n(&at<std::uint8_t>(address), count / 8, 0);
      for (int i = 0; i < count; ++i) {
        const float a = at<half>(kLeft, i), b = right(i);
        at<std::uint8_t>(address, i / 8) |= std::array{(a < b), (a > b), a == b, a <= b, a >= b, a != b}[mode]
                                            << i % 8;
      }
    };
    const auto how = static_cast<CMPMODE>(mode);
    EXPECT_TRUE(agree(
        [&] {
          Compare(tensor<std::uint8_t>(0), tensor<half>(kLeft), tensor<half>(kRight), how, 300);
          CompareScalar(tensor<std::uint8_t>(256), tensor<half>(kLeft), 1, how, /*mask=*/5, 3, {});
          Compare(tensor<std::uint8_t>(512), tensor<half>(kLeft), tensor<half>(kRight), how, 128, 3,
                  {1, 1, 0, 8, 8, 1});
          Compare(tensor<half>(kLeft), tensor<half>(kRight), how, 128, {});
          GetCmpMask(tensor<std::uint8_t>(768));
        },
        [&] {
          set_bits(0, 256, [&](int i) { return at<half>(kRight, i); });
          set_bits(256, 384, [](int) { return 1; });
          set_bits(512, 384, [&](int i) { return at<half>(kRight, i / 128 * 16 + i % 16); });
          set_bits(768, 128, [&](int i) { return at<half>(kRight, i); });
        }))
        << mode;
  }
}

TEST_F(Vector, SelectConsumesItsBitsAsTheModeSays) {
  constexpr int kBits = kImage - 512, kRegister = kBits - 32;
  const auto d = tensor<float>(kDst), a = tensor<float>(kLeft), b = tensor<float>(kRight);
  const auto bits = tensor<std::uint8_t>(kBits);
  scramble<std::uint8_t>(0, 255);
  for (int trial = 0; trial < kTrials; ++trial) {
    const RandomLanes lanes(random, 64);
    const Walk to = walk(lanes, 4, true), left = walk(lanes, 4, false), right = walk(lanes, 4, false);
    const BinaryRepeatParams strides(to.block, left.block, right.block, to.repeat, left.repeat, right.repeat);
    const auto mode = static_cast<SELMODE>(trial % 3);
    const auto by_register = [&] {
      SetCmpMask(mode == SELMODE::VSEL_CMPMASK_SPR ? bits : tensor<std::uint8_t>(kRegister));
      if (mode == SELMODE::VSEL_TENSOR_SCALAR_MODE) return Select(d, bits, a, lanes.repeats, strides);
      if (mode == SELMODE::VSEL_CMPMASK_SPR)
        return Select<float, SELMODE::VSEL_CMPMASK_SPR>(d, a, b, lanes.repeats, strides);
      Select<float, SELMODE::VSEL_TENSOR_TENSOR_MODE>(d, a, b, lanes.repeats, strides);
    };
    const auto select = [&](auto other) {
      if (lanes.form == RandomLanes::count) return Select(d, bits, a, other, mode, lanes.length);
      lanes.call([&](auto sets, auto mask) {
        sets ? Select(d, bits, a, other, mode, mask, lanes.repeats, strides) : by_register();
      });
    };
    const bool scalar = mode == SELMODE::VSEL_TENSOR_SCALAR_MODE;
    at<std::uint64_t>(kRegister) = scalar ? std::bit_cast<std::uint32_t>(1.5F) : kBits;
    ASSERT_TRUE(agree([&] { scalar ? select(1.5F) : select(b); },
                      [&] {
                        lanes.for_each([&](int r, int l) {
                          const int bit = mode == SELMODE::VSEL_CMPMASK_SPR ? l : r * 64 + l;
                          const int other = scalar ? at<int>(kRegister) : at<int>(kRight, right(r, l));
                          at<int>(kDst, to(r, l)) = (at<std::uint8_t>(kBits, bit / 8) >> bit % 8 & 1) != 0
                                                        ? at<int>(kLeft, left(r, l))
                                                        : other;
                        });
                      }))
        << "form " << lanes.form << ", mode " << trial % 3;
  }
}

TEST_F(Vector, PartialReductionsGiveOneResultPerGroup) {
  scramble<half>(-9, 9);
  for (int trial = 0; trial < kTrials; ++trial) {
    const RandomLanes lanes(random, 128);
    const Walk from = walk(lanes, 2, false);
    const int stride = between(1, 2), group = std::array{128, 16, 2}[trial % 3];
    const auto d = tensor<half>(kDst), s = tensor<half>(kLeft);
    ASSERT_TRUE(agree(
        [&] {
          lanes.call([&](auto sets, auto mask) {
            if (group == 128)
              ReduceRepeat<ReduceType::MIN, half, half, sets>(d, s, mask, lanes.repeats, stride, from.block,
                                                              from.repeat);
            if (group == 16)
              BlockReduceMax<half, sets>(d, s, lanes.repeats, mask, stride, from.block, from.repeat);
            if (group == 2)
              PairReduceSum<half, sets>(d, s, lanes.repeats, mask, stride, from.block, from.repeat);
          });
        },
        [&] {
          int previous = -1;
          lanes.for_each([&](int r, int l) {
            const int slot = (r * stride * 128 + l) / group * (group == 128 ? 2 : 1);
            const bool is_first = std::exchange(previous, slot) != slot;
            const half value = at<half>(kLeft, from(r, l));
            half& result = at<half>(kDst, slot);
            if (group == 128 && (is_first || value < result)) at<std::uint16_t>(kDst, slot + 1) = l;
            result = is_first      ? value
                     : group == 2  ? result + value
                     : group == 16 ? std::max(result, value)
                                   : std::min(result, value);
          });
        }))
        << "form " << lanes.form << ", group " << group;
  }
}

TEST_F(Vector, WholeReductionsFindTheSumAndTheFirstExtreme) {
  scramble<float>(-500, 500);
  const auto d = tensor<float>(kDst), s = tensor<float>(4096), scratch = tensor<float>(1024);
  for (const int count : {1, 63, 64, 65, 1000, 4096, 4097, 10000}) {
    const float* values = &at<float>(4096);
    const float* best = std::max_element(values, values + count);
    float from_register = 0;
    const auto result = after([&] {
      ReduceSum(d, s, scratch, count);
      from_register = GetAccVal<float>();
      ReduceMax(d[8], s, scratch, count, /*calIndex=*/true);
      ReduceMin(d[16], s, scratch, count);
      ReduceSum(d[24], s, scratch, /*mask=*/1, count / 64 + 1, 8);
    });
    const auto* found = reinterpret_cast<const float*>(result.data());
    EXPECT_EQ(found[0], std::accumulate(values, values + count, 0.0));
    EXPECT_EQ(from_register, found[0]);
    EXPECT_EQ(found[8], *best);
    EXPECT_EQ(std::bit_cast<int>(found[9]), best - values);
    EXPECT_EQ(found[16], *std::min_element(values, values + count));
    float firsts = 0;
    for (int i = 0; i <= count; i += 64) firsts += values[i];
    EXPECT_EQ(found[24], firsts);
  }
}

TEST_F(Vector, SumsAreRoundedAsATree) {
  // In order, each 1 would be lost against 2048.
  std::ranges::copy(std::array<half, 4>{2048, 1, 1, 1}, &at<half>(kLeft));
  EXPECT_TRUE(agree([&] { WholeReduceSum(tensor<half>(kDst), tensor<half>(kLeft), 4, 1, 1, 1, 8); },
                    [&] { at<half>(kDst) = 2050; }));
}

TEST_F(Vector, GathersFollowByteOffsets) {
  scramble<std::int16_t>(-999, 999);
  for (int i = 0; i < 256; ++i) at<std::uint32_t>(kRight, i) = i % 128 < 100 ? 32 * between(0, 200) : ~0U;
  const auto d = tensor<std::int16_t>(kDst), s = tensor<std::int16_t>(kLeft);
  const auto offsets = tensor<std::uint32_t>(kRight);
  EXPECT_TRUE(agree(
      [&] {
        Gather(d, s, offsets, 6, 100);
        Gather(d[1024], s, offsets, 0, 100, 2, 9);
        Gatherb(d[2048], s, offsets, 2, {2, 16});
        Brcb(d[4096], s, 2, {1, 9});
      },
      [&] {
        const auto source = [&](int number, int more) {
          return at<std::int16_t>(kLeft + at<int>(kRight, number), more);
        };
        for (int i = 0; i < 100; ++i) at<std::int16_t>(kDst, i) = source(i, 3);
        for (int i = 0; i < 200; ++i)
          at<std::int16_t>(kDst, 1024 + i / 100 * 144 + i % 100) = source(i / 100 * 128 + i % 100, 0);
        for (int i = 0; i < 256; ++i)
          at<std::int16_t>(kDst, 2048 + i / 16 * 32 + i % 16) = source(i / 16, i % 16);
        for (int i = 0; i < 256; ++i)
          at<std::int16_t>(kDst, 4096 + i / 128 * 144 + i % 128) = at<std::int16_t>(kLeft, i / 16);
      }));
}

TEST_F(Vector, GatherMaskPacksAndCounts) {
  scramble<std::uint8_t>(0, 255);
  for (int pattern = 0; pattern <= 7; ++pattern) {
    for (const int lanes : {64, 5, 70}) {
      std::uint64_t kept = 0, expected = 0;
      EXPECT_TRUE(agree(
          [&] {
            if (pattern > 0)
              return GatherMask(tensor<int>(kDst), tensor<int>(kLeft), pattern, lanes != 64, lanes,
                                {1, 3, 10, 0}, kept);
            GatherMask(tensor<int>(kDst), tensor<int>(kLeft), tensor<std::uint32_t>(kRight), lanes != 64,
                       lanes, {1, 3, 10, 1}, kept);
          },
          [&] {
            for (int i = 0; i < 3 * lanes; ++i) {
              const int r = i / lanes, l = i % lanes;
              const bool built_in =
                  pattern == 7 || (pattern <= 2 ? l % 2 == pattern - 1 : l % 4 == pattern - 3);
              if (pattern > 0 ? built_in : (at<std::uint8_t>(kRight, r * 32 + l / 8) >> l % 8 & 1) != 0)
                at<int>(kDst, expected++) = at<int>(kLeft, r * 80 + l);
            }
          }));
      EXPECT_EQ(kept, expected);
    }
  }
}

TEST_F(Vector, TransposesMoveColumnsToRows) {
  scramble<std::uint8_t>(0, 255);
  std::array<int, 16> order;
  std::iota(order.begin(), order.end(), 0);
  std::ranges::shuffle(order, random);
  EXPECT_TRUE(agree(
      [&] {
        std::uint64_t to[16], from[16];
        LocalTensor<float> wide_to[16], wide_from[16];
        for (int i = 0; i < 16; ++i) {
          to[i] = tensor<half>(32 * i).GetPhyAddr();
          from[i] = tensor<half>(kLeft + 64 * order[i]).GetPhyAddr();
          wide_to[i] = tensor<float>(2048 + i / 2 * 128 + i % 2 * 32);
          wide_from[i] = tensor<float>(kLeft + 32 * i);
        }
        TransDataTo5HD<half>(to, from, {false, false, 2, 16, 1});
        TransDataTo5HD<std::int8_t>(to, from, {true, false, 1, 32, 0});
        TransDataTo5HD(wide_to, wide_from, {});
        Transpose(tensor<half>(4096), tensor<half>(kLeft));
        Transpose(tensor<int>(8192), tensor<int>(kLeft), tensor<std::uint8_t>(kRight),
                  {2, 3, 2, 4, TransposeType::TRANSPOSE_NCHW2NHWC});
      },
      [&] {
        for (int row = 0; row < 16; ++row) {
          for (int column = 0; column < 32; ++column)
            at<short>(0, column * 16 + row) = at<short>(kLeft, order[row] * 32 + column);
          for (int column = 0; column < 16; ++column)
            at<char>(1024, column * 32 + 16 + row) = at<char>(kLeft, order[row] * 64 + column);
          for (int column = 0; column < 8; ++column)
            at<int>(2048, column * 32 + row) = at<int>(kLeft, row * 8 + column);
          for (int column = 0; column < 16; ++column)
            at<short>(4096, column * 16 + row) = at<short>(kLeft, row * 16 + column);
        }
        for (int i = 0; i < 48; ++i) at<int>(8192, i / 24 * 24 + i % 8 * 3 + i / 8 % 3) = at<int>(kLeft, i);
      }));
}

TEST_F(Vector, SortingIsStableAndDescending) {
  struct Record {
    float score;
    int index;
    bool operator==(const Record&) const = default;
  };
  std::vector<Record> expected;
  for (int i = 0; i < 256; ++i)
    expected.push_back({at<float>(kLeft, i) = between(-30, 30), at<int>(kRight, i) = i});
  std::ranges::stable_sort(expected, std::greater{}, &Record::score);
  const auto sorted = tensor<float>(kDst), runs = tensor<float>(4096), halves = tensor<float>(8192);
  std::array<std::uint16_t, 4> taken{};
  const auto result = after([&] {
    const std::uint16_t short_runs[] = {32, 32, 32, 32}, long_runs[] = {128, 128, 0, 0};
    Sort32(runs, tensor<float>(kLeft), tensor<std::uint32_t>(kRight), 8);
    MrgSort(halves, {runs, runs[64], runs[128], runs[192]}, {short_runs, false, 15, 2});
    MrgSort(sorted, {halves, halves[256], halves, halves}, {long_runs, false, 3, 1});
    MrgSort(runs, {halves, halves[256], halves, halves}, {long_runs, true, 3, 1});
    GetMrgSortResult(taken[0], taken[1], taken[2], taken[3]);
  });
  EXPECT_TRUE(std::equal(expected.begin(), expected.end(), reinterpret_cast<const Record*>(result.data())));
  std::array<std::uint16_t, 4> until_exhausted{};
  for (std::size_t i = 0; until_exhausted[0] < 128 && until_exhausted[1] < 128; ++i)
    ++until_exhausted[expected[i].index / 128];
  EXPECT_EQ(taken, until_exhausted);
}

}  // namespace
}  // namespace ascsim

#include <bit>

#include "tests/runtime/matrix_fixture.h"

namespace ascsim {
namespace {

using namespace AscendC;
using enum TPosition;

constexpr int kSecond = 128 * 1024;  // an address in L1, beyond the first operand

template <typename T>
LocalTensor<T> at(TPosition position, int address = 0) {
  return LocalTensor<T>(position, address, 0);
}

void settle() { PipeBarrier<PIPE_ALL>(); }

template <typename T>
LocalTensor<T> to_l1(const GlobalTensor<T>& matrix, int rows, int columns, int address = 0) {
  DataCopy(at<T>(A1, address), matrix, Nd2NzParams(1, rows, columns, 0, columns, round_up(rows, 16), 1, 0));
  settle();
  return at<T>(A1, address);
}

template <typename T>
LoadData3DParamsV2<T> whole(int rows, int columns, bool transpose = false) {
  LoadData3DParamsV2<T> params;
  params.l1H = 1;
  params.l1W = params.mExtension = round_up(rows, 16);
  params.channelSize = params.kExtension = round_up(columns, 32 / sizeof(T));
  params.enTranspose = transpose;
  return params;
}

template <typename T>
void write_rows(const GlobalTensor<T>& c, int m, int n) {
  settle();
  Fixpipe(c, at<T>(CO1), FixpipeParamsV220(n, m, round_up(m, 16), n, false));
}

class CubeTest : public MatrixTest {
 protected:
  // Leaves A times B in L0C, and then runs `then`.
  template <typename T = half>
  aclError with_product(const Matrix& a, const Matrix& b, const std::function<void()>& then,
                        KernelType type = KernelType::cube) {
    using Sum = std::conditional_t<sizeof(T) == 1, int32_t, float>;
    const auto left = global<T>(a);
    const auto right = global<T>(b);
    return finish(type, [&] {
      LoadData(at<T>(A2), to_l1(left, a.rows, a.columns), whole<T>(a.rows, a.columns));
      LoadData(at<T>(B2), to_l1(right, b.rows, b.columns, kSecond), whole<T>(b.rows, b.columns));
      settle();
      Mmad(at<Sum>(CO1), at<T>(A2), at<T>(B2), MmadParams(a.rows, b.columns, a.columns, 0, false, true));
      settle();
      then();
    });
  }

  // Both operands are stored the wrong way round for the cube, and `load` must turn them.
  template <typename T, typename Sum>
  void expect_turned(const auto& load) {
    const Matrix a = Matrix::random(64, 96, 1);
    const Matrix b = Matrix::random(96, 32, 2);
    const auto left = global<T>(a.transposed());
    const auto right = global<T>(b);
    const auto c = global<Sum>(Matrix{64, 32});
    EXPECT_OK(finish(KernelType::cube, [&] {
      load(at<T>(A2), to_l1(left, 96, 64), 96, 64);
      load(at<T>(B2), to_l1(right, 96, 32, kSecond), 96, 32);
      settle();
      Mmad(at<Sum>(CO1), at<T>(A2), at<T>(B2), {64, 32, 96, 0, false, true});
      write_rows(c, 64, 32);
    }));
    EXPECT_EQ(values_of(c), (a * b).values) << name_of(abi::kDType<T>);
  }
};

TEST_F(CubeTest, SquaresTurnBothOperands) {
  const auto load = []<typename T>(const LocalTensor<T>& l0, const LocalTensor<T>& l1, int k, int outer) {
    const int side = 32 / sizeof(T);
    const int fractals = side / 16;
    const bool left = l0.raw.position == A2;
    for (int i = 0; i < outer / side; ++i) {
      const int first = i * fractals * (left ? k / side : 1);
      LoadDataWithTranspose(l0[first * 16 * side], l1,
                            LoadData2dTransposeParams(i * k / side, k / side, 1, left ? 0 : outer / 16 - 1,
                                                      left ? k / side - 1 : 0));
    }
  };
  expect_turned<half, float>(load);
  expect_turned<int8_t, int32_t>(load);
}

TEST_F(CubeTest, TheSecondFormTurnsEveryWidthOnAnNzChip) {
  use_chip("950pr");
  const auto load = []<typename T>(const LocalTensor<T>& l0, const LocalTensor<T>& l1, int k, int outer) {
    LoadData(l0, l1, LoadData2DParamsV2(0, 0, k / 16, outer * sizeof(T) / 32, k / 16, outer / 16, true, 0));
  };
  expect_turned<int8_t, int32_t>(load);
  expect_turned<bfloat16_t, float>(load);
  expect_turned<float, float>(load);
}

TEST_F(CubeTest, TheImageFormTurnsFloats) {
  expect_turned<float, float>([](const auto& l0, const auto& l1, int k, int outer) {
    LoadData(l0, l1, whole<float>(k, outer, true));
  });
}

TEST_F(CubeTest, ImageToColumnGivesAConvolution) {
  // A 7 x 9 image of 32 channels, a 3 x 3 filter, stride 2, and a border of ones: 4 x 5 positions.
  const Matrix image = Matrix::random(63, 32, 3);
  const Matrix weights = Matrix::random(288, 16, 4);
  Matrix patches{20, 288};
  for (int position = 0; position < 20; ++position) {
    for (int k = 0; k < 288; ++k) {
      const int y = position / 5 * 2 + k % 144 / 48 - 1;
      const int x = position % 5 * 2 + k % 48 / 16 - 1;
      patches(position, k) = y < 0 || y >= 7 || x < 0 || x >= 9 ? 1 : image(y * 9 + x, k / 144 * 16 + k % 16);
    }
  }
  const auto pixels = global<half>(image.as_nz(16));
  const auto filter = global<half>(weights);
  const auto c = global<float>(Matrix{20, 16});
  EXPECT_OK(finish(KernelType::cube, [&] {
    DataCopy(at<half>(A1), pixels, 63 * 32);
    LoadData(at<half>(B2), to_l1(filter, 288, 16, kSecond), whole<half>(288, 16));
    const uint8_t pads[] = {1, 1, 1, 1};
    LoadData(at<half>(A2), at<half>(A1),
             LoadData3DParamsV2<half>(pads, 7, 9, 32, 288, 20, 0, 0, 2, 2, 3, 3, 1, 1, false, false, 1));
    settle();
    Mmad(at<float>(CO1), at<half>(A2), at<half>(B2), {20, 16, 288, 0, false, true});
    write_rows(c, 20, 16);
  }));
  EXPECT_EQ(values_of(c), (patches * weights).values);
}

TEST_F(CubeTest, FractalsLoadBackwardsAndFillLeavesItsGaps) {
  Matrix numbers{3, 256};
  for (int i = 0; i < 3; ++i) std::fill_n(&numbers(i, 0), 256, i + 1);
  const auto data = global<half>(numbers);
  EXPECT_OK(finish(KernelType::cube, [&] {
    LoadData(at<half>(A1), data, LoadData2DParams(2, 3, 1, 0, 0, false, 1));
    settle();
    Fill(at<half>(A1), InitConstValueParams<half>(2, 1, 1, 9));
    settle();
    DataCopy(data, at<half>(A1), 768);
  }));
  const std::vector<float> result = values_of(data);
  EXPECT_THAT((std::array{result[0], result[16], result[47], result[48], result[256], result[512]}),
              testing::ElementsAre(9, 3, 9, 3, 2, 1));
}

TEST_F(CubeTest, AHalfBiasIsWidenedAndItsLengthCountsTheChipsUnit) {
  const Matrix a = Matrix::random(20, 16, 5);
  const Matrix b = Matrix::random(16, 64, 6);
  const Matrix bias = Matrix::random(1, 64, 7);
  for (const auto& [chip, length] : {std::pair{"910b", 2}, {"950pr", 4}}) {
    use_chip(chip);
    const auto row = global<half>(bias);
    const auto c = global<float>(Matrix{20, 64});
    EXPECT_OK(with_product(a, b, [&, length = length] {
      DataCopy(at<half>(C1), row, 64);
      settle();
      DataCopy(at<float>(C2, 256), at<half>(C1), DataCopyParams(1, length, 0, 0));
      settle();
      Mmad(at<float>(CO1), at<half>(A2), at<half>(B2), at<float>(C2, 256), {20, 64, 16, 0, false, false});
      write_rows(c, 20, 64);
    }));
    EXPECT_EQ(values_of(c), (a * b + bias).values) << chip;
  }
}

TEST_F(CubeTest, Hf32KeepsTheChipsMantissaBits) {
  Matrix a{16, 16};
  Matrix identity{16, 16};
  a(0, 0) = 1 + 0x1p-11F + 0x1p-13F;
  identity(0, 0) = 1;
  for (const auto& [chip, kept] : {std::pair{"910b", 1 + 0x1p-11F}, {"950pr", 1 + 0x1p-10F}}) {
    use_chip(chip);
    const auto c = global<float>(Matrix{16, 16});
    EXPECT_OK(with_product<float>(a, identity, [&] {
      SetHF32Mode(HF32Mode::ENABLE);
      Mmad(at<float>(CO1), at<float>(A2), at<float>(B2), {16, 16, 16, 0, false, true});
      write_rows(c, 16, 16);
    }));
    EXPECT_EQ(values_of(c)[0], kept) << chip;
  }
}

TEST_F(CubeTest, SparseWeightsPickTheirElementsOfA) {
  const Matrix a = Matrix::random(16, 64, 8);
  const Matrix dense = Matrix::random(16, 32, 9);
  Matrix b{64, 16};
  // Indices 1 and 2 keep the second and the fourth of each four.
  for (int j = 0; j < 16; ++j) {
    for (int p = 0; p < 32; ++p) b(2 * p + 1, j) = dense(j, p);
  }
  const auto left = global<int8_t>(a);
  const auto right = global<int8_t>(dense);
  const auto indices = global(std::vector<uint8_t>(128, 0b10'01'10'01));
  const auto c = global<int32_t>(Matrix{16, 16});
  EXPECT_OK(finish(KernelType::cube, [&] {
    DataCopy(at<uint8_t>(B1, 2 * kSecond), indices, 128);
    LoadData(at<int8_t>(A2), to_l1(left, 16, 64), whole<int8_t>(16, 64));
    LoadDataWithSparse(at<int8_t>(B2), to_l1(right, 16, 32, kSecond), at<uint8_t>(B1, 2 * kSecond),
                       {0, 1, 0, 0, 0, false, 0});
    settle();
    MmadWithSparse(at<int32_t>(CO1), at<int8_t>(A2), at<int8_t>(B2),
                   {16, 16, 64, false, 0, false, false, false});
    write_rows(c, 16, 16);
  }));
  EXPECT_EQ(values_of(c), (a * b).values);
}

TEST_F(CubeTest, FixpipeWritesEveryLayout) {
  const Matrix a = Matrix::random(20, 16, 10);
  const Matrix b = Matrix::random(16, 48, 11);
  const auto nz = global<half>(Matrix{20, 48});
  const auto split = global<float>(Matrix{20, 48});
  const auto columns = global<float>(Matrix{20, 48});
  EXPECT_OK(with_product(a, b, [&] {
    DataCopy(nz, at<float>(CO1), DataCopyCO12DstParams(48, 20, 20, 32, F322F16, 0, false, false));
    Fixpipe<float, float, CFG_NZ>(split, at<float>(CO1),
                                  {48, 20, 32, 20, false, NoQuant, 0, 1, 0, 0, 0, true});
    FixpipeParamsArch3510<CO2Layout::COLUMN_MAJOR> params(48, 20, 32, 20);
    params.params = {1, 0, 0, 1};
    Fixpipe<float, float, CFG_COLUMN_MAJOR>(columns, at<float>(CO1), params);
  }));
  EXPECT_EQ(values_of(nz), (a * b).as_nz(16).values);
  EXPECT_EQ(values_of(split), (a * b).as_nz(8).values);
  EXPECT_EQ(values_of(columns), (a * b).transposed().values);
}

TEST_F(CubeTest, QuantisationScalesRoundsShiftsAndSaturates) {
  // More columns than the FixPipe buffer has factors, and an odd number of groups.
  constexpr int kColumns = 304;
  const Matrix a = Matrix::random(16, 32, 12);
  const Matrix b = Matrix::random(32, kColumns, 13);
  const auto factor = [](float scale, uint64_t offset) {
    return std::bit_cast<uint32_t>(scale) | (offset & 511) << 37 | uint64_t{1} << 46;
  };
  std::vector<uint64_t> factors;
  Matrix bytes = a * b;
  Matrix halves = a * b;
  for (int j = 0; j < kColumns; ++j) {
    const float scale = 0.5F * static_cast<float>(j % 7);
    factors.push_back(factor(scale, -3));
    for (int i = 0; i < 16; ++i) {
      bytes(i, j) = std::clamp(std::nearbyint(bytes(i, j) * scale) - 3, -128.F, 127.F);
      halves(i, j) = std::max(halves(i, j), 0.F) / 4;
    }
  }
  const auto table = global(factors);
  const auto narrow = global<int8_t>(Matrix{16, kColumns});
  const auto wide = global<half>(Matrix{16, kColumns});
  EXPECT_OK(with_product<int8_t>(a, b, [&] {
    DataCopy(at<uint64_t>(C1), table, kColumns);
    settle();
    Fixpipe<int8_t, int32_t, CFG_NZ>(narrow, at<int32_t>(CO1), at<uint64_t>(C1),
                                     {kColumns, 16, 16, 16, false, VREQ8});
    // The factor's low 13 bits do not count.
    Fixpipe(wide, at<int32_t>(CO1),
            FixpipeParamsV220(kColumns, 16, 16, kColumns, true, DEQF16, factor(0.25F, 0) | 0x1fff));
  }));
  EXPECT_EQ(values_of(narrow), bytes.as_nz(32).values);
  EXPECT_EQ(values_of(wide), halves.values);
}

TEST_F(CubeTest, OnlyAChipWithThePathSharesL0CBetweenItsVectorCores) {
  const Matrix a = Matrix::random(32, 16, 14);
  const Matrix b = Matrix::random(16, 32, 15);
  const auto run_on = [&](const char* chip) {
    use_chip(chip);
    const auto c = global<float>(Matrix{32, 32});
    const auto share = [&] {
      FixpipeParamsArch3510<> params(32, 32, 32, 32);
      params.dualDstCtl = 1;
      Fixpipe(at<float>(VECIN), at<float>(CO1), params);
      CrossCoreSetFlag<2, PIPE_FIX>(8);
      if ASCEND_IS_AIC
        return;
      CrossCoreWaitFlag(8);
      DataCopy(c[GetSubBlockIdx() * 512], at<float>(VECIN), 512);
    };
    return with_product(a, b, share, KernelType::mixed_1_2) == ACL_SUCCESS ? values_of(c)
                                                                           : std::vector<float>{};
  };
  EXPECT_EQ(run_on("950pr"), (a * b).values);
  EXPECT_THAT(run_on("910b"), testing::IsEmpty());
  EXPECT_THAT(record.findings.back().message, testing::HasSubstr("Fixpipe from L0C to UB is not supported"));
}

}  // namespace
}  // namespace ascsim

#include "workloads/kernels/softmax.h"

#include "workloads/kernels/device_support.h"

namespace ascsim::kernels {
namespace {

using Floats = LocalTensor<float>;
constexpr int64_t kRepeat = 64;  // floats
constexpr int64_t kBlock = kPerBlock<float>;
// Finite, so that a stretch of -infinity weighs nothing instead of giving NaN.
constexpr float kLowest = -3.402823466e38F;

struct Maximum {
  static constexpr float kIdentity = kLowest;
  __aicore__ static void apply(const auto&... operands) { Max(operands...); }
  __aicore__ static void each_row(const Floats& to, const Floats& from, int32_t columns, int32_t rows,
                                  int32_t pitch) {
    WholeReduceMax(to, from, columns, rows, 1, 1, pitch / kBlock, ReduceOrder::ORDER_ONLY_VALUE);
  }
};

struct Total {
  static constexpr float kIdentity = 0;
  __aicore__ static void apply(const auto&... operands) { Add(operands...); }
  __aicore__ static void each_row(const Floats& to, const Floats& from, int32_t columns, int32_t rows,
                                  int32_t pitch) {
    WholeReduceSum(to, from, columns, rows, 1, 1, pitch / kBlock);
  }
};

struct Difference {
  __aicore__ static void apply(const auto&... operands) { Sub(operands...); }
};

struct Quotient {
  __aicore__ static void apply(const auto&... operands) { Div(operands...); }
};

// An operand of a matrix-shaped operation. A step of 0 uses the same data again.
struct View {
  const Floats& data;
  int64_t row_step;     // floats from one row to the next
  int64_t repeat_step;  // floats from one repeat of a row to the next
  uint8_t block_step = 1;

  __aicore__ Floats at(int64_t row, int64_t repeat) const {
    return data[row * row_step + repeat * repeat_step];
  }
};

// to = left op right over rows x columns. Repeats run down the rows or along them, whichever takes fewer
// instructions, and down them only if the 8-bit strides allow.
template <typename Op>
__aicore__ void combine(const View& to, const View& left, const View& right, int64_t rows, int64_t columns) {
  const auto issue = [&](int64_t row, int64_t repeat, uint64_t mask, uint8_t count, int64_t View::* step) {
    Op::apply(to.at(row, repeat), left.at(row, repeat), right.at(row, repeat), mask, count,
              BinaryRepeatParams(to.block_step, left.block_step, right.block_step, to.*step / kBlock,
                                 left.*step / kBlock, right.*step / kBlock));
  };
  const int64_t widest = greatest(to.row_step, greatest(left.row_step, right.row_step));
  const bool can_run_down = widest <= kMaxRepeats * kBlock;
  int64_t done = 0;
  if (!can_run_down || rows < columns / kRepeat) {
    done = columns / kRepeat;
    for (int64_t row = 0; row < rows; ++row) {
      for (int64_t repeat = 0; repeat < done; repeat += kMaxRepeats) {
        issue(row, repeat, kRepeat, least(kMaxRepeats, done - repeat), &View::repeat_step);
      }
    }
  }
  const int64_t batch = can_run_down ? kMaxRepeats : 1;
  for (int64_t repeat = done; repeat * kRepeat < columns; ++repeat) {
    for (int64_t row = 0; row < rows; row += batch) {
      issue(row, repeat, least(kRepeat, columns - repeat * kRepeat), least(batch, rows - row),
            &View::row_step);
    }
  }
}

// Lanes are rows. A statistic fills one block per row.
struct RowLayout {
  __aicore__ static int64_t statistic_size(const Rectangle& tile) { return tile.rows * kBlock; }
  __aicore__ static View spread(const Floats& statistic) { return {statistic, kBlock, 0, 0}; }

  // The scratch holds one result per row, then one repeat per row.
  template <typename Op>
  __aicore__ static void reduce(const Floats& statistic, const Floats& values, const Floats& scratch,
                                const Rectangle& tile) {
    if (tile.columns <= kRepeat) {
      Op::each_row(scratch, values, tile.columns, tile.rows, tile.ub_pitch);
    } else {
      // Folding a row into one repeat first is several times cheaper than reducing each of its repeats.
      const Floats folded = scratch[round_up(tile.rows, kBlock)];
      const View partial{folded, kRepeat, 0};
      Duplicate(folded, Op::kIdentity, tile.rows * kRepeat);
      combine<Op>(partial, {values, tile.ub_pitch, kRepeat}, partial, tile.rows, tile.columns);
      Op::each_row(scratch, folded, kRepeat, tile.rows, kRepeat);
    }
    Brcb(statistic, scratch, ceil_div(tile.rows, kBlock), BrcbRepeatParams(1, kBlock));
  }
};

// Lanes are columns. A statistic is one row.
struct ColumnLayout {
  __aicore__ static int64_t statistic_size(const Rectangle& tile) { return tile.ub_pitch; }
  __aicore__ static View spread(const Floats& statistic) { return {statistic, 0, kRepeat}; }

  // Halves the rows again and again, in a scratch of half a tile.
  template <typename Op>
  __aicore__ static void reduce(const Floats& statistic, const Floats& values, const Floats& scratch,
                                const Rectangle& tile) {
    const auto pitch = static_cast<int32_t>(tile.ub_pitch);
    Duplicate(statistic, Op::kIdentity, pitch);
    Floats rest = values;
    for (auto rows = static_cast<int32_t>(tile.rows); rows > 0; rows /= 2) {
      if (rows % 2 == 1) Op::apply(statistic, statistic, rest[(rows - 1) * pitch], pitch);
      if (rows > 1) Op::apply(scratch, rest, rest[rows / 2 * pitch], rows / 2 * pitch);
      rest = scratch;
    }
  }
};

// All arithmetic is in fp32, and no value passes through the scalar unit.
template <typename Layout, typename T>
class Normaliser {
 public:
  __aicore__ explicit Normaliser(const SoftmaxArguments& arguments)
      : arguments_(arguments), input_(global<T>(arguments.input)), output_(global<T>(arguments.output)) {
    pipe_.InitBuffer(loaded_, 2, arguments.tile * kSize<T>);
    pipe_.InitBuffer(computed_, 2, arguments.tile * kSize<T>);
    pipe_.InitBuffer(
        floats_,
        (arguments.tile + arguments.scratch + kSoftmaxStatistics * arguments.statistic) * kSize<float>);
    work_ = floats_.template Get<float>();
    scratch_ = work_[arguments.tile];
    max_ = scratch_[arguments.scratch];
    sum_ = max_[arguments.statistic];
    new_max_ = sum_[arguments.statistic];
    new_sum_ = new_max_[arguments.statistic];
  }

  // Normalises `lanes` neighbouring lanes, the first of which starts at `offset`.
  __aicore__ void process(int64_t offset, int64_t lanes) {
    const bool fits = arguments_.span == arguments_.length;
    if (!fits) measure(offset, lanes);
    for_each_tile(offset, lanes, [&](int64_t at, const Rectangle& tile, const Floats& values) {
      if (fits) Layout::template reduce<Maximum>(max_, values, scratch_, tile);
      exponentiate(values, max_, tile);
      if (fits) Layout::template reduce<Total>(sum_, work_, scratch_, tile);
      divide_and_store(at, tile);
    });
  }

 private:
  // A first pass over lanes longer than a tile. The sum is rescaled whenever the maximum grows.
  __aicore__ void measure(int64_t offset, int64_t lanes) {
    const auto size = static_cast<int32_t>(Layout::statistic_size(tile_of(lanes, 1)));
    Duplicate(max_, kLowest, size);
    Duplicate(sum_, 0.0F, size);
    for_each_tile(offset, lanes, [&](int64_t, const Rectangle& tile, const Floats& values) {
      Layout::template reduce<Maximum>(new_max_, values, scratch_, tile);
      Max(new_max_, new_max_, max_, size);
      exponentiate(values, new_max_, tile);
      Layout::template reduce<Total>(new_sum_, work_, scratch_, tile);
      Sub(max_, max_, new_max_, size);
      Exp(max_, max_, size);
      Mul(sum_, sum_, max_, size);
      Add(sum_, sum_, new_sum_, size);
      Adds(max_, new_max_, 0.0F, size);
    });
  }

  __aicore__ Rectangle tile_of(int64_t lanes, int64_t span) const {
    if constexpr (kSame<Layout, RowLayout>) {
      return {lanes, span, arguments_.length, round_up(span, kPerBlock<T>)};
    } else {
      return {span, lanes, arguments_.inner, round_up(lanes, kPerBlock<T>)};
    }
  }

  __aicore__ static int32_t size_of(const Rectangle& tile) { return tile.rows * tile.ub_pitch; }

  template <typename Body>
  __aicore__ void for_each_tile(int64_t offset, int64_t lanes, Body body) {
    for (int64_t start = 0; start < arguments_.length; start += arguments_.span) {
      const Rectangle tile = tile_of(lanes, least(arguments_.span, arguments_.length - start));
      const int64_t at = offset + start * arguments_.inner;
      LocalTensor<T> source = loaded_.template AllocTensor<T>();
      load(source, input_[at], tile);
      loaded_.EnQue(source);
      source = loaded_.template DeQue<T>();
      if constexpr (kSame<T, float>) {
        body(at, tile, source);
      } else {
        Cast(work_, source, RoundMode::CAST_NONE, size_of(tile));
        body(at, tile, work_);
      }
      loaded_.FreeTensor(source);
    }
  }

  template <typename Op>
  __aicore__ static void by_lane(const Floats& to, const Floats& values, const Floats& statistic,
                                 const Rectangle& tile) {
    combine<Op>({to, tile.ub_pitch, kRepeat}, {values, tile.ub_pitch, kRepeat}, Layout::spread(statistic),
                tile.rows, tile.ub_pitch);
  }

  __aicore__ void exponentiate(const Floats& values, const Floats& max, const Rectangle& tile) {
    by_lane<Difference>(work_, values, max, tile);
    Exp(work_, work_, size_of(tile));
  }

  __aicore__ void divide_and_store(int64_t at, const Rectangle& tile) {
    LocalTensor<T> result = computed_.template AllocTensor<T>();
    if constexpr (kSame<T, float>) {
      by_lane<Quotient>(result, work_, sum_, tile);
    } else {
      by_lane<Quotient>(work_, work_, sum_, tile);
      Cast(result, work_, RoundMode::CAST_RINT, size_of(tile));
    }
    computed_.EnQue(result);
    result = computed_.template DeQue<T>();
    store(output_[at], result, tile);
    computed_.FreeTensor(result);
  }

  const SoftmaxArguments& arguments_;
  GlobalTensor<T> input_, output_;
  TPipe pipe_;
  TQue<TPosition::VECIN, 1> loaded_;
  TQue<TPosition::VECOUT, 1> computed_;
  TBuf<TPosition::VECCALC> floats_;
  Floats work_, scratch_, max_, sum_, new_max_, new_sum_;
};

template <typename T>
__aicore__ void normalise_rows(const SoftmaxArguments& arguments) {
  Normaliser<RowLayout, T> normaliser(arguments);
  const Range share = my_share(arguments.outer);
  for (int64_t row = share.begin; row < share.end; row += arguments.lanes) {
    normaliser.process(row * arguments.length, least(arguments.lanes, share.end - row));
  }
}

template <typename T>
__aicore__ void normalise_columns(const SoftmaxArguments& arguments) {
  Normaliser<ColumnLayout, T> normaliser(arguments);
  const int64_t strips = ceil_div(arguments.inner, arguments.lanes);
  const Range share = my_share(arguments.outer * strips);
  for (int64_t strip = share.begin; strip < share.end; ++strip) {
    const int64_t column = strip % strips * arguments.lanes;
    normaliser.process(strip / strips * arguments.length * arguments.inner + column,
                       least(arguments.lanes, arguments.inner - column));
  }
}

__aicore__ void softmax(const void* block) {
  const auto& arguments = *static_cast<const SoftmaxArguments*>(block);
  with_float_type(arguments.dtype, [&]<typename T>(T) {
    if (arguments.inner == 1) {
      normalise_rows<T>(arguments);
    } else {
      normalise_columns<T>(arguments);
    }
  });
}

}  // namespace

const Kernel kSoftmax{"softmax", KernelType::vector, softmax};

}  // namespace ascsim::kernels

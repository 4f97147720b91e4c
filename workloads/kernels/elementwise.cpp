#include "workloads/kernels/elementwise.h"

#include "workloads/kernels/device_support.h"

namespace ascsim::kernels {
namespace {

// The standard vector pipeline: load, compute and store overlap from tile to tile. A Formula states its
// number of inputs and computes one tile.
template <typename Formula, typename T>
class Pipeline {
 public:
  __aicore__ explicit Pipeline(const ElementwiseArguments& arguments)
      : output_(global<T>(arguments.output)), slot_(round_up(arguments.tile, kPerBlock<T>)) {
    for (int i = 0; i < kInputs; ++i) {
      inputs_[i] = global<T>(arguments.inputs[i]);
      if (arguments.bypass_l2) inputs_[i].SetL2CacheHint(CacheMode::CACHE_MODE_DISABLE);
    }
    // A tile's inputs lie side by side in one buffer, so that one flag covers them all.
    if constexpr (kInputs > 0) pipe_.InitBuffer(loaded_, arguments.buffers, kInputs * slot_ * kSize<T>);
    pipe_.InitBuffer(computed_, arguments.buffers, slot_ * kSize<T>);
    if constexpr (kWidens) pipe_.InitBuffer(wide_, kInputs * slot_ * kSize<float>);
  }

  __aicore__ void process(int64_t offset, int32_t count) {
    LocalTensor<T> sources;
    if constexpr (kInputs > 0) sources = load_inputs(offset, count);
    LocalTensor<T> result = computed_.template AllocTensor<T>();
    compute(result, sources, count);
    if constexpr (kInputs > 0) loaded_.FreeTensor(sources);
    computed_.EnQue(result);
    result = computed_.template DeQue<T>();
    store(output_[offset], result, count);
    computed_.FreeTensor(result);
  }

 private:
  static constexpr int kInputs = Formula::kInputs;
  // The vector unit has no bf16 arithmetic.
  static constexpr bool kWidens = kSame<T, bfloat16_t> && kInputs > 0;

  __aicore__ LocalTensor<T> load_inputs(int64_t offset, int32_t count) {
    const LocalTensor<T> buffer = loaded_.template AllocTensor<T>();
    for (int i = 0; i < kInputs; ++i) load(buffer[i * slot_], inputs_[i][offset], count);
    loaded_.EnQue(buffer);
    return loaded_.template DeQue<T>();
  }

  __aicore__ void compute(const LocalTensor<T>& result, const LocalTensor<T>& sources, int32_t count) {
    if constexpr (kWidens) {
      const LocalTensor<float> wide = wide_.template Get<float>();
      for (int i = 0; i < kInputs; ++i)
        Cast(wide[i * slot_], sources[i * slot_], RoundMode::CAST_NONE, count);
      apply(wide, wide, count);
      Cast(result, wide, RoundMode::CAST_RINT, count);
    } else {
      apply(result, sources, count);
    }
  }

  template <typename U>
  __aicore__ void apply(const LocalTensor<U>& result, const LocalTensor<U>& sources, int32_t count) {
    if constexpr (kInputs == 0) {
      Formula::apply(result, count);
    } else if constexpr (kInputs == 1) {
      Formula::apply(result, sources, count);
    } else {
      Formula::apply(result, sources, sources[slot_], count);
    }
  }

  TPipe pipe_;
  TQue<TPosition::VECIN, 1> loaded_;
  TQue<TPosition::VECOUT, 1> computed_;
  TBuf<TPosition::VECCALC> wide_;
  GlobalTensor<T> inputs_[kMaxElementwiseInputs];
  GlobalTensor<T> output_;
  int64_t slot_;
};

template <typename Formula>
__aicore__ void elementwise(const void* block) {
  const auto& arguments = *static_cast<const ElementwiseArguments*>(block);
  const auto run = [&]<typename T>(T) {
    const Range share = my_share(ceil_div(arguments.count, arguments.granule));
    const int64_t end = least(share.end * arguments.granule, arguments.count);
    const int64_t tile = arguments.tile;
    Pipeline<Formula, T> pipeline(arguments);
    for (int64_t offset = share.begin * arguments.granule; offset < end; offset += tile) {
      pipeline.process(offset, least(tile, end - offset));
    }
  };
  if (arguments.dtype == DType::int32) {
    run(int32_t{});
  } else {
    with_float_type(arguments.dtype, run);
  }
}

struct Sum {
  static constexpr int kInputs = 2;
  template <typename T>
  __aicore__ static void apply(const LocalTensor<T>& z, const LocalTensor<T>& x, const LocalTensor<T>& y,
                               int32_t count) {
    Add(z, x, y, count);
  }
};

struct Rectifier {
  static constexpr int kInputs = 1;
  template <typename T>
  __aicore__ static void apply(const LocalTensor<T>& y, const LocalTensor<T>& x, int32_t count) {
    Relu(y, x, count);
  }
};

struct Zero {
  static constexpr int kInputs = 0;
  template <typename T>
  __aicore__ static void apply(const LocalTensor<T>& y, int32_t count) {
    Duplicate(y, T(0), count);
  }
};

}  // namespace

const Kernel kAdd{"add", KernelType::vector, elementwise<Sum>};
const Kernel kRelu{"relu", KernelType::vector, elementwise<Rectifier>};
const Kernel kZeros{"zeros", KernelType::vector, elementwise<Zero>};

}  // namespace ascsim::kernels

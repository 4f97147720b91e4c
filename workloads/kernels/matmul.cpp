#include "workloads/kernels/matmul.h"

#include "workloads/kernels/device_support.h"

namespace ascsim::kernels {
namespace {

constexpr int64_t kSide = 16;  // of a fractal of 16-bit elements
constexpr int64_t kFractal = kSide * kSide;
constexpr int64_t kMaxNd2NzPitch = 0xffff;
// Below this many fractals of C, the hardware does not order one accumulation after another.
constexpr int64_t kSelfOrderedFractals = 10;
// Values of unitFlag, by which FIX follows the last multiplication through L0C without a flag.
constexpr uint8_t kKeepUnits = 2;
constexpr uint8_t kHandOverUnits = 3;

// A stretch of rows of A or of columns of B, or a stretch of k.
struct Stretch {
  int64_t start, size;
  __aicore__ int64_t fractals() const { return ceil_div(size, kSide); }
};

// One direction of a grid of fractals that moves from L1 to L0; the steps count fractals.
struct Direction {
  int64_t count, l1_step, l0_step;
};

// How fractals reach L0. Chips that keep A as Nz move a whole grid of them at once, k being the outer
// direction for both operands. The others move one run at a time, and keep A with k as the inner direction.
enum class Route { grid, runs_k_outer, runs_k_inner };

// The way of A or B from GM through its two L1 buffers to its two L0 buffers.
template <typename T>
struct Operand {
  GlobalTensor<T> gm;
  int64_t pitch;
  bool k_is_row;  // stored with one row per step of k, so that its fractals must be transposed
  LocalTensor<T> l1, l0;
  int64_t l1_size, l0_size;
  Route route = Route::grid;

  __aicore__ void to_l1(int buffer, const Stretch& side, const Stretch& chunk) const {
    const Stretch& rows = k_is_row ? chunk : side;
    const Stretch& columns = k_is_row ? side : chunk;
    const int64_t step = pitch <= kMaxNd2NzPitch ? rows.size : 1;
    const Nd2NzParams layout(1, step, columns.size, 0, least(pitch, kMaxNd2NzPitch), rows.fractals() * kSide,
                             1, 0);
    for (int64_t row = 0; row < rows.size; row += step) {
      DataCopy(l1[buffer * l1_size + row * kSide], gm[(rows.start + row) * pitch + columns.start], layout);
    }
  }

  // `slice` is counted from the start of the chunk.
  __aicore__ void to_l0(int l0_buffer, int l1_buffer, const Stretch& side, const Stretch& chunk,
                        const Stretch& slice) const {
    const bool k_is_inner = route == Route::runs_k_inner;
    const Direction across{side.fractals(), k_is_row ? chunk.fractals() : 1,
                           k_is_inner ? slice.fractals() : 1};
    const Direction along{slice.fractals(), k_is_row ? 1 : side.fractals(), k_is_inner ? 1 : side.fractals()};
    const LocalTensor<T> from = l1[l1_buffer * l1_size + slice.start / kSide * along.l1_step * kFractal];
    const LocalTensor<T> to = l0[l0_buffer * l0_size];
    const int64_t fractals = across.count * along.count;
    if (route == Route::grid) {
      const Direction& down = k_is_row ? along : across;
      const Direction& right = k_is_row ? across : along;
      LoadData(to, from,
               LoadData2DParamsV2(0, 0, down.count, right.count, right.l1_step, along.l0_step, k_is_row, 0));
    } else if (across.l1_step == across.l0_step && along.l1_step == along.l0_step &&
               fractals <= kMaxRepeats) {
      move(to, from, {fractals, 1, 1}, {1, 0, 0});
    } else if (across.count >= along.count) {
      move(to, from, across, along);
    } else {
      move(to, from, along, across);
    }
  }

  __aicore__ void move(const LocalTensor<T>& to, const LocalTensor<T>& from, const Direction& repeated,
                       const Direction& looped) const {
    const LoadData2DParams run(0, repeated.count, repeated.l1_step, 0, repeated.l0_step - 1, k_is_row, 0);
    for (int64_t i = 0; i < looped.count; ++i) {
      LoadData(to[i * looped.l0_step * kFractal], from[i * looped.l1_step * kFractal], run);
    }
  }
};

// One copy of A and of B to L1, and the tile of C that it contributes to.
struct Step {
  int64_t tile;
  Stretch rows, columns, chunk;
};

// Cores take tiles of C in turn. Each buffer of L1 and L0 has the flags of its number.
template <typename T>
class Multiplier {
 public:
  __aicore__ explicit Multiplier(const MatmulArguments& arguments)
      : problem_(arguments.problem),
        tiling_(arguments.tiling),
        tile_rows_(ceil_div(problem_.m, tiling_.base_m)),
        tile_columns_(ceil_div(problem_.n, tiling_.base_n)),
        a_(operand(arguments.a, problem_.m, problem_.trans_a, tiling_.base_m, TPosition::A1, 0,
                   TPosition::A2)),
        b_(operand(arguments.b, problem_.n, !problem_.trans_b, tiling_.base_n, TPosition::B1,
                   2 * a_.l1_size * kSize<T>, TPosition::B2)),
        c_(global<T>(arguments.c)),
        accumulator_(TPosition::CO1, 0, tiling_.base_m * tiling_.base_n) {
    if (arguments.a_is_nz) return;
    a_.route = Route::runs_k_inner;
    b_.route = Route::runs_k_outer;
  }

  __aicore__ void run() {
    const int64_t tiles = tile_rows_ * tile_columns_;
    if (GetBlockIdx() >= tiles) return;
    for (int buffer = 0; buffer < 2; ++buffer) {
      SetFlag<HardEvent::MTE1_MTE2>(buffer);
      SetFlag<HardEvent::M_MTE1>(buffer);
    }
    Step step = first_step_of(GetBlockIdx());
    fetch(step, 0);
    for (int buffer = 0; step.tile < tiles; buffer ^= 1) {
      // Issued a step early, across tiles too: the scalar unit would otherwise reach it only once the short
      // queues of MTE1 and M had nearly drained.
      const Step next = step_after(step, tiles);
      if (next.tile < tiles) fetch(next, buffer ^ 1);
      multiply(step, buffer);
      if (next.tile != step.tile) write_out(step);
      step = next;
    }
    for (int buffer = 0; buffer < 2; ++buffer) {
      WaitFlag<HardEvent::MTE1_MTE2>(buffer);
      WaitFlag<HardEvent::M_MTE1>(buffer);
    }
    PipeBarrier<PIPE_ALL>();
  }

 private:
  __aicore__ Operand<T> operand(void* address, int64_t side, bool k_is_row, int64_t base, TPosition l1,
                                int64_t l1_address, TPosition l0) const {
    const int64_t l1_size = base * tiling_.chunk_k;
    const int64_t l0_size = base * tiling_.base_k;
    return {global<T>(address),
            k_is_row ? side : problem_.k,
            k_is_row,
            LocalTensor<T>(l1, l1_address, 2 * l1_size),
            LocalTensor<T>(l0, 0, 2 * l0_size),
            l1_size,
            l0_size};
  }

  __aicore__ static Stretch stretch(int64_t start, int64_t size, int64_t limit) {
    return {start, least(size, limit - start)};
  }

  __aicore__ Step first_step_of(int64_t tile) const {
    const int64_t band_start = tile / (tiling_.band * tile_columns_) * tiling_.band;
    const int64_t height = least(tiling_.band, tile_rows_ - band_start);
    const int64_t place = tile - band_start * tile_columns_;
    return {tile, stretch((band_start + place % height) * tiling_.base_m, tiling_.base_m, problem_.m),
            stretch(place / height * tiling_.base_n, tiling_.base_n, problem_.n),
            stretch(0, tiling_.chunk_k, problem_.k)};
  }

  __aicore__ Step step_after(const Step& step, int64_t tiles) const {
    const int64_t depth = step.chunk.start + step.chunk.size;
    if (depth < problem_.k) {
      return {step.tile, step.rows, step.columns, stretch(depth, tiling_.chunk_k, problem_.k)};
    }
    const int64_t tile = step.tile + GetBlockNum();
    return tile < tiles ? first_step_of(tile) : Step{tiles};
  }

  __aicore__ void fetch(const Step& step, int buffer) const {
    WaitFlag<HardEvent::MTE1_MTE2>(buffer);
    a_.to_l1(buffer, step.rows, step.chunk);
    b_.to_l1(buffer, step.columns, step.chunk);
    SetFlag<HardEvent::MTE2_MTE1>(buffer);
  }

  __aicore__ void multiply(const Step& step, int l1_buffer) {
    // With m = 1 the cube would read A as a plain vector, not as fractals.
    const int64_t m = greatest(step.rows.size, 2);
    const bool needs_barrier = (m / kSide) * (step.columns.size / kSide) < kSelfOrderedFractals;
    WaitFlag<HardEvent::MTE2_MTE1>(l1_buffer);
    for (int64_t depth = 0; depth < step.chunk.size; depth += tiling_.base_k, l0_buffer_ ^= 1) {
      const Stretch slice = stretch(depth, tiling_.base_k, step.chunk.size);
      WaitFlag<HardEvent::M_MTE1>(l0_buffer_);
      a_.to_l0(l0_buffer_, l1_buffer, step.rows, step.chunk, slice);
      b_.to_l0(l0_buffer_, l1_buffer, step.columns, step.chunk, slice);
      SetFlag<HardEvent::MTE1_M>(l0_buffer_);
      WaitFlag<HardEvent::MTE1_M>(l0_buffer_);
      const int64_t done = step.chunk.start + depth;
      if (needs_barrier && done > 0) PipeBarrier<PIPE_M>();
      const uint8_t units = done + slice.size == problem_.k ? kHandOverUnits : kKeepUnits;
      Mmad(accumulator_, a_.l0[l0_buffer_ * a_.l0_size], b_.l0[l0_buffer_ * b_.l0_size],
           MmadParams(m, step.columns.size, slice.size, units, false, done == 0));
      SetFlag<HardEvent::M_MTE1>(l0_buffer_);
    }
    SetFlag<HardEvent::MTE1_MTE2>(l1_buffer);
  }

  __aicore__ void write_out(const Step& step) const {
    FixpipeParamsV220 layout(step.columns.size, step.rows.size, step.rows.fractals() * kSide, problem_.n,
                             false);
    layout.quantPre = kSame<T, half> ? QuantMode_t::F322F16 : QuantMode_t::F322BF16;
    layout.unitFlag = kHandOverUnits;
    Fixpipe(c_[step.rows.start * problem_.n + step.columns.start], accumulator_, layout);
  }

  MatmulProblem problem_;
  MatmulTiling tiling_;
  int64_t tile_rows_, tile_columns_;
  Operand<T> a_, b_;
  GlobalTensor<T> c_;
  LocalTensor<float> accumulator_;
  int l0_buffer_ = 0;
};

__aicore__ void matrix_product(const void* block) {
  const auto& arguments = *static_cast<const MatmulArguments*>(block);
  InitSocState();
  if (arguments.dtype == DType::fp16) {
    Multiplier<half>(arguments).run();
  } else {
    Multiplier<bfloat16_t>(arguments).run();
  }
}

}  // namespace

const Kernel kMatmul{"matmul", KernelType::cube, matrix_product};

}  // namespace ascsim::kernels

// The SoftMax family.
#include <numbers>

#include "ascendc/softmax.h"
#include "runtime/advanced/plan.h"
#include "runtime/advanced/rows.h"
#include "runtime/ascendc/call.h"

namespace ascsim::advanced {
namespace {

// A request's tensors, null where the function has none, and its scalars.
struct Softmax {
  const abi::Tensor *destination, *source, *sum, *max, *exp_max, *old_sum, *old_max, *own_max;
  bool update;
  bool side_by_side;  // statistics have one element for each row instead of a block
};

Tile load(const Softmax& softmax, const Rows& rows, const abi::Tensor* tensor) {
  if (softmax.side_by_side) return load_values(rows.sequence, *tensor, rows.first, rows.count);
  return widened(rows.sequence.per_row(*tensor, 0).part(rows.first, rows.count));
}

void store(const Softmax& softmax, const Rows& rows, const abi::Tensor* tensor, const Tile& statistic) {
  if (tensor == nullptr) return;
  if (softmax.side_by_side) return store_values(*tensor, rows.first, statistic);
  assign(rows.sequence.per_row(*tensor, 0).part(rows.first, rows.count), statistic);
}

void forward(Routine routine, const Softmax& softmax, const Rows& rows) {
  const Tile destination = rows.of(softmax.destination);
  Tile x = widened(rows.of(softmax.source));
  const bool is_given = routine == Routine::SimpleSoftMax;
  Tile max = is_given ? load(softmax, rows, softmax.max) : row_maxima(rows.unpadded(x));
  Tile decay;  // of what earlier columns summed to
  if (softmax.update) {
    store(softmax, rows, softmax.own_max, max);
    const Tile old_max = load(softmax, rows, softmax.old_max);
    max = apply(LaneOp::Max, std::move(max), old_max);
    decay = exp(old_max - max);
  }
  if (!is_given) store(softmax, rows, softmax.max, max);

  rows.sequence.lend(destination);
  Tile result = std::move(x) - std::move(max);
  Tile shifted = routine == Routine::LogSoftMax ? result : Tile{};
  result = exp(std::move(result));
  Tile sum = is_given ? load(softmax, rows, softmax.sum) : row_sums(rows.unpadded(result));
  if (softmax.update) {
    Tile carried = decay * load(softmax, rows, softmax.old_sum);
    sum = std::move(sum) + carried;
    store(softmax, rows, softmax.exp_max, routine == Routine::SoftmaxFlash ? carried / sum : decay);
  }
  if (!is_given) store(softmax, rows, softmax.sum, sum);

  if (routine == Routine::LogSoftMax) {
    // To base 10, as documented.
    result = (std::move(shifted) - ln(std::move(sum))) * std::numbers::log10e;
  } else if (routine != Routine::SoftmaxFlashV2) {
    result = std::move(result) / std::move(sum);
  }
  assign(destination, result);
}

void backward(const Request& request, const Rows& rows) {
  const Tile y = widened(rows.of(request.tensors[1]));
  const Tile gradient = widened(rows.of(request.tensors[2]));
  const Tile dot = row_sums(rows.unpadded(gradient) * rows.unpadded(y));
  const bool only_front = request.scalars[0] != 0;
  if (only_front)
    return assign(rows.sequence.per_row(*request.tensors[0], 0).part(rows.first, rows.count), dot);
  assign(rows.of(request.tensors[0]), (gradient - dot) * y);
}

}  // namespace

std::optional<Plan> plan_softmax(const Request& request) {
  const Routine routine = request.routine;
  if (routine < Routine::SoftMax || routine > Routine::SoftmaxGradFront) return std::nullopt;
  require_floats(*request.tensors[0]);
  if (request.extent.fractal) throw Unsupported{"in the NZ format"};
  if (routine >= Routine::SoftmaxGrad)
    return by_rows(request, [&](const Rows& rows) { backward(request, rows); });
  const auto& [destination, source, sum, max, exp_max, old_sum, old_max, own_max] = request.tensors;
  const bool is_flash = routine == Routine::SoftmaxFlash || routine == Routine::SoftmaxFlashV2;
  const Softmax softmax{destination,
                        source,
                        sum,
                        max,
                        exp_max,
                        old_sum,
                        old_max,
                        own_max,
                        is_flash && request.scalars[0] != 0,
                        routine == Routine::SoftmaxFlashV2 && request.scalars[1] != 0};
  return by_rows(request, [=](const Rows& rows) { forward(routine, softmax, rows); });
}

}  // namespace ascsim::advanced

namespace ascsim::abi {

bool adjust_softmax(const Tensor& result, const Tensor& max, std::uint32_t from, double to,
                    const Extent& extent, int step) {
  const ascendc::CompositeCall call(ASCSIM_CALL());
  if (extent.fractal) call.unsupported("AdjustSoftMaxRes in the NZ format");
  advanced::Sequence sequence(Tensor{}, !call.unit.work().auto_sync);
  const advanced::Tile rows = sequence.matrix(result, extent.rows, extent.pitch, extent.pitch);
  const advanced::Tile maxima = sequence.per_row(max, extent.rows);
  bool found = false;
  for (std::int64_t row = 0; row < extent.rows; ++row) {
    if (sequence.read(maxima, row * (step == 0 ? maxima.pitch : step)) != from) continue;
    sequence.fill(rows.part(row, 1), to);
    found = true;
  }
  return found;
}

}  // namespace ascsim::abi

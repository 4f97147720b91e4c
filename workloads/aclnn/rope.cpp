// Rotary position embedding.
#include <algorithm>

#include "aclnnop/aclnn_apply_rotary_pos_emb.h"
#include "aclnnop/aclnn_rotary_position_embedding.h"
#include "sim/input_error.h"
#include "workloads/aclnn/function.h"

namespace ascsim::aclnn {
namespace {

// Which elements of a row turn into each other.
enum Mode : int64_t { kHalves, kNeighbours, kQuarters, kNeighboursToHalves };

// Each row as two: its even elements, then its odd ones.
View by_parity(const View& view) {
  const std::size_t last = view.rank() - 1;
  return view.split(last, view.shape()[last] / 2).swapped(last, last + 1);
}

// The operator pairs the halves of a row. The other modes are that, on rearranged rows.
void rotate(Planner& plan, std::vector<View> inputs, int64_t mode, const View& out) {
  for (const View& view : inputs) require_same_type(view, out);
  plan.require_taken(out);
  const Call checked(plan.op(), {inputs[0].type, inputs[1].type, inputs[2].type});
  require_shape(out, checked.output().shape);
  if (mode < kHalves || mode > kNeighboursToHalves) throw InputError("mode must be 0 to 3");
  if (out.empty()) return;

  const auto sort_by_parity = [&](View& view) { view = plan.dense(by_parity(view)).reshaped(view.shape()); };
  if (mode == kNeighbours) {
    std::ranges::for_each(inputs, sort_by_parity);
    const View places = by_parity(out);
    return plan.copy(places, plan.compute(plan.op(), inputs, {}).reshaped(places.shape()));
  }
  if (mode == kQuarters) {
    if (out.shape().back() % 4 != 0) throw InputError("with mode=2 the last extent must be a multiple of 4");
    for (View& view : inputs) view = view.split(view.rank() - 1, 2);
    return plan.compute(plan.op(), inputs, {}, out.split(out.rank() - 1, 2));
  }
  if (mode == kNeighboursToHalves) sort_by_parity(inputs[0]);
  plan.compute(plan.op(), inputs, {}, out);
}

void rotate_one(Planner& plan, In x, In cos, In sin, int64_t mode, In out) {
  plan.mismatch_status = ACLNN_ERR_INNER_TILING_ERROR;
  rotate(plan, {plan.input(x, "x"), plan.input(cos, "cos"), plan.input(sin, "sin")}, mode,
         plan.output(out, "out"));
}

// Broadcasting follows from the shapes, so the three layouts need no more than a check.
void rotate_both(Planner& plan, In query, In key, In cos, In sin, int64_t layout) {
  const std::array turned{plan.output(query, "queryRef"), plan.output(key, "keyRef")};
  const View cosines = plan.dense(plan.input(cos, "cos")), sines = plan.dense(plan.input(sin, "sin"));
  require_parameter(layout >= 1 && layout <= 3, "layout must be 1 (BSND), 2 (SBND) or 3 (BNSD)");
  for (const View& view : turned) rotate(plan, {view, cosines, sines}, kHalves, view);
}

}  // namespace

ASCSIM_DEFINE_ACLNN(RotaryPositionEmbedding, (In x, In cos, In sin, int64_t mode, Out out),
                    rotate_one(plan, x, cos, sin, mode, out));
ASCSIM_DEFINE_ACLNN(ApplyRotaryPosEmb, (Out query, Out key, In cos, In sin, int64_t layout),
                    rotate_both(plan, query, key, cos, sin, layout));

}  // namespace ascsim::aclnn

#include "workloads/aclnn/attention.h"

#include <fmt/format.h>

#include <algorithm>

namespace ascsim::aclnn {
namespace {

constexpr std::size_t kBatch = 0, kHeads = 1, kRows = 2, kWidth = 3;

View as_bnsd(const View& view, std::string_view layout, std::int64_t heads) {
  View result = view;
  if (layout == "BSH" && view.rank() == 3 && view.shape()[2] % heads == 0) {
    result = view.split(2, heads).swapped(1, 2);
  } else if (layout == "BSH" || view.rank() != 4) {
    result = {};
  } else if (layout == "BSND") {
    result = view.swapped(1, 2);
  }
  if (result.rank() != 4 || result.shape()[kHeads] != heads)
    refuse_parameter(fmt::format("{} is not {} with {} heads", view.text(), layout, heads));
  return result;
}

// The length of one sequence of the batch. A single entry stands for all.
std::int64_t length_of(Integers lengths, const char* name, std::int64_t sequence, const View& tensor) {
  const std::int64_t room = tensor.shape()[kRows];
  if (lengths == nullptr) return room;
  const auto list = object_of(lengths, name);
  if (list->empty()) return room;
  if (list->size() > 1 && sequence >= std::ssize(*list))
    refuse_parameter(fmt::format("{} must have one entry, or one for each sequence", name));
  const std::int64_t length = (*list)[list->size() == 1 ? 0 : sequence];
  if (length < 0 || length > room)
    refuse_parameter(fmt::format("{} holds {}, but the sequences of {} have room for {}", name, length,
                                 tensor.name, room));
  return length;
}

// With the axes of the scores, of which the first two may have one element for all.
View mask_as_bnss(View mask, std::int64_t batch, std::int64_t queries) {
  if (size_of(mask.dtype()) != 1 || mask.rank() < 2 || mask.rank() > 4)
    refuse_parameter(mask.text() + " must be bool, int8 or uint8, with 2 to 4 axes");
  // Two axes are queries and keys, except when decoding, where the first is the batch.
  if (mask.rank() == 2) mask = mask.with_axis(queries == 1 && mask.shape()[0] == batch ? 1 : 0);
  if (mask.rank() == 3) mask = mask.with_axis(kHeads);
  if (mask.shape()[kBatch] != 1 && mask.shape()[kBatch] != batch)
    refuse_parameter(mask.text() + " must be for one sequence, or for each");
  return mask;
}

// Sequences of equal length, which one kernel takes.
struct Group {
  View q, k, v, out;
  std::optional<View> mask;
  std::int64_t queries, keys;
};

// The fused kernel takes no mask, so these scores pass through memory.
void attend_masked(Planner& plan, const Group& group, double scale) {
  const auto& [q, k, v, out, mask, queries, keys] = group;
  if (mask->shape()[kRows] < queries || mask->shape()[kWidth] < keys)
    refuse_parameter(fmt::format("{} is too small for {} queries and {} keys", mask->text(), queries, keys));
  const Operator &multiply = *find_operator("batch_matmul"), &muls = *find_operator("muls");
  const std::int64_t batch = q.shape()[kBatch], heads = q.shape()[kHeads], key_heads = k.shape()[kHeads],
                     width = q.shape()[kWidth];
  // Query heads that share a head of k are the rows of one matrix.
  const auto stacked = [&](const View& view, std::int64_t columns) {
    return view.reshaped({batch, key_heads, heads / key_heads * queries, columns});
  };
  const View scores =
      plan.compute(multiply,
                   {stacked(plan.dense(q), width), plan.dense(k).reshaped({batch, key_heads, width, keys})},
                   {{"trans_b", true}, {"keep_fp32", true}})
          .reshaped({batch, heads, queries, keys});
  plan.compute(muls, {scores}, {{"value", scale}}, scores);
  // Finite, so that a row with nothing left to see gives the mean of v, and not NaN.
  constexpr double kHidden = -1e30;
  const View hidden = plan.dense(mask->sliced(kRows, 0, queries).sliced(kWidth, 0, keys), DType::fp32);
  plan.compute(*find_operator("add"), {scores, hidden}, {{"alpha", kHidden}}, scores);
  const View weights = plan.dense(plan.compute(*find_operator("softmax"), {scores}, {}), q.dtype());
  plan.copy(out, plan.compute(multiply, {stacked(weights, keys), v}, {}).reshaped(out.shape()));
}

void attend_group(Planner& plan, Group group, const AttentionRequest& request) {
  auto& [q, k, v, out, mask, queries, keys] = group;
  const Call checked(plan.op(), {q.type, k.type, v.type});
  // Rows past the end of a sequence see no key, which makes them zero.
  if (const std::int64_t rows = q.shape()[kRows]; queries < rows) {
    plan.compute(plan.op(), {q.sliced(kRows, queries, rows), k.sliced(kRows, 0, 0), v.sliced(kRows, 0, 0)},
                 {}, out.sliced(kRows, queries, rows));
  }
  q = q.sliced(kRows, 0, queries);
  out = out.sliced(kRows, 0, queries);
  if (out.empty()) return;
  // If the first query stands at the first key, no query sees a key past the last query.
  if (request.sparse_mode == kCausalFromFirst) keys = std::min(keys, queries);
  const bool fused = !mask || keys == 0;
  // The kernel reads the filled part of a dense cache where it lies.
  if (!fused || keys == 0 || !k.is_dense() || !v.is_dense()) {
    k = k.sliced(kRows, 0, keys);
    v = v.sliced(kRows, 0, keys);
  }
  if (!fused) return attend_masked(plan, group, request.scale);
  // To the operator, a scale of 0 means its default.
  const double scale = request.scale != 0 ? request.scale : std::numeric_limits<float>::min();
  plan.compute(plan.op(), {q, k, v},
               {{"scale", scale},
                {"kv_length", keys},
                {"causal", request.sparse_mode >= kCausalFromFirst && keys > 0}},
               out);
}

// One group for the whole batch if its sequences are alike, and one for each otherwise.
std::vector<Group> groups_of(const Group& whole, const AttentionRequest& request, std::span<const View> keys,
                             std::span<const View> values) {
  const std::int64_t batch = whole.q.shape()[kBatch];
  const auto of_sequence = [](const View& view, std::int64_t sequence) {
    return view.shape()[kBatch] == 1 ? view : view.sliced(kBatch, sequence, sequence + 1);
  };
  for (const auto list : {keys, values}) {
    const auto holds = [&](const View& view) {
      return view.shape()[kBatch] == (list.size() == 1 ? batch : 1);
    };
    require_parameter(
        (list.size() == 1 || std::ssize(list) == batch) && std::ranges::all_of(list, holds),
        "key and value must each be one tensor with the batch of query, or one tensor for each sequence");
  }
  std::vector<Group> groups;
  bool alike = keys.size() == 1 && values.size() == 1;
  for (std::int64_t i = 0; i < batch; ++i) {
    Group& group =
        groups.emplace_back(Group{of_sequence(whole.q, i), of_sequence(keys[i % keys.size()], i),
                                  of_sequence(values[i % values.size()], i), of_sequence(whole.out, i)});
    if (whole.mask) group.mask = of_sequence(*whole.mask, i);
    group.queries = length_of(request.query_lengths, "the list of query lengths", i, group.q);
    group.keys = length_of(request.key_lengths, "the list of key lengths", i, group.k);
    alike = alike && group.queries == groups.front().queries && group.keys == groups.front().keys;
  }
  if (!alike || groups.empty()) return groups;
  return {{whole.q, keys.front(), values.front(), whole.out, whole.mask, groups.front().queries,
           groups.front().keys}};
}

}  // namespace

void attend(Planner& plan, const AttentionRequest& request, std::vector<View> keys,
            std::vector<View> values) {
  const View query = plan.input(request.query, "query"), given_out = plan.output(request.out, "attentionOut");
  require_same_type(query, given_out);
  // The vendor's default.
  const std::string_view layouts = request.layout != nullptr ? request.layout : "BSH";
  const bool out_differs = layouts == "BNSD_BSND";
  const std::string_view layout = out_differs ? "BNSD" : layouts;
  if (layout != "BSH" && layout != "BSND" && layout != "BNSD")
    refuse_parameter(
        fmt::format("inputLayout {} is not supported; use BSH, BSND, BNSD or BNSD_BSND", layout));
  require_parameter(request.heads > 0 && request.key_heads >= 0,
                    "numHeads must be positive, and numKeyValueHeads too, or 0");
  require_parameter(request.sparse_mode >= kDefaultMask && request.sparse_mode <= kCausalFromLast,
                    "only sparseMode 0 to 3 is supported");

  Group whole{.q = as_bnsd(query, layout, request.heads)};
  const View out = as_bnsd(given_out, out_differs ? "BSND" : layout, request.heads);
  require_shape(out, whole.q.shape());
  std::vector<View> live{whole.q};
  for (auto* list : {&keys, &values}) {
    for (View& view : *list)
      live.push_back(view = as_bnsd(view, layout, request.key_heads > 0 ? request.key_heads : request.heads));
  }
  if (request.mask != nullptr || request.sparse_mode != kDefaultMask) {
    // In the causal modes it is a fixed triangle, which the kernel has no need of.
    const View mask = plan.input(request.mask, "attenMask");
    if (request.sparse_mode <= kWholeMask && !mask.empty())
      whole.mask = mask_as_bnss(mask, out.shape()[kBatch], out.shape()[kRows]);
  }
  whole.out = plan.destination(out, out.dtype(), live);
  for (const Group& group : groups_of(whole, request, keys, values)) attend_group(plan, group, request);
  plan.copy(out, whole.out);
}

}  // namespace ascsim::aclnn

// Fits a high-level function into its temporary buffer, and runs it.
#include "runtime/advanced/plan.h"

#include "ascsim/vector_function.h"
#include "runtime/ascendc/call.h"

namespace ascsim::advanced {
namespace {

const char* routine_name(Routine routine) {
#define ASCSIM_NAME(Name) #Name,
  static constexpr std::array kNames{ASCSIM_ROUTINES(ASCSIM_NAME)};
#undef ASCSIM_NAME
  return kNames[static_cast<int>(routine)];
}

Plan plan_of(const Request& request) {
  for (const auto family : {plan_math, plan_softmax, plan_normalisation, plan_reduction, plan_layout,
                            plan_quantisation, plan_sorting}) {
    if (std::optional<Plan> plan = family(request)) return *std::move(plan);
  }
  throw std::logic_error("a high-level function has no plan");
}

// For pieces of `size` units. The last piece is shorter, which can take another course.
Bytes bytes_needed(const Plan& plan, std::int64_t size) {
  Bytes most = 0;
  size = std::min(size, plan.units);
  for (const std::int64_t count : {size, size > 0 ? plan.units % size : 0}) {
    if (count <= 0) continue;
    Sequence sequence;
    plan.piece(sequence, 0, count);
    most = std::max(most, sequence.peak());
  }
  return most;
}

// Zero if not even the smallest piece fits.
std::int64_t piece_size(const Plan& plan, const abi::Tensor& temporary) {
  const Bytes available = std::max<Bytes>(temporary.bits / 8, 0);
  std::int64_t granules = ceil_div(plan.units, plan.granule);
  for (Bytes needed = 0; (needed = bytes_needed(plan, granules * plan.granule)) > available;) {
    if (granules == 1) return 0;
    granules = std::max<std::int64_t>(granules * available / needed, 1);
  }
  return granules * plan.granule;
}

struct Fit {
  Plan plan;
  abi::Tensor temporary;
  std::int64_t size = 0;
};

// A program may size its buffer for the vendor's library, which can need less than ours does.
Fit fit_of(const ascendc::Call& call, const Request& request) {
  Fit fit{plan_of(request)};
  if (fit.plan.units <= 0) return fit;
  if (request.temporary != nullptr) {
    fit.temporary = *request.temporary;
    fit.size = piece_size(fit.plan, fit.temporary);
  }
  if (fit.size == 0) {
    fit.temporary =
        call.state.buffers.pipe != nullptr ? abi::unused_space(AscendC::TPosition::VECCALC) : abi::Tensor{};
    fit.size = piece_size(fit.plan, fit.temporary);
  }
  return fit;
}

}  // namespace

void require_floats(const abi::Tensor& tensor) {
  if (!is_float(tensor.type) || tensor.type == DType::fp64)
    throw Unsupported{fmt::format("on {}", name_of(tensor.type))};
}

Plan by_rows(const Request& request, std::function<void(const Rows&)> piece) {
  return {request.extent.columns > 0 ? request.extent.rows : 0, 1,
          [&request, piece = std::move(piece)](Sequence& sequence, std::int64_t first, std::int64_t count) {
            piece({sequence, request.extent, first, count});
          }};
}

}  // namespace ascsim::advanced

namespace ascsim::abi {

void run_routine(const Request& request) {
  const ascendc::CompositeCall call(ASCSIM_CALL());
  if (call.on_cube()) return;
  const char* name = advanced::routine_name(request.routine);
  const Extent& extent = request.extent;
  // No element is smaller than half a byte; this also keeps the measuring short.
  if (static_cast<double>(extent.rows) * static_cast<double>(std::max(extent.columns, extent.pitch)) >
      2.0 * static_cast<double>(capacity_of(call.chip(), Space::ub))) {
    call.fault("out-of-bounds", fmt::format("{} is given {} x {} elements, more than UB holds", name,
                                            extent.rows, std::max(extent.columns, extent.pitch)));
  }
  advanced::Fit fit;
  std::string refused;
  try {
    fit = advanced::fit_of(call, request);
  } catch (const advanced::Unsupported& unsupported) {
    // A fault must not leave the coroutine from inside a handler.
    refused = unsupported.what;
  }
  if (!refused.empty()) call.unsupported(fmt::format("{} {}", name, refused));
  const advanced::Plan& plan = fit.plan;
  if (plan.units > 0 && fit.size == 0) {
    call.fault(
        "out-of-bounds",
        fmt::format("{} needs {} bytes of temporary memory; pass a larger sharedTmpBuffer, or leave that "
                    "much of UB out of TPipe's buffers",
                    name, advanced::bytes_needed(plan, plan.granule)));
  }
  call.unit.spend(call.chip().scalar.call, call.site);
  call.state.reset_mask();
  for (std::int64_t first = 0; first < plan.units; first += fit.size) {
    const VectorFunction function;
    advanced::Sequence sequence(fit.temporary, !call.unit.work().auto_sync);
    plan.piece(sequence, first, std::min(fit.size, plan.units - first));
  }
  call.state.reset_mask();
}

TemporarySize temporary_size(Routine routine, const Extent& extent, DType result, DType operands,
                             const double (&scalars)[4]) {
  // Distinct operands would let some functions keep intermediate results in the destination.
  const Tensor destination{.address = -kRepeatBytes, .type = result};
  const Tensor operand{.address = destination.address, .type = operands};
  Request request{routine, nullptr, extent};
  std::ranges::copy(scalars, request.scalars);
  std::ranges::fill(request.tensors, &operand);
  request.tensors[0] = &destination;
  try {
    const advanced::Plan plan = advanced::plan_of(request);
    const Bytes least = advanced::bytes_needed(plan, plan.granule);
    const Bytes most = std::clamp<Bytes>(advanced::bytes_needed(plan, plan.units), least, UINT32_MAX);
    return {static_cast<std::uint32_t>(most), static_cast<std::uint32_t>(least)};
  } catch (const advanced::Unsupported&) {
    return {};  // the kernel's call says why
  }
}

}  // namespace ascsim::abi

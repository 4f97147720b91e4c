#include "workloads/operators/support.h"

#include <algorithm>
#include <numeric>

#include "acl/acl.h"
#include "runtime/session.h"
#include "sim/input_error.h"

namespace ascsim {

void refuse_pair(const Call& call, const TensorType& first, const TensorType& second,
                 const std::string& requirement) {
  throw InputError(call.op().name + " cannot take " + first.text() + " and " + second.text() + ": " +
                   requirement);
}

std::int64_t extent(const Shape& shape, std::size_t begin, std::size_t end) {
  const auto extents = std::span(shape).subspan(begin, end - begin);
  // The other extents of an empty tensor may be too large to multiply.
  if (std::ranges::count(extents, 0) > 0) return 0;
  return std::accumulate(extents.begin(), extents.end(), std::int64_t{1}, std::multiplies<>());
}

std::size_t chosen_axis(const Call& call) {
  const TensorType& input = call.inputs().front();
  const auto rank = std::ssize(input.shape);
  const std::int64_t dim = call.integer("dim");
  if (rank == 0)
    throw InputError(call.op().name + " needs an axis, but its input is a scalar; give it shape 1");
  if (dim < -rank || dim >= rank) {
    throw InputError(call.op().name + ": dim=" + std::to_string(dim) + " is not an axis of " + input.text() +
                     "; use " + std::to_string(-rank) + " to " + std::to_string(rank - 1));
  }
  return (dim + rank) % rank;
}

std::int64_t available_cores(const Call& call, CoreKind kind) {
  std::uint32_t cores = 0;
  const aclError error = aclrtGetResInCurrentThread(
      kind == CoreKind::cube ? ACL_RT_DEV_RES_CUBE_CORE : ACL_RT_DEV_RES_VECTOR_CORE, &cores);
  if (error != ACL_SUCCESS) {
    throw std::logic_error("planning needs an open device, but the runtime returned " +
                           std::to_string(error));
  }
  if (cores == 0) {
    const std::string name(name_of(kind));
    throw InputError(call.op().name + " needs a " + name + " core and has none; cores." + name + " and the " +
                     name + " limit must be at least 1");
  }
  return cores;
}

Bytes available_ub() {
  // A copy moves less than 2 MiB, so larger buffers would be of no use.
  constexpr Bytes kMost = 2 * kMiB;
  constexpr Bytes kLeast = 8 * kKiB;
  const Bytes usable = Session::chip().usable_ub();
  if (usable < kLeast) {
    throw InputError("ub.size less ub.reserved leaves " + std::to_string(usable) +
                     " B, and the operators need " + std::to_string(kLeast));
  }
  return round_down(std::min(usable, kMost), kBlockBytes);
}

}  // namespace ascsim

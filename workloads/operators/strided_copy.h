#pragma once

#include "workloads/operators/operator.h"

namespace ascsim {

// Copies a tensor of the call's output type between two layouts. Strides are in elements and not negative,
// and no two elements may share a place in the destination.
Plan plan_strided_copy(const Call& call, const Shape& to_strides, const Shape& from_strides);

}  // namespace ascsim

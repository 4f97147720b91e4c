#pragma once

#include "ascsim/launch.h"
#include "sim/hardware.h"
#include "workloads/operators/operator.h"

// What the operators' host code shares.
namespace ascsim {

inline constexpr Bytes kBlockBytes = 32;  // UB is addressed in blocks

// The declarations that operators() lists.
Operator add_operator();
Operator relu_operator();
Operator softmax_operator();
Operator matmul_operator();
Operator sequence_sum_operator();
Operator linked_sum_operator();
Operator concat_operator();

// The error for two inputs that do not go together, naming both.
[[noreturn]] void refuse_pair(const Call& call, const TensorType& first, const TensorType& second,
                              const std::string& requirement);

// The product of the extents from axis `begin` up to `end`.
std::int64_t extent(const Shape& shape, std::size_t begin, std::size_t end);
// The axis of the first input that the attribute `dim` names; negative values count from the last.
std::size_t chosen_axis(const Call& call);

// The calling thread's core limit, at least 1.
std::int64_t available_cores(const Call& call, CoreKind kind);
// The bytes of UB that tiling may use, in whole blocks.
Bytes available_ub();

template <typename Arguments>
int launch_with(const Kernel& kernel, std::int64_t blocks, void* stream, const Arguments& arguments) {
  return launch(kernel, static_cast<std::uint32_t>(blocks), stream, &arguments, sizeof arguments);
}

// Sets every element of the output to zero.
Plan plan_zeros(const Call& call);

}  // namespace ascsim

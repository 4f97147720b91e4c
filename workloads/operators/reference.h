#pragma once

#include <cmath>
#include <cstddef>

#include "workloads/operators/operator.h"

// What the operators' plain references share.
namespace ascsim {

using HostInputs = std::span<const void* const>;
using Verdict = std::optional<Mismatch>;

inline const std::byte* element_at(const void* data, DType type, std::int64_t index) {
  return static_cast<const std::byte*>(data) + index * size_of(type);
}

// Widens `count` elements of a float type, from element `first` on.
void read_floats(DType type, const void* data, std::int64_t first, std::int64_t count, float* to);

// What rounding to nearest can change, for a float type.
struct Rounding {
  explicit Rounding(DType type);

  // True if `actual` could be the rounding of something within `slack` of `exact`. NaN matches NaN.
  bool explains(float actual, double exact, double slack) const {
    const double error = std::abs(exact) * relative + absolute + slack;
    if (std::isfinite(actual)) return std::isfinite(exact) && std::abs(actual - exact) <= error;
    if (std::isnan(actual)) return std::isnan(exact);
    return std::signbit(actual) == std::signbit(exact) && std::abs(exact) + error >= largest;
  }

  double relative, absolute, largest;
};

// "element [3, 17]"
std::string element_name(const Shape& shape, std::int64_t element);
Mismatch mismatch_at(const TensorType& output, std::int64_t element, double actual, double expected);

}  // namespace ascsim

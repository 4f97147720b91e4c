#include "workloads/operators/reference.h"

#include <array>
#include <cstdio>
#include <limits>

#include "runtime/numerics/numerics.h"

namespace ascsim {

void read_floats(DType type, const void* data, std::int64_t first, std::int64_t count, float* to) {
  numerics::to_float(type, element_at(data, type, first), to, count);
}

Rounding::Rounding(DType type)
    : relative(type == DType::fp16 ? 0x1p-11 : (type == DType::bf16 ? 0x1p-8 : 0x1p-24)),
      // Half the least fp16; the wider types may lose what lies below their normal range.
      absolute(type == DType::fp16 ? 0x1p-25 : std::numeric_limits<float>::min()),
      largest(type == DType::fp16 ? 65504 : std::numeric_limits<float>::max()) {}

std::string element_name(const Shape& shape, std::int64_t element) {
  std::string indices;
  for (auto size = shape.rbegin(); size != shape.rend(); element /= *size++) {
    indices.insert(0, std::to_string(element % *size) + (indices.empty() ? "" : ", "));
  }
  return "element [" + indices + "]";
}

Mismatch mismatch_at(const TensorType& output, std::int64_t element, double actual, double expected) {
  std::array<char, 96> values{};
  std::snprintf(values.data(), values.size(), " is %.10g, but the reference gives %.10g", actual, expected);
  return {element, element_name(output.shape, element) + values.data()};
}

}  // namespace ascsim

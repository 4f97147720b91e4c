#pragma once

#include <array>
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

// The most that fp32 sums of so many terms are taken to be off by, relative to the sum of their magnitudes.
inline double summing_error(std::int64_t terms) {
  return 0x1p-24 * (32 + std::sqrt(static_cast<double>(terms)));
}

// Where an element of `shape`, counted row by row, lies under other strides.
std::int64_t offset_of(std::int64_t element, const Shape& shape, const Shape& strides);

// The elements of a tensor in the order in which an output of `shape` uses them.
struct Gathered {
  // By NumPy's broadcasting.
  static Gathered broadcast(const TensorType& type, const void* data, const Shape& shape);

  // Copies `count` elements, from the output's element `first` on.
  void read(std::int64_t first, std::int64_t count, std::byte* to) const;

  DType dtype;
  const void* data;
  Shape shape, strides;
};

// A fixed length lets the compiler vectorise a reference.
inline constexpr std::int64_t kRun = 2048;
template <typename T>
using Run = std::array<T, kRun>;

// How far a result may be from the reference before its one rounding: in proportion to that reference, and
// to the first input.
struct Slack {
  double of_result = 0, of_input = 0;
};

// Compares an output with what `compute` makes of each run of the inputs. T is float, or int32_t for int32.
template <typename T>
Verdict verify_runs(const TensorType& type, const void* output, const std::vector<Gathered>& inputs,
                    const std::function<void(const Run<T>* inputs, Run<T>& expected)>& compute, Slack slack);

// The same for a formula of single elements.
template <typename T, std::size_t kInputs, typename Formula>
Verdict verify_formula(const TensorType& type, const void* output, const std::vector<Gathered>& inputs,
                       Formula formula, Slack slack = {}) {
  const auto compute = [&]<std::size_t... kInput>(std::index_sequence<kInput...>) {
    return [formula](const Run<T>* runs, Run<T>& expected) {
      Run<T> results;
      for (std::int64_t i = 0; i < kRun; ++i) results[i] = static_cast<T>(formula(runs[kInput][i]...));
      expected = results;
    };
  };
  return verify_runs<T>(type, output, inputs, compute(std::make_index_sequence<kInputs>()), slack);
}

// A product rounded to fp32, which no compiler fuses with the sum that follows.
inline float product(float a, float b) { return static_cast<float>(static_cast<double>(a) * b); }

// Compares `count` elements of an output, from `first` on, byte for byte.
Verdict compare_bytes(const TensorType& type, const void* output, std::int64_t first, std::int64_t count,
                      const std::byte* expected);

// "element [3, 17]"
std::string element_name(const Shape& shape, std::int64_t element);
Mismatch mismatch_at(const TensorType& output, std::int64_t element, double actual, double expected);

}  // namespace ascsim

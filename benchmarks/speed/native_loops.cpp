// The baselines: `native_loops DTYPE SIDE OPERATOR...` times each as a plain loop on SIDE x SIDE elements.
// matmul is one BLAS sgemm.
#include <cblas.h>

#include <bit>
#include <cmath>
#include <functional>
#include <map>
#include <numbers>
#include <span>

#include "harness.h"

namespace {

// The compiler has no such type.
class Bfloat16 {
 public:
  Bfloat16() = default;
  explicit Bfloat16(float value) {
    const auto wide = std::bit_cast<std::uint32_t>(value);
    bits_ = (wide + 0x7fff + (wide >> 16 & 1)) >> 16;
  }
  explicit operator float() const { return std::bit_cast<float>(std::uint32_t{bits_} << 16); }

 private:
  std::uint16_t bits_ = 0;
};

template <typename T, typename Formula>
[[gnu::noinline]] void loop(const T* x, const T* y, T* z, std::size_t count, Formula formula) {
  for (std::size_t i = 0; i < count; ++i)
    z[i] = static_cast<T>(formula(static_cast<float>(x[i]), static_cast<float>(y[i])));
}

template <typename T>
[[gnu::noinline]] void softmax(const T* x, T* z, std::size_t side) {
  std::vector<float> powers(side);
  for (std::size_t row = 0; row < side; ++row, x += side, z += side) {
    float max = -INFINITY, sum = 0;
    for (std::size_t i = 0; i < side; ++i) max = std::max(max, static_cast<float>(x[i]));
    for (std::size_t i = 0; i < side; ++i) sum += powers[i] = std::exp(static_cast<float>(x[i]) - max);
    for (std::size_t i = 0; i < side; ++i) z[i] = static_cast<T>(powers[i] / sum);
  }
}

float silu(float x) { return x / (1 + std::exp(-x)); }

template <typename T>
void measure_all(int side, std::span<char*> names) {
  const std::size_t count = std::size_t{1} * side * side;
  const std::vector<T> x = made_up_values<T>(count), y = made_up_values<T>(count);
  std::vector<T> z(count);
  const auto each = [&](auto formula) -> std::function<void()> {
    return [&, formula] { loop(x.data(), y.data(), z.data(), count, formula); };
  };
  const auto swiglu = [&] {
    for (std::size_t first = 0; first < count; first += side)
      loop(&x[first], &x[first + side / 2], &z[first / 2], side / 2,
           [](float a, float b) { return silu(a) * b; });
  };
  std::map<std::string, std::function<void()>> work{
      {"add", each(std::plus())},
      {"sub", each(std::minus())},
      {"mul", each(std::multiplies())},
      {"div", each(std::divides())},
      {"maximum", each([](float a, float b) { return std::max(a, b); })},
      {"adds", each([](float a, float) { return a + 1.5F; })},
      {"muls", each([](float a, float) { return a * 1.5F; })},
      {"divs", each([](float a, float) { return a / 1.5F; })},
      {"abs", each([](float a, float) { return std::abs(a); })},
      {"neg", each([](float a, float) { return -a; })},
      {"exp", each([](float a, float) { return std::exp(a); })},
      {"sqrt", each([](float a, float) { return std::sqrt(a); })},
      {"relu", each([](float a, float) { return std::max(a, 0.F); })},
      {"sigmoid", each([](float a, float) { return 1 / (1 + std::exp(-a)); })},
      {"silu", each([](float a, float) { return silu(a); })},
      {"gelu", each([](float a, float) { return a / 2 * (1 + std::erf(a / std::numbers::sqrt2_v<float>)); })},
      {"swiglu", swiglu},
      {"softmax", [&] { softmax(x.data(), z.data(), side); }}};
  if constexpr (std::is_same_v<T, float>) {
    work["matmul"] = [&] {
      cblas_sgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, side, side, side, 1, x.data(), side, y.data(),
                  side, 0, z.data(), side);
    };
  }
  for (const char* name : names) measure(name, work.at(name));
}

}  // namespace

int main(int argc, char** argv) {
  if (argc < 4) return 2;
  const std::string type = argv[1];
  const auto run = type == "fp16"   ? measure_all<_Float16>
                   : type == "bf16" ? measure_all<Bfloat16>
                                    : measure_all<float>;
  run(std::stoi(argv[2]), {argv + 3, argv + argc});
}

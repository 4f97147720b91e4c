// `aclnn_calls DTYPE SIDE OPERATOR...` times each on SIDE x SIDE elements, from the first phase of its call
// to the end of the synchronise. The inputs are on the device before, and nothing is verified.
#include <array>
#include <functional>
#include <map>
#include <span>

#include "aclnnop/aclnn_abs.h"
#include "aclnnop/aclnn_add.h"
#include "aclnnop/aclnn_div.h"
#include "aclnnop/aclnn_exp.h"
#include "aclnnop/aclnn_gelu_v2.h"
#include "aclnnop/aclnn_matmul.h"
#include "aclnnop/aclnn_maximum.h"
#include "aclnnop/aclnn_mul.h"
#include "aclnnop/aclnn_neg.h"
#include "aclnnop/aclnn_relu.h"
#include "aclnnop/aclnn_sigmoid.h"
#include "aclnnop/aclnn_silu.h"
#include "aclnnop/aclnn_softmax.h"
#include "aclnnop/aclnn_sqrt.h"
#include "aclnnop/aclnn_sub.h"
#include "aclnnop/aclnn_swi_glu.h"
#include "ascendc/half.h"
#include "device.h"
#include "harness.h"

namespace {

std::function<void()> both_phases(auto plan, auto launch, auto... arguments) {
  return [=] {
    std::uint64_t size = 0;
    aclOpExecutor* executor = nullptr;
    check(plan(arguments..., &size, &executor));
    check(launch(allocate<char>(size), size, executor, nullptr));
    check(aclrtSynchronizeDevice());
  };
}
#define ACLNN(name, ...) both_phases(aclnn##name##GetWorkspaceSize, aclnn##name, __VA_ARGS__)

template <typename T, aclDataType kType>
void measure_all(std::int64_t side, std::span<char*> names) {
  const auto matrix = [&](T* data, std::int64_t columns) {
    const std::array shape{side, columns}, strides{columns, std::int64_t{1}};
    const std::int64_t elements = side * columns;
    return aclCreateTensor(shape.data(), 2, kType, strides.data(), 0, ACL_FORMAT_ND, &elements, 1, data);
  };
  const auto scalar = [](float value) { return aclCreateScalar(&value, ACL_FLOAT); };
  const std::vector<T> values = made_up_values<T>(side * side);
  T* const output = allocate<T>(values.size());
  aclTensor *x = matrix(on_device(values), side), *y = matrix(on_device(values), side),
            *z = matrix(output, side);
  const std::map<std::string, std::function<void()>> work{
      {"add", ACLNN(Add, x, y, scalar(1), z)},
      {"sub", ACLNN(Sub, x, y, scalar(1), z)},
      {"mul", ACLNN(Mul, x, y, z)},
      {"div", ACLNN(Div, x, y, z)},
      {"maximum", ACLNN(Maximum, x, y, z)},
      {"adds", ACLNN(Adds, x, scalar(1.5F), scalar(1), z)},
      {"muls", ACLNN(Muls, x, scalar(1.5F), z)},
      {"divs", ACLNN(Divs, x, scalar(1.5F), z)},
      {"abs", ACLNN(Abs, x, z)},
      {"neg", ACLNN(Neg, x, z)},
      {"exp", ACLNN(Exp, x, z)},
      {"sqrt", ACLNN(Sqrt, x, z)},
      {"relu", ACLNN(Relu, x, z)},
      {"sigmoid", ACLNN(Sigmoid, x, z)},
      {"silu", ACLNN(Silu, x, z)},
      {"gelu", ACLNN(GeluV2, x, 0, z)},
      {"swiglu", ACLNN(SwiGlu, x, -1, matrix(output, side / 2))},
      {"softmax", ACLNN(Softmax, x, -1, z)},
      {"matmul", ACLNN(Matmul, x, y, z, 0)}};
  for (const char* name : names) measure(name, work.at(name));
}

}  // namespace

int main(int argc, char** argv) {
  if (argc < 4) return 2;
  const OpenDevice device;
  const std::string type = argv[1];
  const auto run = type == "fp16"   ? measure_all<half, ACL_FLOAT16>
                   : type == "bf16" ? measure_all<bfloat16_t, ACL_BF16>
                                    : measure_all<float, ACL_FLOAT>;
  run(std::stoi(argv[2]), {argv + 3, argv + argc});
}

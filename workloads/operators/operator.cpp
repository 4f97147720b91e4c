#include "workloads/operators/operator.h"

#include <algorithm>
#include <array>

#include "sim/input_error.h"
#include "sim/text.h"
#include "workloads/operators/support.h"

namespace ascsim {
namespace {

template <typename Items, typename Text>
std::string joined(const Items& items, const char* separator, Text text) {
  std::string result;
  for (const auto& item : items) result += (result.empty() ? "" : separator) + std::string(text(item));
  return result;
}

void check_size(const Operator& op, const TensorType& tensor) {
  // Far beyond any chip's memory, and far enough below 63 bits for tiling to round sizes up.
  constexpr double kMostBytes = 0x1p56;
  double bytes = size_of(tensor.dtype);
  for (const std::int64_t size : tensor.shape) {
    if (size < 0) throw InputError(op.name + ": " + tensor.text() + " has a negative extent");
    bytes *= static_cast<double>(std::max<std::int64_t>(size, 1));
  }
  if (bytes > kMostBytes) throw InputError(op.name + ": " + tensor.text() + " is too large for any chip");
}

void check_inputs(const Call& call) {
  const Operator& op = call.op();
  const std::size_t given = call.inputs().size();
  if (given < op.inputs.size() || (given > op.inputs.size() && !op.variadic)) {
    throw InputError(op.name + " takes " + (op.variadic ? "at least " : "") +
                     std::to_string(op.inputs.size()) + (op.inputs.size() == 1 ? " input (" : " inputs (") +
                     joined(op.inputs, ", ", [](const OperatorInput& input) { return input.name; }) +
                     "), not " + std::to_string(given));
  }
  const TensorType& first = call.inputs().front();
  for (const TensorType& input : call.inputs()) {
    check_size(op, input);
    if (input.dtype != first.dtype) refuse_pair(call, first, input, "the inputs must be of one type");
  }
  if (std::ranges::count(op.dtypes, first.dtype) == 0) {
    throw InputError(op.name + " does not take " + name_of(first.dtype) + "; it takes " +
                     joined(op.dtypes, ", ", [](DType type) { return name_of(type); }));
  }
}

void check_attribute(const Operator& op, const std::string& name, const AttributeValue& value) {
  const Attribute* attribute = op.find_attribute(name);
  if (attribute == nullptr) {
    if (op.attributes.empty()) throw InputError(op.name + " has no attributes, but was given " + quote(name));
    throw InputError(op.name + ": " + unknown_name("attribute", name, names_of(op.attributes)));
  }
  if (value.index() != attribute->default_value.index()) {
    constexpr std::array kTypes{"true or false", "a whole number", "text"};
    throw InputError(op.name + ": " + name + " must be " + kTypes.at(attribute->default_value.index()));
  }
  const auto* number = std::get_if<std::int64_t>(&value);
  if (number != nullptr && (*number < attribute->min || *number > attribute->max)) {
    throw InputError(op.name + ": " + name + "=" + std::to_string(*number) + " is out of range; it must be " +
                     (*number < attribute->min ? "at least " + std::to_string(attribute->min)
                                               : "at most " + std::to_string(attribute->max)));
  }
}

template <typename Named>
const Named* find_named(std::span<const Named> items, std::string_view name) {
  const auto found = std::ranges::find(items, name, &Named::name);
  return found == items.end() ? nullptr : &*found;
}

}  // namespace

std::int64_t TensorType::elements() const { return extent(shape, 0, shape.size()); }

std::string TensorType::text() const {
  const std::string extents = joined(shape, "x", [](std::int64_t size) { return std::to_string(size); });
  return (shape.empty() ? "scalar" : extents) + " " + name_of(dtype);
}

const Attribute* Operator::find_attribute(std::string_view attribute) const {
  return find_named<Attribute>(attributes, attribute);
}

std::span<const Operator> operators() {
  static const std::array all{add_operator(),    relu_operator(),         softmax_operator(),
                              matmul_operator(), sequence_sum_operator(), linked_sum_operator(),
                              concat_operator()};
  return all;
}

const Operator* find_operator(std::string_view name) { return find_named(operators(), name); }

Call::Call(const Operator& op, std::vector<TensorType> inputs, Attributes attributes)
    : op_(&op), inputs_(std::move(inputs)), attributes_(std::move(attributes)) {
  check_inputs(*this);
  for (const auto& [name, value] : attributes_) check_attribute(op, name, value);
  for (const Attribute& attribute : op.attributes)
    attributes_.emplace(attribute.name, attribute.default_value);
  output_ = op.infer(*this);
  check_size(op, output_);
}

bool Call::flag(std::string_view attribute) const {
  return std::get<bool>(attributes_.at(std::string(attribute)));
}

std::int64_t Call::integer(std::string_view attribute) const {
  return std::get<std::int64_t>(attributes_.at(std::string(attribute)));
}

}  // namespace ascsim

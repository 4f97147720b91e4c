#pragma once

#include <algorithm>

#include "workloads/scenario/loader.h"

namespace ascsim {

inline Overrides overrides_of(const std::vector<std::string>& settings) {
  Overrides overrides;
  for (const std::string& setting : settings) overrides.settings.push_back(parse_setting(setting));
  return overrides;
}

inline Scenario scenario_of(const std::string& text, const std::vector<std::string>& settings = {}) {
  return parse_scenario(text, "s.yaml", overrides_of(settings));
}

// The element that has this name.
const auto& named(const auto& elements, const std::string& name) {
  const auto found =
      std::ranges::find_if(elements, [&](const auto& element) { return element.name == name; });
  return elements.at(found - elements.begin());
}

// The example of docs/scenarios.md.
inline constexpr const char* kExampleScenario = R"(chip: 910b
params: {rows: 4096, share: 20}
device_limit: {vector: 16}
streams:
  main: {limit: {vector: $share}}
  side: {limit: {vector: $cores.vector - $share}}
tensors:
  x: {shape: [$rows, 1024], dtype: fp32, init: random}
  noise: {shape: [$rows, 1024], dtype: fp32}
tasks:
  - {name: double, op: add, inputs: [x, x], output: y, stream: main}
  - {name: norm, op: softmax, inputs: [y], output: z, attrs: {dim: -1}, stream: side}
  - {op: relu, inputs: [x], output: r, stream: main, after: [norm]}
  - {op: random, output: noise, attrs: {distribution: normal, mean: 3, stddev: 2, seed: 0}}
  - {op: reduce, inputs: [noise], output: r, attrs: {kind: sum}}
  - {op: memcpy, inputs: [r], attrs: {to: host}}
)";

}  // namespace ascsim

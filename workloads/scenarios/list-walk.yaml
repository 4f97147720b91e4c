description: One scalar unit sums an array, an ordered linked list and a shuffled one

# Try: ascsim run list-walk --set scalar_cache.line=128B
#
# The scalar unit reads global memory through a small data cache, a line at a time. The array uses every
# byte of each line, and the ordered list spends part of it on links. The shuffled list needs a new line
# for nearly every node, so longer lines help the array and hardly help it.
params: {elements: 65536}
tensors:
  # One tensor each, so that no walk finds L2 warmed by the one before.
  a: {shape: [$elements], dtype: fp32, init: random}
  b: {shape: [$elements], dtype: fp32, init: random}
  c: {shape: [$elements], dtype: fp32, init: random}
tasks:
  - {name: array, op: sequence_sum, inputs: [a], output: array_sum}
  - {name: ordered, op: linked_sum, inputs: [b], output: ordered_sum, attrs: {shuffle: false}}
  - {name: shuffled, op: linked_sum, inputs: [c], output: shuffled_sum, attrs: {shuffle: true}}

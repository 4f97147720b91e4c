description: Two streams split the vector cores and share the memory bandwidth

# Try: ascsim sweep --vary share=4,8,16,24,32,40 -- run two-streams --timing-only
#
# Streams run side by side unless one needs a tensor that the other makes. A stream's limit outranks the
# device's, so `share` moves cores from one to the other. Bandwidth cannot be split this way: both draw on
# the same HBM. The run is shortest when the two end together.
params: {rows: 4096, share: 20}
streams:
  main: {limit: {vector: $share}}
  side: {limit: {vector: $cores.vector - $share}}
tensors:
  a: {shape: [$rows, 1024], dtype: fp32, init: random}
  b: {shape: [$rows, 1024], dtype: fp32, init: random}
  scores: {shape: [$rows, 1024], dtype: fp32, init: random}
tasks:
  - {name: add, op: add, inputs: [a, b], output: sum, stream: main}
  - {name: activate, op: relu, inputs: [sum], output: activated, stream: main}
  - {name: normalise, op: softmax, inputs: [scores], output: weights, stream: side}

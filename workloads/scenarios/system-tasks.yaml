description: Fill, random numbers, reduce and copies, which run on engines beside the cores

# Try: ascsim run system-tasks --trace vcd --out results
#
# None of these tasks but the ReLU takes a core. SDMA fills, copies and reduces; the random engine draws
# the noise; the host link carries the result away. The reduce needs tensors from both streams, so it waits
# for an event that the task graph inserts.
params: {elements: 1048576, seed: 0}
streams:
  main: {}
  side: {}
tensors:
  signal: {shape: [$elements], dtype: fp32}
  noise: {shape: [$elements], dtype: fp32}
tasks:
  - {name: clear, op: memset, output: signal, stream: main}
  - name: draw
    op: random
    output: noise
    attrs: {distribution: normal, mean: 3, stddev: 2, seed: $seed}
    stream: side
  - {name: mix, op: reduce, inputs: [noise], output: signal, attrs: {kind: sum}, stream: main}
  - {name: clip, op: relu, inputs: [signal], output: clipped, stream: main}
  - {name: fetch, op: memcpy, inputs: [clipped], attrs: {to: host}, stream: main}

description: ReLU on eight cores, where tile size and double buffering set the time

# Try: ascsim sweep --vary buffers=1,2 --vary tile=256,1024,8192 -- run relu-tiles
#
# A core loads a tile into its buffer (UB), computes, and stores it. Each load and store pays the memory's
# latency once, so small tiles spend their time waiting. With two buffers the next load overlaps the work
# on this tile. Add --trace vcd to watch the pipes take turns or overlap.
params: {elements: 1048576, tile: 1024, buffers: 1}
device_limit: {vector: 8}
tensors:
  x: {shape: [$elements], dtype: fp32, init: random}
tasks:
  - {name: relu, op: relu, inputs: [x], output: y, attrs: {tile: $tile, buffers: $buffers}}

description: The ascend960 concat rule that spreads row tiles over more cores

# Try: ascsim sweep --vary tiling.concat_multi_core_boost=false,true -- run concat-boost
#
# Concat fills the buffer with as many rows as fit, which can leave a tile count just above a multiple of
# the cores: some cores then take two tiles and others none. The boost shrinks the tiles until the count
# fits. It can help only while the cores are the bound, and not the memory.
chip: ascend960
params: {rows: 11969, columns: 32}
device_limit: {vector: 16}
tensors:
  left: {shape: [$rows, $columns], dtype: fp32, init: random}
  right: {shape: [$rows, $columns], dtype: fp32, init: random}
tasks:
  - {name: concat, op: concat, inputs: [left, right], output: joined, attrs: {dim: 1}}

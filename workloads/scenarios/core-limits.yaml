description: One large add, which stops gaining from more cores once HBM is busy

# Try: ascsim sweep --vary limit.vector=1,2,4,8,16,32,48 -- run core-limits --timing-only
#
# A core limit is advice to the operator's tiling, which cuts the work into that many blocks. Each core can
# keep only so many requests in flight, so a few cores are bound by their own load pipe (mte2). Many cores
# together ask for more than HBM delivers, and further ones only queue.
params: {rows: 4096, columns: 4096}
tensors:
  a: {shape: [$rows, $columns], dtype: fp16, init: random}
  b: {shape: [$rows, $columns], dtype: fp16, init: random}
tasks:
  - {name: add, op: add, inputs: [a, b], output: sum}

description: Attention scores from a matmul on the cube cores, then softmax on the vector cores

# Try: ascsim sweep --vary tokens=256,1024,4096 -- run softmax --timing-only
#
# Softmax reads what the matmul has just written, so its input comes from L2 while the scores fit there
# (try --set l2.size=4MiB). It makes several passes over each row inside the core, which gives the vector
# unit far more to do than an add does.
params: {tokens: 2048, head: 128}
tensors:
  queries: {shape: [$tokens, $head], dtype: fp16, init: random}
  keys: {shape: [$head, $tokens], dtype: fp16, init: random}
tasks:
  - {name: scores, op: matmul, inputs: [queries, keys], output: raw}
  - {name: softmax, op: softmax, inputs: [raw], output: weights, attrs: {dim: -1}}

description: A first version of a kernel, to be made faster

# Try: ascsim run softplus.yaml --set buffers=2
params: {blocks: 8, tile: 256, buffers: 1}
tensors:
  x: {shape: [2048, 2048], dtype: fp32, init: random}
  y: {shape: [2048, 2048], dtype: fp32}
tasks:
  - name: softplus
    op: kernel
    file: softplus.asc
    function: softplus
    defines: {TILE: $tile, BUFFERS: $buffers}
    blocks: $blocks
    inputs: [x]
    output: y
    args: [x, y, 2048 * 2048]

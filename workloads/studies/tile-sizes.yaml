description: ReLU with one buffer or two, over tile sizes
command: run relu-tiles --timing-only
vary:
  buffers: [1, 2]
  tile: 64..8192*2

# What `ascsim validate` runs for each row of a table of kernel timings.

# The first entry whose text is part of the row's chip column gives the chip.
chips:
  - {match: 950DT, chip: 950dt}
  - {match: "950", chip: 950pr}
  - {match: 910B4, chip: 910b4}
  - {match: 910B3, chip: 910b3}
  - {match: 1850 MHz, chip: 910b}
  - {match: A3, chip: a3}

families:
  add: {program: add.asc}
  arith_950: {program: vector_loops.asc, values: true}
  copy_tile: {program: tiled_read.asc}
  core_scaling_950: {program: copy_loops.asc}
  dma_size_950: {program: copy_loops.asc}
  dma_size_a3: {program: copy_loops.asc}
  dma_stride_a3: {program: round_trips.asc}
  l2_reuse: {program: tiled_read.asc}
  launch: {program: launch.asc}
  matmul_ladder: {program: matmul_object.asc}
  matmul_manual: {program: matmul_by_hand.asc}
  peer_copy: {skip: links between devices are not modelled}
  same_address: {program: tiled_read.asc}
  scalar_gm: {program: scalar_lookup.asc}
  short_copy_910b: {program: short_copy.asc}
  simt_atomic: {program: threads.cu, values: true}
  simt_gather: {program: threads.cu, values: true}
  simt_transpose: {program: threads.cu, values: true}
  small_pages_950: {program: copy_loops.asc}
  softmax_core: {skip: it times register-level code}
  ub_bank_950: {skip: it times register-level code}
  ub_bank_a2: {program: vector_loops.asc}
  vector_latency_a3: {program: round_trips.asc}
  working_set_950: {program: copy_loops.asc}

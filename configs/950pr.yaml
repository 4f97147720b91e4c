# Values left out are the same on the 910B, or assumed on both.
extends: 910b
description: Ascend 950PR, 32 groups
aliases: [950PR_9589, "950", dav-3510, dav-c310]

identity:
  soc: [Ascend950PR_9589, documented]
  arch: [3510, documented]
cores:
  cube: [32, documented]
  vector: [64, documented]
  clock: [1650 MHz, documented]
  timer: [1 GHz, documented]
scalar_cache:
  cube_size: [32 KiB, documented]
  miss: [75 ns, measured, on a 950DT]
queues:
  vector: [32, documented]
  cube_mte: [16, documented]
sync:
  group: [50 ns, assumed]
  chip: [400 ns, assumed]
  wait_on_pipe: [true, documented]
ub:
  size: [256 KiB, documented]
  reserved: [8 KiB, documented]
  bank_groups: [8, documented]
  banks_per_group: [2, documented]
  bank_stride: [256 B, documented]
  group_reads: [2, documented]
l0c.size: [256 KiB, documented]
bias_table.size: [4 KiB, documented]
fixpipe_buffer.size: [4 KiB, documented]
vector:
  startup: [35 cycles, documented, start and drain of a vector function]
  min_issue: [3 cycles, assumed, as on the 910B]
  b16:
    exp: [8 cycles, documented]
    sqrt: [8 cycles, documented]
    div: [8 cycles, documented]
    axpy: [2 cycles, assumed, two loads and a store]
    multiply_add: [2 cycles, assumed, three loads and a store]
    reduce: [1 cycle, documented]
    block_reduce: [1 cycle, assumed, as a whole register]
    gather: [2 cycles, documented]
    compress: [10 cycles, assumed, the fp32 rate per element]
    sort: [16 cycles, assumed, as on the 910B]
  b32:
    exp: [4 cycles, documented]
    sqrt: [4 cycles, documented]
    div: [4 cycles, documented]
    axpy: [2 cycles, assumed, two loads and a store]
    multiply_add: [2 cycles, assumed, three loads and a store]
    reduce: [1 cycle, documented]
    block_reduce: [1 cycle, assumed, as a whole register]
    gather: [2 cycles, documented]
    compress: [5 cycles, documented]
    sort: [16 cycles, assumed, as on the 910B]
cube:
  macs_fp32: [256, documented]
  issue: [9 cycles, measured, the vendor's tuned matmul sample]
  startup: [14 cycles, assumed, a lone Mmad as on the 910B]
  a_is_nz: [true, documented]
paths:
  gm_to_ub: [106 B/cycle, documented, the vendor profiler's peak for one core]
  ub_to_gm: [86 B/cycle, documented, the vendor profiler's peak for one core]
  gm_to_l1: [106 B/cycle, documented, the vendor profiler's peak for one core]
  l1_to_gm: [86 B/cycle, assumed, the chip has no such path]
  l0c_to_gm: [85 B/cycle, documented, the vendor profiler's peak for one core]
  l1_to_l0b: [256 B/cycle, documented]
  issue: [2 cycles, assumed, as on the 910B]
dma:
  window: [128, assumed]
  copy_interval: [39 cycles, measured, queued 128 B loads in the vendor's copy sample]
  request_interval: [1 cycle, assumed]
  nd2nz_interval: [1 cycle, assumed]
  misaligned_store: [2.14, assumed, as on the 910B]
  load_latency: [130 ns, measured, the vendor's msKPP tables]
  store_latency: [167 ns, measured, the vendor's msKPP tables]
  distance: [34 ns, assumed, as on the 910B]
l2:
  size: [128 MiB, documented]
  sector: [128 B, documented]
  ways: [16, assumed]
  banks: [32, assumed, as on the 910B]
  bandwidth: [5.4 TB/s, measured, the vendor's copy sample]
  bypass_hold: [10.7 ns, assumed, as on the 910B]
hbm:
  size: [128 GiB, documented]
  bandwidth: [1.6 TB/s, measured, the vendor's copy sample]
  latency: [240 ns, measured, the vendor's add sample on one core]
  write_cost: [1.2, assumed]
  min_burst: [128 B, assumed, one sector]
launch:
  start: [0.7 us, fitted, an empty kernel takes 1.2 us]
  per_block: [15 ns, measured, empty SIMT kernels]
sdma.bandwidth: [3.2 TB/s, assumed, 32 channels of 100 GB/s]
link_in.bandwidth: [52 GB/s, assumed, PCIe 5 x16]
link_out.bandwidth: [52 GB/s, assumed, PCIe 5 x16]
features:
  random_engine: [false, documented]
  simt: [true, documented]
  reduce_uint32: [true, documented]
  malloc_slack: [0 B, documented]

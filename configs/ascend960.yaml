# No timing of this chip is published. What it inherits from the 950 is reported as assumed.
extends: 950pr
description: Ascend 960DT, a 54-group card; every timing is an estimate
aliases: [960DT, 960DT_966B7, dav-9201, dav-920r1]

identity:
  soc: [Ascend960DT_966B7, measured, read from one card]
  arch: [9201, documented]
  estimate: [true, documented]
cores:
  cube: [54, measured, read from one card]
  vector: [54, measured, read from one card]
  vectors_per_group: [1, documented]
  clock: [1800 MHz, measured, read from one card]
  timer: [1 GHz, measured, read from one card]
scalar_cache.miss: [110 ns, measured, on one card]
ub:
  size: [384 KiB, documented]
  reserved: [8 KiB, measured, read from one card]
l1.size: [512 KiB, measured, read from one card]
l0a.size: [64 KiB, measured, read from one card]
l0b.size: [64 KiB, measured, read from one card]
l0c.size: [256 KiB, measured, read from one card]
vector:
  b16:
    simple: [1 cycle, documented]
    exp: [1 cycle, documented, on each of two pipes 2]
    sqrt: [2 cycles, documented, on each of two pipes 4]
    div: [2 cycles, documented, on each of two pipes 4]
    reduce: [1 cycle, documented]
    gather: [2 cycles, documented]
    compress: [8 cycles, assumed, the fp32 rate per element]
  b32:
    simple: [1 cycle, documented]
    exp: [1 cycle, documented, on each of two pipes 2]
    sqrt: [1 cycle, documented, on each of two pipes 2]
    div: [1 cycle, documented, on each of two pipes 2]
    reduce: [1 cycle, documented]
    gather: [2 cycles, documented]
    compress: [4 cycles, documented]
paths:
  gm_to_ub: [128 B/cycle, assumed]
  ub_to_gm: [128 B/cycle, assumed]
  gm_to_l1: [128 B/cycle, assumed]
  l0c_to_gm: [128 B/cycle, assumed]
dma:
  load_latency: [170 ns, assumed]
  store_latency: [200 ns, assumed]
l2:
  size: [128 MiB, measured, read from one card]
  bandwidth: [12 TB/s, assumed]
hbm:
  size: [176 GiB, measured, read from one card]
  bandwidth: [5.8 TB/s, assumed, 90% of the announced 9.6 TB/s on two thirds of the announced memory]
  latency: [280 ns, assumed]
sdma.bandwidth: [6.4 TB/s, assumed, 32 channels of 200 GB/s]
tiling:
  concat_multi_core_boost: [true, documented, the vendor's operator library]
  concat_odd_row_blocks: [true, documented, the vendor's operator library]

extends: 910b
description: Ascend 910B4

identity.soc: [Ascend910B4, documented]
cores:
  cube: [20, documented]
  vector: [40, documented]
  clock: [1650 MHz, measured, listed as 1500 MHz]
scalar_cache.miss: [100 ns, assumed]
paths:
  gm_to_ub: [127 B/cycle, documented, the vendor profiler's peak for one core]
  l0c_to_gm: [124 B/cycle, documented, the vendor profiler's peak for one core]
dma.load_latency: [114 ns, assumed, the 910B1's at the slower clock]
l2:
  size: [96 MiB, documented]
  bandwidth: [2.5 TB/s, assumed, half the 910B1's as in the vendor profiler's roofline]
hbm:
  size: [32 GiB, documented]
  bandwidth: [800 GB/s, documented]
  channels: [32, assumed, half the stacks]
launch:
  start: [0.6 us, measured, an empty kernel takes 1.1 us]

extends: 950pr
description: Ascend 950PR, 36 groups

identity.soc: [Ascend950PR_9599, documented]
cores:
  cube: [36, documented]
  vector: [72, documented]
  clock: [1800 MHz, documented]
l2.bandwidth: [5.89 TB/s, assumed, the 32-group part's scaled by the clock]

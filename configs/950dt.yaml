extends: 950pr
description: Ascend 950DT, 32 groups
aliases: [950DT_9581]

identity.soc: [Ascend950DT_9581, documented]
hbm:
  size: [144 GiB, documented]
  bandwidth: [3.95 TB/s, measured, published streaming reads]
  latency: [240 ns, assumed, as on the 950PR]

extends: 950pr
description: Ascend 950DT, 32 groups
aliases: [950DT_9581]

identity.soc: [Ascend950DT_9581, documented]
hbm:
  size: [144 GiB, documented]
  bandwidth: [4 TB/s, documented]
  write_cost: [1.08, measured, published streaming writes]

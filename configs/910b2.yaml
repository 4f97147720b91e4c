extends: 910b
description: Ascend 910B2
aliases: [910B2C]

identity.soc: [Ascend910B2, documented]
cores.clock: [1800 MHz, documented]
l2.bandwidth: [4.92 TB/s, assumed, the 910B1's scaled by the clock]

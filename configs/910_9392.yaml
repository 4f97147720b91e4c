extends: a3
description: One die of the fastest Atlas A3 part
aliases: [910_9391]

identity.soc: [Ascend910_9392, documented]
cores.clock: [1850 MHz, assumed, as the 910B1]

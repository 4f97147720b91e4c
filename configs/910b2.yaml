extends: 910b
description: Ascend 910B2
aliases: [910B2C]

identity.soc: [Ascend910B2, documented]
cores.clock: [1800 MHz, documented]

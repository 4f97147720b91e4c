extends: 910b4
description: Ascend 910B4-1, a 910B4 with more L2

identity.soc: [Ascend910B4-1, documented]
l2.size: [168 MiB, documented]

extends: 950pr
description: Ascend 950PR, 28 groups

identity.soc: [Ascend950PR_9579, documented]
cores:
  cube: [28, documented]
  vector: [56, documented]

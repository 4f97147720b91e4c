extends: 910b2
description: Ascend 910B3

identity.soc: [Ascend910B3, documented]
cores:
  cube: [20, documented]
  vector: [40, documented]
link_in.bandwidth: [24.8 GB/s, measured, on a PCIe 4 host]
link_out.bandwidth: [27.6 GB/s, measured, on a PCIe 4 host]
launch:
  start: [0.6 us, assumed, as on the 910B4]

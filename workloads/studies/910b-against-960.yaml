description: Attention scores and softmax on the 910B and the ascend960, over sequence lengths
command: run softmax --timing-only
vary:
  chip: [910b, ascend960]
  tokens: 256..8192*2

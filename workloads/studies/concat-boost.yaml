description: The ascend960 concat rule off and on, over row counts
command: run concat-boost --timing-only
vary:
  tiling.concat_multi_core_boost: [false, true]
  rows: 4000..48000:4000

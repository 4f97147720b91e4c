description: One large add on more and more vector cores, until HBM is busy
command: run core-limits --timing-only
vary:
  limit.vector: 1, 2, 4..48:4

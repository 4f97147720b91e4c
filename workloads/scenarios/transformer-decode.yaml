description: The same layers producing one token over a KV cache (decode)

# Try: ascsim sweep --vary batch=1,4,16,64 -- run transformer-decode --timing-only
#
# Every weight is read once for a few rows of input, so a step is bound by memory and a larger batch is
# nearly free, until reading the sequences' caches takes over.
extends: transformer
params: {phase: decode}

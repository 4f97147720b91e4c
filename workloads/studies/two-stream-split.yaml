description: The split of the vector cores between two streams that ends soonest
command: run two-streams --timing-only
vary:
  share: 4..44:4

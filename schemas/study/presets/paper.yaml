# The RL4TKGR paper's experiment, with ten of its twelve rivals. A study's own keys win over these.
cohorts: [4, 8, 12]
targets: all
seeds: [0, 1, 2, 3, 4]
also_today: [rl4tkgr]  # For its Table 4: a case, given the symptoms of the visit.
models:
  - rl4tkgr
  - pathsum
  - pathsum-pooled
  - recurrence
  - popularity
  - uniform-walk
  - titer
  - regcn
  - cen
  - tirgn
  - daemon
  - cenet
  - transe
  - distmult
  - rgcn
  - sacn
  - rl4tkgr-no-encoder
  - rl4tkgr-no-reward
  - rl4tkgr-no-both
  - rl4tkgr-alpha-0
  - rl4tkgr-alpha-0.25
  - rl4tkgr-alpha-0.5
  - rl4tkgr-alpha-0.75
  - rl4tkgr-alpha-1

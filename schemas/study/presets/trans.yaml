# The TRANS paper's experiment, with four of its seven rivals. A study's own keys win over these.
cohorts: [all]
targets: [diagnosis]
split_seed: [0, 1, 2, 3, 4, 5, 6, 7, 8, 9]  # The paper's ten random splits.
interpret: true
models:
  - trans
  - transformer
  - retain
  - stagenet
  - hitanet
  - recurrence
  - popularity
  - trans-no-se
  - trans-no-te
  - trans-no-seq

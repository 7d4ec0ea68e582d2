description: A forecasting benchmark, as a folder of train.txt, valid.txt and test.txt.

benchmark: true
cohorts: [given]
targets: all

# Chosen on ICEWS14's validation days.
training:
  rl4tkgr: &walk
    rollouts: 1
    entropy_weight: 0.3
    epochs: 12
    validate_every: 3
    average_weights: false
    beam: 50
    validation_beam: 30
  titer: *walk
  uniform-walk: {beam: 50}
  regcn:
    static_graph: true
    dimension: 200
    dropout: 0.2
    history_length: 3
    relation_weight: 0
    learning_rate: 0.0015
    learning_rate_decay: 0.7
    average_weights: false
    epochs: 8
    patience: 1
  tirgn:
    static_graph: true
    dimension: 200
    dropout: 0.2
    history_length: 3
    relation_weight: 0
    learning_rate: 0.0015
    learning_rate_decay: 0.7
    average_weights: false
    epochs: 8
    patience: 1
    history_rate: 0.3
  # Untried there: their authors' values, in place of the defaults for patients.
  cen: {dimension: 200, dropout: 0.2, layers: 2, learning_rate: 0.001, learning_rate_decay: 1}
  cenet: {dimension: 200, dropout: 0.5, alpha: 0.2, copy_weight: 2, learning_rate: 0.001, average_weights: false}

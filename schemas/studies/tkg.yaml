description: A forecasting benchmark, as a folder of train.txt, valid.txt and test.txt.

benchmark: true
cohorts: [given]
targets: all

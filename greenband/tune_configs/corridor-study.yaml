# Wang et al.'s methods and our default on the NEMA corridor, with short detectors and equal CPU time
job: methods
scenario: corridor
detection_m: 50
decision_s: 3
budget_s: 300  # of CPU for each of the 21 trainings
validations: 1  # every method's learning rate falls to zero, so its last policy is the one that counts
validation_seeds: 1
finalists: 1
repeats: 3
space:
  method: [presslight, dqn, emarlin, dqn-lstm, emarlin-lstm, emarlin-transformer, signals]

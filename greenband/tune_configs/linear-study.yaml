# Sahachaisaree, Han and Oguchi's five ways to learn at one junction, ten repeats each
extends: linear
worlds: 4
validations: 1
validate_initial: false
validation_seeds: 1  # the repeats average its noise away
finalists: 1
seeds: 3  # for the winner's ten repeats beside the baselines
repeats: 10
space:
  method: [network, sgd, informed-sgd, least-squares, informed]

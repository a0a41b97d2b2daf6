# Learn a signal controller with PPO, one policy for every junction
#
# The same settings serve every network; `greenband list signals` shows them all.
job: signals
validations: 2  # the learning rate falls to zero, so the last policy is nearly always the best
validation_seeds: 3

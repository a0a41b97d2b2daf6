# Independent deep Q-learning at each junction, from its lanes' counts and queues
#
# The other Q-learning experiments change one or two of these parts; `greenband list dqn` shows every setting.
job: dqn
encoder: mlp
messages: false
weights: per-junction
observation: lanes
reward: queue
decision_s: 3  # learns more in a minute than deciding every second does
validations: 2
validate_initial: false  # random weights jam the roads, which is slow to simulate

# Learn a signal controller with PPO, one policy for every junction
job: signals

"""Controllers that learn the value of each stage: DQN, eMARLIN and the linear learner."""

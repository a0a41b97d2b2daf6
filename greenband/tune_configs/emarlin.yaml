# DQN in which neighbouring junctions exchange learned embeddings
extends: dqn
messages: true

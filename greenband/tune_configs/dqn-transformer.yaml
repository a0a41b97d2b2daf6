# DQN that attends to its history with a Transformer
extends: dqn
encoder: transformer

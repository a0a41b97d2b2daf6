# DQN that remembers with an LSTM
extends: dqn
encoder: lstm

# PressLight: DQN that balances the vehicles before and after each junction
extends: dqn
observation: segments
reward: pressure

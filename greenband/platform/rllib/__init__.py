"""The columnar RLlib path: whole arrays from the environment to the learner, for every job."""

"""Observations, actions and rewards for each job."""

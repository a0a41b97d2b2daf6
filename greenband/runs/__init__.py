"""Experiment settings and the run folder."""

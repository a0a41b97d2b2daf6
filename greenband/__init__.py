"""Greenband: train and tune multi-agent traffic controllers, and prove them in SUMO."""

"""Eco-driving: every equipped vehicle is an agent that sets its acceleration."""

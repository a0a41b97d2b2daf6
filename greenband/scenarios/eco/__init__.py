"""Approaches to a fixed-time signal, for eco-driving: generated, or read from a table."""

"""Searches for fixed-time plans and other simple controllers of traffic lights."""

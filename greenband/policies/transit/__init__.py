"""The graph attention policy that builds bus routes."""

"""The timing rules, and the one state machine that enforces them. See docs/timing.md."""

"""The two engines, and the signal logic, detectors and metrics that they share."""

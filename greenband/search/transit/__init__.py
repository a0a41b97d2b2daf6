"""Searches for bus networks: our annealer, and the methods of Holliday and Dudek."""

"""Disjoint ranges of simulation seeds, so that no reported figure comes from a seed that shaped the result."""

EVALUATION_SEEDS = range(1_000_000)
VALIDATION_SEEDS = range(1_000_000, 2_000_000)
TRAINING_SEEDS = range(2_000_000, 2**31 - 1)  # SUMO takes a signed 32-bit seed

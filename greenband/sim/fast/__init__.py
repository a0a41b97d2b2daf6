"""The `fast` engine: many worlds in Numba, with SUMO's driving rules."""

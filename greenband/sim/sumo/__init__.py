"""The `sumo` engine: libsumo, one world per process."""

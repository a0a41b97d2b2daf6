"""Controllers over paired seeds, and their statistics."""

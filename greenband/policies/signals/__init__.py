"""Controllers of traffic lights."""

"""Controllers of equipped vehicles."""

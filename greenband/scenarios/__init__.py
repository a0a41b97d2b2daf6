"""Reading SUMO files and cities, and generating the built-in ones."""

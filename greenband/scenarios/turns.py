"""SUMO's letters for a connection's direction, in an engineer's words."""

TURNS = {"s": "through", "l": "left", "r": "right", "L": "half left", "R": "half right", "t": "U-turn", "T": "U-turn"}

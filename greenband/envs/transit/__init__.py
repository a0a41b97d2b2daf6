"""The construction MDP: a bus network is built one route at a time, and a route one shortest path at a time."""

# Anneal a fixed-time plan, each move decided by a majority vote of five traffic metrics
job: timing-plan
scenario: grid
method: annealing
vote: true
simulations: 2200
# as_printed: true starts at random, draws new traffic for every run, has no offsets, and cools to a coin toss.

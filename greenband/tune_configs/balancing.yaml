# Throughput balancing: greens in proportion to arrivals, with the best cycle and offsets that follow the platoons
job: timing-plan
scenario: grid
method: balancing
# as_printed: true keeps each light's cycle and has no offsets, as in Robinson-Mosher and Egner's paper.

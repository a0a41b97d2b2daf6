# Holliday and Dudek's methods beside our annealer on one city, at equal evaluations; needs policy=RUN
job: transit
evaluations: 4000  # the paper has 40000; for equal time, give evaluations=null budget_s=60
clock: cpu
space:
  alpha: [0, 0.5, 1]  # the paper has steps of 0.1
  method: [lc-100, ea, nea, nea-random, annealing]

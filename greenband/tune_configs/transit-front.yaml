# Sweep alpha for the Pareto front between passengers' time and route time; budget_s is for each alpha
job: transit
budget_s: 20
space:
  alpha: [0, 0.1, 0.2, 0.35, 0.5, 0.65, 0.75, 0.85, 0.9, 0.95, 0.98, 1]

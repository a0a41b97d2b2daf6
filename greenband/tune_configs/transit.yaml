# Design bus routes: `tune` anneals a city's network, and `train` learns the policy that nea and lc-100 use
train:
  job: transit-policy
tune:
  job: transit

# What a planner may ask of `tune`:
# routes: 12
# min_stops: 4
# max_stops: 15
# alpha: 0.5
# start: today.json
# keep: tram-lines.json

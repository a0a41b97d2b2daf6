# Jayawardana et al.'s study: MRTL beside learning from scratch, with the map of contexts and the noise curves
job: eco-study
finalists: 1
space:
  nominal: [glosa, none]

# Find a better fixed-time plan: cycle, splits and offsets, as a SUMO additional file
job: timing-plan

# What an engineer may ask for:
# common_cycle: true
# min_cycle_s: 60
# max_cycle_s: 90
# locked: [c1r1]
# min_green_s: {c3r1: [20, 5, 15, 5]}
# reorder: true

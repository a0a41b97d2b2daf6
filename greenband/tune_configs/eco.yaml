# Learn eco-driving by MRTL: one residual on glosa for every vehicle and approach
#
# `adoption=0.5` sets the share of vehicles equipped, and `nominal=none` learns from scratch.
job: eco

# Tune the weights of a stage-scoring rule by evolution, starting from greedy
job: rule

# Solve an MDP for each light, over its own stage, its neighbours' and the elapsed time
job: local-mdp
scenario: grid
# as_printed: true times the five lights' joint state, and estimates the model under random switching alone.

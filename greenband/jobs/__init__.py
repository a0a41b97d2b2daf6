"""What each kind of job brings to the verbs: its settings, its scores and the work of one trial."""

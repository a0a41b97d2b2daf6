"""What a bus network costs: an exact evaluator for results, and an incremental one for searches."""

"""What a claim means: the sorts of its names, its hypotheses, and what must exist."""

"""Finding and checking the maths in Markdown, LaTeX and notebooks."""

"""Printing the tree as LaTeX. `printer` is the way in."""

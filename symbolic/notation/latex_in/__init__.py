"""Reading LaTeX into the tree. `reader` is the way in."""

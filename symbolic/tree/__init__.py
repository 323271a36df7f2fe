"""The syntax tree: plain data, and the ways to walk and build it."""

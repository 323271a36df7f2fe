"""The syntax tree, and the ways in and out of it. Imports no SymPy."""

"""Exact algebra straight from the tree: a normal form, signs and ranges. Imports no SymPy."""

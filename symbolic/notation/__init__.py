"""The ways into and out of the syntax tree. Imports no SymPy."""

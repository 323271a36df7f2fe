"""Random processes as plain data, and the closed forms of their moments."""

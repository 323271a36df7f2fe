"""Numbers, straight from the syntax tree."""

"""Plain text, to and from the tree."""

"""The built-in derivations, written with the public API alone."""

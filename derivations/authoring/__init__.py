"""Writing a derivation in Python, and checking what was written."""

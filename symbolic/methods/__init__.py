"""Proof methods, one a file. Each turns a goal into smaller goals."""

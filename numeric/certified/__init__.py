"""Exact values and rigorous enclosures, straight from the tree."""

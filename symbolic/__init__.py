"""Expressions and exact reasoning. No files, no terminal."""

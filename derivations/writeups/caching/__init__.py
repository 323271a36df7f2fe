"""Keeping the work of one run for the next."""

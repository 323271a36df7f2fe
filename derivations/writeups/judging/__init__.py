"""Trying a link, and weighing the explanations of one that fails."""

"""Inequalities between sums of fractions and radicals, in several variables."""

"""Proved closed forms of sums, products, limits, derivatives, integrals and expectations."""

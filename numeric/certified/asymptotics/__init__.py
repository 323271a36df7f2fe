"""Expansions as x tends to infinity, with explicit bounds on what they leave out.

One mechanism serves limits, the tails of series and integrals, singular ends (with x the
reciprocal of the distance to the end) and proofs of divergence.
"""

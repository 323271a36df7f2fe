"""The methods for sums, products, limits, derivatives, integrals, expectations and optima."""

from symbolic.rules.goal import Rule

RULES: tuple[Rule, ...] = ()

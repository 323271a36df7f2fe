"""The proof methods, in the order in which they are tried."""

from symbolic.rules.angles import by_angles
from symbolic.rules.cases import by_pieces, by_signs
from symbolic.rules.equations import eliminate
from symbolic.rules.estimates import by_estimates
from symbolic.rules.factors import by_factors
from symbolic.rules.goal import Rule
from symbolic.rules.logic import alternatives, strict_sides
from symbolic.rules.monotonicity import by_concavity, by_monotonicity, by_signs_of_coefficients
from symbolic.rules.residues import by_residues, by_values
from symbolic.rules.sides import by_exponentials, by_logarithms, by_squares
from symbolic.rules.solver import by_z3, by_z3_at_length
from symbolic.rules.stepping import by_induction
from symbolic.rules.subdivision import by_subdivision
from symbolic.rules.substitution import by_substitution

DIRECT: tuple[Rule, ...] = (
    eliminate,
    by_residues,
    by_angles,
    by_z3,
    by_pieces,
    by_signs,
    alternatives,
    by_factors,
    strict_sides,
)
"""Each of these makes a goal plainly simpler."""

SPECULATIVE: tuple[Rule, ...] = (
    by_substitution,
    by_exponentials,
    by_logarithms,
    by_squares,
    by_estimates,
    by_monotonicity,
    by_induction,
    by_concavity,
    by_signs_of_coefficients,
    by_z3_at_length,
    by_subdivision,
    by_values,
)
"""These may lead nowhere, so the search tries short chains of them before long ones."""

"""The proof methods, in the order in which they are tried."""

from symbolic.rules.algebraic import by_root_separation
from symbolic.rules.angles import by_angles
from symbolic.rules.cases import by_pieces, by_signs
from symbolic.rules.equations import eliminate
from symbolic.rules.estimates import by_binomial_bounds, by_estimates
from symbolic.rules.factors import by_discriminant, by_factors
from symbolic.rules.formulas import by_formulas
from symbolic.rules.goal import Rule
from symbolic.rules.logic import alternatives, contraposition, finiteness, strict_sides
from symbolic.rules.monotonicity import by_concavity, by_monotonicity, by_signs_of_coefficients
from symbolic.rules.residues import by_cycles, by_division, by_residues, by_values
from symbolic.rules.sides import by_exponentials, by_logarithms, by_squares
from symbolic.rules.solver import by_z3, by_z3_at_length
from symbolic.rules.stepping import by_induction
from symbolic.rules.subdivision import by_fine_subdivision, by_partial_subdivision, by_subdivision
from symbolic.rules.substitution import by_substitution, by_unrounding, by_whole_bounds

DIRECT: tuple[Rule, ...] = (
    finiteness,
    eliminate,
    by_cycles,
    by_residues,
    by_angles,
    by_root_separation,
    by_discriminant,
    by_z3,
    by_pieces,
    by_signs,
    alternatives,
    by_factors,
    strict_sides,
    by_logarithms,
)
"""Each of these makes a goal plainly simpler."""

SPECULATIVE: dict[Rule, int] = {
    by_estimates: 1,
    by_binomial_bounds: 1,
    by_substitution: 2,
    by_exponentials: 1,
    by_squares: 1,
    by_division: 1,
    by_whole_bounds: 1,
    by_unrounding: 1,
    by_monotonicity: 1,
    by_induction: 1,
    by_formulas: 1,
    by_concavity: 1,
    by_signs_of_coefficients: 1,
    by_z3_at_length: 2,
    by_values: 2,
    contraposition: 2,
    by_subdivision: 2,
    by_partial_subdivision: 3,
    by_fine_subdivision: 5,
}
"""These may lead nowhere, so the search tries short chains of them before long ones. A costly one
waits until chains of the length given are allowed."""

ROUTINE = frozenset({"the assumptions", "normal form", "signs of terms and factors"})
"""Nearly every proof ends in these, so they are named only where it has nothing else."""

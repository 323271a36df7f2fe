"""The proof methods, in the order in which they are tried."""

from symbolic.methods.algebraic import by_root_separation
from symbolic.methods.angles import by_angles
from symbolic.methods.by_z3 import by_z3, by_z3_at_length
from symbolic.methods.cases import by_corners, by_pieces, by_signs
from symbolic.methods.classical_estimates import by_binomial_bounds, by_estimates
from symbolic.methods.equations import by_worked_out_facts, eliminate
from symbolic.methods.factors import by_discriminant, by_factors
from symbolic.methods.finite_search import by_finite_search
from symbolic.methods.ideals import by_groebner_basis
from symbolic.methods.inequalities.inequality_rules import (
    at_length,
    in_several_variables,
    in_two_variables,
)
from symbolic.methods.inequalities.rounded_terms import by_rounding_each_term
from symbolic.methods.known_formulas import (
    by_formulas,
    by_formulas_in_equations,
    by_recurrences,
    by_signed_forms,
)
from symbolic.methods.logic import alternatives, contraposition, finiteness, strict_sides
from symbolic.methods.monotonicity import by_concavity, by_monotonicity, by_signs_of_coefficients
from symbolic.methods.residues import (
    by_cycles,
    by_division,
    by_few_solutions,
    by_impossible_residues,
    by_quotients,
    by_residues,
    by_values,
)
from symbolic.methods.sides import by_exponentials, by_logarithms, by_squares
from symbolic.methods.sign_patterns import by_sign_patterns
from symbolic.methods.single_root import by_single_root
from symbolic.methods.stepping import by_induction
from symbolic.methods.subdivision import by_fine_subdivision, by_partial_subdivision, by_subdivision
from symbolic.methods.substitution import by_substitution, by_unrounding, by_whole_bounds
from symbolic.methods.valuations import by_prime_exponents
from symbolic.statements.goal import Rule

DIRECT: tuple[Rule, ...] = (
    finiteness,
    by_finite_search,
    in_several_variables,
    by_groebner_basis,
    eliminate,
    by_cycles,
    by_quotients,
    by_residues,
    by_angles,
    by_root_separation,
    by_recurrences,
    by_prime_exponents,
    by_sign_patterns,
    by_corners,
    by_discriminant,
    by_z3,
    at_length,
    by_rounding_each_term,
    by_signed_forms,
    by_pieces,
    by_signs,
    alternatives,
    by_factors,
    by_impossible_residues,
    strict_sides,
    by_logarithms,
)
"""Each of these makes a goal plainly simpler."""

SPECULATIVE: dict[Rule, int] = {
    by_formulas_in_equations: 1,
    in_two_variables: 1,
    by_worked_out_facts: 1,
    by_estimates: 1,
    by_binomial_bounds: 1,
    by_substitution: 2,
    by_single_root: 1,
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
    by_few_solutions: 2,
    contraposition: 2,
    by_subdivision: 2,
    by_partial_subdivision: 3,
    by_fine_subdivision: 5,
}
"""These may lead nowhere, so the search tries short chains of them before long ones. A costly one
waits until chains of the length given are allowed."""

ROUTINE = frozenset({"the assumptions", "normal form", "signs of terms and factors"})
"""Nearly every proof ends in these, so they are named only where it has nothing else."""

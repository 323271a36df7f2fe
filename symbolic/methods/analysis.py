"""The methods for sums, products, limits, derivatives, integrals, expectations and optima."""

from symbolic.methods.claimed_antiderivatives import by_working_out
from symbolic.methods.comparison import (
    by_cauchy_schwarz,
    by_factors_as_terms,
    by_integral_test,
    by_integrands,
    by_jensen,
    by_pointwise_comparison,
    by_single_terms,
    by_termwise_comparison,
)
from symbolic.methods.induction import by_induction
from symbolic.methods.inequalities.many_terms import by_classical_inequalities
from symbolic.methods.inequalities.tail_bounds import by_tail_bounds
from symbolic.methods.optima import by_optimisers
from symbolic.methods.sums_as_numbers import by_signs_of_sums
from symbolic.statements.goal import Rule

RULES: tuple[Rule, ...] = (
    by_optimisers,
    by_tail_bounds,
    by_pointwise_comparison,
    by_classical_inequalities,
    by_factors_as_terms,
    by_working_out,
    by_cauchy_schwarz,
    by_integral_test,
    by_termwise_comparison,
    by_single_terms,
    by_integrands,
    by_jensen,
    by_signs_of_sums,
    by_induction,
)

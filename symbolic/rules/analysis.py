"""The methods for sums, products, limits, derivatives, integrals, expectations and optima."""

from symbolic.rules.closed_forms import by_closed_forms
from symbolic.rules.comparison import (
    by_cauchy_schwarz,
    by_factors_as_terms,
    by_integral_test,
    by_integrands,
    by_jensen,
    by_pointwise_comparison,
    by_single_terms,
    by_termwise_comparison,
)
from symbolic.rules.goal import Rule
from symbolic.rules.induction import by_induction
from symbolic.rules.optima import by_optimisers

RULES: tuple[Rule, ...] = (
    by_optimisers,
    by_pointwise_comparison,
    by_factors_as_terms,
    by_closed_forms,
    by_cauchy_schwarz,
    by_integral_test,
    by_termwise_comparison,
    by_single_terms,
    by_integrands,
    by_jensen,
    by_induction,
)

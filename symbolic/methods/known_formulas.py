"""Replace a special function by a known value, or by a formula in plainer functions."""

from collections.abc import Iterator

from symbolic.statements.goal import Goal, Oracle, Reduction
from symbolic.statements.templates import evaluated_parts, instance, with_part
from symbolic.tree.nodes import Call, Relation
from symbolic.tree.traversal import walk

FORMULAS = {
    "fibonacci": [("integer(u)", "(GoldenRatio^u - (1 - GoldenRatio)^u)/sqrt(5)")],
    "factorial2": [
        ("integer(u/2) and u >= 0", "2^(u/2)*factorial(u/2)"),
        ("integer((u + 1)/2) and u >= -1", "factorial(u + 1)/2^((u + 1)/2)/factorial((u + 1)/2)"),
    ],
    "lowergamma": [("u > 0 and v >= 0", "gamma(u) - uppergamma(u, v)")],
    "uppergamma": [
        ("u == 1 and v >= 0", "exp(-v)"),
        ("u == 1/2 and v >= 0", "sqrt(pi)*erfc(sqrt(v))"),
        ("u > 1 and v >= 0", "(u - 1)*uppergamma(u - 1, v) + v^(u - 1)*exp(-v)"),
    ],
    "polylog": [("u == 1 and v < 1", "-log(1 - v)"), ("u == 0 and v < 1", "v/(1 - v)")],
    "besselj": [
        ("u == 1/2 and v > 0", "sqrt(2/(pi*v))*sin(v)"),
        ("u == -1/2 and v > 0", "sqrt(2/(pi*v))*cos(v)"),
    ],
}
"""For a function of u (and v): where it equals which formula."""

_TABULATED = {"zeta", "digamma", "trigamma", "polygamma", "polylog"}


def by_formulas(goal: Goal, oracle: Oracle) -> Iterator[Reduction]:
    if not isinstance(statement := goal.statement, Relation):
        return
    if any(isinstance(n, Call) and n.function in _TABULATED for n in walk(statement)):
        from symbolic.calculus.special_values import with_special_values

        if (known := with_special_values(statement)) != statement:
            yield Reduction("known values", (goal.instead(known),))
    for node in dict.fromkeys(evaluated_parts(statement)):
        if isinstance(node, Call):
            for premise, formula in FORMULAS.get(node.function, ()):
                if oracle(goal.instead(instance(premise, *node.arguments))):
                    claim = with_part(statement, node, instance(formula, *node.arguments))
                    yield Reduction(f"a formula for {node.function}", (goal.instead(claim),))
                    return

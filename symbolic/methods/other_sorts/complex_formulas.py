"""Formulas that hold for complex arguments, on the principal branches."""

from symbolic.statements.templates import template
from symbolic.tree.nodes import Expr
from symbolic.tree.sort_nodes import IMAGINARY_UNIT
from symbolic.tree.traversal import substitute

GAMMA_SQUARED = {"0": "pi/(u*sinh(pi*u))", "1/2": "pi/cosh(pi*u)", "1": "pi*u/sinh(pi*u)"}
"""The squared modulus of gamma(x + I*u) for these x, by the reflection formula."""
COMPOSITIONS = {
    **{(f, f"a{f}"): "u" for f in ("sin", "cos", "tan", "sinh", "cosh", "tanh")},
    **dict.fromkeys([("cos", "asin"), ("sin", "acos")], "sqrt(1 - u^2)"),
    ("sin", "atan"): "u/sqrt(1 + u^2)",
    ("cos", "atan"): "1/sqrt(1 + u^2)",
    ("cosh", "asinh"): "sqrt(1 + u^2)",
    ("sinh", "atanh"): "u/sqrt(1 - u^2)",
    ("cosh", "atanh"): "1/sqrt(1 - u^2)",
}


def formula(text: str, **values: Expr) -> Expr:
    return substitute(template(text), {**values, "I": IMAGINARY_UNIT})

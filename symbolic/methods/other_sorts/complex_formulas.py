"""Formulas that hold for complex arguments, on the principal branches."""

from symbolic.statements.templates import template
from symbolic.tree.nodes import Expr
from symbolic.tree.sort_nodes import IMAGINARY_UNIT
from symbolic.tree.traversal import substitute

IN_OTHERS = {
    ("tan", 1): "sin(u)/cos(u)",
    ("cot", 1): "cos(u)/sin(u)",
    ("sec", 1): "1/cos(u)",
    ("csc", 1): "1/sin(u)",
    ("sinh", 1): "(exp(u) - exp(-u))/2",
    ("cosh", 1): "(exp(u) + exp(-u))/2",
    ("tanh", 1): "sinh(u)/cosh(u)",
    ("coth", 1): "cosh(u)/sinh(u)",
    ("sech", 1): "1/cosh(u)",
    ("csch", 1): "1/sinh(u)",
    ("erfc", 1): "1 - erf(u)",
    ("log", 2): "log(u)/log(v)",
}
"""These hold, and are defined, throughout the complex plane just where the function is."""
OF_IMAGINARY = {
    **{
        f: (f"I*{g}(u)", "True")
        for f, g in [("erf", "erfi"), ("Si", "Shi"), ("asin", "asinh"), ("atanh", "atan")]
    },
    **{
        f: (f"I*{g}(u)", "True")
        for f, g in [("erfi", "erf"), ("Shi", "Si"), ("fresnelc", "fresnelc")]
    },
    "asinh": ("I*asin(u)", "-1 <= u <= 1"),
    "atan": ("I*atanh(u)", "-1 < u < 1"),
    "acos": ("pi/2 - I*asinh(u)", "True"),
    "fresnels": ("-I*fresnels(u)", "True"),
    "besselj": ("I^n*besseli(n, u)", "integer(n) or u > 0"),
    "besseli": ("I^n*besselj(n, u)", "integer(n) or u > 0"),
}
"""The value at I*u, and for which real u it is so."""
GAMMA_SQUARED = {"0": "pi/(u*sinh(pi*u))", "1/2": "pi/cosh(pi*u)", "1": "pi*u/sinh(pi*u)"}
"""The squared modulus of gamma(x + I*u) for these x, by the reflection formula."""
IN_LOGARITHMS = {
    "atan": "I*(log(1 - I*u) - log(1 + I*u))/2",
    "atanh": "(log(1 + u) - log(1 - u))/2",
    "asin": "-I*log(I*u + sqrt(1 - u^2))",
    "acos": "pi/2 + I*log(I*u + sqrt(1 - u^2))",
    "asinh": "log(u + sqrt(1 + u^2))",
    "acosh": "log(u + sqrt(u + 1)*sqrt(u - 1))",
}
"""The definitions of the principal branches, on the cuts too."""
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

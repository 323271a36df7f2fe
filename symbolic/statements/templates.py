"""Functions that are defined by others, so that each engine needs to know only a few."""

from collections.abc import Iterator
from functools import cache

from symbolic.notation.text.parser import parse_text
from symbolic.tree import nodes as tree
from symbolic.tree.nodes import Call, Expr, as_fraction
from symbolic.tree.traversal import children, map_children, substitute

# Each is defined, and equal to the function of u (and v), wherever that function is defined.
_DEFINITIONS = {
    ("sqrt", 1): "u^(1/2)",
    ("cbrt", 1): "Piecewise((u^(1/3), u >= 0), (-(-u)^(1/3), True))",
    ("root", 2): "Piecewise((u^(1/v), u >= 0), (-(-u)^(1/v), True))",
    ("log", 2): "log(u)/log(v)",
    ("Abs", 1): "Piecewise((u, u >= 0), (-u, True))",
    ("sign", 1): "Piecewise((1, u > 0), (-1, u < 0), (0, True))",
    ("Heaviside", 1): "Piecewise((1, u > 0), (0, u < 0), (1/2, True))",
    ("KroneckerDelta", 2): "Piecewise((1, u == v), (0, True))",
    ("Max", 2): "Piecewise((u, u >= v), (v, True))",
    ("Min", 2): "Piecewise((u, u <= v), (v, True))",
    ("ceiling", 1): "-floor(-u)",
    ("frac", 1): "u - floor(u)",
    ("Mod", 2): "u - v*floor(u/v)",
    ("lcm", 2): "Piecewise((0, u == 0), (Abs(u*v)/gcd(u, v), True))",
    ("tan", 1): "sin(u)/cos(u)",
    ("cot", 1): "cos(u)/sin(u)",
    ("sec", 1): "1/cos(u)",
    ("csc", 1): "1/sin(u)",
    ("sinc", 1): "Piecewise((1, u == 0), (sin(u)/u, True))",
    ("acos", 1): "pi/2 - asin(u)",
    ("asec", 1): "acos(1/u)",
    ("acsc", 1): "asin(1/u)",
    ("acot", 1): "Piecewise((pi/2, u == 0), (atan(1/u), True))",
    ("atan2", 2): "Piecewise((atan(u/v), v > 0), (pi/2*sign(u), v == 0),"
    " (atan(u/v) + pi, u >= 0), (atan(u/v) - pi, True))",
    ("sinh", 1): "(exp(u) - exp(-u))/2",
    ("cosh", 1): "(exp(u) + exp(-u))/2",
    ("tanh", 1): "1 - 2/(exp(2*u) + 1)",
    ("coth", 1): "1/tanh(u)",
    ("sech", 1): "1/cosh(u)",
    ("csch", 1): "1/sinh(u)",
    ("asinh", 1): "log(u + sqrt(u^2 + 1))",
    ("acosh", 1): "log(u + sqrt(u^2 - 1))",
    ("atanh", 1): "log((1 + u)/(1 - u))/2",
    ("acoth", 1): "log((u + 1)/(u - 1))/2",
    ("erfc", 1): "1 - erf(u)",
    ("erfcinv", 1): "erfinv(1 - u)",
    ("gamma", 1): "factorial(u - 1)",
    ("loggamma", 1): "log(gamma(u))",
    ("digamma", 1): "harmonic(u - 1) - EulerGamma",
}
template = cache(parse_text)


def instance(text: str, *arguments: Expr) -> Expr:
    """The formula `text`, with the arguments in place of u, v and w."""
    return substitute(template(text), dict(zip("uvw", arguments, strict=False)))


def unfold(expr: Expr) -> Expr | None:
    """The definition of the function or constant at the top of `expr`, if it has one."""
    match expr:
        case tree.Constant("GoldenRatio"):
            return template("(1 + sqrt(5))/2")
        case Call("Min" | "Max", (only,)):
            return only
        case Call("Min" | "Max" as kind, arguments) if len(arguments) > 2:
            half = len(arguments) // 2
            return Call(kind, (Call(kind, arguments[:half]), Call(kind, arguments[half:])))
        case Call("polygamma", (order, argument)) if as_fraction(order) in (0, 1):
            return Call("trigamma" if as_fraction(order) else "digamma", (argument,))
        case Call(function, arguments) if (function, len(arguments)) in _DEFINITIONS:
            return instance(_DEFINITIONS[function, len(arguments)], *arguments)
    return None


def evaluated_parts(expr: Expr) -> Iterator[Expr]:
    """The nodes that have a value wherever `expr` has, children first. That leaves out what
    stands under a binder, a statistic, a connective or a branch."""
    if isinstance(expr, tree.Piecewise):
        yield from evaluated_parts(expr.branches[0][1])
    elif not isinstance(expr, tree.Binder | tree.Statistic | tree.Logic):
        for child in children(expr):
            yield from evaluated_parts(child)
    yield expr


def with_part(expr: Expr, old: Expr, new: Expr) -> Expr:
    """`expr` with `new` for `old`, except under a binder or a statistic."""
    if expr == old:
        return new
    if isinstance(expr, tree.Binder | tree.Statistic):
        return expr
    return map_children(expr, lambda child: with_part(child, old, new))

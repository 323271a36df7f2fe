"""Functions in terms of simpler ones, for the kinds of number that know only the simplest."""

from collections.abc import Sequence
from functools import cache, partial, reduce
from typing import TypeVar

from numeric.certified.interpreter import Arithmetic
from symbolic.algebra.differentiation import differentiate
from symbolic.notation.text.parser import parse_text
from symbolic.tree.nodes import Call, Expr, Symbol

T = TypeVar("T")

IDENTITIES = {
    ("sqrt", 1): "a^(1/2)",
    ("log", 2): "log(a)/log(b)",
    ("tan", 1): "sin(a)/cos(a)",
    ("cot", 1): "cos(a)/sin(a)",
    ("sec", 1): "1/cos(a)",
    ("csc", 1): "1/sin(a)",
    ("sinh", 1): "(exp(a) - exp(-a))/2",
    ("cosh", 1): "(exp(a) + exp(-a))/2",
    ("tanh", 1): "sinh(a)/cosh(a)",
    ("coth", 1): "1/tanh(a)",
    ("sech", 1): "1/cosh(a)",
    ("csch", 1): "1/sinh(a)",
    ("asec", 1): "acos(1/a)",
    ("acsc", 1): "asin(1/a)",
    ("acoth", 1): "atanh(1/a)",
    ("acosh", 1): "log(a + sqrt(a - 1)*sqrt(a + 1))",
    ("atanh", 1): "(log(1 + a) - log(1 - a))/2",
    ("Abs", 1): "a*sign(a)",
    ("Heaviside", 1): "(1 + sign(a))/2",
    ("ceiling", 1): "-floor(-a)",
    ("frac", 1): "a - floor(a)",
    ("Mod", 2): "a - b*floor(a/b)",
    ("factorial", 1): "gamma(a + 1)",
    ("digamma", 1): "polygamma(0, a)",
    ("trigamma", 1): "polygamma(1, a)",
}
"""Each side is defined just where the other is. The arguments are a, b and so on."""

DEFINITIONS = {
    **IDENTITIES,
    ("sinc", 1): "sin(a)/a",
    ("cbrt", 1): "sign(a)*Abs(a)^(1/3)",
    ("root", 2): "Piecewise((-(-a)^(1/b), a < 0 and Mod(b, 2) == 1), (a^(1/b), True))",
    ("asinh", 1): "sign(a)*log(Abs(a) + sqrt(a^2 + 1))",
    ("acot", 1): "atan(1/a)",
    (
        "atan2",
        2,
    ): "Piecewise((atan(a/b), b > 0), (pi, a == 0 and b < 0), (sign(a)*pi/2 - atan(b/a), True))",
    ("Max", 2): "Piecewise((a, a >= b), (b, True))",
    ("Min", 2): "Piecewise((a, a <= b), (b, True))",
    ("KroneckerDelta", 2): "Piecewise((1, Eq(a, b)), (0, True))",
    ("beta", 2): "gamma(a)*gamma(b)/gamma(a + b)",
    ("binomial", 2): "gamma(a + 1)/gamma(b + 1)/gamma(a - b + 1)",
    ("RisingFactorial", 2): "gamma(a + b)/gamma(a)",
    ("FallingFactorial", 2): "gamma(a + 1)/gamma(a - b + 1)",
    ("factorial2", 1): "2^(a/2)*(a/2)!*Piecewise((1, a % 2 == 0), ((2/pi)^0.5, a % 2 == 1))",
    ("catalan", 1): "binomial(2*a, a)/(a + 1)",
    ("fibonacci", 1): "(GoldenRatio^a - cos(pi*a)/GoldenRatio^a)/sqrt(5)",
    ("harmonic", 1): "digamma(a + 1) + EulerGamma",
    ("harmonic", 2): "zeta(b) - zeta(b, a + 1)",
    ("li", 1): "Ei(log(a))",
    ("expint", 2): "b^(a - 1)*uppergamma(1 - a, b)",
}
"""The rest are right where they are defined, which may be less than where the function is."""

formula = cache(parse_text)


def by_formula(arithmetic: Arithmetic[T], text: str | Expr, *arguments: T) -> T:
    expr = formula(text) if isinstance(text, str) else text
    return arithmetic.compiled(expr)(dict(zip("abcd", arguments, strict=False)))


@cache
def slope(name: str, count: int) -> Expr:
    """The derivative of a function of `count` arguments with respect to the last."""
    if name == "betainc":
        return formula("d^(a - 1)*(1 - d)^(b - 1)")
    return differentiate(Call(name, tuple(map(Symbol, "abcd"[:count]))), "abcd"[count - 1])


def by_definition(arithmetic: Arithmetic[T], name: str, arguments: Sequence[T]) -> T | None:
    if name in ("Min", "Max") and len(arguments) != 2:
        return reduce(partial(arithmetic.call, name), arguments)
    text = DEFINITIONS.get((name, len(arguments)))
    return None if text is None else by_formula(arithmetic, text, *arguments)

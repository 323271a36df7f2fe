"""Replace a factorial, a harmonic number or a binomial coefficient by a classical estimate."""

from collections.abc import Iterator

from symbolic.algebra.definitions import instance
from symbolic.algebra.ring import Atom
from symbolic.notation.tree import Call, Expr, Property
from symbolic.rules.difference import Difference, on_comparisons
from symbolic.rules.goal import Oracle, Reduction

_STIRLING = "u*log(u) - u + log(2*pi*u)/2 + 1/(12*u)"
_EULER = "log(u) + EulerGamma + 1/(2*u) - 1/(12*u^2)"

# For u > 0 the error of each series has the sign of the first term that is left out.
ESTIMATES = {
    "log(factorial(u))": (f"{_STIRLING} - 1/(360*u^3)", _STIRLING),
    "harmonic(u)": (_EULER, f"{_EULER} + 1/(120*u^4)"),
}
"""Strict lower and upper bounds."""

BINOMIAL_BOUNDS = {
    -1: [
        ("0 <= v <= u", "2^u"),
        ("1 <= v <= u", "(E*u/v)^v"),
        ("0 <= v <= u", "u^u/(v^v*(u - v)^(u - v))"),
    ],
    1: [("1 <= v <= u", "(u/v)^v"), ("0 <= v <= u", "u^u/(v^v*(u - v)^(u - v)*(u + 1))")],
}
"""Upper (-1) and lower (1) bounds on binomial(u, v) for whole u and v, and where each holds."""


@on_comparisons
def by_estimates(difference: Difference, oracle: Oracle) -> Iterator[Reduction]:
    algebra, goal, core = difference.algebra, difference.goal, difference.core
    if difference.operator not in (">", ">="):
        return
    bound, sides = core, []
    for atom in core.atoms():
        if (found := _estimated(atom)) is None:
            continue
        argument, (lower, upper) = found
        weight = algebra.ring.ratio(core.top.derivative(atom.position))
        signs = algebra.signs(weight)
        if {-1, 1} <= signs or any(map(_estimated, weight.atoms())):
            return
        if algebra.signs(algebra.convert(argument)) != {1}:
            yield from difference.split_on(algebra.convert(argument), oracle)
            return
        estimate = algebra.convert(instance(upper if -1 in signs else lower, argument))
        bound += weight * (estimate - algebra.ring.value(atom))
        sides.append(atom.kind)
    if sides:
        method = "Stirling's series" if "log" in sides else "the harmonic series' expansion"
        yield Reduction(method, (goal.instead(difference.claim(bound.tree())),))


@on_comparisons
def by_binomial_bounds(difference: Difference, oracle: Oracle) -> Iterator[Reduction]:
    goal, sides = difference.goal, (difference.larger, difference.smaller)
    for direction, side in zip((1, -1), sides, strict=True):
        match side:
            case Call("binomial", arguments) if difference.operator in (">", ">="):
                for premise, bound in BINOMIAL_BOUNDS[direction]:
                    claims = (
                        Property("integer", arguments),
                        instance(premise, *arguments),
                        difference.claim(
                            *(instance(bound, *arguments) if s is side else s for s in sides)
                        ),
                    )
                    yield Reduction(
                        "a bound on binomial coefficients", tuple(map(goal.instead, claims))
                    )


def _estimated(atom: Atom) -> tuple[Expr, tuple[str, str]] | None:
    match atom.expr:
        case Call("log", (Call("factorial", (argument,)),)):
            return argument, ESTIMATES["log(factorial(u))"]
        case Call("harmonic", (argument,)):
            return argument, ESTIMATES["harmonic(u)"]
    return None

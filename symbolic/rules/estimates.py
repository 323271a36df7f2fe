"""Replace a factorial or a harmonic number by a classical estimate of it."""

from collections.abc import Iterator

from symbolic.algebra.definitions import instance
from symbolic.algebra.ring import Atom
from symbolic.notation.tree import Call, Expr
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
            yield from difference.split_on(algebra.convert(argument))
            return
        estimate = algebra.convert(instance(upper if -1 in signs else lower, argument))
        bound += weight * (estimate - algebra.ring.value(atom))
        sides.append(atom.kind)
    if sides:
        method = "Stirling's series" if "log" in sides else "the harmonic series' expansion"
        yield Reduction(method, (goal.instead(difference.claim(bound.tree())),))


def _estimated(atom: Atom) -> tuple[Expr, tuple[str, str]] | None:
    match atom.expr:
        case Call("log", (Call("factorial", (argument,)),)):
            return argument, ESTIMATES["log(factorial(u))"]
        case Call("harmonic", (argument,)):
            return argument, ESTIMATES["harmonic(u)"]
    return None

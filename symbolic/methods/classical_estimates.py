"""Replace a factorial, a harmonic number or a binomial coefficient by a classical estimate."""

from collections.abc import Iterator

from symbolic.algebra.ring import Atom
from symbolic.methods.difference import Difference, on_comparisons
from symbolic.statements.goal import Oracle, Reduction
from symbolic.statements.templates import instance
from symbolic.tree.building import plus
from symbolic.tree.nodes import Call, Expr, Property

_STEPS_ON = 2
_STIRLING = "u*log(u) - u + log(2*pi*u)/2 + 1/(12*u)"
_EULER = "log(u) + EulerGamma + 1/(2*u) - 1/(12*u^2)"
_TRIGAMMA = "1/u - 1/(2*u^2) + 1/(6*u^3)"

# For u > 0 the error of each series has the sign of the first term that is left out.
ESTIMATES = {
    "log(factorial(u))": (f"{_STIRLING} - 1/(360*u^3)", _STIRLING, "log(u)"),
    "harmonic(u)": (_EULER, f"{_EULER} + 1/(120*u^4)", "1/u"),
    "trigamma(u + 1)": (f"{_TRIGAMMA} - 1/(30*u^5)", _TRIGAMMA, "-1/u^2"),
}
"""Strict lower and upper bounds, and what the function gains from u - 1 to u."""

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
    """Near zero the series are poor, so a real argument is also tried a few steps further on."""
    algebra, goal, core = difference.algebra, difference.goal, difference.core
    found = {atom: estimated for atom in core.atoms() if (estimated := _estimated(atom))}
    if not found or difference.operator not in (">", ">="):
        return
    arguments = [algebra.convert(u) for u, _ in found.values()]
    is_real = not all(map(algebra.facts.is_whole, arguments))
    for steps in range(1 + _STEPS_ON * is_real):
        bound, is_strict = core, False
        for atom, (u, (lower, upper, gain)) in found.items():
            weight = algebra.ring.ratio(core.top.derivative(atom.position))
            signs = algebra.signs(weight)
            if {-1, 1} <= signs or any(map(_estimated, weight.atoms())):
                return
            value = algebra.convert(u)
            if algebra.signs(value + min(steps, 1)) != {1}:
                if -1 not in algebra.signs(value):
                    yield from difference.split_on(value, oracle)
                break
            gains = (-instance(gain, u + k) for k in range(1, steps + 1))
            estimate = plus(instance(upper if -1 in signs else lower, u + steps), *gains)
            is_strict |= 0 not in signs
            bound += weight * (algebra.convert(estimate) - algebra.ring.value(atom))
        else:
            is_stirling = any(atom.kind == "log" for atom in found)
            method = "Stirling's series" if is_stirling else "the harmonic series' expansion"
            claim = bound.tree() >= 0 if is_strict else difference.claim(bound.tree())
            yield Reduction(method, (goal.instead(claim),))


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


def _estimated(atom: Atom) -> tuple[Expr, tuple[str, str, str]] | None:
    match atom.expr:
        case Call("log", (Call("factorial", (argument,)),)):
            return argument, ESTIMATES["log(factorial(u))"]
        case Call("harmonic", (argument,)):
            return argument, ESTIMATES["harmonic(u)"]
        case Call("trigamma", (argument,)):
            return argument - 1, ESTIMATES["trigamma(u + 1)"]
    return None

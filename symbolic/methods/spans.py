"""The interval over which one variable runs while the others stand still."""

from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction

from symbolic.algebra.differentiation import depends_on
from symbolic.algebra.ring import Ratio
from symbolic.algebra.signs import SIGNS_OF, sign_product
from symbolic.errors import Unsupported
from symbolic.methods.difference import Difference
from symbolic.statements.assumptions import Assumptions
from symbolic.tree.nodes import Expr, Relation, Symbol

_SHORT = 10**12


@dataclass(frozen=True)
class Span:
    """At every point of a goal, each low <= variable <= each high, and `others` hold."""

    variable: Symbol
    lows: list[Ratio]
    highs: list[Ratio]
    others: Assumptions
    """The assumptions that do not mention the variable."""

    def strictly_inside(self) -> list[Expr]:
        x = self.variable
        return [*(x > low.tree() for low in self.lows), *(x < high.tree() for high in self.highs)]


def span_of(difference: Difference, name: str) -> Span:
    algebra, assumptions = difference.algebra, difference.goal.assumptions
    ring, variable = algebra.ring, algebra.convert(Symbol(name))
    (atom,) = variable.atoms()
    bounds: dict[int, list[Ratio]] = {1: [], -1: []}
    for fact in assumptions.facts:
        if isinstance(fact, Relation) and fact.operator in SIGNS_OF and depends_on(fact, name):
            with suppress(Unsupported):
                value = algebra.convert(fact.left - fact.right)
                slope = ring.quotient(value.top.derivative(atom.position), value.bottom)
                signs = algebra.signs(slope)
                if signs in ({1}, {-1}) and not depends_on(
                    (bound := variable - value / slope).tree(), name
                ):
                    sides = sign_product(SIGNS_OF[fact.operator], signs) - {0}
                    if len(sides) == 1 and bound.fraction() is None:
                        is_step = 0 not in SIGNS_OF[fact.operator] and algebra.facts.is_whole(
                            variable - bound
                        )
                        bounds[min(sides)].append(bound + min(sides) * is_step)
    for side, end in ((1, atom.values.low), (-1, atom.values.high)):
        if isinstance(end, Fraction) and (end.denominator < _SHORT or not bounds[side]):
            bounds[side].append(ring.constant(end))
    others = tuple(fact for fact in assumptions.facts if not depends_on(fact, name))
    return Span(
        Symbol(name), bounds[1], bounds[-1], Assumptions(others, assumptions.integers - {name})
    )

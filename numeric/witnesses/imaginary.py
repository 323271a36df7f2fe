"""Whether a claim would fail even if one of its letters were the imaginary unit."""

import cmath
from typing import Any

from numeric.certified.interpreter import refuse
from numeric.witnesses.floats import Floats
from numeric.witnesses.landmarks import relations_in
from numeric.witnesses.space import Space
from symbolic.statements.assumptions import Assumptions
from symbolic.tree import nodes as tree
from symbolic.tree.nodes import Expr
from symbolic.tree.traversal import free_symbols

_TOLERANCE = 1e-7


class _Complexes(Floats):
    power: Any = pow

    def call(self, name: str, *arguments: Any) -> Any:
        if not any(value.imag for value in arguments) and name not in ("sqrt", "log"):
            return super().call(name, *(value.real for value in arguments))
        function = abs if name == "Abs" else getattr(cmath, name, None)
        return function(*arguments) if function else refuse(name)

    def compare(self, operator: str, difference: Any) -> bool | None:
        return None if difference.imag else super().compare(operator, difference.real)

    def whole(self, value: Any) -> int | None:
        return None if value.imag else super().whole(value.real)


def fails_with_imaginary(statement: Expr, assumptions: Assumptions, unit: str) -> bool:
    """True if it clearly does, or makes no sense that way. This can only hold back a verdict."""
    names = free_symbols(tree.all_of(statement, *assumptions.facts)) - {unit}
    space = Space(names, assumptions.facts, assumptions.integers, Floats())
    complexes = _Complexes()
    for point in filter(None, (space.draw(simple=True) for _ in range(20))):
        values: dict[str, Any] = {**point.rough, unit: 1j}
        for relation in relations_in(statement):
            left, right = (
                complexes.function(side)(values) for side in (relation.left, relation.right)
            )
            gap, noise = left - right, _TOLERANCE * (1 + abs(left) + abs(right))
            if abs(gap.imag) > noise and relation.operator != "!=":
                return True
            if (
                gap == gap
                and complexes.compare(relation.operator, gap.real * (abs(gap) > noise)) is False
            ):
                return True
    return False

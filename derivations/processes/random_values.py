"""The functions and draws that a step is written with."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from fractions import Fraction
from math import isclose
from typing import Any

from derivations.model.formulas import Formula
from derivations.processes.operands import ACTIVE, Operand, Random, applied, calling, tree_of
from derivations.processes.tracing import nonzero
from symbolic.errors import InvalidInput
from symbolic.functions.distributions import FAMILIES
from symbolic.tree.nodes import (
    INFINITY,
    ONE,
    TRUE,
    ZERO,
    Expr,
    Piecewise,
    Relation,
    as_expr,
    as_fraction,
)


class Vector(list[Any]):
    """A list of state variables, which a random whole number may index."""

    def __getitem__(self, index: Any) -> Any:
        if not isinstance(index, Random):
            return super().__getitem__(index)

        def chosen(at: Expr, *items: Expr) -> Expr:
            tests = (Relation("==", at, as_expr(place)) for place in range(len(items)))
            return Piecewise(tuple(zip(items, tests, strict=True)))

        return applied(chosen, index, *self)

    def __setitem__(self, index: Any, value: Any) -> None:
        if isinstance(index, Random):
            # Indexing the new list leaves the step undefined where the index is out of range.
            places = Vector(range(len(self)))[index]
            index, value = slice(None), [where(places == i, value, v) for i, v in enumerate(self)]
        super().__setitem__(index, value)


def where(condition: Formula, then: Formula, otherwise: Formula) -> Any:
    """`then` where the condition holds (or the number is not zero), else `otherwise`."""
    return applied(
        lambda test, a, b: Piecewise(((a, nonzero(test)), (b, TRUE))), condition, then, otherwise
    )


def maximum(first: Formula, *others: Formula) -> Any:
    return applied(calling("Max"), first, *others)


def minimum(first: Formula, *others: Formula) -> Any:
    return applied(calling("Min"), first, *others)


def clip(value: Formula, lower: Formula, upper: Formula) -> Any:
    return minimum(maximum(value, lower), upper)


def sqrt(value: Formula) -> Any:
    return applied(calling("sqrt"), value)


def log(value: Formula) -> Any:
    return applied(calling("log"), value)


def exp(value: Formula) -> Any:
    return applied(calling("exp"), value)


def _draw(family: str, *parameters: Formula) -> Any:
    return ACTIVE.get().draw(family, tuple(map(tree_of, parameters)))


def draw(family: str, *parameters: Formula) -> Any:
    """From a family by its name, as in `draw("Geometric", chance)`."""
    drawn = {name: law for name, law in FAMILIES.items() if law.is_drawn}
    if family not in drawn or len(parameters) != len(drawn[family].parameters):
        laws = (f"{name}({', '.join(law.parameters)})" for name, law in drawn.items())
        raise InvalidInput(f"draw takes a family and its parameters: {', '.join(laws)}")
    return _draw(family, *parameters)


def bernoulli(chance: Formula) -> Any:
    """1 with this chance, else 0."""
    return _draw("Bernoulli", chance)


def categorical(chances: Iterable[Formula] | Mapping[Formula, Formula]) -> Any:
    """0, 1, 2, ... with these chances; or, given {value: chance}, one of those values."""
    if isinstance(chances, Mapping):
        return Vector(chances)[categorical(chances.values())]
    if not isinstance(chances, Iterable) or not (listed := list(chances)):
        raise InvalidInput("categorical takes a list of chances, or a dict {value: chance}")
    if all(_is_decimal(chance) and 0 <= chance <= 1 for chance in listed):
        numbers = [as_fraction(tree_of(chance)) or Fraction() for chance in listed]
        if isclose(total := sum(numbers), 1, rel_tol=1e-12):  # Such as weights over their sum.
            listed = [number / total for number in numbers]
    return _draw("Categorical", *listed)


def _is_decimal(value: object) -> bool:
    return isinstance(value, float) and not isinstance(value, Operand)


def binomial(trials: Formula, chance: Formula) -> Any:
    return _draw("Binomial", trials, chance)


def poisson(rate: Formula) -> Any:
    return _draw("Poisson", rate)


def uniform(lower: Formula = ZERO, upper: Formula = ONE) -> Any:
    """A real number between the two."""
    return _draw("Uniform", lower, upper)


def normal(mean: Formula = ZERO, deviation: Formula = ONE) -> Any:
    return _draw("Normal", mean, deviation)


def truncated_normal(
    mean: Formula, deviation: Formula, lower: Formula = -INFINITY, upper: Formula = INFINITY
) -> Any:
    """A normal draw, given that it lies between `lower` and `upper`."""
    return _draw("TruncatedNormal", mean, deviation, lower, upper)


def beta(a: Formula, b: Formula) -> Any:
    return _draw("Beta", a, b)

"""A random process as plain data: start values, and one step with no branches or loops.

In the trees of a step, a symbol is one of four things. The dots keep them apart.

- `state.x`: the state variable x as it was before the step;
- `step.number`: the number of the step being made, from 1;
- `step.1`, `step.2`, ...: the number that an earlier line drew or computed;
- any other name: a parameter.

Conditions occur only in a `Piecewise` and in `Draw.when`. A line may be undefined (1/0) where no
branch that is taken uses it; that is no fault.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import TypeAlias

from symbolic.errors import InvalidInput
from symbolic.functions.distributions import FAMILIES
from symbolic.statements.assumptions import conjuncts
from symbolic.statements.templates import instance
from symbolic.tree.building import plain_sum
from symbolic.tree.nodes import ONE, TRUE, ZERO, Expr, Relation, Symbol, as_expr
from symbolic.tree.traversal import free_symbols, substitute

STEP_NUMBER = Symbol("step.number")


def state_symbol(variable: str) -> Symbol:
    return Symbol(f"state.{variable}")


def parameters_of(*exprs: Expr) -> frozenset[str]:
    return frozenset(name for expr in exprs for name in free_symbols(expr) if "." not in name)


@dataclass(frozen=True, slots=True)
class Assign:
    name: str
    value: Expr


@dataclass(frozen=True, slots=True)
class Draw:
    """A fresh draw, made where `when` holds. Elsewhere nothing uses it or its parameters.

    Besides the `FAMILIES` there are "Categorical", with the chances of 0, 1, 2, ..., and
    "TruncatedNormal", with a normal's parameters and then two ends, which may be infinite.
    """

    name: str
    family: str
    parameters: tuple[Expr, ...]
    when: Expr = TRUE

    @property
    def is_discrete(self) -> bool:
        known = FAMILIES.get(self.family)
        return known.discrete if known else self.family == "Categorical"

    def ends(self) -> tuple[Expr, ...]:
        """The least and the greatest value."""
        if known := FAMILIES.get(self.family):
            return tuple(instance(end, *self.parameters) for end in (known.lower, known.upper))
        return (
            (ZERO, as_expr(len(self.parameters) - 1)) if self.is_discrete else self.parameters[2:]
        )

    def requirements(self) -> tuple[Expr, ...]:
        """What the parameters must satisfy where the draw is made."""
        match self.family, self.parameters:
            case "Categorical", chances:
                total = plain_sum(chances)
                return *(chance >= 0 for chance in chances), Relation("==", total, ONE)
            case "TruncatedNormal", (_, deviation, lower, upper):
                return deviation > 0, lower < upper
        known = FAMILIES[self.family]
        return tuple(conjuncts(instance(known.drawable or known.validity, *self.parameters)))


Line: TypeAlias = Assign | Draw


def trees_of(line: Line) -> tuple[Expr, ...]:
    return (line.value,) if isinstance(line, Assign) else (*line.parameters, line.when)


def map_line(line: Line, change: Callable[[Expr], Expr]) -> Line:
    if isinstance(line, Assign):
        return Assign(line.name, change(line.value))
    return replace(line, parameters=tuple(map(change, line.parameters)), when=change(line.when))


@dataclass(frozen=True, slots=True)
class Model:
    """`start` and `updates` line up with `variables`. The updates are made last, all at once."""

    name: str
    variables: tuple[str, ...]
    start: tuple[Expr, ...]
    lines: tuple[Line, ...]
    updates: tuple[Expr, ...]

    def trees(self) -> Iterator[Expr]:
        yield from self.start
        for line in self.lines:
            yield from trees_of(line)
        yield from self.updates

    @property
    def parameters(self) -> frozenset[str]:
        return parameters_of(*self.trees())

    def definitions(self) -> dict[str, Expr]:
        return {line.name: line.value for line in self.lines if isinstance(line, Assign)}

    def at(self, values: Mapping[str, Expr]) -> Model:
        """The same process with some parameters replaced."""

        def change(expr: Expr) -> Expr:
            return substitute(expr, values)

        lines = tuple(map_line(line, change) for line in self.lines)
        start, updates = tuple(map(change, self.start)), tuple(map(change, self.updates))
        return replace(self, start=start, lines=lines, updates=updates)


class InvalidStep(InvalidInput):
    """A step cannot be made: a draw's parameters are out of range, or a value is undefined."""


def invalid_step(model: Model, number: int, state: Mapping[str, object], fault: str) -> InvalidStep:
    """`fault` completes a sentence, as in "cannot draw Bernoulli(11/10)"."""
    values = ", ".join(f"{variable} = {value}" for variable, value in state.items())
    return InvalidStep(f"step {number} of {model.name}{values and f', from {values},'} {fault}")

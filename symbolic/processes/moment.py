"""The node that stands for a moment of a process inside a larger tree."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Literal

from symbolic.processes.model import Model, parameters_of, state_symbol
from symbolic.tree.building import indicator
from symbolic.tree.nodes import Expr, Indexed, Piecewise, Statistic, Symbol, node_class
from symbolic.tree.traversal import substitute, walk


@dataclass(frozen=True)
class Question:
    """A statistic of `quantities`, trees in the state variables, once `after` steps are done."""

    model: Model
    kind: Literal["E", "Var", "Cov"]
    quantities: tuple[Expr, ...]
    after: Expr

    @cached_property
    def parameters(self) -> tuple[str, ...]:
        return tuple(sorted(self.model.parameters | parameters_of(*self.quantities, self.after)))

    def at(self, values: Mapping[str, Expr]) -> Question:
        quantities = tuple(substitute(quantity, values) for quantity in self.quantities)
        after = substitute(self.after, values)
        return replace(self, model=self.model.at(values), quantities=quantities, after=after)

    def products(self) -> tuple[Expr, ...]:
        """The quantities whose expectations `from_means` needs."""
        first, last = self.quantities[0], self.quantities[-1]
        return (first,) if self.kind == "E" else (first * last, first, last)


@node_class
class Moment(Expr):
    """`template` with `arguments` for its parameters.

    The arguments are the node's only children, so walking and substitution reach the parameters
    of the process and never its state.
    """

    template: Question
    arguments: tuple[Expr, ...]
    label: Expr | None = field(default=None, compare=False, repr=False)

    @property
    def values(self) -> dict[str, Expr]:
        return dict(zip(self.template.parameters, self.arguments, strict=True))

    @property
    def question(self) -> Question:
        return self.template.at(self.values)

    @property
    def shown(self) -> Expr:
        """What printers put in this node's place: the author's label, or such as E(x[n])."""
        asked = self.template
        terms: dict[str, Expr] = {
            state_symbol(name).name: Indexed(name, (asked.after,)) for name in asked.model.variables
        }
        quantities = tuple(substitute(quantity, terms) for quantity in asked.quantities)
        plain = shown_mean(*quantities) if asked.kind == "E" else Statistic(asked.kind, quantities)
        return substitute(plain if self.label is None else self.label, self.values)

    def __str__(self) -> str:
        return str(self.shown)


def shown_mean(quantity: Expr, given: Expr | None = None) -> Expr:
    match quantity:
        case Piecewise(((_, event), _)) if quantity == indicator(event):
            return Statistic("Pr", (event,), given)
    return Statistic("E", (quantity,), given)


def own_arguments(question: Question) -> tuple[Expr, ...]:
    return tuple(map(Symbol, question.parameters))


def moments_in(expr: Expr) -> list[Moment]:
    return list(dict.fromkeys(node for node in walk(expr) if isinstance(node, Moment)))

"""A value for every unknown of a claim: what the search offers, and the gate checks."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from typing import NamedTuple, TypeAlias

from symbolic.statements.sorts import Form, Unknown
from symbolic.tree.nodes import Apply, Expr, Indexed, Symbol

Exact: TypeAlias = Fraction | Expr


class Formula(NamedTuple):
    """A function, or a sequence as a function of its indices."""

    variables: tuple[str, ...]
    body: Expr


class Outcome(NamedTuple):
    chance: Expr
    values: Mapping[str, Expr]


class Rivalry(NamedTuple):
    """Against a claim that `point` is the only optimiser: `rival` does at least as well."""

    point: Expr
    rival: Expr


@dataclass(frozen=True)
class Witness:
    values: Mapping[str, Exact] = field(default_factory=dict)
    """Of the numbers, and of the terms of sequences under names such as x_2."""
    formulas: Mapping[Unknown, Formula] = field(default_factory=dict)
    outcomes: tuple[Outcome, ...] = ()
    """A joint distribution. Without one, random variables have just their declared laws."""
    twins: Mapping[str, Expr] = field(default_factory=dict)
    """Random variables that are taken to be others."""
    places: range = range(0)
    """The indices at which terms are listed."""
    rivalry: Rivalry | None = None
    ladder: tuple[int, ...] = (128, 512)
    """Precisions, in bits, that are likely to settle it."""

    def shown(self) -> dict[str, Exact | str]:
        """For the reader, who has no use for the names that were made up on the way."""
        shown: dict[str, Exact | str] = {n: v for n, v in self.values.items() if "#" not in n}
        shown |= {name: str(other) for name, other in self.twins.items()}
        for (name, form), (variables, body) in self.formulas.items():
            kind = Apply if form == Form.FUNCTION else Indexed
            shown[str(kind(name, tuple(map(Symbol, variables))))] = str(body)
        if self.outcomes:
            columns = {n: [o.values[n] for o in self.outcomes] for n in self.outcomes[0].values}
            columns |= {"chances": [outcome.chance for outcome in self.outcomes]} if columns else {}
            shown |= {n: f"({', '.join(map(str, column))})" for n, column in columns.items()}
        return shown

"""One value for each unknown: given, or made up by a sampler when it is first needed."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any, NamedTuple, Protocol, TypeAlias

from symbolic.errors import Unsupported
from symbolic.statements.sorts import Sort, Unknown
from symbolic.tree.nodes import Expr
from symbolic.tree.traversal import term_name

Shape: TypeAlias = tuple[int, int]
REAL = Sort()


class Slot(NamedTuple):
    """What has one value: an unknown, or one term of it, or either of those at one outcome."""

    unknown: Unknown
    indices: tuple[Fraction, ...] = ()
    outcome: int | None = None
    """Counts from 0, among the `chances` of its source."""

    def __str__(self) -> str:
        name = term_name(self.unknown.name, self.indices) if self.indices else self.unknown.name
        return name if self.outcome is None else f"{name} in outcome {self.outcome + 1}"


Source: TypeAlias = Slot | None
"""An independent random variable is a source of its own. All others share the source None."""


class Formula(NamedTuple):
    """A function, the terms of a sequence, or (with no parameters) one unknown in terms of others.
    A sequence's formula may use its other terms, and leaves open those `where` it does not hold."""

    parameters: tuple[str, ...]
    body: Expr
    where: Expr | None = None


class Joint(NamedTuple):
    """The table behind a density such as p(x | y): a chance for each tuple of values."""

    variables: tuple[str, ...]
    chances: Mapping[tuple[Fraction, ...], Fraction]


class Inventor(Protocol):
    def value(self, slot: Slot, shape: Shape, instance: "Instance") -> Any: ...
    def formula(self, function: Unknown, arguments: tuple[Shape, ...], shape: Shape) -> Formula: ...
    def chances(self, source: Source) -> tuple[Fraction, ...]: ...


@dataclass
class Instance:
    """With no `sampler`, an unknown that has no value makes the evaluation `Unsupported`."""

    sorts: Mapping[Unknown, Sort] = field(default_factory=dict)
    """An unknown that is not listed is one real number."""
    values: dict[Slot, Any] = field(default_factory=dict)
    """Fractions, balls, `Complex` numbers, closed trees, `Grid`s of those, or an event's truth."""
    formulas: dict[Unknown, Formula] = field(default_factory=dict)
    chances: dict[Source, tuple[Fraction, ...]] = field(default_factory=dict)
    independent: frozenset[Unknown] = frozenset()
    joints: Mapping[str, Joint] = field(default_factory=dict)
    sampler: Inventor | None = None
    is_formal: bool = False
    """Whether to take integrals, series and limits as arbitrary linear maps, and derivatives by
    differences, which is quick. Sides that agree so are equal. Sides that differ may still be."""
    max_steps: int = 20_000
    """How many terms and outcomes one evaluation may go through."""
    steps: int = 0
    is_rigorous: bool = True
    """Until an evaluation at this instance has used a stand-in for something."""
    kept: dict[object, Any] = field(default_factory=dict, repr=False)
    """The values of parts. Clear it after changing a value."""

    def step(self, count: int = 1) -> None:
        self.steps += count
        if self.steps > self.max_steps:
            raise Unsupported("too many terms")

    def sort(self, unknown: Unknown) -> Sort:
        return self.sorts.get(unknown, REAL)

    def inventor(self, what: object) -> Inventor:
        if self.sampler is None:
            raise Unsupported(f"{what} has no value")
        return self.sampler

    def chances_of(self, source: Source) -> tuple[Fraction, ...]:
        if source not in self.chances:
            self.chances[source] = self.inventor("a chance").chances(source)
        return self.chances[source]

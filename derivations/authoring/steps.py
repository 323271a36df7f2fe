"""One row of a claim, as plain data that a worker can check."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import Any

from derivations.authoring.definitions import Definitions
from derivations.model.report import Place
from symbolic.processes.moment import Moment
from symbolic.statements.assumptions import Assumptions
from symbolic.statements.elaboration import elaborate, linked
from symbolic.statements.hypotheses import terms_in
from symbolic.statements.randomness import name_of, variables
from symbolic.tree.nodes import Expr, Logic, Symbol
from symbolic.tree.traversal import children


def posed(claim: Expr, assumptions: Assumptions) -> tuple[Expr, Assumptions]:
    """What is judged. A premise about plain numbers joins the assumptions. There, one about a
    random variable would hold of every outcome, and one about x_i of every term."""
    if not isinstance(claim, Logic) or claim.operator != "implies":
        return claim, assumptions
    statement = elaborate(claim, assumptions)
    premise = children(statement.claim)[0]
    moved, _ = linked(premise, assumptions.given(claim))
    if any(terms_in(moved)) or statement.random.intersection(map(name_of, variables(premise))):
        return claim, assumptions
    return claim.operands[1], assumptions.given(claim.operands[0])


class Parameters(Enum):
    """What a step takes the derivation's parameters to be."""

    ANY = auto()
    """Symbols: the step holds for all values that the assumptions allow."""
    CURRENT = auto()
    """The values of this run."""
    DEFAULT = auto()
    """The values for which the step was printed. It says nothing about others."""


@dataclass(frozen=True, kw_only=True)
class Step:
    written: Expr
    meant: Expr
    """`written`, with the definitions written out."""
    assumptions: Assumptions
    parameters: Parameters
    at: Mapping[str, Expr] = field(default_factory=dict)
    declared: frozenset[str] = frozenset()
    """The names that had been declared when it was written."""
    reason: str = ""
    place: Place

    @property
    def posed(self) -> tuple[Expr, Assumptions]:
        return posed(self.meant, self.assumptions)


@dataclass(frozen=True)
class Action:
    """One of the `Moves`, by its name."""

    kind: str
    arguments: tuple[Any, ...]
    reason: str
    place: Place


@dataclass(frozen=True, kw_only=True)
class Solution(Step):
    """Lines that are derived from `written`, which is not itself a claim."""

    actions: tuple[Action, ...]
    definitions: Definitions
    earlier: tuple[Moment, ...] = ()
    """The moments that were derived before it."""


@dataclass(frozen=True, kw_only=True)
class Evaluation(Step):
    """Work out a quantity, and state its digits."""

    digits: int


@dataclass(frozen=True, kw_only=True)
class Comparison(Evaluation):
    """Find the candidate value of `variable` at which a quantity is least."""

    variable: Symbol
    candidates: Mapping[Expr, Expr]
    """Each as written, and as meant."""


@dataclass(frozen=True, kw_only=True)
class Simulation(Step):
    """Estimate a moment of a process, and state its confidence interval."""

    runs: int

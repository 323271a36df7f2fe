"""What `steps` gives: the lines of a working, and its result."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from derivations.model.finding import Finding
from derivations.model.link_sides import sides_of
from symbolic.tree.nodes import Expr, Logic, Relation


@dataclass(frozen=True)
class Working:
    steps: tuple[Finding, ...]
    """A proved finding for each line, with its `reason`."""
    formula: Expr
    """The result, in the order in which it is printed."""
    conditions: tuple[Expr, ...] = ()
    """What the result needs beyond the assumptions."""
    own: Mapping[str, Any] = field(default_factory=dict, repr=False)

    @property
    def result(self) -> Any:
        """As a SymPy expression."""
        from symbolic.propose.bridge import for_caller

        return for_caller(self.formula, self.own)

    def __str__(self) -> str:
        rows = (
            text + f"  [{step.reason.replace('$', '')}]" if step else text
            for text, step in rows_of(self.steps)
        )
        return "\n".join(rows)

    def _repr_html_(self) -> str | None:
        if not self.steps:
            return None
        return replace(self.steps[-1], statement=None, claim="", steps=self.steps)._repr_html_()


def rows_of(steps: Sequence[Finding]) -> Iterator[tuple[str, Finding | None]]:
    """In plain text. A row with no finding opens a chain."""
    previous = None
    for step in steps:
        statement, case = step.statement, ""
        if isinstance(statement, Logic) and statement.operator == "implies":
            when, statement = statement.operands
            case = f"  if {when}"
        if (sides := sides_of(statement)) is None or (case and previous not in (None, sides[0])):
            yield f"{statement}{case}", step
        else:
            if previous is None or previous != sides[0]:
                yield str(sides[0]), None
            sign = statement.operator if isinstance(statement, Relation) else "<=>"
            yield f"  {sign} {sides[1]}{case}", step
        previous = None if sides is None else sides[1]

"""The evidence for a `proved`: a tree of steps. Only the kernel makes one."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

from symbolic.tree.nodes import Expr


@dataclass(frozen=True, eq=False)
class Proof:
    """`statement` follows by `method` from its `premises`."""

    statement: Expr
    method: str
    """Empty for a step of plain logic."""
    premises: tuple[Proof, ...] = ()
    given: tuple[Expr, ...] = ()
    """What this step supposes, beyond what the step above it does."""
    sides: tuple[Proof, ...] = ()
    """The side conditions that were shown on the way."""
    conditions: tuple[Expr, ...] = ()
    """For a whole claim: what it needs to be defined, beyond the assumptions."""

    def methods(self) -> Iterator[str]:
        """In the order of use, leaving out side conditions and logic."""
        pending, seen = [self], set[Proof]()
        while pending:
            if (step := pending.pop()) not in seen:
                seen.add(step)
                yield from filter(None, [step.method])
                pending += step.premises[::-1]

    def outline(self) -> Iterator[tuple[int, Proof, bool]]:
        """Each step once, with its depth and whether it is a side condition."""
        pending, seen = [(0, self, False)], set[tuple[Expr, tuple[Expr, ...]]]()
        while pending:
            depth, step, is_side = entry = pending.pop()
            if not is_side or (step.statement, step.given) not in seen:
                seen.add((step.statement, step.given))
                yield entry
                below = [*((s, True) for s in step.sides), *((p, False) for p in step.premises)]
                pending += [(depth + 1, part, aside) for part, aside in below[::-1]]

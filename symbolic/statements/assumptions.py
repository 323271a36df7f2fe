"""What is taken for granted about the symbols of a claim."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from symbolic.tree.nodes import Expr, Logic, Property, Symbol


def conjuncts(condition: Expr) -> Iterator[Expr]:
    if isinstance(condition, Logic) and condition.operator == "and":
        for operand in condition.operands:
            yield from conjuncts(operand)
    else:
        yield condition


@dataclass(frozen=True, slots=True)
class Assumptions:
    """Conditions that all hold, and the symbols (or sequences) that are whole numbers."""

    facts: tuple[Expr, ...] = ()
    integers: frozenset[str] = frozenset()

    @property
    def shown(self) -> tuple[Expr, ...]:
        """For a finding. That a parameter is a constant goes without saying."""
        facts = (fact for fact in self.facts if getattr(fact, "name", "") != "constant")
        wholes = tuple(map(Symbol, sorted(self.integers)))
        return (*facts, *[Property("integer", wholes)] * bool(wholes))

    def given(self, *conditions: Expr, integers: Iterable[str] = ()) -> Assumptions:
        """These and more. Conjunctions are split, and `integer(n)` goes to `integers`."""
        facts, whole = list(self.facts), {*self.integers, *integers}
        for fact in (part for condition in conditions for part in conjuncts(condition)):
            if isinstance(fact, Property) and fact.name == "integer":
                whole |= {a.name for a in fact.arguments if isinstance(a, Symbol)}
                facts += [
                    Property("integer", (a,)) for a in fact.arguments if not isinstance(a, Symbol)
                ]
            else:
                facts.append(fact)
        return Assumptions(tuple(dict.fromkeys(facts)), frozenset(whole))

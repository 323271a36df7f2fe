"""Searching a document's earlier equations for those that make a link hold."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from heapq import heappop, heappush
from itertools import count

from derivations.writeups.facts import Facts, Rule
from derivations.writeups.meanings import customs, spelled_out
from derivations.writeups.shapes import atoms, is_name, size
from derivations.writeups.usage import Usage
from symbolic.notation import tree
from symbolic.notation.tree import Expr, Relation

_MOST_RULES = 6
_LARGEST = 1500
_MOST_EXPANSIONS = 50


@dataclass(frozen=True)
class Version:
    """A reading of a link, with some of the document's equations put into it."""

    written: Relation
    rules: tuple[Rule, ...]
    usage: Usage

    @cached_property
    def rewritten(self) -> Relation:
        left, right = self.written.left, self.written.right
        for rule in self.rules:
            left, right = rule.rewrite(left), rule.rewrite(right)
        return Relation(self.written.operator, left, right)

    @cached_property
    def link(self) -> Relation:
        return spelled_out(self.rewritten, self.usage)

    @property
    def unmatched(self) -> frozenset[str]:
        return atoms(self.rewritten.left) ^ atoms(self.rewritten.right)

    @property
    def is_hopeless(self) -> bool:
        """A lone symbol equals nothing that is free of it."""
        sides = self.rewritten.left, self.rewritten.right
        return any(
            isinstance(side, tree.Symbol | tree.Apply) and not atoms(side) & atoms(other)
            for side, other in (sides, sides[::-1])
        )

    def using(self, *rules: Rule) -> "Version":
        return replace(self, rules=(*self.rules, *rules))


def versions(
    start: Version,
    facts: Facts,
    cited: frozenset[str],
    most: int,
    excuses: Sequence[Rule] | None = None,
) -> Iterator[Version]:
    """`start`, and then what rules make of it: first those that leave fewest unknowns unmatched."""
    order, seen = count(), {start.rewritten}
    pending = [(0, 0, next(order), start)]
    for _ in range(most):
        if not pending:
            return
        version = heappop(pending)[-1]
        yield version
        if len(version.rules) >= _MOST_RULES:
            continue
        unknowns = atoms(version.rewritten)
        rules = [*facts.rules_for(unknowns, cited), *_usable(excuses, unknowns)]
        spent = {rule.equation for rule in version.rules if rule.is_solved or is_name(rule.value)}
        rules = [r for r in rules if r not in version.rules and r.equation not in spent]
        given = {
            r.head: r for r in reversed(rules) if r.needs <= version.unmatched and _is_given(r)
        }
        moves = [(rule,) for rule in rules[: 2 * most]]
        for move in [tuple(given.values())] * (len(given) > 1) + moves:
            new = version.using(*move)
            if new.rewritten not in seen and size(new.rewritten) < _LARGEST:
                seen.add(new.rewritten)
                heappush(
                    pending,
                    (len(new.unmatched) + len(version.rules), len(new.rules), next(order), new),
                )


def expanded(expr: Expr, facts: Facts) -> Expr:
    """`expr` with the latest definition of each name put in, as far as they go."""
    for _ in range(_MOST_EXPANSIONS):
        rules = facts.rules_for(atoms(expr), frozenset())
        usable = (r for r in rules if not (r.is_solved or r.is_recursive or is_name(r.value)))
        changed = next((new for rule in usable if (new := rule.rewrite(expr)) is not expr), None)
        if changed is None or size(changed) > _LARGEST:
            break
        expr = changed
    return expr


def _is_given(rule: Rule) -> bool:
    return not rule.is_solved and not atoms(rule.value)


def _usable(excuses: Sequence[Rule] | None, unknowns: frozenset[str]) -> list[Rule]:
    if excuses is None:
        return []
    return [*(rule for rule in excuses if rule.needs <= unknowns), *customs(unknowns)]

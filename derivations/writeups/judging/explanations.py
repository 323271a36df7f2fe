"""Searching a document's earlier equations for those that make a link hold."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from heapq import heappop, heappush
from itertools import count

from derivations.writeups.judging.facts import Facts, Provenance, Rule, rules_from
from derivations.writeups.judging.meanings import customs, spelled_out
from derivations.writeups.reading.usage import Usage
from derivations.writeups.shapes import atoms, is_name, own_atom, size
from symbolic.tree.nodes import Expr, Indexed, Pow, Relation

_MOST_RULES = 6
_LARGEST = 1500
_MOST_EXPANSIONS = 50


@dataclass(frozen=True)
class Version:
    """A reading of a link, with some of the document's equations put into it."""

    written: Relation
    rules: tuple[Rule, ...]
    usage: Usage
    recurrence: Rule | None = None
    """A rule by which to work out the terms of a sequence from its first ones."""
    solves: Relation | None = None
    """An earlier equation. If given, the link is a solution, and is to be put into it."""

    @cached_property
    def rewritten(self) -> Relation:
        left, right = self.written.left, self.written.right
        rules = self.rules
        if self.solves is not None:
            if isinstance(left, Pow):
                right, left = right ** (1 / left.exponent), left.base
            own = rules_from(Relation(self.written.operator, left, right), Provenance(""))
            rules = tuple(rule for rule in own if rule.value is right)
            if isinstance(left, Indexed):  # This one term, and not the whole sequence.
                rules = tuple(replace(rule, is_solved=True) for rule in rules)
            left, right = self.solves.left, self.solves.right
        for rule in rules:
            left, right = rule.rewrite(left), rule.rewrite(right)
        return Relation(self.written.operator, left, right)

    @cached_property
    def link(self) -> Relation:
        return spelled_out(self.rewritten, self.usage)

    @property
    def sides(self) -> tuple[frozenset[str], frozenset[str]]:
        return atoms(self.rewritten.left), atoms(self.rewritten.right)

    @property
    def is_hopeless(self) -> bool:
        """A lone unknown equals nothing that is free of it."""
        left, right = self.rewritten.left, self.rewritten.right
        pairs = ((own_atom(left), right), (own_atom(right), left))
        return any(atom and atom not in atoms(other) for atom, other in pairs)

    @property
    def has_known_matrices(self) -> bool:
        """Whether the document says of every capital letter that it is a matrix or a vector."""
        capitals = [a for a in atoms(self.link) if a[0].isupper() and a[-1] != ")" and a != "I"]
        return bool(capitals) and all(
            self.usage.is_a("matrix", a) or self.usage.is_a("vector", a) or "_bf" in a
            for a in capitals
        )

    def using(self, *rules: Rule) -> "Version":
        return replace(self, rules=(*self.rules, *rules))


def versions(
    start: Version,
    facts: Facts,
    cited: frozenset[str],
    most: int,
    later: Sequence[Rule] = (),
) -> Iterator[Version]:
    """`start`, and then what rules make of it, first those that leave fewest unknowns unmatched.

    `later` has rules from further on, as after "where".
    """
    order, seen = count(), set[frozenset[Rule]]()
    pending: list[tuple[int, int, Version, Version | None]] = [(0, next(order), start, None)]
    for _ in range(4 * most):
        if not pending or len(seen) == most:
            return
        _, _, version, parent = heappop(pending)
        is_new = parent is None or any(
            getattr(version.rewritten, side) is not getattr(parent.rewritten, side)
            for side in ("left", "right")
        )
        is_too_large = parent is not None and size(version.rewritten) > _LARGEST
        if not is_new or is_too_large or frozenset(version.rules) in seen:
            continue
        seen.add(frozenset(version.rules))
        yield version
        for move in (
            _moves(version, facts, cited, later) if len(version.rules) < _MOST_RULES else ()
        ):
            left, right = (_after(move, side) for side in version.sides)
            cost = len(left ^ right) + len(version.rules) + move[0].is_solved
            heappush(pending, (cost, next(order), version.using(*move), version))


def _moves(
    version: Version, facts: Facts, cited: frozenset[str], later: Sequence[Rule]
) -> Iterator[tuple[Rule, ...]]:
    """Each rule that may apply, and also all the latest given values at once."""
    left, right = version.sides
    rules = facts.rules_for(left | right, cited)
    rules += [*(rule for rule in later if rule.needs <= left | right), *customs(left | right)]
    # Using an equation and then its converse gets nowhere.
    spent = {id(rule.equation) for rule in version.rules}
    rules = [rule for rule in rules if id(rule.equation) not in spent]
    given = {r.head: r for r in reversed(rules) if r.needs <= left ^ right and _is_given(r)}
    if len(given) > 1:
        yield tuple(given.values())
    yield from ((rule,) for rule in rules)


def _after(move: tuple[Rule, ...], unknowns: frozenset[str]) -> frozenset[str]:
    """A guess at the unknowns of a side once it has been rewritten."""
    for rule in move:
        if rule.needs <= unknowns:
            unknowns = (unknowns - rule.needs) | (atoms(rule.value) - rule.parameters)
    return unknowns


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

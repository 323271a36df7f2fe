"""Liberties that authors take with = on purpose, told by what they do to a link's values."""

import re
from collections.abc import Mapping
from dataclasses import replace
from fractions import Fraction
from itertools import permutations
from typing import Any

from flint import arb

from derivations.writeups.judging.evidence import Evidence, Mistake
from derivations.writeups.judging.worlds import MIXED, World
from derivations.writeups.shapes import atoms, has, nodes_of, own_atom, stem
from numeric.certified import balls
from symbolic.tree import nodes as tree
from symbolic.tree.nodes import Expr, Relation
from symbolic.tree.traversal import transform

_SMALL = re.compile(r"(?:var)?epsilon.*|[Dd]elta.*|h|d")
_MEANS = ("mu", "nu", "m", "p", "theta", "lambda")
_TINY = Fraction(1, 10**9)


def excused(case: Evidence, mistake: Mistake) -> bool:
    excuses = (
        _scales_an_equation,
        _drops_small_terms,
        _takes_terms_as_alike,
        _names_a_mean,
        _has_two_values,
    )
    return any(excuse(case, mistake) for excuse in excuses)


def _scales_an_equation(case: Evidence, mistake: Mistake) -> bool:
    """A chain that ends in 0 may shed a factor or a denominator on its way."""
    link = mistake.version.link
    if case.link.members[-1].expr != tree.ZERO or not case.link.position:
        return False
    if mistake.correction is None:
        return True
    setting = mistake.sample.world.setting
    quotient = Relation("==", link.left / link.right, tree.ONE)
    first, second = (case.bench.sample(quotient, World(setting, k, MIXED)).left for k in (1, 2))
    return not has(link, tree.Derivative) and _are_close(first, second)


def _drops_small_terms(case: Evidence, mistake: Mistake) -> bool:
    """The sides agree as letters such as epsilon get small, and no edit makes them equal."""
    link, world = mistake.version.link, mistake.sample.world
    small = dict.fromkeys(filter(_SMALL.fullmatch, atoms(link)), _TINY)
    if mistake.correction is not None or not small:
        return False
    sample = case.bench.sample(link, World(world.setting, world.trial, world.scale, given=small))
    return _are_close(sample.left, sample.right)


def _takes_terms_as_alike(case: Evidence, mistake: Mistake) -> bool:
    """It holds if the terms of a random sequence all have one distribution."""

    def as_first(node: Expr) -> Expr:
        terms = set(nodes_of(node, tree.Indexed)) if isinstance(node, tree.Statistic) else set()
        if len(terms) != len(set(map(own_atom, terms))):
            return node
        first: dict[Expr, Expr] = {term: replace(term, indices=(tree.ONE,)) for term in terms}
        return _swapped(node, first) if first else node

    return _holds_as(case, mistake, transform(mistake.version.written, as_first))


def _names_a_mean(case: Evidence, mistake: Mistake) -> bool:
    """It holds if a letter such as mu is the mean of a variable, as the prose may have said."""
    written = mistake.version.written
    means = [
        node
        for node in dict.fromkeys(nodes_of(written, tree.Statistic))
        if node.kind == "E" and own_atom(node.arguments[0])
    ]
    letters = [
        node
        for node in dict.fromkeys(nodes_of(written, tree.Symbol, tree.Indexed))
        if stem(own_atom(node)) in _MEANS
    ]
    pairings = (
        dict(zip(chosen, means, strict=False))
        for chosen in permutations(letters[:3], min(len(letters), len(means), 2))
    )
    return any(_holds_as(case, mistake, _swapped(written, pairing)) for pairing in pairings)


def _has_two_values(case: Evidence, mistake: Mistake) -> bool:
    """It holds for both values of a sign or an indicator."""
    written, usage = mistake.version.written, mistake.version.usage
    names = [
        node
        for node in nodes_of(written, tree.Symbol, tree.Indexed)
        if usage.is_a("two-valued", stem(own_atom(node)))
    ]

    def holds_at(value: int) -> bool:
        values: dict[Expr, Expr] = dict.fromkeys(names, tree.as_expr(value))
        return _holds_as(case, mistake, _swapped(written, values))

    return holds_at(1) and (holds_at(0) or holds_at(-1))


def _swapped(expr: Expr, parts: Mapping[Any, Expr]) -> Expr:
    return transform(expr, lambda part: parts.get(part, part))


def _holds_as(case: Evidence, mistake: Mistake, changed: Expr) -> bool:
    assert isinstance(changed, Relation)
    version = mistake.version
    return changed != version.written and case.holds(replace(version, written=changed))


def _are_close(left: Any, right: Any) -> bool:
    if not all(isinstance(value, Fraction | arb) for value in (left, right)):
        return False
    first, second = balls.ball(left), balls.ball(right)
    return bool(abs(first - second) < abs(first) * 1e-6)

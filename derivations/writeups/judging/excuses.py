"""Liberties that authors take with = on purpose, told by what they do to a link's values."""

import re
from dataclasses import replace
from fractions import Fraction
from typing import Any

from flint import arb

from derivations.writeups.judging.evidence import Evidence, Mistake
from derivations.writeups.judging.worlds import MIXED, World
from derivations.writeups.shapes import atoms, has, nodes_of, own_atom
from numeric import balls
from symbolic.notation import tree
from symbolic.notation.traversal import transform
from symbolic.notation.tree import Expr, Relation

_SMALL = re.compile(r"(?:var)?epsilon.*|[Dd]elta.*|h|d")
_TINY = Fraction(1, 10**9)


def excused(case: Evidence, mistake: Mistake) -> bool:
    return any(
        excuse(case, mistake)
        for excuse in (_scales_an_equation, _drops_small_terms, _takes_terms_as_alike)
    )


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
        return transform(node, lambda part: first.get(part, part)) if first else node

    written = mistake.version.written
    alike = transform(written, as_first)
    assert isinstance(alike, Relation)
    return alike != written and case.holds(replace(mistake.version, written=alike))


def _are_close(left: Any, right: Any) -> bool:
    if not all(isinstance(value, Fraction | arb) for value in (left, right)):
        return False
    first, second = balls.ball(left), balls.ball(right)
    return bool(abs(first - second) < abs(first) * 1e-6)

r"""A step that holds only up to a constant, and does not even so.

Wrong: $p(t \mid y) \propto t^y t^{a-1} \propto t^{y+a}$.  Right: with $t^{y+a-1}$.
"""

from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction
from functools import partial

from derivations.model.report import Finding, Verdict
from derivations.writeups.judging.costs import explained
from derivations.writeups.judging.link_case import Case, Ruling, Suspicion, Version
from derivations.writeups.judging.meanings import is_opaque, spelled_out
from derivations.writeups.reading.links import Link
from derivations.writeups.shapes import has, unknowns
from symbolic.tree import nodes as tree
from symbolic.tree.building import terms_of
from symbolic.tree.nodes import Expr, Relation, Symbol
from symbolic.tree.sort_nodes import Given, MatrixCall, Transpose
from symbolic.tree.traversal import children, free_symbols, substitute

_CONSTANT, _VERSIONS = Symbol("const"), 6
_NOT_PLAIN = tree.Apply, tree.Statistic, tree.Integral, Transpose, MatrixCall


def applies(link: Link) -> bool:
    """What may vary is what the chain's first side is a density of."""
    sides = [side for side in (link.left.expr, link.right.expr) if side is not None]
    is_loose = link.mark == "\\propto" or (link.mark == "=" and any(map(_ends_loosely, sides)))
    varying = _varying(link) if is_loose and link.position else set()
    return bool(varying) and all(varying & free_symbols(x) and not is_opaque(x) for x in sides)


def _ends_loosely(side: Expr) -> bool:
    return terms_of(side)[-1] == _CONSTANT


def _varying(link: Link) -> set[str]:
    head = link.members[0].expr
    head = head.arguments[0] if isinstance(head, tree.Call) and head.function == "log" else head
    if not isinstance(head, tree.Apply | tree.Statistic):
        return set()
    given = [isinstance(part, Given) for part in head.arguments]
    parts = head.arguments[: given.index(True) if any(given) else 1]
    return {x.name for x in parts if isinstance(x, Symbol)}


def _framed(case: Case, link: Relation) -> Relation:
    """The sides must change alike when what varies is moved."""
    moved = {name: Symbol(name) * Fraction(2, 3) for name in _varying(case.link)}
    is_ratio = case.link.mark == "\\propto"
    pairs = ((side, substitute(side, moved)) for side in children(link))
    left, right = (a / b if is_ratio else tree.Add((a, -b)) for a, b in pairs)
    return spelled_out(Relation("==", left, right), case.habits)


def _version(case: Case) -> Version:
    return replace(case.usual, frame=partial(_framed, case))


def holding(case: Case) -> Ruling | None:
    found = Finding(Verdict.TESTED, "holds up to a constant")
    for version in filter(case.holding, case.versions(_version(case), _VERSIONS)):
        return Ruling(version.finding(found, "step"), version.sources)
    return None


def suspicions(case: Case) -> Iterator[Suspicion]:
    left, right = map(unknowns, children(case.written))
    is_shaped = any(case.habits.is_vector(u) or case.habits.is_matrix(u) for u in left)
    if right <= left | unknowns(_CONSTANT) and not (is_shaped or has(case.written, *_NOT_PLAIN)):
        innocent = explained("it rests on something else", "a tie between letters")
        why = "the sides differ by more than a constant"
        yield Suspicion("step", _version(case), why, (innocent,), may_refute=False)

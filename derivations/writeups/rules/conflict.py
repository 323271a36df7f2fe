r"""A side that is stated again, with another side that is not what the last one came to.

Wrong: $V = (n-2) s^2/c^2$, and later $V = (n-1) s^2/c^2$; $y = x^2 + 3x$, so $y = x(x - 3)$.
Fine: two cases, or two examples.
"""

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

from derivations.model.report import Finding, Verdict
from derivations.writeups.judging.costs import explained
from derivations.writeups.judging.link_case import Case, Ruling, Suspicion, Version, is_hopeless
from derivations.writeups.judging.meanings import is_opaque
from derivations.writeups.judging.mending import narrowed
from derivations.writeups.judging.premises import earlier, under
from derivations.writeups.judging.signs import are_equal
from derivations.writeups.model.in_force import Said
from derivations.writeups.model.wording import Stance
from derivations.writeups.rules import expansion, step
from derivations.writeups.rules.holding import VERSIONS
from derivations.writeups.shapes import is_name, own_unknown, size, unknowns
from symbolic.tree.nodes import Expr, Relation
from symbolic.tree.traversal import children

_CLASHES = [{"==", "<"}, {"==", ">"}, {"==", "!="}]
_LEAST_SIZE = 6


def holding(case: Case) -> Ruling | None:
    """With something put in, its other side may be what the earlier one was."""
    for pair, said in islice(_restatements(case), case.is_first and bool(unknowns(case.written))):
        was = getattr(said.relation, "operator", "")
        is_stronger = case.written.operator in ("<", ">") and was != case.written.operator
        for version in case.versions(pair, VERSIONS) if not is_stronger else ():
            is_own = any(rewrite.source is said.source for rewrite in version.rewrites)
            if not (is_own or is_hopeless(version.rewritten)) and case.holding(version):
                found = Finding(Verdict.TESTED, f"follows from {version.where} at ordinary values")
                return Ruling(version.finding(found, "consequence"), version.sources)
    return None


def suspicions(case: Case) -> Iterator[Suspicion]:
    for pair, _ in islice(_restatements(case), _applies(case)):
        kept = children(case.written)[not pair.editable[0]]
        is_plain = not (is_opaque(pair.written) or expansion.has_tail(pair.written))
        nearer = [v for v in step.closer(case, pair) if all(r.head != kept for r in v.rewrites)]
        for version in [pair, *nearer[:1]] if is_plain else [narrowed(case, pair)]:
            yield from suspicions_in(case, version) if not is_opaque(version.written) else ()


def _applies(case: Case) -> bool:
    return case.is_first and size(case.written) >= _LEAST_SIZE and not case.wording.is_range


def ways(case: Case) -> Iterator[Version]:
    for pair, said in islice(_restatements(case), _applies(case)):
        for version in case.versions(pair, VERSIONS):
            is_own = any(rewrite.source is said.source for rewrite in version.rewrites)
            yield from [version] * (not is_own and not is_hopeless(version.rewritten))


def suspicions_in(case: Case, version: Version) -> Iterator[Suspicion]:
    written, wording, (said,) = case.written, case.wording, version.said
    assert said.relation is not None
    kept = children(written)[not version.editable[0]]
    is_drawn = case.back(said.source) < 3 and (
        wording.stance == Stance.DERIVED or wording.is_straight_after
    )
    innocent = explained(
        "a new equation",
        "supposed" if wording.stance == Stance.SUPPOSED or wording.is_listed else "restated",
        is_drawn and "drawn from it",
        is_drawn and wording.is_rewriting and "said to be rewritten",
        version.sides[0] == version.sides[1] and "restated in the same unknowns",
        not unknowns(kept) and "only a number is kept",
        wording.is_variant and "a variant",
    )
    # A name has whatever value it is given. Anything else has it only at some values.
    is_free = is_name(kept) and own_unknown(kept) not in unknowns(version.written)
    is_plain = not (is_opaque(written) or expansion.has_tail(written))
    if all(version.sides):
        yield Suspicion(
            "consequence",
            version,
            f"it does not follow from {said.source.where}",
            (innocent,),
            may_refute=is_plain and written.operator == "==",
            witnessed=None if is_free else under(case, [(said.relation, said)]),
        )


def _restatements(case: Case) -> Iterator[tuple[Version, Said]]:
    """The link's other side against the earlier one, for each relation that shares a side."""
    written = case.written
    for relation, said in earlier(case, written.operator[0]):
        ends = relation.left, relation.right if said.reached is None else said.reached
        is_last = case.back(said.source) == 1
        for is_right in (True, False) if is_last else (True,):
            own, kept = children(written)[is_right], children(written)[not is_right]
            was, other = ends[not is_right], ends[is_right]
            may_be_equal = is_last and unknowns(was) == unknowns(kept) and not is_name(kept)
            if was == kept or (may_be_equal and are_equal(case, case.usual, was, kept)):

                def whole(edited: Relation, is_right: bool = is_right) -> Relation:
                    side = "right" if is_right else "left"
                    return replace(written, **{side: getattr(edited, side)})

                sides: tuple[Expr, Expr] = (other, own) if is_right else (own, other)
                pair = replace(case.usual, written=Relation("==", *sides), said=(said,))
                yield replace(pair, whole=whole, editable=(is_right,)), said


def doubt_on(case: Case) -> str | None:
    """The same two sides were joined just before by a sign that this one excludes."""
    written, wording = case.written, case.wording
    if (
        wording.stance == Stance.SUPPOSED
        or wording.is_denied
        or wording.is_variant
        or size(written) < _LEAST_SIZE + 1
    ):
        return None
    for said in islice(case.scope.recent, 2):
        other = said.relation
        is_alike = other is not None and (other.left, other.right) == (written.left, written.right)
        clashes = other is not None and {other.operator, written.operator} in _CLASHES
        if is_alike and clashes and said.is_asserted and case.back(said.source) < 3:
            return f"it contradicts {said.source.where}, so a letter or the sign may be wrong"
    return None

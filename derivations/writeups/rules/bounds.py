"""An inequality that does not follow from the one just before it.

Wrong: $-5x > 15$, so $x > -3$.  Right: $-5x > 15$, so $x < -3$.  Fine: two bounds in a list.
"""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import islice

from derivations.model.report import Finding, Verdict
from derivations.writeups.judging.costs import explained
from derivations.writeups.judging.link_case import Case, Mend, Ruling, Suspicion, Version
from derivations.writeups.judging.novelty import anew
from derivations.writeups.judging.premises import (
    STARTS,
    earlier,
    is_scalar,
    lettered,
    letters,
    outcomes,
    under,
)
from derivations.writeups.judging.trials import ORDINARY, WIDE, Outcome, Sample, Setting
from derivations.writeups.model.wording import Stance
from derivations.writeups.shapes import (
    has,
    nodes_of,
    unknowns,
)
from numeric.instances.sampler import NEGATIVE, SIGNED
from symbolic.tree import nodes as tree
from symbolic.tree.nodes import Relation

_NEAR, _MOST_OTHERS = 7, 5
_OPPOSITES: dict[str, tree.Comparison] = {"<": ">", ">": "<", "<=": ">=", ">=": "<="}


def holding(case: Case) -> Ruling | None:
    for version in (v for v in _bounds(case) if _is_implied(case, v)):
        stated = (_as_stated(case, x) for x in (*version.equations, case.written))
        found = Finding(Verdict.TESTED, f"follows from {version.where} at ordinary values")
        is_bounded = set(case.bench.conditions) - set(version.equations)
        if not is_bounded and _gap(case, *stated, scales=(NEGATIVE, SIGNED) * 4):
            found = Finding(Verdict.UNDECIDED, f"follows from {version.where} for positive letters")
        return Ruling(version.finding(found, "consequence"), version.sources)
    return None


def suspicions(case: Case) -> Iterator[Suspicion]:
    for version in islice(_bounds(case), 1):
        granted = tuple(_as_stated(case, relation) for relation in version.equations)
        others = (under(case, [x]) for x in earlier(case, "<>")[1:_MOST_OTHERS])
        gap = _gap(case, granted[0], _as_stated(case, case.written))
        if gap and not any(_is_implied(case, other) for other in others):
            turned = _turned(case, version, gap)
            rewritten = explained("a new bound", "said to follow", "said to be rewritten")
            yield Suspicion(
                "consequence",
                version,
                f"it does not follow from {version.where}",
                (rewritten if turned else anew(case, version),),
                denied=partial(_as_stated, case),
                granted=granted,
                turned=turned,
            )


def _bounds(case: Case) -> Iterator[Version]:
    """Under the last inequality, if that is in the same letters. If both have two signs, under the
    half in the same place, and then the other."""
    stated, marks = earlier(case, "<>"), case.link.marks
    halves = [pair for pair in stated[:3] if pair[1].source == stated[0][1].source]
    if case.wording.stance == Stance.SUPPOSED or not halves or len(marks) > 2:
        return
    is_last = halves[0][1] is case.scope.recent[0] and case.wording.is_rewriting
    is_like = len(marks) == 1 or (len(halves) == 2 and all(x.text[0] in "<>" for x in marks))
    if is_like and case.back(halves[0][1].source) < (_NEAR if is_last else 3):
        for pair in halves[:1] if len(marks) == 1 else halves[:: 1 if case.link.position else -1]:
            if letters(case, pair[0]) == letters(case, case.written) and is_scalar(case, pair[0]):
                yield under(case, [pair])


def _as_stated(case: Case, relation: tree.Expr) -> Relation:
    assert isinstance(relation, Relation)
    return replace(lettered(case, relation), operator=relation.operator)


def _of_both_signs(*relations: Relation) -> tuple[str, ...]:
    """A letter is taken for positive, unless it is the one unknown of linear inequalities."""
    both = tree.all_of(*relations)
    divisors = (x.denominator for x in nodes_of(both, tree.Div))
    is_linear = not has(both, tree.Pow, tree.Call) and not any(map(unknowns, divisors))
    return (NEGATIVE,) * 8 if is_linear and len(unknowns(both)) == 1 else ()


def _is_implied(case: Case, version: Version) -> bool:
    """Whether the two have one boundary, and hold on the same side of it."""
    found = outcomes(case, version.link, version.premises, STARTS[:2] * 2)
    if len(found) < 2 or Outcome.FAILS in found:
        return False
    relations = [_as_stated(case, x) for x in (case.written, *version.equations)]
    scales = ORDINARY + _of_both_signs(*relations)
    truths = [[x.outcome for x in case.bench.samples(x, Setting(), scales)] for x in relations]
    return truths[0] == truths[1] and Outcome.UNKNOWN not in truths[0]


def _turned(case: Case, version: Version, gap: Sample) -> tuple[Sample, Mend] | None:
    """With more letters, a factor that was divided out may be known to be negative."""
    written, wording = case.written, case.wording
    is_next_row = wording.is_straight_after and case.link.chain is not case.link.passage.chains[0]
    is_drawn = (
        wording.is_rewriting or wording.is_implied or is_next_row
    ) and not wording.is_variant
    if len(unknowns(written)) > 1 or not is_drawn:
        return None
    meant = replace(written, operator=_OPPOSITES[written.operator])
    if not _is_implied(replace(case, written=meant), replace(version, written=meant)):
        return None
    return gap, Mend(meant, True, written, meant, explained("", "direction"))


def _gap(
    case: Case, premise: Relation, link: Relation, *, scales: tuple[str, ...] = WIDE
) -> Sample | None:
    """Some ordinary values that meet the one and not the other."""
    scales += _of_both_signs(premise, link)
    pairs = zip(*(case.bench.samples(x, Setting(), scales) for x in (premise, link)), strict=False)
    wanted = Outcome.HOLDS, Outcome.FAILS
    return next((b for a, b in pairs if (a.outcome, b.outcome) == wanted), None)

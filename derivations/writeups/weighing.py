"""The verdict on one link: it holds, or else its cheapest explanation decides."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise
from math import inf

from derivations.model.report import Finding, Verdict
from derivations.writeups.judging import backing, footing
from derivations.writeups.judging.costs import (
    COSTS,
    DOUBTING,
    REFUTING,
    Explanation,
    cheapest,
    explained,
)
from derivations.writeups.judging.liberties import liberties
from derivations.writeups.judging.link_case import Case, Mend, Ruling, Suspicion
from derivations.writeups.judging.meanings import is_opaque
from derivations.writeups.judging.mending import Mender, are_equal, length_terms, unmatched
from derivations.writeups.judging.trials import ANALYSES, Outcome, Sample
from derivations.writeups.model.rewrites import is_antiderivative
from derivations.writeups.rules import (
    conflict,
    consequence,
    expansion,
    figure,
    holding,
    known,
    step,
)
from derivations.writeups.shapes import Unknowns, has, nodes_of, size, unknowns
from symbolic.statements.sorts import Unknown
from symbolic.tree import nodes as tree
from symbolic.tree.latex_nodes import Over
from symbolic.tree.nodes import Relation
from symbolic.tree.traversal import children

_EXCUSING_VERSIONS = 60


@dataclass
class Charge:
    """A suspicion that has been tried."""

    suspicion: Suspicion
    sample: Sample | None
    mend: Mend | None
    guilty: Explanation
    innocent: Explanation

    @property
    def margin(self) -> float:
        """What costs nothing is certain. And no slip is, unless the next link bears it out."""
        least = COSTS["suits its neighbours"] / 2 * ("suits its neighbours" in self.guilty.terms)
        return self.innocent.cost - max(self.guilty.cost, least) if self.innocent.cost else -inf


def ruling_on(case: Case) -> Ruling:
    is_series = expansion.applies(case)
    proofs = [expansion.holding] if is_series else [holding.ruling, consequence.holding]
    rules = [expansion.suspicions] if is_series else [step.suspicions, consequence.suspicions]
    weak: Ruling | None = None
    for ruling in filter(None, (proof(case) for proof in proofs)):
        if ruling.holds or ruling.is_idle or ruling.finding.verdict == Verdict.REFUTED:
            return ruling
        weak = weak or ruling
    if weak and weak.finding.missing is not None:
        return weak
    suspicions = [x for rule in (*rules, conflict.suspicions, known.suspicions) for x in rule(case)]
    charge = heaviest_charge(case, suspicions)
    if charge is not None and charge.margin >= DOUBTING:
        return _alarm(case, charge)
    if charge is not None and "holds" in charge.innocent.text:
        return weak or Ruling(Finding(Verdict.UNDECIDED, charge.innocent.text.removeprefix("it ")))
    return weak or step.no_claim(case)


def heaviest_charge(case: Case, suspicions: list[Suspicion]) -> Charge | None:
    by_wording = [] if case.is_declared_claim else list(_by_wording(case))
    tried = (_tried(case, suspicion, by_wording) for suspicion in suspicions)
    charges = sorted(filter(None, tried), key=lambda charge: -charge.margin)
    if charges and charges[0].margin >= DOUBTING:
        charge, case.bench.analyses = charges[0], 4 * ANALYSES
        for excuse in _excuses(case, charge):
            charge.innocent = cheapest(charge.innocent, excuse)
            if charge.margin < DOUBTING:
                break
    return next(iter(charges), None)


def _by_wording(case: Case) -> Iterator[Explanation]:
    link, wording = case.link, case.wording
    if link.left.side.is_doubtful or link.right.side.is_doubtful or link.is_cut_off:
        yield explained("it is unclear where a side ends", "by its form")
    ranges = [
        {x.domain for x in nodes_of(side, Over) if not is_antiderivative(x)}
        for side in children(case.usual.link)
    ]
    if ranges[0] != ranges[1]:
        yield explained("the range of a sum is not known", "by its form")
    if any(
        token.text == "\\dots" for side in (link.left, link.right) for token in side.side.tokens
    ) and not expansion.applies(case):
        yield explained("the dots may go on in another way", "loosely")
    products = (pairwise(node.factors) for node in nodes_of(case.written, tree.Mul))
    if any(
        all(
            str(x).isupper() and len(str(x)) == 1 and not case.habits.is_matrix(Unknown(str(x)))
            for x in pair
        )
        for pairs in products
        for pair in pairs
    ) and has(case.written, tree.Div):
        yield explained("two capitals may name a length", "a custom")
    if "defin" in wording.near.lower() and re.search(
        r"\w ?(?:\*|\\ast|\\times|\\cdot) ?[a-z] ?:?=", wording.with_formulas
    ):
        yield explained("the sign may have been given a meaning", "said so")
    if wording.is_denied or "?" in link.marks[link.position].note:
        yield explained("it may be shown as false", "said so")
    if wording.is_inexact and (unknowns(case.written) or has(case.written, tree.Binder)):
        yield explained("it is said not to be exact", "said so")
    if wording.is_other_arithmetic and not has(
        case.written, tree.Integral, tree.Call, tree.Constant
    ):
        yield explained("it may be in another arithmetic", "said so")


def _tried(case: Case, suspicion: Suspicion, by_wording: list[Explanation]) -> Charge | None:
    version, bench = suspicion.version, case.bench
    stories = [explained("", "no unknowns")] if case.is_declared_claim else suspicion.innocent
    innocent, guilty = cheapest(*stories, *by_wording), explained("", "no one slip")
    if suspicion.finding is not None:
        return Charge(suspicion, None, figure.mend(case, suspicion), guilty, innocent)
    credit = explained(
        "",
        *length_terms(version.written, len(version.said)),
        "the sides look unlike",
        len(case.link.marks) > 1 and "suits its neighbours",
    )
    least = -2 if len(case.link.marks) > 1 else 0
    if not innocent.cost or innocent.cost - max(credit.cost + COSTS["sign"], least) < DOUBTING:
        return None
    left, right = version.sides
    if suspicion.rule == "step" and not case.is_declared_claim and _are_far_apart(left, right):
        return None
    bench.analyses = max(bench.analyses, ANALYSES) if bench.analyses >= 0 else bench.analyses
    failures = case.failures(version)
    if not failures or (failures[0].outcome is Outcome.VARIES and not suspicion.varies):
        return None
    sample, lacking = failures[0], (Unknowns(), Unknowns())
    if suspicion.varies:
        innocent = cheapest(innocent, suspicion.varies)
    if suspicion.rule in ("step", "figure") and not case.is_declared_claim:
        left, right = unmatched(case, version, sample)
        innocent = cheapest(innocent, *step.hidden_ties(case, version, sample, left | right))
        lacking = right, left
    if _is_odd_one_out(case, suspicion):
        guilty = explained("the sides around it agree", "no one slip", "suits its neighbours")
    dearest = innocent.cost - credit.cost - DOUBTING
    mend = (
        Mender(case, version, failures, lacking).best(dearest) if dearest >= COSTS["sign"] else None
    )
    return Charge(
        suspicion, sample, mend, cheapest(guilty, *[mend.explanation] if mend else []), innocent
    )


def _are_far_apart(left: Unknowns, right: Unknowns) -> bool:
    """One slip brings in or loses one unknown. Others go only by cancelling, on the left."""
    return (
        len(right - left) > 2
        or min(len(left - right), len(right - left)) > 1
        or len(left - right) > 4
    )


def _is_odd_one_out(case: Case, suspicion: Suspicion) -> bool:
    """Whether its right side stands between two that are equal, and brings in nothing new."""
    link, position = case.link, case.link.position
    if [mark.text for mark in link.marks[position : position + 2]] != ["=", "="]:
        return False
    before, odd, after = (member.expr for member in link.members[position : position + 3])
    if before is None or odd is None or after is None or suspicion.version.said:
        return False
    is_plain = size(odd) > 3 and unknowns(odd) <= unknowns(before) | unknowns(after)
    return is_plain and before != after and are_equal(case, suspicion.version, before, after)


def _excuses(case: Case, charge: Charge) -> Iterator[Explanation]:
    """The dear ones, which are looked for only when an alarm is at stake."""
    version = charge.suspicion.version
    if not case.link.is_fully_read:
        yield explained("it has too many readings", "by its form")
    for reading in case.link.readings[1:]:
        other = replace(version, written=reading) if isinstance(reading, Relation) else version
        if other != version and (figure.agrees(other) or case.holding(other)):
            yield explained("it holds in another reading", "said so")
    if charge.sample is not None and not version.premises:
        yield from holding.in_other_settings(case, version)
    if case.is_declared_claim:
        return
    for other in holding.candidates(case, _EXCUSING_VERSIONS, lapsed=True):
        if other.rewrites and (ruling := holding.if_it_holds(case, other)):
            text = f"it holds by {other.where}, which is not in force"
            is_open = all(map(case.scope.is_open, other.sources))
            if ruling.finding.how.startswith("holds where") or not any(
                unknowns(r.value) for r in other.rewrites
            ):
                yield explained(text, "unsaid", size(case.written) < 4 and "unsaid")
            elif ruling.holds or ruling.is_idle:
                yield explained(text, "said so" if is_open else "a custom")
            else:
                yield from holding.in_other_settings(case, other)
    yield from consequence.excuses(case)
    if charge.sample is not None and charge.suspicion.rule != "expansion":
        yield from liberties(case, version, charge.sample, charge.mend)


def _alarm(case: Case, charge: Charge) -> Ruling:
    suspicion, sample, mend = charge.suspicion, charge.sample, charge.mend
    is_ordinary = (
        case.is_declared_claim
        or not case.wording.may_be_other_arithmetic
        or has(case.written, tree.Binder, tree.Call)
    )
    is_sure = charge.margin >= REFUTING and suspicion.may_refute and is_ordinary
    is_sure &= footing.may_refute(case, suspicion.version)
    if suspicion.rule == "step" and not case.is_declared_claim:
        is_borne_out = "suits its neighbours" in charge.guilty.terms
        is_sure &= is_borne_out or footing.is_explained(case, suspicion.version, mend)
    is_sure &= suspicion.rule != "expansion" or (
        mend is not None and not suspicion.version.rewrites
    )
    version, found = suspicion.version, suspicion.finding
    why = "; ".join(filter(None, [found.how if found else suspicion.why, charge.guilty.text]))
    if sample is not None and sample.outcome is Outcome.LOPSIDED:
        why = f"the {'left' if sample.left is None else 'right'} side has no value"
        if mend is not None and is_sure and not version.premises:
            found = backing.refutation_by_domain(
                case, children(version.link)[sample.left is not None], sample.setting
            )
    elif sample is not None and is_sure and not is_opaque(version.rewritten):
        link = suspicion.denied(version.rewritten) if suspicion.denied else version.link
        if version.premises:
            premises = suspicion.granted or version.premises
            found = backing.refutation_under(link, premises, sample.instance)
        else:
            found = backing.refutation(case, link, sample.setting)
    if found is None or found.verdict != Verdict.REFUTED or not is_sure:
        meant = f"; perhaps {mend.mended} was meant" if mend else ""
        found = Finding(Verdict.UNDECIDED, why, doubt=f"{why.partition('; one small')[0]}{meant}")
    found = replace(found, how=why, suggestion=mend.mended if mend else None)
    return Ruling(version.finding(found, suspicion.rule), version.sources, mend=mend)

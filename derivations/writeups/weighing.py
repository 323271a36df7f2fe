"""The verdict on one link: it holds, or else its cheapest explanation decides."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from math import inf

from derivations.model.report import Finding, Verdict
from derivations.writeups.judging import backing, footing
from derivations.writeups.judging.costs import (
    BEYOND_DOUBT,
    COSTS,
    DOUBTING,
    REFUTING,
    Explanation,
    cheapest,
    explained,
)
from derivations.writeups.judging.hazards import Hazard, hazards_of
from derivations.writeups.judging.liberties import liberties
from derivations.writeups.judging.link_case import Case, Mend, Ruling, Suspicion, Version
from derivations.writeups.judging.meanings import is_opaque
from derivations.writeups.judging.mending import (
    are_equal,
    cheapest_mend,
    length_terms,
    narrowed,
    unmatched,
)
from derivations.writeups.judging.trials import ANALYSES, Outcome, Sample
from derivations.writeups.rules import (
    conflict,
    consequence,
    expansion,
    figure,
    holding,
    known,
    step,
)
from derivations.writeups.shapes import Unknowns, calls, has, is_name, size, unknowns
from symbolic.tree import nodes as tree
from symbolic.tree.latex_nodes import Operation, Primed
from symbolic.tree.nodes import Relation
from symbolic.tree.traversal import children

_EXCUSING_VERSIONS, _LEAST_WORKING = 60, 9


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
    proofs = (
        [holding.by_its_core, expansion.holding]
        if is_series
        else [holding.ruling, conflict.holding, consequence.holding]
    )
    weak: Ruling | None = None
    for ruling in filter(None, (proof(case) for proof in proofs)):
        if ruling.holds or ruling.is_idle or ruling.finding.verdict == Verdict.REFUTED:
            return (ruling.holds and _slip_inside_limits(case)) or ruling
        weak = weak or ruling
    if weak and weak.finding.missing is not None:
        return weak
    rules = [expansion.suspicions if is_series else consequence.suspicions]
    rules += [step.suspicions] * (not is_series or expansion.has_tail(case.written))
    suspicions = [x for rule in (*rules, conflict.suspicions, known.suspicions) for x in rule(case)]
    charge = heaviest_charge(case, suspicions)
    if charge is not None and charge.margin >= DOUBTING:
        return _alarm(case, charge)
    if charge is not None and "holds" in charge.innocent.text:
        return weak or Ruling(Finding(Verdict.UNDECIDED, charge.innocent.text.removeprefix("it ")))
    return weak or step.no_claim(case)


def _slip_inside_limits(case: Case) -> Ruling | None:
    """Two limits may agree by luck, where what is inside them was meant to be the same."""
    if not all(isinstance(side, tree.Limit) for side in children(case.written)):
        return None
    core = narrowed(case, case.usual)
    if "long" not in length_terms(case.usual) or not (
        failures := case.failures(core, formally=True)
    ):
        return None
    mend = cheapest_mend(case, core, failures, COSTS["power"])
    terms = mend.explanation.terms if mend else ()
    if (
        mend is None
        or "leaves nothing to say" in terms
        or "of some length" not in terms
        or calls(core.written, "sqrt", "Abs")
    ):
        return None
    why = "the limits agree, but what is inside them does not"
    found = Finding(Verdict.UNDECIDED, why, doubt=f"{why}; perhaps {mend.mended} was meant")
    return Ruling(core.finding(replace(found, suggestion=mend.mended), "step"), mend=mend)


def heaviest_charge(case: Case, suspicions: list[Suspicion]) -> Charge | None:
    hazards = [] if case.is_declared_claim else list(hazards_of(case))
    heaviest = None
    for charge in filter(None, (_tried(case, suspicion, hazards) for suspicion in suspicions)):
        if heaviest is None or charge.margin > heaviest.margin:
            heaviest = charge
        if charge.margin >= BEYOND_DOUBT and charge.suspicion.may_refute:
            break
    if heaviest is not None and heaviest.margin >= DOUBTING:
        case.bench.analyses = 4 * ANALYSES
        for excuse in _excuses(case, heaviest):
            heaviest.innocent = cheapest(heaviest.innocent, excuse)
            if heaviest.margin < DOUBTING:
                break
    return heaviest


def _tried(case: Case, suspicion: Suspicion, hazards: list[Hazard]) -> Charge | None:
    version, bench = suspicion.version, case.bench
    if not footing.may_doubt(case, version) or (len(version.premises) > 2 and _has_laws(version)):
        return None
    stories = [explained("", "no unknowns")] if case.is_declared_claim else suspicion.innocent
    innocent, guilty = cheapest(*stories), explained("", "no one slip")
    if suspicion.finding is not None:
        innocent = cheapest(innocent, *(hazard.beside(None) for hazard in hazards))
        return Charge(suspicion, None, figure.mend(case, suspicion), guilty, innocent)
    innocent = cheapest(innocent, *(x.beside(None) for x in hazards if not x.looks_like))
    has_next = len(case.link.marks) > 1
    credit = explained(
        "", *length_terms(version), "the sides look unlike", has_next and "suits its neighbours"
    )
    if (
        not innocent.cost
        or innocent.cost - max(credit.cost + COSTS["sign"], -2 * has_next) < DOUBTING
    ):
        return None
    is_step = version.compares_sides and not case.is_declared_claim
    if is_step and _are_far_apart(*version.sides):
        return None
    bench.analyses = max(bench.analyses, ANALYSES) if bench.analyses >= 0 else bench.analyses
    if not (failures := case.failures(version)) and narrowed(case, version) is not version:
        version = narrowed(case, version)
        suspicion = replace(suspicion, version=version, may_refute=False)
        failures, guilty = case.failures(version, formally=True), explained("", "not worked out")
    if not failures or (failures[0].outcome is Outcome.VARIES and not suspicion.varies):
        return None
    sample = failures[0]
    if suspicion.varies:
        is_never = sample.outcome is Outcome.FAILS and not (case.is_first or version.rewrites)
        varies = explained(
            suspicion.varies.text, *suspicion.varies.terms, is_never and "it holds nowhere"
        )
        innocent = cheapest(innocent, varies)
    if is_step:
        apart = Unknowns().union(*unmatched(case, version, sample))
        innocent = cheapest(innocent, *step.hidden_ties(case, version, sample, apart))
    if _is_odd_one_out(case, suspicion):
        guilty = explained("the sides around it agree", "no one slip", "suits its neighbours")
    dearest = innocent.cost - credit.cost - DOUBTING
    mend = cheapest_mend(case, version, failures, dearest) if dearest >= COSTS["sign"] else None
    if mend is None and is_step and size(version.link) < _LEAST_WORKING and unknowns(version.link):
        return None
    if mend is None and not footing.may_refute(case, version, is_borne_out=False):
        return None
    if mend is None and (sample.outcome is Outcome.LOPSIDED or _has_laws(version)):
        return None
    innocent = cheapest(innocent, *(hazard.beside(mend) for hazard in hazards))
    guilty = cheapest(guilty, *[mend.explanation] if mend else [])
    if "leaves nothing to say" in guilty.terms and "suits its neighbours" not in guilty.terms:
        suspicion = replace(suspicion, may_refute=False)
        if version.said and version.compares_sides:
            suspicion, guilty = conflict.as_a_clash(case, suspicion, guilty)
            innocent = cheapest(*stories, *(hazard.beside(None) for hazard in hazards))
    return Charge(suspicion, sample, mend, guilty, innocent)


def _has_laws(version: Version) -> bool:
    """Whether it is drawn from an equation about things that obey more than was said of them."""
    kinds = tree.Apply, tree.Statistic, tree.Binder, Primed, Operation
    return bool(version.said) and any(has(x, *kinds) for x in (version.written, *version.equations))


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
        if not isinstance(reading, Relation):
            continue
        own = version.written == case.written
        other = replace(version if own else case.usual, written=reading)
        if figure.is_close(other) or case.holding(other):
            yield explained("it holds in another reading", "said so")
        if all(map(is_name, children(reading))) and not any(map(is_name, children(case.written))):
            yield explained("it may be about the values of a function", "said so")
    if charge.sample is not None and not version.premises:
        yield from holding.in_other_settings(case, version)
    if case.is_declared_claim:
        return
    # A step that keeps every letter, and is a slip from an identity, has put in no value for one.
    is_generic = (
        "long" in charge.guilty.terms and len({*map(unknowns, children(case.written))}) == 1
    )
    is_generic &= (
        not has(case.written, tree.Apply, tree.Indexed, tree.Statistic) and not version.said
    )
    for other in holding.candidates(case, _EXCUSING_VERSIONS, lapsed=True):
        if other.rewrites and (ruling := holding.if_it_holds(case, other)):
            text = f"it holds by {other.where}, which is not in force"
            is_open = all(map(case.scope.is_open, other.sources))
            # With enough equations put in, or both sides made nothing, almost anything holds.
            is_forced = ruling.finding.how.startswith("holds where") or _is_nothing(case, other)
            is_forced |= is_generic and all(isinstance(x.head, tree.Symbol) for x in other.rewrites)
            if is_forced or (
                len(other.rewrites) > len(version.rewrites) + 1 and charge.guilty.cost <= 0
            ):
                yield explained(text, "loosely" if charge.mend else "unsaid")
            elif not any(unknowns(r.value) for r in other.rewrites):
                yield explained(text, "unsaid", size(case.written) < 4 and "unsaid")
            elif ruling.holds or ruling.is_idle:
                yield explained(text, "said so" if is_open else "a custom")
            else:
                yield from holding.in_other_settings(case, other)
    is_step = charge.suspicion.rule == "step" and "of some length" in charge.guilty.terms
    yield from consequence.excuses(case, is_mended_step=is_step)
    if charge.sample is not None and charge.suspicion.rule != "expansion":
        yield from liberties(case, version, charge.sample, charge.mend)


def _is_nothing(case: Case, version: Version) -> bool:
    nothing = replace(version, written=Relation("==", version.written.left, tree.ZERO))
    return tree.ZERO not in children(case.written) and case.holding(nothing) is not None


def _refutation(case: Case, suspicion: Suspicion, sample: Sample) -> Finding | None:
    version = suspicion.witnessed or suspicion.version
    if suspicion.witnessed:
        failing = [x for x in case.failures(version) if x.outcome is Outcome.FAILS]
        sample = failing[0] if failing and consequence.is_scalar(case, case.written) else sample
        if sample not in failing:
            return None
    link = suspicion.denied(version.rewritten) if suspicion.denied else version.link
    if is_opaque(link) or (is_opaque(version.rewritten) and not suspicion.denied):
        return None
    if version.premises:
        return backing.refutation_under(
            link, suspicion.granted or version.premises, sample.instance
        )
    return backing.refutation(case, link, sample.setting)


def _alarm(case: Case, charge: Charge) -> Ruling:
    suspicion, sample, mend = charge.suspicion, charge.sample, charge.mend
    is_ordinary = (
        case.is_declared_claim
        or not case.wording.may_be_other_arithmetic
        or has(case.written, tree.Binder, tree.Call)
        or (bool(case.wording.moduli) and not unknowns(case.written))
    )
    is_sure = charge.margin >= REFUTING and suspicion.may_refute and is_ordinary
    is_sure &= len(suspicion.version.premises) < 2 or not _has_laws(suspicion.version)
    is_borne_out = charge.margin >= BEYOND_DOUBT and "long" in charge.guilty.terms
    is_sure &= footing.may_refute(case, suspicion.version, is_borne_out=is_borne_out)
    if suspicion.rule == "step" and not case.is_declared_claim:
        is_chained = "suits its neighbours" in charge.guilty.terms
        is_sure &= is_chained or footing.is_explained(case, suspicion.version, mend)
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
    elif sample is not None and is_sure:
        found = _refutation(case, suspicion, sample)
    if found is None or found.verdict != Verdict.REFUTED or not is_sure:
        meant = f"; perhaps {mend.mended} was meant" if mend else ""
        found = Finding(Verdict.UNDECIDED, why, doubt=f"{why.partition('; one small')[0]}{meant}")
    found = replace(found, how=why, suggestion=mend.mended if mend else None)
    return Ruling(version.finding(found, suspicion.rule), version.sources, mend=mend)

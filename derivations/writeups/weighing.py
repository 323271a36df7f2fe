"""The verdict on one link: it holds, or else its cheapest explanation decides."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import cache
from itertools import chain
from math import inf

from derivations.model.report import Finding, Verdict
from derivations.writeups.alarms import alarm
from derivations.writeups.excusing import excuses
from derivations.writeups.judging import footing
from derivations.writeups.judging.copying import support
from derivations.writeups.judging.costs import (
    BEYOND_DOUBT,
    DOUBTING,
    cheapest,
    explained,
)
from derivations.writeups.judging.hazards import Hazard, hazards_of
from derivations.writeups.judging.link_case import Case, Charge, Ruling, Suspicion, Version
from derivations.writeups.judging.meanings import is_opaque
from derivations.writeups.judging.mending import cheapest_mend, narrowed, unmatched
from derivations.writeups.judging.signs import are_equal, length_terms, neighbour_agrees
from derivations.writeups.judging.trials import ANALYSES, Outcome, Sample
from derivations.writeups.model.wording import Stance
from derivations.writeups.rules import (
    conflict,
    consequence,
    expansion,
    figure,
    holding,
    proportion,
    recurrence,
    shifts,
    step,
)
from derivations.writeups.shapes import Unknowns, calls, has, is_computed, is_name, size, unknowns
from symbolic.tree import nodes as tree
from symbolic.tree.traversal import children

_LEAST_WORKING, _MOST_COPIES, _EFFORT = 9, 4, 5_000
_MOST_EFFORT = 80_000
"""By then 49 in 50 of the slips that can be found have been."""
_PROMISING, _SURE = 2.5, 5
"""How dear every other explanation must be for all edits to be tried: of a link, of a short one."""


def ruling_on(case: Case) -> Ruling:
    if proportion.applies(case.link):
        return proportion.holding(case) or _weighed(case, proportion.suspicions(case), None)
    is_series = expansion.applies(case)
    proofs = (
        [holding.by_its_core, expansion.holding]
        if is_series
        else [holding.ruling, *(x.holding for x in (shifts, recurrence, conflict, consequence))]
    )
    weak: Ruling | None = None
    for ruling in filter(None, (proof(case) for proof in proofs)):
        if ruling.holds or ruling.is_idle or ruling.finding.verdict == Verdict.REFUTED:
            return (ruling.holds and _slip_inside_limits(case)) or ruling
        weak = weak or ruling
    if weak and weak.finding.missing is not None:
        return weak
    rules = [expansion.suspicions if is_series else consequence.suspicions]
    rules += [shifts.suspicions, recurrence.suspicions] * (not is_series)
    rules += [step.suspicions] * (not is_series or expansion.has_tail(case.written))
    suspicions = [x for rule in (*rules, conflict.suspicions) for x in rule(case)]
    return _weighed(case, chain(suspicions, () if is_series else _by_copying(case)), weak)


def _weighed(case: Case, suspicions: Iterable[Suspicion], weak: Ruling | None) -> Ruling:
    charge = heaviest_charge(case, suspicions)
    if charge is not None and charge.margin >= DOUBTING:
        return alarm(case, charge)
    if charge is not None and "holds" in charge.innocent.text:
        return weak or Ruling(Finding(Verdict.UNDECIDED, charge.innocent.text.removeprefix("it ")))
    return weak or step.no_claim(case)


def _slip_inside_limits(case: Case) -> Ruling | None:
    """Two limits or integrals may agree by luck, where their insides were meant to be the same."""
    kinds = tree.Limit, tree.Integral
    if not all(has(side, *kinds) for side in children(case.written)):
        return None
    core = narrowed(case, case.usual)
    if has(core.written, *kinds) or "long" not in length_terms(case.usual):
        return None
    if case.holding(core) or not (failures := case.failures(core, formally=True)):
        return None
    mend = cheapest_mend(case, core, failures)
    terms = mend.explanation.terms if mend else ()
    if (
        mend is None
        or terms[0] not in ("sign", "number", "count", "power", "letter")
        or "leaves nothing to say" in terms
        or "of some length" not in terms
        or "in several places" in terms
        or "the whole side" in terms
        or calls(core.written, "sqrt", "Abs")
    ):
        return None
    name = "limits" if has(case.written, tree.Limit) else "integrals"
    why = f"the {name} agree, but what is inside them does not"
    found = Finding(Verdict.UNDECIDED, why, doubt=f"{why}; perhaps {mend.mended} was meant")
    return Ruling(core.finding(replace(found, suggestion=mend.mended), "step"), mend=mend)


def _by_copying(case: Case) -> Iterator[Suspicion]:
    """The versions in which it would hold, if part of it read as it does nearby."""
    is_given = case.is_first and is_name(case.written.left)
    is_wanted = case.link.passage.is_display and (
        case.wording.stance == Stance.DERIVED or not is_given
    )
    sides = (True, False) if is_wanted else ()
    found = [(copy, is_right) for is_right in sides for copy in case.copies(is_right)]
    found.sort(key=lambda pair: -pair[0].support)
    limit = case.bench.effort + _EFFORT
    for copy, is_right in found[:_MOST_COPIES]:
        edited = replace(case, written=_with_side(case.written, is_right, copy.edited))
        ways = ((rule, x) for rule in (step, conflict, consequence) for x in rule.ways(edited))
        for rule, version in ways:
            if case.bench.effort > limit:
                return
            is_own = children(version.written)[is_right] is copy.edited
            if is_own and is_right in version.editable and edited.holding(version):
                written = _with_side(version.written, is_right, children(case.written)[is_right])
                suspected = rule.suspicions_in(case, replace(version, written=written))
                yield from (replace(x, is_by_copying=True) for x in suspected)
                break


def _with_side(link: tree.Relation, is_right: bool, side: tree.Expr) -> tree.Relation:
    return replace(link, right=side) if is_right else replace(link, left=side)


def charges(case: Case, suspicions: Iterable[Suspicion]) -> Iterator[Charge]:
    hazards = cache(lambda: [] if case.is_declared_claim else list(hazards_of(case)))
    return filter(None, (_tried(case, suspicion, hazards) for suspicion in suspicions))


def heaviest_charge(case: Case, suspicions: Iterable[Suspicion]) -> Charge | None:
    heaviest = None
    for charge in charges(case, suspicions):
        if heaviest is None or charge.margin > heaviest.margin:
            heaviest = charge
        if charge.margin >= BEYOND_DOUBT and charge.suspicion.may_refute:
            break
        if case.bench.effort > _MOST_EFFORT:
            break
    if heaviest is not None and heaviest.margin >= DOUBTING:
        case.bench.analyses = 4 * ANALYSES
        for excuse in excuses(case, heaviest):
            heaviest.stories.append(excuse)
            if heaviest.margin < DOUBTING:
                break
    return heaviest


def _tried(case: Case, suspicion: Suspicion, hazards: Callable[[], list[Hazard]]) -> Charge | None:
    version, bench, is_copied = suspicion.version, case.bench, suspicion.is_by_copying
    stories = [explained("", "no unknowns")] if case.is_declared_claim else [*suspicion.innocent]
    if cheapest(*stories).cost == -inf or (len(version.premises) > 2 and footing.has_laws(version)):
        return None
    if loose := [*footing.loose_ends(case, version)]:
        suspicion, stories = replace(suspicion, may_refute=False), stories + loose
    setting = [*_circumstances(case, version), *["found by copying"] * is_copied]
    if suspicion.finding is not None:
        stories += [hazard.beside(None) for hazard in hazards()]
        guilty = explained("", "a wrong figure", *setting)
        return Charge(suspicion, None, figure.mend(case, suspicion), guilty, stories)
    if suspicion.turned is not None:
        stories += [hazard.beside(None) for hazard in hazards()]
        guilty = explained("it points the wrong way", "direction", *setting)
        return Charge(suspicion, *suspicion.turned, guilty, stories)
    stories += [x.beside(None) for x in hazards() if not x.looks_like]
    if cheapest(*stories).cost == -inf:
        return None
    is_step = version.compares_sides and not case.is_declared_claim
    if is_step and _are_far_apart(*version.sides) and not is_copied:
        return None
    bench.analyses = max(bench.analyses, ANALYSES) if bench.analyses >= 0 else bench.analyses
    if not (failures := case.failures(version)) and narrowed(case, version) is not version:
        version = narrowed(case, version)
        suspicion = replace(suspicion, version=version, may_refute=False)
        failures = case.failures(version, formally=True)
        setting.append("only its core fails")
    if not failures or (failures[0].outcome is Outcome.VARIES and not suspicion.varies):
        return None
    sample = failures[0]
    if suspicion.varies:
        is_never = sample.outcome is Outcome.FAILS and not version.rewrites
        is_never &= not case.is_first or is_computed(case.written.left)
        is_never &= bool(version.premises) or version.sides[1] <= version.sides[0]
        varies = suspicion.varies
        stories.append(explained(varies.text, *varies.terms, is_never and "it holds nowhere"))
    if is_step:
        apart = Unknowns().union(*unmatched(case, version, sample))
        stories += step.hidden_ties(case, version, sample, apart)
    promise = cheapest(*stories).cost - explained("", *setting).cost
    is_thorough = not is_copied and promise >= (_PROMISING if size(version.written) > 6 else _SURE)
    if mend := cheapest_mend(case, version, failures, is_thorough=is_thorough):
        guilty = mend.explanation
    elif _is_odd_one_out(case, suspicion):
        guilty = explained("the sides around it agree", "no one slip", "the odd one out")
    elif "only its core fails" not in setting and _stands_unmended(case, version, sample):
        guilty = explained("", "no one slip", *_likeness(version))
    else:
        return None
    stories += [hazard.beside(mend) for hazard in hazards() if hazard.looks_like]
    is_reworked = bool(version.said) and case.is_first and case.wording.is_simplifying
    is_reworked |= "suits its neighbours" in guilty.terms
    if "leaves nothing to say" in guilty.terms and not is_reworked:
        suspicion = replace(suspicion, may_refute=False)
        if version.said and version.compares_sides:
            suspicion = replace(suspicion, rule="conflict")
            is_detail = guilty.terms[0] in ("number", "any number", "count", "letter", "power")
            is_drawn = case.wording.stance == Stance.DERIVED
            is_next = all(case.back(source) == 1 for source in version.sources)
            is_drawn |= is_next and case.wording.is_straight_after  # Both are listed on purpose.
            setting += ["two forms of a detail"] * (is_detail and not is_drawn)
    if sample.outcome is Outcome.LOPSIDED:
        setting.append("a side has no value")
    if not case.is_first and neighbour_agrees(case, version, False, case.written.left):
        setting.append("after a step that holds")
    guilty = explained(guilty.text, *guilty.terms, *setting)
    return Charge(suspicion, sample, mend, guilty, stories)


def _likeness(version: Version) -> tuple[str, ...]:
    """Sides that have much in common are meant to be a step, though no one edit joins them."""
    left, right = children(version.written)
    shared = support(right, tree.ZERO, [left])
    return explained(
        "",
        shared > 4 and "the sides share a part",
        shared > 12 and "the sides share a long part",
        version.sides[0] == version.sides[1] and "no unknown comes or goes",
    ).terms


def _circumstances(case: Case, version: Version) -> tuple[str, ...]:
    """What makes a slip more or less likely here, whichever it is."""
    stated = [source for source in version.sources if source.row is not None]
    back, wording = max(map(case.back, stated), default=0), case.wording
    values = (r for r in version.rewrites if not (r.brings or r.parameters))
    is_drawn = bool(version.said) and not version.premises
    return explained(
        "",
        not case.link.passage.is_display and "in a sentence",
        not case.is_first and "late in a chain",
        case.is_first and wording.stance == Stance.DERIVED and "after a word that derives",
        case.is_first and wording.stance == Stance.SUPPOSED and "after a word that supposes",
        wording.is_variant and "after a word that contrasts",
        bool(case.link.marks[case.link.position].note) and "with a reason over its sign",
        wording.may_be_other_arithmetic and "near another arithmetic",
        not stated and "by itself",
        len(stated) > 1 and "by two equations",
        len(stated) > 2 and "by many equations",
        back > 3 and "by an equation some way back",
        back > 12 and "by an equation far back",
        any(r.source.row is not None for r in values) and "by a plain value",
        bool(version.premises) and "by solving",
        is_drawn and ("by restating" if version.compares_sides else "by putting in"),
        is_opaque(version.written) and "with unknown notation",
        has(version.written, tree.Apply) and "with an arbitrary function",
        has(version.written, tree.Indexed) and "with subscripts",
        has(version.written, tree.Call) and "with a known function",
        has(version.written, tree.Binder) and "with a sum or an integral",
        case.written.operator != "==" and "not an equation",
        not unknowns(case.written) and "in numbers alone",
    ).terms


def _stands_unmended(case: Case, version: Version, sample: Sample) -> bool:
    """With no edit to bear it out, it must be plain working that the text ties down."""
    is_short = size(version.link) < _LEAST_WORKING and bool(unknowns(version.link))
    if is_short and version.compares_sides and not case.is_declared_claim:
        return False
    if footing.may_be_defined_anew(case, version):
        return False
    is_plain = sample.outcome is not Outcome.LOPSIDED and not footing.has_laws(version)
    return is_plain and footing.may_refute(case, version, is_borne_out=False)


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

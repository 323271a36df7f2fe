"""A charge that stands becomes a refutation if it is sure and has a witness, and else a doubt."""

from dataclasses import replace

from derivations.model.report import Finding, Verdict
from derivations.writeups.judging import backing, footing
from derivations.writeups.judging.costs import REFUTING
from derivations.writeups.judging.link_case import Case, Charge, Mend, Ruling, Suspicion, Version
from derivations.writeups.judging.meanings import is_opaque
from derivations.writeups.judging.premises import is_scalar
from derivations.writeups.judging.trials import Outcome, Sample
from derivations.writeups.rules import holding
from derivations.writeups.shapes import has, unknowns
from symbolic.tree import nodes as tree
from symbolic.tree.traversal import children


def alarm(case: Case, charge: Charge) -> Ruling:
    suspicion, sample, mend = charge.suspicion, charge.sample, charge.mend
    is_ordinary = (
        case.is_declared_claim
        or not case.wording.may_be_other_arithmetic
        or has(case.written, tree.Binder, tree.Call, tree.Constant)
        or (bool(case.wording.moduli) and not unknowns(case.written))
    )
    is_sure = charge.margin >= REFUTING and suspicion.may_refute and is_ordinary
    is_sure &= not _is_unanswered(charge)
    is_sure &= mend is None or not _needs_a_liberty(case, suspicion.version, mend)
    is_sure &= len(suspicion.version.premises) < 2 or not footing.has_laws(suspicion.version)
    is_borne_out = "long" in charge.guilty.terms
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


def _is_unanswered(charge: Charge) -> bool:
    """However unlikely these are, no witness rules them out. A decoration that was lost from a
    very long link is told by all the rest agreeing."""
    terms = {term for story in charge.stories for term in story.terms}
    is_lost = {"letter", "very long"} <= {*charge.guilty.terms}
    return "a custom" in terms or ("a decorated letter" in terms and not is_lost)


def _needs_a_liberty(case: Case, version: Version, mend: Mend) -> bool:
    """If the mended link needs an independence that is not said, another tie may do instead."""
    if not has(case.written, tree.Statistic) or version.said:
        return False
    found = holding.in_other_settings(case, replace(version, written=mend.mended))
    return any("independent" in x.text and "a custom" in x.terms for x in found)


def _refutation(case: Case, suspicion: Suspicion, sample: Sample) -> Finding | None:
    version = suspicion.witnessed or suspicion.version
    if suspicion.witnessed:
        failing = [x for x in case.failures(version) if x.outcome is Outcome.FAILS]
        sample = failing[0] if failing and is_scalar(case, case.written) else sample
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

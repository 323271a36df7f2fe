"""Why a link that looks wrong may be right. These are dear, so only an alarm is put to them."""

from collections.abc import Iterator
from dataclasses import replace

from derivations.writeups.judging.costs import (
    Explanation,
    explained,
)
from derivations.writeups.judging.liberties import liberties
from derivations.writeups.judging.link_case import Case, Charge, Version
from derivations.writeups.rules import (
    consequence,
    figure,
    holding,
)
from derivations.writeups.shapes import has, is_name, size, unknowns
from symbolic.tree import nodes as tree
from symbolic.tree.nodes import Relation
from symbolic.tree.traversal import children

_EXCUSING_VERSIONS = 60


def excuses(case: Case, charge: Charge) -> Iterator[Explanation]:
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
    for solved in case.drawn if case.is_first and charge.suspicion.rule == "step" else ():
        if not version.rewrites and holding.if_it_holds(case, version.using(solved)):
            yield explained("it is an equation that the next formula solves", "a custom")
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
                yield explained(
                    text, "forced to hold", not charge.mend and "with nothing against it"
                )
            elif not any(unknowns(r.value) for r in other.rewrites):
                yield explained(text, "a value not in force", size(case.written) < 4 and "unsaid")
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

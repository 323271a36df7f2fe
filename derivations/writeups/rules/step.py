r"""A link, = or an inequality, that fails with all that is in force put in.

Wrong: $(a+b)^2 - b^2 = a^2 - 2ab$.  Right: $(a+b)^2 - b^2 = a^2 + 2ab$.  Fine: $x^2 = 2x$.
"""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import islice

from derivations.model.report import Finding, Verdict
from derivations.writeups.judging import backing
from derivations.writeups.judging.cores import core_of
from derivations.writeups.judging.costs import Explanation, explained
from derivations.writeups.judging.fields import is_of_a_field
from derivations.writeups.judging.link_case import (
    Case,
    Ruling,
    Suspicion,
    Version,
    is_hopeless,
    skipped,
)
from derivations.writeups.judging.meanings import is_opaque
from derivations.writeups.judging.mending import narrowed
from derivations.writeups.judging.novelty import anew
from derivations.writeups.judging.trials import Sample
from derivations.writeups.model.customs import CUSTOM, IMAGINARY
from derivations.writeups.model.rewrites import Rewrite
from derivations.writeups.model.wording import Stance, any_of
from derivations.writeups.rules import expansion, figure
from derivations.writeups.rules.holding import VERSIONS, candidates, may_be_identity
from derivations.writeups.shapes import (
    Unknowns,
    has,
    has_dots,
    is_analytic,
    is_computed,
    is_name,
    is_one_change,
    nodes_of,
    own_unknown,
    size,
    swapped,
    unknowns,
)
from symbolic.tree import nodes as tree
from symbolic.tree.building import terms_of
from symbolic.tree.latex_nodes import Operation, Over, Primed
from symbolic.tree.nodes import Expr, Relation, Symbol
from symbolic.tree.sort_nodes import Del
from symbolic.tree.traversal import children, walk

_NEAR, _AT_HAND, _LONG_SIDE, _SHORT = 4, 20, 4, 12
_COMPLEX = any_of("complex, imaginary")


def suspicions(case: Case) -> Iterator[Suspicion]:
    """The link alone, and with such definitions as bring its sides closer together."""
    if is_of_a_field(case.written.left) and not is_opaque(case.written.right):
        versions = case.expanded(case.usual, partial(_is_at_hand, case))
        innocent = explained("an equation that is assumed or solved", "working")
        is_asked = case.wording.stance == Stance.SUPPOSED or size(case.written.right) < _LONG_SIDE
        is_asked |= case.wording.opens_a_case or "metric" in case.wording.near
        for version in islice(
            (v for v in versions if has(v.rewritten, tree.Derivative)), not is_asked
        ):
            if unknowns(version.rewritten.right) and version.sides[1] <= version.sides[0]:
                yield Suspicion("step", version, "the sides differ", (innocent,))
        return
    if not may_be_identity(case) or is_opaque(case.written) or expansion.has_tail(case.written):
        yield from _by_its_core(case)
        return
    bare = case.usual.using(*(r for r in IMAGINARY if _is_imaginary(case, r)))
    put_in = case.expanded(case.usual, partial(_is_at_hand, case))
    closed = [x for v in put_in if not unknowns((x := v.using(*bare.rewrites)).link)]
    near = [
        v
        for v in closer(case, bare)
        if not case.is_first
        or all(
            (r.defines or r.is_instance) and r.equation.left != case.written.left
            for r in v.rewrites[len(bare.rewrites) :]
        )
    ]
    formulas = case.expanded(
        bare, lambda r: _is_at_hand(case, r) and bool(r.brings or r.parameters)
    )
    whole = [v for v in [*formulas][2:][-1:] if len(v.sides[0] ^ v.sides[1]) < 2]
    for version in dict.fromkeys([bare, *near[:2], *whole, *closed]):
        yield from suspicions_in(case, version)


def ways(case: Case) -> Iterator[Version]:
    """All the versions in which it might hold."""
    found = candidates(case, VERSIONS) if may_be_identity(case) else ()
    usual = (v for v in found if v.written is case.written and not is_hopeless(v.rewritten))
    return (v for v in usual if all(r in IMAGINARY or _is_at_hand(case, r) for r in v.rewrites))


def suspicions_in(case: Case, version: Version) -> Iterator[Suspicion]:
    innocent = tuple(_no_identity(case, version))
    if not unknowns(version.link):
        yield from figure.suspicions(case, version, innocent)
    elif version.link.operator == "==":
        yield Suspicion("step", version, "the sides differ", innocent)
    elif version.link.operator[0] in "<>" and not has(version.link, tree.Apply, tree.Statistic):
        bounded = frozenset().union(*map(unknowns, case.bench.conditions))
        core = core_of(replace(version.link, operator="==")).link
        is_general = unknowns(core) <= bounded or (
            case.wording.stance == Stance.ASSERTED and version.sides[0] == version.sides[1]
        )
        varies = explained(
            "it may hold on a side condition",
            "a side condition",
            is_general and "all ranges are given",
        )
        yield Suspicion("step", version, "it fails at ordinary values", innocent, varies=varies)


def _by_its_core(case: Case) -> Iterator[Suspicion]:
    """What cannot be worked out may stand on both sides, around a step that can."""
    core = narrowed(case, case.usual)
    is_plain = not (is_opaque(core.written) or expansion.has_tail(core.written))
    counts = {len(terms_of(side)) for side in children(case.written)}
    innocent = tuple(_no_identity(case, case.usual))
    if core is not case.usual and is_plain and (len(counts) == 1 or not has_dots(case.written)):
        yield Suspicion("step", core, "the sides differ", innocent, may_refute=False)
    elif may_be_identity(case) and not has_dots(case.written) and case.written.operator == "==":
        yield Suspicion("step", case.usual, "the sides differ", innocent, may_refute=False)


def _is_at_hand(case: Case, rewrite: Rewrite) -> bool:
    if rewrite.source is CUSTOM or rewrite in IMAGINARY:
        return rewrite.source is CUSTOM and str(rewrite.head) not in ("q", "pi", "e", "i", "j", "k")
    return abs(case.back(rewrite.source)) <= _AT_HAND * (1 + 4 * bool(rewrite.parameters))


def closer(case: Case, start: Version) -> list[Version]:
    """With such equations put in as leave fewer unknowns on one side only. The closest first."""

    def apart(version: Version) -> int:
        return len(version.sides[0] ^ version.sides[1])

    found = (
        version
        for version in islice(case.versions(start, VERSIONS), 1, None)
        if all(_is_at_hand(case, r) for r in version.rewrites[len(start.rewrites) :])
    )
    if apart(start):
        return sorted((v for v in found if apart(v) < apart(start)), key=apart)
    new = len(start.rewrites)  # Both sides keep each letter, so none has been given a value.
    return [v for v in found if not apart(v) and all(_is_a_law(case, r) for r in v.rewrites[new:])]


def _is_a_law(case: Case, rewrite: Rewrite) -> bool:
    """Or else a term that one side has lost, or how a letter varies under a derivative."""
    is_general = bool(rewrite.parameters) or rewrite.is_instance or rewrite.source is CUSTOM
    is_lost = not all(rewrite.head in walk(side) for side in children(case.written))
    slopes = nodes_of(case.written, tree.Derivative)
    varies = any(unknowns(slope.variable) <= rewrite.brings for slope in slopes)
    return is_general or is_lost or varies or not is_name(rewrite.head)


def _is_imaginary(case: Case, rewrite: Rewrite) -> bool:
    """Whether i or j is free, and in an exponent or not a whole number by its place."""
    places = (*nodes_of(case.written, tree.Indexed), *nodes_of(case.written, tree.Sum))
    is_index = any(
        rewrite.needs <= unknowns(part)
        for node in places
        for part in children(node)[isinstance(node, tree.Sum) :]
    )
    members = (member.expr for member in case.link.members if member.expr is not None)
    looks_complex = (
        any(has(x, tree.Constant, tree.Call) and rewrite.needs <= unknowns(x) for x in members)
        or has(case.written, tree.Constant, tree.Call)
        or _COMPLEX.search(case.wording.near + case.wording.after) is not None
    )
    # Working that goes on for several steps in this letter alone is seldom about a real one.
    sides = [member.expr for member in case.link.members if member.expr is not None]
    is_only = all(unknowns(x) <= rewrite.needs and not figure.has_decimals(x) for x in sides)
    looks_complex |= (
        is_only and len(sides) > 2 and str(rewrite.head) == "i" and has(sides[0], tree.Div)
    )
    is_alone = sum(other.needs <= unknowns(case.written) for other in IMAGINARY) == 1
    is_limit = any(rewrite.needs <= unknowns(x.point) for x in nodes_of(case.written, tree.Limit))
    is_free = rewrite.needs <= unknowns(case.written) and not is_index
    return is_free and is_alone and (looks_complex or is_limit)


def _no_identity(case: Case, version: Version) -> Iterator[Explanation]:
    """That it defines something, or is an equation or a bound that holds only at some values."""
    written, stance = case.written, case.wording.stance
    left, right = version.sides
    stated = [r for r in version.rewrites if r.source is not CUSTOM and r not in IMAGINARY]
    is_reworked = own_unknown(written.left) == own_unknown(written.right) and size(written) > _SHORT
    if any(is_opaque(rewrite.value) for rewrite in stated):
        yield explained("a name is not a number", "by its form")
    if stated and not case.is_first and not all(r.brings or r.parameters for r in stated):
        is_near = all(case.back(r.source) <= _NEAR for r in stated)
        yield explained(
            "a name has another value here",
            "a value that has changed",
            is_near and "given just now",
            any(r.head == _base(written.left) or r.head == written.left for r in stated)
            and "a new value",
        )
    if case.is_first and stated and not is_computed(written.left):
        yield _given_anew(case, version, stated)
    elif not unknowns(version.link):
        yield explained("", "no unknowns")
        if stated:
            yield explained(
                "it is an equation to solve",
                "supposed" if stance == Stance.SUPPOSED and case.is_first else "no unknowns",
            )
    elif case.is_first and _defines(version):
        yield explained(
            "a definition" if unknowns(written.right) else "a given value", "by its form"
        )
    elif size(written) < _SHORT // 2 and not has(written, tree.Call, tree.Binder, tree.Apply):
        yield explained("an equation that is assumed or solved", "stated")
    elif not case.is_first and is_name(written.right) and not (right <= left or is_reworked):
        yield explained("a definition", "by its form")
    else:
        yield _an_equation(case, version)


def _base(side: Expr) -> Expr:
    """A square may be the name, as a variance is."""
    return (
        side.base if isinstance(side, tree.Pow) and isinstance(side.exponent, tree.Number) else side
    )


def _defines(version: Version) -> bool:
    left, right = children(version.rewritten)
    name = _base(left)
    if is_name(name) and not is_computed(name):
        is_moment = isinstance(name, tree.Statistic) and has(right, tree.Statistic)
        is_slope = isinstance(name, tree.Derivative) and has(right, tree.Limit)
        return not ((is_moment or is_slope) and unknowns(right) <= unknowns(name))
    return is_name(right) and not unknowns(right) <= unknowns(left)


def _an_equation(case: Case, version: Version) -> Explanation:
    written, link, (left, right) = case.written, case.link, version.sides
    text, head = "an equation that is assumed or solved", link.members[0].expr
    is_same = (
        right <= left
        and len(left - right) < 2
        and (len(right) > 1 or min(map(size, children(written))) > _LONG_SIDE)
        and "the same unknowns"
    )
    is_level = not (left and right) and (
        not is_computed(written.left) or has(written, tree.Derivative, tree.Indexed, tree.Apply)
    )
    if not case.is_first:
        is_equation = head is not None and (
            not unknowns(head) or (isinstance(head, Symbol) and unknowns(head) <= left | right)
        )
        is_equation = (is_equation and not has(head, tree.Binder)) or is_level  # type: ignore[arg-type]
        return explained(
            text, "a chain that is an equation" if is_equation else "within a chain", is_same
        )
    stance = (
        Stance.SUPPOSED
        if link.chain.is_aside and size(written) < _SHORT and not is_computed(written.left)
        else case.wording.stance
    )
    goes_on = len(link.marks) > 1 and link.marks[1].text == "=" and not is_level
    # It may also take up the last side of the formula before.
    goes_on |= bool(is_same) and size(written.left) > _SHORT and written.left in case.nearby[:1]
    is_moment = (
        isinstance(written.left, tree.Statistic) and written.left.kind != "Pr" and right <= left
    )
    if is_moment or any(map(is_computed, (version.link.left, *children(written)))):
        return explained(
            text,
            "stated" if is_level or stance == Stance.SUPPOSED else "working",
            is_same,
            not is_level and "the chain goes on",
        )
    return explained(
        text, "supposed" if is_level else stance.value, goes_on and "the chain goes on", is_same
    )


def _given_anew(case: Case, version: Version, stated: list[Rewrite]) -> Explanation:
    """That it is a new equation. It is not, if it only works out a function that was defined."""
    written, (left, right), text = (
        case.written,
        version.sides,
        "an equation that is assumed or solved",
    )
    if not is_name(written.left):
        return _an_equation(case, version) if left else anew(case, version, is_pinned=True)
    is_slope = isinstance(written.left, tree.Derivative | Primed | Del) or any(
        r.head == written.left
        and isinstance(r.value, tree.Derivative)
        and r.equation.left != r.head
        for r in stated
    )
    is_general = all(isinstance(part, Symbol) for part in children(written.left))
    is_call = not is_general and any(r.parameters and r.head != written.left for r in stated)
    is_level = not unknowns(written.right) and bool(left) and size(written.right) < 3
    is_tabled = case.link.passage.is_display and case.link.chain is not case.link.passage.chains[0]
    is_supposed = case.wording.stance == Stance.SUPPOSED and not (is_tabled or (is_slope and left))
    is_recursive = own_unknown(stated[0].head) in unknowns(written.right)
    if is_general and isinstance(written.left, tree.Indexed) and stated[0].head != written.left:
        return explained("the subscript may be a label", "by its form")
    if (
        is_supposed
        or is_level
        or is_recursive
        or not (len(right - left) < 2 if is_slope else right == left)
    ):
        return explained(text, "supposed")
    if (is_slope or is_call) and all(r.brings or r.parameters for r in stated):
        is_far = any(case.back(r.source) > _AT_HAND for r in stated)
        return explained(text, "working", is_far and "far back", "the same unknowns")
    return anew(case, version, is_pinned=not left)


def hidden_ties(
    case: Case, version: Version, sample: Sample, apart: Unknowns
) -> Iterator[Explanation]:
    """That it is a true step, by something that the formulas do not say."""
    link, text = version.link, "rests on something that the formulas do not say"
    if not (present := unknowns(link)):
        return
    appeal = bool(case.wording.appeals or case.link.marks[case.link.position].note) and "an appeal"
    terms = set(nodes_of(link, tree.Indexed))
    is_sequence = len({x.base for x in terms}) < len(terms) or (terms and has(link, tree.Binder))
    is_arbitrary = (
        is_sequence or sample.setting.order or has(link, tree.Apply, tree.Statistic, Over)
    )
    is_arbitrary = is_arbitrary and not _cancel_out(case, link, sample)
    is_slope = isinstance(link.left, tree.Derivative) and not has(link, tree.Apply)
    # If the other side was rewritten too, the row is a step and no variant.
    is_kept = all({*children(case.written)} & {*children(x)} for x in version.equations)
    is_kept &= link.operator == "==" and not version.rewrites
    if is_kept and is_one_change(*children(version.written)):
        yield explained(text, "the change is the point")
    if apart:
        yield explained(text, "unmatched unknowns", appeal)
    elif is_slope or (is_computed(link.left) and not is_arbitrary):
        yield explained(text, "a tie within plain working", appeal)
    elif is_arbitrary:
        yield explained(
            text,
            "a law of arbitrary things",
            appeal,
            has(link, tree.Apply) and size(link) < _SHORT and "short",
        )
    elif len(present) > 1:
        yield explained(text, "a tie between letters", appeal)
    for said in case.scope.recent:
        is_about = len(said.among) > 1 and said.among <= present | unknowns(case.written)
        is_stated = is_about and not said.source.is_derived and case.scope.is_open(said.source)
        if (
            is_stated
            and said.relation not in version.equations
            and _is_unused_tie(said.relation, sample)
        ):
            yield explained(text, "an equation that was not used")


def _cancel_out(case: Case, link: Relation, sample: Sample) -> bool:
    """Whether the sides differ by just as much, whatever its functions and sequences are."""
    if sample.setting.order or has(link, tree.Binder, tree.Statistic, Over, Primed):
        return False
    gap = link.left - link.right
    others = {x: 2 * x + 1 for x in nodes_of(link, tree.Apply, tree.Indexed)}
    return case.bench.holds(Relation("==", gap, swapped(gap, others)), sample.setting)


def _is_unused_tie(relation: Relation | None, sample: Sample) -> bool:
    """Equations in plain letters are all tried before an alarm is raised. Others cannot be."""
    if relation is None:
        return True
    return relation.operator == "==" and (
        has(relation, tree.Binder, Operation) or sample.setting.order > 0
    )


def no_claim(case: Case) -> Ruling:
    """What to call a link that neither holds nor looks wrong."""
    written, link = case.written, case.usual.link
    if written.operator != "==" and unknowns(written) and not case.is_declared_claim:
        if written.operator == "~=":
            return skipped("an approximation" if unknowns(written.right) else "a given value")
        return skipped("a condition")
    if case.is_first and _defines(case.usual):
        return skipped("a definition" if unknowns(written.right) else "a given value")
    setting = case.settings(case.usual)[0]
    is_plain = not has(link, tree.Apply, tree.Indexed, Over) and unknowns(link.right) <= unknowns(
        link.left
    )
    if (
        is_plain
        and is_analytic(link)
        and link.operator == "=="
        and not case.bench.survey(link, setting)
    ):
        attempt = backing.attempt(case, case.usual, setting)
        return Ruling(Finding(Verdict.UNDECIDED, "cannot be evaluated"), attempt=attempt)
    if case.is_first and not is_computed(written.left) and unknowns(written):
        return skipped("an equation that is assumed or solved")
    return skipped("rests on something that the formulas do not say")

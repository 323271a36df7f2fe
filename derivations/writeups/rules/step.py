r"""A link, = or an inequality, that fails with all that is in force put in.

Wrong: $(a+b)^2 - b^2 = a^2 - 2ab$.  Right: $(a+b)^2 - b^2 = a^2 + 2ab$.  Fine: $x^2 = 2x$.
"""

from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction
from itertools import islice

from derivations.model.report import Finding, Verdict
from derivations.writeups.judging import backing
from derivations.writeups.judging.costs import Explanation, explained
from derivations.writeups.judging.link_case import (
    Case,
    Ruling,
    Suspicion,
    Version,
    is_hopeless,
    skipped,
)
from derivations.writeups.judging.meanings import is_opaque
from derivations.writeups.judging.trials import Outcome, Sample, Setting
from derivations.writeups.model.rewrites import Rewrite
from derivations.writeups.model.standard_results import CUSTOM, IMAGINARY
from derivations.writeups.model.wording import Stance
from derivations.writeups.rules import figure
from derivations.writeups.shapes import (
    Unknowns,
    has,
    is_analytic,
    is_computed,
    is_name,
    is_one_change,
    nodes_of,
    own_unknown,
    size,
    unknowns,
)
from numeric.instances.sampler import NEGATIVE, SIGNED
from symbolic.statements.sorts import Form, Unknown
from symbolic.tree import nodes as tree
from symbolic.tree.latex_nodes import Operation, Over, Primed
from symbolic.tree.nodes import Expr, Relation, Symbol
from symbolic.tree.traversal import children

_VERSIONS, _EFFORT = 10, 25_000
_NEAR, _AT_HAND = 4, 20
_BOTH_SIGNS = (NEGATIVE, SIGNED, SIGNED, SIGNED, SIGNED)


def holding(case: Case) -> Ruling | None:
    weak = None
    for version in candidates(case, _VERSIONS) if _may_be_identity(case) else ():
        ruling = if_it_holds(case, version)
        if ruling and (ruling.holds or ruling.is_idle):
            return ruling
        weak = weak or ruling
        if case.bench.effort > _EFFORT:
            break
    return weak


def _may_be_identity(case: Case) -> bool:
    """A range or a side condition is no claim, even if it happens to hold."""
    written = case.written
    if any(node.name in ("code", "words", "dots") for node in nodes_of(written, Operation)):
        return False
    if written.operator in ("==", "~=") or not unknowns(written) or case.is_declared_claim:
        return True
    is_apart = unknowns(written.left).isdisjoint(unknowns(written.right))
    is_range = is_apart and (len(case.link.marks) == 1 or any(map(is_name, children(written))))
    return not (is_range or case.link.chain.is_aside or written.operator == "!=")


def candidates(case: Case, most: int, *, lapsed: bool = False) -> Iterator[Version]:
    """Each reading as it stands, and then with equations put in."""
    readings = [r for r in case.link.readings[1:] if isinstance(r, Relation)]
    others = [replace(case.usual, written=reading) for reading in readings]
    found = case.versions(case.usual, most, lapsed=lapsed)
    yield next(found)
    yield from others[:most]
    yield from found
    yield from [*case.expanded(case.usual, lambda _: True)][2:][-1:]
    for start in others[: most // 4]:
        yield from islice(case.versions(start, most // 3, lapsed=lapsed), 1, None)


def if_it_holds(case: Case, version: Version) -> Ruling | None:
    rewrites, sides = version.rewrites, {version.written.left, version.written.right}
    if len(rewrites) == 1 and sides == set(children(rewrites[0].equation)):
        return replace(skipped(f"repeats {version.where}"), sources=version.sources, is_idle=True)
    if is_hopeless(version.rewritten) or any(
        r.source is CUSTOM and r.head == case.link.members[0].expr for r in rewrites
    ):
        return None
    if figure.is_printed(version.link):
        found = figure.agrees(version)
        return None if found is None else _ruled(version, found, "figure")
    if any(e.operator == "~=" for e in (version.link, *(r.equation for r in rewrites))):
        return None
    setting = case.holding(version)
    return None if setting is None else _agreed(case, version, setting)


def _ruled(version: Version, found: Finding, rule: str = "step") -> Ruling:
    is_idle = not version.rewrites and found.verdict != Verdict.UNDECIDED
    return Ruling(version.finding(found, rule), version.sources, is_idle=is_idle)


def _agreed(case: Case, version: Version, setting: Setting) -> Ruling | None:
    """It holds at ordinary values, but that may rest on more than the text says."""
    link, written = version.link, case.written

    def needing(what: str, missing: Expr | None = None) -> Ruling:
        return _ruled(version, Finding(Verdict.UNDECIDED, f"holds {what}", missing=missing))

    if (liberty := _liberty(case, version, setting)) and "said so" not in liberty.terms:
        return needing(liberty.text.removeprefix("it holds "))
    for call in nodes_of(written, tree.Apply):
        if size(call) == 2 and Unknown(call.function) in unknowns(version.written) - unknowns(
            written
        ):
            return needing(f"if {call} is a product")
    common = unknowns(written.left) & unknowns(written.right)
    for rewrite in version.rewrites:
        is_value = (
            isinstance(rewrite.head, Symbol) and not rewrite.brings and rewrite not in IMAGINARY
        )
        if is_value and rewrite.needs <= common and rewrite.source.row is not None:
            return needing(f"where {rewrite.equation}")
    if (
        has(link, tree.Derivative)
        and not version.rewrites
        and tree.ZERO not in children(written)
        and case.bench.holds(Relation("==", link.left, tree.ZERO), setting)
    ):
        return None  # We do not know what depends on what.
    is_bound = link.operator != "=="
    if unknowns(link) and not is_analytic(link) and (is_bound or has(link, tree.Call, tree.Pow)):
        samples = case.bench.samples(link, setting, _BOTH_SIGNS)
        if failing := next((x for x in samples if x.outcome is Outcome.FAILS), None):
            return _needs_signs(case, version, failing)
    how = "holds on small exact matrices" if setting.order else "holds at ordinary values"
    ruling = _ruled(version, Finding(Verdict.TESTED, how), "step" if unknowns(link) else "figure")
    has_vectors = sum(map(case.habits.is_vector, unknowns(link))) > 1
    return (
        ruling if has_vectors else replace(ruling, attempt=backing.attempt(case, version, setting))
    )


def _needs_signs(case: Case, version: Version, failing: Sample) -> Ruling | None:
    assert failing.instance is not None
    link = version.link
    if link.operator != "==" and (has(link, tree.Apply, tree.Statistic) or failing.setting.order):
        return None  # The stand-ins happened to suit it.
    values = failing.instance.values.items()
    negative = sorted(
        {
            s.unknown
            for s, x in values
            if s.unknown in unknowns(link) and type(x) is Fraction and x < 0
        }
    )
    is_general = bool(negative) and all(
        tree.Property("constant", (Symbol(u.name),)) in case.bench.conditions for u in negative
    )
    is_claimed = (
        is_general and case.wording.stance != Stance.SUPPOSED and not case.wording.is_denied
    )
    if is_claimed and (found := backing.refutation(case, link, failing.setting, _BOTH_SIGNS)):
        why = "it fails for negative values, though it is stated for all"
        return replace(_ruled(version, replace(found, how=why)), is_idle=True)
    missing = tree.all_of(*(Symbol(unknown.name) > 0 for unknown in negative))
    how = f"holds if {missing}" if negative else "holds for some values only"
    return _ruled(version, Finding(Verdict.UNDECIDED, how, missing=missing if negative else None))


def _liberty(case: Case, version: Version, setting: Setting) -> Explanation | None:
    """What a setting takes for granted that the plainest does not."""
    habits, present = case.habits, unknowns(version.link)
    if setting.order == 1:
        capitals = [
            u for u in present if u.name[0].isupper() and u.form != Form.FUNCTION and u.name != "I"
        ]
        are_known = capitals and all(habits.is_matrix(u) or habits.is_vector(u) for u in capitals)
        return explained(
            "it holds for numbers; not shown for matrices",
            "no unknowns" if are_known else "a custom",
        )
    if setting.is_symmetric:
        is_said = any(habits.is_a("symmetric", u) for u in setting.matrices)
        is_usual = any(
            u.name.startswith(("Sigma", "Lambda", "Omega", "Psi")) for u in setting.matrices
        )
        return explained(
            "it holds if the matrices are symmetric",
            "said so" if is_said else "a custom" if is_usual else "unsaid",
        )
    if setting.is_independent:
        is_said = (
            any(habits.is_a("independent", u) for u in present) or "independen" in case.wording.near
        )
        # Nobody brings in a covariance that they know to be zero.
        is_new = any(node.kind == "Cov" for node in nodes_of(version.link.right, tree.Statistic))
        return explained(
            "it holds if the variables are independent",
            "no unknowns" if is_new else "said so" if is_said else "a custom",
        )
    return None


def in_other_settings(case: Case, version: Version) -> Iterator[Explanation]:
    if (setting := case.holding(version)) is not None:
        yield _liberty(case, version, setting) or explained("it holds", "said so")


def suspicions(case: Case) -> Iterator[Suspicion]:
    """The link alone, and with such definitions as bring its sides closer together."""
    if not _may_be_identity(case):
        return
    bare = case.usual.using(*(r for r in IMAGINARY if _is_imaginary(case, r)))
    apart, tried = len(bare.sides[0] ^ bare.sides[1]), [bare]

    def is_at_hand(rewrite: Rewrite) -> bool:
        is_standard = rewrite.source is CUSTOM
        return rewrite not in IMAGINARY and (
            is_standard
            or 0 < case.back(rewrite.source) <= _AT_HAND * (1 + 4 * bool(rewrite.parameters))
        )

    sound = (
        v
        for v in islice(case.versions(bare, _VERSIONS), 1, None)
        if all(is_at_hand(r) for r in v.rewrites[len(bare.rewrites) :])
    )
    near = [
        v
        for v in sound
        if len(v.sides[0] ^ v.sides[1]) <= max(apart - 1, 0)
        and (not case.is_first or all(r.defines for r in v.rewrites))
    ]
    closed = [v for v in case.expanded(bare, is_at_hand) if not unknowns(v.link)]
    near.sort(key=lambda v: len(v.sides[0] ^ v.sides[1]))
    for version in dict.fromkeys([*tried, *near[:2], *closed]):
        innocent = tuple(_no_identity(case, version))
        if not unknowns(version.link):
            yield from figure.suspicions(case, version, innocent)
        elif version.link.operator == "==":
            yield Suspicion("step", version, "the sides differ", innocent)
        elif version.link.operator[0] in "<>" and not has(version.link, tree.Apply, tree.Statistic):
            bounded = frozenset().union(*map(unknowns, case.bench.conditions))
            is_general = unknowns(version.link) <= bounded or case.wording.stance == Stance.ASSERTED
            varies = explained(
                "it may hold on a side condition",
                "a side condition",
                is_general and "all ranges are given",
            )
            yield Suspicion("step", version, "it fails at ordinary values", innocent, varies=varies)


def _is_imaginary(case: Case, rewrite: Rewrite) -> bool:
    """Whether i or j is free, and in an exponent or not a whole number by its place."""
    places = (*nodes_of(case.written, tree.Indexed), *nodes_of(case.written, tree.Sum))
    is_index = any(
        rewrite.needs <= unknowns(part)
        for node in places
        for part in children(node)[isinstance(node, tree.Sum) :]
    )
    looks_complex = (
        has(case.written, tree.Constant, tree.Call)
        or "complex" in case.wording.near + case.wording.after
    )
    return rewrite.needs <= unknowns(case.written) and not is_index and looks_complex


def _no_identity(case: Case, version: Version) -> Iterator[Explanation]:
    """That it defines something, or is an equation or a bound that holds only at some values."""
    written, stance = case.written, case.wording.stance
    left, right = version.sides
    stated = [r for r in version.rewrites if r.source is not CUSTOM and r not in IMAGINARY]
    if any(is_opaque(rewrite.value) for rewrite in stated):
        yield explained("a name is not a number", "by its form")
    if stated and not case.is_first and not all(r.brings or r.parameters for r in stated):
        is_near = all(case.back(r.source) <= _NEAR for r in stated)
        yield explained(
            "a name has another value here",
            "a value that has changed",
            is_near and "given just now",
            is_name(written.left) and "a new value",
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
    elif not case.is_first and is_name(written.right) and not right <= left:
        yield explained("a definition", "by its form")
    else:
        yield _an_equation(case, version)


def _defines(version: Version) -> bool:
    left, right = children(version.rewritten)
    name = (
        left.base if isinstance(left, tree.Pow) and isinstance(left.exponent, tree.Number) else left
    )
    if is_name(name) and not is_computed(name):
        is_moment = isinstance(name, tree.Statistic) and has(right, tree.Statistic)
        is_slope = isinstance(name, tree.Derivative) and has(right, tree.Limit)
        return not ((is_moment or is_slope) and unknowns(right) <= unknowns(name))
    return is_name(right) and not unknowns(right) <= unknowns(left)


def _an_equation(case: Case, version: Version) -> Explanation:
    written, link, (left, right) = case.written, case.link, version.sides
    text, head = "an equation that is assumed or solved", link.members[0].expr
    is_same = right <= left and len(left - right) < 2 and len(right) > 1 and "the same unknowns"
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
        if link.chain.is_aside and not is_computed(written.left)
        else case.wording.stance
    )
    goes_on = len(link.marks) > 1 and link.marks[1].text == "=" and not is_level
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
        return _an_equation(case, version) if left else case.anew(version, is_pinned=True)
    is_slope = isinstance(written.left, tree.Derivative | Primed)
    is_call = any(r.parameters and r.head != written.left for r in stated)
    is_level = not unknowns(written.right) and bool(left) and size(written.right) < 3
    is_supposed = case.wording.stance == Stance.SUPPOSED and not (is_slope and left)
    is_recursive = own_unknown(stated[0].head) in unknowns(written.right)
    if (
        is_supposed
        or is_level
        or is_recursive
        or not (right <= left if is_slope else right == left)
    ):
        return explained(text, "supposed")
    if (is_slope or is_call) and all(r.brings or r.parameters for r in stated):
        is_far = any(case.back(r.source) > _AT_HAND for r in stated)
        return explained(text, "working", is_far and "far back", "the same unknowns")
    return case.anew(version, is_pinned=not left)


def hidden_ties(
    case: Case, version: Version, sample: Sample, apart: Unknowns
) -> Iterator[Explanation]:
    """That it is a true step, by something that the formulas do not say."""
    link, text = version.link, "rests on something that the formulas do not say"
    present, used = unknowns(link), version.equations
    appeal = bool(case.wording.appeals or case.link.marks[case.link.position].note) and "an appeal"
    terms = set(nodes_of(link, tree.Indexed))
    is_sequence = len({term.base for term in terms}) < len(terms) or (
        terms and has(link, tree.Binder)
    )
    if not present:
        return
    if link.operator == "==" and not version.rewrites and is_one_change(*children(case.written)):
        yield explained(text, "the change is the point")
    if apart:
        yield explained(text, "unmatched unknowns", appeal)
    elif (
        is_sequence
        or sample.setting.order
        or has(link, tree.Apply, tree.Statistic, Over)
        or is_opaque(version.rewritten)
    ):
        is_slope = (
            isinstance(link.left, tree.Derivative)
            and is_computed(case.written.left)
            and not has(link, tree.Apply)
        )
        yield explained(
            text, "a tie between letters" if is_slope else "a law of arbitrary things", appeal
        )
    elif len(present) > 1:
        yield explained(text, "a tie between letters", appeal)
    ties = (
        said
        for said in case.scope.recent
        if not said.source.is_derived and said.among <= present | unknowns(case.written)
    )
    if any(
        said.relation not in used
        and case.scope.is_open(said.source)
        and _is_unused_tie(said.relation, sample)
        and len(said.among) > 1
        for said in ties
    ):
        yield explained(text, "an equation that was not used")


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

"""Whether a link holds, alone or by what is in force, and on what that rests."""

from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction
from itertools import islice

from derivations.model.report import Finding, Verdict
from derivations.writeups.judging import backing, footing
from derivations.writeups.judging.costs import Explanation, explained
from derivations.writeups.judging.link_case import (
    Case,
    Ruling,
    Version,
    is_hopeless,
    skipped,
)
from derivations.writeups.judging.meanings import is_opaque
from derivations.writeups.judging.mending import narrowed
from derivations.writeups.judging.trials import Outcome, Sample, Setting
from derivations.writeups.model.customs import CUSTOM
from derivations.writeups.model.wording import Stance
from derivations.writeups.rules import figure
from derivations.writeups.shapes import (
    calls,
    has,
    is_analytic,
    is_name,
    nodes_of,
    size,
    unknowns,
)
from numeric.digits.printed import figure_of
from numeric.instances.sampler import NEGATIVE, SIGNED
from symbolic.statements.sorts import Form, Unknown
from symbolic.tree import nodes as tree
from symbolic.tree.latex_nodes import DOTS, Operation
from symbolic.tree.nodes import Expr, Relation, Symbol, as_fraction
from symbolic.tree.sort_nodes import Matrix, MatrixCall, Order
from symbolic.tree.traversal import children

VERSIONS, _EFFORT = 10, 12_000
_BOTH_SIGNS = (NEGATIVE, SIGNED, SIGNED, SIGNED, SIGNED)


def ruling(case: Case) -> Ruling | None:
    weak = None
    if has(case.written, Order, Operation) and (found := by_its_core(case)):
        return found
    for version in candidates(case, VERSIONS) if may_be_identity(case) else ():
        ruling = if_it_holds(case, version)
        if ruling and (ruling.holds or ruling.is_idle):
            return ruling
        weak = weak or ruling
        if case.bench.effort > _EFFORT:
            break
    return weak


def by_its_core(case: Case) -> Ruling | None:
    """What cannot be worked out may stand on both sides, around a step that holds."""
    core = narrowed(case, case.usual)
    if core is case.usual or has(core.written, Order, Operation) or is_hopeless(core.written):
        return None
    found = if_it_holds(case, core) if unknowns(core.written) else None
    return replace(found, attempt=None) if found and found.holds else None


def may_be_identity(case: Case) -> bool:
    """A range or a side condition is no claim, even if it happens to hold."""
    written = case.written
    unread = any(x.name in ("code", "words", "dots") for x in nodes_of(written, Operation))
    if unread and (is_opaque(written) or DOTS in nodes_of(written, Operation)):
        return False
    if written.operator in ("==", "~=") or not unknowns(written) or case.is_declared_claim:
        return True
    is_apart = unknowns(written.left).isdisjoint(unknowns(written.right))
    is_line = not has(written, tree.Pow, tree.Call, tree.Div, tree.Binder, tree.Statistic)
    is_simple = any(map(is_name, children(written))) or (is_line and len(unknowns(written)) == 1)
    is_range = is_apart and (len(case.link.marks) == 1 or is_simple)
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
    has_units = case.link.left.side.has_words or case.link.right.side.has_words
    if has_units and all(map(figure_of, children(version.written))):
        return None  # It is about the units.
    if figure.is_printed(version.link):
        found = figure.agrees(version)
        if found and (value := _value_that_stays(version)):
            return _ruled(version, Finding(Verdict.UNDECIDED, f"holds where {value}"))
        if (
            found
            and version.link.operator == "=="
            and any(r.equation.operator == "~=" for r in rewrites)
        ):
            found = Finding(Verdict.TESTED, "agrees with the approximate values given")
        if found and found.verdict == Verdict.PROVED and not footing.may_prove(case, version):
            found = Finding(Verdict.TESTED, "agrees as it was read, with the values given")
        return None if found is None else _ruled(version, found, "figure")
    if any(e.operator == "~=" for e in (version.link, *(r.equation for r in rewrites))):
        return None
    setting = case.holding(version)
    return None if setting is None else _agreed(case, version, setting)


def _value_that_stays(version: Version) -> str:
    """A value that was put in for a name which both sides keep, and so were not meant to use."""
    sides = [{*nodes_of(side, Symbol, tree.Indexed)} for side in children(version.written)]
    values = (r for r in version.rewrites if not (r.brings or r.parameters or r.source.row is None))
    return next((str(r.equation) for r in values if r.head in sides[0] & sides[1]), "")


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
    if (
        not setting.order
        and any(map(case.habits.is_matrix, unknowns(link)))
        and has(link, tree.Call, tree.Pow)
        and not has(link, Matrix)
    ):
        return needing("for numbers; not shown for matrices")
    if not setting.order and not has(link, Matrix) and footing.may_be_matrices(case, link):
        return needing("for numbers; not shown for matrices")
    if footing.may_round(case):
        return needing("if the brackets only group")
    is_complex = any(case.habits.is_a("complex", unknown) for unknown in unknowns(link))
    powers = (as_fraction(x.exponent) for x in nodes_of(link, tree.Pow) if unknowns(x.base))
    if is_complex and (
        any(power is None or power.denominator > 1 for power in powers)
        or calls(link, "Abs", "sqrt", "log", "re", "im", "conjugate", "arg")
        or link.operator != "=="
    ):
        return needing("for real numbers; not shown for complex ones")
    if (
        case.wording.may_be_other_arithmetic
        and len(unknowns(link)) > 1
        and not has(link, tree.Call, tree.Binder)
    ):
        return needing("in ordinary arithmetic")
    if value := _value_that_stays(version):
        return needing(f"where {value}")
    if (
        has(link, tree.Derivative)
        and not version.rewrites
        and unknowns(link)
        and tree.ZERO not in children(written)
        and case.bench.holds(Relation("==", link.left, tree.ZERO), setting)
    ):
        return None  # We do not know what depends on what.
    is_bound = link.operator != "=="
    is_by_chance = is_bound and has(link, tree.Statistic)
    if is_by_chance and case.bench.holds(replace(link, operator="=="), setting):
        return None  # We do not know what is random, so either sign would do.
    if unknowns(link) and not is_analytic(link) and (is_bound or has(link, tree.Call, tree.Pow)):
        samples = case.bench.samples(link, setting, _BOTH_SIGNS)
        is_general = any(getattr(fact, "name", "") == "constant" for fact in case.bench.conditions)
        wrong = (Outcome.FAILS, Outcome.LOPSIDED) if is_general else (Outcome.FAILS,)
        if failing := next((x for x in samples if x.outcome in wrong), None):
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
        has_lengths = any(x.function == "norm" for x in nodes_of(version.link, MatrixCall))
        are_known = (capitals or has_lengths) and all(
            habits.is_matrix(u) or habits.is_vector(u) for u in capitals
        )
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

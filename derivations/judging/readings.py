"""Settling what a claim means before it is tried: its subscripts, its `~=`, its `e` and its `i`."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from derivations.judging import kernel
from derivations.judging.conventions import other_conventions
from derivations.judging.doubts import (
    IF_FIXED,
    doubt_of_proof,
    doubt_of_refutation,
    doubted_facts,
    notes_on_letters,
    running_in_premise,
    without_premises,
)
from derivations.judging.kindred_names import doubt_of_names
from derivations.judging.proof_gate import all_proved
from derivations.judging.timing import last_in_time
from derivations.judging.trial import can_hold, trial
from derivations.judging.valueless import doubt_of_parts
from derivations.model.report import Finding, Verdict
from numeric.certified.enclosure import decide
from numeric.witnesses.confirmation import at_most
from numeric.witnesses.landmarks import relations_in
from symbolic.errors import InvalidInput
from symbolic.statements.assumptions import Assumptions, conjuncts
from symbolic.statements.declarations import with_declarations_assumed, with_whole_orders
from symbolic.statements.dependence import (
    as_functions,
    differentiated_name,
    is_limited,
)
from symbolic.statements.elaboration import linked
from symbolic.statements.implicit_sorts import (
    compared_by_size,
    has_other_sorts,
    said_to_be_variables,
    with_unit,
    without_idle_declarations,
)
from symbolic.tree import nodes as tree
from symbolic.tree.building import equal
from symbolic.tree.nodes import Expr, Relation, Symbol, all_of
from symbolic.tree.sort_nodes import IMAGINARY_UNIT
from symbolic.tree.traversal import free_symbols, substitute, walk

_E = tree.Constant("E")
_VARIABLE_READING_SECONDS = 0.3
_WORST_FIRST = [Verdict.REFUTED, Verdict.UNDECIDED, Verdict.TESTED, Verdict.PROVED]


def judge_plain(statement: Expr, assumptions: Assumptions, *, seconds: float) -> Finding:
    """The verdict, with no hints, on a formula in a process's parameters. Each is a number."""
    if letters := sorted(free_symbols(statement) & {"e", "i", "I"}):
        assumptions = assumptions.given(tree.Property("constant", tuple(map(Symbol, letters))))
    return last_in_time(findings(statement, assumptions, hints=False), statement, seconds)


def findings_as_written(
    statement: Expr, assumptions: Assumptions, *, hints: bool
) -> Iterator[Finding]:
    """The `findings`, less any verdict that hangs on what the author's notation leaves open."""
    others: list[tuple[str, Verdict]] | None = None
    for finding in findings(statement, assumptions, hints=hints):
        if finding.verdict not in (Verdict.PROVED, Verdict.REFUTED):
            yield finding
            continue
        outcome = "holds" if finding.verdict == Verdict.PROVED else "fails"
        why = doubt_of_names(*without_premises(statement, assumptions), outcome)
        if others is None:
            ways = other_conventions(statement, assumptions)
            others = [(words, _last(claim, given).verdict) for words, claim, given in ways]
        for words, verdict in others:
            if verdict != finding.verdict:
                why = why or f"it {outcome} as read, but may not if {words}; use plain text"
        if why:
            yield Finding(Verdict.UNDECIDED, why)
            return
        also = ", and it fails by the other conventions too" * (bool(others) and outcome == "fails")
        yield replace(finding, how=finding.how + also)


def findings(statement: Expr, assumptions: Assumptions, *, hints: bool) -> Iterator[Finding]:
    """Ever better findings. The last is the verdict."""
    statement, assumptions = with_declarations_assumed(statement, assumptions)
    statement = with_whole_orders(statement, assumptions.integers)
    statement, assumptions = linked(statement, assumptions)
    assumptions = without_idle_declarations(statement, assumptions)
    loose = (
        free_symbols(statement) - free_symbols(all_of(*assumptions.facts)) - assumptions.integers
    )
    if "e" in loose and _suggests_euler(statement):
        yield from _with_euler(statement, assumptions, hints=hints)
    elif has_other_sorts(statement, assumptions):
        yield from _over_other_sorts(statement, assumptions)
    elif any(
        is_limited(node, without_premises(statement, assumptions)[1], kernel.holds)
        for node in walk(statement)
        if isinstance(node, tree.Optimum)
        if node.kind in ("min", "max") or node.variable.name in assumptions.integers
    ):
        how = "an optimum is over an interval, whatever is assumed of its variable; give its range"
        yield Finding(Verdict.UNDECIDED, how)
    else:
        is_approximate = _is_approximate(statement)
        for finding in (_approximate if is_approximate else trial)(
            statement, assumptions, hints=hints
        ):
            is_refuted = finding.verdict == Verdict.REFUTED
            if (
                is_refuted
                and not is_approximate
                and (other := _with_constants(statement, assumptions))
            ):
                yield other
                return
            if why := _other_reading(finding, statement, assumptions):
                yield Finding(Verdict.UNDECIDED, why)
                return
            notes = "" if is_refuted else _notes(statement, assumptions, loose)
            yield replace(finding, how=finding.how + notes)


def _other_reading(finding: Finding, statement: Expr, assumptions: Assumptions) -> str | None:
    """Why the verdict may not be that of the claim as it was meant."""
    if finding.verdict not in (Verdict.PROVED, Verdict.REFUTED):
        return None
    if why := doubt_of_parts(statement, assumptions):
        return why
    if finding.verdict == Verdict.REFUTED:
        why = doubt_of_refutation(statement, assumptions)
        if not why and (k := running_in_premise(statement)):
            is_kept = _last(*without_premises(statement, assumptions)).verdict == Verdict.REFUTED
            return None if is_kept else f"it fails if the premise is for one {k}, and not every {k}"
        return why
    varied = as_functions(statement, assumptions)
    if varied and _last(*varied).verdict != Verdict.PROVED:
        everything = all_of(statement, *assumptions.facts)
        return IF_FIXED.format("holds", *differentiated_name(everything, assumptions.facts) or ())
    if doubted := dict(doubted_facts(assumptions, "holds")):
        others = tuple(fact for fact in assumptions.facts if fact not in doubted)
        if _last(statement, replace(assumptions, facts=others)).verdict != Verdict.PROVED:
            return next(iter(doubted.values()))
    return doubt_of_proof(statement, assumptions)


def _notes(statement: Expr, assumptions: Assumptions, loose: frozenset[str]) -> str:
    """On letters that may have been meant as the imaginary unit, or as a function."""
    is_unit = False
    if "i" in free_symbols(everything := all_of(statement, *assumptions.facts)):
        moduli = (node for node in walk(statement) if getattr(node, "function", "") == "Abs")
        used = free_symbols(all_of(*moduli, *assumptions.facts))
        is_unit = "i" in used - said_to_be_variables(assumptions) - _indices(everything)
    letters = ["I"] * ("I" in loose) + ["i"] * is_unit
    notes = [f", reading {letter} as a real variable" for letter in letters]
    if pair := differentiated_name(statement, assumptions.facts):
        notes.append(", with {} fixed as {} varies".format(*pair))
    return "".join(notes) + notes_on_letters(statement, assumptions)


def _over_other_sorts(statement: Expr, assumptions: Assumptions) -> Iterator[Finding]:
    from derivations.judging.sorted_trial import sorted_trial  # Real claims do without it.

    for finding in sorted_trial(statement, assumptions):
        why = _other_reading(finding, statement, assumptions)
        notes = notes_on_letters(statement, assumptions) * (finding.verdict == Verdict.PROVED)
        yield Finding(Verdict.UNDECIDED, why) if why else replace(finding, how=finding.how + notes)


def _with_constants(statement: Expr, assumptions: Assumptions) -> Finding | None:
    """For a claim that fails if e, i and j are real variables. None if that settles it."""
    everything = all_of(statement, *assumptions.facts)
    if not (letters := free_symbols(everything) & {"e", "i", "j"}):
        return None
    letters -= said_to_be_variables(assumptions)
    if "e" in letters and _suggests_euler(everything):
        *_, finding = _with_euler(statement, assumptions, hints=False)
        return finding
    units = letters - {"e"} - _indices(everything) - {u.name for u in compared_by_size(everything)}
    if not units:
        return None
    unit = min(units)
    finding = _last(*with_unit(statement, assumptions, unit, IMAGINARY_UNIT))
    if finding.verdict == Verdict.PROVED:
        conditions = (*finding.conditions, equal(Symbol(unit), IMAGINARY_UNIT))
        how = f"{finding.how}, reading {unit} as the imaginary unit"
        return replace(finding, how=how, conditions=conditions)
    powers = (
        n for n in walk(everything) if getattr(n, "function", "") == "exp" or _is_power_of_e(n)
    )
    is_phase = unit in free_symbols(all_of(*powers))
    if finding.verdict == Verdict.REFUTED or (unit == "j" and not is_phase):
        return None
    why = f"it fails if {unit} is a real variable, but may hold if {unit} is the imaginary unit"
    return Finding(Verdict.UNDECIDED, f"{why}; for a variable, assume something of {unit}")


def with_e_settled(subject: Expr, assumptions: Assumptions) -> tuple[Expr, Assumptions]:
    """For a solver, all of whose lines must read e in one way."""
    if (
        "e"
        not in free_symbols(subject)
        - free_symbols(all_of(*assumptions.facts))
        - assumptions.integers
    ):
        return subject, assumptions
    if _suggests_euler(subject):
        return substitute(subject, {"e": _E}), assumptions
    return subject, assumptions.given(tree.Property("constant", (Symbol("e"),)))


def _last(statement: Expr, assumptions: Assumptions) -> Finding:
    return [*findings(statement, assumptions, hints=False)][-1]


def _is_approximate(statement: Expr) -> bool:
    return any(relation.operator == "~=" for relation in relations_in(statement))


def _suggests_euler(statement: Expr) -> bool:
    return free_symbols(statement) == {"e"} or any(
        _is_transcendental(node) or _is_power_of_e(node) for node in walk(statement)
    )


def _is_power_of_e(node: Expr) -> bool:
    return isinstance(node, tree.Pow) and node.base in (_E, Symbol("e"))


def _is_transcendental(node: Expr) -> bool:
    return (
        isinstance(node, tree.Limit | tree.Integral)
        or node == tree.INFINITY
        or (isinstance(node, tree.Call) and node.function in ("exp", "log", "factorial"))
        or (isinstance(node, tree.Pow) and bool(free_symbols(node.exponent)))
    )


def _with_euler(statement: Expr, assumptions: Assumptions, *, hints: bool) -> Iterator[Finding]:
    """Euler's number is one value of the variable, so what fails for it fails both ways."""
    is_plain = not _is_approximate(statement) and not has_other_sorts(statement, assumptions)
    if is_plain and not any(map(_is_transcendental, walk(statement))):
        with at_most(_VARIABLE_READING_SECONDS):
            *_, general = trial(statement, assumptions, hints=False)
            if general.verdict == Verdict.PROVED:
                yield replace(general, how=f"{general.how}, whatever e stands for")
                return
    for finding in findings(*with_unit(statement, assumptions, "e", _E), hints=hints):
        if finding.verdict == Verdict.REFUTED and finding.printed is None:
            yield replace(finding, witness={**(finding.witness or {}), "e": "E"})
        else:
            how = f"{finding.how}, reading e as Euler's number"
            yield replace(
                finding, how=how, conditions=(*finding.conditions, equal(Symbol("e"), _E))
            )


def _indices(statement: Expr) -> frozenset[str]:
    places: list[Expr] = []
    for node in walk(statement):
        if isinstance(node, tree.Indexed):
            places += node.indices
        elif isinstance(node, tree.Sum | tree.Product):
            places += [node.lower, node.upper]
    return free_symbols(tree.Add(tuple(places)))


def _approximate(statement: Expr, assumptions: Assumptions, *, hints: bool) -> Iterator[Finding]:
    yield _approximations(statement, assumptions)


def _approximations(statement: Expr, assumptions: Assumptions) -> Finding:
    """A chain such as a = b ~= 0.75 is as good as its worst link."""
    links = list(conjuncts(statement))
    if len(links) > 1:
        parts = [_last(link, assumptions) for link in links]
        worst = min(parts, key=lambda part: _WORST_FIRST.index(part.verdict))
        return all_proved(parts, "; ".join(dict.fromkeys(part.how for part in parts))) or worst
    if not isinstance(statement, Relation):
        return Finding(Verdict.UNDECIDED, "~= can be judged alone or in a chain, but not in logic")
    from derivations.judging.evaluation import judge_printed
    from numeric.digits.printed import figure_of

    known = _given_values(assumptions)
    for side, printed in [(statement.left, statement.right), (statement.right, statement.left)]:
        closed = substitute(side, known)
        if figure_of(printed) and not free_symbols(closed) and _holds_at(assumptions, known):
            with suppress(InvalidInput):
                return judge_printed(closed, printed, approximate=True)
    exact = _last(equal(statement.left, statement.right), assumptions)
    if exact.verdict == Verdict.PROVED:
        return replace(exact, how=f"the sides are exactly equal: {exact.how}")
    why = "~= says how close only when one side is a printed number and the other has a value"
    return Finding(Verdict.UNDECIDED, why)


def _given_values(assumptions: Assumptions) -> dict[str, Expr]:
    """What facts such as n = 50 fix."""
    known: dict[str, Expr] = {}
    for fact in assumptions.facts * 2:
        if isinstance(fact, Relation) and fact.operator == "==" and isinstance(fact.left, Symbol):
            value = substitute(fact.right, known)
            if not free_symbols(value):
                known.setdefault(fact.left.name, value)
    return known


def _holds_at(assumptions: Assumptions, known: dict[str, Expr]) -> bool:
    if any(decide(substitute(fact, known)) is False for fact in assumptions.facts):
        return False
    return not assumptions.facts or can_hold(assumptions)

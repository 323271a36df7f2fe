"""Checking a whole derivation: its steps in parallel, then one report."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace
from functools import partial
from itertools import groupby
from typing import Any

from derivations.authoring.claim import Claim
from derivations.authoring.derivation import Derivation, NamedValue, Premise
from derivations.authoring.examining import digits_of, examine
from derivations.authoring.lemmas import lemmas_for, retried
from derivations.authoring.misspellings import likely_slips
from derivations.authoring.parameter_values import as_number, at_odds, inputs_of
from derivations.authoring.parameters import settled_parameters
from derivations.authoring.steps import Comparison, Parameters, Solution, Step
from derivations.judging.judge import settled
from derivations.judging.proof_gate import all_proved
from derivations.model.blocks import Block, Paragraph
from derivations.model.lists import joined
from derivations.model.options import Options
from derivations.model.report import Finding, Report, Value, Verdict
from derivations.solving.questions import sorted_names
from derivations.workers.pool import Stopped, run_limited
from numeric.certified.enclosure import decide
from symbolic.errors import InvalidInput, Unsupported
from symbolic.tree.nodes import Expr, Integral, Property, Relation
from symbolic.tree.traversal import free_symbols, substitute

MOVES_MODULE = "derivations.authoring.carrying_out"
STEP_SECONDS = 10
RETRY_SECONDS = 2
VALUE_SECONDS = 600
"""Thousands of digits take their time, so values are not held to a claim's limit."""

_WEAKEST_FIRST = [
    Verdict.REFUTED,
    Verdict.UNDECIDED,
    Verdict.SKIPPED,
    Verdict.TESTED,
    Verdict.PROVED,
]


def review(derivation: Derivation, target: str, options: Options) -> Report:
    parameters = settled_parameters(derivation, options.changes)
    findings = _claim_findings(derivation, parameters, options.timeout or STEP_SECONDS)
    values, unevaluated = _values(derivation, parameters, options)
    formulas = dict(_results(derivation, findings))
    return Report(
        target,
        (*findings.values(), *unevaluated),
        values,
        title=derivation.title,
        parameters=parameters,
        symbols=dict(derivation.latex),
        blocks=(*_blocks(derivation, parameters, findings), *unevaluated),
        sources=(derivation.place.path,),
        formulas=formulas,
        own_symbols={
            name: sorted_names(formula, derivation.results[name][1]) | derivation.own_symbols
            for name, formula in formulas.items()
        },
    )


def figures_of(derivation: Derivation, target: str, options: Options) -> Report:
    """A report with the figures alone, which do not wait for any verdict."""
    parameters = settled_parameters(derivation, options.changes)
    figures = tuple(item(parameters) for item in derivation.page if callable(item))
    return Report(target, (), {}, symbols=dict(derivation.latex), blocks=figures)


def _results(derivation: Derivation, findings: Mapping[str, Finding]) -> Iterator[tuple[str, Expr]]:
    """One whose claim has no derived result is left out. That claim is undecided."""
    for name, (source, _) in derivation.results.items():
        if isinstance(source, Expr):
            yield name, source
        elif (
            found := findings[source.id]
        ).verdict != Verdict.UNDECIDED and found.result is not None:
            yield name, found.result


def _blocks(
    derivation: Derivation, parameters: Mapping[str, Expr], findings: Mapping[str, Finding]
) -> Iterator[Block]:
    for _, run in groupby(derivation.page, type):
        items = list(run)
        if premises := [item.condition for item in items if isinstance(item, Premise)]:
            yield _assumed(premises)
        for item in items:
            if isinstance(item, Claim):
                yield findings[item.id]
            elif not isinstance(item, Premise):
                yield item(parameters) if callable(item) else item


def _assumed(premises: list[Expr]) -> Paragraph:
    """The reader must see what the verdicts rest on."""
    wholes = [p for p in premises if isinstance(p, Property) and p.name == "integer"]
    conditions = [premise for premise in premises if premise not in wholes]
    names = [name for whole in wholes for name in whole.arguments]
    words = ["Assume ", *joined(conditions), ". "] if conditions else []
    if names:
        kind = " be whole numbers." if len(names) > 1 else " be a whole number."
        words += ["Let ", *joined(names), kind]
    return Paragraph(tuple(word for word in words if isinstance(word, str | Expr)))


def _claim_findings(
    derivation: Derivation, parameters: Mapping[str, Expr], seconds: float
) -> dict[str, Finding]:
    changed = {
        name
        for name, parameter in derivation.parameters.items()
        if parameters[name] != parameter.default
        and not decide(Relation("==", parameters[name], parameter.default))
    }
    tasks: dict[int, Callable[[], list[Finding]]] = {}
    results: dict[int, Any] = {}
    modules = []
    for step in (step for claim in derivation.claims.values() for step in claim.steps):
        is_printed = changed and step.parameters is Parameters.DEFAULT
        if is_printed and (other := changed & inputs_of(step.meant, step.assumptions, parameters)):
            why = f"printed for another value of {', '.join(sorted(other))}"
            results[id(step)] = [Finding(Verdict.SKIPPED, why, step.written)]
        else:
            tasks[id(step)] = partial(examine, step, _known(step, parameters), seconds)
            modules.append(MOVES_MODULE if isinstance(step, Solution) else "")
    results.update(zip(tasks, run_limited(list(tasks.values()), seconds, modules), strict=True))
    results.update(_second_tries(derivation, results, seconds))

    heirs = _heirs(derivation.claims.values())
    findings = {}
    for claim in derivation.claims.values():
        rows = _chained(
            claim.steps, [list(_rows(s, results[id(s)], derivation.names)) for s in claim.steps]
        )
        if not changed:  # With the author's own values, a step that does not apply is a mistake.
            rows = [replace(r, verdict=Verdict.UNDECIDED) if _is_skipped(r) else r for r in rows]
        findings[claim.id] = _summed_up(claim, rows, heirs)
    return findings


def _second_tries(
    derivation: Derivation, results: Mapping[int, list[Finding] | Stopped], seconds: float
) -> dict[int, list[Finding]]:
    earlier: list[tuple[Step, Finding]] = []
    tasks = {}
    for step in (step for claim in derivation.claims.values() for step in claim.steps):
        row = _findings(step, results[id(step)])[0]
        if row.verdict == Verdict.TESTED and (lemmas := lemmas_for(step, earlier)):
            tasks[id(step)] = partial(retried, step, row, lemmas, min(seconds, RETRY_SECONDS))
        earlier.append((step, row))
    outcomes = zip(tasks, run_limited(list(tasks.values()), seconds), strict=True)
    return {key: rows for key, rows in outcomes if not isinstance(rows, Stopped)}


def _findings(step: Step, result: list[Finding] | Stopped) -> list[Finding]:
    if isinstance(result, Stopped) and isinstance(step, Solution):
        return [Finding(Verdict.UNDECIDED, result.reason, step.written)]
    if isinstance(result, Stopped):
        return [replace(settled(result, step.posed[0]), statement=step.written)]
    return result


def _is_skipped(row: Finding) -> bool:
    return row.verdict == Verdict.SKIPPED


def _known(step: Step, parameters: Mapping[str, Expr]) -> dict[str, Expr]:
    if step.parameters is Parameters.ANY:
        return {}
    known = {**parameters, **{k: substitute(v, parameters) for k, v in step.at.items()}}
    if isinstance(step, Comparison):
        known.pop(step.variable.name, None)
    return known


def _rows(step: Step, result: list[Finding] | Stopped, names: frozenset[str]) -> Iterator[Finding]:
    for row in _findings(step, result):
        if row.verdict in (Verdict.REFUTED, Verdict.UNDECIDED):
            undeclared = free_symbols(step.meant) - step.declared - step.at.keys()
            slips = likely_slips(undeclared, step.declared, names)
            row = replace(row, how="; ".join([row.how, *slips]))
        if not isinstance(step, Solution):
            row = replace(row, place=step.place, reason=step.reason)
        yield replace(row, claim=str(row.statement), place=row.place or step.place, at=step.at)


def _chained(steps: list[Step], rows: list[list[Finding]]) -> list[Finding]:
    """A step after derived lines is judged from their start, and shown from their end."""
    for before, step, earlier, own in zip(steps, steps[1:], rows, rows[1:], strict=False):
        match [row.statement for row in (*earlier[-1:], *own[:1])]:
            case [Relation("==", _, end), Relation(_, start, _) as link] if (
                isinstance(before, Solution)
                and (start, end) == (before.written, earlier[-1].result)
                and step.parameters is Parameters.ANY
                and own[0].verdict == Verdict.PROVED
            ):
                shown = replace(link, left=end)
                own[0] = replace(own[0], statement=shown, claim=str(shown))
    return [row for own in rows for row in own]


def _summed_up(claim: Claim, rows: list[Finding], heirs: Mapping[str, list[str]]) -> Finding:
    empty = Finding(Verdict.UNDECIDED, "it has no steps")
    weakest = min(rows, key=lambda row: _WEAKEST_FIRST.index(row.verdict), default=empty)
    weakest = all_proved(rows, _methods(rows)) or weakest
    refuted = weakest.verdict == Verdict.REFUTED
    at_fault = refuted or weakest.verdict == Verdict.UNDECIDED
    return replace(
        weakest,
        id=claim.id,
        claim="".join(map(str, claim.text)) or "; ".join(row.claim for row in rows),
        text=claim.text,
        statement=None,
        reason="",
        at={},
        place=weakest.place if at_fault and rows else claim.place,
        assumptions=claim.assume,
        conditions=tuple(dict.fromkeys(c for row in rows for c in row.conditions)),
        steps=tuple(replace(row, id=f"{claim.id}.{k}") for k, row in enumerate(rows, 1)),
        erratum=claim.erratum,
        cited=claim.cited,
        result=next((row.result for row in reversed(rows) if row.result is not None), None),
        inherited_by=tuple(heirs[claim.id]) if refuted else (),
    )


def _methods(rows: list[Finding]) -> str:
    """Each method once. A comma inside brackets does not part two methods."""
    methods = (method for row in rows for method in re.split(r"[,;] (?![^(]*\))", row.how))
    listed = dict.fromkeys(methods)
    within = {part for method in listed if " and " in method for part in method.split(" and ")}
    return ", ".join(method for method in listed if method not in within)


def _heirs(claims: Iterable[Claim]) -> dict[str, list[str]]:
    """For each claim, those that use it, directly or through others."""
    heirs: dict[str, list[str]] = {}
    ancestors: dict[str, set[str]] = {}
    for claim in claims:
        heirs[claim.id] = []
        ancestors[claim.id] = set(claim.uses).union(*(ancestors[used] for used in claim.uses))
        for ancestor in ancestors[claim.id]:
            heirs[ancestor].append(claim.id)
    return heirs


def closed_values(derivation: Derivation, parameters: Mapping[str, Expr]) -> dict[str, Expr]:
    return {name: _closed(value, parameters) for name, value in derivation.values.items()}


def _closed(value: NamedValue, parameters: Mapping[str, Expr]) -> Expr:
    if (broken := at_odds(value.assumptions, parameters)) is not None:
        raise InvalidInput(f"its formula was derived for {broken}, which these values do not meet")
    return as_number(value.meant, value.assumptions, parameters)


def _values(
    derivation: Derivation, parameters: Mapping[str, Expr], options: Options
) -> tuple[dict[str, Value], list[Finding]]:
    """The values that could be worked out, and a finding for each of the others."""
    tasks = [partial(_value, *item, parameters, options) for item in derivation.values.items()]
    values, unevaluated = {}, []
    for name, result in zip(derivation.values, run_limited(tasks, VALUE_SECONDS), strict=True):
        declared = derivation.values[name]
        if isinstance(result, Value):
            values[name] = replace(result, about=declared.about)
        else:
            failure = Finding(Verdict.UNDECIDED, result.reason, claim=f"The value of {name}.")
            unevaluated.append(replace(failure, id=f"value-{name}", place=declared.place))
    return values, unevaluated


def _value(
    name: str, value: NamedValue, parameters: Mapping[str, Expr], options: Options
) -> Value | Stopped:
    try:
        number, _ = digits_of(closed := _closed(value, parameters), options.digits, options.engine)
    except (InvalidInput, Unsupported) as error:
        return Stopped(str(error))
    if not number.certified or not isinstance(closed, Integral):
        return Value(name, number.text, number.certified)
    from derivations.judging.second_opinion import digits_by_mpmath

    return Value(name, number.text, by_mpmath=digits_by_mpmath(closed, options.digits))

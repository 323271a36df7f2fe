"""Checking a whole derivation: its steps in parallel, then one report."""

import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from functools import partial
from typing import Any

from derivations.authoring.claim import Claim
from derivations.authoring.derivation import Derivation
from derivations.authoring.examining import digits_of, examine
from derivations.authoring.parameters import exact, settled_parameters
from derivations.authoring.steps import Comparison, Parameters, Step
from derivations.blocks import Block
from derivations.options import Options
from derivations.proving.judge import settled
from derivations.proving.workers import Stopped, run_limited
from derivations.report import Finding, Report, Value, Verdict
from numeric.enclosure import decide
from symbolic.errors import InvalidInput, Unsupported
from symbolic.notation.traversal import free_symbols, substitute
from symbolic.notation.tree import Expr, Relation

STEP_SECONDS = 10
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
    blocks: list[Block] = [
        findings[item.id]
        if isinstance(item, Claim)
        else item(parameters)
        if callable(item)
        else item
        for item in derivation.page
    ]
    return Report(
        target,
        (*findings.values(), *unevaluated),
        values,
        title=derivation.title,
        parameters=parameters,
        symbols=dict(derivation.latex),
        blocks=(*blocks, *unevaluated),
        sources=(derivation.place.path,),
    )


def _claim_findings(
    derivation: Derivation, parameters: Mapping[str, Expr], seconds: float
) -> dict[str, Finding]:
    changed = {
        name
        for name, parameter in derivation.parameters.items()
        if not decide(Relation("==", parameters[name], parameter.default))
    }
    tasks: dict[int, Callable[[], list[Finding]]] = {}
    results: dict[int, Any] = {}
    for step in (step for claim in derivation.claims.values() for step in claim.steps):
        if step.parameters is Parameters.DEFAULT and (other := changed & free_symbols(step.meant)):
            why = f"printed for another value of {', '.join(sorted(other))}"
            results[id(step)] = [Finding(Verdict.SKIPPED, why, step.written)]
        else:
            tasks[id(step)] = partial(examine, step, _known(step, parameters), seconds)
    results.update(zip(tasks, run_limited(list(tasks.values()), seconds), strict=True))

    heirs = _heirs(derivation.claims.values())
    return {
        claim.id: _summed_up(
            claim, [row for step in claim.steps for row in _rows(step, results[id(step)])], heirs
        )
        for claim in derivation.claims.values()
    }


def _known(step: Step, parameters: Mapping[str, Expr]) -> dict[str, Expr]:
    if step.parameters is Parameters.ANY:
        return {}
    known = {**parameters, **step.at}
    if isinstance(step, Comparison):
        known.pop(step.variable.name, None)
    return known


def _rows(step: Step, result: list[Finding] | Stopped) -> list[Finding]:
    if isinstance(result, Stopped):
        result = [replace(settled(result, step.meant), statement=step.written)]
    return [
        replace(row, claim=str(row.statement), place=step.place, reason=step.reason, at=step.at)
        for row in result
    ]


def _summed_up(claim: Claim, rows: list[Finding], heirs: Mapping[str, list[str]]) -> Finding:
    empty = Finding(Verdict.UNDECIDED, "it has no steps")
    weakest = min(rows, key=lambda row: _WEAKEST_FIRST.index(row.verdict), default=empty)
    if weakest.verdict == Verdict.PROVED:
        weakest = Finding(Verdict.PROVED, _methods(rows))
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
        inherited_by=tuple(heirs[claim.id]) if refuted else (),
    )


def _methods(rows: list[Finding]) -> str:
    """Each method once. A comma inside brackets does not part two methods."""
    methods = (method for row in rows for method in re.split(r"[,;] (?![^(]*\))", row.how))
    return ", ".join(dict.fromkeys(methods))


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
    known = exact(parameters)
    return {name: substitute(value.meant, known) for name, value in derivation.values.items()}


def _values(
    derivation: Derivation, parameters: Mapping[str, Expr], options: Options
) -> tuple[dict[str, Value], list[Finding]]:
    """The values that could be worked out, and a finding for each of the others."""
    closed = closed_values(derivation, parameters)
    tasks = [partial(_value, name, quantity, options) for name, quantity in closed.items()]
    values, unevaluated = {}, []
    for name, result in zip(closed, run_limited(tasks, VALUE_SECONDS), strict=True):
        declared = derivation.values[name]
        if isinstance(result, Value):
            values[name] = replace(result, about=declared.about)
        else:
            failure = Finding(Verdict.UNDECIDED, result.reason, claim=f"The value of {name}.")
            unevaluated.append(replace(failure, id=f"value-{name}", place=declared.place))
    return values, unevaluated


def _value(name: str, quantity: Expr, options: Options) -> Value | Stopped:
    try:
        number, _ = digits_of(quantity, options.digits, options.engine)
    except (InvalidInput, Unsupported) as error:
        return Stopped(str(error))
    return Value(name, number.text, number.certified)

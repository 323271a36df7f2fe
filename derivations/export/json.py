"""Reports as JSON data. Numbers are strings, so that no digit is lost."""

from collections.abc import Iterable
from typing import Any

from derivations.model.report import Finding, Fix, Report
from symbolic.notation.text.printer import fraction_text


def reports_data(reports: Iterable[Report]) -> dict[str, Any]:
    return {"reports": [_report_data(report) for report in reports]}


def _report_data(report: Report) -> dict[str, Any]:
    return {
        "target": report.target,
        "title": report.title,
        "findings": [finding_data(finding) for finding in report.findings],
        "values": {name: value.decimal for name, value in report.values.items()},
        "uncertified": [name for name, value in report.values.items() if not value.certified],
        "by_mpmath": {n: value.by_mpmath for n, value in report.values.items() if value.by_mpmath},
        "results": {name: str(formula) for name, formula in report.formulas.items()},
        "parameters": {name: str(value) for name, value in report.parameters.items()},
    }


def _fix_data(fix: Fix) -> dict[str, Any]:
    return {"old": fix.old, "new": fix.new, "line": fix.place.line, "column": fix.place.column}


def witness_texts(finding: Finding) -> dict[str, str] | None:
    if finding.witness is None:
        return None
    return {
        name: value if isinstance(value, str) else fraction_text(value)
        for name, value in finding.witness.items()
    }


def finding_data(finding: Finding) -> dict[str, Any]:
    def text(value: object) -> str | None:
        return None if value is None else str(value)

    place = finding.place
    return {
        "id": finding.id,
        "file": place and place.path,
        "cell": place and place.cell,
        "line": place and place.line,
        "column": place and place.column,
        "claim": finding.claim,
        "statement": text(finding.statement),
        "verdict": finding.verdict.value,
        "erratum": finding.erratum,
        "cited": finding.cited,
        "display": finding.display,
        "how": finding.how,
        "reason": finding.reason,
        "witness": witness_texts(finding),
        "sides": finding.sides,
        "assumptions": [str(fact) for fact in finding.assumptions],
        "conditions": [str(fact) for fact in finding.conditions],
        "suggestion": text(finding.suggestion),
        "missing": text(finding.missing),
        "printed": finding.printed,
        "actual": finding.actual,
        "rule": finding.rule or None,
        "doubt": finding.doubt,
        "fix": finding.fix and _fix_data(finding.fix),
        "part": finding.quote and finding.quote.part,
        "needs_check": finding.needs_check,
        "inherited_by": list(finding.inherited_by),
        "steps": [finding_data(step) for step in finding.steps],
    }

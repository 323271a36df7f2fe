"""A finding's evidence in plain words, for the terminal, CI annotations and test failures."""

from collections.abc import Iterator

from derivations.export.json import witness_texts
from derivations.model.report import Finding, Verdict


def evidence(finding: Finding) -> Iterator[tuple[str, str]]:
    """Pairs of a label and a text."""
    is_alarm = finding.verdict == Verdict.REFUTED or finding.doubt
    yield "why" if is_alarm else "how", finding.doubt or finding.how
    if witness := witness_texts(finding):
        yield "at", ", ".join(f"{name} = {value}" for name, value in witness.items())
    if finding.sides and finding.printed is None:
        yield "sides", f"left {finding.sides[0]}, right {finding.sides[1]}"
    if finding.conditions:
        yield "provided", ", ".join(map(str, finding.conditions))
    if finding.suggestion is not None:
        yield "try", str(finding.suggestion)
    if fix := finding.fix:
        yield "fix", f"write {fix.new} for {fix.old}"
    if finding.missing is not None:
        yield "holds if", str(finding.missing)

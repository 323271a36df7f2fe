"""A finding's evidence in plain words, for the terminal, CI annotations and test failures."""

import re
from collections.abc import Iterator
from contextlib import suppress

from derivations.export.json import witness_texts
from derivations.model.report import Finding, Verdict
from symbolic.errors import InvalidInput, Unsupported
from symbolic.functions.names import GREEK
from symbolic.notation.latex_out.spelling import name_latex
from symbolic.notation.latex_out.typesetting import to_latex
from symbolic.tree.nodes import Expr

_NAME = re.compile(r"(?<![\\\w])[A-Za-z][A-Za-z0-9]*(?:_[A-Za-z0-9]+)*(?![\w{])")
_SPELLED_OUT = frozenset(GREEK.values()) - {"gamma", "zeta"}


def evidence(finding: Finding) -> Iterator[tuple[str, str]]:
    """Pairs of a label and a text. For a write-up, formulas are in the author's LaTeX."""
    is_alarm = finding.verdict == Verdict.REFUTED or finding.doubt
    yield "why" if is_alarm else "how", _respelled(finding, cause_of(finding))
    if finding.quote and finding.assumptions:
        source = f" ({finding.reason.removeprefix('by ')})" * bool(finding.reason)
        yield "given", _written(finding, *finding.assumptions) + source
    if witness := witness_texts(finding):
        yield "at", ", ".join(f"{_respelled(finding, x, True)} = {y}" for x, y in witness.items())
    if finding.sides and finding.printed is None:
        yield "sides", f"left {finding.sides[0]}, right {finding.sides[1]}"
    if finding.conditions:
        yield "provided", _written(finding, *finding.conditions)
    if fix := finding.fix:
        yield "perhaps" if finding.doubt else "write", " ".join(fix.new.split())
        yield "in place of", " ".join(fix.old.split())
    elif finding.suggestion is not None:
        yield "try", _written(finding, finding.suggestion)
    if finding.missing is not None:
        yield "holds if", _written(finding, finding.missing)


def claim_as_written(finding: Finding) -> str:
    return (finding.quote.text if finding.quote else "") or finding.claim


def cause_of(finding: Finding) -> str:
    """What was perhaps meant is shown apart, as a fix or a suggestion."""
    cause = finding.doubt or finding.how
    return cause.replace(f"; perhaps {finding.suggestion} was meant", "")


def _written(finding: Finding, *formulas: Expr) -> str:
    if finding.quote:
        with suppress(InvalidInput, Unsupported):
            return ", ".join(to_latex(formula, finding.quote.letters) for formula in formulas)
    return ", ".join(map(str, formulas))


def _respelled(finding: Finding, text: str, is_name: bool = False) -> str:
    """Our own names for the author's letters, such as theta_hat, as the author has them."""
    if finding.quote is None or finding.how.startswith("not read"):
        return text
    letters = finding.quote.letters

    def spelled(found: re.Match[str]) -> str:
        name = found[0]
        is_ours = "_" in name or name in _SPELLED_OUT or (name in letters and is_name)
        return letters.get(name) or name_latex(name, letters) if is_ours else name

    return _NAME.sub(spelled, text)


def spoken(name: str) -> str:
    """The findings of a write-up are named after their lines."""
    place = re.fullmatch(r"((?:cell-\d+-)?line-\d+)(?:-\d+)?", name)
    return place[1].replace("-", " ") if place else name

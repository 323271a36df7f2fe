"""A finding as a part of a document: its rows, its standing and its evidence."""

import re
from dataclasses import replace
from decimal import Decimal
from fractions import Fraction
from itertools import groupby, pairwise

from derivations.export.article_parts import (
    Claim,
    Display,
    Inline,
    Link,
    Prose,
    Row,
    Styled,
    Words,
)
from derivations.export.evidence import spoken
from derivations.model.formulas import read
from derivations.model.lists import joined
from derivations.model.report import Finding, Verdict
from symbolic.errors import InvalidInput
from symbolic.functions.names import GREEK
from symbolic.notation.text.parser import parse_text
from symbolic.tree.nodes import Constant, Expr, Logic, Piecewise, Relation, Symbol, all_of, as_expr

CORRECTED = "-corrected"

_EULER = Relation("==", Symbol("e"), Constant("E"))
"""It would be set as e = e, and the evidence says it in words."""
_MAX_QUOTED_WORDS = 40
_SIGN = re.compile(r"[-+|~<>]|[=!<>~]=")
_SYNTAX = re.compile(r"[*<>\[_]|[=!~]=|\w\(")
"""What shows that some text is in the plain syntax of formulas."""
_WARNINGS = {
    Verdict.REFUTED: "refuted",
    Verdict.UNDECIDED: "undecided",
    Verdict.SKIPPED: "not checked",
}


def claim_of(finding: Finding, heading: str = "") -> Claim:
    conditions = [condition for condition in finding.conditions if condition != _EULER]
    proviso = ("Provided that ", *joined(conditions), ". ") if conditions else ()
    body = body_of(finding, _standing(finding, heading))
    return Claim(finding.id, finding.verdict, body, proviso, evidence_of(finding))


def body_of(finding: Finding, lead: Words) -> tuple[Prose | Display, ...]:
    """The claim's words and assumptions, then a display for each set of fixed values."""
    steps = [step for step in leaves(finding) if step is not finding or step.statement is not None]
    if finding.statement is not None and all(step.verdict != finding.verdict for step in steps):
        steps.append(finding)
    if finding.text or not steps:
        lead += sentence(finding.text or (finding.claim or finding.id,))
    if finding.assumptions:
        lead += ("Assume ", *joined(finding.assumptions), ". ")
    body: list[Prose | Display] = []
    for at, run in groupby(steps, lambda step: dict(step.at)):
        if at:
            lead += ("For ", *joined(Relation("==", Symbol(k), v) for k, v in at.items()), ":")
        elif body:
            lead = ("Apart from those values:",)
        body += [Prose(lead)] if lead else []
        body.append(Display(_rows(list(run))))
        lead = ()
    return tuple(body) or (Prose(lead),)


def leaves(finding: Finding) -> list[Finding]:
    return [leaf for step in finding.steps for leaf in leaves(step)] or [finding]


def _standing(finding: Finding, heading: str) -> Words:
    """What a reader must know before reading the claim."""
    if finding.erratum and finding.verdict == Verdict.REFUTED:
        where = ("In the source: ", *sentence(prose(finding.cited))) if finding.cited else ()
        return (Styled(finding.verdict, "Erratum (false as printed)."), " ", *where)
    if finding.id.endswith(CORRECTED):
        heading = "Correction"
    if warning := _WARNINGS.get(finding.verdict):
        title = f"{heading} ({warning})." if heading else f"{warning.capitalize()}."
        return (Styled(finding.verdict, title), " ")
    return (Styled("bold", f"{heading}."), " ") if heading else ()


def _rows(steps: list[Finding]) -> tuple[Row, ...]:
    """Proved bounds share a row, and proved cases for the value of one quantity share a brace."""
    if _are_bounds(steps):
        whole = all_of(*(step.statement for step in steps if step.statement is not None))
        return (_as_one(steps, whole),)
    rows: list[Row] = []
    for quantity, group in groupby(steps, _quantity_in_case):
        run = list(group)
        if quantity is None or len(run) == 1:
            rows += map(row_of, run)
            continue
        cases = [_as_case(step.statement) for step in run]
        branches = [
            (then.right, when)
            for when, then in cases
            if when is not None and isinstance(then, Relation)
        ]
        whole = Relation("==", quantity[0], Piecewise(tuple(branches)))
        rows.append(_as_one(run, whole))
    return tuple(rows)


def _as_one(steps: list[Finding], statement: Expr) -> Row:
    how = "; ".join(dict.fromkeys(step.how for step in steps))
    return row_of(replace(steps[0], statement=statement, how=how))


def _are_bounds(steps: list[Finding]) -> bool:
    """Whether the author wrote these as one statement such as 0 <= L <= n, and it is proved."""
    match [step.statement for step in steps]:
        case [Relation("<" | "<=", _, middle), Relation("<" | "<=", same, _)] if middle == same:
            ways = {(step.verdict, step.place, step.reason) for step in steps}
            return len(ways) == 1 and steps[0].verdict == Verdict.PROVED
    return False


def _as_case(statement: Expr | None) -> tuple[Expr | None, Expr | None]:
    if isinstance(statement, Logic) and statement.operator == "implies":
        return statement.operands[0], replace(statement.operands[1], brackets="")
    return None, statement


def _quantity_in_case(step: Finding) -> tuple[Expr, str] | None:
    when, then = _as_case(step.statement)
    if when is None or step.verdict != Verdict.PROVED or not isinstance(then, Relation):
        return None
    return (then.left, step.reason) if then.operator == "==" else None


def row_of(step: Finding) -> Row:
    when, statement = _as_case(step.statement)
    standing: Words = (Styled(step.verdict, step.verdict),)
    if step.verdict == Verdict.REFUTED and step.actual:
        standing += (": it is ", true_value(step))
    phrases = [
        step.text or (step.claim,) if statement is None else (),
        () if when is None else ("if ", replace(when, brackets="")),
        prose(step.reason),
        () if step.verdict == Verdict.PROVED else standing,
    ]
    note = joined(filter(None, phrases), comma="; ", last="; ")
    return Row(statement, step.verdict, note, evidence_of(step), when)


def evidence_of(finding: Finding) -> Words:
    words = sentence(with_maths(_capitalised(finding.how))) if finding.how else ()
    point = joined(_equation(name, value) for name, value in (finding.witness or {}).items())
    if finding.sides and finding.printed is None:
        left, right = map(formula, finding.sides)
        words += ("At ", *point, ", the") if point else ("The",)
        words += (" left side is ", left, " and the right is ", right, ". ")
    elif point:
        words += ("It fails at ", *point, ". ")
    if finding.suggestion is not None and not finding.erratum:
        words += ("It would hold as ", finding.suggestion, ". ")
    if finding.missing is not None:
        words += ("It would hold given ", finding.missing, ". ")
    if finding.inherited_by:
        heirs = {spoken(heir): heir for heir in finding.inherited_by}
        words += ("Inherited by ", *joined(Link(heir, name) for name, heir in heirs.items()), ". ")
    return words


def _equation(name: str, value: Fraction | str) -> Words:
    shown = as_expr(value) if isinstance(value, Fraction) else formula(value)
    if isinstance(shown, str):
        return (Symbol(name), f" = {shown}")
    return (Relation("==", Symbol(name), shown),)


def true_value(step: Finding) -> Expr | str:
    """As a percentage if the printed figure is one."""
    actual = step.actual or ""
    if (step.printed or "").endswith("%") and re.fullmatch(r"-?\d+\.\d+", actual):
        actual = f"{Decimal(f'{actual}e2'):f}%"
    return formula(actual)


def formula(text: str) -> Expr | str:
    """A value that a finding gives as text, as maths unless it is words."""
    if re.search(r"[A-Za-z]{2}(?![\w(])", text.replace("oo", "").replace("pi", "")):
        return text
    try:
        return parse_text(text)
    except InvalidInput:
        return text


def prose(text: str) -> Words:
    """Text in which `$...$` is maths. Dollar signs round anything else stay as they are."""
    words: list[Inline] = []
    for at, part in enumerate(re.split(r"(?<!\\)\$(\S(?:[^$]*\S)?)\$(?!\d)", text)):
        try:
            words.append(read(part) if at % 2 else part.replace("\\$", "$"))
        except InvalidInput:
            words.append(f"${part}$")
    return tuple(word for word in words if word != "")


def with_maths(text: str) -> Words:
    """One of our own messages, with the formulas that it quotes in plain text as maths."""
    words: list[Inline] = []
    tokens = re.findall(r"\S+\s*", text)
    while tokens:
        ends = range(min(len(tokens), _MAX_QUOTED_WORDS), 0, -1) if _may_be_maths(tokens[0]) else ()
        quoted = ((end, found) for end in ends if (found := _quoted(tokens[:end])))
        end, found = next(quoted, (1, (tokens[0],)))
        words += found
        del tokens[:end]
    runs = groupby(words, lambda word: isinstance(word, str))
    return tuple(
        part for is_text, run in runs for part in (["".join(map(str, run))] if is_text else run)
    )


def _may_be_maths(token: str) -> bool:
    word = token.rstrip(" ,.;:")
    return not (word.isalpha() and len(word) > 1) or word in (*GREEK.values(), "pi", "oo")


def _quoted(tokens: list[str]) -> Words:
    run = "".join(tokens)
    text = run.rstrip(" ,.;:")
    is_spaced_well = all(
        _SIGN.fullmatch(a.strip()) or _SIGN.fullmatch(b.strip()) or a.strip().endswith(",")
        for a, b in pairwise(tokens)
    )
    if not is_spaced_well or not all(map(_may_be_maths, tokens)) or not _SYNTAX.search(text):
        return ()
    try:
        return parse_text(text), run[len(text) :]
    except InvalidInput:
        return ()


def sentence(words: Words) -> Words:
    last = words[-1]
    return (*words, " " if isinstance(last, str) and last.endswith(tuple(".:?!")) else ". ")


def _capitalised(text: str) -> str:
    """Unless it starts with a name, such as z3 or alpha."""
    word = re.match(r"a(?= )|[a-z]{2,}(?![\w(])", text)
    return text[0].upper() + text[1:] if word and word[0] not in GREEK.values() else text

"""Comments that speak to the checker: `% derive: ...` and `<!-- derive: ... -->`."""

import re
from collections.abc import Collection
from dataclasses import dataclass, replace

from derivations.model.formulas import read, read_condition
from derivations.model.report import Place
from derivations.writeups.reading.document import Comment, Document
from numeric.digits.printed import read_figure
from symbolic.errors import InvalidInput
from symbolic.functions.names import GREEK
from symbolic.notation.subscripts import link_subscripts
from symbolic.statements.assumptions import conjuncts
from symbolic.tree import nodes as tree
from symbolic.tree.nodes import Expr

VERBS = ("assume", "define", "number", "check", "ignore", "off", "on")
_VALUE = re.compile(r"(?P<target>[\w./\\-]+):(?P<name>\w+)")
_DEFINED_FUNCTION = re.compile(r"\s*([A-Za-z]\w*)\(")
_GREEK = re.compile(rf"(?<![A-Za-z])(?:{'|'.join(GREEK.values())})(?![A-Za-z])")
_REACH = 3000


@dataclass(frozen=True)
class Tie:
    """A figure in the prose, and what it is meant to be the value of."""

    figure: str
    place: Place
    value: Expr | None
    target: str = ""
    name: str = ""


def verb_of(comment: Comment) -> tuple[str, str]:
    verb, rest = [*comment.text.split(maxsplit=1), "", ""][:2]
    if verb not in VERBS:
        raise InvalidInput(f"a derive comment starts with one of: {', '.join(VERBS)}")
    return verb, rest


def defined_function(comment: Comment) -> list[str]:
    verb, _, rest = comment.text.partition(" ")
    found = _DEFINED_FUNCTION.match(rest)
    return [found[1]] if verb == "define" and found else []


def read_facts(text: str, functions: Collection[str], sequences: Collection[str]) -> list[Expr]:
    """The conditions or equations in a comment, with subscripts read as the document's are."""
    fact = read_condition(_in_one_notation(text.replace(":=", "=")), functions)
    return list(conjuncts(with_sequences(fact, sequences)))


def _in_one_notation(text: str) -> str:
    """Plain text with the scripts of LaTeX, as in x_{t+1} <= mu x^*, where mu is no product."""
    if "\\" in text or "$" in text or not re.search(r"\{|\^\*", text):
        return text
    latex = re.sub(r"\b(and|or)\b", r"\\l\1", _GREEK.sub(r"\\\g<0>", text))
    return latex if "{" in latex else f"${latex}$"


def with_sequences(expr: Expr, sequences: Collection[str]) -> Expr:
    return link_subscripts([expr, *(tree.Indexed(base, (tree.ZERO,)) for base in sequences)])[0]


def read_tie(text: str, comment: Comment, document: Document, functions: Collection[str]) -> Tie:
    figure, equals, formula = (part.strip() for part in text.partition("="))
    if not equals:
        raise InvalidInput("write derive: number 0.25 = 1/4, or = derivation:value")
    read_figure(figure)
    digits = re.escape(figure.removesuffix("%")).replace(",", r"\{?,\}?")
    start = max(comment.at - _REACH, 0)
    printed = re.compile(rf"(?<![\d.]){digits}(?!\.?\d)").finditer(
        document.text, start, comment.at + _REACH
    )
    nearest = min(printed, key=lambda found: abs(found.start() - comment.at), default=None)
    if nearest is None:
        raise InvalidInput(f"{figure} is not printed near this comment")
    tie = Tie(figure, document.place(*nearest.span()), None)
    if named := _VALUE.fullmatch(formula):
        return replace(tie, target=named["target"], name=named["name"])
    return replace(tie, value=read(_in_one_notation(formula), functions))

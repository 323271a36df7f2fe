r"""Assumptions that declare a sort: A, B \in \mathbb{R}^{m \times n}, z \in \mathbb{C}, x \to 0."""

import re

from symbolic.notation.latex_in.reader import parse_latex
from symbolic.tree.nodes import Expr, Property, Symbol, all_of

_MEMBERSHIP = re.compile(r"([^=<>]+?)\\in\s*\\mathbb\s*\{?([RC])\}?\s*(?:\^\s*(\w|\{[^{}]*\}))?")
_TENDENCY = re.compile(r"(\\?\w+?)\s*\\(?:to|rightarrow)(?![a-zA-Z])([^=<>^]+)")
_LONGEST = 200


def declaration(source: str) -> Expr | None:
    """None if the whole text is not one."""
    text = source.strip().strip("$").strip()
    if len(text) > _LONGEST:
        return None
    if (found := _TENDENCY.fullmatch(text)) and isinstance(x := parse_latex(found[1]), Symbol):
        return Property("tends", (x, parse_latex(found[2])))
    if not (found := _MEMBERSHIP.fullmatch(text)) or (found[2] == "R" and not found[3]):
        return None
    names = [parse_latex(name) for name in found[1].split(",")]
    sizes = [parse_latex(n) for n in found[3].strip("{}").split(r"\times")] if found[3] else []
    if len(sizes) > 2 or not all(isinstance(name, Symbol) for name in names):
        return None
    shapes = (Property("matrix" if sizes[1:] else "vector", (x, *sizes)) for x in names if sizes)
    return all_of(*shapes, *[Property("complex", tuple(names))] * (found[2] == "C"))

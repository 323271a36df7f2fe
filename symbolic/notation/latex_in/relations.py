"""Relations in LaTeX: comparisons, membership and "is distributed as"."""

from typing import Any

from symbolic.functions.names import DISTRIBUTIONS
from symbolic.notation.latex_in import words
from symbolic.notation.latex_in.cursor import Grammar
from symbolic.tree import nodes as tree
from symbolic.tree.latex_nodes import Interval, OtherRelation
from symbolic.tree.nodes import INFINITY, Expr

_WHOLE_NUMBERS = {"Z": None, "N": 0, "N_0": 0, "N^+": 1, "Z^+": 1, "Z_+": 0, "N_+": 1}
_FAMILIES = {
    "Bern": "Bernoulli",
    "Bin": "Binomial",
    "Pois": "Poisson",
    "Poiss": "Poisson",
}


def related(parser: Grammar, left: Expr) -> tuple[Expr, Expr]:
    """Read a relation and its right side. Gives the link, and that side."""
    mark = parser.advance().text
    if mark == "\\in" and not parser.at("[", "("):
        ends = (p for p in parser.level(parser.position, parser.stop) if _ends_set(parser, p))
        right: Expr = parser.until(next(ends, parser.stop), parser.described)
    else:
        right = parser.value()
    return relate(mark, left, right), right


def _ends_set(parser: Grammar, position: int) -> bool:
    token = parser.tokens[position]
    connective = token.text.strip() in ("and", "or", "\\land", "\\lor", "\\implies", "\\iff")
    return connective or token.text in (",", "&", "\\\\", "\\mid")


def relate(mark: str, left: Expr, right: Expr) -> Expr:
    if mark in words.COMPARISONS:
        operator: Any = words.COMPARISONS[mark]
        return tree.Relation(operator, left, right)
    known = None
    if mark == "\\in":
        known = _member(left, right)
    elif mark == "\\sim" and isinstance(right, tree.Apply):
        known = _distributed(left, right)
    return OtherRelation(mark.replace("\\", ""), left, right) if known is None else known


def _member(element: Expr, of: Expr) -> Expr | None:
    if isinstance(of, Interval):
        above = of.lower <= element if of.ends[0] == "[" else of.lower < element
        below = element <= of.upper if of.ends[1] == "]" else element < of.upper
        return tree.all_of(*[above] * (of.lower != -INFINITY), *[below] * (of.upper != INFINITY))
    family, _, name = str(of).partition(" ")
    if family != "mathbb" or name not in _WHOLE_NUMBERS:
        return None
    whole, least = tree.Property("integer", (element,)), _WHOLE_NUMBERS[name]
    return whole if least is None else tree.all_of(whole, element >= least)


def _distributed(variable: Expr, law: tree.Apply) -> Expr | None:
    """Only where authors agree on the parameters: N(m, v) has the variance second."""
    match law.function, law.arguments:
        case "N" | "N_cal", (mean, tree.Pow(deviation, tree.Number(2))):
            return tree.Distributed(variable, "Normal", (mean, deviation))
        case "N" | "N_cal", (mean, variance):
            deviation = variance if variance == tree.ONE else tree.Call("sqrt", (variance,))
            return tree.Distributed(variable, "Normal", (mean, deviation))
    family = _FAMILIES.get(law.function, law.function)
    if family in DISTRIBUTIONS and len(law.arguments) == len(DISTRIBUTIONS[family]):
        return tree.Distributed(variable, family, law.arguments)
    return None

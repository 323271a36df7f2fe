"""Relations in LaTeX: comparisons, membership and "is distributed as"."""

from dataclasses import replace
from typing import Any

from symbolic.functions.names import DISTRIBUTIONS
from symbolic.notation.latex_in import words
from symbolic.notation.latex_in.cursor import Grammar
from symbolic.notation.latex_in.relation_notes import is_reference, says_independent
from symbolic.tree import nodes as tree
from symbolic.tree.latex_nodes import Interval, OtherRelation
from symbolic.tree.nodes import INFINITY, Expr
from symbolic.tree.traversal import free_symbols

_WHOLE_NUMBERS = {
    "Z": None,
    **dict.fromkeys(["N", "Z_+", "N_0", "N^0", "N_>=0", "Z_>=0", "Z^>=0", "Z_0^+"], 0),
    **dict.fromkeys(["N^+", "N_+", "N^*", "N_1", "N_>0", "N_>=1", "Z^+", "Z_>0", "Z_>=1"], 1),
}
_HALF_LINES = {
    **{f"R{script}{sign}0": sign for script in "_^" for sign in ("<", "<=", ">", ">=")},
    **dict.fromkeys(["R^+", "R_++", "R^++", "R_+^*", "R^*_+"], ">"),
    **dict.fromkeys(["R_0^+", "R^+_0"], ">="),
    "R^-": "<",
}
"""Authors differ on whether R_+ holds 0, so it is not here."""
_MAY_START_AT_ONE = ("N", "Z_+")
_FAMILIES = {
    "Bern": "Bernoulli",
    "Bin": "Binomial",
    "Pois": "Poisson",
    "Poiss": "Poisson",
    "Exp": "Exponential",
    "Geom": "Geometric",
    "Unif": "Uniform",
}
_TWO_WAYS = ("Gamma", "Exponential", "Geometric", "NegativeBinomial")


def related(parser: Grammar, left: Expr) -> tuple[Expr, Expr]:
    """Read a relation and its right side. Gives the link, and that side."""
    sign = parser.advance()
    mark = sign.text
    if mark == "\\in" and not parser.at("[", "("):
        ends = (p for p in parser.level(parser.position, parser.stop) if _ends_set(parser, p))
        right: Expr = parser.until(next(ends, parser.stop), parser.described)
    elif mark == "\\sim" and parser.says("Gamma") and parser.at("(", ahead=1):
        right = tree.Apply(parser.advance().text, tuple(parser.inside(parser.listed)))
    else:
        right = parser.value()
    link = relate(mark, left, right)
    if isinstance(link, tree.Distributed) and says_independent(sign.note) and _is_any_term(left):
        return tree.all_of(link, tree.Property("independent", (left,))), right
    if parser.answers is None and (mark == words.QUALIFIED or not is_reference(sign.note)):
        parser.fail(f"cannot give a meaning to {sign.note[:30]} on this relation", sign)
    return link, right


def _is_any_term(variable: Expr) -> bool:
    """As X_i is, so that there are others for it to be independent of."""
    if isinstance(variable, tree.Indexed):
        return bool(free_symbols(variable))
    return isinstance(variable, tree.Symbol) and variable.name[-2:] in {f"_{k}" for k in "ijkmnt"}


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
    name = name.replace(" ", "")
    if family == "mathbb" and name in _HALF_LINES:
        return relate(_HALF_LINES[name], element, tree.ZERO)
    if family != "mathbb" or name not in _WHOLE_NUMBERS:
        return None
    whole, least = tree.Property("integer", (element,)), _WHOLE_NUMBERS[name]
    if least is None:
        return whole
    convention = "naturals" * (name in _MAY_START_AT_ONE)
    return tree.all_of(whole, replace(element >= least, convention=convention))


def _is_sigma(expr: Expr) -> bool:
    return isinstance(expr, tree.Symbol | tree.Indexed) and str(expr).startswith("sigma")


def _distributed(variable: Expr, law: tree.Apply) -> Expr | None:
    """N(m, v) has the variance second, though a lone σ there may be meant as the deviation."""
    family = _FAMILIES.get(law.function, law.function)
    convention = family * (family in _TWO_WAYS)
    match family, law.arguments:
        case "N" | "N_cal" | "Normal" | "LogNormal", (mean, spread):
            is_letter = family in ("N", "N_cal")
            if isinstance(spread, tree.Pow) and tree.as_fraction(spread.exponent) == 2:
                is_deviation = _is_sigma(spread.base) or isinstance(spread.base, tree.Number)
                spread = spread.base if is_deviation else tree.Call("Abs", (spread.base,))
            elif spread != tree.ONE and is_letter:
                convention = "deviation" * _is_sigma(spread)
                spread = tree.Call("sqrt", (spread,))
            elif spread != tree.ONE:
                convention = "variance"
            family = "Normal" if is_letter else family
            return tree.Distributed(variable, family, (mean, spread), convention=convention)
    if family in DISTRIBUTIONS and len(law.arguments) == len(DISTRIBUTIONS[family]):
        return tree.Distributed(variable, family, law.arguments, convention=convention)
    return None

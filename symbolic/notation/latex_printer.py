"""Tree to LaTeX, keeping the author's order, brackets, fractions and decimals."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from math import inf
from types import MappingProxyType

from symbolic.notation import tree
from symbolic.notation.latex_functions import CALLED, FENCES, OPERATORS, TEMPLATES
from symbolic.notation.latex_spelling import escaped, has_script, name_latex, script
from symbolic.notation.latex_width import BETWEEN_FACTORS, break_lines, width_of
from symbolic.notation.text_printer import chain_of, fraction_text
from symbolic.notation.traversal import free_symbols
from symbolic.notation.tree import INFINITY, Expr

RELATIONS = {
    "==": "=",
    "!=": r"\ne",
    "<": "<",
    "<=": r"\le",
    ">": ">",
    ">=": r"\ge",
    "~=": r"\approx",
}

_ARROW, _CONNECTIVE, _RELATION, _OPEN, _SUM, _SIGNED, _PRODUCT, _POWER, _ATOM = range(9)
_CONNECTIVES = {
    "iff": (r" \iff ", _ARROW),
    "implies": (r" \implies ", _ARROW),
    "or": (r" \text{ or } ", _CONNECTIVE),
    "and": (r" \text{ and } ", _CONNECTIVE),
}
_CONSTANTS = {
    "pi": r"\pi",
    "E": "e",
    "oo": r"\infty",
    "EulerGamma": r"\gamma_{\mathrm{E}}",
    "Catalan": r"\mathrm{Catalan}",
    "GoldenRatio": r"\mathrm{GoldenRatio}",
}
_STATISTICS = {
    "E": (r"\mathbb{E}", "["),
    "Pr": (r"\Pr", "["),
    "Var": (r"\operatorname{Var}", "["),
    "Cov": (r"\operatorname{Cov}", "["),
}
_BRACKETS = {"(": ("(", ")"), "[": ("[", "]"), "{": (r"\{", r"\}")}
_TALL = re.compile(r"\\(d?frac|binom|sum|prod|int|begin|left)(?![A-Za-z])")
_NO_NAMES: Mapping[str, str] = MappingProxyType({})

_Written = tuple[str, int]
"""LaTeX, and how tightly it binds."""


def to_latex(expr: Expr, names: Mapping[str, str] = _NO_NAMES) -> str:
    r"""`names` gives LaTeX for symbols, sequences and functions; `#1` stands for an argument.

    >>> from symbolic.notation.text_parser import parse_text
    >>> print(to_latex(parse_text("n (p_1 + delta * (n - 1)/2)")))
    n \left(p_1 + \delta \frac{n - 1}{2}\right)
    """
    return _Printer(names, inf).part(expr).replace(BETWEEN_FACTORS, " ")


def to_latex_lines(expr: Expr, names: Mapping[str, str], width: float) -> list[str]:
    """The same in lines of about `width` ems at most. A fraction too wide for that is unstacked."""
    lines = break_lines(_Printer(names, width - 2).part(expr), width)
    return [line.replace(BETWEEN_FACTORS, " ") for line in lines]


def _fenced(latex: str, fences: tuple[str, str] = _BRACKETS["("]) -> str:
    opening, closing = fences
    if not _TALL.search(latex):
        return f"{opening}{latex}{closing}"
    return rf"\left{opening}{latex}\right{closing.lstrip()}"


def _applied(name: str, arguments: str, bracket: str = "(") -> str:
    return name + _fenced(arguments, _BRACKETS[bracket])


def _filled(template: str, arguments: Sequence[str]) -> str:
    slots = dict(enumerate(arguments, 1))
    return re.sub(r"(?<!\\)#(\d)", lambda slot: slots.get(int(slot[1]), ""), template)


def _shown(expr: Expr) -> Expr:
    """What stands on the page for a node of a class that is defined elsewhere."""
    shown = getattr(expr, "shown", None)
    if not isinstance(shown, Expr):
        return expr
    return _shown(replace(shown, brackets=expr.brackets or shown.brackets))


def _is_simple(expr: Expr) -> bool:
    return isinstance(expr, tree.Symbol | tree.Indexed | tree.Constant) or (
        isinstance(expr, tree.Number) and expr.text is None and expr.value.denominator == 1
    )


def _needs_dot(left: str, right: str) -> bool:
    """Whether factors side by side would read as one number, one name, a call or a differential."""
    last = re.split(rf"[\s{BETWEEN_FACTORS}]", left)[-1].lstrip("-")
    bracket = re.match(r"(\\left)?[(\[]", right)
    return bool(
        re.match(r"[\d.]", right)
        or (re.search(r"(?<![_^\d])\d+$", left) and re.match(r"\\frac\{\d+\}\{\d+\}", right))
        or (last.startswith(r"\frac") and right.startswith(r"\frac"))
        or (last in ("d", r"\Delta") and not bracket)
        or (bracket and re.match(r"[fghA-Z](?![a-z])|\\([A-Z]|mathrm|text|phi|psi|zeta)", last))
        or (bracket and re.match(r"(\\left)?\([^-+]*\)", right) and last[-1] != ")")
        or (re.match(r"\\(mathrm|text)", last) and re.match(r"\\(mathrm|text)", right))
    )


@dataclass(frozen=True)
class _Printer:
    names: Mapping[str, str]
    room: float
    """How wide something that cannot break may be."""

    def part(self, expr: Expr, loosest: int = _ARROW, followed: bool = False) -> str:
        """`followed` says that a factor comes next, which an operator must not take in."""
        expr = _shown(expr)
        latex, binding = self.written(expr, followed and not expr.brackets)
        if expr.brackets or binding < loosest:
            return _fenced(latex, _BRACKETS.get(expr.brackets[-1:], _BRACKETS["("]))
        return latex

    def bare(self, expr: Expr) -> str:
        """Without its brackets, where the layout groups it already."""
        return self.written(_shown(expr), followed=False)[0]

    def listed(self, exprs: Iterable[Expr]) -> str:
        return ", ".join(map(self.part, exprs))

    def fits(self, latex: str) -> bool:
        return self.room == inf or width_of(latex) <= self.room

    def written(self, expr: Expr, followed: bool) -> _Written:
        match expr:
            case tree.Number():
                return self.number(expr)
            case tree.Symbol(name):
                return name_latex(name, self.names), _ATOM
            case tree.Constant(name):
                return _CONSTANTS[name], _ATOM
            case tree.Indexed(base, indices):
                return name_latex(base, self.names, list(map(self.bare, indices))), _ATOM
            case tree.Add(terms):
                return self.sum(terms), _SUM
            case tree.Neg(operand):
                return f"-{self.part(operand, _PRODUCT, followed)}", _SIGNED
            case tree.Mul():
                return self.product(expr, followed)
            case tree.Div():
                return self.quotient(expr, followed)
            case tree.Pow(base, exponent):
                return self.power(_shown(base), exponent, followed)
            case tree.Call():
                return self.call(expr, followed)
            case tree.Apply(name, arguments):
                if re.search(r"(?<!\\)#\d", template := self.names.get(name, "")):
                    return _filled(template, list(map(self.bare, arguments))), _ATOM
                return _applied(name_latex(name, self.names), self.listed(arguments)), _ATOM
            case tree.Derivative():
                return self.derivative(expr, followed)
            case tree.Binder():
                latex, binding = self.binder(expr)
                return latex, _OPEN if followed else binding
            case tree.Piecewise(branches):
                rows = r" \\ ".join(self.branch(*branch) for branch in branches)
                return rf"\begin{{cases}} {rows} \end{{cases}}", _OPEN if followed else _PRODUCT
            case tree.Statistic(kind, arguments, given):
                inside = self.listed(arguments)
                inside += "" if given is None else rf" \mid {self.part(given)}"
                return _applied(_STATISTICS[kind][0], inside, _STATISTICS[kind][1]), _ATOM
        return self.condition(expr)

    def condition(self, expr: Expr) -> _Written:
        match expr:
            case tree.Truth(value):
                return rf"\text{{{str(value).lower()}}}", _ATOM
            case tree.Relation():
                return self.chain([expr])
            case tree.Property("integer", arguments):
                return rf"{self.listed(arguments)} \in \mathbb{{Z}}", _RELATION
            case tree.Property(word, arguments):
                return rf"{self.listed(arguments)} \text{{ {word}}}", _RELATION
            case tree.Distributed(variable, family, parameters):
                law = _applied(rf"\operatorname{{{family}}}", self.listed(parameters))
                return rf"{self.part(variable)} \sim {law}", _RELATION
            case tree.Logic("not", (operand,)):
                return rf"\text{{not }} {self.part(operand, _ATOM)}", _RELATION
            case tree.Logic(connective, operands):
                links = chain_of(expr)
                if links and not any(link.brackets for link in links):
                    return self.chain(links)
                word, binding = _CONNECTIVES[connective]
                return word.join(self.part(operand, binding + 1) for operand in operands), binding
        return rf"\text{{{escaped(str(expr))}}}", _ATOM

    def chain(self, links: Sequence[tree.Relation]) -> _Written:
        rest = (f" {RELATIONS[link.operator]} {self.part(link.right, _OPEN)}" for link in links)
        return self.part(links[0].left, _OPEN) + "".join(rest), _RELATION

    def branch(self, value: Expr, condition: Expr) -> str:
        when = r"\text{otherwise}" if condition == tree.TRUE else r"\text{if } "
        return (
            f"{self.part(value)} & {when}{'' if condition == tree.TRUE else self.bare(condition)}"
        )

    def number(self, expr: tree.Number) -> _Written:
        parts = re.fullmatch(r"([\d.,]+)(?:[eE]\+?(-?)0*(\d+))?(%?)", expr.text or "")
        if parts is None and expr.value.denominator > 1:
            return self.written(tree.as_expr(expr.value), followed=False)
        if parts is None:
            return fraction_text(expr.value), _ATOM
        digits, sign, exponent, percent = parts.groups()
        scale = rf" \times 10^{script(sign + exponent)}" if exponent else ""
        latex = digits.replace(",", "{,}") + scale + escaped(percent)
        return latex, _PRODUCT if scale else _POWER if percent else _ATOM

    def sum(self, terms: Sequence[Expr]) -> str:
        written, later = [], frozenset[str]()
        for at, term in reversed(list(enumerate(map(_shown, terms)))):
            minus = at > 0 and isinstance(term, tree.Neg) and not term.brackets
            operand = term.operand if minus and isinstance(term, tree.Neg) else term
            # A later term that names a sum's index would read as part of its summand.
            captures = bool(later & _trailing_indices(operand))
            latex = self.part(operand, _PRODUCT if minus else _SUM, followed=captures)
            if at:
                latex = f" {'-' if minus else '+'} {_fenced(latex) if latex[0] == '-' else latex}"
            written.append(latex)
            later |= free_symbols(term)
        return "".join(reversed(written))

    def product(self, expr: tree.Mul, followed: bool) -> _Written:
        factors = list(map(_shown, expr.factors))
        signs = expr.signs if len(expr.signs) == len(factors) - 1 else [""] * (len(factors) - 1)
        latex = before = ""
        for at, factor in enumerate(factors):
            if at == len(signs):
                crowded = followed
            elif isinstance(factor, tree.Div):
                crowded = not signs[at]
            else:
                crowded = not (_is_operator(factor) and _is_operator(factors[at + 1]))
            part = self.part(factor, _PRODUCT if at else _SIGNED, crowded)
            if at:
                sign = signs[at - 1] or ("cdot" if _needs_dot(before, part) else "")
                worded = any(side.startswith((r"\mathrm", r"\text")) for side in (before, part))
                latex += rf" \{sign} " if sign else (r"\," if worded else "") + BETWEEN_FACTORS
            latex, before = latex + part, part
        return latex, _SIGNED if latex[0] == "-" else _PRODUCT

    def quotient(self, expr: tree.Div, followed: bool) -> _Written:
        slash = "/"
        if not expr.slash:
            latex = rf"\frac{{{self.bare(expr.numerator)}}}{{{self.bare(expr.denominator)}}}"
            if self.fits(latex):
                return latex, _POWER
            slash = " / "
        top = self.part(expr.numerator, _SIGNED, followed=not _is_operator(expr.numerator))
        latex = f"{top}{slash}{self.part(expr.denominator, _POWER)}"
        return latex, _OPEN if followed else _SIGNED if top[0] == "-" else _PRODUCT

    def power(self, base: Expr, exponent: Expr, followed: bool) -> _Written:
        raised = f"^{script(self.bare(exponent))}"
        if not self.fits(raised) and base == tree.Constant("E"):
            return self.call(tree.Call("exp", (exponent,)), followed)
        counts = isinstance(exponent, tree.Number) and _is_simple(exponent)
        if counts and _is_operator(base) and isinstance(base, tree.Call):
            return self.call(base, followed, raised)
        latex = self.part(base, _ATOM, followed=True)
        doubled = isinstance(base, tree.Symbol | tree.Indexed) and has_script(latex, "^'")
        return (_fenced(latex) if doubled and not base.brackets else latex) + raised, _POWER

    def call(self, expr: tree.Call, followed: bool, raised: str = "") -> _Written:
        name, (first, *rest) = expr.function, expr.arguments
        if name in OPERATORS:
            head = rf"\log_{script(self.bare(rest[0]))}" if rest else OPERATORS[name]
            if _is_simple(_shown(first)) and not followed:
                return f"{head}{raised} {self.bare(first)}", _POWER
            return _applied(head + raised, self.bare(first)), _POWER
        if name in FENCES:
            return _fenced(self.part(first), FENCES[name]), _ATOM
        if name in ("factorial", "factorial2"):
            marks = "!" if name == "factorial" else "!!"
            return self.part(first, _ATOM, followed=True) + marks, _POWER
        if name == "Mod":
            left, right = (self.part(side, _POWER, followed=True) for side in expr.arguments)
            return rf"{left} \bmod {right}", _OPEN
        if name == "root":
            index = self.bare(rest[0])
            index = f"{{{index}}}" if "]" in index else index
            return rf"\sqrt[{index}]{{{self.bare(first)}}}", _POWER
        if name in TEMPLATES:
            latex = _filled(TEMPLATES[name], list(map(self.bare, expr.arguments)))
            if name == "sqrt" and not self.fits(latex):
                return _fenced(self.bare(first)) + "^{1/2}", _POWER
            return latex, _ATOM if name == "binomial" else _POWER
        head = CALLED.get(name, rf"\operatorname{{{escaped(name)}}}")
        return _applied(head, self.listed(expr.arguments)), _ATOM

    def derivative(self, expr: tree.Derivative, followed: bool) -> _Written:
        d = r"\partial " if expr.partial else "d"
        order = "" if expr.order == 1 else f"^{script(str(expr.order))}"
        variable = self.part(expr.variable)
        body = self.part(expr.body, _POWER)
        latex = rf"\frac{{{d.strip()}{order}}}{{{d}{variable}{order}}} {body}"
        if expr.point == expr.variable:
            return latex, _OPEN if followed else _PRODUCT
        return rf"\left. {latex} \right|_{{{variable} = {self.bare(expr.point)}}}", _POWER

    def binder(self, expr: tree.Binder) -> _Written:
        variable, body = self.part(expr.variable), self.part(expr.body, _SIGNED)
        match expr:
            case tree.Integral(lower=lower, upper=upper):
                limits = f"_{script(self.bare(lower))}^{script(self.bare(upper))}"
                return rf"\int{limits} {body} \, d{variable}", _PRODUCT
            case tree.Sum(lower=lower, upper=upper) | tree.Product(lower=lower, upper=upper):
                head = r"\sum" if isinstance(expr, tree.Sum) else r"\prod"
                head += f"_{{{variable}={self.bare(lower)}}}^{script(self.bare(upper))}"
                if _left_open(expr):
                    return f"{head} {self.part(expr.body)}", _OPEN
                return f"{head} {self.part(expr.body, _PRODUCT)}", _PRODUCT
            case tree.Limit(point=point, side=side):
                target = self.bare(point) if side == "+-" else f"{self.part(point, _ATOM)}^{side}"
                return rf"\lim_{{{variable} \to {target}}} {body}", _PRODUCT
        assert isinstance(expr, tree.Optimum)
        over = self.interval(variable, expr.lower, expr.upper)
        if expr.kind in ("min", "max"):
            return rf"\{expr.kind}_{script(over)} {body}", _PRODUCT
        head = rf"\operatorname*{{arg\,{expr.kind[3:]}}}_{script(over)}"
        return rf"{head} \, {self.part(expr.body, _SUM)}", _OPEN

    def interval(self, variable: str, lower: Expr, upper: Expr) -> str:
        if upper == INFINITY:
            return variable if lower == -INFINITY else rf"{variable} \ge {self.bare(lower)}"
        if lower == -INFINITY:
            return rf"{variable} \le {self.bare(upper)}"
        return rf"{variable} \in [{self.bare(lower)}, {self.bare(upper)}]"


def _is_operator(expr: Expr) -> bool:
    return isinstance(expr, tree.Call) and expr.function in OPERATORS and not expr.brackets


def _left_open(expr: tree.Binder) -> bool:
    """Whether the author let a summand of several terms run to the end, with no bracket."""
    body = expr.body
    if not (isinstance(body, tree.Add) and body.span and expr.span and not body.brackets):
        return False
    return body.span[1] == expr.span[1] and expr.variable.name in free_symbols(body.terms[-1])


def _trailing_indices(expr: Expr) -> set[str]:
    """The variables of the operators that reach to the right-hand end of `expr`."""
    match expr:
        case Expr(brackets=brackets) if brackets:
            return set()
        case tree.Binder(body, variable):
            return {variable.name} | _trailing_indices(body)
        case tree.Neg(last) | tree.Mul((*_, last)) | tree.Add((*_, last)):
            return _trailing_indices(last)
    return set()

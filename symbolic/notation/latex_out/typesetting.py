"""Tree to LaTeX, keeping the author's order, brackets, fractions and decimals."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from math import inf
from types import MappingProxyType

from symbolic.notation.latex_out.extras import extra_latex
from symbolic.notation.latex_out.function_forms import CALLED, FENCES, OPERATORS, TEMPLATES
from symbolic.notation.latex_out.grouping import (
    ends_in_constant,
    fenced,
    is_word,
    left_open,
    needs_dot,
    reads_as_chain,
    sign_goes_outside,
    trailing_variables,
)
from symbolic.notation.latex_out.spelling import escaped, has_script, name_latex, script
from symbolic.notation.latex_out.width import BETWEEN_FACTORS, break_lines, width_of
from symbolic.notation.rounding_brackets import may_be_rounded
from symbolic.notation.text.printer import chain_of, fraction_text
from symbolic.tree import nodes as tree
from symbolic.tree.latex_nodes import Phrase
from symbolic.tree.nodes import INFINITY, Expr
from symbolic.tree.sort_nodes import Transpose
from symbolic.tree.traversal import free_symbols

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
    "E": r"\mathrm{e}",
    "I": r"\mathrm{i}",
    "oo": r"\infty",
    "EulerGamma": r"\gamma_{\mathrm{E}}",
    "Catalan": r"\mathrm{Catalan}",
    "GoldenRatio": r"\mathrm{GoldenRatio}",
}
_STATISTICS = {"E": r"\mathbb{E}", "Pr": r"\Pr"}
_CLOSED = re.compile(r"\A(?:\\left|\\lVert|\\begin|[(\[]).*(?:[)\]]|\\rVert|matrix\})\Z")
_NOTEBOOK_WIDTH, _NARROWEST_CASE = 50, 14
_NO_NAMES: Mapping[str, str] = MappingProxyType({})

_Written = tuple[str, int]
"""LaTeX, and how tightly it binds."""


def to_latex(expr: Expr, names: Mapping[str, str] = _NO_NAMES) -> str:
    r"""`names` gives LaTeX for symbols, sequences and functions; `#1` stands for an argument.

    >>> from symbolic.notation.text.parser import parse_text
    >>> print(to_latex(parse_text("n (p_1 + delta * (n - 1)/2)")))
    n \left(p_1 + \delta \frac{n - 1}{2}\right)
    """
    return _Printer(names, inf).part(expr).replace(BETWEEN_FACTORS, " ")


def to_latex_lines(expr: Expr, names: Mapping[str, str], width: float) -> list[str]:
    """The same in lines of about `width` ems at most. A fraction too wide for that is unstacked."""
    lines = break_lines(_Printer(names, width - 2).part(expr), width)
    return [line.replace(BETWEEN_FACTORS, " ") for line in lines]


def notebook_latex(expr: Expr) -> str:
    """As Jupyter wants it from `_repr_latex_`."""
    first, *rest = to_latex_lines(expr, {}, _NOTEBOOK_WIDTH)
    lines = r" \\ &\quad ".join([first, *rest])
    return rf"$\begin{{aligned}} &{lines} \end{{aligned}}$" if rest else rf"$\displaystyle {first}$"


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


@dataclass(frozen=True)
class _Printer:
    names: Mapping[str, str]
    room: float
    """How wide something that cannot break may be."""
    done: dict[tuple[int, bool], tuple[Expr, _Written]] = field(default_factory=dict)
    """A node may try two layouts, which would double the work at each level. Keyed by identity,
    since equal trees can differ in their brackets."""

    def part(self, expr: Expr, loosest: int = _ARROW, followed: bool = False) -> str:
        """`followed` says that a factor comes next, which an operator must not take in."""
        expr = _shown(expr)
        latex, binding = self.written(expr, followed and not expr.brackets)
        if expr.brackets or binding < loosest:
            is_clear = expr.brackets and not may_be_rounded(
                expr, expr.brackets, is_term=loosest <= _SUM
            )
            return fenced(latex, expr.brackets if is_clear else "(")
        return latex

    def bare(self, expr: Expr) -> str:
        """Without its brackets, where the layout groups it already."""
        return self.written(_shown(expr), followed=False)[0]

    def listed(self, exprs: Iterable[Expr]) -> str:
        return ", ".join(map(self.part, exprs)).replace(r", \mid ", r" \mid ")

    def fits(self, latex: str) -> bool:
        return self.room == inf or width_of(latex) <= self.room

    def written(self, expr: Expr, followed: bool) -> _Written:
        if (key := (id(expr), followed)) not in self.done:
            self.done[key] = expr, self.write(expr, followed)
        return self.done[key][1]

    def write(self, expr: Expr, followed: bool) -> _Written:
        match expr:
            case tree.Number():
                return self.number(expr)
            case tree.Symbol(name, words=words) if words and name not in self.names:
                return rf"\text{{{escaped(words)}}}", _ATOM
            case tree.Symbol("e") if "e" not in self.names:
                return r"\mathit{e}", _ATOM  # A bare e would be read as the constant.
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
            case tree.Mul((Transpose(left), right), signs=("inner",)):
                return fenced(self.listed([left, right]), r"\langle ", r" \rangle"), _ATOM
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
                indices, given = arguments[: expr.scripts], arguments[expr.scripts :]
                head = name_latex(name, self.names, list(map(self.bare, indices)))
                return head + fenced(self.listed(given)), _ATOM
            case tree.Derivative():
                return self.derivative(expr, followed)
            case tree.Sum() | tree.Product() | tree.Integral() | tree.Limit() | tree.Optimum():
                latex, binding = self.binder(expr)
                return latex, _OPEN if followed else binding
            case tree.Piecewise(branches):
                return self.cases(branches), _OPEN if followed else _PRODUCT
            case tree.Statistic():
                return self.statistic(expr), _ATOM
        return self.condition(expr)

    def statistic(self, expr: tree.Statistic) -> str:
        """A phrase among what is given is the law that the author wrote below."""
        head, given = _STATISTICS.get(expr.kind, rf"\operatorname{{{expr.kind}}}"), expr.given
        givens = list(given.operands) if isinstance(given, tree.Logic) else [given]
        if isinstance(law := givens[-1], Phrase) and law.shown is not None:
            head += f"_{{{self.part(law)}}}"
            given = tree.all_of(*given.operands[:-1]) if isinstance(given, tree.Logic) else None
        known = "" if given is None else rf" \mid {self.part(given)}"
        return head + fenced(self.listed(expr.arguments) + known, "[")

    def condition(self, expr: Expr) -> _Written:
        match expr:
            case tree.Truth(value):
                return rf"\text{{{str(value).lower()}}}", _ATOM
            case tree.Relation():
                return self.chain([expr])
            case tree.Property("integer", arguments):
                return rf"{self.listed(arguments)} \in \mathbb{{Z}}", _RELATION
            case tree.Property("complex", arguments):
                return rf"{self.listed(arguments)} \in \mathbb{{C}}", _RELATION
            case tree.Property("vector" | "matrix", (name, *sizes)):
                shape = r" \times ".join(self.part(size) for size in sizes)
                return rf"{self.part(name)} \in \mathbb{{R}}^{{{shape}}}", _RELATION
            case tree.Property("tends", (moving, point)):
                return rf"{self.part(moving)} \to {self.part(point)}", _RELATION
            case tree.Property(quality, arguments):
                words = quality.replace("_", " ")
                return rf"{self.listed(arguments)} \text{{ {words}}}", _RELATION
            case tree.Distributed(variable, family, parameters):
                law = rf"\operatorname{{{family}}}" + fenced(self.listed(parameters))
                return rf"{self.part(variable)} \sim {law}", _RELATION
            case tree.Logic("not", (operand,)):
                return rf"\text{{not }} {self.part(operand, _ATOM)}", _RELATION
            case tree.Logic(connective, operands):
                links = chain_of(expr)
                if links and reads_as_chain(links):
                    return self.chain(links)
                word, binding = _CONNECTIVES[connective]
                return word.join(self.part(operand, binding + 1) for operand in operands), binding
        latex = extra_latex(expr, self.part)
        if isinstance(expr, tree.Condition):
            return latex, _RELATION
        return latex, _ATOM if _CLOSED.search(latex) and not isinstance(
            expr, tree.Binder
        ) else _POWER

    def chain(self, links: Sequence[tree.Relation]) -> _Written:
        rest = (f" {RELATIONS[link.operator]} {self.part(link.right, _OPEN)}" for link in links)
        return self.part(links[0].left, _OPEN) + "".join(rest), _RELATION

    def cases(self, branches: Sequence[tuple[Expr, Expr]]) -> str:
        """A value that is too long takes several rows."""
        conditions = [
            r"\text{otherwise}" if when == tree.TRUE else rf"\text{{if }} {self.bare(when)}"
            for _, when in branches
        ]
        room = max(self.room - max(map(width_of, conditions)) - 2, _NARROWEST_CASE)
        rows = []
        for (value, _), when in zip(branches, conditions, strict=True):
            lines = break_lines(replace(self, room=room).part(value), room)
            lines = [rf"\displaystyle {line}" if r"\frac" in line else line for line in lines]
            rows.append(r" \\ \quad {}".join(lines) + f" & {when}")
        between = r" \\[1.5ex] " if any(r"\displaystyle" in row for row in rows) else r" \\ "
        return rf"\begin{{cases}} {between.join(rows)} \end{{cases}}"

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
            captures = bool(later & trailing_variables(operand))
            latex = self.part(operand, _PRODUCT if minus else _SUM, followed=captures)
            if at and not minus and latex.startswith(("\\pm ", "\\mp ")):
                latex = f" {latex}"
            elif at:
                latex = f" {'-' if minus else '+'} {fenced(latex) if latex[0] == '-' else latex}"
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
                dot = "times" if re.fullmatch(r"\d*\.\d+", before) else "cdot"
                sign = signs[at - 1] or (
                    dot if needs_dot(factors[at - 1], before, factor, part) else ""
                )
                worded = is_word(before) or is_word(part)
                latex += rf" \{sign} " if sign else (r"\," if worded else "") + BETWEEN_FACTORS
            latex, before = latex + part, part
        return latex, _SIGNED if latex[0] == "-" else _PRODUCT

    def quotient(self, expr: tree.Div, followed: bool) -> _Written:
        slash = "/"
        if not expr.slash:
            top, minus = self.bare(expr.numerator), "-" * sign_goes_outside(expr)
            latex = rf"{minus}\frac{{{top.removeprefix(minus)}}}{{{self.bare(expr.denominator)}}}"
            if self.fits(latex):
                return latex, _SIGNED if minus else _POWER
            slash = " / "
        top = self.part(expr.numerator, _SIGNED, followed=True)
        latex = f"{top}{slash}{self.part(expr.denominator, _POWER)}"
        return latex, _OPEN if followed else _SIGNED if top[0] == "-" else _PRODUCT

    def power(self, base: Expr, exponent: Expr, followed: bool) -> _Written:
        raised = f"^{script(self.bare(exponent))}"
        if not self.fits(raised) and base == tree.Constant("E"):
            return self.call(tree.Call("exp", (exponent,)), followed)
        counts = isinstance(exponent, tree.Number) and _is_simple(exponent)
        if counts and _is_operator(base) and isinstance(base, tree.Call):
            return self.call(base, followed, raised)
        latex = self.raisable(base)
        is_upright = raised.startswith((r"^{\mathrm", r"^{\text"))
        labelled = is_upright and _is_simple(base) and not base.brackets
        return (f"{{{latex}}}" if labelled else latex) + raised, _POWER  # Braces make it a power.

    def raisable(self, base: Expr) -> str:
        """In brackets if it is a name that has a superscript already."""
        latex = self.part(base, _ATOM, followed=True)
        named = _is_simple(base) or (isinstance(base, tree.Apply) and not latex.endswith(")"))
        return fenced(latex) if named and not base.brackets and has_script(latex, "^'") else latex

    def call(self, expr: tree.Call, followed: bool, raised: str = "") -> _Written:
        name, (first, *rest) = expr.function, expr.arguments
        if name in OPERATORS:
            head = rf"\log_{script(self.bare(rest[0]))}" if rest else OPERATORS[name]
            if _is_simple(_shown(first)) and not followed:
                return f"{head}{raised} {self.bare(first)}", _POWER
            return head + raised + fenced(self.bare(first)), _POWER
        if name in FENCES:
            return fenced(self.part(first), *FENCES[name]), _ATOM
        if name in ("factorial", "factorial2"):
            marks = "!" if name == "factorial" else "!!"
            operand = self.part(first, _ATOM, followed=True)
            called = isinstance(first, tree.Call) and operand.endswith(")") and operand[0] != "("
            return (fenced(operand) if called else operand) + marks, _POWER
        if name == "conjugate":
            return rf"\overline{{{self.bare(first)}}}", _ATOM
        if name in ("re", "im", "arg"):
            head = r"\arg" if name == "arg" else rf"\operatorname{{{name.title()}}}"
            return head + fenced(self.bare(first)), _ATOM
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
                return fenced(self.bare(first)) + "^{1/2}", _POWER
            return latex, _ATOM if name == "binomial" else _POWER
        head = CALLED.get(name, rf"\operatorname{{{escaped(name)}}}")
        return head + fenced(self.listed(expr.arguments)), _ATOM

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
                body = fenced(body) if re.search(r"(?<![\w\\^])d$", body) else body  # Not "d dx".
                return rf"\int{limits} {body} \, d{variable}", _PRODUCT
            case tree.Sum(lower=lower, upper=upper) | tree.Product(lower=lower, upper=upper):
                head = r"\sum" if isinstance(expr, tree.Sum) else r"\prod"
                head += f"_{{{variable}={self.bare(lower)}}}^{script(self.bare(upper))}"
                if left_open(expr):
                    return f"{head} {self.part(expr.body)}", _OPEN
                loosest = _POWER if ends_in_constant(expr) else _PRODUCT
                return f"{head} {self.part(expr.body, loosest)}", _PRODUCT
            case tree.Limit(point=point, side=side):
                target = self.bare(point)
                if side != "+-":
                    target = self.raisable(point) + f"^{side}"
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

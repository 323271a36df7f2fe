"""Printing what is beyond real algebra: matrices, gradients, sets and the like."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from symbolic.notation.latex_in import words
from symbolic.notation.latex_out.grouping import fenced
from symbolic.notation.latex_out.spelling import escaped
from symbolic.tree import latex_nodes as nodes
from symbolic.tree import nodes as tree
from symbolic.tree import sort_nodes as sorts
from symbolic.tree.coordinates import in_coordinates
from symbolic.tree.nodes import Apply, Expr, Indexed, Symbol

_OPERATORS = {"Sum": r"\sum", "Product": r"\prod", "Integral": r"\int"}
_MATRIX_CALLS = {"det": r"\det", "trace": r"\operatorname{tr}", "diag": r"\operatorname{diag}"}
_NORMS = {"norm": "", "norm_1": "_1", "norm_oo": r"_\infty"}
_DELS = {
    "gradient": (r"\nabla", ""),
    "hessian": (r"\nabla^2", ""),
    "divergence": (r"\nabla", r" \cdot"),
    "curl": (r"\nabla", r" \times"),
    "laplacian": (r"\Delta", ""),
    "jacobian": (r"\mathrm{J}", ""),
}
_FENCES = {
    "tuple": ("(", ")"),
    "list": ("[", "]"),
    "set": (r"\{", r"\}"),
    "angled": (r"\langle ", r" \rangle"),
    "ket": (r"\lvert ", r" \rangle"),
    "bra": (r"\langle ", r" \rvert"),
    "norm": (r"\lVert ", r" \rVert"),
}
_TEMPLATES = {
    "braket": r"\langle #1 \mid #2 \rangle",
    "transform": r"#1 \left\{#2\right\}",
    "mod": r"#1 \pmod{#2}",
    "subscript": "{#1}_{#2}",
    "superscript": "{#1}^{#2}",
    "prescript": "{}^{#1}_{#2} #3",
    "evaluated": r"\left. #1 \right|_{#2}^{#3}",
    **{name: rf"{command}{{#1}}" for command, name in reversed(words.DECORATIONS.items())},
    "bar": r"\overline{#1}",
}
_SIGNS = {
    words.QUALIFIED: r"\mathrel{\text{is related to}}",
    "nothing": "",
    "atop": ";",
    "code": r"\square",
    "d": r"\mathrm{d}",
    "argmin": r"\operatorname*{arg\,min}",
    "argmax": r"\operatorname*{arg\,max}",
    "oiint": r"\oint\!\!\oint",
    "<=": r"\le",
    ">=": r"\ge",
    "!=": r"\ne",
    "~=": r"\approx",
    "#": r"\#",
}
_LARGE = {name[1:] for name in words.LARGE} | {"lim", *words.OPTIMUM_WORDS}

_Latex = Callable[[Expr], str]


def extra_latex(expr: Expr, latex: _Latex) -> str:
    """`latex` prints the parts. A node that is not known here shows its plain text."""
    match expr:
        case nodes.Operation(name, operands):
            return _operation(name, operands, latex)
        case nodes.Phrase(text) if set(text) <= set("0123456789+-"):
            return text
        case nodes.Primed(operand, order):
            return f"{{{_tight(operand, latex)}}}" + "'" * order
        case nodes.Interval(lower, upper, ends):
            return fenced(f"{latex(lower)}, {latex(upper)}", *ends)
        case nodes.OtherRelation(operator, left, right):
            return f"{latex(left)} {_sign(operator)} {latex(right)}"
        case nodes.Over(body, variable, "Integral", domain):
            sign = r"\oint" if expr.is_closed else r"\int"
            below = f"_{{{latex(domain)}}}" if domain.text else ""
            return rf"{sign}{below} {_term(body, latex)} \, d{latex(variable)}"
        case nodes.Over(body, variable, operator, domain):
            while isinstance(body, nodes.Over) and domain.text and body.domain is domain:
                body = body.body  # One sign was written for several indices.
            low, high = getattr(domain.shown, "operands", (domain, nodes.NOTHING))
            limits = f"_{{{latex(low if domain.text else variable)}}}^{{{latex(high)}}}"
            return f"{_OPERATORS[operator]}{limits.removesuffix('^{}')} {_term(body, latex)}"
    return _of_other_sorts(expr, latex)


def _of_other_sorts(expr: Expr, latex: _Latex) -> str:
    match expr:
        case sorts.Matrix(rows):
            entries = r" \\ {}".join(" & ".join(map(latex, row)) for row in rows)
            return rf"\begin{{pmatrix}} {entries} \end{{pmatrix}}"
        case sorts.Identity(size):
            return "I" if size is None else f"I_{{{latex(size)}}}"
        case sorts.Transpose(operand):
            return rf"{{{_tight(operand, latex)}}}^\top"
        case sorts.MatrixCall(function, operand) if function in _NORMS:
            return fenced(latex(operand), *_FENCES["norm"]) + _NORMS[function]
        case sorts.MatrixCall(function, operand):
            inner = latex(operand)
            return _MATRIX_CALLS[function] + (inner if operand.brackets else fenced(inner))
        case sorts.Entry(operand, indices):
            return f"{{{_tight(operand, latex)}}}_{{{','.join(map(latex, indices))}}}"
        case sorts.Cross(left, right):
            return fenced(rf"{_tight(left, latex)} \times {_tight(right, latex)}")
        case sorts.Del():
            return _del(expr, latex)
        case sorts.NthDerivative(body, variable, point, order):
            if isinstance(body, Apply) and body.arguments == (variable,):
                return f"{latex(Symbol(body.function))}^{{({latex(order)})}}{fenced(latex(point))}"
            n, x = f"^{{{latex(order)}}}", latex(variable)
            return _at(rf"\frac{{d{n}}}{{d{x}{n}}} {_tight(body, latex)}", variable, point, latex)
        case sorts.Order(kind, operand):
            return latex(Apply(kind, (operand,)))
        case sorts.Given(operand):
            return rf"\mid {latex(operand)}"
        case sorts.Gaussian(point, mean, variance):
            return r"\mathcal{N}" + fenced(f"{latex(point)}; {latex(mean)}, {latex(variance)}")
        case sorts.Information("KL", laws):
            return r"\operatorname{KL}" + fenced(r" \,\|\, ".join(map(latex, laws)))
        case sorts.Information(_, variables, given):
            known = "" if given is None else rf" \mid {latex(given)}"
            return r"\mathrm{H}" + fenced(", ".join(map(latex, variables)) + known)
    return rf"\text{{{escaped(str(expr))}}}"


def _tight(part: Expr, latex: _Latex) -> str:
    closed = Symbol | Indexed | Apply | sorts.Matrix | nodes.Interval | sorts.Del
    is_whole = part.brackets or isinstance(part, closed) or getattr(part, "name", "") in _FENCES
    return latex(part) if is_whole else fenced(latex(part))


def _term(part: Expr, latex: _Latex) -> str:
    return _tight(part, latex) if isinstance(part, tree.Add) else latex(part)


def _at(derivative: str, variable: Expr, point: Expr, latex: _Latex) -> str:
    if point == variable:
        return derivative
    return rf"\left. {derivative} \right|_{{{latex(variable)} = {latex(point)}}}"


def _del(node: sorts.Del, latex: _Latex) -> str:
    (sign, product), body, variable = _DELS[node.kind], node.body, node.variable
    if written := in_coordinates(node):
        names = ", ".join(map(latex, written[1]))
        return f"{sign}_{{({names})}}{product} {fenced(latex(written[0]))}"
    if isinstance(body, Apply) and body.arguments[body.scripts :] == (variable,):
        call = replace(body, arguments=(*body.arguments[:-1], node.point), brackets="")
        return f"{sign}{product} {latex(call)}"
    operand = latex(body) if body.brackets else fenced(latex(body))
    return _at(f"{sign}_{{{latex(variable)}}}{product} {operand}", variable, node.point, latex)


def _sign(name: str) -> str:
    parts = [name] if name in _SIGNS else name.split()
    return " ".join(_SIGNS.get(word, "\\" * word.isalpha() + word) for word in parts)


def _operation(name: str, operands: Sequence[Expr], latex: _Latex) -> str:
    parts = list(map(latex, operands))
    if name in _FENCES:
        return fenced(", ".join(parts), *_FENCES[name])
    if name in _TEMPLATES and parts:
        pieces = _TEMPLATES[name].split("#")
        filled = pieces[0] + "".join(parts[int(piece[0]) - 1] + piece[1:] for piece in pieces[1:])
        return filled.removesuffix("^{}")
    if name == "words":
        return " ".join(filter(None, parts))
    if name in _LARGE and parts:
        limits = "".join(f"{m}{{{part}}}" for m, part in zip("_^", parts[1:], strict=True) if part)
        return f"{_sign(name)}{limits} {_term(operands[0], latex)}"
    if len(parts) == 2:
        return f"{parts[0]} {_sign(name)} {parts[1]}"
    return " ".join([_sign(name), *(_term(operand, latex) for operand in operands)])

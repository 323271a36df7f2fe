"""Printing what only LaTeX can say: matrices, transposes, sets and the like."""

from collections.abc import Callable

from symbolic.notation.latex_out.grouping import fenced
from symbolic.notation.latex_out.spelling import escaped
from symbolic.tree import latex_nodes as nodes
from symbolic.tree.nodes import Apply, Expr, Indexed, Symbol

_OPERATORS = {"Sum": r"\sum", "Product": r"\prod", "Integral": r"\int"}
_MATRIX_CALLS = {"det": r"\det", "trace": r"\operatorname{tr}"}


def extra_latex(expr: Expr, latex: Callable[[Expr], str]) -> str:
    """`latex` prints the parts. A node that is not known here shows its plain text."""

    def tight(part: Expr) -> str:
        whole = part.brackets or isinstance(part, Symbol | Indexed | Apply | nodes.Matrix)
        return latex(part) if whole else fenced(latex(part))

    match expr:
        case nodes.Matrix(rows):
            entries = r" \\ {}".join(" & ".join(map(latex, row)) for row in rows)
            return rf"\begin{{pmatrix}} {entries} \end{{pmatrix}}"
        case nodes.Transpose(operand):
            return rf"{{{tight(operand)}}}^\top"
        case nodes.Primed(operand, order):
            return f"{{{tight(operand)}}}" + "'" * order
        case nodes.MatrixCall("norm", operand):
            return fenced(latex(operand), r"\lVert ", r" \rVert")
        case nodes.MatrixCall(function, operand) if function in _MATRIX_CALLS:
            return f"{_MATRIX_CALLS[function]} {tight(operand)}"
        case nodes.Order(kind, operand):
            return latex(Apply(kind, (operand,)))
        case nodes.Interval(lower, upper, ends):
            return fenced(f"{latex(lower)}, {latex(upper)}", *ends)
        case nodes.Given(operand):
            return rf"\mid {latex(operand)}"
        case nodes.OtherRelation(operator, left, right):
            mark = f"\\{operator}" if operator.isalpha() else operator
            return f"{latex(left)} {mark} {latex(right)}"
        case nodes.Over(body, variable, "Integral", domain):
            return rf"\int_{{{latex(domain)}}} {tight(body)} \, d{latex(variable)}"
        case nodes.Over(body, variable, operator, domain):
            below = latex(domain if domain.text else variable)
            return f"{_OPERATORS[operator]}_{{{below}}} {tight(body)}"
    return rf"\text{{{escaped(str(expr))}}}"

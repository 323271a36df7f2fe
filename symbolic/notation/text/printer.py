"""Tree to plain text, in the syntax that `parse_text` reads."""

from decimal import Decimal
from fractions import Fraction
from itertools import pairwise

from symbolic.tree import nodes as tree
from symbolic.tree import sort_nodes as sorts
from symbolic.tree.coordinates import in_coordinates
from symbolic.tree.nodes import Expr

_IFF, _IMPLIES, _OR, _AND, _NOT, _RELATION, _SUM, _PRODUCT, _POWER, _ATOM = range(10)
_CONNECTIVES = {
    "iff": (" <=> ", _IFF),
    "implies": (" => ", _IMPLIES),
    "or": (" or ", _OR),
    "and": (" and ", _AND),
}


def to_text(expr: Expr) -> str:
    return _written(expr)[0]


def fraction_text(value: Fraction | int) -> str:
    """Like `str`, which refuses integers of more than 4,300 digits."""
    top = str(Decimal(value.numerator))
    return top if value.denominator == 1 else f"{top}/{Decimal(value.denominator)}"


def _part(expr: Expr, loosest: int) -> str:
    text, binding = _written(expr)
    return f"({text})" if binding < loosest or expr.brackets else text


def _call(name: str, *arguments: Expr | tuple[Expr, ...] | str) -> tuple[str, int]:
    texts = [_call("", *a)[0] if isinstance(a, tuple) else str(a) for a in arguments]
    return f"{name}({', '.join(texts)})", _ATOM


def chain_of(expr: Expr) -> list[tree.Relation] | None:
    """The links of a conjunction that reads as one chain, such as 0 <= q <= 1."""
    if not isinstance(expr, tree.Logic) or expr.operator != "and":
        return None
    links = [link for link in expr.operands if isinstance(link, tree.Relation)]
    joined = all(a.right == b.left for a, b in pairwise(links))
    one_way = not {"<", ">"} <= {link.operator[0] for link in links}
    return links if joined and one_way and len(links) == len(expr.operands) else None


def _written(expr: Expr) -> tuple[str, int]:
    """The text, and how tightly it binds."""
    match expr:
        case tree.Number(value, text):
            plain = text is not None and set(text) <= set("0123456789.eE+-%")
            shown = text if text and plain else fraction_text(value)
            return shown, _PRODUCT if "/" in shown else _ATOM
        case tree.Symbol(name) | tree.Constant(name):
            return name, _ATOM
        case tree.Truth(truth):
            return str(truth), _ATOM
        case tree.Indexed(base, indices):
            return f"{base}[{', '.join(map(to_text, indices))}]", _ATOM
        case tree.Add((first, *rest)):
            later = [
                f" - {_part(term.operand, _PRODUCT)}"
                if isinstance(term, tree.Neg) and not term.brackets
                else f" + {_part(term, _PRODUCT)}"
                for term in rest
            ]
            return _part(first, _SUM) + "".join(later), _SUM
        case tree.Neg(operand):
            return f"-{_part(operand, _PRODUCT)}", _PRODUCT
        case tree.Mul((first, *rest)):
            later = [_part(f, _PRODUCT if isinstance(f, tree.Div) else _POWER) for f in rest]
            later = [f"({text})" if text[0] == "-" else text for text in later]
            return "*".join([_part(first, _PRODUCT), *later]), _PRODUCT
        case tree.Div(numerator, denominator):
            return f"{_part(numerator, _PRODUCT)}/{_part(denominator, _POWER)}", _PRODUCT
        case tree.Pow(power_base, exponent):
            return f"{_part(power_base, _ATOM)}**{_part(exponent, _ATOM)}", _POWER
        case tree.Call(name, arguments):
            return _call(name, *arguments)
        case tree.Apply(name, arguments):
            marks = (" " if isinstance(part, sorts.Given) else ", " for part in arguments)
            listed = "".join(f"{mark}{part}" for mark, part in zip(marks, arguments, strict=True))
            return f"{name}({listed.lstrip(', ')})", _ATOM
        case tree.Property(word, arguments):
            return _call(word, *arguments)
        case tree.Sum() | tree.Product() | tree.Integral():
            return _call(type(expr).__name__, expr.body, (expr.variable, expr.lower, expr.upper))
        case tree.Optimum(body, variable, kind, lower, upper):
            name = kind if kind.startswith("arg") else f"{kind}imum"
            return _call(name, body, (variable, lower, upper))
        case tree.Limit(body, variable, point, side):
            return _call("Limit", body, variable, point, *([] if side == "+-" else [repr(side)]))
        case tree.Derivative(body, variable, point, order):
            text, _ = _call("Derivative", body, variable, *([str(order)] if order > 1 else []))
            return (text, _ATOM) if point == variable else _call("Subs", text, variable, point)
        case tree.Piecewise(branches):
            return _call("Piecewise", *branches)
        case tree.Statistic() | sorts.Information():
            statistic, arguments, given = expr.kind, expr.arguments, expr.given
            tail = "" if given is None else f" | {given}"
            return f"{statistic}({', '.join(map(to_text, arguments))}{tail})", _ATOM
        case tree.Relation(operator, left, right):
            return f"{left} {operator} {right}", _RELATION
        case tree.Distributed(random, family, parameters):
            return f"{random} ~ {_call(family, *parameters)[0]}", _RELATION
        case tree.Logic("not", (operand,)):
            return f"not {_part(operand, _ATOM)}", _NOT
        case tree.Logic(connective, operands):
            if links := chain_of(expr):
                rest_of_chain = "".join(f" {link.operator} {link.right}" for link in links)
                return f"{links[0].left}{rest_of_chain}", _RELATION
            joiner, binding = _CONNECTIVES[connective]
            return joiner.join(_part(operand, binding + 1) for operand in operands), binding
    return _of_other_sorts(expr)


def _of_other_sorts(expr: Expr) -> tuple[str, int]:
    match expr:
        case sorts.Matrix(rows):
            listed = (f"[{', '.join(map(to_text, row))}]" for row in rows)
            return f"Matrix([{', '.join(listed)}])", _ATOM
        case sorts.Identity(size):
            return ("Identity", _ATOM) if size is None else _call("Identity", size)
        case sorts.Transpose(operand):
            return _call("transpose", operand)
        case sorts.MatrixCall(name, operand) | sorts.Order(name, operand):
            return _call(name, operand)
        case sorts.Entry(operand, indices):
            return _call("entry", operand, *indices)
        case sorts.Cross(left, right):
            return _call("cross", left, right)
        case sorts.Del(body, variable, point, kind):
            if written := in_coordinates(expr):
                return _call(kind, *written)
            text, _ = _call(kind, body, variable)
            return (text, _ATOM) if point == variable else _call("Subs", text, variable, point)
        case sorts.NthDerivative(body, variable, point, order):
            text, _ = _call("Derivative", body, (variable, order))
            return (text, _ATOM) if point == variable else _call("Subs", text, variable, point)
        case sorts.Given(operand):
            return f"| {operand}", _ATOM
        case sorts.Gaussian(point, mean, variance):
            return f"N({point}; {mean}, {variance})", _ATOM
    # Nodes defined elsewhere print themselves.
    own = type(expr).__str__ is not Expr.__str__
    return str(expr) if own else tree.structure(expr), _ATOM

"""SymPy's matrices, complex numbers and orders, to and from the nodes of `sort_nodes`."""

from collections.abc import Callable, Iterator, Mapping
from typing import Any, TypeAlias

import sympy

from symbolic.errors import InvalidInput
from symbolic.statements.sorts import Form, Sort, Unknown
from symbolic.tree import nodes as tree
from symbolic.tree import sort_nodes as sorts
from symbolic.tree.nodes import Expr, Property, Symbol

Importer: TypeAlias = Callable[[Any], Expr]

_MATRIX_CALLS = {sympy.Trace: "trace", sympy.Determinant: "det"}


def imported_sort(expr: Any, inward: Importer) -> Expr | None:
    """None for what is none of those."""
    name, arguments = type(expr).__name__, expr.args
    if expr is sympy.I:
        return sorts.IMAGINARY_UNIT
    if name in sorts.COMPLEX_PARTS:
        return tree.Call(name, (inward(arguments[0]),))
    if type(expr) in _MATRIX_CALLS:
        return sorts.MatrixCall(_MATRIX_CALLS[type(expr)], inward(arguments[0]))
    if isinstance(expr, sympy.Order):
        return sorts.Order("O", inward(expr.expr))
    if isinstance(expr, sympy.MatrixBase):
        return sorts.Matrix(tuple(tuple(map(inward, row)) for row in expr.tolist()))
    if isinstance(expr, sympy.Derivative) and len(expr.variable_count) == 1:
        ((x, order),) = expr.variable_count
        if not order.is_Integer and isinstance(variable := inward(x), Symbol):
            return sorts.NthDerivative(inward(expr.expr), variable, variable, inward(order))
    if name == "MatrixElement":
        return sorts.Entry(inward(arguments[0]), tuple(inward(k + 1) for k in arguments[1:]))
    return _imported_matrix(expr, inward) if isinstance(expr, sympy.MatrixExpr) else None


def _imported_matrix(expr: Any, inward: Importer) -> Expr:
    if isinstance(expr, sympy.MatrixSymbol):
        return Symbol(expr.name)
    if isinstance(expr, sympy.ZeroMatrix):
        return tree.ZERO
    parts = tuple(map(inward, expr.args))
    match type(expr).__name__:
        case "MatAdd":
            return tree.Add(parts)
        case "MatMul":
            return tree.Mul(parts)
        case "MatPow":
            return tree.Pow(*parts)
        case "Inverse":
            return parts[0] ** -1
        case "Identity":
            return sorts.Identity(parts[0])
        case "Transpose":
            return sorts.Transpose(parts[0])
        case "Adjoint":
            return tree.Call("conjugate", (sorts.Transpose(parts[0]),))
    raise InvalidInput(f"cannot use SymPy's {type(expr).__name__}")


def declared_by_sympy(formulas: list[Any], inward: Importer) -> Iterator[Expr]:
    """A MatrixSymbol has its shape and real entries. An Order says where its variable tends."""
    parts = (part for formula in formulas for part in sympy.preorder_traversal(formula))
    for part in dict.fromkeys(parts):
        if isinstance(part, sympy.MatrixSymbol):
            yield Property("matrix", (Symbol(part.name), *map(inward, part.shape)))
        elif isinstance(part, sympy.Order):
            for x, point in zip(part.variables, part.point, strict=True):
                yield Property("tends", (inward(x), inward(point)))


def exported_sort(expr: Expr, out: Callable[[Expr], Any]) -> Any:
    """None if SymPy has no form for it, as for the transpose of what it takes to be a number."""
    match expr:
        case sorts.Matrix(rows):
            return sympy.ImmutableMatrix([list(map(out, row)) for row in rows])
        case sorts.Identity(Expr() as size):
            return sympy.Identity(out(size))
        case sorts.NthDerivative(body, x, point, order) if point == x:
            return sympy.Derivative(out(body), (out(x), out(order)))
        case sorts.Transpose(operand) if (matrix := out(operand)).is_Matrix:
            return matrix.T
        case sorts.MatrixCall("det" | "trace" as name, operand) if (
            matrix := out(operand)
        ).is_Matrix:
            return getattr(sympy, name)(matrix)
    return None


def matrix_symbols(declared: Mapping[Unknown, Sort], out: Callable[[Expr], Any]) -> dict[str, Any]:
    """As `Naming.own`. SymPy's sequences and functions have no shape, but they need not commute."""
    own: dict[str, Any] = {}
    for unknown, sort in declared.items():
        if sort.shape and unknown.form == Form.SINGLE:
            own[unknown.name] = sympy.MatrixSymbol(unknown.name, *map(out, sort.shape))
        elif sort.shape:
            own[f"{unknown.name}[]"] = sympy.IndexedBase(unknown.name, commutative=False)
            own[f"{unknown.name}()"] = sympy.Function(unknown.name, commutative=False)
    return own

"""What `name(arguments)` means for complex numbers, matrices, orders and events."""

from collections.abc import Callable
from functools import partial
from typing import Any, get_args

from symbolic.errors import InvalidInput
from symbolic.notation.text.calls import Argument, number, variable_name
from symbolic.tree import nodes as tree
from symbolic.tree import sort_nodes as sorts
from symbolic.tree.coordinates import over_coordinates
from symbolic.tree.nodes import Expr, Indexed, Property, Symbol

_OF_MATRICES = """
    symmetric positive_definite positive_semidefinite orthogonal invertible diagonal hermitian
    unitary
"""
_NORMS: dict[Argument, str] = {tree.ONE: "norm_1", tree.INFINITY: "norm_oo"}


def _unknown(argument: Argument) -> Expr:
    if not isinstance(argument, Symbol | Indexed | tree.Apply):
        raise InvalidInput("expected a name here, such as x, x[i] or f(x)")
    return argument


def _names(word: Any, first: Argument, *more: Argument) -> Expr:
    return Property(word, tuple(map(_unknown, (first, *more))))


def _of_matrices(word: Any, first: Argument, *more: Argument) -> Expr:
    return Property(word, tuple(map(number, (first, *more))))


def _shaped(word: Any, dimensions: int, *arguments: Argument) -> Expr:
    """vector(u, v, n) declares two vectors at once."""
    names, sizes = arguments[:-dimensions], tuple(map(number, arguments[-dimensions:]))
    if not names:
        raise InvalidInput("write vector(x, length) or matrix(A, rows, columns)")
    for size in sizes:
        if (count := tree.as_fraction(size)) is not None and (count < 1 or count % 1):
            raise InvalidInput(f"a size is a whole number from 1, not {size}")
    return tree.all_of(*(Property(word, (_unknown(name), *sizes)) for name in names))


def _del(kind: Any, body: Argument, variable: Argument) -> Expr:
    if not isinstance(variable, tuple):
        return sorts.Del(number(body), variable_name(variable), variable_name(variable), kind)
    if len(set(variable)) < len(variable):
        raise InvalidInput("a coordinate is listed twice")
    return over_coordinates(kind, number(body), [variable_name(x) for x in variable])


def _norm(operand: Argument, order: Argument | None = None) -> Expr:
    if order is not None and order not in _NORMS:
        raise InvalidInput("the order of a norm is 1 or oo; with none it is Euclidean")
    return sorts.MatrixCall("norm" if order is None else _NORMS[order], number(operand))


def _entry(operand: Argument, row: Argument, column: Argument | None = None) -> Expr:
    indices = (row,) if column is None else (row, column)
    return sorts.Entry(number(operand), tuple(map(number, indices)))


def _of_one(node: Callable[[str, Expr], Expr], name: str, operand: Argument) -> Expr:
    return node(name, number(operand))


def _part(name: str, operand: Argument) -> Expr:
    return tree.Call(name, (number(operand),))


def _entropy(first: Argument, *more: Argument) -> Expr:
    return sorts.Information("entropy", tuple(map(number, (first, *more))))


SORT_CALLS: dict[str, Callable[..., Expr]] = {
    **{word: partial(_names, word) for word in ["complex", "event", "density"]},
    **{word: partial(_of_matrices, word) for word in _OF_MATRICES.split()},
    **{name: partial(_part, name) for name in sorts.COMPLEX_PARTS},
    **{name: partial(_of_one, sorts.MatrixCall, name) for name in sorts.MATRIX_FUNCTIONS},
    **{kind: partial(_of_one, sorts.Order, kind) for kind in sorts.ORDER_KINDS},
    **{kind: partial(_del, kind) for kind in get_args(sorts.DelKind)},
    "vector": partial(_shaped, "vector", 1),
    "matrix": partial(_shaped, "matrix", 2),
    "tends": lambda x, point: Property("tends", (variable_name(x), number(point))),
    "norm": _norm,
    "entry": _entry,
    "entropy": _entropy,
    "KL": lambda x, y: sorts.Information("KL", (number(x), number(y))),
    "Identity": lambda size: sorts.Identity(number(size)),
    "transpose": lambda x: sorts.Transpose(number(x)),
    "adjoint": lambda x: _part("conjugate", sorts.Transpose(number(x))),
    "inverse": lambda x: number(x) ** -1,
    "dot": lambda u, v: tree.Mul((sorts.Transpose(number(u)), number(v))),
    "cross": lambda u, v: sorts.Cross(number(u), number(v)),
}

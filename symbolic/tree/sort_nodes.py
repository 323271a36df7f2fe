"""Nodes for what is not a real number: matrices, gradients, orders and densities.

A complex number needs only `IMAGINARY_UNIT` and `COMPLEX_PARTS`. An event is a name that stands
where a condition would, inside `Pr`. Which names are of which sort is said by a `Property`.
"""

from dataclasses import field
from typing import Literal, TypeAlias

from symbolic.tree.nodes import Binder, Constant, Expr, node_class

IMAGINARY_UNIT = Constant("I")
"""Parsers give the symbol I, since it may be a variable. Elaboration decides."""
COMPLEX_PARTS = frozenset({"re", "im", "conjugate", "arg"})
"""The functions, in a `Call`, that take a complex number apart."""

MATRIX_FUNCTIONS = ("det", "trace", "norm", "norm_1", "norm_oo", "diag")
DelKind: TypeAlias = Literal["gradient", "jacobian", "hessian", "divergence", "curl", "laplacian"]
ORDER_KINDS = ("O", "o", "Theta", "Omega")


@node_class
class Matrix(Expr):
    """Written out entry by entry. A vector is one column."""

    rows: tuple[tuple[Expr, ...], ...]


@node_class
class Identity(Expr):
    """With no `size`, it has the size that its place asks for."""

    size: Expr | None = None


@node_class
class Transpose(Expr):
    """An inner product is `Transpose(u)*v`, and a conjugate transpose is its `conjugate`."""

    operand: Expr


@node_class
class MatrixCall(Expr):
    """One of `MATRIX_FUNCTIONS`. `norm` is the root of the sum of the entries' squared moduli.
    `norm_1` and `norm_oo` take a vector, and `diag` puts one on a diagonal."""

    function: str
    operand: Expr


@node_class
class Entry(Expr):
    """One entry of a vector or a matrix, counting from 1. `x[i]` of a vector x means the same."""

    operand: Expr
    indices: tuple[Expr, ...]


@node_class
class Cross(Expr):
    left: Expr
    right: Expr


@node_class
class Del(Binder):
    """A derivative of `body` in a vector or a matrix, taken at `point`, whose shape it has.

    In gradient(f(x), x) the point is x itself. In gradient(f(x, y), (x, y)) it is the column of x
    and y, and the body has entries of the bound variable in their places.
    """

    point: Expr
    kind: DelKind = "gradient"
    is_listed: bool = field(default=False, compare=False, repr=False, kw_only=True)
    """Whether the author listed coordinates, and so never named the bound variable."""


@node_class
class NthDerivative(Binder):
    """A derivative whose `order` is a formula, whole and not negative."""

    point: Expr
    order: Expr


@node_class
class Order(Expr):
    """Some function of that order, as `tends` has its variable move. One of `ORDER_KINDS`."""

    kind: str
    operand: Expr


@node_class
class Given(Expr):
    """The first argument after the bar in p(y | m)."""

    operand: Expr


@node_class
class Gaussian(Expr):
    """The density N(x; mean, variance). For a vector x, the variance is a matrix."""

    point: Expr
    mean: Expr
    variance: Expr


@node_class
class Information(Expr):
    """In nats: the joint entropy of some random variables, or KL(X, Y) between their laws."""

    kind: Literal["entropy", "KL"]
    arguments: tuple[Expr, ...]
    given: Expr | None = None

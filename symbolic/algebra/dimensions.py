"""The shape of each part of a formula. Shapes that do not fit are an error that names both."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import NoReturn, TypeAlias

from symbolic.algebra import forms
from symbolic.errors import InvalidInput
from symbolic.statements.hypotheses import ForAll
from symbolic.statements.sorts import Form, Sort, Unknown, unknown_of, unknowns_in
from symbolic.tree import nodes as tree
from symbolic.tree import sort_nodes as sorts
from symbolic.tree.nodes import ONE, ZERO, Expr, Symbol, as_expr, as_fraction, node_class
from symbolic.tree.traversal import children, free_symbols, has_node, map_children, substitute

Shape: TypeAlias = tuple[Expr, Expr]

SCALAR: Shape = (ONE, ONE)
ANY_SQUARE: Shape = (Symbol("any"), Symbol("the same"))
"""Of an identity that has no size of its own."""
MATRIX_PROPERTIES = frozenset(
    {"symmetric", "positive_definite", "positive_semidefinite", "orthogonal", "invertible"}
    | {"diagonal", "hermitian", "unitary"}
)
_THREE = as_expr(3)
_PARTWISE = ("re", "im", "conjugate")


@node_class
class Inverse(Expr):
    """Of a matrix. It keeps the rules for the powers of numbers away."""

    operand: Expr

    def __str__(self) -> str:
        return f"inverse({self.operand})"


@node_class
class Unit(Expr):
    """The column of that size with a 1 in one place, and zeros elsewhere."""

    index: Expr
    size: Expr

    def __str__(self) -> str:
        return f"unit({self.index}, {self.size})"


@node_class
class Ones(Expr):
    rows: Expr
    columns: Expr

    def __str__(self) -> str:
        return f"ones({self.rows}, {self.columns})"


class Shapes:
    """`typed` checks a formula and writes it so that each node has one meaning: a product has two
    factors, A^-1 is an `Inverse`, x[i] of a vector is an `Entry`, and a bound vector has a name of
    its own. `of` then gives the shape of any part."""

    def __init__(self, declared: Mapping[Unknown, Sort], facts: Iterable[Expr] = ()) -> None:
        sizes = {name for s in declared.values() for n in s.shape or () for name in free_symbols(n)}
        self._sizes = sizes
        self._values: dict[str, Expr] = {}
        for fact in facts:
            match fact:
                case tree.Relation("==", Symbol(name), value) if name in sizes - {*self._values}:
                    if name not in free_symbols(value := substitute(value, self._values)):
                        known = {k: substitute(v, {name: value}) for k, v in self._values.items()}
                        self._values = {**known, name: value}
        self.declared: dict[Unknown, Shape] = {
            unknown: (self.size(sort.shape[0]), self.size(sort.shape[1]))
            for unknown, sort in declared.items()
            if sort.shape
        }
        self._arguments: dict[tuple[str, int], tuple[Expr, list[Shape]]] = {}
        self._known: dict[Expr, Shape] = {}

    def size(self, expr: Expr) -> Expr:
        expr = substitute(expr, self._values)
        return expr if isinstance(expr, Symbol | tree.Number) else forms.simplify(expr)

    def new_symbol(self, stem: str, shape: Shape) -> Symbol:
        symbol = Symbol(f"{stem}'{len(self.declared)}")
        self.declared[Unknown(symbol.name)] = shape
        return symbol

    def typed(self, expr: Expr) -> Expr:
        expr = self._rewritten(expr)
        self.of(expr)
        return expr

    def _rewritten(self, expr: Expr) -> Expr:
        if isinstance(expr, tree.Property) and expr.name not in MATRIX_PROPERTIES | {"integer"}:
            return expr
        if isinstance(expr, tree.Binder):
            return self._bound(expr)
        is_term = isinstance(expr, tree.Indexed) and unknown_of(expr) in self.declared
        if isinstance(expr, tree.Indexed) and not is_term and Unknown(expr.base) in self.declared:
            expr = sorts.Entry(Symbol(expr.base), expr.indices)
        expr = map_children(expr, self._rewritten)
        match expr:
            case tree.Mul(factors) if any(self.of(factor) != SCALAR for factor in factors):
                return self._grouped(factors)
            case tree.Pow(base, exponent) if self.of(base) != SCALAR:
                if (count := as_fraction(exponent)) is not None and count < 0:
                    return Inverse(base) if count == -1 else Inverse(base) ** -count
            case tree.Call("Abs", (operand,)) if ONE in self.of(operand) != SCALAR:
                return sorts.MatrixCall("norm", operand)
            case tree.Statistic("Var" | "Cov", arguments):
                return replace(expr, arguments=tuple(map(self._column, arguments)))
        return expr

    def _column(self, vector: Expr) -> Expr:
        rows, columns = self.of(vector)
        return sorts.Transpose(vector) if rows == ONE != columns else vector

    def _bound(self, node: tree.Binder) -> Expr:
        outside = map_children(replace(node, body=ZERO), self._rewritten)
        assert isinstance(outside, tree.Binder)
        name, variable = node.variable.name, node.variable
        moves = isinstance(outside, tree.Derivative | sorts.Del)
        shape = self.of(children(outside)[1]) if moves else SCALAR
        if isinstance(node, ForAll):
            shape = self.of(variable)
        elif not moves and self.of(variable) != SCALAR:
            raise InvalidInput(f"{variable} is {self._told(variable)}, so it cannot be bound here")
        elif name in self._sizes.union(*map(free_symbols, self._values.values())) and (
            has_node(node.body, sorts.Identity)
            or any({u, Unknown(u.name)} & self.declared.keys() for u in unknowns_in(node.body))
        ):
            raise InvalidInput(f"{variable} is a size, so it cannot be bound in {node}")
        body = node.body
        if self.of(variable) != shape:
            variable = self.new_symbol(name, shape)
            body = substitute(body, {name: variable})
        outside = replace(outside, body=self._rewritten(body), variable=variable)
        if isinstance(outside, tree.Derivative) and shape != SCALAR:
            if outside.order > 1 or self.of(outside.body) != SCALAR:
                raise InvalidInput(f"write {node} as a gradient, a jacobian or a hessian")
            return sorts.Del(outside.body, variable, outside.point)
        return outside

    def _grouped(self, factors: Iterable[Expr]) -> Expr:
        """In A uᵀv the last two make a number first, since A uᵀ has no meaning."""
        pending: list[Expr] = []
        for factor in factors:
            while pending and self._fit(pending[-1], factor):
                factor = tree.Mul((pending.pop(), factor))
            pending.append(factor)
        if len(pending) > 1:
            self._refuse("multiply", pending[0], pending[1])
        return pending[0]

    def _fit(self, left: Expr, right: Expr) -> bool:
        a, b = self.of(left), self.of(right)
        return a[1] == b[0] or not {a, b}.isdisjoint({SCALAR, ANY_SQUARE})

    def of(self, expr: Expr) -> Shape:
        if isinstance(expr, Symbol):
            return self.declared.get(Unknown(expr.name), SCALAR)
        if (shape := self._known.get(expr)) is None:
            shape = self._known[expr] = self._shape(expr)
        return shape

    def _shape(self, expr: Expr) -> Shape:
        of = self.of
        match expr:
            case tree.Add(terms):
                return self._common("add", terms)
            case tree.Relation("==" | "!=", left, right):
                self._common("compare", (left, right))
                return SCALAR
            case tree.Mul(factors) if len(factors) == 2:
                if not self._fit(*factors):
                    self._refuse("multiply", *factors)
                a, b = map(of, factors)
                if SCALAR in (a, b) or ANY_SQUARE in (a, b):
                    return b if a == SCALAR or (a == ANY_SQUARE and b != SCALAR) else a
                return a[0], b[1]
            case tree.Neg(operand) | tree.Statistic("E", (operand,)):
                return of(operand)
            case tree.Div(top, bottom):
                self._scalars(expr, [bottom])
                return of(top)
            case tree.Pow(base, exponent):
                self._scalars(expr, [exponent])
                return self._square(base, expr)
            case Inverse(operand):
                return self._square(operand, expr)
            case tree.Call(name, (operand,)) if name in _PARTWISE:
                return of(operand)
            case tree.Statistic("Var" | "Cov", arguments):
                return self._length(arguments[0], expr), self._length(arguments[-1], expr)
            case tree.Indexed():
                self._scalars(expr, children(expr))
                return self.declared.get(unknown_of(expr), SCALAR)
            case tree.Apply(name, arguments):
                shapes = list(map(of, arguments))
                first, before = self._arguments.setdefault((name, len(shapes)), (expr, shapes))
                if before != shapes:
                    raise InvalidInput(f"{first} and {expr} give {name} arguments of unlike shapes")
                return self.declared.get(Unknown(name, Form.FUNCTION), SCALAR)
            case tree.Sum() | tree.Integral() | tree.Limit() | tree.Derivative():
                self._scalars(expr, children(expr)[1:])
                return of(expr.body)
            case tree.Piecewise(branches):
                self._scalars(expr, [when for _, when in branches])
                return self._common("choose between", [value for value, _ in branches])
            case tree.Property(name, arguments):
                for argument in arguments if name in MATRIX_PROPERTIES else ():
                    self._square(argument, expr)
                return SCALAR
            case tree.Distributed() | sorts.Information() | sorts.Given():
                return SCALAR
        return self._of_matrix_node(expr)

    def _of_matrix_node(self, expr: Expr) -> Shape:
        of = self.of
        match expr:
            case sorts.Identity(size):
                return ANY_SQUARE if size is None else (self.size(size), self.size(size))
            case Unit(_, size):
                return size, ONE
            case Ones(height, width):
                return height, width
            case sorts.Transpose(operand):
                return ANY_SQUARE if of(operand) == ANY_SQUARE else (of(operand)[1], of(operand)[0])
            case sorts.Matrix(rows):
                return self._of_blocks(rows)
            case sorts.MatrixCall(name, operand):
                self._sized(operand, expr)
                if name in ("det", "trace"):
                    self._square(operand, expr)
                elif name != "norm":
                    length = self._length(operand, expr)
                    return (length, length) if name == "diag" else SCALAR
                return SCALAR
            case sorts.Entry(operand, indices):
                self._scalars(expr, indices)
                if len(indices) > 2:
                    raise InvalidInput(f"{expr} has too many indices")
                self._sized(operand, expr)
                sizes = [self._length(operand, expr)] if len(indices) == 1 else of(operand)
                for place, most in zip(
                    map(as_fraction, indices), map(as_fraction, sizes), strict=True
                ):
                    if place is not None and not 1 <= place <= (most or place):
                        raise InvalidInput(
                            f"{operand} is {self._told(operand)}, so it has no {expr}"
                        )
                return SCALAR
            case sorts.Cross(left, right):
                if (self._length(left, expr), self._length(right, expr)) != (_THREE, _THREE):
                    self._refuse("take the cross product of", left, right)
                return self._common("take the cross product of", (left, right))
            case sorts.Gaussian(point, mean, variance):
                self._common("compare", (point, mean))
                length = self._length(point, expr)
                if of(variance) not in ((length, length), ANY_SQUARE):
                    self._refuse("make a density of", point, variance)
                return SCALAR
            case sorts.Del():
                return self._of_derivative(expr)
        self._scalars(expr, children(expr))
        return SCALAR

    def _of_derivative(self, node: sorts.Del) -> Shape:
        body, point, kind = node.body, node.point, node.kind
        if kind in ("gradient", "hessian"):
            self._scalars(node, [body])
        if kind == "gradient":
            return self.of(point)
        size = self._length(point, node)
        if kind in ("hessian", "laplacian"):
            return (size, size) if kind == "hessian" else self.of(body)
        length = self._length(body, node)
        if kind != "jacobian" and (length != size or (kind == "curl" and size != _THREE)):
            self._refuse(f"take the {kind} with", body, point)
        return {"jacobian": (length, size), "curl": (_THREE, ONE)}.get(kind, SCALAR)

    def _of_blocks(self, rows: tuple[tuple[Expr, ...], ...]) -> Shape:
        for row in rows:
            for part, above in zip(row, rows[0], strict=True):
                self._sized(part, part)
                if self.of(part)[0] != self.of(row[0])[0]:
                    self._refuse("put side by side", row[0], part)
                if self.of(part)[1] != self.of(above)[1]:
                    self._refuse("stack", above, part)
        heights, widths = (self.of(row[0])[0] for row in rows), (self.of(x)[1] for x in rows[0])
        return self.size(tree.Add(tuple(heights))), self.size(tree.Add(tuple(widths)))

    def _common(self, verb: str, parts: Iterable[Expr]) -> Shape:
        """The number 0 also stands for a matrix of zeros."""
        first, *others = [part for part in parts if as_fraction(part) != 0] or [ZERO]
        for other in others:
            first, other = (other, first) if self.of(first) == ANY_SQUARE else (first, other)
            a, b = self.of(first), self.of(other)
            if a != b and not (b == ANY_SQUARE and a[0] == a[1] != ONE):
                self._refuse(verb, first, other)
        return self.of(first)

    def _scalars(self, whole: Expr, parts: Iterable[Expr]) -> None:
        for part in parts:
            if self.of(part) != SCALAR:
                raise InvalidInput(f"in {whole}, {part} is {self._told(part)} and not a number")

    def _square(self, part: Expr, whole: Expr) -> Shape:
        shape = self.of(part)
        if shape[0] != shape[1] and shape != ANY_SQUARE:
            raise InvalidInput(f"in {whole}, {part} is {self._told(part)} and not square")
        return shape

    def _sized(self, part: Expr, whole: Expr) -> None:
        if self.of(part) == ANY_SQUARE:
            raise InvalidInput(f"in {whole}, the identity needs a size, as in Identity(n)")

    def _length(self, part: Expr, whole: Expr) -> Expr:
        rows, columns = self.of(part)
        if ONE not in (rows, columns):
            raise InvalidInput(f"in {whole}, {part} is {self._told(part)} and not a vector")
        return columns if rows == ONE else rows

    def _told(self, part: Expr) -> str:
        rows, columns = shape = self.of(part)
        return {SCALAR: "a number", ANY_SQUARE: "square"}.get(shape, f"{rows} × {columns}")

    def _refuse(self, verb: str, one: Expr, other: Expr) -> NoReturn:
        raise InvalidInput(
            f"cannot {verb} {one}, which is {self._told(one)}, and {other}, which is "
            f"{self._told(other)}"
        )

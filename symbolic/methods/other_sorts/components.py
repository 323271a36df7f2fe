"""Vectors and matrices of known size, written out entry by entry."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from fractions import Fraction
from functools import partial
from itertools import combinations
from typing import Any

from symbolic.algebra import grids
from symbolic.algebra.dimensions import MATRIX_PROPERTIES, SCALAR, Inverse, Shapes
from symbolic.algebra.tree_scalars import TreeScalars, folded
from symbolic.errors import Unsupported
from symbolic.methods.other_sorts.problem import Problem
from symbolic.statements.domain import needing
from symbolic.statements.sorts import Sort, Unknown, unknown_of
from symbolic.tree import nodes as tree
from symbolic.tree import sort_nodes as sorts
from symbolic.tree.building import PI, equal, unequal
from symbolic.tree.nodes import Expr, Symbol, all_of, as_expr, as_fraction
from symbolic.tree.traversal import children, map_children, substitute

_MAX_ENTRIES = 36


class Components:
    """Each result is equal to the formula, and is defined just where that is."""

    def __init__(self, problem: Problem, shapes: Shapes) -> None:
        self.problem, self.shapes = problem, shapes
        is_complex = any(map(problem.is_complex, (problem.claim, *problem.facts)))
        self.linear = grids.Linear(TreeScalars(are_real=not is_complex))
        self.sorts: dict[Unknown, Sort] = {u: s for u, s in problem.sorts.items() if not s.shape}

    def condition(self, expr: Expr) -> Expr:
        match expr:
            case tree.Logic() | tree.Truth():
                return map_children(expr, self.condition)
            case tree.Relation(operator, left, right) if self.shapes.of(left - right) != SCALAR:
                same = self._zero(self.linear.subtract(self.value(left), self.value(right)))
                return same if operator == "==" else tree.Logic("not", (same,))
            case tree.Relation():
                return map_children(expr, self._scalar)
            case tree.Property(name, matrices) if name in MATRIX_PROPERTIES:
                return all_of(*(self._property(name, self.value(matrix)) for matrix in matrices))
        if not self.problem.is_real(expr):
            raise Unsupported(f"cannot write out {expr}")
        return expr

    def _zero(self, value: Any) -> Expr:
        entries = [value.factor] if type(value) is grids.Stretch else grids.entries(value)
        return all_of(*dict.fromkeys(equal(entry, 0) for entry in entries))

    def _property(self, name: str, matrix: Any) -> Expr:
        linear, size, rows = self.linear, grids.shape(matrix)[0], grids.rows_of(matrix)
        mirrored = grids.transposed(matrix)
        if name not in ("symmetric", "orthogonal"):
            mirrored = grids.mapped(lambda z: linear.scalars.call("conjugate", z), mirrored)
        if name == "invertible":
            return unequal(linear.det(matrix), 0)
        if name == "diagonal":
            return all_of(
                *(equal(rows[i][j], 0) for i in range(size) for j in range(size) if i != j)
            )
        if name in ("orthogonal", "unitary"):
            grams = [linear.multiply(mirrored, matrix), linear.multiply(matrix, mirrored)]
            return all_of(*(self._zero(linear.subtract(g, grids.identity(size))) for g in grams))
        minor = linear.minors(matrix)
        chosen = [places for k in range(size) for places in combinations(range(size), k + 1)]
        minors = [
            as_expr(minor(places, places)) for places in chosen if name.startswith("positive")
        ]
        signs = (value > 0 if name == "positive_definite" else value >= 0 for value in minors)
        return all_of(self._zero(linear.subtract(matrix, mirrored)), *signs)

    def _scalar(self, expr: Expr) -> Expr:
        return (
            self.condition(expr)
            if isinstance(expr, tree.Condition)
            else as_expr(grids.scalar(self.value(expr)))
        )

    def _count(self, size: Expr) -> int:
        if (count := as_fraction(size)) is None or count % 1:
            raise Unsupported(f"{size} is not a known size")
        return int(count)

    def value(self, expr: Expr) -> Any:
        linear, value = self.linear, self.value
        match expr:
            case Symbol() | tree.Apply() | tree.Indexed():
                return self._unknown(expr)
            case tree.Add(terms):
                total = value(terms[0])
                for term in terms[1:]:
                    total = linear.add(total, value(term))
                return total
            case tree.Neg(operand):
                return linear.multiply(Fraction(-1), value(operand))
            case tree.Mul(factors):
                return linear.product(map(value, factors))
            case tree.Div(top, bottom):
                return linear.divide(value(top), value(bottom))
            case tree.Pow(sorts.MatrixCall("norm", operand), n) if as_fraction(n) == 2:
                return linear.squared_norm(value(operand))
            case tree.Pow(base, exponent):
                found = linear.power(matrix := value(base), count := value(exponent))
                is_dropped = count == 0 and type(matrix) is grids.Grid
                return grids.mapped(partial(_part_of, matrix), found) if is_dropped else found
            case Inverse(operand):
                return linear.power(value(operand), Fraction(-1))
            case sorts.Matrix(rows):
                return grids.blocks([list(map(value, row)) for row in rows])
            case sorts.Identity(size):
                unit = grids.Stretch(Fraction(1))
                return unit if size is None else grids.identity(self._count(self.shapes.size(size)))
            case sorts.Transpose(operand):
                return grids.transposed(value(operand))
            case sorts.MatrixCall(name, operand):
                found = linear.function(name, matrix := value(operand))
                return _part_of(matrix, found) if name == "trace" else found
            case sorts.Entry(operand, indices):
                at = [self._count(self._scalar(k)) for k in indices]
                return _part_of(matrix := value(operand), grids.entry_at(matrix, at))
            case sorts.Cross(left, right):
                return linear.cross(value(left), value(right))
            case sorts.Gaussian(point, mean, variance):
                return linear.gaussian(value(point), value(mean), value(variance), PI)
            case tree.Call("re" | "im" | "conjugate" as name, (operand,)):
                return grids.mapped(lambda entry: linear.scalars.call(name, entry), value(operand))
            case sorts.Del():
                return self._derivative(expr)
            case tree.Sum(body, k, lower, upper) if None not in map(as_fraction, (lower, upper)):
                places = range(self._count(lower), self._count(upper) + 1)
                if 0 < len(places) <= _MAX_ENTRIES:
                    return value(
                        tree.Add(tuple(substitute(body, {k.name: as_expr(j)}) for j in places))
                    )
            case tree.Statistic("Var" | "Cov", arguments, None):
                first, last = (grids.vector(value(arguments[k])) for k in (0, -1))
                return grids.grid(
                    len(first),
                    len(last),
                    lambda i, j: tree.Statistic("Cov", (as_expr(first[i]), as_expr(last[j]))),
                )
        if self.shapes.of(expr) == SCALAR:
            return folded(map_children(expr, self._scalar))
        if isinstance(expr, tree.Binder):
            outside = map_children(replace(expr, body=tree.ZERO), self._scalar)
            return grids.mapped(lambda x: replace(outside, body=as_expr(x)), value(expr.body))  # type: ignore[call-arg]
        if isinstance(expr, tree.Statistic) and expr.given is None:
            return grids.mapped(
                lambda x: tree.Statistic("E", (as_expr(x),)), value(children(expr)[0])
            )
        return self._refuse(expr)

    def _refuse(self, expr: Expr) -> Any:
        raise Unsupported(f"cannot write out {expr}")

    def _unknown(self, node: Symbol | tree.Apply | tree.Indexed) -> Any:
        rows, columns = map(self._count, self.shapes.of(node))
        if rows * columns > _MAX_ENTRIES:
            self._refuse(node)
        unknown = unknown_of(node)
        parts = tuple(
            as_expr(x) for part in children(node) for x in grids.entries(self.value(part))
        )

        def entry(i: int, j: int) -> Expr:
            place = f"{i + 1}, {j + 1}" if min(rows, columns) > 1 else i + j + 1
            name = f"{unknown.name}[{place}]" if rows * columns > 1 else unknown.name
            if sort := self.problem.sorts.get(unknown):
                self.sorts[unknown._replace(name=name)] = replace(sort, shape=None)
            return Symbol(name) if isinstance(node, Symbol) else type(node)(name, parts)

        return grids.grid(rows, columns, entry)

    def _derivative(self, node: sorts.Del) -> Any:
        x = self.shapes.new_symbol("x", self.shapes.of(node.point))
        body = self.value(substitute(node.body, {node.variable.name: x}))
        centre = self.value(node.point)
        pairs = list(
            zip(grids.entries(self.value(x)), map(as_expr, grids.entries(centre)), strict=True)
        )

        def slope(entry: Any, places: Sequence[int]) -> Expr:
            fixed: Mapping[str, Expr] = {
                v.name: at for k, (v, at) in enumerate(pairs) if k not in places
            }
            found = substitute(as_expr(entry), fixed)
            for k in dict.fromkeys(places):
                found = tree.Derivative(found, *pairs[k], places.count(k))
            return found

        return self.linear.vector_derivative(node.kind, body, centre, slope)


def _part_of(matrix: Any, part: Any) -> Any:
    return folded(needing(as_expr(part), map(as_expr, grids.entries(matrix))))

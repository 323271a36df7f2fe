"""Derivatives of matrix formulas and of arbitrary functions, worked out by their differentials.

An arbitrary function is taken to be smooth. Each of its partial derivatives, gradients and
Jacobians becomes a function of its own, with a name such as ∂1∂2 f.
"""

from dataclasses import replace
from typing import NamedTuple

from symbolic.algebra.differentiation import differentiate, smoothness_conditions
from symbolic.algebra.dimensions import SCALAR, Inverse, Shape, Shapes
from symbolic.errors import Unsupported
from symbolic.methods.other_sorts.matrix_forms import MatrixForms
from symbolic.methods.other_sorts.problem import Problem
from symbolic.methods.other_sorts.rewriting_words import Poly
from symbolic.statements.domain import is_infinite
from symbolic.statements.sorts import Form, Unknown
from symbolic.tree import nodes as tree
from symbolic.tree import sort_nodes as sorts
from symbolic.tree.building import minus, plain_sum, power, times, unequal
from symbolic.tree.nodes import ONE, ZERO, Apply, Expr, Mul, Symbol, as_fraction
from symbolic.tree.sort_nodes import MatrixCall, Transpose
from symbolic.tree.traversal import children, free_symbols, has_node, map_children, substitute

_MAX_ORDER = 8


class Partial(NamedTuple):
    function: str
    scalars: tuple[int, ...] = ()
    """The places of the numbers among its arguments in which it is differentiated, from 1."""
    vectors: tuple[int, ...] = ()

    def __str__(self) -> str:
        marks = [f"∂{k}" for k in self.scalars] + [f"∇{k}" for k in self.vectors]
        return f"{''.join(marks)} {self.function}".lstrip()


class Differentials:
    def __init__(self, problem: Problem, shapes: Shapes) -> None:
        self.problem, self.shapes = replace(problem, facts=()), shapes
        self.partials: dict[str, Partial] = {}
        self.integrands: dict[str, str] = {}
        self.symmetric: set[str] = set()
        self.needs: list[Expr] = []
        """Where these hold, in turn, the derivatives exist and are as they were worked out."""
        self._done: dict[Expr, tuple[Expr, list[Expr]]] = {}

    def worked_out(self, expr: Expr) -> Expr:
        if not has_node(expr, tree.Derivative, sorts.Del):
            return expr
        if not isinstance(expr, tree.Derivative | sorts.Del):
            known = len(self.needs)
            found = map_children(expr, self.worked_out)
            if isinstance(expr, tree.Binder | tree.Statistic) and len(self.needs) > known:
                raise Unsupported(f"cannot show that the derivative in {expr} exists")
            return found
        if expr not in self._done:
            outer, self.needs = self.needs, []
            try:
                self._done[expr] = self._derivative(expr), self.needs
            finally:
                self.needs = outer
        self.needs += self._done[expr][1]
        return self._done[expr][0]

    def _derivative(self, node: tree.Derivative | sorts.Del) -> Expr:
        if self.problem.is_complex(node) or (
            "_" in node.variable.name and has_node(node, tree.Indexed, sorts.Entry)
        ):
            raise Unsupported(f"cannot work out {node}")
        point, shape = self.worked_out(node.point), self.shapes.of(node.point)
        x = self.shapes.new_symbol("x", shape)
        found = self.worked_out(substitute(node.body, {node.variable.name: x}))
        if isinstance(node, sorts.Del):
            found = self._in_a_vector(node, found, x)
        for _ in range(node.order if isinstance(node, tree.Derivative) else 0):
            if isinstance(node, tree.Derivative) and node.order > _MAX_ORDER:
                raise Unsupported("the order is too high")
            found = self.along(found, x, ONE) or Mul((ZERO, found))
        self.needs = [substitute(need, {x.name: point}) for need in self.needs]
        return substitute(found, {x.name: point})

    def _in_a_vector(self, node: sorts.Del, body: Expr, x: Symbol) -> Expr:
        shapes, shape = self.shapes, self.shapes.of(x)
        if shape == SCALAR and node.kind != "curl":
            for _ in range(1 + (node.kind in ("hessian", "laplacian"))):
                body = self.along(body, x, ONE) or Mul((ZERO, body))
            return body if shapes.of(body)[1] == ONE else Transpose(body)
        if node.kind == "gradient":
            slope = self._linear_map(body, x)
            return slope if shape[0] == ONE else Transpose(slope)
        if shape[1] != ONE or shapes.of(body)[1] != ONE or node.kind == "curl":
            raise Unsupported(f"cannot work out {node}")
        if node.kind in ("hessian", "laplacian"):
            if shapes.of(body) != SCALAR:
                raise Unsupported(f"cannot work out {node}")
            body = Transpose(self._linear_map(body, x))
        jacobian = self._linear_map(body, x)
        return (
            MatrixCall("trace", jacobian) if node.kind in ("laplacian", "divergence") else jacobian
        )

    def _linear_map(self, body: Expr, x: Symbol) -> Expr:
        """The J with d(body) = J dx for a column x, and d(body) = trace(J dx) for a matrix. For a
        row it is the transpose of that."""
        rows, columns = shape = self.shapes.of(x)
        step = self.shapes.new_symbol("dx", shape)
        forms = MatrixForms(self.problem, self.shapes, self.symmetric)
        ((letter,),) = forms.form(step)
        change = forms.form(self.along(body, x, step) or ZERO)
        ring, parts = forms.ring, list[Poly]()
        for word, coefficient in change.items():
            if word and word[-1] == letter:
                parts.append({word[:-1]: coefficient})
                continue
            for atom in coefficient.atoms():
                turns = forms.rotations(forms.traces.get(str(atom.expr), ()))
                if turn := next((turn for turn in turns if turn[-1] == letter), None):
                    share = ring.quotient(
                        coefficient.top.derivative(atom.position), coefficient.bottom
                    )
                    parts.append({word + turn[:-1]: share})
        found = forms.add(*parts)
        # The differential is linear in dx, so it must be all there.
        again = forms.multiply(found, {(letter,): forms.one})
        is_scalar = self.shapes.of(body) == SCALAR
        if is_scalar:
            again = forms.total([((), forms.trace(again, columns))])
        result = forms.sized(found, (columns if is_scalar else self.shapes.of(body)[0], rows))
        if forms.subtract(again, change) or step.name in free_symbols(result):
            raise Unsupported(f"cannot work out the derivative of {body}")
        return Transpose(result) if rows == ONE else result

    def along(self, expr: Expr, x: Symbol, step: Expr) -> Expr | None:
        """The derivative in the direction `step`. None if it is plainly zero."""
        if x.name not in free_symbols(expr):
            return None

        def d(part: Expr) -> Expr:
            return self.along(part, x, step) or ZERO

        def varying(parts: list[Expr]) -> list[tuple[int, Expr]]:
            return [(k, part) for k, part in enumerate(parts) if x.name in free_symbols(part)]

        parts, of = children(expr), self.shapes.of
        match expr:
            case Symbol():
                return step
            case tree.Add():
                return plain_sum([d(part) for _, part in varying(parts)])
            case tree.Neg() | Transpose() | MatrixCall("trace"):
                return map_children(expr, d)
            case sorts.Entry(operand, indices) if not varying(list(indices)):
                return sorts.Entry(d(operand), indices)
            case Mul():
                return plain_sum(
                    [Mul((*parts[:k], d(p), *parts[k + 1 :])) for k, p in varying(parts)]
                )
            case tree.Div(top, bottom) if of(top) != SCALAR:
                return d(Mul((tree.Div(ONE, bottom), top)))
            case Inverse(operand):
                return tree.Neg(Mul((Mul((expr, d(operand))), expr)))
            case tree.Pow(base, n) if of(base) != SCALAR and as_fraction(n) in range(2, _MAX_ORDER):
                rest = (
                    base
                    if as_fraction(n) == 2
                    else tree.Pow(base, tree.as_expr((as_fraction(n) or 0) - 1))
                )
                return d(Mul((base, rest)))
            case tree.Pow(MatrixCall("norm", operand) as size, n) if (as_fraction(n) or 0) >= 2:
                rest = times(n, power(size, minus(n, 2)))  # This holds at 0 as well.
                return Mul((rest, MatrixCall("trace", Mul((Transpose(operand), d(operand))))))
            case MatrixCall("norm", operand):
                self.needs.append(unequal(expr, 0))
                return tree.Div(MatrixCall("trace", Mul((Transpose(operand), d(operand)))), expr)
            case MatrixCall("det", operand) if of(operand) != SCALAR:
                self.needs.append(unequal(expr, 0))
                return Mul((expr, MatrixCall("trace", Mul((Inverse(operand), d(operand))))))
            case Apply():
                return plain_sum(
                    [self._chained(expr, k + 1, d(part)) for k, part in varying(parts)]
                )
            case tree.Sum(body, _, lower, upper) if not varying([lower, upper]):
                known, inner = len(self.needs), d(body)
                if len(self.needs) == known and not is_infinite(upper) and not is_infinite(lower):
                    return replace(expr, body=inner)
            case tree.Call() | tree.Pow() | tree.Div() if all(of(part) == SCALAR for part in parts):
                return self._by_chain_rule(expr, {k: d(part) for k, part in varying(parts)})
        raise Unsupported(f"cannot differentiate {expr}")

    def _by_chain_rule(self, expr: Expr, changes: dict[int, Expr]) -> Expr:
        values, places = dict[str, Expr](), iter(range(len(children(expr))))

        def abstracted(part: Expr) -> Expr:
            if next(places) in changes or as_fraction(part) is None:
                values[name := f"#{len(values)}"] = part
                return Symbol(name)
            return part

        outer, terms = map_children(expr, abstracted), []
        for place, change in changes.items():
            name = str(children(outer)[place])
            self.needs += (substitute(c, values) for c in smoothness_conditions(outer, name))
            terms.append(Mul((substitute(differentiate(outer, name), values), change)))
        return plain_sum(terms)

    def partial(
        self, call: Apply, place: int, *, of_vector: bool = False, shape: Shape | None = None
    ) -> Expr:
        if call.function in self.integrands:
            return Apply(self.integrands[call.function], call.arguments)
        known = self.partials.get(call.function, Partial(call.function))
        scalars, vectors = (
            known.scalars + (place,) * (not of_vector),
            known.vectors + (place,) * of_vector,
        )
        shape = shape or self.shapes.of(call)
        is_gradient = (
            self.shapes.declared.get(Unknown(known.function, Form.FUNCTION), SCALAR) == SCALAR
        )
        if is_turned := is_gradient and vectors != tuple(sorted(vectors)):
            vectors, shape = vectors[::-1], (shape[1], shape[0])
        found = Partial(known.function, tuple(sorted(scalars)), vectors)
        self.partials[name := str(found)] = found
        self.shapes.declared[Unknown(name, Form.FUNCTION)] = shape
        if is_gradient and len(vectors) == 2 and vectors[0] == vectors[1]:
            self.symmetric.add(name)
        return Transpose(Apply(name, call.arguments)) if is_turned else Apply(name, call.arguments)

    def antiderivative(self, function: str, point: Expr) -> Expr:
        self.integrands[name := f"∫ {function}"] = function
        return Apply(name, (point,))

    def _chained(self, call: Apply, place: int, change: Expr) -> Expr:
        value, argument = self.shapes.of(call), self.shapes.of(call.arguments[place - 1])
        if argument == SCALAR:
            return Mul((self.partial(call, place), change))
        if value == SCALAR:
            gradient = self.partial(call, place, of_vector=True, shape=argument)
            return MatrixCall("trace", Mul((Transpose(gradient), change)))
        if value[1] == argument[1] == ONE:
            shape = value[0], argument[0]
            return Mul((self.partial(call, place, of_vector=True, shape=shape), change))
        raise Unsupported(f"cannot differentiate {call}")

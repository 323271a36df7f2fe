"""The value of a formula in a `World`. Real arithmetic is inherited; this adds the rest."""

from collections.abc import Callable
from fractions import Fraction
from functools import lru_cache, reduce
from math import comb
from typing import Any, TypeAlias

from flint import arb_mat

from derivations.writeups.judging.worlds import World, checksum
from derivations.writeups.shapes import atoms, has, has_infinite_end, own_atom, size
from numeric.certified import balls, functions
from numeric.certified.enclosure import Diverges, Undefined, Unsupported, enclose
from numeric.certified.interpreter import Point, by_identity, infinite_sign, refuse
from numeric.certified.reals import Reals
from symbolic.budget import OutOfTime, time_limit
from symbolic.tree import latex_nodes as nodes
from symbolic.tree import nodes as tree
from symbolic.tree.nodes import Expr, as_expr
from symbolic.tree.traversal import children, map_children, term_name

Evaluator: TypeAlias = Callable[[Point], Any]
WORLD, OUTCOME = "@", "#"
"""Keys of a point that no symbol can have."""

_ARITHMETIC = (tree.Number, tree.Add, tree.Neg, tree.Mul, tree.Div, tree.Pow, tree.Call)
_NO_QUANTITIES = (tree.Condition, nodes.Phrase, nodes.Given, nodes.Interval)
_WORTH_KEEPING = 4
_LAST_UNROLLED = 16
_STEP = Fraction(1, 2**64)
_SECONDS_FOR_ANALYSIS = 1.5
_NODES = (Fraction(2, 7), Fraction(5, 8))


class TooSlow(Unsupported):
    """An integral, a series or a limit took longer than a link is worth."""


class _Undrawn(Exception):
    """An expectation has met a random variable whose outcome it has yet to choose."""


def sample_function(name: str, arguments: tuple[Expr, ...]) -> Expr:
    """A positive, smooth and lopsided stand-in for an arbitrary function."""
    seed = checksum(name)
    mixed = [part * (k + 1) / k if k else part for k, part in enumerate(arguments)]
    shifted = tree.Add((*mixed, as_expr(1 + seed % 3)), brackets="(")
    return Fraction(1, 2 + seed // 3 % 4) + (1 + seed // 12 % 5) / (
        shifted**2 + (1 + seed // 60 % 4)
    )


@lru_cache(maxsize=256)
def _stand_in(name: str, count: int) -> Expr:
    return sample_function(name, tuple(tree.Symbol(f"t{k}") for k in range(count)))


def stood_in(node: Expr) -> Expr:
    """What is evaluated in place of a call, a probability, an event, a variance or a covariance."""
    match node:
        case tree.Apply(name, arguments):
            return sample_function(name, tuple(map(nodes.Given, arguments)))
        case tree.Statistic("Pr"):
            return tree.Apply("Pr", tuple(children(node))) / 8
        case tree.Statistic(_, arguments, given):
            first, last = arguments[0], nodes.Transpose(arguments[-1])
            both, left, right = (
                tree.Statistic("E", (part,), given) for part in (first * last, first, last)
            )
            return both - left * right
        case nodes.Given(operand) if not isinstance(operand, _NO_QUANTITIES):
            return operand
    event = children(node)[0]
    seed = checksum(map_children(event, lambda _: tree.ZERO))
    parts = (nodes.Given(part) * (k + 2) for k, part in enumerate(children(event)))
    return tree.Add((as_expr(Fraction(seed % 997, 100)), *parts))


def _is_matrix(value: object) -> bool:
    return type(value) is arb_mat


def _shape(value: Any) -> tuple[int, int]:
    return (value.nrows(), value.ncols()) if _is_matrix(value) else (1, 1)


def _scalar(value: Any) -> Any:
    return refuse("a matrix as a number") if _is_matrix(value) else value


class Instances(Reals):
    def __init__(self) -> None:
        super().__init__()
        self.compiled = by_identity(self.remembering)

    def add(self, left: Any, right: Any) -> Any:
        if type(left) is not arb_mat and type(right) is not arb_mat:
            return balls.add(left, right)
        are_alike = _is_matrix(left) == _is_matrix(right) and _shape(left) == _shape(right)
        return left + right if are_alike else refuse("unlike shapes")

    def multiply(self, left: Any, right: Any) -> Any:
        if type(left) is not arb_mat and type(right) is not arb_mat:
            return balls.multiply(left, right)
        if not _is_matrix(left) or not _is_matrix(right):
            return balls.ball(left) * balls.ball(right)
        product = left * right if left.ncols() == right.nrows() else refuse("unlike shapes")
        return product[0, 0] if _shape(product) == (1, 1) else product

    def divide(self, top: Any, bottom: Any) -> Any:
        if _is_matrix(top):
            return self.multiply(top, balls.divide(balls.ONE, _scalar(bottom)))
        return balls.divide(top, _scalar(bottom))

    def power(self, base: Any, exponent: Any) -> Any:
        if not _is_matrix(base):
            return balls.power(base, _scalar(exponent))
        count = balls.whole(exponent)
        if count is None or abs(count) > 50 or base.nrows() != base.ncols():
            refuse("this power of a matrix")
        try:
            return (base.inv() if count < 0 else base) ** abs(count)
        except ZeroDivisionError:
            refuse("the inverse of a singular matrix")

    def call(self, name: str, *arguments: Any) -> Any:
        if name == "Abs" and _is_matrix(matrix := arguments[0]):
            return self.of_matrix("norm" if 1 in _shape(matrix) else "det", matrix)
        return functions.apply(name, *map(_scalar, arguments))

    def compare(self, operator: str, difference: Any) -> bool | None:
        return balls.compare(operator, _scalar(difference))

    def of_matrix(self, name: str, value: Any) -> Any:
        if not _is_matrix(value):
            return balls.absolute(value) if name == "norm" else value
        if name == "norm" and 1 in _shape(value):
            return reduce(self.add, (entry * entry for entry in value.entries())).sqrt()
        if name == "norm" or value.nrows() != value.ncols():
            refuse(f"this {name}")
        return value.det() if name == "det" else value.trace()

    def compile(self, expr: Expr) -> Evaluator:
        return self.compiled(expr)

    def remembering(self, expr: Expr) -> Evaluator:
        """An edit leaves most parts as they were, so their values in each world are kept."""
        evaluate = self.evaluator(expr)
        if size(expr) < _WORTH_KEEPING:
            return evaluate

        def value(point: Point) -> Any:
            if len(point) > 1 or WORLD not in point:
                return evaluate(point)
            kept = point[WORLD].parts
            if id(expr) not in kept:
                kept[id(expr)] = expr, evaluate(point)
            return kept[id(expr)][1]

        return value

    def evaluator(self, expr: Expr) -> Evaluator:
        if type(expr) in _ARITHMETIC:
            return super().compile(expr)
        match expr:
            case tree.Symbol(name):
                return lambda point: (
                    point[name] if name in point else self.look_up(name, name, point)
                )
            case tree.Indexed():
                return self.term(expr)
            case tree.Apply(name, arguments):
                parts = [self.flattened(argument) for argument in arguments]
                function = self.compiled(_stand_in(name, len(parts)))
                return lambda point: function({f"t{k}": at(point) for k, at in enumerate(parts)})
            case tree.Statistic():
                return self.statistic(expr)
            case nodes.Transpose(operand):
                inner: Evaluator = self.compiled(operand)
                return lambda point: x.transpose() if _is_matrix(x := inner(point)) else x
            case nodes.MatrixCall(name, operand):
                inner = self.compiled(operand)
                return lambda point: self.of_matrix(name, inner(point))
            case nodes.Matrix(rows):
                cells = [[self.compiled(entry) for entry in row] for row in rows]
                if len(cells) == len(cells[0]) == 1:
                    return cells[0][0]
                return lambda point: arb_mat(
                    [[balls.ball(_scalar(cell(point))) for cell in row] for row in cells]
                )
            case nodes.Given(operand):
                return self.flattened(operand)
        return super().compile(expr)

    def flattened(self, expr: Expr) -> Evaluator:
        """One number for an argument of an arbitrary function, be it a vector or an event."""
        if isinstance(expr, _NO_QUANTITIES):
            return self.compile(stood_in(nodes.Given(expr)))
        inner: Evaluator = self.compiled(expr)

        def flat(point: Point) -> Any:
            value = inner(point)
            if not _is_matrix(value):
                return value
            return sum(entry / (k + 1) for k, entry in enumerate(value.entries()))

        return flat

    def look_up(self, name: str, atom: str, point: Point) -> Any:
        world: World = point[WORLD]
        if atom in world.setting.randoms and OUTCOME in point:
            source = name if world.setting.independent else ""
            if source not in point[OUTCOME]:
                raise _Undrawn(source)
            name = f"{name} in outcome {point[OUTCOME][source] + 1}"
        return world.value(name, atom)

    def term(self, node: tree.Indexed) -> Evaluator:
        indices, base, atom = [self.compiled(i) for i in node.indices], node.base, own_atom(node)

        def value(point: Point) -> Any:
            world: World = point[WORLD]
            at = [index(point) for index in indices]
            if any(type(index) is not Fraction for index in at):
                refuse(node)
            if (name := term_name(base, at)) in point:
                return point[name]
            for whole in world.setting.vectors & {base, f"{base}_bf", f"{base}_vec"}:
                vector = self.look_up(whole, whole, point)
                if len(at) != 1 or at[0] not in range(1, world.setting.order + 1):
                    refuse(node)
                return vector[int(at[0]) - 1, 0] if _is_matrix(vector) else vector
            rule = world.setting.recurrence
            if rule and rule.head.base == base and (earlier := rule.unrolled(at[0])) is not None:
                if at[0] > _LAST_UNROLLED:
                    refuse(node)
                world.step(20)
                return self.compile(earlier)({WORLD: world})
            return self.look_up(name, atom, point)

        return value

    def statistic(self, node: tree.Statistic) -> Evaluator:
        if node.kind != "E":
            return self.compile(stood_in(node))
        body = self.compiled(node.arguments[0])
        law = checksum(node.given) % 3 if node.given is not None else 0

        def average(point: Point, drawn: dict[str, int]) -> Any:
            point[WORLD].step()
            try:
                return body({**point, OUTCOME: drawn})
            except _Undrawn as undrawn:
                (source,) = undrawn.args
            weights = [1, 2 + law + 3 * (node.given is not None), 3][: 2 if source else 3]
            parts = (
                self.multiply(Fraction(weight, sum(weights)), average(point, {**drawn, source: k}))
                for k, weight in enumerate(weights)
            )
            return reduce(self.add, parts)

        return lambda point: average(point, {})

    def binder(self, node: tree.Binder, point: Point) -> Any:
        world: World = point[WORLD]
        body, name = self.compiled(node.body), node.variable.name

        def at(value: Any) -> Any:
            world.step()
            return body({**point, name: value})

        match node:
            case tree.Sum() | tree.Product() if not has_infinite_end(node):
                first, last = (
                    balls.whole(self.compiled(e)(point)) for e in (node.lower, node.upper)
                )
                if first is None or last is None or (last < first and len(point) == 1):
                    refuse(node)
                return self.gathered(type(node).__name__, at, range(first, last + 1))
            case nodes.Over(operator="Sum" | "Product"):
                start = 1 + checksum(node.domain) % 5 * bool(node.domain.text)
                return self.gathered(node.operator, at, range(start, start + 3))
            case tree.Derivative() if not has(node.body, tree.Integral, tree.Limit):
                return self.slope(node, point)
        if world.setting.formal:
            return self.formally(node, point, at)
        return self.analytically(node, point)

    def gathered(self, operator: str, at: Callable[[Any], Any], indices: range) -> Any:
        if not indices:
            return Fraction(operator != "Sum")
        join = self.add if operator == "Sum" else self.multiply
        return reduce(join, (at(Fraction(k)) for k in indices))

    def slope(self, node: tree.Derivative, point: Point) -> Any:
        """By central differences: quick, and good for matrices, but no ground for an alarm."""
        body, order, name = self.compiled(node.body), node.order, node.variable.name
        if order > 4:
            refuse(node)
        base, _, index = name.rpartition("_")
        if f"{base}[]" in atoms(node.body):
            at = int(index) if index.isdecimal() else self.compile(tree.Symbol(index))(point)
            centre = self.compile(tree.Indexed(base, (as_expr(at),)))(point)
            name = term_name(base, [at])
        else:
            centre = _scalar(self.compiled(node.point)(point))
        point[WORLD].step(order)
        parts = (
            self.multiply(
                (-1) ** k * comb(order, k) / _STEP**order,
                body({**point, name: balls.add(centre, (Fraction(order, 2) - k) * _STEP)}),
            )
            for k in range(order + 1)
        )
        return reduce(self.add, parts)

    def formally(self, node: tree.Binder, point: Point, at: Callable[[Any], Any]) -> Any:
        ends = [
            None if infinite_sign(end) else self.flattened(end)(point) for end in children(node)[1:]
        ]
        match node, ends:
            case tree.Sum() | tree.Product(), [first, _] if (
                start := balls.whole(first)
            ) is not None:
                return self.gathered(type(node).__name__, at, range(start, start + 4))
            case tree.Limit(), [target]:
                return at(Fraction(7) if target is None else balls.add(target, _NODES[0]))
            case tree.Optimum(kind="argmin" | "argmax"), _:
                # What a constant term and a positive factor leave as it is.
                a, b, c = (_scalar(at(Fraction(k, 7))) for k in (1, 3, 6))
                shape = balls.divide(balls.subtract(a, b), balls.absolute(balls.subtract(c, b)))
                return -shape if node.kind == "argmax" else shape
            case nodes.Over(), [domain]:
                low, high = Fraction(0), balls.divide(domain, balls.add(domain, balls.ONE))
            case tree.Integral(), [low, high]:
                low = low if low is not None else Fraction(1, 9) if high is None else high - 1
                high = high if high is not None else balls.add(low, Fraction(5, 6))
            case _:
                refuse(node)
        places = (balls.add(low, balls.multiply(balls.subtract(high, low), t)) for t in _NODES)
        return reduce(self.add, map(at, places))

    def analytically(self, node: tree.Binder, point: Point) -> Any:
        """Hand it to the rigorous engines, with a number for each part that is free of it."""
        values: dict[str, Any] = {}

        def plain(expr: Expr, bound: frozenset[str]) -> Expr:
            if expr is not node and bound.isdisjoint(atoms(expr)):
                if not atoms(expr):
                    return expr
                value = _scalar(self.compiled(expr)(point))
                if type(value) is Fraction:
                    return as_expr(value)
                values[name := f"#{len(values)}"] = value
                return tree.Symbol(name)
            if isinstance(expr, tree.Apply):
                return plain(sample_function(expr.function, expr.arguments), bound)
            inner = bound | {expr.variable.name} if isinstance(expr, tree.Binder) else bound
            body = expr.body if isinstance(expr, tree.Binder) else None
            return map_children(expr, lambda part: plain(part, inner if part is body else bound))

        if has(node, nodes.Over, tree.Optimum):
            refuse(node)
        closed = plain(node, frozenset())
        point[WORLD].step(50)
        outcome = _analysed(closed, values) if values else _analysed_once(closed)
        if isinstance(outcome, Exception):
            raise outcome
        return outcome


def _analysed(expr: Expr, point: Point | None = None) -> Any:
    try:
        with time_limit(_SECONDS_FOR_ANALYSIS):
            return enclose(expr, point, bits=36)
    except (Undefined, Diverges, Unsupported) as error:
        return error.with_traceback(None)
    except OutOfTime:
        return TooSlow()


_analysed_once = lru_cache(maxsize=1024)(_analysed)
INSTANCES = Instances()

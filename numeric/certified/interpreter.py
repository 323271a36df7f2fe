"""Turning a tree into a function, once, for any kind of number."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from fractions import Fraction
from functools import reduce
from itertools import count, filterfalse, islice
from typing import Any, Generic, NoReturn, TypeAlias, TypeVar

from flint import ctx

from numeric.certified.failures import Diverges, Undefined, Unsupported
from symbolic.budget import check_time
from symbolic.tree import nodes as tree
from symbolic.tree.nodes import Expr
from symbolic.tree.traversal import term_name, walk

T = TypeVar("T")
Point: TypeAlias = Mapping[str, Any]
Test: TypeAlias = Callable[[Point], bool | None]

_E = tree.Constant("E")
_SHORT = 2000
_MAX_NODES = 2000
"""Each derivative of a formula may be several times as long as the last."""
_SERIALS, _FUNCTIONS = count(), count()
_RECENT: dict[tuple[int, int | Expr], tuple[Expr, Any]] = {}
_MOST_RECENT = 16_384


def new_symbol() -> tree.Symbol:
    """One that no formula and no point has used."""
    return tree.Symbol(f"#{next(_SERIALS)}")


def infinite_sign(expr: Expr) -> int:
    """1 for oo, -1 for -oo, and 0 for anything else."""
    if isinstance(expr, tree.Neg):
        return -infinite_sign(expr.operand)
    return int(expr == tree.INFINITY)


def has_infinite_end(node: tree.Sum | tree.Product | tree.Integral) -> bool:
    return bool(infinite_sign(node.lower) or infinite_sign(node.upper))


def refuse(what: object) -> NoReturn:
    raise Unsupported(f"cannot evaluate {what}")


def by_identity(function: Callable[[Expr], T], *, or_equality: bool = False) -> Callable[[Expr], T]:
    """Remember recent results by the identity of the tree, which is quicker than hashing it.

    With `or_equality`, a tree that is new gets the result of an equal one.
    """
    serial = next(_FUNCTIONS)

    def remembered(expr: Expr) -> T:
        entry: tuple[Expr, T] | None = _RECENT.get(key := (serial, id(expr)))
        if entry is None:
            if len(_RECENT) > _MOST_RECENT:
                _RECENT.clear()
            if not or_equality:
                found = function(expr)
            elif (entry := _RECENT.get(alike := (serial, expr))) is None:
                _RECENT[alike] = expr, (found := function(expr))
            else:
                found = entry[1]
            entry = _RECENT[key] = expr, found
        return entry[1]

    return remembered


def forget_recent() -> None:
    """So that the work that follows does not depend on what came before."""
    _RECENT.clear()


@by_identity
def _differentiated(node: Any) -> Expr:
    from symbolic.algebra.differentiation import differentiate

    body: Expr = node.body
    for _ in range(node.order):
        if next(islice(walk(body), _MAX_NODES, None), None) is not None:
            refuse(node)
        body = differentiate(body, node.variable.name)
    return body


class Arithmetic(ABC, Generic[T]):
    """A kind of number. Subclasses give the operations; this class follows the tree."""

    def __init__(self) -> None:
        self.compiled = by_identity(self.compile)
        self.compiled_test = by_identity(self.compile_test)

    @abstractmethod
    def lift(self, value: Any) -> T:
        """A fraction, or a value from a point, as this kind of number."""

    @abstractmethod
    def constant(self, name: str) -> T: ...

    @abstractmethod
    def power(self, base: T, exponent: T) -> T: ...

    @abstractmethod
    def call(self, name: str, *arguments: T) -> T: ...

    @abstractmethod
    def compare(self, operator: str, difference: T) -> bool | None:
        """Whether `difference` stands in this relation to zero. None if that is not known."""

    @abstractmethod
    def whole(self, value: T, /) -> int | None:
        """The integer that `value` is known to be."""

    @abstractmethod
    def binder(self, node: tree.Binder, point: Point) -> T: ...

    def either(self, values: Sequence[Callable[[], T]]) -> T:
        """One of these values, when the conditions cannot tell which."""
        refuse("a piecewise expression where its cases meet")

    def add(self, left: Any, right: Any) -> T:
        return left + right  # type: ignore[no-any-return]

    def multiply(self, left: Any, right: Any) -> T:
        return left * right  # type: ignore[no-any-return]

    def divide(self, top: Any, bottom: Any) -> T:
        return top / bottom  # type: ignore[no-any-return]

    def negate(self, value: Any) -> T:
        return -value  # type: ignore[no-any-return]

    def term_by_term(self, node: tree.Sum | tree.Product, indices: range, point: Point) -> T:
        is_sum = isinstance(node, tree.Sum)
        total, join = self.lift(Fraction(not is_sum)), self.add if is_sum else self.multiply
        body, inner = self.compiled(node.body), dict(point)
        for index in indices:
            check_time(1 / 64)
            inner[node.variable.name] = Fraction(index)
            total = join(total, body(inner))
        return total

    def unfolded(self, node: tree.Binder, point: Point) -> T | None:
        """A short sum or product, or a derivative where the body is smooth."""
        if isinstance(node, tree.Derivative):
            inner = {**point, node.variable.name: self.compiled(node.point)(point)}
            zero = self.multiply(self.lift(Fraction(0)), self.compiled(node.body)(inner))
            return self.add(zero, self.compiled(_differentiated(node))(inner))
        if isinstance(node, tree.Sum | tree.Product) and not has_infinite_end(node):
            first, last = (self.whole(self.compiled(x)(point)) for x in (node.lower, node.upper))
            if first is not None and last is not None and last - first < _SHORT:
                return self.term_by_term(node, range(first, last + 1), point)
        return None

    def compile(self, expr: Expr) -> Callable[[Point], T]:
        lift = self.lift
        match expr:
            case tree.Number():  # The commonest come first, and unpack nothing, which is slow.
                value = expr.value
                return lambda point: lift(value)
            case tree.Symbol():
                name = expr.name
                return lambda point: lift(_value_of(name, point))
            case tree.Add():
                return self._fold(self.add, expr.terms)
            case tree.Mul():
                return self._fold(self.multiply, expr.factors)
            case tree.Neg():
                inner, negate = self.compile(expr.operand), self.negate
                return lambda point: negate(inner(point))
            case tree.Div():
                return self._fold(self.divide, (expr.numerator, expr.denominator))
            case tree.Call():
                name, parts, call = expr.function, [*map(self.compile, expr.arguments)], self.call
                return lambda point: call(name, *[part(point) for part in parts])
            case tree.Pow() if expr.base == _E:
                return self.compile(tree.Call("exp", (expr.exponent,)))
            case tree.Pow():
                return self._fold(self.power, (expr.base, expr.exponent))
            case tree.Constant(name) if name != "oo":
                return lambda point: self.constant(name)
            case tree.Indexed(sequence, indices):
                at = [self.compile(index) for index in indices]
                return lambda point: lift(
                    _value_of(term_name(sequence, [self.whole(i(point)) for i in at]), point)
                )
            case tree.Piecewise(branches):
                cases = [(self.compile(value), self._case(when)) for value, when in branches]
                return lambda point: self._choose(cases, point)
            case tree.Binder():
                return lambda point: self.binder(expr, point)
        if enclosure := getattr(expr, "enclosure", None):  # A leaf that computes its own value.
            return lambda point: lift(enclosure(ctx.prec))
        return lambda point: refuse(expr)

    def _fold(self, join: Callable[[T, T], T], parts: Sequence[Expr]) -> Callable[[Point], T]:
        compiled = [*map(self.compile, parts)]
        if len(compiled) == 2:
            left, right = compiled
            return lambda point: join(left(point), right(point))
        return lambda point: reduce(join, [part(point) for part in compiled])

    def _case(self, when: Expr) -> Test:
        """A comparison that has no meaning is not just one that may go either way."""
        test = self.compile_test(when)
        sides = (when.left, when.right) if isinstance(when, tree.Relation) else ()

        def checked(point: Point) -> bool | None:
            if (holds := test(point)) is None:
                try:
                    for side in filterfalse(infinite_sign, sides):
                        self.compiled(side)(point)
                except (Undefined, Diverges):
                    refuse(when)
            return holds

        return checked

    def _choose(self, cases: Sequence[tuple[Callable[[Point], T], Test]], point: Point) -> T:
        possible: list[Callable[[], T]] = []
        for value, test in cases:
            holds = test(point)
            if holds and not possible:
                return value(point)
            if holds is not False:
                possible.append(lambda value=value: value(point))  # type: ignore[misc]
            if holds:
                return self.either(possible)
        return self.either([*possible, _no_case]) if possible else _no_case()

    def compile_test(self, condition: Expr) -> Test:
        """A function that gives None where the condition is unknown or has no meaning."""
        match condition:
            case tree.Truth(value):
                return lambda point: value
            case tree.Relation(operator, left, right) if operator != "~=":
                return self._relation(operator, left, right)
            case tree.Logic("not", (operand,)):
                inner = self.compile_test(operand)
                return lambda point: None if (holds := inner(point)) is None else not holds
            case tree.Logic("implies", (premise, result)):
                return self.compile_test(tree.Logic("or", (tree.Logic("not", (premise,)), result)))
            case tree.Logic("iff", (left, right)):
                ways = (tree.Logic("implies", pair) for pair in [(left, right), (right, left)])
                return self.compile_test(tree.all_of(*ways))
            case tree.Logic(connective, operands):
                tests = [self.compile_test(operand) for operand in operands]
                return lambda point: _connect(tests, point, settled_by=connective == "or")
            case tree.Property("integer", values):
                checks = (tree.Relation("==", tree.Call("frac", (x,)), tree.ZERO) for x in values)
                return self.compile_test(tree.all_of(*checks))
        return lambda point: None

    def _relation(self, operator: str, left: Expr, right: Expr) -> Test:
        gap = Fraction(infinite_sign(left) - infinite_sign(right))
        finite = [side for side in (left, -right) if not infinite_sign(side)]
        difference = self.compile(left if right == tree.ZERO else left - right)
        if len(finite) < 2:  # The other side has only to be a number.
            difference = self.compile(tree.ZERO * tree.Add((tree.ZERO, *finite)) + gap)

        def test(point: Point) -> bool | None:
            try:
                return self.compare(operator, difference(point))
            except (Undefined, Diverges):
                return None

        return test


def _value_of(name: str, point: Point) -> Any:
    try:
        return point[name]
    except KeyError:
        raise Unsupported(f"{name} has no value") from None


def _no_case() -> NoReturn:
    raise Undefined("none of the cases holds")


def _connect(tests: Sequence[Test], point: Point, *, settled_by: bool) -> bool | None:
    result: bool | None = not settled_by
    for test in tests:
        holds = test(point)
        if holds is settled_by:
            return holds
        if holds is None:
            result = None
    return result

"""A number for a formula that is the same however it is arranged, and whatever its letters are.

Its unknowns get fixed values in the order in which they are met. So to know a formula in any
lettering, it is enough to keep its numbers under each order. They only tell where to look.
"""

import cmath
import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache, reduce
from itertools import permutations, product
from operator import mul
from typing import Any, NamedTuple
from zlib import crc32

from derivations.writeups.shapes import has, nodes_of
from symbolic.tree import nodes as tree
from symbolic.tree import sort_nodes as sorts
from symbolic.tree.building import PI
from symbolic.tree.latex_nodes import Operation, Over, Primed
from symbolic.tree.nodes import Expr, Symbol
from symbolic.tree.traversal import children, free_symbols, substitute

MOST_SLOTS = 7
_NUMBER, _TERM, _FUNCTION = range(3)
_FUNCTIONS: dict[str, Callable[..., complex]] = {
    **{name: getattr(cmath, name) for name in ("exp", "sqrt", "sin", "cos", "tan")},
    **dict.fromkeys(["Abs", "norm", "det"], abs),
    "gamma": lambda x: math.gamma(x.real),
    "factorial": lambda x: math.gamma(x.real + 1),
    "binomial": lambda n, k: (
        math.gamma(n.real + 1) / math.gamma(k.real + 1) / math.gamma((n - k).real + 1)
    ),
    "root": lambda x, n: x ** (1 / n),
}
_Bound = Mapping[str, complex]


class Depth(NamedTuple):
    """Whether f(x) and u_(i+1) are looked into. If not, each is one unknown."""

    functions: bool
    indices: bool
    inverses: bool
    """Among matrices, whose inverses must not cancel."""

    @classmethod
    def of(cls, formula: Expr) -> "Depth":
        shifted = (x for term in nodes_of(formula, tree.Indexed) for x in term.indices)
        return cls(
            has(formula, tree.Apply), any(map(children, shifted)), has(formula, sorts.Transpose)
        )


class Print(NamedTuple):
    slots: tuple[int, ...]
    """How many unknowns it has: numbers, terms of a sum, and functions."""
    value: str
    shape: str
    """The same for all its constant multiples."""
    size: int
    """With one for each unknown, however it is written."""


def fingerprint(expr: Expr, depth: Depth, order: Sequence[Sequence[int]] = ()) -> Print | None:
    order = order or [range(MOST_SLOTS)] * 3
    try:
        first, second = (_Reader(depth, point, order) for point in (0, 1))
        a, b = first.value(expr, {}), second.value(expr, {})
        return Print(tuple(map(len, first.slots)), _rounded(a), _rounded(a / b), first.size)
    except (ArithmeticError, ValueError, IndexError, TypeError):
        return None


def in_every_lettering(formula: Expr) -> Iterator[Print]:
    depth = Depth.of(formula)
    if usual := fingerprint(formula, depth):
        orders = product(*(permutations(range(count)) for count in usual.slots))
        yield from filter(None, (fingerprint(formula, depth, order) for order in orders))


def _rounded(value: complex) -> str:
    return f"{value.real + 0.7 * value.imag:.8e}"


@cache
def _generic(*seed: object) -> float:
    return 0.15 + 0.8 * (crc32(repr(seed).encode()[::-1]) * 2654435761 % 2**32) / 2**32


def _stand_in(seed: float, arguments: Sequence[complex]) -> complex:
    mixed = sum((1 + 0.61 * k) * x for k, x in enumerate(arguments))
    return seed * (0.7 + 0.3 * cmath.sin(40 * seed + 1.3 * mixed))


class _Reader:
    def __init__(self, depth: Depth, point: int, order: Sequence[Sequence[int]]) -> None:
        self.depth, self.point, self.order, self.size = depth, point, order, 0
        self.slots: tuple[dict[object, int], ...] = {}, {}, {}

    def slot(self, kind: int, key: object) -> float:
        known = self.slots[kind]
        return _generic(self.point, kind, self.order[kind][known.setdefault(key, len(known))])

    def value(self, node: Expr, bound: _Bound) -> complex:
        self.size += 1
        if self.depth.inverses and isinstance(node, tree.Pow) and node.exponent == -tree.ONE:
            return _stand_in(0.9, [self.value(node.base, bound)])
        if isinstance(node, tree.Call) and node.function == "log":
            return cmath.log(self.value(node.arguments[0], bound))  # In any base.
        if (rule := _ARITHMETIC.get(type(node))) is not None:
            return rule(node, [self.value(part, bound) for part in node.below])
        match node:
            case Symbol(name) if name in bound:
                return bound[name]
            case tree.Constant("E"):
                return math.e
            case tree.Constant("pi") | Symbol("pi"):
                return math.pi
            case Operation("pm" | "mp", (operand,)):
                return self.value(operand, bound)
            case tree.Sum() | tree.Integral() | tree.Product() | tree.Limit() | Over():
                return self.over_a_range(node, bound)
            case tree.Apply(name, parts) if self.depth.functions:
                return _stand_in(self.slot(_FUNCTION, name), [self.value(x, bound) for x in parts])
            case tree.Indexed(name, parts) if self.depth.indices:
                return _stand_in(self.slot(_FUNCTION, name), [self.value(x, bound) for x in parts])
            case tree.Derivative() | sorts.NthDerivative() | Primed() if self.depth.functions:
                return self.slope(node, bound)
        used = [name for name in bound if name in free_symbols(node)] if bound else []
        if not used:
            return self.slot(_NUMBER, node)
        key = substitute(node, dict.fromkeys(used, PI))
        return _stand_in(self.slot(_TERM, key), [bound[name] for name in used])

    def over_a_range(self, node: tree.Binder, bound: _Bound) -> complex:
        """Authors write ranges in too many ways for them to count."""
        places = (_generic("place", len(bound), k) for k in (0, 1))
        a, b = (self.value(node.body, {**bound, node.variable.name: x}) for x in places)
        if isinstance(node, tree.Limit):
            return a
        is_product = isinstance(node, tree.Product) or getattr(node, "operator", "") == "Product"
        return a * b if is_product else 0.83 * a + 0.59 * b

    def slope(self, node: tree.Derivative | sorts.NthDerivative | Primed, bound: _Bound) -> complex:
        order = node.order if isinstance(node.order, int) else self.value(node.order, bound)
        if not isinstance(node, Primed):
            bound = {**bound, node.variable.name: self.value(node.point, bound)}
        return _stand_in(0.77, [self.value(children(node)[0], bound), order])


def _called(name: str, arguments: Sequence[complex]) -> complex:
    known = _FUNCTIONS.get(name)
    return known(*arguments) if known else _stand_in(_generic(name), arguments)


_ARITHMETIC: dict[type, Callable[[Any, list[complex]], complex]] = {
    tree.Number: lambda node, _: node.value.numerator / node.value.denominator,
    tree.Add: lambda _, parts: sum(parts),
    tree.Neg: lambda _, parts: 0 - parts[0],
    tree.Mul: lambda _, parts: reduce(mul, parts),
    tree.Div: lambda _, parts: parts[0] / parts[1],
    tree.Pow: lambda _, parts: (parts[0].real if not parts[0].imag else parts[0]) ** parts[1],
    tree.Call: lambda node, parts: _called(node.function, [x if x.imag else x.real for x in parts]),
    sorts.MatrixCall: lambda node, parts: _called(node.function, parts),
    # Factors commute here, but a lost transpose shows.
    sorts.Transpose: lambda _, parts: parts[0] * abs(parts[0]) ** 0.37,
    sorts.Matrix: lambda _, parts: sum(_generic(len(parts), k) * x for k, x in enumerate(parts)),
}

"""Whether the remainder in a claim with O(·) is seen to leave its order, on the way to the limit.

This uses ball arithmetic and no expansions. A few points cannot refute such a claim, but an
expansion that says it fails is believed only if they agree.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import product

from flint import arb

from numeric.certified.balls import ball
from numeric.certified.enclosure import Diverges, Undefined, Unsupported, decide, enclose
from numeric.certified.interpreter import infinite_sign
from symbolic.tree import nodes as tree
from symbolic.tree.building import PI, call
from symbolic.tree.nodes import ZERO, Expr, Relation, Symbol, as_expr
from symbolic.tree.sort_nodes import Order
from symbolic.tree.traversal import substitute, transform, walk

_DIGITS = [(6, 12), (24, 48), (1, 2)]
"""Pairs of places, by how many digits near the limit they are. The last is for a tower of
exponentials, which has no enclosure at the others."""
_BITS = (96, 512, 2048)
_CHANGE = 1.1
"""Even log(log(n)) grows by this factor from one place to the next."""


def leaves_its_order(
    claim: Relation, x: Symbol, point: Expr, facts: Sequence[Expr], *, is_whole: bool
) -> bool:
    """`x` is the only unknown left, and the `facts` are those that limit it."""
    left, right, direction = claim.left, claim.right, {"<": 1, ">": -1}.get(claim.operator[0], 0)
    if not _orders(right):
        left, right, direction = right, left, -direction
    if isinstance(right, tree.Call) and right.function == "exp":
        left, right = call("log", left), right.arguments[0]
    centre, kinds = _with_only(right, None), {order.kind for order in _orders(right)}
    size = tree.Add(tuple(call("Abs", _with_only(right, o) - centre) for o in _orders(right)))
    example = transform(left, lambda n: n.operand * int(n.kind != "o") if type(n) is Order else n)
    gap = example - centre
    ratio = (call("Max", direction * gap, 0) if direction else call("Abs", gap)) / size
    # A sum counts in whole steps, and only multiples of pi/2 meet the crests of a wave.
    steps = [tree.ONE] if is_whole or not _has_wave(gap) else [tree.ONE, PI / 2]
    sides = [infinite_sign(point)] if infinite_sign(point) else [1, -1]
    was_seen = False
    for digits, side, step in product(_DIGITS, sides, steps):
        if was_seen and digits == _DIGITS[-1]:
            break
        with suppress(Undefined, Diverges, Unsupported):
            far, near = (
                [_value(ratio, facts, x, at) for at in _places(point, side, step, count)]
                for count in digits
            )
            if _is_outside(kinds, far, near):
                return True
            was_seen |= digits != _DIGITS[-1] and all(x.rel_accuracy_bits() > 0 for x in near)
    return False


def _orders(expr: Expr) -> list[Order]:
    return [node for node in walk(expr) if isinstance(node, Order)]


def _with_only(expr: Expr, kept: Order | None) -> Expr:
    """With the operand in place of one order, and nothing in place of the others."""
    return transform(expr, lambda n: (n.operand if n == kept else ZERO) if type(n) is Order else n)


def _has_wave(expr: Expr) -> bool:
    return any(getattr(node, "function", "") in ("sin", "cos") for node in walk(expr))


def _places(point: Expr, side: int, step: Expr, digits: int) -> Iterator[Expr]:
    """Four in a row, which take in both parities and a whole period."""
    for k in range(4):
        far = side * as_expr(10**digits + k) * step
        yield far if infinite_sign(point) else point + 1 / far


def _value(ratio: Expr, facts: Sequence[Expr], x: Symbol, place: Expr) -> arb:
    if not all(decide(substitute(fact, {x.name: place})) for fact in facts):
        raise Undefined("the assumptions close this side")
    closed = substitute(ratio, {x.name: place})
    for bits in _BITS:
        if (value := ball(enclose(closed, {}, bits))).rel_accuracy_bits() > 16:
            break
    return value


def _is_outside(kinds: set[str], far: Sequence[arb], near: Sequence[arb]) -> bool:
    """From the remainder over the order, at places far from the limit and near it."""
    grows = any(all(new > old * _CHANGE for old in far) for new in near)
    stays = any(new > 0 and all(new * _CHANGE > old for old in far) for new in near)
    fades = any(new < 1e-40 or all(new * _CHANGE < old for old in far) for new in near)
    if "Omega" in kinds:
        return fades
    return grows or (stays and "o" in kinds) or (fades and "Theta" in kinds)

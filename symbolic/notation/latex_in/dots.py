"""Dots that stand for terms left out: 1 + 2 + ... + n is a sum, if the pattern is plain."""

from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction
from itertools import product
from math import factorial, isqrt, prod
from typing import Any
from zlib import crc32

from symbolic.notation.subscripts import link_subscripts
from symbolic.tree import nodes as tree
from symbolic.tree.latex_nodes import Phrase
from symbolic.tree.nodes import Expr, Symbol, as_expr, as_fraction
from symbolic.tree.traversal import (
    children,
    free_symbols,
    fresh_symbol,
    map_children,
    substitute,
    transform,
    walk,
)

DOTS = Phrase("...")
_MOST_PARTS, _MOST_NODES = 24, 600

Pattern = tuple[Expr, Expr, Expr]
"""The general term, and the values of its index at the last written term and at the end."""


def fill_dots(kind: Any, parts: list[Expr]) -> list[Expr] | None:
    """`parts` of an `Add` or a `Mul`, with a sum or product for each run of dots."""
    if len(parts) > _MOST_PARTS or sum(1 for part in parts for _ in walk(part)) > _MOST_NODES:
        return None
    names = frozenset().union(*map(free_symbols, parts))
    letters = {name[-1] for name in names if name[-2:-1] == "_" and name[-1].isalpha()}
    seeds = [tree.Sum(tree.ZERO, Symbol(letter), tree.ZERO, tree.ZERO) for letter in letters]
    parts = link_subscripts([*parts, *seeds])[: len(parts)]
    index = fresh_symbol("k" if "k" not in names | letters else "j", names | letters)
    done: list[Expr] = []
    while parts:
        part = parts.pop(0)
        if part not in (DOTS, -DOTS):
            done.append(part)
            continue
        last = parts.pop(0) if parts else None
        if not done or last in (DOTS, -DOTS) or (parts[:1] in ([DOTS], [-DOTS])):
            return None
        patterns = _endless(done, index) if last is None else _ending(done[-1], last, index)
        for term, at, end in patterns:
            if count := _confirmed(done, term, index, at, 3 if last is None else 2):
                node = tree.Sum if kind is tree.Add else tree.Product
                done[-count:] = [node(replace(term, brackets=""), index, _plus(at, 1 - count), end)]
                break
        else:
            return None
    return done


def _confirmed(written: list[Expr], term: Expr, index: Symbol, at: Expr, wanted: int) -> int:
    """How many of the last `written` terms follow the pattern, if they are enough to trust it."""
    count = 0
    for part in reversed(written):
        value = _fingerprint(substitute(term, {index.name: _plus(at, -count)}))
        if value is None or value != _fingerprint(part):
            break
        count += 1
    counted = any(isinstance(n, tree.Indexed) and index.name in free_symbols(n) for n in walk(term))
    return count if count >= wanted or (count and wanted == 2 and counted) else 0


def _plus(expr: Expr, step: int) -> Expr:
    if (value := as_fraction(expr)) is not None:
        return as_expr(value + step)
    return expr + step if step > 0 else expr - -step if step else expr


def _ending(before: Expr, last: Expr, index: Symbol) -> Iterator[Pattern]:
    """Vary a letter of the last term, or else what differs between the two terms."""
    for name, at in product(sorted(free_symbols(last)), (1, 2, 3, 0, 4, 5)):
        yield substitute(last, {name: index}), as_expr(at), Symbol(name)
    pairs = differences(before, last)
    if not pairs or len(pairs) > 4:
        return
    for steps in product((1, -1), repeat=len(pairs)):
        start, end = pairs[0]
        length = end - replace(start, brackets="(") if steps[0] > 0 else start - end
        reached = [
            a + length if s > 0 else a - length for (a, _), s in zip(pairs, steps, strict=True)
        ]
        if [_fingerprint(expr) for expr in reached] != [_fingerprint(b) for _, b in pairs]:
            continue
        if (size := as_fraction(length)) is not None and size < 0:
            continue
        if steps == (1,) and isinstance(start, tree.Number) and start.text is None:
            yield _replaced(before, {id(start): index}), start, end
        else:
            moved = {
                id(a): a + index if s > 0 else a - index
                for (a, _), s in zip(pairs, steps, strict=True)
            }
            yield _replaced(before, moved), tree.ZERO, length


def _endless(written: list[Expr], index: Symbol) -> Iterator[Pattern]:
    """Each number in the last two terms goes on by a step, by a ratio, or as a square."""
    if len(written) < 3:
        return
    before, last = (p.operand if isinstance(p, tree.Neg) else p for p in written[-2:])
    pairs = differences(before, last)
    values = [(as_fraction(a), as_fraction(b)) for a, b in pairs]
    if not pairs or len(pairs) > 3:
        return
    rules = [list(_continuations(a, b, index)) if a and b else [] for a, b in values]
    signs = [isinstance(part, tree.Neg) for part in written[-2:]]
    for chosen in product(*rules):
        term = _replaced(last, {id(b): rule for (_, b), rule in zip(pairs, chosen, strict=True)})
        term = (-tree.ONE) ** index * term if signs[0] != signs[1] else term
        term = substitute(-term if signs[1] else term, {index.name: index - len(written)})
        yield term, as_expr(len(written)), tree.INFINITY


def _continuations(a: Fraction, b: Fraction, index: Symbol) -> Iterator[Expr]:
    yield b + (b - a) * index
    yield b * (b / a) ** index
    if a > 0 and b > 0:
        roots = isqrt(int(a)), isqrt(int(b))
        yield (roots[1] + (roots[1] - roots[0]) * index) ** 2 if roots[1] ** 2 == b else as_expr(b)


def differences(first: Expr, second: Expr) -> list[tuple[Expr, Expr]]:
    """The smallest parts in which two trees differ."""
    if first == second:
        return []

    def outline(expr: Expr) -> Expr:
        return map_children(expr, lambda _: tree.ZERO)

    if not children(first) or outline(first) != outline(second):
        return [(first, second)]
    pairs = zip(children(first), children(second), strict=True)
    return [pair for a, b in pairs for pair in differences(a, b)]


def _replaced(expr: Expr, by_identity: dict[int, Expr]) -> Expr:
    if id(expr) in by_identity:
        return by_identity[id(expr)]
    return map_children(expr, lambda child: _replaced(child, by_identity))


def _fingerprint(expr: Expr) -> Fraction | None:
    """The value at one arbitrary point, where arbitrary functions are a checksum."""

    def fold(node: Expr) -> Expr:
        values = [as_fraction(child) or Fraction(0) for child in children(node)]
        match node:
            case tree.Number() | tree.Neg():
                return node
            case tree.Add():
                return as_expr(sum(values, Fraction(0)))
            case tree.Mul():
                return as_expr(prod(values, start=Fraction(1)))
            case tree.Div():
                return as_expr(values[0] / values[1])
            case tree.Pow() if values[1] in range(-40, 41) and abs(values[0].numerator) < 1 << 999:
                if values[0].denominator < 1 << 999:
                    return as_expr(values[0] ** int(values[1]))
            case tree.Call("factorial") if values[0] in range(40):
                return as_expr(factorial(int(values[0])))
        outline = repr(map_children(node, lambda _: tree.ZERO))
        return as_expr(crc32(f"{outline}{[hash(value) for value in values]}".encode()) + 50)

    try:
        return as_fraction(transform(expr, fold))
    except ZeroDivisionError:
        return None

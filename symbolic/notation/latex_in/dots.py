"""Dots that stand for terms left out: 1 + 2 + ... + n is a sum, if one pattern gives every term."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from fractions import Fraction
from functools import lru_cache
from itertools import islice, product, takewhile
from math import factorial, isqrt, prod
from typing import NamedTuple
from zlib import crc32

from symbolic.notation.subscripts import link_subscripts
from symbolic.tree import nodes as tree
from symbolic.tree.latex_nodes import DOTS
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

_MOST_PARTS, _MOST_NODES, _MOST_PATTERNS = 24, 600, 100
_LARGEST_POWER = 200


class _Pattern(NamedTuple):
    """`index` is `at` in the term before the dots, and `end` in the term after them."""

    term: Expr
    counter: Symbol
    at: Expr
    end: Expr

    def gives(self, written: Expr, index: Expr) -> bool:
        term = substitute(self.term, {self.counter.name: index})
        if not _same_value(term, written):
            return False
        following = substitute(self.term, {self.counter.name: _plus(index, 1)})
        if _same_value(term, following):  # 2 - 3 has the value of 1 - 2, but is another term.
            return all(_same_value(*pair) for pair in differences(term, written))
        return True

    def run(self, written: Sequence[Expr], start: Expr, step: int) -> int:
        """How many of the `written` terms it gives, going from `start` by `step`."""
        given = (self.gives(part, _plus(start, step * k)) for k, part in enumerate(written))
        return len(list(takewhile(bool, given)))


def is_dots(part: Expr) -> bool:
    return part in (DOTS, -DOTS)


def fill_dots(kind: type[tree.Add | tree.Mul], parts: list[Expr]) -> list[Expr] | None:
    """`parts` of an `Add` or a `Mul`, with a sum or product for each run of dots."""
    if len(parts) > _MOST_PARTS or sum(1 for part in parts for _ in walk(part)) > _MOST_NODES:
        return None
    names = frozenset().union(*map(free_symbols, parts))
    stems = Counter(name.rpartition("_")[0] for name in names)
    stems.update(base for part in parts for base in _sequences(part))
    lettered = (name for name in names if name[-2:-1] == "_" and name[-1].isalpha())
    letters = {name[-1] for name in lettered if stems[name[:-2]] > 1}  # As in x_1 and x_n.
    seeds = [tree.Sum(tree.ZERO, Symbol(letter), tree.ZERO, tree.ZERO) for letter in letters]
    parts = link_subscripts([*parts, *seeds])[: len(parts)]
    index = fresh_symbol("k" if "k" not in names | letters else "j", names | letters)
    node = tree.Sum if kind is tree.Add else tree.Product
    done: list[Expr] = []
    while parts:
        part = parts.pop(0)
        if not is_dots(part):
            done.append(part)
            continue
        after = list(takewhile(lambda later: not is_dots(later), parts))
        if not done or (parts and len(after) < min(len(parts), 2)):
            return None
        if part != DOTS and not any(isinstance(term, tree.Neg) for term in done + after):
            return None
        for pattern in islice(_patterns(done, after, index), _MOST_PATTERNS):
            if count := _confirmed(pattern, done, after):
                if after and _has_rival(pattern, done, after):
                    return None
                first = _plus(pattern.at, 1 - count)
                done[-count:] = [
                    node(replace(pattern.term, brackets=""), index, first, pattern.end)
                ]
                del parts[:1]
                break
        else:
            return None
    return done


def _confirmed(pattern: _Pattern, before: list[Expr], after: list[Expr]) -> int:
    """How many of the terms before the dots follow the pattern, or 0 if it cannot be trusted."""
    count = pattern.run(before[::-1], pattern.at, -1)
    later = pattern.run(after, pattern.end, 1)
    length = pattern.end - replace(pattern.at, brackets="(")
    is_backwards = not free_symbols(length) and (_value(length) or 0) < 1
    if not count or (after and not later) or is_backwards:
        return 0
    sequences = _sequences(pattern.term, pattern.counter.name)
    if count + max(later - 1, 0) < (3 if not after else 1 if sequences else 2):
        return 0
    run = before[-count:] + after[:later]
    for stray in before[:-count] + after[later:]:
        is_alike = any(_form(stray) == _form(term) for term in run)
        is_term = any(pattern.gives(stray, as_expr(k)) for k in range(-2, 10))
        if is_alike or is_term or (count == 1 and sequences & _sequences(stray)):
            return 0
    return count


def _has_rival(pattern: _Pattern, before: list[Expr], after: list[Expr]) -> bool:
    """As in 1 + 2 + ... + 2^n, whose third term may be 3 or 4."""

    def following(one: _Pattern) -> Expr:
        return substitute(one.term, {one.counter.name: _plus(one.at, 1)})

    return any(
        not _same_value(following(pattern), following(rival))
        and _confirmed(rival, before, after) > 1
        for rival in _by_ones(before[-1], after[0], pattern.counter)
    )


def _sequences(expr: Expr, counter: str = "") -> set[str]:
    indexed = (node for node in walk(expr) if isinstance(node, tree.Indexed))
    return {node.base for node in indexed if not counter or counter in free_symbols(node)}


def _form(expr: Expr) -> Expr:
    """What is left of a term without its sign, numbers and indices."""

    def erased(node: Expr) -> Expr:
        if isinstance(node, tree.Indexed):
            return Symbol(node.base)
        if isinstance(node, tree.Neg):
            return node.operand
        return tree.ZERO if isinstance(node, tree.Number) else node

    return transform(expr, erased)


def _plus(expr: Expr, step: int) -> Expr:
    if (value := as_fraction(expr)) is not None:
        return as_expr(value + step)
    return expr + step if step > 0 else expr - -step if step else expr


def _patterns(before: list[Expr], after: list[Expr], index: Symbol) -> Iterator[_Pattern]:
    if not after:
        for term in _continued(before, index):
            yield _Pattern(term, index, as_expr(len(before)), tree.INFINITY)
        return
    for name, at in product(sorted(free_symbols(after[0])), (1, 2, 3, 0, 4, 5)):
        yield _Pattern(substitute(after[0], {name: index}), index, as_expr(at), Symbol(name))
    yield from _by_ones(before[-1], after[0], index)
    reaching = [
        pattern
        for term in _continued(before, index)
        for end in _indices_of(after[0], term, index)
        if _confirmed(pattern := _Pattern(term, index, as_expr(len(before)), end), before, after)
    ]
    if len({pattern.end for pattern in reaching}) == 1:  # Not so in 2 + 4 + ... + 64.
        yield reaching[0]


def _by_ones(before: Expr, last: Expr, index: Symbol) -> Iterator[_Pattern]:
    """What differs between the two terms goes up or down by one."""
    pairs = differences(before, last)
    if not pairs or len(pairs) > 4:
        return
    start, end = pairs[0]
    for steps in product((1, -1), repeat=len(pairs)):
        if steps == (1,) and isinstance(start, tree.Number) and start.text is None:
            yield _Pattern(_replaced(before, {id(start): index}), index, start, end)
            continue
        low, high = (start, end) if steps[0] > 0 else (end, start)
        length = high - replace(low, brackets="(")
        if free_symbols(length) or (_value(length) or Fraction(1, 2)).denominator == 1:
            moved = {
                id(part): part + index if step > 0 else part - index
                for (part, _), step in zip(pairs, steps, strict=True)
            }
            yield _Pattern(_replaced(before, moved), index, tree.ZERO, length)


def _continued(written: list[Expr], index: Symbol) -> Iterator[Expr]:
    """Each number in the last two terms goes on by a step, by a ratio, or as a square."""
    if len(written) < 2:
        return
    before, last = (p.operand if isinstance(p, tree.Neg) else p for p in written[-2:])
    pairs = [
        (tree.ONE, b.exponent) if isinstance(b, tree.Pow) and b.base == a else (a, b)
        for a, b in differences(before, last)
    ]
    values = [(as_fraction(a), as_fraction(b)) for a, b in pairs]
    if not pairs or len(pairs) > 3:
        return
    rules = [list(_continuations(a, b, index)) if a and b else [] for a, b in values]
    signs = [isinstance(part, tree.Neg) for part in written[-2:]]
    for chosen in product(*rules):
        term = _replaced(last, {id(b): rule for (_, b), rule in zip(pairs, chosen, strict=True)})
        term = (-tree.ONE) ** index * term if signs[0] != signs[1] else term
        yield substitute(-term if signs[1] else term, {index.name: index - len(written)})


def _continuations(a: Fraction, b: Fraction, index: Symbol) -> Iterator[Expr]:
    yield b + (b - a) * index
    yield b * (b / a) ** index
    roots = isqrt(int(abs(a))), isqrt(int(abs(b)))
    if roots[0] ** 2 == a and roots[1] ** 2 == b:
        yield (roots[1] + (roots[1] - roots[0]) * index) ** 2


def _indices_of(written: Expr, term: Expr, index: Symbol) -> Iterator[Expr]:
    """Where `term`, whose numbers each move one way, may be the `written` one."""
    written = written.operand if isinstance(written, tree.Neg) else written
    term = term.operand if isinstance(term, tree.Neg) else term
    if isinstance(term, tree.Mul) and getattr(term.factors[0], "base", None) == -tree.ONE:
        term = tree.Mul(term.factors[1:]) if len(term.factors) > 2 else term.factors[1]
    for moving, target in differences(term, written)[:1]:

        def value(k: int, moving: Expr = moving) -> Fraction:
            return _value(substitute(moving, {index.name: as_expr(k)})) or Fraction(0)

        wanted, step = as_fraction(target), value(2) - value(1)
        if wanted is None or not step:
            return
        if value(3) - value(2) != step:
            yield from (as_expr(k) for k in range(_LARGEST_POWER) if value(k) == wanted)
        elif ((wanted - value(0)) / step).denominator == 1:
            yield as_expr((wanted - value(0)) / step)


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


def _same_value(first: Expr, second: Expr) -> bool:
    value = _value(first)
    return value is not None and value == _value(second)


def _value(expr: Expr) -> Fraction | None:
    """At one arbitrary point, where arbitrary functions are a checksum."""
    try:
        return _folded(expr)
    except ZeroDivisionError:
        return None


@lru_cache(maxsize=2048)
def _folded(node: Expr) -> Fraction:
    values = list(map(_folded, children(node)))
    whole = values[-1].numerator if values and values[-1].denominator == 1 else None
    match node:
        case tree.Number(value):
            return value
        case tree.Neg():
            return -values[0]
        case tree.Add():
            return sum(values[1:], values[0])
        case tree.Mul():
            return prod(values[1:], start=values[0])
        case tree.Div():
            return values[0] / values[1]
        case tree.Pow() if whole is not None and abs(whole) < _LARGEST_POWER:
            if max(abs(values[0].numerator), values[0].denominator) < 1 << 200:
                return values[0] ** whole
        case tree.Call("factorial") if whole is not None and 0 <= whole < 40:
            return Fraction(factorial(whole))
    outline = tree.structure(map_children(node, lambda _: tree.ZERO))
    return Fraction(crc32(f"{outline}{list(map(hash, values))}".encode()) + 500)

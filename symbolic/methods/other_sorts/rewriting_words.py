"""Sums of products that do not commute, and the rules that their relations lead to.

A word is a product of letters. The empty word is the identity of whatever size fits. A part of a
word that is 1 × 1 is taken out as a scalar atom. Each rule is a true equation, so a sum that
rewrites to nothing is zero; any other outcome proves nothing.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Iterator
from dataclasses import dataclass
from heapq import heappop, heappush
from itertools import count
from typing import TypeAlias

from symbolic.algebra.dimensions import Shape
from symbolic.algebra.ring import Atom, Ratio, Ring
from symbolic.budget import check_time
from symbolic.errors import Unsupported
from symbolic.tree import nodes as tree
from symbolic.tree import sort_nodes as sorts
from symbolic.tree.building import call, plus
from symbolic.tree.nodes import ONE, ZERO, Expr, Symbol

Word: TypeAlias = tuple[int, ...]
Poly: TypeAlias = dict[Word, Ratio]

_MAX_ATOMS, _MAX_WORDS, _MAX_RULES, _MAX_OVERLAP = 160, 4000, 70, 9


@dataclass
class Letter:
    expr: Expr
    shape: Shape
    mirror: int
    """Its transpose."""
    twin: int
    """Its conjugate."""
    is_random: bool = False


def rank(word: Word) -> tuple[int, Word]:
    return len(word), word


def key_of(poly: Poly) -> Hashable:
    return frozenset((word, coefficient.key()) for word, coefficient in poly.items())


class Words:
    def __init__(self) -> None:
        self.ring = Ring(_MAX_ATOMS)
        self.one = self.ring.constant(1)
        self.letters: list[Letter] = []
        self.rules: dict[Word, Poly] = {}
        self.relations: list[Poly] = []
        """Sums that are zero."""
        self.vanishing: list[Ratio] = []
        """Scalars that the relations show to be zero."""
        self.traces: dict[str, Word] = {}
        """The atoms that stand for a word's trace, which for a 1 × 1 word is its value."""
        self.meanings: dict[str, Expr] = {}
        """Of every atom that has been made up."""
        self.complex_names: set[str] = set()
        self.has_complex = False

    def new_letter(
        self, expr: Expr, shape: Shape, *, symmetry: str = "", is_complex: bool, is_random: bool
    ) -> int:
        """`symmetry` is "symmetric", "hermitian" or nothing."""
        first = len(self.letters)
        variants = [(False, False), (True, False), (False, True), (True, True)]

        def least(flipped: bool, barred: bool) -> tuple[bool, bool]:
            if symmetry == "symmetric" or (symmetry and not is_complex):
                flipped = False
            elif symmetry:
                flipped, barred = flipped != barred, False
            return flipped, barred and is_complex

        kept = list(dict.fromkeys(least(*variant) for variant in variants))
        for flipped, barred in kept:
            written = sorts.Transpose(expr) if flipped else expr
            self.letters.append(
                Letter(
                    call("conjugate", written) if barred else written,
                    (shape[1], shape[0]) if flipped else shape,
                    first + kept.index(least(not flipped, barred)),
                    first + kept.index(least(flipped, not barred)),
                    is_random,
                )
            )
        return first

    def atom(self, expr: Expr) -> Ratio:
        if expr not in self.ring.known:
            self.ring.known[expr] = self.ring.add(Atom(expr))
        return self.ring.known[expr]

    def named(self, meaning: Expr, *, is_complex: bool = False) -> Symbol:
        name = f"[{meaning}]"
        self.meanings[name] = meaning
        if is_complex:
            self.complex_names.add(name)
        return Symbol(name)

    def total(self, terms: Iterable[tuple[Word, Ratio]]) -> Poly:
        found: Poly = {}
        for word, coefficient in terms:
            found[word] = found[word] + coefficient if word in found else coefficient
        if len(found) > _MAX_WORDS:
            raise Unsupported("a product of matrices is too large to expand")
        return {word: c for word, c in found.items() if not c.is_zero()}

    def add(self, *polys: Poly) -> Poly:
        return self.total(term for poly in polys for term in poly.items())

    def scaled(self, poly: Poly, factor: Ratio | int) -> Poly:
        return self.total((word, c * factor) for word, c in poly.items())

    def subtract(self, left: Poly, right: Poly) -> Poly:
        return self.add(left, self.scaled(right, -1))

    def multiply(self, first: Poly, *others: Poly) -> Poly:
        for other in others:
            check_time()
            pairs = ((v + w, c * d) for v, c in first.items() for w, d in other.items())
            first = self.reduced(self.total(pairs))
        return first

    def mirror(self, word: Word) -> Word:
        return tuple(self.letters[letter].mirror for letter in reversed(word))

    def twin(self, word: Word) -> Word:
        return tuple(self.letters[letter].twin for letter in word)

    def transposed(self, poly: Poly) -> Poly:
        return {self.mirror(word): c for word, c in poly.items()}

    def conjugated(self, poly: Poly) -> Poly:
        if not self.has_complex:
            return poly
        return self.total((self.twin(word), self.barred(c)) for word, c in poly.items())

    def adjoint(self, poly: Poly) -> Poly:
        return self.conjugated(self.transposed(poly))

    def barred(self, value: Ratio) -> Ratio:
        def of_atom(expr: Expr) -> Ratio:
            match expr:
                case tree.Call("conjugate", (operand,)):
                    return self.ratio(operand)
                case Symbol(name) if name not in self.complex_names:
                    return self.atom(expr)
            return self.atom(call("conjugate", expr))

        return self.ratio(value.tree(), of_atom)

    def ratio(self, expr: Expr, leaf: Callable[[Expr], Ratio] | None = None) -> Ratio:
        """By the laws of a field alone, which hold for complex numbers too."""
        match expr:
            case tree.Number(value):
                return self.ring.constant(value)
            case tree.Neg(operand):
                return -self.ratio(operand, leaf)
            case tree.Add(terms):
                return sum((self.ratio(term, leaf) for term in terms), self.ring.constant(0))
            case tree.Mul((first, *rest)):
                return self.ratio(first, leaf) * (
                    self.ratio(tree.Mul((*rest,)), leaf) if rest else 1
                )
            case tree.Div(top, bottom):
                return self.ratio(top, leaf) / self.ratio(bottom, leaf)
            case tree.Pow(base, power) if (n := tree.as_fraction(power)) is not None and not n % 1:
                return self.ratio(base, leaf) ** int(n)
        return (leaf or self.atom)(expr)

    def written(self, word: Word) -> Expr:
        product = self.letters[word[0]].expr
        for letter in word[1:]:
            product = tree.Mul((product, self.letters[letter].expr))
        return product

    def value(self, poly: Poly) -> Ratio:
        """Of a sum that is 1 × 1."""
        return self.reduced(poly).get((), self.ring.constant(0))

    def trace(self, poly: Poly, size: Expr) -> Ratio:
        parts = (c * (self._trace(w) if w else self.ratio(size)) for w, c in poly.items())
        return sum(parts, self.ring.constant(0))

    def rotations(self, word: Word) -> list[Word]:
        """The words that have the same trace."""
        return [w[k:] + w[:k] for w in (word, self.mirror(word)) for k in range(len(word))]

    def turns(self, word: Word) -> list[Word]:
        """The same; but if one is 1 × 1, only those that are."""
        every = self.rotations(word)
        scalars = [turn for turn in every if self.letters[turn[0]].shape[0] == ONE]
        return sorted(set(scalars or every))

    def _trace(self, word: Word) -> Ratio:
        least = self.turns(word)[0]
        if self._scalar_part(least) not in (None, (0, len(least))):
            return self.value(self.reduced({least: self.one}))
        barred = self.turns(self.twin(word))[0]
        if barred < least:
            return self.barred(self._trace(barred))
        meaning = self.written(least)
        if self.letters[least[0]].shape[0] != ONE:
            meaning = sorts.MatrixCall("trace", meaning)
        symbol = self.named(meaning, is_complex=barred != least)
        self.traces[symbol.name] = least
        return self.atom(symbol)

    def _scalar_part(self, word: Word) -> tuple[int, int] | None:
        start = None
        for place, letter in enumerate(word):
            rows, columns = self.letters[letter].shape
            start = place if rows == ONE else start
            if start is not None and columns == ONE:
                return start, place + 1
        return None

    def _step(self, word: Word) -> Poly | None:
        for length in {len(lead) for lead in self.rules}:
            for start in range(len(word) - length + 1):
                if (value := self.rules.get(word[start : start + length])) is not None:
                    return {word[:start] + w + word[start + length :]: c for w, c in value.items()}
        if part := self._scalar_part(word):
            return {word[: part[0]] + word[part[1] :]: self._trace(word[part[0] : part[1]])}
        return None

    def reduced(self, poly: Poly) -> Poly:
        done, pending = dict[Word, Ratio](), dict(poly)
        while pending:
            check_time()
            coefficient = pending.pop(word := max(pending, key=rank))
            if coefficient.is_zero():
                continue
            if (step := self._step(word)) is None:
                done[word] = coefficient
            for w, c in (step or {}).items():
                pending[w] = pending[w] + c * coefficient if w in pending else c * coefficient
        return done

    def relate(self, zero: Poly) -> None:
        forms = [zero, self.transposed(zero), self.conjugated(zero), self.adjoint(zero)]
        self.relations += {key_of(form): form for form in forms if form}.values()

    def completion(self, is_nonzero: Callable[[Ratio], bool]) -> Iterator[None]:
        """Makes rules of the relations, and of where two rules overlap. Pauses after each."""
        queue, serial = list[tuple[int, int, Poly]](), count()
        scalars: dict[Word, Poly] = {
            turn: {(): self._trace(turn)}
            for word in list(self.traces.values())
            for turn in self.turns(word) + self.turns(self.twin(word))
            if self.letters[turn[0]].shape[0] == ONE
        }
        made = 0
        while (self.relations or queue) and made < _MAX_RULES:
            while self.relations:
                heappush(queue, (0, next(serial), self.relations.pop(0)))
            if not (zero := self.reduced(heappop(queue)[2])):
                continue
            lead = max(zero, key=rank)
            if not lead:
                self.vanishing.append(zero[lead])
            elif is_nonzero(zero[lead]):
                factor = -self.one / zero.pop(lead)
                value = self.scaled(zero, factor)
                for old in [old for old in self.rules if _holds(old, lead)]:
                    self.relations.append(self.subtract({old: self.one}, self.rules.pop(old)))
                self.rules[lead] = value
                self.relations += self._turned(lead, value)
                for other in {**scalars, **self.rules}.items():
                    for pair in [((lead, value), other), (other, (lead, value))]:
                        for length, overlap in self._overlaps(*pair):
                            heappush(queue, (length, next(serial), overlap))
                made += 1
                yield

    def _turned(self, lead: Word, value: Poly) -> list[Poly]:
        """If square matrices have AB = I, then also BA = I."""
        are_square = all(len({*self.letters[letter].shape}) == 1 for letter in lead)
        if are_square and list(value) == [()] and value[()].fraction():
            return [self.subtract({lead[1:] + lead[:1]: self.one}, value)]
        return []

    def _overlaps(
        self, first: tuple[Word, Poly], last: tuple[Word, Poly]
    ) -> Iterator[tuple[int, Poly]]:
        (a, left), (b, right) = first, last
        for shared in range(1, min(len(a), len(b))):
            if a[-shared:] == b[:shared] and len(a) + len(b) - shared <= _MAX_OVERLAP:
                one = {word + b[shared:]: c for word, c in left.items()}
                other = {a[:-shared] + word: c for word, c in right.items()}
                yield len(a) + len(b) - shared, self.subtract(one, other)

    def atom_equations(self) -> Iterator[tuple[Symbol, Ratio]]:
        """What the rules say of the atoms, each of which was made from a word as it then stood."""
        seen: set[str] = set()
        while self.rules and (names := [name for name in self.traces if name not in seen]):
            for name in names:
                seen.add(name)
                own = self.atom(Symbol(name))
                values = {
                    (
                        value := self.trace(
                            self.reduced({w: self.one}), self.letters[w[0]].shape[0]
                        )
                    ).key(): value
                    for w in self.rotations(self.traces[name])
                }
                yield from ((Symbol(name), v) for v in values.values() if not (v - own).is_zero())

    def tree_of(self, poly: Poly, shape: Shape) -> Expr:
        """In the atoms' names, and so for `meanings` to be put in."""
        terms = []
        for word, coefficient in sorted(poly.items(), key=lambda term: rank(term[0]), reverse=True):
            is_negative = coefficient.top.leading_coefficient() < 0
            factor = (-coefficient if is_negative else coefficient).tree()
            product = self.written(word) if word else sorts.Identity(shape[0])
            if not word and shape[0] == ONE:
                term = factor
            else:
                term = product if factor == ONE else tree.Mul((factor, product))
            terms.append(tree.Neg(term) if is_negative else term)
        terms.sort(key=lambda term: isinstance(term, tree.Neg))
        return plus(*terms) if terms else ZERO


def _holds(word: Word, part: Word) -> bool:
    return any(word[k : k + len(part)] == part for k in range(len(word) - len(part) + 1))

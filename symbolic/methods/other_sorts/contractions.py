"""Sums over the entries of vectors and matrices, as products: Σ xᵢyᵢ is xᵀy, since Σ eᵢeᵢᵀ = I."""

from __future__ import annotations

from typing import Protocol

from symbolic.algebra import forms
from symbolic.algebra.dimensions import Shapes
from symbolic.algebra.ring import Ratio
from symbolic.errors import Unsupported
from symbolic.methods.other_sorts.rewriting_words import Poly, Word, Words
from symbolic.tree import nodes as tree
from symbolic.tree.nodes import ONE, Expr, Symbol
from symbolic.tree.traversal import free_symbols, substitute


class Translator(Protocol):
    shapes: Shapes

    def scalar(self, expr: Expr) -> Expr: ...
    def meant(self, expr: Expr) -> Expr: ...
    def unit(self, index: Expr, size: Expr) -> Poly: ...
    def ones(self, size: Expr) -> Poly: ...


def contracted(words: Words, translation: Translator, total: tree.Sum) -> Ratio | None:
    """None unless it runs over all the places, and each term has two entries there at most."""
    size = translation.shapes.size(total.upper)
    if forms.simplify(total.lower) != ONE or size == ONE or words.has_complex:
        return None
    if not any(size in shape for shape in translation.shapes.declared.values()):
        return None
    index = translation.shapes.new_symbol("i", (ONE, ONE))
    ((column,),) = translation.unit(index, size)
    row, ring = words.letters[column].mirror, words.ring
    try:
        body = words.ratio(translation.scalar(substitute(total.body, {total.variable.name: index})))
    except Unsupported:
        return None

    def varies(expr: Expr) -> bool:
        return index.name in free_symbols(translation.meant(expr))

    def opened(atom: Expr) -> Word | None:
        """The w for which the atom is eᵢᵀ w, if w is otherwise free of i, but for a last eᵢ."""
        word = words.traces.get(atom.name) if isinstance(atom, Symbol) else None
        turn = next((turn[1:] for turn in words.turns(word or ()) if turn[0] == row), None)
        inside = turn[:-1] if turn and turn[-1] == column else turn
        return None if any(varies(words.letters[k].expr) for k in inside or ()) else turn

    if varies(ring.tree(body.bottom)):
        return None
    found = ring.constant(0)
    for number, monomial in ring.terms(body.top):
        fixed = tuple(pair for pair in monomial if not varies(pair[0].expr))
        value: Ratio
        match [opened(a.expr) for a, n in monomial if (a, n) not in fixed for _ in range(n)]:
            case []:
                value = words.ratio(size)
            case [tuple(word)] if word[-1] == column:
                value = words.trace({word[:-1]: words.one}, size)
            case [tuple(word)]:
                ones = words.transposed(translation.ones(size))
                value = words.value(words.multiply(ones, {word: words.one}))
            case [tuple(one), tuple(other)] if column not in (one[-1], other[-1]):
                value = words.value(words.reduced({words.mirror(one) + other: words.one}))
            case _:
                return None
        found += value * ring.monomial(fixed) * number
    return found / ring.ratio(body.bottom)

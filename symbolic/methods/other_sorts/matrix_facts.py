"""What is true of the scalar atoms: the signs of squares, Cauchy–Schwarz, and determinants."""

from collections.abc import Callable, Iterator
from itertools import combinations

from symbolic.algebra.dimensions import Shape
from symbolic.algebra.ring import Ratio
from symbolic.methods.other_sorts.matrix_forms import MatrixForms
from symbolic.methods.other_sorts.rewriting_words import Poly, Word, key_of
from symbolic.tree import nodes as tree
from symbolic.tree.building import call, equal, plus, power, unequal
from symbolic.tree.nodes import ONE, Expr, Symbol
from symbolic.tree.traversal import walk

_MAX_VECTORS = 9


class Signs:
    """Which sums of words are positive definite (2), semidefinite (1) or not known to be (0)."""

    def __init__(self, forms: MatrixForms, holds: Callable[[Expr], bool]) -> None:
        self.forms, self.holds = forms, holds
        self.declared: dict[object, tuple[Poly, int]] = {}

    def declare(self, poly: Poly, level: int) -> None:
        self.declared[key_of(poly)] = poly, max(level, self.level(poly))

    def level(self, poly: Poly) -> int:
        if known := self.declared.get(key_of(poly)):
            return known[1]
        levels = [0]
        for word, coefficient in poly.items():
            level = self.of_word(word)
            if not (level and self._is(coefficient, ">=")):
                return 0
            levels.append(level if self._is(coefficient, ">") else 1)
        return max(levels)

    def _is(self, value: Ratio, operator: tree.Comparison) -> bool:
        if (number := value.fraction()) is not None:
            return number > 0
        return self.holds(tree.Relation(operator, value.tree(), tree.ZERO))

    def of_word(self, word: Word) -> int:
        forms = self.forms
        if not word:
            return 2
        if known := self.declared.get(key_of({word: forms.one})):
            return known[1]
        if len(word) == 1:
            if (core := forms.means.get(word[0])) is not None:
                return min(1, self.of_word(core))
            return 2 * bool(word[0] in forms.inverted and self.level(forms.inverted[word[0]]))
        if forms.twin(forms.mirror(word[:1])) != word[-1:]:
            return 0
        return min(self.of_word(word[1:-1]), 1 + self.is_invertible(word[0]))

    def is_invertible(self, letter: int) -> bool:
        inverted = self.forms.inverted
        return letter in inverted or any(list(poly) == [(letter,)] for poly in inverted.values())

    def metrics(self) -> Iterator[tuple[Poly, int]]:
        forms = self.forms
        yield {(): forms.one}, 2
        yield from self.declared.values()
        for letter in [*forms.inverted, *forms.means]:
            if level := self.of_word((letter,)):
                yield {(letter,): forms.one}, level


def inner_product_facts(signs: Signs, *, depth: int) -> list[Expr]:
    """About the squares that are in play; from depth 1 about pairs, and from 2 about triples."""
    forms = signs.forms
    in_play, vectors, facts = set(forms.traces), _vectors(forms), list[Expr]()

    def inner(a: Poly, b: Poly, shape: Shape, metric: Poly) -> Ratio:
        return forms.inner(a, forms.multiply(metric, b), shape)

    def squared(value: Expr) -> Expr:
        return (call("Abs", value) if forms.has_complex else value) ** 2

    for metric, level in list(signs.metrics()):
        rows = next((forms.letters[word[0]].shape[0] for word in metric if word), None)
        squares: list[tuple[Poly, Shape, Expr]] = []
        identity: list[tuple[Poly, Shape]] = [({(): forms.one}, (rows, rows))] if rows else []
        for poly, shape in vectors + identity:
            if rows in (None, shape[0]):
                square = inner(poly, poly, shape, metric)
                names = {str(atom.expr) for atom in square.atoms()} & forms.traces.keys()
                if names <= in_play and len(squares) < _MAX_VECTORS:
                    squares.append((poly, shape, _real(forms, square)))
        for poly, shape, value in squares:
            facts.append(value >= 0)
            if rows and level == 2:
                length = _real(forms, forms.inner(poly, poly, shape))
                facts += [length >= 0, tree.Logic("iff", (length > 0, value > 0))]
        for (a, shape, aa), (b, other, bb) in combinations(squares if depth else [], 2):
            if shape == other:
                facts.append(squared(inner(a, b, shape, metric).tree()) <= aa * bb)
        single = [square for square in squares if len(square[0]) == 1]
        for triple in combinations(single if depth > 1 and not forms.has_complex else [], 3):
            (a, shape, aa), (b, _, bb), (c, _, cc) = triple
            if all(other == shape for _, other, _ in triple):
                ab, ac, bc = (
                    inner(*pair, shape, metric).tree() for pair in [(a, b), (a, c), (b, c)]
                )
                facts.append(
                    aa * bb * cc + 2 * ab * ac * bc >= aa * bc**2 + bb * ac**2 + cc * ab**2
                )
        if depth and key_of(metric) == key_of({(): forms.one}):
            facts += _of_products(forms, squares)
    return list(dict.fromkeys(facts))


def _real(forms: MatrixForms, value: Ratio) -> Expr:
    return call("re", value.tree()) if forms.has_complex else value.tree()


def _vectors(forms: MatrixForms) -> list[tuple[Poly, Shape]]:
    """What was written, and each end of a word whose trace is an atom."""
    found = dict(forms.vectors)
    for word in forms.traces.values():
        for turn in forms.turns(word) + forms.turns(forms.twin(word)):
            for end in (turn[k:] for k in range(len(turn))):
                shape = forms.letters[end[0]].shape[0], forms.letters[end[-1]].shape[1]
                if shape[0] != ONE:
                    found.setdefault(key_of({end: forms.one}), ({end: forms.one}, shape))
                if shape[0] == shape[1] != ONE:
                    found.setdefault(("identity", shape), ({(): forms.one}, shape))
    return sorted(found.values(), key=lambda pair: max(map(len, pair[0]), default=0))


def _of_products(forms: MatrixForms, squares: list[tuple[Poly, Shape, Expr]]) -> Iterator[Expr]:
    """‖AB‖ ≤ ‖A‖‖B‖."""
    known = {key_of(poly): value for poly, _, value in squares if () not in poly}
    for a, left, aa in squares:
        for b, right, bb in squares:
            if left[1] == right[0] and key_of(product := forms.multiply(a, b)) in known:
                yield known[key_of(product)] <= aa * bb


def determinant_facts(signs: Signs) -> list[Expr]:
    forms, facts, seen = signs.forms, list[Expr](), set[str]()
    if not forms.determinants:
        return facts
    for letter, poly in list(forms.inverted.items()):
        facts.append(unequal(forms.det(poly, forms.letters[letter].shape[0]), 0))
    for lead, value in list(forms.rules.items()):
        rows, columns = forms.letters[lead[0]].shape[0], forms.letters[lead[-1]].shape[1]
        if rows == columns != ONE and len(value) <= 1 and not forms.inverted.keys() & {*lead}:
            facts.append(equal(forms.det({lead: forms.one}, rows), forms.det(value, rows)))
    for _ in range(3):
        for name, (poly, size) in [
            pair for pair in forms.determinants.items() if pair[0] not in seen
        ]:
            seen.add(name)
            if level := signs.level(poly):
                facts.append(Symbol(name) > 0 if level == 2 else Symbol(name) >= 0)
            facts += (equal(Symbol(name), other) for other in _other_forms(signs, poly, size))
    return [
        fact for fact in facts if not (isinstance(fact, tree.Relation) and fact.left == fact.right)
    ]


def _other_forms(signs: Signs, poly: Poly, size: Expr) -> Iterator[Expr]:
    forms, one = signs.forms, signs.forms.one
    if key_of(reduced := forms.reduced(poly)) != key_of(poly):
        yield forms.det(reduced, size)
    if len(poly) < 2:
        return
    lead = poly[min(poly)]
    if lead.fraction() not in (None, 1):
        yield power(lead.tree(), size) * forms.det(forms.scaled(poly, one / lead), size)
    if len(poly) == 2 and () in poly and lead.fraction() == 1:
        # Sylvester: det(I + AB) = det(I + BA).
        ((word, factor),) = (term for term in poly.items() if term[0])
        for k in range(1, len(word)):
            turned = forms.add({(): one}, forms.reduced({word[k:] + word[:k]: factor}))
            yield forms.det(turned, forms.letters[word[k]].shape[0])
        return
    for word in poly:  # A factor that is shared, or that has an inverse, is taken out.
        for part, is_first in [(word[:1], True), (word[-1:], False)] if word else []:
            if len({*forms.letters[part[0]].shape}) > 1:
                continue
            if all((w[:1] if is_first else w[-1:]) == part for w in poly):
                rest = {(w[1:] if is_first else w[:-1]): c for w, c in poly.items()}
            elif signs.is_invertible(part[0]) and (() not in poly or part[0] in forms.inverted):
                inverse = forms.inverse({part: one}, (size, size))
                rest = forms.multiply(inverse, poly) if is_first else forms.multiply(poly, inverse)
            else:
                continue
            yield forms.det({part: one}, size) * forms.det(rest, size)


def in_one_dimension(forms: MatrixForms, claim: Expr) -> Expr | None:
    """A bound that is linear in inner products is a sum of the same bound over the coordinates.
    So it holds if it does for numbers in place of the vectors."""
    if not isinstance(claim, tree.Relation) or claim.operator[0] not in "<>" or forms.has_complex:
        return None
    if tree.INFINITY in walk(claim):
        return None
    gap, ring = forms.ratio(claim.left - claim.right), forms.ring
    halves = {
        atom: (forms.mirror(word[: len(word) // 2]), word[len(word) // 2 :])
        for atom in gap.atoms()
        if (word := forms.traces.get(str(atom.expr))) and len(word) % 2 == 0
    }
    degrees = (
        sum(n for atom, n in monomial if atom in halves) for _, monomial in ring.terms(gap.top)
    )
    if not halves or max(degrees) > 1 or halves.keys() & {*ring.atoms_in(gap.bottom)}:
        return None

    def number(expr: Expr) -> Ratio:
        pair = next((pair for atom, pair in halves.items() if atom.expr == expr), None)
        if pair is None:
            return forms.atom(expr)
        a, b = (forms.atom(Symbol(f"entry of {forms.written(half)}")) for half in pair)
        return a * b

    return tree.Relation(claim.operator, forms.ratio(gap.tree(), number).tree(), tree.ZERO)


def triangle_facts(forms: MatrixForms) -> list[Expr]:
    """For the terms of each written vector, and for any three of which two add up to the third."""
    vectors = list(forms.vectors.values())[:_MAX_VECTORS]
    norms = [call("sqrt", _real(forms, forms.inner(v, v, shape))) for v, shape in vectors]
    facts: list[Expr] = []
    for norm, (poly, shape) in zip(norms, vectors, strict=True):
        squares = [_real(forms, forms.inner({w: forms.one}, {w: forms.one}, shape)) for w in poly]
        sizes = (call("Abs", c.tree()) for c in poly.values())
        bound = plus(*(size * call("sqrt", x) for size, x in zip(sizes, squares, strict=True)))
        facts += [*(square >= 0 for square in squares), norm <= bound] * (len(poly) > 1)
    for (i, (a, shape)), (j, (b, other)), (k, (c, third)) in combinations(enumerate(vectors), 3):
        sums = (
            forms.add(a, forms.scaled(b, s), forms.scaled(c, t)) for s in (1, -1) for t in (1, -1)
        )
        if shape == other == third and not all(sums):
            sides = [norms[i], norms[j], norms[k]]
            facts += (sides[n] <= sides[n - 1] + sides[n - 2] for n in range(3))
    return facts

"""From a typed formula to a sum of words, or to a scalar formula in atoms such as [uᵀv]."""

from __future__ import annotations

from collections.abc import Collection, Hashable, Iterator
from dataclasses import replace

from symbolic.algebra import forms
from symbolic.algebra.dimensions import ANY_SQUARE, SCALAR, Inverse, Ones, Shape, Shapes, Unit
from symbolic.algebra.ring import Ratio
from symbolic.errors import Unsupported
from symbolic.methods.other_sorts.contractions import contracted
from symbolic.methods.other_sorts.problem import Problem
from symbolic.methods.other_sorts.rewriting_words import Poly, Word, Words, key_of, rank
from symbolic.statements.sorts import Values, unknown_of
from symbolic.tree import nodes as tree
from symbolic.tree import sort_nodes as sorts
from symbolic.tree.building import call, power, unequal
from symbolic.tree.nodes import ONE, ZERO, Expr, Symbol, as_fraction
from symbolic.tree.traversal import children, free_symbols, map_children, substitute, walk

_MAX_POWER = 12
_MATRIX_NODES = sorts.MatrixCall | sorts.Entry | sorts.Transpose | sorts.Identity | sorts.Gaussian
_NO_FORM = sorts.Del | sorts.Matrix | sorts.Cross | sorts.Information


class MatrixForms(Words):
    """Give it only formulas that are defined: it takes each inverse to exist."""

    def __init__(self, problem: Problem, shapes: Shapes, symmetric: Collection[str] = ()) -> None:
        """`symmetric` names functions whose values are."""
        super().__init__()
        self.problem, self.shapes, self.symmetric = problem, shapes, symmetric
        self.complex_names |= {
            u.name for u, s in problem.sorts.items() if s.values == Values.COMPLEX
        }
        self.has_complex = any(map(problem.is_complex, (problem.claim, *problem.facts)))
        self.facts: list[Expr] = []
        """What is true of the atoms."""
        self.inverted: dict[int, Poly] = {}
        """For each letter that is an inverse, of what."""
        self.determinants: dict[str, tuple[Poly, Expr]] = {}
        self.vectors: dict[Hashable, tuple[Poly, Shape]] = {}
        """What was written inside a norm or an inner product."""
        self.means: dict[int, Word] = {}
        self._letters: dict[Hashable, int] = {}
        self._forms: dict[Expr, Poly] = {}

    def has_matrices(self, expr: Expr) -> bool:
        return any(
            isinstance(node, _MATRIX_NODES | _NO_FORM) or self.shapes.of(node) != SCALAR
            for node in walk(expr)
        )

    def letter(self, expr: Expr, shape: Shape, *, symmetry: str = "") -> Poly:
        if expr not in self._letters:
            self._letters[expr] = self.new_letter(
                expr,
                shape,
                symmetry=symmetry,
                is_complex=self.problem.is_complex(expr),
                is_random=self.is_random(expr),
            )
        return {(self._letters[expr],): self.one}

    def is_random(self, expr: Expr) -> bool:
        if isinstance(expr, tree.Statistic):
            return expr.given is not None and self.is_random(expr.given)
        if isinstance(expr, Symbol | tree.Indexed):
            own = self.problem.sorts.get(unknown_of(expr))
            if own and own.is_random:
                return True
            if isinstance(expr, Symbol) and expr.name in self.meanings:
                return self.is_random(self.meanings[expr.name])
        return any(map(self.is_random, children(expr)))

    def meant(self, expr: Expr) -> Expr:
        """With each atom written as what it stands for."""
        while names := free_symbols(expr) & self.meanings.keys():
            expr = substitute(expr, {name: self.meanings[name] for name in names})
        return expr

    def form(self, expr: Expr) -> Poly:
        if self.shapes.of(expr) == SCALAR:
            return self.total([((), self.ratio(self.scalar(expr)))])
        if expr not in self._forms:
            self._forms[expr] = self._form(expr)
        return self._forms[expr]

    def _form(self, expr: Expr) -> Poly:
        form, shape = self.form, self.shapes.of(expr)
        match expr:
            case Symbol():
                return self.letter(expr, shape, symmetry=self._declared_symmetry(expr))
            case tree.Indexed(_, indices):
                return self.letter(
                    replace(expr, indices=tuple(map(self._canonical, indices))), shape
                )
            case tree.Apply(name):
                symmetry = "symmetric" * (name in self.symmetric)
                return self.letter(map_children(expr, self._canonical), shape, symmetry=symmetry)
            case tree.Add(terms):
                return self.add(*map(form, terms))
            case tree.Neg(operand):
                return self.scaled(form(operand), -1)
            case tree.Mul(factors):
                return self.multiply(*map(form, factors))
            case tree.Div(top, bottom):
                return self.scaled(form(top), self.one / self.ratio(self.scalar(bottom)))
            case tree.Pow(base, n) if as_fraction(n) in range(_MAX_POWER + 1):
                return self.multiply({(): self.one}, *[form(base)] * int(as_fraction(n) or 0))
            case Inverse(operand):
                return self.inverse(form(operand), shape)
            case sorts.Identity():
                return {(): self.one}
            case Unit(index, size):
                return self.unit(index, size)
            case Ones(rows, columns):
                ends: list[Poly] = [
                    self.ones(size) if size != ONE else {(): self.one} for size in (rows, columns)
                ]
                return self.multiply(ends[0], self.transposed(ends[1]))
            case sorts.Transpose(operand):
                return self.transposed(form(operand))
            case tree.Call("conjugate", (operand,)):
                return self.conjugated(form(operand))
            case sorts.MatrixCall("diag", operand):
                return self.letter(
                    sorts.MatrixCall("diag", self._canonical(operand)), shape, symmetry="symmetric"
                )
            case tree.Statistic(given=None):
                return self._statistic(expr)
        raise Unsupported(f"{expr} has no normal form")

    def _declared_symmetry(self, symbol: Symbol) -> str:
        stated = {
            f.name
            for f in self.problem.facts
            if isinstance(f, tree.Property) and symbol in f.arguments
        }
        if stated & {"symmetric", "diagonal"}:
            return "symmetric"
        return "hermitian" * bool(
            stated & {"hermitian", "positive_definite", "positive_semidefinite"}
        )

    def _canonical(self, expr: Expr) -> Expr:
        if self.shapes.of(expr) == ANY_SQUARE:
            raise Unsupported("the identity has no size here")
        return self.sized(self.form(expr), self.shapes.of(expr))

    def sized(self, poly: Poly, shape: Shape) -> Expr:
        """A typed formula for it."""
        if not poly and shape != SCALAR:
            return tree.Mul((ZERO, Ones(*shape)))
        return self.meant(self.tree_of(poly, shape))

    def scalar(self, expr: Expr, bound: frozenset[str] = frozenset()) -> Expr:
        """The formula as it was written, as far as it is about numbers."""
        if not self.has_matrices(expr):
            return expr
        if isinstance(expr, _NO_FORM):
            raise Unsupported(f"{expr} has no normal form")
        is_leaf = isinstance(expr, _MATRIX_NODES | tree.Statistic) or any(
            self.shapes.of(part) != SCALAR for part in children(expr)
        )
        is_closed = bound.isdisjoint(free_symbols(expr))
        if isinstance(expr, tree.Sum) and is_closed and (total := contracted(self, self, expr)):
            return total.tree()
        match expr:
            case tree.Pow(sorts.MatrixCall("norm"), tree.Number(value)) if value == 2:
                is_leaf = True
        if is_leaf:
            return self._leaf(expr, bound)
        inner = bound | {expr.variable.name} if isinstance(expr, tree.Binder) else bound
        return map_children(expr, lambda part: self.scalar(part, inner))

    def _leaf(self, expr: Expr, bound: frozenset[str]) -> Expr:
        if not bound.isdisjoint(free_symbols(expr)):
            raise Unsupported(f"{expr} varies with a bound variable")
        form, of = self.form, self.shapes.of
        match expr:
            case tree.Mul((left, right)):
                self._note(self.adjoint(form(left)), of(right))
                self._note(form(right), of(right))
                return self.value(self.multiply(form(left), form(right))).tree()
            case sorts.Transpose(operand):
                return self.scalar(operand)
            case sorts.Identity():
                return ONE
            case tree.Pow(sorts.MatrixCall(_, operand)):
                return self._squared_norm(operand)
            case sorts.MatrixCall("norm", operand):
                return call("sqrt", self._squared_norm(operand))
            case sorts.MatrixCall("trace", operand):
                return self.trace(form(operand), of(operand)[0]).tree()
            case sorts.MatrixCall("det", operand):
                return self.det(form(operand), of(operand)[0])
            case sorts.MatrixCall("norm_1" | "norm_oo" as name, operand):
                return self._other_norm(name, operand)
            case sorts.Entry(operand, indices):
                rows, columns = of(operand)
                places = [ONE, *indices] if len(indices) == 1 and rows == ONE else [*indices, ONE]
                row, column = self.unit(places[0], rows), self.unit(places[1], columns)
                return self.value(self.multiply(self.transposed(row), form(operand), column)).tree()
            case tree.Apply():
                return self.named(map_children(expr, self._canonical), is_complex=self.has_complex)
            case tree.Statistic(given=None) if expr.kind != "Pr":
                return self.value(self._statistic(expr)).tree()
        raise Unsupported(f"{expr} has no normal form")

    def unit(self, index: Expr, size: Expr) -> Poly:
        """The column with a 1 in that place."""
        if size == ONE:
            return {(): self.one}
        index = forms.simplify(self.scalar(index))
        return self._column(Unit(self.meant(index), size), self.one)

    def ones(self, size: Expr) -> Poly:
        return self._column(Ones(size, ONE), self.ratio(size))

    def _column(self, expr: Expr, squared_norm: Ratio) -> Poly:
        is_new, column = expr not in self._letters, self.letter(expr, self.shapes.of(expr))
        if is_new:
            ((letter,),) = column
            self.rules[self.letters[letter].mirror, letter] = {(): squared_norm}
        return column

    def inner(self, left: Poly, right: Poly, shape: Shape, metric: Word = ()) -> Ratio:
        return self.trace(self.multiply(self.adjoint(left), {metric: self.one}, right), shape[1])

    def _note(self, poly: Poly, shape: Shape) -> None:
        if shape[0] == ONE:
            poly, shape = self.adjoint(poly), (shape[1], ONE)
        self.vectors[key_of(poly)] = poly, shape

    def _squared_norm(self, operand: Expr) -> Expr:
        poly, shape = self.form(operand), self.shapes.of(operand)
        self._note(poly, shape)
        square = self.inner(poly, poly, shape).tree()
        square = call("re", square) if self.has_complex else square
        self.facts.append(square >= 0)
        return square

    def _other_norm(self, name: str, operand: Expr) -> Expr:
        canonical, square = self._canonical(operand), self._squared_norm(operand)
        total, largest = (self.named(sorts.MatrixCall(n, canonical)) for n in ("norm_1", "norm_oo"))
        size = self.shapes.of(operand)[0] * self.shapes.of(operand)[1]
        self.facts += [largest >= 0, largest <= total, total <= size * largest]
        self.facts += [largest**2 <= square, square <= total * largest, total**2 <= size * square]
        return total if name == "norm_1" else largest

    def _square_parts(self, word: Word) -> Iterator[Word]:
        start = 0
        for place, letter in enumerate(word):
            if self.letters[letter].shape[1] == self.letters[word[0]].shape[0]:
                yield word[start : place + 1]
                start = place + 1

    def inverse(self, poly: Poly, shape: Shape) -> Poly:
        """A product of square matrices has an inverse only if each of them has."""
        if not poly:
            raise Unsupported("a matrix of zeros has no inverse")
        if len(poly) == 1:
            ((word, coefficient),) = poly.items()
            parts = list(self._square_parts(word))
            if len(parts) != 1 or coefficient.fraction() != 1:
                self.facts.append(unequal(self.ring.tree(coefficient.top), 0))
                inverses = (self.inverse({part: self.one}, shape) for part in reversed(parts))
                return self.multiply({(): self.one / coefficient}, *inverses)
            if len(word) == 1 and word[0] in self.inverted:
                return self.inverted[word[0]]
        for letter, known in self.inverted.items():
            if key_of(known) == key_of(poly):
                return {(letter,): self.one}
        key = key_of(poly)
        symmetry = "hermitian" * (key == key_of(self.adjoint(poly)))
        symmetry = "symmetric" if key == key_of(self.transposed(poly)) else symmetry
        found = self.letter(Inverse(self.sized(poly, shape)), shape, symmetry=symmetry)
        for change in (lambda same: same, self.transposed, self.conjugated, self.adjoint):
            ((letter,),) = change(found)
            self.inverted.setdefault(letter, change(poly))
        ((letter,),) = found
        self.relate(self.add({(letter, *w): c for w, c in poly.items()}, {(): -self.one}))
        self.relate(self.add({(*w, letter): c for w, c in poly.items()}, {(): -self.one}))
        return found

    def det(self, poly: Poly, size: Expr) -> Expr:
        if size == ONE or not poly:
            return self.value(poly).tree()
        if len(poly) == 1:
            ((word, coefficient),) = poly.items()
            parts = list(self._square_parts(word))
            if len(parts) != 1 or coefficient.fraction() != 1:
                dets = (self.det({part: self.one}, size) for part in parts)
                return tree.Mul((power(coefficient.tree(), size), *dets))
            if len(word) == 1 and word[0] in self.inverted:
                inverse = self.det(self.inverted[word[0]], size)
                self.facts.append(unequal(inverse, 0))
                return 1 / inverse
        ordered = sorted(
            self.variants(poly), key=lambda pair: str(self.tree_of(pair[0], (size, size)))
        )
        least, is_barred = ordered[0]
        is_real = any(barred != is_barred and key_of(p) == key_of(least) for p, barred in ordered)
        meaning = sorts.MatrixCall("det", self.sized(least, (size, size)))
        symbol = self.named(meaning, is_complex=self.has_complex and not is_real)
        self.determinants[symbol.name] = least, size
        return call("conjugate", symbol) if is_barred and not is_real else symbol

    def variants(self, poly: Poly) -> list[tuple[Poly, bool]]:
        barred = [self.conjugated(poly), self.adjoint(poly)] if self.has_complex else []
        return [(poly, False), (self.transposed(poly), False), *((p, True) for p in barred)]

    def _statistic(self, node: tree.Statistic) -> Poly:
        if self.has_complex:
            raise Unsupported("the moments of a complex matrix")
        first, last = self.form(node.arguments[0]), self.form(node.arguments[-1])
        if node.kind == "E":
            return self.mean(first)
        if any(self.shapes.of(part)[1] != ONE for part in node.arguments):
            raise Unsupported("the covariance of rows")
        both = self.mean(self.multiply(first, self.transposed(last)))
        return self.subtract(
            both, self.multiply(self.mean(first), self.transposed(self.mean(last)))
        )

    def mean(self, poly: Poly) -> Poly:
        """Constant factors move out on either side. In a trace they may first be turned."""
        ring, parts = self.ring, []
        for word, coefficient in poly.items():
            if self.is_random(ring.tree(coefficient.bottom)):
                raise Unsupported("the mean of a quotient")
            for number, monomial in ring.terms(coefficient.top):
                fixed = tuple(pair for pair in monomial if not self.is_random(pair[0].expr))
                factor = ring.monomial(fixed) * number / ring.ratio(coefficient.bottom)
                drawn = [a.expr for a, n in monomial for _ in range(n) if (a, n) not in fixed]
                parts.append(self.scaled(self._mean_of(word, drawn), factor))
        return self.add(*parts)

    def _mean_of(self, word: Word, scalars: list[Expr]) -> Poly:
        if not scalars:
            return self._mean_of_word(word)
        if not any(self.letters[letter].is_random for letter in word):
            if not any(free_symbols(scalar) & self.meanings.keys() for scalar in scalars):
                return {word: self.atom(tree.Statistic("E", (tree.Mul(tuple(scalars)),)))}
            if all(str(scalar) in self.traces for scalar in scalars) and len(scalars) <= 2:
                return self.total(
                    [(word, self._mean_of_traces(*(self.traces[str(s)] for s in scalars)))]
                )
        if len(scalars) == 1 and str(scalars[0]) in self.traces:
            for turn in self.turns(self.traces[str(scalars[0])]):
                if self.letters[turn[0]].shape[0] == ONE and self.letters[turn[0]].is_random:
                    if self.letters[word[-1]].shape[1] == ONE:
                        return self._mean_of_word(word + turn)
                    if self.letters[word[0]].shape[0] == ONE:
                        return self._mean_of_word(self.mirror(turn) + word)
        raise Unsupported("this moment of a random matrix")

    def _mean_of_traces(self, *words: Word) -> Ratio:
        if len(words) == 2 and not all(self.letters[word[0]].shape[0] == ONE for word in words):
            raise Unsupported("the mean of a product of traces")
        joined = [
            a + b
            for a in self.turns(words[0])
            for b in (self.turns(words[1]) if words[1:] else [()])
        ]
        turns = [word[k:] + word[:k] for word in joined for k in range(len(word))]
        # The shortest random stretch, and of those one that is no number, such as XXᵀ.
        best = min(
            turns,
            key=lambda w: (
                len(core := self._core(w)[1]),
                self.letters[core[0]].shape[0] == ONE,
                core,
                w,
            ),
        )
        return self.trace(self._mean_of_word(best), self.letters[best[0]].shape[0])

    def _core(self, word: Word) -> tuple[Word, Word, Word]:
        places = [k for k, letter in enumerate(word) if self.letters[letter].is_random]
        if not places:
            return word, (), ()
        return word[: places[0]], word[places[0] : places[-1] + 1], word[places[-1] + 1 :]

    def _mean_of_word(self, word: Word) -> Poly:
        before, core, after = self._core(word)
        if not core:
            return self.reduced({word: self.one})
        least = min(core, self.mirror(core), key=rank)
        shape = self.letters[least[0]].shape[0], self.letters[least[-1]].shape[1]
        meaning = tree.Statistic("E", (self.written(least),))
        if len(core) == 2 and self._are_independent(core):
            middle = self.multiply(*(self._mean_of_word((letter,)) for letter in core))
        elif shape == SCALAR:
            middle = {(): self.atom(self.named(meaning))}
        else:
            middle = self.letter(meaning, shape, symmetry="symmetric" * (core == self.mirror(core)))
            self.means[next(iter(middle))[0]] = least
            middle = middle if least == core else self.transposed(middle)
        return self.multiply({before: self.one}, middle, {after: self.one})

    def _are_independent(self, word: Word) -> bool:
        a, b = (self.letters[min(k, self.letters[k].mirror)].expr for k in word)
        return a != b and any(
            isinstance(fact, tree.Property)
            and fact.name == "independent"
            and {a, b} <= {*fact.arguments}
            for fact in self.problem.facts
            if isinstance(a, Symbol) and isinstance(b, Symbol)
        )

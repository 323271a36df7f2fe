"""Next lines for matrices, gradients, complex numbers and divergences. None is trusted."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import islice

from symbolic.algebra import forms, grids
from symbolic.algebra.dimensions import SCALAR, Inverse, Shape, Shapes
from symbolic.algebra.presentation import ink, tidy
from symbolic.calculus.closed_forms import NoValue, resolve
from symbolic.errors import Unsupported
from symbolic.methods.other_sorts.complex_parts import Parts
from symbolic.methods.other_sorts.components import Components
from symbolic.methods.other_sorts.events import Chances, is_event
from symbolic.methods.other_sorts.matrix_derivatives import Differentials
from symbolic.methods.other_sorts.matrix_goals import Translation
from symbolic.methods.other_sorts.posing import problem_of, stated
from symbolic.methods.other_sorts.rewriting_words import Poly
from symbolic.methods.other_sorts.to_reals import has_matrices, with_definitions
from symbolic.statements.assumptions import Assumptions
from symbolic.statements.goal import Oracle
from symbolic.tree import nodes as tree
from symbolic.tree import sort_nodes as sorts
from symbolic.tree.building import call, equal, times
from symbolic.tree.nodes import ONE, ZERO, Expr, Mul, Relation, Symbol, as_expr
from symbolic.tree.traversal import (
    children,
    free_symbols,
    has_node,
    map_children,
    substitute,
    transform,
    walk,
)

_RULES_TO_SIMPLIFY = 16
_SLOPES = (sorts.Del, tree.Derivative)


def as_written(expr: Expr) -> Expr:
    """A typed formula as an author would write it."""

    def plain(node: Expr) -> Expr:
        match node:
            case Inverse(operand):
                return tree.Pow(operand, -ONE)
            case Mul(factors):
                return Mul(
                    tuple(
                        p
                        for f in factors
                        for p in (f.factors if isinstance(f, Mul) and not f.brackets else [f])
                    )
                )
            case sorts.Transpose(sorts.Transpose(operand)):
                return operand
        return Symbol("I") if node == sorts.IMAGINARY_UNIT else node

    return transform(expr, plain)


class SortMoves:
    def __init__(self, line: Expr, assumptions: Assumptions, oracle: Oracle) -> None:
        self.problem, self.oracle = problem_of(stated(line, assumptions)), oracle
        self.shapes, self.line = Shapes(self.problem.sorts), self.problem.claim

    def next_lines(self) -> Iterator[tuple[Expr, str]]:
        """Each with its reason, the most instructive first."""
        line, problem = self.line, self.problem
        for move in (self._by_definitions, self._of_matrices, self._of_complex_numbers):
            with suppress(Unsupported, NoValue):
                if move != self._of_matrices or has_matrices(replace(problem, facts=())):
                    yield from (
                        (as_written(new), why)
                        for new, why in move()
                        if as_written(new) != as_written(line)
                    )

    def _by_definitions(self) -> Iterator[tuple[Expr, str]]:
        if (unfolded := with_definitions(self.problem)) and unfolded[0].claim != self.line:
            yield transform(unfolded[0].claim, _with_tidy_means), "by definition"
        elif has_node(self.line, tree.Logic) and any(
            is_event(self.problem, n) for n in walk(self.line)
        ):
            chances = Chances(self.problem)
            real = tidy(chances.real(self.line), Assumptions())
            names = {
                str(chances.of_all(s)): tree.Statistic("Pr", (tree.all_of(*s),))
                for s in chances.subsets()
                if s
            }
            yield substitute(real, names), "the rules of probability"

    def _of_complex_numbers(self) -> Iterator[tuple[Expr, str]]:
        if self.problem.is_complex(self.line) and not has_matrices(self.problem):
            known, parts = self.problem.real_assumptions, Parts(self.problem, self.oracle)
            parts.facts += known.facts
            real, imag = (
                tidy(resolve(p, known, self.oracle) or p, known) for p in parts.split(self.line)
            )
            own = {
                f"{part}({name})": call(part, Symbol(name))
                for name in free_symbols(self.line)
                for part in ("re", "im")
            }
            value = substitute(_joined(real, imag), own)
            if free_symbols(value) <= free_symbols(self.line) and not has_node(
                value, tree.Apply, tree.Binder
            ):
                yield value, "real and imaginary parts"

    def _of_matrices(self) -> Iterator[tuple[Expr, str]]:
        line = self.line
        if has_node(line, sorts.Matrix, sorts.Cross):
            yield self._by_entries(), "entry by entry"
        elif has_node(line, *_SLOPES):
            with suppress(Unsupported):
                opened = self._inside_slopes(line)
                if as_written(opened) != as_written(line):
                    yield opened, "expand"
            differentials = Differentials(self.problem, self.shapes)
            slope = differentials.worked_out(line)
            if not differentials.partials:
                yield self.expanded(slope), "differentiate"
        else:
            if any(
                isinstance(n, tree.Statistic) and not isinstance(n.arguments[0], Symbol)
                for n in walk(line)
            ):
                yield self.expanded(line), "linearity of the mean"
            if has_node(line, tree.Statistic):
                yield self.expanded(line, is_assuming=True), "the assumed moments"
            if ink(as_written(shortest := self.simplified())) < ink(as_written(line)):
                yield shortest, "simplify"

    def _by_entries(self) -> Expr:
        if any(sort.shape for sort in self.problem.sorts_in(self.line)):
            raise Unsupported("its entries have no names")
        known = self.problem.real_assumptions

        def neat(entry: object) -> Expr:
            return tidy(Differentials(self.problem, Shapes({})).worked_out(as_expr(entry)), known)  # type: ignore[arg-type]

        value = grids.mapped(neat, Components(self.problem, self.shapes).value(self.line))
        return sorts.Matrix(value.rows) if isinstance(value, grids.Grid) else grids.scalar(value)

    def _inside_slopes(self, expr: Expr) -> Expr:
        if isinstance(expr, _SLOPES) and not has_node(expr.body, *_SLOPES, tree.Apply):
            if not any(map(_has_brackets, walk(expr.body))):
                return expr
            translation = Translation(
                replace(self.problem, facts=()), self.shapes, set(), self.oracle
            )
            return replace(expr, body=self._written(translation, expr.body))
        return map_children(expr, self._inside_slopes)

    def _translation(self, expr: Expr, *, is_assuming: bool) -> Translation:
        problem = self.problem.instead(expr)
        translation = Translation(problem, self.shapes, set(), self.oracle)
        for fact in problem.facts if is_assuming else ():
            with suppress(Unsupported):
                translation.assume(fact)
        translation.forms.form(expr)
        for _ in islice(
            translation.forms.completion(translation.is_nonzero), _RULES_TO_SIMPLIFY * is_assuming
        ):
            pass
        return translation

    def _written(self, translation: Translation, expr: Expr) -> Expr:
        words, shape = translation.forms, self.shapes.of(expr)
        if shape == SCALAR:
            values = {atom.name: value.tree() for atom, value in words.atom_equations()}
            return words.meant(
                tidy(substitute(words.scalar(expr), values), Assumptions())
                if values
                else _termwise(words.scalar(expr))
            )
        poly = words.reduced(words.form(expr))
        return words.sized(poly, shape) if poly else ZERO

    def expanded(self, expr: Expr | None = None, *, is_assuming: bool = False) -> Expr:
        expr = self.line if expr is None else expr
        if isinstance(expr, Relation):
            return map_children(expr, self.expanded)
        return as_written(self._written(self._translation(expr, is_assuming=is_assuming), expr))

    def simplified(self, expr: Expr | None = None) -> Expr:
        """The shortest of its normal forms, with what the terms share taken out."""
        expr = self.line if expr is None else expr
        if isinstance(expr, Relation):
            return map_children(expr, self.simplified)
        found, shape = [expr], self.shapes.of(expr)
        for is_assuming in (False, True):
            translation = self._translation(expr, is_assuming=is_assuming)
            found.append(self._written(translation, expr))
            if shape != SCALAR:
                words = translation.forms
                found += _gathered(translation, words.reduced(words.form(expr)), shape)
        return min(map(as_written, found), key=ink)

    def towards_solution(self, x: Symbol) -> Iterator[tuple[Expr, str]]:
        """For an equation that is linear in the vector or matrix x."""
        assert isinstance(self.line, Relation)
        shape, gap = self.shapes.of(x), self.line.left - self.line.right
        if shape == SCALAR:
            raise Unsupported("beyond the real numbers, only a vector or a matrix is solved for")
        words = self._translation(gap, is_assuming=False).forms
        ((letter,),) = words.form(x)
        poly = words.form(gap)
        operator = {word[:-1]: c for word, c in poly.items() if word[-1:] == (letter,)}
        rest = {word: -c for word, c in poly.items() if word[-1:] != (letter,)}
        if not operator:
            raise Unsupported(f"it is not of the form M*{x} = b")
        scale = operator[max(operator, key=len)]
        if scale.fraction() is not None:
            operator, rest = (words.scaled(part, words.one / scale) for part in (operator, rest))
        rows = self.shapes.of(gap)[0]
        matrix, value = (
            words.sized(operator, (rows, shape[0])),
            words.sized(rest, self.shapes.of(gap)),
        )
        if rows != shape[0] or x.name in free_symbols(matrix) | free_symbols(value):
            raise Unsupported(f"it is not of the form M*{x} = b, with a square M")
        reason = f"collect the terms in ${x}$"
        if list(operator) == [()]:
            factor = words.meant(operator[()].tree())
            yield as_written(equal(x, value if factor == ONE else value / factor)), reason
        else:
            yield as_written(equal(Mul((matrix, x)), value)), reason
            yield as_written(equal(x, Mul((Inverse(matrix), value)))), "multiply by the inverse"


def _has_brackets(node: Expr) -> bool:
    is_product = isinstance(node, Mul | sorts.MatrixCall | sorts.Transpose)
    return is_product and any(isinstance(part, tree.Add) for part in children(node))


def _with_tidy_means(node: Expr) -> Expr:
    if isinstance(node, tree.Statistic) and node.kind == "E":
        return replace(node, arguments=(tidy(node.arguments[0], Assumptions()),))
    return node


def _joined(real: Expr, imag: Expr) -> Expr:
    term = times(imag, sorts.IMAGINARY_UNIT)
    return term if real == ZERO else real if imag == ZERO else tree.Add((real, term))


def _termwise(expr: Expr) -> Expr:
    """Multiplied out, if it is a polynomial."""
    return expr if has_node(expr, tree.Call, tree.Binder) else forms.simplify(expr)


def _gathered(translation: Translation, poly: Poly, shape: Shape) -> Iterator[Expr]:
    words = translation.forms
    if len(poly) < 2 or () in poly:
        return
    ends = []
    for end in (0, -1):
        shared: tuple[int, ...] = ()
        while () not in poly and len({word[end] for word in poly}) == 1:
            letter = next(iter(poly))[end]
            shared = (*shared, letter) if end == 0 else (letter, *shared)
            poly = {(word[1:] if end == 0 else word[:-1]): c for word, c in poly.items()}
        ends.append(shared)
    rows = words.letters[ends[0][-1]].shape[1] if ends[0] else shape[0]
    columns = words.letters[ends[1][0]].shape[0] if ends[1] else shape[1]
    lead = poly[max(poly, key=len)]
    is_common = lead.fraction() not in (None, 1) and all(
        (c / lead).top.leading_coefficient() in (1, -1) for c in poly.values()
    )
    inner = words.sized(
        words.scaled(poly, words.one / lead) if is_common else poly, (rows, columns)
    )
    before, after = ([words.written(end)] if end else [] for end in ends)
    yield (
        Mul((*[lead.tree()] * is_common, *before, inner, *after))
        if before or after or is_common
        else inner
    )

"""Reducing a claim about vectors and matrices to claims about numbers."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import cache
from itertools import combinations

from symbolic.algebra.dimensions import ANY_SQUARE, MATRIX_PROPERTIES, SCALAR, Inverse, Shapes
from symbolic.algebra.ring import Ratio
from symbolic.errors import Unsupported
from symbolic.methods.other_sorts.components import Components
from symbolic.methods.other_sorts.matrix_facts import (
    Signs,
    determinant_facts,
    in_one_dimension,
    inner_product_facts,
    triangle_facts,
)
from symbolic.methods.other_sorts.matrix_forms import MatrixForms
from symbolic.methods.other_sorts.problem import Problem, is_plain_fact
from symbolic.methods.other_sorts.rewriting_words import Poly
from symbolic.statements.assumptions import conjuncts
from symbolic.statements.domain import conditions_of
from symbolic.statements.goal import Goal, Oracle
from symbolic.statements.sorts import Sort, Unknown, Values
from symbolic.tree import nodes as tree
from symbolic.tree import sort_nodes as sorts
from symbolic.tree.building import equal, unequal
from symbolic.tree.nodes import ONE, ZERO, Expr, Mul, Property, Relation, all_of
from symbolic.tree.traversal import children, free_symbols, has_node, map_children, substitute, walk

_RULES_FOR_SCALARS = 24


def matrix_conditions(problem: Problem, expr: Expr) -> list[Expr]:
    """What holds wherever the typed formula is defined."""
    found: list[Expr] = []
    if isinstance(expr, tree.Derivative | sorts.Del):
        found += matrix_conditions(problem, substitute(expr.body, {expr.variable.name: expr.point}))
    elif not isinstance(expr, tree.Binder | tree.Piecewise | tree.Statistic | tree.Logic):
        found += (need for part in children(expr) for need in matrix_conditions(problem, part))
    match expr:
        case Inverse(operand):
            found.append(Property("invertible", (operand,)))
        case tree.Div(_, bottom) if tree.as_fraction(bottom) is None:
            found.append(unequal(bottom, 0))
        case tree.Pow() if Shapes(problem.sorts).of(expr) != SCALAR:
            pass
        case tree.Call() | tree.Pow() if not problem.is_complex(problem.claim):
            parts = {f"#{k}": part for k, part in enumerate(children(expr))}
            names = iter(parts)
            outer = map_children(expr, lambda part: _placeholder(next(names), part))
            found += (substitute(need, parts) for need in conditions_of(outer))
    return list(dict.fromkeys(found))


def _placeholder(name: str, part: Expr) -> Expr:
    return tree.Symbol(name) if tree.as_fraction(part) is None else part


def by_components(problem: Problem, shapes: Shapes) -> Problem:
    components = Components(problem, shapes)
    claim, facts = components.condition(problem.claim), list[Expr]()
    for fact in problem.facts:
        with suppress(Unsupported):
            facts += conjuncts(_keeping_branches(problem, fact, components.condition(fact)))
    return Problem(_keeping_branches(problem, problem.claim, claim), tuple(facts), components.sorts)


def _keeping_branches(problem: Problem, original: Expr, condition: Expr) -> Expr:
    """What was complex keeps its principal values, even if nothing complex is left in it."""
    if isinstance(condition, tree.Logic):
        return map_children(condition, lambda part: _keeping_branches(problem, original, part))
    if isinstance(condition, Relation) and problem.is_complex(original):
        return replace(condition, left=condition.left + ZERO * sorts.IMAGINARY_UNIT)
    return condition


def by_words(
    problem: Problem, shapes: Shapes, symmetric: set[str], oracle: Oracle
) -> Iterator[tuple[str, Problem]]:
    """Claims about scalar atoms, with ever more facts, each of which implies the problem's."""
    return Translation(problem, shapes, symmetric, oracle).problems()


def is_definite(problem: Problem, matrix: Expr, oracle: Oracle) -> bool:
    """Whether its form shows it to be positive definite, as that of XᵀX + I does."""
    translation = Translation(problem, Shapes(problem.sorts), set(), oracle)
    with suppress(Unsupported):
        for fact in problem.facts:
            if not has_node(fact, tree.Statistic, tree.Binder):
                translation.assume(fact)
        return translation.signs.level(translation.forms.form(matrix)) == 2
    return False


class Translation:
    def __init__(
        self, problem: Problem, shapes: Shapes, symmetric: set[str], oracle: Oracle
    ) -> None:
        self.problem, self.shapes, self.oracle = problem, shapes, oracle
        self.forms = MatrixForms(problem, shapes, symmetric)
        self.holds = cache(self._holds)
        self.signs = Signs(self.forms, self.holds)
        sizes = {size for shape in shapes.declared.values() for size in shape if free_symbols(size)}
        self.facts: list[Expr] = [size >= 1 for size in sorted(sizes, key=str)]

    def scalar_problem(self, claim: Expr, *extra: Expr) -> Problem:
        forms, problem = self.forms, self.problem
        own = {u: sort for u, sort in problem.sorts.items() if not sort.shape}
        for name, meaning in forms.meanings.items():
            values = Values.COMPLEX if name in forms.complex_names else Values.REAL
            own[Unknown(name)] = Sort(values, is_random=forms.is_random(meaning))
        derived = [*forms.facts, *extra]
        if forms.has_complex:
            derived = [_keeping_branches(problem, sorts.IMAGINARY_UNIT, fact) for fact in derived]
        claim = _keeping_branches(problem, problem.claim, claim)
        return Problem(claim, (), own).instead(claim, *self.facts, *derived)

    def _holds(self, condition: Expr) -> bool:
        scalar = self.scalar_problem(tree.TRUE)
        return scalar.is_real(condition) and self.oracle(Goal(condition, scalar.real_assumptions))

    def is_nonzero(self, value: Ratio) -> bool:
        if value.fraction() is not None:
            return True
        known = [
            self.forms.ratio(fact.left - fact.right).top
            for fact in (*self.facts, *self.forms.facts)
            if isinstance(fact, Relation) and fact.operator in ("!=", "<", ">")
            if tree.INFINITY not in walk(fact)
        ]
        return all(
            any(top != 0 and top % factor == 0 for top in known)
            or self.holds(unequal(self.forms.ring.tree(factor), 0))
            for factor, _ in self.forms.ring.factor(value.top)[1]
        )

    def assume(self, fact: Expr) -> None:
        forms, of = self.forms, self.shapes.of
        match fact:
            case Property(name, matrices) if name in MATRIX_PROPERTIES:
                for matrix in matrices:
                    self._assume_property(name, matrix)
            case _ if not forms.has_matrices(fact):
                self.facts.append(fact)
            case Relation(operator, left, right) if of(left - right) != SCALAR:
                if operator == "==":
                    forms.relate(forms.form(left - right))
                else:
                    self.assume(sorts.MatrixCall("norm", left - right) ** 2 > 0)
            case Relation() | tree.Logic() if self._is_defined_throughout(fact):
                self.facts.append(_keeping_branches(self.problem, fact, self.condition(fact)))
                match fact:
                    case Relation("!=" | "<" | ">", sorts.MatrixCall("det", matrix), tree.ZERO):
                        self._assume_property("invertible", matrix)

    def _is_defined_throughout(self, condition: Expr) -> bool:
        """What is noted of a matrix is noted for all cases, so it must have a value in them all."""

        def is_partial(part: Expr) -> bool:
            matrices = (node for node in walk(part) if self.shapes.of(node) != SCALAR)
            return has_node(part, Inverse) or any(map(conditions_of, matrices))

        if not is_plain_fact(condition):
            return not is_partial(condition)
        totals = (n for n in walk(condition) if isinstance(n, tree.Sum | tree.Product))
        return all(self.holds(n.lower <= n.upper) for n in totals if is_partial(n.body))

    def _assume_property(self, name: str, matrix: Expr) -> None:
        forms, shape = self.forms, self.shapes.of(matrix)
        if shape in (SCALAR, ANY_SQUARE):
            return
        poly = forms.form(matrix)
        for zero in self._equations(name, poly):
            forms.relate(zero)
        if name.startswith("positive"):
            self.signs.declare(poly, 1 + (name == "positive_definite"))
        if name == "invertible" or (name == "positive_definite" and self._has_inverses()):
            forms.inverse(poly, shape)

    def _has_inverses(self) -> bool:
        nodes = walk(self.problem.claim)
        return any(isinstance(n, Inverse) or getattr(n, "function", "") == "det" for n in nodes)

    def _equations(self, name: str, poly: Poly) -> list[Poly]:
        forms = self.forms
        mirrored = (
            forms.transposed if name in ("symmetric", "orthogonal", "diagonal") else forms.adjoint
        )(poly)
        if name in ("orthogonal", "unitary"):
            pairs = [(mirrored, poly), (poly, mirrored)]
            return [forms.subtract(forms.multiply(*pair), {(): forms.one}) for pair in pairs]
        return [] if name == "invertible" else [forms.subtract(poly, mirrored)]

    def condition(self, expr: Expr) -> Expr:
        """An equivalent condition on the atoms."""
        if isinstance(expr, tree.Logic):
            return map_children(expr, self.condition)
        if isinstance(expr, Relation) and self.shapes.of(expr.left - expr.right) != SCALAR:
            gap = sorts.MatrixCall("norm", self.shapes.typed(expr.left - expr.right)) ** 2
            return Relation(expr.operator, self.forms.scalar(gap), ZERO)
        if isinstance(expr, Property) and expr.name != "integer":
            raise Unsupported(f"cannot show that {expr}")
        return self.forms.scalar(expr)

    def wanted(self, claim: Expr) -> tuple[list[Poly], list[Expr]]:
        """Sums that are to be zero, and conditions on the atoms."""
        forms, of = self.forms, self.shapes.of
        match claim:
            case Relation("==", left, right) if of(left - right) != SCALAR:
                return [forms.form(left - right)], []
            case Property(name, (matrix,)) if name in MATRIX_PROPERTIES - {"diagonal"}:
                if (shape := of(matrix)) in (SCALAR, ANY_SQUARE):
                    raise Unsupported(f"cannot show that {claim}")
                poly, conditions = forms.form(matrix), list[Expr]()
                if name == "invertible":
                    conditions.append(unequal(forms.det(poly, shape[0]), 0))
                elif name.startswith("positive") and self.signs.level(poly) <= (
                    name == "positive_definite"
                ):
                    if forms.has_complex:
                        raise Unsupported(f"cannot show that {claim}")
                    x = self.shapes.new_symbol("x", (shape[0], ONE))
                    self.assume(sorts.MatrixCall("norm", x) ** 2 > 0)
                    value = forms.scalar(Mul((sorts.Transpose(x), Mul((matrix, x)))))
                    conditions.append(value > 0 if name == "positive_definite" else value >= 0)
                return self._equations(name, poly), conditions
        if not self._is_defined_throughout(claim):
            raise Unsupported("a matrix may have a value in some cases only")
        return [], [self.condition(claim)]

    def problems(self) -> Iterator[tuple[str, Problem]]:
        forms, problem = self.forms, self.problem
        for fact in problem.facts:
            with suppress(Unsupported):
                self.assume(fact)
        diagonals = [f for f in problem.facts if isinstance(f, Property) and f.name == "diagonal"]
        for a, b in combinations([m for fact in diagonals for m in fact.arguments], 2):
            if self.shapes.of(a) == self.shapes.of(b) != SCALAR:
                forms.relate(forms.form(Mul((a, b)) - Mul((b, a))))
        zeros, conditions = self.wanted(problem.claim)
        for made, _ in enumerate(
            forms.completion(self.is_nonzero) if any(zeros) or conditions else ()
        ):
            zeros = [zero for zero in map(forms.reduced, zeros) if zero]
            if not zeros and (not conditions or made >= _RULES_FOR_SCALARS):
                break
        coefficients = [c for zero in zeros for c in forms.reduced(zero).values()]
        # A moment that cancels out must still exist.
        if any(isinstance(fact, tree.Distributed) for fact in problem.facts):
            moments = (
                n
                for a in forms.ring.atoms.values()
                for n in walk(a.expr)
                if isinstance(n, tree.Statistic)
            )
            conditions += (equal(moment, moment) for moment in dict.fromkeys(moments))
        claim = all_of(*conditions, *(equal(forms.ring.tree(c.top), 0) for c in coefficients))
        if claim == tree.TRUE:
            yield "the algebra of matrices", Problem(claim, (), {})
            return
        facts = determinant_facts(self.signs)
        facts += (equal(forms.ring.tree(zero.top), 0) for zero in forms.vanishing)
        if (line := in_one_dimension(forms, claim)) is not None:
            yield "the sign of a quadratic form", self.scalar_problem(line)
        seen: set[Expr] = set()
        is_equation = all(getattr(part, "operator", "") == "==" for part in conjuncts(claim))
        has_roots = any(getattr(node, "function", "") == "sqrt" for node in walk(claim))
        if has_roots and not is_equation and (triangles := triangle_facts(forms)):
            yield "the triangle inequality", self.scalar_problem(claim, *triangles)
        for depth in range(-1 if is_equation else int(has_roots), 3):
            signs = inner_product_facts(self.signs, depth=depth) if depth >= 0 else []
            equations = [equal(atom, value.tree()) for atom, value in forms.atom_equations()]
            if (known := all_of(*equations, *facts, *signs)) not in seen:
                seen.add(known)
                method = "the Cauchy–Schwarz inequality" if depth > 0 else "the algebra of matrices"
                yield method, self.scalar_problem(claim, *equations, *facts, *signs)
            if is_equation and depth == 0 and not any(map(self._is_about_atoms, self.facts)):
                return

    def _is_about_atoms(self, fact: Expr) -> bool:
        return bool(free_symbols(fact) & self.forms.meanings.keys())

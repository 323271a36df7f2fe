"""The next line in solving an equation, or in finding when a comparison holds."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any

import sympy

from symbolic.calculus.polynomials import at
from symbolic.propose.desk import Desk, Move, added, tried
from symbolic.propose.linear_parts import weighted
from symbolic.propose.sign_conditions import by_signs
from symbolic.statements.domain import negation
from symbolic.tree import nodes as tree
from symbolic.tree.building import equal, plain_product, power
from symbolic.tree.nodes import FALSE, ZERO, Expr, Logic, Relation, Symbol
from symbolic.tree.traversal import children, free_symbols, map_children, walk

_SHALLOW = 2


def alternatives(line: Expr) -> tuple[Expr, ...]:
    if isinstance(line, Logic) and line.operator == "or":
        return line.operands
    return () if line == FALSE else (line,)


def any_of(conditions: Iterable[Expr]) -> Expr:
    parts = tuple(
        dict.fromkeys(part for condition in conditions for part in alternatives(condition))
    )
    return Logic("or", parts) if len(parts) > 1 else [*parts, FALSE][0]


def roots_in(line: Expr, x: Symbol) -> list[Expr] | None:
    """The values of x, if the line is solved."""
    parts = alternatives(line)
    values = [
        p.right
        for p in parts
        if isinstance(p, Relation) and p.left == x and x.name not in free_symbols(p.right)
    ]
    return values if len(values) == len(parts) else None


def equation_moves(line: Expr, x: Symbol, desk: Desk) -> Iterator[Move]:
    """First on all the alternatives that are not yet solved, and then on the first alone."""

    def moves(equation: Expr) -> Iterator[Move]:
        assert isinstance(equation, Relation)
        work = _Solving(equation, x, desk)
        return tried(work.undone, work.by_factors, work.cleared, work.as_polynomial, work.whole)

    parts = alternatives(line)
    unsolved = [part for part in parts if roots_in(part, x) is None]
    if len(unsolved) > 1:
        first = {part: move for part in unsolved if (move := next(moves(part), None))}
        new = any_of(first[part].line if part in first else part for part in parts)
        yield Move(new, "; ".join(dict.fromkeys(move.reason for move in first.values())))
    for new, reason in moves(unsolved[0]):
        yield Move(any_of(new if part == unsolved[0] else part for part in parts), reason)


def comparison_lines(claim: Relation, desk: Desk) -> Iterator[Move]:
    """Each line is equivalent to the claim. The last gives the conditions."""
    gap = desk.out(claim.left - claim.right)
    factors = Relation(claim.operator, desk.neat(desk.ask(sympy.factor, gap)), ZERO)
    yield Move(factors, "factor" if claim.right == ZERO else "subtract, and factor")
    yield Move(by_signs(factors, desk.setting), "the signs of the factors")


def real_roots(gap: Any, x: Any, desk: Desk) -> list[Expr]:
    """SymPy's solutions, less those that are plainly not real."""
    roots = desk.ask(sympy.solve, gap, x, simplify=False)
    lambert = [r.replace(sympy.LambertW, lambda z, *_: sympy.LambertW(z)) for r in roots]
    return list(
        dict.fromkeys(
            desk.neat(r) for r in lambert if not r.has(sympy.I) and r.is_real is not False
        )
    )


class _Solving:
    def __init__(self, equation: Relation, x: Symbol, desk: Desk) -> None:
        is_reversed = x.name not in free_symbols(equation.left)
        self.left, self.right = children(equation)[:: -1 if is_reversed else 1]
        self.x, self.desk = x, desk
        self.unknown, self.gap = desk.out(x), desk.out(self.left - self.right)

    def possible(self, part: Expr, values: Iterable[Expr]) -> Expr:
        """That the part has one of the values, less any that the assumptions rule out."""
        setting, equations = self.desk.setting, [equal(part, value) for value in values]
        return any_of(e for e in equations if len(equations) == 1 or not setting.holds(negation(e)))

    def undone(self) -> Iterator[Move]:
        left, desk = self.left, self.desk
        varying = [child for child in children(left) if self.x.name in free_symbols(child)]
        if (
            len(varying) != 1
            or self.x.name in free_symbols(self.right)
            or isinstance(left, tree.Binder)
        ):
            return
        if _depth_of(self.x, left) > _SHALLOW and self.gap.diff(self.unknown, 2) == 0:
            return  # Collecting the terms is quicker.
        if self.right == ZERO and isinstance(left, tree.Add) and list(walk(left)).count(self.x) > 1:
            return
        u = Symbol("~u")
        outer = map_children(left, lambda child: u if child is varying[0] else child)
        values = real_roots(desk.out(outer - self.right), desk.out(u), desk)
        inner = replace(varying[0], brackets="")
        if isinstance(inner, tree.Neg) and isinstance(left, tree.Add):
            inner, values = inner.operand, [desk.tidy(-value) for value in values]
        yield Move(self.possible(inner, values), _undoing(left, varying[0], desk))

    def by_factors(self) -> Iterator[Move]:
        is_linear = self.gap.diff(self.unknown, 2) == 0
        if self.right == ZERO and isinstance(self.left, tree.Mul) and not is_linear:
            factors = [
                self.desk.out(f) for f in self.left.factors if self.x.name in free_symbols(f)
            ]
            values = [
                root for factor in factors for root in real_roots(factor, self.unknown, self.desk)
            ]
            yield Move(self.possible(self.x, values), "one of the factors is zero")

    def cleared(self) -> Iterator[Move]:
        top, bottom = sympy.fraction(sympy.together(self.gap))
        if self.gap.is_rational_function(self.unknown) and bottom.has(self.unknown):
            terms = sympy.collect(sympy.expand(top), self.unknown)
            yield Move(
                equal(self.desk.termwise(terms), 0), f"multiply by ${self.desk.neat(bottom)}$"
            )

    def as_polynomial(self) -> Iterator[Move]:
        desk, x = self.desk, self.x
        if not self.gap.is_polynomial(self.unknown):
            factored = desk.ask(sympy.factor, self.gap)
            if (
                factored.is_Mul
                and sum(f.has(self.unknown) for f in factored.args) > 1
                and self.right == ZERO
            ):
                yield Move(equal(desk.back(factored), 0), "factor")
            return
        weights = sympy.Poly(self.gap, self.unknown).all_coeffs()
        if weights[0].could_extract_minus_sign():
            weights = [-weight for weight in weights]
        if len(weights) == 2:
            yield Move(
                equal(weighted(desk.neat(weights[0]), x), desk.neat(-weights[1])),
                f"collect the terms in ${x}$",
            )
            return
        factors = [f**n for f, n in sympy.factor_list(self.gap)[1] if f.has(self.unknown)]
        if len(factors) > 1 or factors[0].is_Pow:
            yield Move(equal(desk.back(sympy.Mul(*factors)), 0), "factor")
        elif len(weights) == 3:
            a, b, c = weights
            square = power(added([x, desk.neat(b / (2 * a))]), 2)
            yield Move(
                equal(square, desk.neat((b**2 - 4 * a * c) / (4 * a**2))), "complete the square"
            )

    def whole(self) -> Iterator[Move]:
        desk, x = self.desk, self.x
        roots = real_roots(self.gap, self.unknown, desk)
        is_lambert = any("LambertW" in str(root) for root in roots)
        yield Move(
            self.possible(x, roots), "Lambert's function" if is_lambert else f"solve for ${x}$"
        )
        true = [r for r in roots if desk.setting.holds(at(equal(self.left, self.right), x, r))]
        yield Move(self.possible(x, true), f"solve for ${x}$, and check each root")


def _depth_of(x: Symbol, expr: Expr) -> int:
    inner = (_depth_of(x, child) for child in children(expr) if x.name in free_symbols(child))
    return max(inner, default=-1) + 1


def _undoing(outer: Expr, inner: Expr, desk: Desk) -> str:
    others = [child for child in children(outer) if child is not inner]
    match outer:
        case tree.Add():
            return "move the other terms across"
        case tree.Neg():
            return "change the signs"
        case tree.Mul():
            return f"divide by ${desk.tidy(plain_product(others))}$"
        case tree.Div(top, bottom):
            return (
                f"multiply by ${replace(bottom, brackets='')}$"
                if top is inner
                else "take reciprocals"
            )
        case tree.Pow(base, _) if base is inner:
            return "take roots"
        case tree.Pow() | tree.Call("exp"):
            return "take logarithms"
        case tree.Call("log"):
            return "take exponentials"
        case tree.Call("sqrt"):
            return "square both sides"
    return "apply the inverse function"

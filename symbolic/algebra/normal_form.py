"""From a tree to a quotient of polynomials in atoms, under some assumptions."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import replace
from functools import lru_cache, reduce
from itertools import takewhile
from operator import add, mul

from symbolic.algebra import counting, powers, trigonometry
from symbolic.algebra.intervals import NONNEGATIVE, REALS, Interval
from symbolic.algebra.ranges import holds_on, range_of
from symbolic.algebra.ring import Atom, Ratio
from symbolic.algebra.signs import SIGNS_OF, Facts
from symbolic.algebra.tabled_values import tabled_value
from symbolic.algebra.workbench import Workbench
from symbolic.budget import check_time
from symbolic.errors import Unsupported
from symbolic.statements.assumptions import Assumptions
from symbolic.statements.domain import is_whole
from symbolic.statements.templates import record, unfold
from symbolic.tree import nodes as tree
from symbolic.tree.nodes import Call, Expr, as_fraction
from symbolic.tree.traversal import substitute, term_name, walk

_FUNCTIONS = {**powers.FUNCTIONS, **trigonometry.FUNCTIONS, **counting.FUNCTIONS}
_RATIONAL = tree.Number | tree.Symbol | tree.Add | tree.Neg | tree.Mul | tree.Div
_USUAL_SIZE, _MAX_SIZE = 40, 1_000


class Algebra(Workbench):
    """Give it only expressions that are all defined at the points that matter: it relates the
    atoms of one to those of another, as it does factorial(n) to factorial(n - 1)."""

    def __init__(self, assumptions: Assumptions, size: int = _USUAL_SIZE) -> None:
        super().__init__(assumptions, size)
        self._facts: Facts | None = None
        self._forms: dict[Expr, Ratio] = {}

    @staticmethod
    def of(expr: Expr, assumptions: Assumptions, *, is_all: bool = False) -> tuple[Algebra, Ratio]:
        """An algebra with room for `expr`, and the form of `expr` in it. If that `is_all` that
        matters, the form need not suit any other expression."""
        subject = (expr, *assumptions.facts) if is_all else ()
        try:
            algebra = Algebra(assumptions)
            algebra.subject = subject
            return algebra, algebra.form(expr)
        except Unsupported:
            if len(algebra.ring.atoms) < _USUAL_SIZE:
                raise
        parts = {
            n for n in walk(expr) if isinstance(n, tree.Symbol) or not isinstance(n, _RATIONAL)
        }
        algebra = Algebra(assumptions, min(_MAX_SIZE, 2 * (_USUAL_SIZE + len(parts))))
        algebra.subject = subject
        return algebra, algebra.form(expr)

    def form(self, expr: Expr) -> Ratio:
        """Raises `Unsupported` if `expr` is too large, infinite, or plainly nowhere defined."""
        retired = len(self.ring.retired)
        value = self.convert(expr)
        if len(self.ring.retired) == retired:
            return value
        # Finer atoms came in on the way, and what was factored before may split further now.
        self._forms.clear()
        self._facts = None
        return self.convert(expr)

    @property
    def facts(self) -> Facts:
        """Read from the assumptions on first use, since a rational identity needs none."""
        return self._facts or self._read_assumptions()

    def truth(self, condition: Expr) -> bool | None:
        match condition:
            case tree.Truth(value):
                return value
            case tree.Relation(operator, left, right) if operator in SIGNS_OF:
                signs = self.signs(self.convert(left) - self.convert(right))
                if signs <= SIGNS_OF[operator]:
                    return True
                return None if signs & SIGNS_OF[operator] else False
            case tree.Property("integer", arguments):
                values = list(map(self.convert, arguments))
                if any((value.fraction() or 0) % 1 for value in values):
                    return False
                return all(map(self.facts.is_whole, values)) or None
            case tree.Logic("not", (operand,)):
                return None if (truth := self.truth(operand)) is None else not truth
            case tree.Logic("and" | "or" as connective, operands):
                decisive, truths = connective == "or", set[bool | None]()
                for operand in operands:
                    truths.add(self.truth(operand))
                    if decisive in truths:
                        return decisive
                return None if None in truths else not decisive
        return None

    def box(self) -> dict[str, Interval]:
        """The range of each symbol met so far."""
        atoms = self.facts.ring.atoms.values()
        return {a.expr.name: a.values for a in atoms if isinstance(a.expr, tree.Symbol)}

    def convert(self, expr: Expr) -> Ratio:
        match expr:
            case tree.Number(value):
                return self.ring.constant(value)
            case tree.Symbol(name):
                return self._variable(name, expr)
            case tree.Add(terms):
                return reduce(add, map(self.convert, terms))
            case tree.Mul(factors):
                return reduce(mul, map(self.convert, factors))
            case tree.Neg(operand):
                return -self.convert(operand)
            case tree.Div(top, bottom):
                return self.convert(top) / self.convert(bottom)
            case tree.Pow(base, tree.Number(value)) if value.denominator == 1 and value < 10:
                return self.convert(base) ** value.numerator
        if (known := self._forms.get(expr)) is None:
            check_time()
            known = self._forms[expr] = self._special(expr)
        return known * 1 if self.ring.retired else known

    def _variable(self, name: str, expr: Expr) -> Ratio:
        if name in self.ring.known:
            return self.ring.known[name]
        return self.atom(name, Atom(expr, is_whole=is_whole(expr, self.assumptions.integers)))

    def _special(self, expr: Expr) -> Ratio:
        if isinstance(expr, tree.Condition) or expr == tree.INFINITY:
            raise Unsupported(f"{expr} is not a real number")
        match expr:
            case tree.Constant("E"):
                return powers.exp(self, self.ring.constant(1))
            case tree.Constant(name) if not unfold(expr):
                return self.atom(expr, Atom(expr, name, values=range_of(expr, {})))
            case tree.Indexed(base, indices):
                at = tuple(self.convert(index).tree() for index in indices)
                values = [as_fraction(index) for index in at]
                term = replace(expr, indices=at)
                return self._variable(
                    str(term) if None in values else term_name(base, values), term
                )
            case tree.Apply(_, arguments):
                call = replace(expr, arguments=tuple(self.convert(a).tree() for a in arguments))
                return self.atom(call, Atom(call))
            case tree.Binder(body, variable):
                nameless = tree.Symbol("")
                key = replace(
                    expr, body=substitute(body, {variable.name: nameless}), variable=nameless
                )
                return self.atom(key, Atom(expr))
            case tree.Piecewise():
                branch = self._branch(expr)
                return (
                    self.atom(expr, Atom(expr, values=range_of(expr, self.box())))
                    if branch is None
                    else branch
                )
            case tree.Pow() | Call() | tree.Constant():
                if self._facts is None:
                    self._read_assumptions()  # Before any atom that they may hold is half made.
                return self._function(expr)
        variance = isinstance(expr, tree.Statistic) and expr.kind in ("Var", "Pr")
        return self.atom(expr, Atom(expr, values=NONNEGATIVE if variance else REALS))

    def _function(self, expr: tree.Pow | Call | tree.Constant) -> Ratio:
        if isinstance(expr, tree.Pow):
            return powers.power(self, self.convert(expr.base), self.convert(expr.exponent))
        if isinstance(expr, Call) and (
            rule := _FUNCTIONS.get((expr.function, len(expr.arguments)))
        ):
            if (value := rule(self, *map(self.convert, expr.arguments))) is not None:
                return value
        elif isinstance(definition := unfold(expr), tree.Piecewise):
            if (value := self._branch(definition)) is not None:
                return value
        elif definition:
            return self.convert(definition)
        assert isinstance(expr, Call)
        if (value := tabled_value(self, expr)) is not None:
            return value
        arguments, known = [self.convert(argument) for argument in expr.arguments], record(expr)
        count = len(arguments if known.is_variadic else known.symmetric.split())
        arguments[:count] = sorted(arguments[:count], key=Ratio.key)
        return self.opaque(expr.function, *arguments, values=range_of(expr, self.box()))

    def _branch(self, expr: tree.Piecewise) -> Ratio | None:
        for value, when in expr.branches:
            if (truth := self.truth(when)) is not False:
                return self.convert(value) if truth else None
        return None

    def _read_assumptions(self) -> Facts:
        self._facts = Facts(self.ring)
        digest, plain, others = _digest(self.assumptions)
        if self._has_room(len(digest.ring.atoms)):
            self._facts.adopt(digest, self.convert)
        else:
            others = plain + others
        self._learn(others)
        return self._facts

    def _has_room(self, count: int = 0) -> bool:
        return len(self.ring.atoms) + count <= int(self.ring.context.nvars()) - _USUAL_SIZE // 4

    def _learn(self, facts: tuple[Expr, ...]) -> None:
        for fact in takewhile(lambda _: self._has_room(), facts):
            with suppress(Unsupported):  # To ignore a fact is safe.
                match fact:
                    case tree.Relation(operator, left, right) if operator in SIGNS_OF:
                        self.facts.learn(
                            self.convert(left) - self.convert(right), SIGNS_OF[operator]
                        )
                    case tree.Property("integer", (argument,)):
                        value = self.convert(argument)
                        if value.bottom.is_one() and (atom := self.ring.as_atom(value.top)):
                            atom.is_whole = True


@lru_cache(maxsize=256)
def _digest(assumptions: Assumptions) -> tuple[Facts, tuple[Expr, ...], tuple[Expr, ...]]:
    """Every side condition of a claim reads the same assumptions, so this much is done once: what
    the comparisons of rational functions say, those comparisons, and the facts that may add more.
    The plainest come first, as they settle signs that the others need."""
    ranked = sorted(assumptions.facts, key=_complexity)
    plain = tuple(fact for fact in ranked if _complexity(fact)[0] == 0)
    algebra = _having_read(replace(assumptions, facts=plain))
    others = (fact for fact in ranked[len(plain) :] if not _is_evident(fact, algebra.box()))
    return algebra.facts, plain, tuple(others)


@lru_cache(maxsize=256)
def _having_read(plain: Assumptions) -> Algebra:
    algebra = Algebra(plain)
    algebra._facts = Facts(algebra.ring)
    algebra._learn(plain.facts)
    return algebra


def _is_evident(fact: Expr, box: dict[str, Interval]) -> bool:
    """Whether it gives only the sign of a product, which the factors show."""
    if not isinstance(fact, tree.Relation) or fact.right != tree.ZERO:
        return False
    return not any(isinstance(node, tree.Add) for node in walk(fact)) and holds_on(fact, box)


@lru_cache(maxsize=1024)
def _complexity(fact: Expr) -> tuple[int, int]:
    if not isinstance(fact, tree.Relation):
        return 1, 0
    nodes = list(walk(fact))[1:]
    size = len(nodes) + 2 * (fact.operator == "!=")
    if any(isinstance(node, Call | tree.Pow) for node in nodes):
        return 2, size
    return int(not all(isinstance(node, _RATIONAL) for node in nodes)), size

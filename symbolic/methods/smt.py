"""Conditions as z3 problems. What z3 cannot interpret becomes an unknown, tied down by lemmas.

Any real point that meets the conditions gives a solution of the problem, so "no solution" is a
proof. A solution is only a hint.
"""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from fractions import Fraction
from itertools import combinations
from math import ceil, floor
from threading import Lock
from time import monotonic, thread_time
from typing import Any

from symbolic.algebra.intervals import Interval
from symbolic.algebra.ranges import holds_on, range_of
from symbolic.budget import OutOfTime, check_time, seconds_left, time_limit
from symbolic.errors import Unsupported
from symbolic.methods.smt_lemmas import ORDER, Lemmas, instances
from symbolic.statements.assumptions import Assumptions
from symbolic.statements.domain import conditions_of, is_whole, negation
from symbolic.statements.templates import evaluated_parts, instance, unfold
from symbolic.tree import nodes as tree
from symbolic.tree.building import height
from symbolic.tree.nodes import Call, Expr, as_fraction
from symbolic.tree.traversal import children, free_symbols, walk

_MAX_DEGREE, _MAX_ROOT, _MAX_BITS, _MAX_ATOMS = 64, 12, 4_000, 40
_GRID, _MAX_FLOORS_COMPARED = 2**40, 3
_STEPS_A_SECOND, _MAX_SECONDS = 100_000, 2.0
_SYMBOLS = {"==": "=", "!=": "distinct", "implies": "=>", "iff": "="}
_LOCK = Lock()  # z3's one context serves one thread at a time.


class Problem:
    def __init__(self, integers: frozenset[str]) -> None:
        self.integers = integers
        self.atoms: list[Expr] = []
        """The quantities that z3 does not interpret."""
        self.is_exact = True
        """Whether the problem says all that the conditions do."""
        self._floors: list[Expr] = []
        self._unknowns: dict[str, bool] = {}
        self._names: dict[Expr, str] = {}
        self._lines: list[str] = []

    def require(self, condition: Expr) -> None:
        self._lines.append(f"(assert {self._formula(condition)})")

    def assume(self, conditions: Iterable[Expr]) -> None:
        """Require those that z3 can take."""
        for condition in conditions:
            try:
                self.require(condition)
            except Unsupported:
                self.is_exact = False

    def confine(self, expr: Expr, values: Interval) -> None:
        """Bound a quantity that the problem already has. Short numbers keep z3 quick."""
        for end, is_open, side, outwards in (
            (values.low, values.low_open, ">", floor),
            (values.high, values.high_open, "<", ceil),
        ):
            if expr in self._names and isinstance(end, Fraction) and abs(end) < _GRID:
                short = end if end.denominator <= _GRID else Fraction(outwards(end * _GRID), _GRID)
                operator = side if is_open else f"{side}="
                self._lines.append(f"(assert ({operator} {self._names[expr]} {_number(short)}))")

    def add_lemmas(self, *tables: Lemmas) -> None:
        atoms = self.atoms[:_MAX_ATOMS]
        for table in tables:
            self.assume(instances(table, atoms))
        for first, second in combinations(atoms, 2):
            if _symbol_of(first) and _symbol_of(first) == _symbol_of(second):
                pairs = zip(children(first), children(second), strict=True)
                same = tree.all_of(*(tree.Relation("==", a, b) for a, b in pairs))
                self.assume([tree.Logic("implies", (same, tree.Relation("==", first, second)))])

    def is_impossible(self, steps: int) -> bool | None:
        """True if there is no solution, False if z3 found one, and None if it ran out of steps."""
        return self.solve(steps)[0]

    def solve(self, steps: int) -> tuple[bool | None, dict[str, Fraction]]:
        import z3

        # Over the reals z3 is complete, and much the quicker; whole numbers come second.
        has_wholes = any(self._unknowns.values()) and (self.is_exact or bool(self._floors))
        attempts = [("qfnra-nlsat", False), ("smt", has_wholes)]
        with _LOCK:
            for tactic, with_wholes in attempts:
                solver, answer = _checked(tactic, self._text(with_wholes=with_wholes), steps)
                if answer == z3.unsat:
                    return True, {}
                if answer == z3.sat and with_wholes == has_wholes:
                    return False, self._point(solver.model())
        return None, {}

    def _text(self, *, with_wholes: bool) -> str:
        declarations = [
            f"(declare-const {name} {'Int' if whole and with_wholes else 'Real'})"
            f"(define-fun r{name} () Real {f'(to_real {name})' if whole and with_wholes else name})"
            for name, whole in self._unknowns.items()
        ]
        return "\n".join(declarations + self._lines)

    def _point(self, model: Any) -> dict[str, Fraction]:
        import z3

        values = {f"r{d.name()}": model[d] for d in model.decls() if d.arity() == 0}
        point = {}
        for expr, name in self._names.items():
            if isinstance(expr, tree.Symbol) and name in values:
                value = (
                    values[name].approx(30) if z3.is_algebraic_value(values[name]) else values[name]
                )
                with suppress(ValueError, AttributeError):  # Too long, or not a plain number.
                    point[expr.name] = Fraction(value.as_string())
        return point

    def _formula(self, condition: Expr) -> str:
        match condition:
            case tree.Truth(value):
                return "true" if value else "false"
            case tree.Relation(operator, left, right) if operator != "~=":
                return (
                    f"({_SYMBOLS.get(operator, operator)} {self._term(left)} {self._term(right)})"
                )
            case tree.Logic(connective, operands):
                parts = " ".join(map(self._formula, operands))
                return f"({_SYMBOLS.get(connective, connective)} {parts})"
            case tree.Property("integer", arguments):
                doubtful = (a for a in arguments if not is_whole(a, self.integers))
                wholes = (tree.Relation("==", a, Call("floor", (a,))) for a in doubtful)
                return self._formula(tree.all_of(*wholes))
        raise Unsupported(f"z3 has no form for {condition}")

    def _term(self, expr: Expr) -> str:
        match expr:
            case tree.Number(value):
                return _number(value)
            case tree.Add(terms):
                return f"(+ {' '.join(map(self._term, terms))} 0.0)"
            case tree.Mul(factors):
                return f"(* {' '.join(map(self._term, factors))} 1.0)"
            case tree.Neg(operand):
                return f"(- {self._term(operand)})"
            case tree.Div(top, bottom):
                return f"(/ {self._term(top)} {self._term(bottom)})"
        if expr not in self._names:
            check_time()
            if (definition := self._definition(expr)) is None:
                self._add_unknown(expr)
            else:
                self._names[expr] = name = f"d{len(self._lines)}"
                self._lines.append(f"(define-fun {name} () Real {definition})")
        return self._names[expr]

    def _definition(self, expr: Expr) -> str | None:
        match expr:
            case tree.Pow(tree.Constant("E"), exponent):
                return self._term(Call("exp", (exponent,)))
            case tree.Constant("E"):
                return self._term(Call("exp", (tree.ONE,)))
            case tree.Pow(base, exponent) if (degree := _modest(expr)) is not None:
                root = tree.Pow(base, tree.as_expr(Fraction(1, degree.denominator)))
                if expr != root or degree == 1:
                    factor = self._term(base if degree.denominator == 1 else root)
                    product = f"(* 1.0 1.0 {' '.join([factor] * abs(degree.numerator))})"
                    return product if degree >= 0 else f"(/ 1.0 {product})"
            case tree.Piecewise(branches):
                text = "0.0"  # Where no branch applies, the value cannot matter.
                for value, when in reversed(branches):
                    text = f"(ite {self._formula(when)} {self._term(value)} {text})"
                return text
        if isinstance(expr, tree.Condition) or tree.INFINITY in evaluated_parts(expr):
            raise Unsupported(f"{expr} is not a real number")
        return None if (definition := unfold(expr)) is None else self._term(definition)

    def _whole_gaps(self, rounded: Expr, x: Expr) -> list[Expr]:
        """What being whole says of floor(x), in terms that hold over the reals."""
        gaps: list[Expr] = [
            instance("u == v or u >= v + 1 or u <= v - 1", rounded, other)
            for other in self._floors[:_MAX_FLOORS_COMPARED]
        ]
        self._floors.append(rounded)
        match unfold(x) or x:
            case tree.Pow(base) as root if (degree := _modest(root)) and degree.numerator == 1:
                whole = base if is_whole(base, self.integers) else Call("floor", (base,))
                text = "v >= 0 => u^w <= v <= (u + 1)^w - 1"
                gaps.append(instance(text, rounded, whole, tree.as_expr(degree.denominator)))
        return gaps

    def _add_unknown(self, expr: Expr) -> None:
        name = f"v{len(self._unknowns)}"
        self._unknowns[name] = is_whole(expr, self.integers)
        self._names[expr] = f"r{name}"
        match expr:
            case tree.Symbol():
                pass
            case Call("floor", (x,)):
                self.assume([expr <= x, x < expr + 1, *self._whole_gaps(expr, x)])
            case tree.Pow(base) if degree := _modest(expr):
                is_root = tree.Relation("==", expr**degree.denominator, base)
                self.assume([expr >= 0, tree.Logic("implies", (base >= 0, is_root))])
            case _:
                self.atoms.append(expr)
                self.is_exact = False
                if isinstance(expr, tree.Statistic) and expr.kind in ("Var", "Pr"):
                    self.assume([expr >= 0, *[expr <= 1] * (expr.kind == "Pr")])
                elif not free_symbols(expr) and all(holds_on(c, {}) for c in conditions_of(expr)):
                    # In a branch that is not taken it may be undefined, and then has no range.
                    self.confine(expr, range_of(expr, {}))


def _checked(tactic: str, text: str, steps: int) -> tuple[Any, Any]:
    """A solver and its answer. z3 does not count all of its work, so its clock is a backstop. That
    is wound again if a busy machine left it too little of the time."""
    import z3

    due = seconds = min(steps / _STEPS_A_SECOND, _MAX_SECONDS)
    while True:
        check_time()
        solver = z3.Tactic(tactic).solver()
        solver.set(rlimit=steps, timeout=max(1, int(1000 * min(seconds, seconds_left()))))
        solver.from_string(text)
        began, worked = monotonic(), thread_time()
        answer = solver.check()
        if (
            answer != z3.unknown
            or monotonic() - began < seconds
            or thread_time() - worked > due / 2
        ):
            return solver, answer
        seconds *= 2


def _modest(power: tree.Pow) -> Fraction | None:
    """The exponent, if it is a fraction that z3 can work with."""
    degree = as_fraction(power.exponent)
    if degree is None or degree.denominator > _MAX_ROOT:
        return None
    nested = (as_fraction(n.exponent) for n in walk(power.base) if isinstance(n, tree.Pow))
    inner = max((ceil(abs(n)) for n in nested if n and abs(n) <= _MAX_DEGREE), default=1)
    return degree if abs(degree.numerator) * inner <= _MAX_DEGREE else None


def _symbol_of(atom: Expr) -> tuple[object, ...] | None:
    match atom:
        case tree.Apply(name, parts) | tree.Indexed(name, parts):
            return type(atom), name, len(parts)
    return None


def _number(value: Fraction) -> str:
    if height(value) > _MAX_BITS:
        raise Unsupported("a number is too long for z3")
    size = f"(/ {abs(value.numerator)}.0 {value.denominator}.0)"
    return size if value >= 0 else f"(- {size})"


def relevant(statement: Expr, facts: Sequence[Expr]) -> list[Expr]:
    """The facts that shared symbols link to the statement; all of them, if it has no symbols."""
    names, symbols = free_symbols(statement), [free_symbols(fact) for fact in facts]
    while (grown := names.union(*(own for own in symbols if own & names))) != names:
        names = grown
    return [fact for fact, own in zip(facts, symbols, strict=True) if own <= names or not names]


def candidate_points(
    statement: Expr, assumptions: Assumptions, *, seconds: float, steps: int = 400_000
) -> list[dict[str, Fraction]]:
    """Points at which z3 thinks that the statement fails. They need confirming."""
    problem = Problem(assumptions.integers)
    with suppress(Unsupported, OutOfTime), time_limit(seconds):
        problem.require(negation(statement))
        problem.assume([*assumptions.facts, *conditions_of(statement, assumptions.integers)])
        problem.add_lemmas(ORDER)
        impossible, point = problem.solve(steps)
        if impossible is False:
            return [point]
    return []

"""The numbers that a step function computes with. What they do depends on the active run."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from fractions import Fraction
from math import isclose, isfinite
from numbers import Integral
from operator import index
from typing import Any, NoReturn

from derivations.model.formulas import Formula, read
from derivations.processes.tracing import nonzero
from symbolic.errors import InvalidInput
from symbolic.processes.model import Model
from symbolic.tree.building import indicator
from symbolic.tree.nodes import (
    ONE,
    ZERO,
    Add,
    Call,
    Comparison,
    Condition,
    Div,
    Expr,
    Logic,
    Mul,
    Neg,
    Piecewise,
    Pow,
    Relation,
    as_expr,
)

MAX_DENOMINATOR = 10_000
Operator = Callable[["Operand", Formula], Any]


class Run:
    """Says what operations, tests and draws give. This one serves outside any step."""

    refusal: InvalidInput | None = None
    """Kept, since an `except` in the step may swallow it."""

    def refuse(self, why: str) -> NoReturn:
        self.refusal = InvalidInput(why)
        raise self.refusal

    def text(self, tree: Expr) -> str:
        return str(tree)

    def value(self, tree: Expr, operands: tuple[Formula, ...] = ()) -> Any:
        is_random = any(isinstance(operand, Operand) for operand in operands)
        return Random(tree, model_of(*operands)) if is_random else tree

    def truth(self, condition: Expr, operands: tuple[Formula, ...] = ()) -> Any:
        return self.value(indicator(condition), operands)

    def logic(self, connective: Any, *operands: Formula) -> Any:
        """For `&`, `|` and `~`. These mean and, or and not only on 0 and 1."""
        tests = tuple(nonzero(self.as_flag(tree_of(operand))) for operand in operands)
        return self.truth(Logic(connective, tests), operands)

    def as_flag(self, tree: Expr) -> Expr:
        """The same number if it is 0 or 1, and otherwise undefined."""
        if self.is_flag(tree):
            return tree
        return Piecewise(tuple((flag, Relation("==", tree, flag)) for flag in (ONE, ZERO)))

    def is_flag(self, tree: Expr) -> bool:
        match tree:
            case Piecewise(branches):
                return all(self.is_flag(value) for value, _ in branches)
            case Add((first, Neg(second))):
                return first == ONE and self.is_flag(second)
        return tree in (ZERO, ONE)

    def draw(self, family: str, parameters: tuple[Expr, ...]) -> Any:
        raise InvalidInput(f"a {family} draw can only be made inside the step of a process")

    def decide(self, test: Expr, *, is_lookup: bool = False) -> bool:
        raise InvalidInput("outside a step, write where(condition, a, b), &, | and ~")

    def index(self, tree: Expr) -> int:
        raise InvalidInput("outside a step, a random value cannot be an index; write where()")

    @contextmanager
    def active(self) -> Iterator[None]:
        token = ACTIVE.set(self)
        try:
            yield
        finally:
            ACTIVE.reset(token)


OUTSIDE = Run()
ACTIVE: ContextVar[Run] = ContextVar("run", default=OUTSIDE)


def tree_of(value: Formula) -> Expr:
    """A number as a tree. A condition counts as 1 where it holds and 0 elsewhere."""
    if isinstance(value, Operand):
        return value.tree
    if isinstance(value, float) and isfinite(value) and float(f"{value:.14g}") != value:
        meant = Fraction(value).limit_denominator(MAX_DENOMINATOR)  # Python's 1/3, or 1 - 0.7.
        value = meant if isclose(meant, value, rel_tol=1e-14) else value
    tree = as_expr(int(value)) if isinstance(value, Integral) else read(value)
    return indicator(tree) if isinstance(tree, Condition) else tree


def model_of(*values: Formula) -> Model | None:
    """The process whose state variables occur in these values."""
    models = {value.model for value in values if isinstance(value, Random)} - {None}
    if len(models) > 1:
        raise InvalidInput("this mixes the state variables of two processes")
    return models.pop() if models else None


def applied(build: Callable[..., Expr], *operands: Formula) -> Any:
    return ACTIVE.get().value(build(*map(tree_of, operands)), operands)


def _is_foreign(value: object) -> bool:
    """Left to Python, so that `[0] * draw` and `x == None` mean what they always do."""
    return value is None or isinstance(value, list | tuple)


def _operators(build: Callable[[Expr, Expr], Expr]) -> tuple[Operator, Operator]:
    return (
        lambda a, b: NotImplemented if _is_foreign(b) else applied(build, a, b),
        lambda a, b: NotImplemented if _is_foreign(b) else applied(build, b, a),
    )


def _comparison(operator: Comparison) -> Operator:
    def compared(a: Operand, b: Formula) -> Any:
        if _is_foreign(b):
            return NotImplemented
        return ACTIVE.get().truth(Relation(operator, a.tree, tree_of(b)), (a, b))

    return compared


def _bitwise(connective: str, shared: int) -> tuple[Operator, Operator]:
    """For the operator that is a + b − `shared`·(a & b), or else for `&` itself."""

    def joined(a: Formula, b: Formula) -> Any:
        run = ACTIVE.get()
        a, b = (b, a) if isinstance(a, int) else (a, b)
        if isinstance(a, int):
            both = run.value(as_expr(index(a) & index(b)))
        elif isinstance(b, int) and (mask := index(b)) >= 0 and not run.is_flag(a.tree):
            bits = (2**place for place in range(mask.bit_length()) if mask >> place & 1)
            both = sum((a // bit % 2 * bit for bit in bits), 0 * a)
        elif connective:
            return run.logic(connective, a, b)
        else:
            both = run.logic("and", a, b)
        return a + b - shared * both if shared else both

    return joined, joined


def calling(function: str) -> Callable[..., Expr]:
    return lambda *arguments: Call(function, arguments)


class Operand:
    """A number whose operations the active `Run` carries out. Comparisons give 1 or 0."""

    __slots__ = ()
    __array_ufunc__ = None  # NumPy's scalars then leave arithmetic to this class.
    tree: Expr

    __add__, __radd__ = _operators(lambda a, b: Add((a, b)))
    __sub__, __rsub__ = _operators(lambda a, b: Add((a, Neg(b))))
    __mul__, __rmul__ = _operators(lambda a, b: Mul((a, b)))
    __truediv__, __rtruediv__ = _operators(Div)
    __floordiv__, __rfloordiv__ = _operators(lambda a, b: Call("floor", (Div(a, b),)))
    __mod__, __rmod__ = _operators(calling("Mod"))
    __pow__, __rpow__ = _operators(Pow)
    __lshift__, __rlshift__ = _operators(lambda a, b: a * 2**b)
    __rshift__, __rrshift__ = _operators(lambda a, b: Call("floor", (a / 2**b,)))
    __and__, __rand__ = _bitwise("and", 0)
    __or__, __ror__ = _bitwise("or", 1)
    __xor__, __rxor__ = _bitwise("", 2)
    __eq__, __ne__ = _comparison("=="), _comparison("!=")
    __lt__, __le__ = _comparison("<"), _comparison("<=")
    __gt__, __ge__ = _comparison(">"), _comparison(">=")

    def __neg__(self) -> Any:
        return applied(Neg, self)

    def __pos__(self) -> Any:
        return self

    def __invert__(self) -> Any:
        return ACTIVE.get().logic("not", self)

    def __abs__(self) -> Any:
        return applied(calling("Abs"), self)

    def __floor__(self) -> Any:
        return applied(calling("floor"), self)

    def __ceil__(self) -> Any:
        return applied(calling("ceiling"), self)

    def __round__(self, digits: int | None = None) -> Any:
        """A half goes to the even neighbour, as in Python."""
        if digits is not None:
            return round(self * 10**digits) / 10**digits
        return (2 * self + 1) // 2 - (self % 2 * 2 == 1)

    def __bool__(self) -> bool:
        return ACTIVE.get().decide(self.tree)


class Random(Operand):
    """A number that depends on the state, on draws or on parameters."""

    __slots__ = ("model", "tree")

    def __init__(self, tree: Expr, model: Model | None = None) -> None:
        self.tree, self.model = tree, model

    def __index__(self) -> int:
        return ACTIVE.get().index(self.tree)

    def __float__(self) -> NoReturn:
        ACTIVE.get().refuse("a random value is no float; use sqrt, log and exp from derivations")

    def _sympy_(self) -> NoReturn:
        """Makes SymPy leave an operation to this class."""
        from sympy import SympifyError

        raise SympifyError(self)

    def __hash__(self) -> NoReturn:
        ACTIVE.get().refuse("a random value cannot be looked up in this dict or set; use a list")

    def __repr__(self) -> str:
        return ACTIVE.get().text(self.tree)


class Known(Operand, Fraction):
    """A number whose arithmetic stays exact. To `isinstance` it is a float."""

    __hash__ = Fraction.__hash__
    __class__: type = float


class Whole(Known):
    """It is no real int, since a float would then multiply it and round."""

    __class__ = int

    def __index__(self) -> int:
        return self.numerator


def known(value: Fraction, tree: Expr) -> Known:
    number = (Whole if value.denominator == 1 else Known)(value)
    number.tree = tree
    return number

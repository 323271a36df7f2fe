"""The syntax tree: immutable data that keeps what the author wrote.

Nothing here simplifies. Equality and hashing follow the structure alone. How a node was written
(`brackets`, `span` and the other keyword-only fields) rides along without being compared, so only
printers need to look at it.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field, fields, is_dataclass
from fractions import Fraction
from functools import cache, lru_cache, wraps
from operator import attrgetter
from typing import Any, Literal, TypeAlias, TypeVar, cast, dataclass_transform

from symbolic.displays import DISPLAYS
from symbolic.errors import InvalidInput

Comparison: TypeAlias = Literal["==", "!=", "<", "<=", ">", ">=", "~="]
PropertyName: TypeAlias = Literal[
    "integer", "constant", "random", "independent", "complex", "event", "density", "tends",
    "vector", "matrix", "symmetric", "positive_definite", "positive_semidefinite", "orthogonal",
    "invertible", "diagonal", "hermitian", "unitary",
]  # fmt: skip
Operand: TypeAlias = "Expr | int | Fraction | float"
_Node = TypeVar("_Node")
_Operator = TypeVar("_Operator", bound=Callable[..., Any])


_DIGITS = attrgetter("value._numerator", "value._denominator", "text")


def _defers(operator: _Operator) -> _Operator:
    """Leave an operand of an unknown type to its own reflected operator."""

    @wraps(operator)
    def deferring(self: Expr, other: object) -> Any:
        known = isinstance(other, Expr | int | Fraction | float)
        return operator(self, other) if known else NotImplemented

    return cast(_Operator, deferring)


@dataclass_transform(frozen_default=True, field_specifiers=(field,))
def node_class(kind: type[_Node]) -> type[_Node]:
    """The type checker holds these frozen. Python's own guard would treble the cost of a node."""
    made: Any = dataclass(slots=True, repr=False)(kind)
    made._key = attrgetter("__class__.__name__", *compared_fields(made))
    return cast(type[_Node], made)


@cache
def _written_fields(kind: type[Any]) -> dict[str, Any]:
    return {part.name: part.default for part in fields(kind) if part.kw_only}


@cache
def compared_fields(kind: type[Any]) -> tuple[str, ...]:
    return tuple(part.name for part in fields(kind) if part.compare)


class _Remembering:
    """Room for what is asked of a node again and again. None of it is copied or pickled."""

    __slots__ = ("__dict__",)
    _hash: int | None = None
    _key: attrgetter[Any]
    below: tuple[Expr, ...]
    """The node's children. `traversal` supplies them."""

    def __init_subclass__(cls) -> None:
        cls.__hash__ = _Remembering.__hash__  # type: ignore[method-assign]  # Or dataclass would.

    def __reduce__(self: Any) -> Any:
        usual = _written_fields(kind := type(self)).items()  # type: ignore[arg-type]
        written = {name: x for name, default in usual if (x := getattr(self, name)) != default}
        parts = tuple([getattr(self, name) for name in kind.__match_args__])
        return kind, parts, (None, written) if written else None

    def __repr__(self) -> str:
        """As it is read, since a prompt and a list of answers show this."""
        return str(self)

    def __hash__(self) -> int:
        if (found := self._hash) is None:
            found = self._hash = hash(self._key(self))
        return found


@node_class
class Expr(_Remembering):
    """Any node. Arithmetic and `<`, `<=`, `>`, `>=` build larger trees; `==` compares trees."""

    brackets: str = field(default="", compare=False, repr=False, kw_only=True)
    """The opening bracket that the author put around this node, if any."""
    span: tuple[int, int] | None = field(default=None, compare=False, repr=False, kw_only=True)
    """Where the node stands in the text that it was read from."""

    def __str__(self) -> str:
        return str(DISPLAYS["tree as text"](self))

    def _repr_latex_(self) -> str:
        return str(DISPLAYS["tree as LaTeX"](self))

    def _sympy_(self) -> Any:
        return DISPLAYS["tree in SymPy"](self)

    @_defers
    def __add__(self, other: Operand) -> Expr:
        return Add((*_terms(self), as_expr(other)))

    def __radd__(self, other: Operand) -> Expr:
        return as_expr(other) + self

    @_defers
    def __sub__(self, other: Operand) -> Expr:
        return Add((*_terms(self), Neg(as_expr(other))))

    def __rsub__(self, other: Operand) -> Expr:
        return as_expr(other) - self

    @_defers
    def __mul__(self, other: Operand) -> Expr:
        factors = self.factors if isinstance(self, Mul) and not self.brackets else (self,)
        return Mul((*factors, as_expr(other)))

    def __rmul__(self, other: Operand) -> Expr:
        return as_expr(other) * self

    @_defers
    def __truediv__(self, other: Operand) -> Expr:
        return Div(self, as_expr(other))

    def __rtruediv__(self, other: Operand) -> Expr:
        return Div(as_expr(other), self)

    @_defers
    def __pow__(self, other: Operand) -> Expr:
        return Pow(self, as_expr(other))

    def __rpow__(self, other: Operand) -> Expr:
        return Pow(as_expr(other), self)

    def __neg__(self) -> Expr:
        return Neg(self)

    @_defers
    def __lt__(self, other: Operand) -> Relation:
        return Relation("<", self, as_expr(other))

    @_defers
    def __le__(self, other: Operand) -> Relation:
        return Relation("<=", self, as_expr(other))

    @_defers
    def __gt__(self, other: Operand) -> Relation:
        return Relation(">", self, as_expr(other))

    @_defers
    def __ge__(self, other: Operand) -> Relation:
        return Relation(">=", self, as_expr(other))


@node_class
class Number(Expr):
    """A literal, never negative. `text` is None for bare digits, else as written: 0.50, 74.9%."""

    value: Fraction
    text: str | None = None

    def __eq__(self, other: object) -> bool:
        """`Fraction`'s own test takes several times as long."""
        return _DIGITS(self) == _DIGITS(other) if type(other) is Number else NotImplemented


@node_class
class Symbol(Expr):
    """A real variable, such as `x`, `alpha`, `HR_1` or `p_hat`."""

    name: str
    words: str = field(default="", compare=False, repr=False, kw_only=True)
    """The author's own words, if the name was made from some."""


@node_class
class Constant(Expr):
    """One of `names.CONSTANTS`."""

    name: str


@node_class
class Indexed(Expr):
    """A term of an arbitrary real sequence. Its value at index 2 goes by the name `base_2`."""

    base: str
    indices: tuple[Expr, ...]


@node_class
class Add(Expr):
    """A sum of terms. `a - b` is `Add((a, Neg(b)))`."""

    terms: tuple[Expr, ...]


@node_class
class Neg(Expr):
    operand: Expr


@node_class
class Mul(Expr):
    factors: tuple[Expr, ...]
    signs: tuple[str, ...] = field(default=(), compare=False, repr=False, kw_only=True)
    """What stood between the factors: "", "cdot" or "times". Empty leaves it to the printer."""


@node_class
class Div(Expr):
    numerator: Expr
    denominator: Expr
    slash: bool = field(default=False, compare=False, repr=False, kw_only=True)
    """Whether a LaTeX author wrote a slash where a stacked fraction was possible."""


@node_class
class Pow(Expr):
    """Real if base > 0, or base = 0 and exponent >= 0 (0^0 = 1), or base < 0 and it is whole."""

    base: Expr
    exponent: Expr


@node_class
class Call(Expr):
    """One of `names.FUNCTIONS`, under its canonical name."""

    function: str
    arguments: tuple[Expr, ...]


@node_class
class Apply(Expr):
    """A function that the author named, such as `f(x)`. Arbitrary unless it is defined."""

    function: str
    arguments: tuple[Expr, ...]
    scripts: int = field(default=0, compare=False, repr=False, kw_only=True)
    """How many of the first arguments were written as indices, as the i of f_i(x) is."""


@node_class
class Binder(Expr):
    """A node whose `variable` is bound in its `body`, and nowhere else."""

    body: Expr
    variable: Symbol


@node_class
class Sum(Binder):
    """Over whole numbers from `lower` to `upper`; 0 if there are none."""

    lower: Expr
    upper: Expr


@node_class
class Product(Binder):
    """Over whole numbers from `lower` to `upper`; 1 if there are none."""

    lower: Expr
    upper: Expr


@node_class
class Integral(Binder):
    """A definite integral, perhaps improper."""

    lower: Expr
    upper: Expr


@node_class
class Limit(Binder):
    point: Expr
    side: Literal["+", "-", "+-"] = "+-"


@node_class
class Derivative(Binder):
    """The derivative of `body`, taken at `point`. For d/dx f(x), `point` is x itself."""

    point: Expr
    order: int = 1
    partial: bool = field(default=False, compare=False, repr=False, kw_only=True)


@node_class
class Optimum(Binder):
    """Over a closed interval. `argmin` and `argmax` stand for the set of all optimisers."""

    kind: Literal["argmin", "argmax", "min", "max"]
    lower: Expr
    upper: Expr


@node_class
class Piecewise(Expr):
    """The value of the first (value, condition) whose condition holds. Undefined if none does."""

    branches: tuple[tuple[Expr, Expr], ...]


@node_class
class Statistic(Expr):
    """An expectation, variance, covariance or probability."""

    kind: Literal["E", "Var", "Cov", "Pr"]
    arguments: tuple[Expr, ...]
    given: Expr | None = None


@node_class
class Condition(Expr):
    """A node that is true or false, not a number."""

    def __bool__(self) -> bool:
        raise InvalidInput(f"Python cannot decide {self}; write the whole condition as text")


@node_class
class Truth(Condition):
    value: bool


@node_class
class Relation(Condition):
    """A comparison. `~=` is "approximately equal"."""

    operator: Comparison
    left: Expr
    right: Expr
    convention: str = field(default="", compare=False, repr=False, kw_only=True)
    """The one that it was read by, if some authors follow another."""


@node_class
class Logic(Condition):
    """A connective. The chain `0 <= q <= 1` is an "and" of two relations."""

    operator: Literal["and", "or", "not", "implies", "iff"]
    operands: tuple[Expr, ...]


@node_class
class Property(Condition):
    """A declaration, such as `integer(n)`, `independent(X, Y)` or `matrix(A, m, n)`."""

    name: PropertyName
    arguments: tuple[Expr, ...]


@node_class
class Distributed(Condition):
    """`X ~ Normal(mu, sigma)`, with a family and parameters from `names.DISTRIBUTIONS`."""

    variable: Expr
    family: str
    parameters: tuple[Expr, ...]
    convention: str = field(default="", compare=False, repr=False, kw_only=True)
    """The one that it was read by, if some authors follow another."""


ZERO, ONE = Number(Fraction(0)), Number(Fraction(1))
INFINITY = Constant("oo")
TRUE, FALSE = Truth(True), Truth(False)


def as_expr(value: Operand) -> Expr:
    """The tree for a number. A float stands for the decimal that it prints as."""
    if isinstance(value, Expr):
        return value
    if isinstance(value, bool) or not isinstance(value, int | Fraction | float):
        raise InvalidInput(f"expected a number or an expression, not {value!r}")
    if isinstance(value, float):
        if value < 0:
            return Neg(as_expr(-value))
        if value != value:
            raise InvalidInput("NaN is not a number")
        text = float.__repr__(value)
        return INFINITY if text == "inf" else Number(Fraction(text), text)
    return _literal(value.numerator, value.denominator)


@lru_cache(maxsize=256)
def _literal(top: int, bottom: int) -> Expr:
    whole = Number(Fraction(abs(top)))
    size = whole if bottom == 1 else Div(whole, Number(Fraction(bottom)))
    return Neg(size) if top < 0 else size


def as_fraction(expr: Expr) -> Fraction | None:
    """The value of a literal such as 3, -0.5 or 2/3, or None for anything else."""
    if isinstance(expr, Number):
        return expr.value
    if isinstance(expr, Neg) and (inner := as_fraction(expr.operand)) is not None:
        return -inner
    if isinstance(expr, Div) and (top := as_fraction(expr.numerator)) is not None:
        return top / bottom if (bottom := as_fraction(expr.denominator)) else None
    return None


def structure(value: Any) -> str:
    """All that equality looks at, also in trees and in plain data that holds trees."""
    if isinstance(value, tuple | list):
        return f"({','.join(map(structure, value))})"
    if not is_dataclass(value):
        return repr(value)
    kind: Any = type(value)
    return f"{kind.__name__}{structure([getattr(value, name) for name in compared_fields(kind)])}"


def all_of(*conditions: Expr) -> Expr:
    """The conjunction, which for no conditions is true."""
    if len(conditions) > 1:
        return Logic("and", conditions)
    return conditions[0] if conditions else TRUE


def _terms(expr: Expr) -> tuple[Expr, ...]:
    return expr.terms if isinstance(expr, Add) and not expr.brackets else (expr,)

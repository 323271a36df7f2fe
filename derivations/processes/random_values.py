"""The random numbers that a step function computes with, and the functions and draws on them."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from fractions import Fraction
from itertools import count
from math import isclose, isfinite
from typing import Any, NoReturn

from derivations.model.formulas import Formula, read
from derivations.processes.tracing import ACTIVE, nonzero
from symbolic.errors import InvalidInput
from symbolic.functions.distributions import FAMILIES
from symbolic.processes.model import Draw, Model, indicator
from symbolic.tree.nodes import (
    INFINITY,
    ONE,
    TRUE,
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
    as_fraction,
)

MAX_DENOMINATOR = 10_000
Operator = Callable[["Random", Formula], Any]


def tree_of(value: Formula) -> Expr:
    """A number as a tree. A condition counts as 1 where it holds and 0 elsewhere."""
    if isinstance(value, Random):
        return value.tree
    if isinstance(value, float) and isfinite(value) and float(f"{value:.14g}") != value:
        meant = Fraction(value).limit_denominator(MAX_DENOMINATOR)  # Python's 1/3, or 1 - 0.7.
        value = meant if isclose(meant, value, rel_tol=1e-14) else value
    tree = as_expr(int(value)) if isinstance(value, bool) else read(value)
    return indicator(tree) if isinstance(tree, Condition) else tree


def model_of(*values: Formula) -> Model | None:
    """The process whose state variables occur in these values."""
    models = {value.model for value in values if isinstance(value, Random)} - {None}
    if len(models) > 1:
        raise InvalidInput("this mixes the state variables of two processes")
    return models.pop() if models else None


def _apply(build: Callable[..., Expr], *operands: Formula) -> Any:
    """A random value; or a plain tree, if this is outside a step and no operand is random."""
    tree, trace = build(*map(tree_of, operands)), ACTIVE.get()
    if trace is None and not any(isinstance(operand, Random) for operand in operands):
        return tree
    return Random(trace.name(tree) if trace else tree, model_of(*operands))


def _operators(build: Callable[[Expr, Expr], Expr]) -> tuple[Operator, Operator]:
    return lambda a, b: _apply(build, a, b), lambda a, b: _apply(build, b, a)


def _comparison(operator: Comparison) -> Operator:
    return _operators(lambda a, b: indicator(Relation(operator, a, b)))[0]


def _connective(operator: Any) -> Callable[..., Expr]:
    return lambda *tests: indicator(Logic(operator, tuple(map(nonzero, tests))))


def _logical(operator: str) -> tuple[Operator, Operator]:
    def joined(test: Random, other: Formula) -> Any:
        if type(other) is int:
            raise InvalidInput("& and | join conditions here, not bits; for x & 1 write x % 2")
        return _apply(_connective(operator), test, other)

    return joined, joined


def _call(function: str) -> Callable[..., Expr]:
    return lambda *arguments: Call(function, arguments)


class Random:
    """A number that depends on the state or on draws. Comparisons give 1 or 0."""

    __slots__ = ("model", "tree")
    __array_ufunc__ = None  # NumPy's scalars then leave arithmetic to this class.

    def __init__(self, tree: Expr, model: Model | None = None) -> None:
        self.tree, self.model = tree, model

    __add__, __radd__ = _operators(lambda a, b: Add((a, b)))
    __sub__, __rsub__ = _operators(lambda a, b: Add((a, Neg(b))))
    __mul__, __rmul__ = _operators(lambda a, b: Mul((a, b)))
    __truediv__, __rtruediv__ = _operators(Div)
    __floordiv__, __rfloordiv__ = _operators(lambda a, b: Call("floor", (Div(a, b),)))
    __mod__, __rmod__ = _operators(_call("Mod"))
    __pow__, __rpow__ = _operators(Pow)
    __and__, __rand__ = _logical("and")
    __or__, __ror__ = _logical("or")
    __eq__, __ne__ = _comparison("=="), _comparison("!=")
    __lt__, __le__ = _comparison("<"), _comparison("<=")
    __gt__, __ge__ = _comparison(">"), _comparison(">=")

    def __neg__(self) -> Any:
        return _apply(Neg, self)

    def __pos__(self) -> Random:
        return self

    def __invert__(self) -> Any:
        return _apply(_connective("not"), self)

    def __abs__(self) -> Any:
        return _apply(_call("Abs"), self)

    def __floor__(self) -> Any:
        return _apply(_call("floor"), self)

    def __ceil__(self) -> Any:
        return _apply(_call("ceiling"), self)

    def __bool__(self) -> bool:
        if (trace := ACTIVE.get()) is None:
            raise InvalidInput("outside a step, write where(condition, a, b), &, | and ~")
        return trace.decide(self.tree)

    def __index__(self) -> int:
        """Lets a random value index a Python list, by branching on 0, 1, 2, ..."""
        if (trace := ACTIVE.get()) is None:
            raise InvalidInput("outside a step, a random value cannot be an index; write where()")
        match trace.sources.get(self.tree):
            case (_, family, parameters) if (law := Draw("", family, parameters)).is_discrete:
                last = as_fraction(law.ends()[1])
            case Piecewise(((_, test), _)) as source if source == indicator(test):
                last = Fraction(1)
            case _:
                last = None
        return next(i for i in count() if i == last or trace.is_index((self == i).tree))

    def __float__(self) -> NoReturn:
        raise InvalidInput("a random value is no float; use sqrt, log and exp from derivations")

    def _sympy_(self) -> NoReturn:
        """Makes SymPy leave an operation to this class."""
        from sympy import SympifyError

        raise SympifyError(self)

    def __hash__(self) -> NoReturn:
        raise InvalidInput("a random value cannot be looked up in a dict or set; use a list")

    def __repr__(self) -> str:
        return str(self.tree)


class Vector(list[Any]):
    """A list of state variables, which a random whole number may index."""

    def __getitem__(self, index: Any) -> Any:
        if not isinstance(index, Random):
            return super().__getitem__(index)

        def chosen(at: Expr, *items: Expr) -> Expr:
            tests = (Relation("==", at, as_expr(place)) for place in range(len(items)))
            return Piecewise(tuple(zip(items, tests, strict=True)))

        return _apply(chosen, index, *self)

    def __setitem__(self, index: Any, value: Any) -> None:
        if isinstance(index, Random):
            # Indexing the new list leaves the step undefined where the index is out of range.
            places = Vector(range(len(self)))[index]
            index, value = slice(None), [where(places == i, value, v) for i, v in enumerate(self)]
        super().__setitem__(index, value)


def where(condition: Formula, then: Formula, otherwise: Formula) -> Any:
    """`then` where the condition holds (or the number is not zero), else `otherwise`."""
    return _apply(
        lambda test, a, b: Piecewise(((a, nonzero(test)), (b, TRUE))), condition, then, otherwise
    )


def maximum(first: Formula, *others: Formula) -> Any:
    return _apply(_call("Max"), first, *others)


def minimum(first: Formula, *others: Formula) -> Any:
    return _apply(_call("Min"), first, *others)


def clip(value: Formula, lower: Formula, upper: Formula) -> Any:
    return minimum(maximum(value, lower), upper)


def sqrt(value: Formula) -> Any:
    return _apply(_call("sqrt"), value)


def log(value: Formula) -> Any:
    return _apply(_call("log"), value)


def exp(value: Formula) -> Any:
    return _apply(_call("exp"), value)


def _draw(family: str, *parameters: Formula) -> Any:
    if (trace := ACTIVE.get()) is None:
        raise InvalidInput(f"a {family} draw can only be made inside the step of a process")
    return Random(trace.draw(family, tuple(map(tree_of, parameters))))


def draw(family: str, *parameters: Formula) -> Any:
    """From any family that a claim can name after `~`, as in `draw("Geometric", chance)`."""
    if family not in FAMILIES or len(parameters) != len(FAMILIES[family].parameters):
        known = (f"{name}({', '.join(law.parameters)})" for name, law in FAMILIES.items())
        raise InvalidInput(f"draw takes a family and its parameters: {', '.join(known)}")
    return _draw(family, *parameters)


def bernoulli(chance: Formula) -> Any:
    """1 with this chance, else 0."""
    return _draw("Bernoulli", chance)


def categorical(chances: Iterable[Formula] | Mapping[Formula, Formula]) -> Any:
    """0, 1, 2, ... with these chances; or, given {value: chance}, one of those values."""
    if isinstance(chances, Mapping):
        return Vector(chances)[categorical(chances.values())]
    if not isinstance(chances, Iterable) or not (listed := list(chances)):
        raise InvalidInput("categorical takes a list of chances, or a dict {value: chance}")
    if all(isinstance(chance, float) and 0 <= chance <= 1 for chance in listed):
        numbers = [as_fraction(tree_of(chance)) or Fraction() for chance in listed]
        if isclose(total := sum(numbers), 1, rel_tol=1e-12):  # Such as weights over their sum.
            listed = [number / total for number in numbers]
    return _draw("Categorical", *listed)


def binomial(trials: Formula, chance: Formula) -> Any:
    return _draw("Binomial", trials, chance)


def poisson(rate: Formula) -> Any:
    return _draw("Poisson", rate)


def uniform(lower: Formula = ZERO, upper: Formula = ONE) -> Any:
    """A real number between the two."""
    return _draw("Uniform", lower, upper)


def normal(mean: Formula = ZERO, deviation: Formula = ONE) -> Any:
    return _draw("Normal", mean, deviation)


def truncated_normal(
    mean: Formula, deviation: Formula, lower: Formula = -INFINITY, upper: Formula = INFINITY
) -> Any:
    """A normal draw, given that it lies between `lower` and `upper`."""
    return _draw("TruncatedNormal", mean, deviation, lower, upper)


def beta(a: Formula, b: Formula) -> Any:
    return _draw("Beta", a, b)

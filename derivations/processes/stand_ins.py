"""What takes the place of Python's and NumPy's own draws, functions and tables inside a step."""

from __future__ import annotations

import math
import random
import sys
from collections.abc import Callable, Iterable, Sequence
from fractions import Fraction
from types import ModuleType
from typing import Any, NoReturn

from derivations.processes import random_values as values
from derivations.processes.operands import ACTIVE, Operand, tree_of
from derivations.processes.tracing import UNREPEATABLE
from symbolic.errors import InvalidInput

MAX_CHOICES = 5_000
_ENTROPY = ("random", "_random", "secrets", "uuid", "numpy.random")
_OUTSIDE = {"urandom", "getrandom", "time", "time_ns", "perf_counter", "monotonic", "input"}


def _chosen(given: Any, chances: Iterable[Any] | None = None) -> Any:
    given = range(given) if isinstance(given, int) else given
    if not 0 < len(given) <= MAX_CHOICES:
        raise InvalidInput(f"a step can choose among 1 to {MAX_CHOICES:,} values")
    items = list(given)
    place = values.categorical(
        [Fraction(1, len(items))] * len(items) if chances is None else chances
    )
    if isinstance(given, range) and given.step == 1:
        return place + given.start if given.start else place
    are_numbers = all(isinstance(item, int | float | Fraction | Operand) for item in items)
    return (values.Vector(items) if are_numbers else items)[place]


def _weighted(items: Any, weights: Sequence[Any] | None = None, *, k: int = 1) -> list[Any]:
    exact = [ACTIVE.get().value(tree_of(weight)) for weight in weights or [1] * len(items)]
    return [_chosen(items, [weight / sum(exact) for weight in exact]) for _ in range(k)]


def _below(low: int, high: int | None = None) -> Any:
    return _chosen(range(low) if high is None else range(low, high))


def _reciprocal(value: Any) -> Any:
    return 1 / ACTIVE.get().value(tree_of(value))


_PYTHON: dict[str, Callable[..., Any]] = {
    "random": lambda: values.uniform(),
    "uniform": lambda a, b: values.uniform(a, b),
    "gauss": lambda mu=0, sigma=1: values.normal(mu, sigma),
    "normalvariate": lambda mu=0, sigma=1: values.normal(mu, sigma),
    "expovariate": lambda lambd=1: values.draw("Exponential", lambd),
    "betavariate": lambda alpha, beta: values.beta(alpha, beta),
    "randint": lambda a, b: _chosen(range(a, b + 1)),
    "randrange": lambda *ends: _chosen(range(*ends)),
    "choice": lambda seq: _chosen(seq),
    "choices": _weighted,
}
_NUMPY: dict[str, Callable[..., Any]] = {
    "random": lambda: values.uniform(),
    "rand": lambda: values.uniform(),
    "uniform": lambda low=0, high=1: values.uniform(low, high),
    "normal": lambda loc=0, scale=1: values.normal(loc, scale),
    "standard_normal": lambda: values.normal(),
    "randn": lambda: values.normal(),
    "exponential": lambda scale=1: values.draw("Exponential", _reciprocal(scale)),
    "beta": lambda a, b: values.beta(a, b),
    "binomial": lambda n, p: values.binomial(n, p),
    "poisson": lambda lam=1: values.poisson(lam),
    "integers": _below,
    "randint": _below,
    "choice": lambda a, *, p=None: _chosen(a, p),
}
_EXACT = {math.sqrt: values.sqrt, math.exp: values.exp, math.log: values.log}


class Spent:
    """Something that a step cannot be traced with. It is refused only if it is used."""

    def __init__(self, why: str = UNREPEATABLE) -> None:
        self._why = why

    def __call__(self, *arguments: object, **named: object) -> NoReturn:
        ACTIVE.get().refuse(self._why)

    __next__ = __iter__ = __contains__ = __getitem__ = __call__

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        ACTIVE.get().refuse(self._why)


class _Generator:
    def __init__(self, methods: dict[str, Callable[..., Any]]) -> None:
        self._methods = methods

    def __getattr__(self, name: str) -> Any:
        if name not in self._methods:
            return Spent() if name[0] != "_" else object.__getattribute__(self, name)

        def drawn(*arguments: Any, **named: Any) -> Any:
            try:
                return self._methods[name](*arguments, **named)
            except TypeError:
                ACTIVE.get().refuse(f"in a step, {name}() makes one draw of a number")

        return drawn


def stand_in_for(thing: Any) -> Any:
    """None if the thing needs none."""
    if isinstance(thing, ModuleType):
        return None
    owner, name = getattr(thing, "__self__", None), getattr(thing, "__name__", None)
    if owner is not None and isinstance(generator := stand_in_for(owner), _Generator):
        return getattr(generator, str(name))
    home = str(getattr(thing if name else type(thing), "__module__", ""))
    if type(thing) in (random.Random, random.SystemRandom):
        return _Generator(_PYTHON)
    if home.startswith("numpy.random") and type(thing).__name__ in ("Generator", "RandomState"):
        return _Generator(_NUMPY)
    is_builtin = isinstance(owner, ModuleType)
    if home in _ENTROPY or home.startswith("numpy.random") or (is_builtin and name in _OUTSIDE):
        return Spent()
    if is_builtin and thing in _EXACT:
        return lambda x, *base: _EXACT[thing](x) if _is_exact(x, base) else thing(x, *base)
    return None


def _is_exact(value: object, base: tuple[object, ...]) -> bool:
    return isinstance(value, Operand) and not base


def generator_states() -> list[object]:
    """Of the generators that a library may draw from unseen."""
    states: list[object] = [random.getstate()]
    if numpy_random := sys.modules.get("numpy.random"):
        state = numpy_random.get_state(legacy=False)["state"]
        states.append(
            [part.tobytes() if hasattr(part, "tobytes") else part for part in state.values()]
        )
    return states


def _found(key: Any, keys: Iterable[Any]) -> Any:
    """The one of `keys` that equals `key`, by trying each in turn if it is no plain value."""
    if not isinstance(key, Operand):
        return key
    run = ACTIVE.get()
    numbers = (k for k in keys if isinstance(k, int | float | Fraction))
    return next((k for k in numbers if run.decide(tree_of(key == k), is_lookup=True)), object())


class Table(dict[Any, Any]):
    def __getitem__(self, key: Any) -> Any:
        return super().__getitem__(_found(key, self))

    def __contains__(self, key: object) -> bool:
        return super().__contains__(_found(key, self))

    def get(self, key: Any, default: Any = None) -> Any:
        return super().get(_found(key, self), default)


class Members(set[Any]):
    def __contains__(self, key: object) -> bool:
        return super().__contains__(_found(key, self))

    def __hash__(self) -> int:  # type: ignore[override]  # It may be a constant of a code object.
        return id(self)

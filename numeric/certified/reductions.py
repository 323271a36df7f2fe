"""Functions in terms of simpler ones, for the kinds of number that know only the simplest."""

from collections.abc import Sequence
from functools import cache, partial, reduce
from typing import TypeVar

from numeric.certified.interpreter import Arithmetic
from symbolic.functions.function_record import Function
from symbolic.functions.names import record_of
from symbolic.notation.text.parser import parse_text

T = TypeVar("T")

formula = cache(parse_text)


def by_formula(arithmetic: Arithmetic[T], known: Function, text: str, arguments: Sequence[T]) -> T:
    """A formula in the function's parameters, at these arguments."""
    return arithmetic.compiled(formula(text))(dict(zip(known.parameters, arguments, strict=False)))


def by_definition(arithmetic: Arithmetic[T], name: str, arguments: Sequence[T]) -> T | None:
    """Right where it is defined, which may be less than where the function is."""
    known = record_of(name, len(arguments))
    if known.is_variadic and len(arguments) != 2:
        return reduce(partial(arithmetic.call, name), arguments)
    text = known.reduction or known.definition
    return by_formula(arithmetic, known, text, arguments) if text else None

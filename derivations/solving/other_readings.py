"""An answer is given only if it does not hang on what the question's notation leaves open."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any

from derivations.judging.conventions import as_read, other_conventions
from derivations.judging.doubts import doubt_of_proof
from derivations.judging.kindred_names import doubt_of_names
from derivations.model.worked import Working
from symbolic.calculus.setting import NeedsCases, NoValue
from symbolic.errors import Unsupported
from symbolic.statements.assumptions import Assumptions
from symbolic.tree.nodes import TRUE, Expr, all_of


def in_every_reading(solver: Callable[..., Any], *arguments: Any) -> Any:
    """What the solver gives. The last of its arguments is the assumptions."""
    *given, assumptions = arguments
    if why := _doubt(all_of(*_formulas(given)), assumptions):
        raise Unsupported(why.replace("it holds", "an answer would hold", 1))
    found = solver(*given, as_read(assumptions))
    for words, _, other in other_conventions(TRUE, assumptions):
        with suppress(Unsupported, NoValue, NeedsCases):
            if _result(solver(*given, as_read(other))) == _result(found):
                continue
        raise Unsupported(f"the answer may be another if {words}; use plain text")
    return found


def _result(found: Any) -> Any:
    return (found.formula, found.conditions) if isinstance(found, Working) else found


def _doubt(question: Expr, assumptions: Assumptions) -> str | None:
    return doubt_of_proof(question, assumptions) or doubt_of_names(question, assumptions, "holds")


def _formulas(given: Any) -> Iterator[Expr]:
    if isinstance(given, Expr):
        yield given
    elif isinstance(given, list | tuple):
        for part in given:
            yield from _formulas(part)

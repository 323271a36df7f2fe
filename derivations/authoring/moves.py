"""Moves: the author says what to do to the last line, and SymPy writes the next."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any, Self

from derivations.authoring.places import placing_errors
from derivations.authoring.scope import Scope, listed
from derivations.model.formulas import Formula
from symbolic.errors import InvalidInput
from symbolic.functions.names import ALIASES, FUNCTIONS
from symbolic.tree import nodes as tree
from symbolic.tree.nodes import Expr, Symbol

SIDE = Symbol("~side")
"""Stands for either side, in what is done to both."""
_OPERATIONS: dict[str, tuple[Callable[[Expr], Expr], str]] = {
    "+": (lambda x: SIDE + x, "add"),
    "-": (lambda x: SIDE - x, "subtract"),
    "*": (lambda x: SIDE * x, "multiply by"),
    "/": (lambda x: SIDE / x, "divide by"),
    "^": (lambda x: SIDE**x, "raise to the power"),
}


class Moves(ABC):
    """Each move acts on the line before: a quantity, or both sides of a relation. Nothing is worked
    out until the check, and a line that cannot be proved is never shown."""

    _scope: Scope

    @abstractmethod
    def _move(self, kind: str, by: str, *arguments: Any) -> Self: ...

    @placing_errors
    def expand(self, *, by: str = "") -> Self:
        return self._move("expand", by)

    @placing_errors
    def factor(self, *, by: str = "") -> Self:
        return self._move("factor", by)

    @placing_errors
    def simplify(self, *, by: str = "") -> Self:
        """The shortest form that is proved."""
        return self._move("simplify", by)

    @placing_errors
    def collect(self, name: Formula, *, by: str = "") -> Self:
        """Group the terms by their powers of a variable."""
        return self._move("collect", by, self._variable(name))

    @placing_errors
    def substitute(self, *names: Formula, by: str = "") -> Self:
        """Write out these defined names; or, with none, all of them."""
        return self._move("substitute", by, *map(str, names))

    @placing_errors
    def differentiate(self, name: Formula, *, by: str = "") -> Self:
        """Start on the derivative of the last line, or of both sides of an identity."""
        return self._move("differentiate", by, self._variable(name))

    @placing_errors
    def both_sides(self, operation: str, *, by: str = "") -> Self:
        """Such as "- 3", "* (n + 1)", "^ 2" or "log"."""
        text = str(operation).strip().replace("**", "^")
        if (name := ALIASES.get(text, text)) in FUNCTIONS and 1 in FUNCTIONS[name]:
            return self._move(
                "both_sides", by or f"take {text} of both sides", tree.Call(name, (SIDE,))
            )
        if text[:1] not in _OPERATIONS:
            raise InvalidInput(
                f'expected an operation such as "- 3", "/ n" or "log", not {operation!r}'
            )
        operand = self._scope.read_quantity(text[1:])
        build, verb = _OPERATIONS[text[0]]
        return self._move("both_sides", by or f"{verb} ${text[1:].strip()}$", build(operand))

    @placing_errors
    def solve(self, name: Formula, *, by: str = "") -> Self:
        """Solve the last line, an equation. A quantity is set to zero."""
        return self._move("solve", by, self._variable(name))

    @placing_errors
    def work_out(self, *, by: str = "") -> Self:
        """Do its sums, integrals, limits, derivatives, expectations or optimum, line by line."""
        return self._move("work_out", by)

    @placing_errors
    def apply(
        self, function: Callable[..., Any], *arguments: Formula, by: str = "", **options: Any
    ) -> Self:
        """Any function from a SymPy expression to an equal one, such as `sympy.apart`."""
        import cloudpickle

        if not callable(function):
            raise InvalidInput(f"expected a function such as sympy.apart, not {function!r}")
        try:  # A worker cannot import a function that the author's own file defines.
            packed = cloudpickle.dumps((function, options))
        except Exception as error:
            raise InvalidInput(f"this function cannot be sent to a worker: {error}") from None
        name = getattr(function, "__name__", "")
        reason = by or (name.replace("_", " ") if name.isidentifier() else "rewrite")
        return self._move("apply", reason, packed, *map(self._scope.read, listed(arguments)))

    def _variable(self, name: Formula) -> Symbol:
        if not isinstance(symbol := self._scope.read(name), Symbol):
            raise InvalidInput(f"{name!r} is not the name of a variable")
        return symbol

"""Why an expression has no value. Each is raised only when it is certain."""

from symbolic.errors import Unsupported
from symbolic.tree.nodes import Expr

__all__ = ["Diverges", "Undefined", "Unsupported"]


class Undefined(Exception):
    """The expression has no real value at this point, nor anywhere in its balls."""


class Diverges(Exception):
    """The sum, product, integral or limit `expr` has no finite value.

    `sign` is 1 or -1 if it tends to that infinity, and 0 if that is not so or not known.
    """

    def __init__(self, sign: int = 0, expr: Expr | None = None) -> None:
        super().__init__(sign, expr)
        self.sign, self.expr = sign, expr

    def __str__(self) -> str:
        return f"{self.expr} diverges" + {1: " to oo", -1: " to -oo", 0: ""}[self.sign]

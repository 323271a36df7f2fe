"""What LaTeX can say beyond real algebra. The provers treat these nodes as unsupported."""

from dataclasses import dataclass

from symbolic.tree.nodes import Binder, Condition, Expr, Symbol
from symbolic.tree.sort_nodes import Given as Given
from symbolic.tree.sort_nodes import Matrix as Matrix
from symbolic.tree.sort_nodes import MatrixCall as MatrixCall
from symbolic.tree.sort_nodes import Order as Order
from symbolic.tree.sort_nodes import Transpose as Transpose


def _tight(expr: Expr) -> str:
    return str(expr) if isinstance(expr, Symbol | Matrix) else f"({expr})"


@dataclass(frozen=True, slots=True)
class Phrase(Expr):
    """An event or a set, kept as written. It depends on the symbols that it `mentions`."""

    text: str
    mentions: tuple[Expr, ...] = ()

    def __str__(self) -> str:
        return self.text


DOTS = Phrase("...")
"""Terms or items that are left out."""


@dataclass(frozen=True, slots=True)
class Interval(Expr):
    """`ends` are its two brackets. With round ones it may as well be a pair."""

    lower: Expr
    upper: Expr
    ends: str

    def __str__(self) -> str:
        return f"{self.ends[0]}{self.lower}, {self.upper}{self.ends[1]}"


@dataclass(frozen=True, slots=True)
class OtherRelation(Condition):
    """A relation that compares no numbers, such as "in", "subset" or "propto"."""

    operator: str
    left: Expr
    right: Expr

    def __str__(self) -> str:
        return f"{self.left} {self.operator} {self.right}"


@dataclass(frozen=True, slots=True)
class Primed(Expr):
    """y'', where the formula does not say what y is a function of."""

    operand: Expr
    order: int

    def __str__(self) -> str:
        return _tight(self.operand) + "'" * self.order


@dataclass(frozen=True, slots=True)
class Over(Binder):
    """A sum, product or integral whose range is a set, or is not stated."""

    operator: str
    domain: Phrase

    def __str__(self) -> str:
        domain = f" over {self.domain}" if self.domain.text else ""
        return f"{self.operator}({self.body}, {self.variable}{domain})"


@dataclass(frozen=True, slots=True)
class Operation(Expr):
    """Notation with no algebra behind it, such as a tuple or a double sign."""

    name: str
    operands: tuple[Expr, ...] = ()

    def __str__(self) -> str:
        return f"{self.name}({', '.join(map(str, self.operands))})"

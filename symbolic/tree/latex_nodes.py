"""What LaTeX can say beyond real algebra. The provers treat these nodes as unsupported."""

from dataclasses import field

from symbolic.tree.nodes import Binder, Condition, Expr, Symbol, node_class
from symbolic.tree.sort_nodes import Matrix


def _tight(expr: Expr) -> str:
    return str(expr) if isinstance(expr, Symbol | Matrix) else f"({expr})"


@node_class
class Phrase(Expr):
    """An event or a set, kept as written. It depends on the symbols that it `mentions`."""

    text: str
    mentions: tuple[Expr, ...] = ()
    shown: Expr | None = field(default=None, compare=False, repr=False, kw_only=True)
    """Its tree, for printing."""

    def __str__(self) -> str:
        return self.text


@node_class
class Operation(Expr):
    """Notation that is read and printed, but has no value for us.

    `name` is a LaTeX command without its backslash, such as "cup", "pm" or "oint", or one of
    "tuple", "list", "set", "angled", "ket", "bra", "braket", "norm", "transform", "mod", "d",
    "subscript", "superscript", "evaluated", "code", "nothing" and "words", which only sets its
    operands side by side. An operator with limits has its body and then both of those.
    """

    name: str
    operands: tuple[Expr, ...] = ()

    def __str__(self) -> str:
        parts = list(map(str, self.operands))
        if not parts:
            return {"dots": "...", "nothing": ""}.get(self.name, self.name)
        if self.name == "words":
            pairs = zip(parts, self.operands, strict=True)
            return " ".join(f"({text})" if part.brackets else text for text, part in pairs)
        return f"{self.name}({', '.join(filter(None, parts))})"


NOTHING = Operation("nothing")
DOTS = Operation("dots")
"""Terms or items that are left out."""


@node_class
class Interval(Expr):
    """`ends` are its two brackets. With round ones it may as well be a pair."""

    lower: Expr
    upper: Expr
    ends: str

    def __str__(self) -> str:
        return f"{self.ends[0]}{self.lower}, {self.upper}{self.ends[1]}"


@node_class
class OtherRelation(Condition):
    """A relation that compares no numbers, such as "in", "subset" or "propto"."""

    operator: str
    left: Expr
    right: Expr

    def __str__(self) -> str:
        return f"{self.left} {self.operator} {self.right}"


@node_class
class Primed(Expr):
    """y'', where the formula does not say what y is a function of."""

    operand: Expr
    order: int

    def __str__(self) -> str:
        return _tight(self.operand) + "'" * self.order


@node_class
class Over(Binder):
    """A sum, product or integral whose range is a set, or is not stated."""

    operator: str
    domain: Phrase
    is_closed: bool = field(default=False, compare=False, repr=False, kw_only=True)
    """Whether it is an integral around a closed curve."""

    def __str__(self) -> str:
        domain = f" over {self.domain}" if self.domain.text else ""
        return f"{self.operator}({self.body}, {self.variable}{domain})"

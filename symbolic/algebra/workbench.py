"""What the normal forms of the single functions work with: a ring, its atoms, and known signs."""

from abc import ABC, abstractmethod
from collections.abc import Hashable
from fractions import Fraction

from symbolic.algebra.intervals import REALS, Interval
from symbolic.algebra.ranges import call_range
from symbolic.algebra.ring import OWN_KINDS, Atom, Ratio, Ring
from symbolic.algebra.signs import Facts, Signs
from symbolic.functions.names import record_of
from symbolic.statements.assumptions import Assumptions
from symbolic.statements.domain import is_whole
from symbolic.tree.nodes import Call, Expr


class Workbench(ABC):
    def __init__(self, assumptions: Assumptions, size: int) -> None:
        self.assumptions = assumptions
        self.ring = Ring(size)
        self.subject: tuple[Expr, ...] = ()
        """All that will be converted, if that is known."""
        self.families: dict[Hashable, list[tuple[Fraction, Ratio]]] = {}
        """For a key, the members met so far of a family such as exp(c x) or factorial(n + c)."""

    @property
    @abstractmethod
    def facts(self) -> Facts: ...

    @abstractmethod
    def convert(self, expr: Expr) -> Ratio: ...

    @abstractmethod
    def truth(self, condition: Expr) -> bool | None:
        """Whether the condition holds everywhere or nowhere, if that is plain."""

    def signs(self, value: Ratio) -> Signs:
        return self.facts.of(value)

    def atom(self, key: Hashable, atom: Atom) -> Ratio:
        """The atom that goes by this key, which is `atom` if the key is new."""
        if key not in self.ring.known:
            self.ring.known[key] = self.ring.add(atom)
        return self.ring.known[key]

    def opaque(self, function: str, *arguments: Ratio, values: Interval = REALS) -> Ratio:
        """A call about which we know its range at most."""
        first, *others = arguments
        known = record_of(function, len(arguments))
        if known.parity == -1 and first.is_zero():
            return first
        if known.parity and not first.is_zero() and first.top.leading_coefficient() < 0:
            return self.opaque(function, -first) * known.parity
        inner = self.ring.as_atom(first.top) if known.undoes and first.bottom.is_one() else None
        if inner and inner.argument and inner.kind == known.undoes:
            return inner.argument
        if not others:
            values = values.meet(call_range(function, self.facts.range(first)) or REALS)
        call = Call(function, tuple(argument.tree() for argument in arguments))
        whole = is_whole(call, self.assumptions.integers)
        kind = f"{function}/{len(arguments)}" if others or function in OWN_KINDS else function
        return self.atom(call, Atom(call, kind, first, values.whole() if whole else values, whole))

"""A piece of the range of integration, and the account of errors that all pieces share."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from math import ceil, log

from flint import arb

from numeric.certified.gaussians.laws import Arms, Real, Survey


@dataclass
class Panel:
    """An interval, the arms that are factors on it, and those whose integrals are wanted there."""

    middle: Real
    radius: Real
    arms: Arms
    wanted: list[int]

    @cached_property
    def centre(self) -> Survey:
        return Survey(self.arms, self.middle)


class Budget:
    """The error that each integral may take from one step, and the errors that it has taken.

    Tolerances only steer the work. Whatever is left out is added to `errors`.
    """

    def __init__(self, wanted: Iterable[int], bits: int, origin: "Real | None") -> None:
        self.bits, self.origin = bits, origin
        self.relative = arb(2) ** -bits
        self.tolerances = {i: arb(0) for i in wanted}
        self.errors = {i: arb(0) for i in self.tolerances}

    def learn(self, panel: Panel) -> None:
        """The integral of g_i is at least about this share of its height, since each F rises."""
        centre = panel.centre
        for i in panel.wanted:
            width = 1 / (abs(centre.fall[i]) + 1 / panel.arms[i].deviation)
            least = (self.relative * centre.height(i) * width).lower()
            if least > self.tolerances[i]:
                self.tolerances[i] = least

    def charge(self, arms: Iterable[int], edge: Survey, side: int) -> None:
        """Count all that lies on one side of `edge` as error."""
        for i in arms:
            self.errors[i] += edge.tail(i, side, self.origin)

    def without_negligible(self, arms: list[int], edge: Survey, side: int) -> list[int]:
        """The arms that still matter on one side of `edge`. The others are charged."""
        negligible = {i for i in arms if edge.tail(i, side) < self.tolerances[i]}
        self.charge(negligible, edge, side)
        return [i for i in arms if i not in negligible]


def bits_in(ratio: arb) -> int:
    """About log2(ratio), within what a machine integer holds."""
    size = float(ratio.upper().log()) / log(2)
    return ceil(max(-1e15, size)) if size < 1e15 else 10**15

"""Trying a link at ordinary values. This sorts links cheaply; it proves nothing."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from enum import Enum, auto
from fractions import Fraction
from typing import Any

from flint import arb_mat

from derivations.writeups.judging.instances import INSTANCES, WORLD, TooSlow
from derivations.writeups.judging.worlds import (
    HUGE,
    LARGE,
    MIXED,
    NEGATIVE,
    POWERS,
    SMALL,
    Setting,
    World,
)
from derivations.writeups.shapes import atoms, has, has_infinite_end, is_analytic, nodes_of, size
from numeric.certified import balls
from numeric.certified.enclosure import Diverges, Undefined, Unsupported
from symbolic.tree import nodes as tree
from symbolic.tree.nodes import Expr, Relation

ORDINARY = (LARGE, SMALL, MIXED, POWERS, MIXED, SMALL, LARGE, MIXED, MIXED, MIXED)
UNUSUAL = (NEGATIVE, NEGATIVE)
WIDE = (*ORDINARY, *[HUGE] * 8, *[MIXED] * 6)
_FOR_SERIES = (SMALL, LARGE, SMALL, LARGE, MIXED, MIXED, MIXED)
"""A series tends to converge when its unknowns are all small or all large."""
ANALYSES = 10
ENOUGH = 4
"""How many points with a value on both sides make a trial."""


class Outcome(Enum):
    HOLDS = auto()
    FAILS = auto()
    VARIES = auto()
    LOPSIDED = auto()  # One side has a value and the other has none.
    UNKNOWN = auto()


@dataclass(frozen=True)
class Sample:
    outcome: Outcome
    world: World
    left: Any = None
    right: Any = None


@dataclass
class Bench:
    """The worlds in which one link, and edits of it, are tried."""

    conditions: list[Expr]
    worlds: dict[tuple[Setting, int, str], World] = field(default_factory=dict)
    analyses: int = ANALYSES
    """How many more times a side with integrals or series may be worked out."""
    is_slow: bool = False
    """Whether one of them has run out of time, so that no more are tried."""
    effort: int = 0
    """The work done so far. Budgets count this, and not time, so that results repeat."""

    def world(self, setting: Setting, trial: int, scale: str) -> World:
        if (setting, trial, scale) not in self.worlds:
            for attempt in range(12):
                world = World(setting, trial + 100 * attempt, scale if attempt < 6 else MIXED)
                if self.meets_conditions(world):
                    break
            self.worlds[setting, trial, scale] = world
        return self.worlds[setting, trial, scale]

    def meets_conditions(self, world: World) -> bool:
        relations = [c for c in self.conditions if isinstance(c, Relation) and len(atoms(c)) > 1]
        return all(self.sample(c, world).outcome is not Outcome.FAILS for c in relations)

    def sample(self, link: Relation, world: World) -> Sample:
        try:
            sides = [self.value(side, world) for side in (link.left, link.right)]
        except (Diverges, Unsupported) as error:
            self.is_slow |= isinstance(error, TooSlow)
            return Sample(Outcome.UNKNOWN, world)
        if (missing := sum(side is None for side in sides)) > 0:
            return Sample(Outcome.LOPSIDED if missing == 1 else Outcome.UNKNOWN, world, *sides)
        return Sample(_compared(link, *sides), world, *sides)

    def value(self, side: Expr, world: World) -> Any:
        """None if it has no real value. An edit of one side leaves the other's to be reused."""
        if id(side) not in world.results:
            if (
                not world.setting.formal
                and has(side, tree.Integral, tree.Sum)
                and is_analytic(side)
            ):
                if self.is_slow or not self.analyses:
                    raise Unsupported("too many integrals")
                self.analyses -= 1
            world.steps = 0
            try:
                world.results[id(side)] = side, INSTANCES.compiled(side)({WORLD: world})
            except Undefined:
                world.results[id(side)] = side, None
            finally:
                self.effort += size(side) + 8 * world.steps
        return world.results[id(side)][1]

    def values_used(self, link: Relation, world: World) -> dict[str, Any]:
        used = World(world.setting, world.trial, world.scale, given=world.values)
        self.sample(link, used)
        return used.values

    def samples(
        self, link: Relation, setting: Setting, scales: tuple[str, ...]
    ) -> Iterator[Sample]:
        unknown = 0
        if scales is ORDINARY and any(map(has_infinite_end, nodes_of(link, tree.Sum))):
            scales = _FOR_SERIES
        for trial, scale in enumerate(scales if atoms(link) else scales[:1]):
            sample = self.sample(link, self.world(setting, trial, scale))
            yield sample
            unknown += sample.outcome is Outcome.UNKNOWN
            if unknown > trial and trial == (1 if is_analytic(link) else 5):
                return

    def holds(self, link: Relation, setting: Setting, scales: tuple[str, ...] = ORDINARY) -> bool:
        """Whether it holds at every point tried. Stops at the first where it does not."""
        count = 0
        for sample in self.samples(link, setting, scales):
            if sample.outcome is Outcome.FAILS:
                return False
            count += sample.outcome is Outcome.HOLDS
            is_slow = is_analytic(link) and not setting.formal
            if count >= (2 if is_slow else ENOUGH) and link.operator == "==":
                return True
        return count >= (2 if atoms(link) else 1)

    def survey(self, link: Relation, setting: Setting) -> Sample | None:
        """A typical sample if the points agree, else one that `VARIES`. None without values."""
        found: dict[Outcome, list[Sample]] = {outcome: [] for outcome in Outcome}
        is_equation = link.operator == "=="
        for sample in self.samples(link, setting, ORDINARY if is_equation else WIDE):
            if sample.outcome is not Outcome.HOLDS or not _is_zero(sample.left):
                found[sample.outcome].append(sample)
            if is_equation and len(found[Outcome.FAILS]) > (1 if is_analytic(link) else ENOUGH):
                break
        holding, failing, lopsided = (
            found[o] for o in (Outcome.HOLDS, Outcome.FAILS, Outcome.LOPSIDED)
        )
        if failing and (len(failing) > 1 or not atoms(link)):
            mirrored = has(link, tree.Call, tree.Pow) and is_equation and not holding
            # A single agreement may be chance, as in 2^n = n^2, unless rounding is about.
            by_chance = len(holding) == 1 and len(failing) > ENOUGH and not _has_cases(link)
            if (holding and not (by_chance and is_equation)) or (
                mirrored and _has_cases(link) and self.holds(link, setting, UNUSUAL)
            ):
                return Sample(Outcome.VARIES, failing[0].world)
            return failing[0]
        return next(iter(holding or failing or lopsided[2:]), None) if not failing else None


def _has_cases(link: Relation) -> bool:
    text = str(link)
    marks = ("floor(", "ceiling(", "Abs(", "Min(", "Max(", "Piecewise(", "sqrt(", "Mod(", "sign(")
    return any(mark in text for mark in (*marks, "asin(", "acos(", "atan(", "(-1)**"))


def _is_zero(value: Any) -> bool:
    return type(value) is Fraction and not value


def _compared(link: Relation, left: Any, right: Any) -> Outcome:
    if type(left) is not arb_mat and type(right) is not arb_mat:
        return _compared_numbers(link, left, right)
    if link.right == tree.ZERO:
        right = left * 0
    shapes = [(x.nrows(), x.ncols()) if type(x) is arb_mat else () for x in (left, right)]
    if link.operator != "==" or shapes[0] != shapes[1]:
        return Outcome.UNKNOWN
    pairs = zip(left.entries(), right.entries(), strict=True)
    outcomes = {_compared_numbers(link, *pair) for pair in pairs}
    return next(o for o in (Outcome.FAILS, Outcome.UNKNOWN, Outcome.HOLDS) if o in outcomes)


def _compared_numbers(link: Relation, left: Any, right: Any) -> Outcome:
    difference = balls.subtract(left, right)
    if not balls.is_finite(difference):
        return Outcome.UNKNOWN
    sign, is_rough = balls.sign(difference), has(link, tree.Derivative)
    if sign is None or (sign and is_rough):
        gap, scale = balls.ball(difference).abs_upper(), balls.ball(left).abs_upper()
        if gap < (scale * 1e-20 + 1e-20 if sign else scale * 1e-6 + 1e-8):
            sign = 0
    if sign is None:
        return Outcome.UNKNOWN
    return Outcome.HOLDS if balls.compare(link.operator, Fraction(sign)) else Outcome.FAILS

"""Trying a link at ordinary values. This sorts links cheaply; it proves nothing."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from enum import Enum, auto
from fractions import Fraction
from functools import cache, cached_property
from typing import Any, NamedTuple

from derivations.writeups.judging import iterated
from derivations.writeups.judging.newton import SIGN, solution_near
from derivations.writeups.shapes import Unknowns, calls, has, is_analytic, nodes_of, size, unknowns
from numeric.certified import balls
from numeric.certified.failures import Diverges, Undefined, Unsupported
from numeric.certified.interpreter import infinite_sign
from numeric.certified.precision import flint_precision
from numeric.instances import complex_balls
from numeric.instances.evaluator import closed_form_of, value_of
from numeric.instances.instance import Formula, Instance, Slot
from numeric.instances.sampler import HUGE, LARGE, MIXED, POWERS, SMALL, Bounds, Sampler
from numeric.instances.scalars import PRINCIPAL_VALUES, has_complex
from symbolic.algebra import grids
from symbolic.budget import OutOfTime, time_limit
from symbolic.statements.sorts import Form, Sort, Unknown, Values
from symbolic.tree import nodes as tree
from symbolic.tree.nodes import Expr, Relation, as_expr
from symbolic.tree.sort_nodes import (
    IMAGINARY_UNIT,
    Cross,
    Del,
    Entry,
    Identity,
    Matrix,
    MatrixCall,
    NthDerivative,
)
from symbolic.tree.traversal import children, once_per_node, substitute, transform

ORDINARY = (LARGE, SMALL, MIXED, POWERS, MIXED, SMALL, LARGE, MIXED)
WIDE = (*ORDINARY, *[HUGE] * 6, *[MIXED] * 6)
ANALYSES = 8
_SIGNS = {"==": [0], "!=": [-1, 1], "<": [-1], "<=": [-1, 0], ">": [1], ">=": [0, 1]}
_ENOUGH = 3
"""How many points with a value on both sides make a trial."""
_MAX_STEPS = 3_000
_SECONDS_FOR_ANALYSIS, _BITS_FOR_ANALYSIS = 1.0, 40
_COUNTERS = frozenset(map(Unknown, ["i", "j", "k", "l", "r", "s", "x", "ell"]))


@dataclass(frozen=True)
class Setting:
    """One fair way to take the unknowns of a link."""

    wholes: Unknowns = frozenset()
    bounds: tuple[tuple[Unknown, Bounds], ...] = ()
    randoms: Unknowns = frozenset()
    is_independent: bool = False
    order: int = 0
    """How many rows a matrix has. At 1 they are numbers; at 0 the link has none."""
    matrices: Unknowns = frozenset()
    vectors: Unknowns = frozenset()
    identities: Unknowns = frozenset()
    sizes: Unknowns = frozenset()
    is_symmetric: bool = False
    lopsided: Unknowns = frozenset()
    """The matrices that are not symmetric, even if the others are."""
    table: tuple[str, tuple[str, ...]] | None = None
    """A density, and the variables of its joint table."""
    is_formal: bool = False
    """Whether integrals, series and limits are arbitrary linear maps, which is quick."""
    is_near: bool = False
    """Whether a limit is the value close to its point, which is quick too."""
    formulas: tuple[tuple[Unknown, Formula], ...] = ()
    premises: tuple[Relation, ...] = ()
    """Equations in plain letters, which the values are moved to satisfy."""

    def __hash__(self) -> int:
        """Of the parts whose hashes are quick."""
        return hash((self.wholes, self.randoms, self.order, self.vectors, self.premises))

    @cached_property
    def for_numbers(self) -> "Setting":
        return replace(self, order=1, vectors=frozenset(), is_symmetric=False)

    def instance(self, trial: int, scale: str) -> Instance:
        rows = as_expr(self.order)
        shapes = dict.fromkeys(self.vectors, (rows, as_expr(1))) if self.order > 1 else {}
        shapes |= dict.fromkeys(self.matrices, (rows, rows)) if self.order > 1 else {}
        kinds = {
            u: _sort(u in self.wholes, shapes.get(u), u in self.randoms)
            for u in {*self.wholes, *shapes, *self.randoms}
        }
        qualities = dict.fromkeys(
            self.matrices - self.lopsided if self.is_symmetric else (), frozenset(["symmetric"])
        )
        sampler = Sampler(trial, scale, dict(self.bounds), qualities, _COUNTERS)
        one = Identity() if self.order > 1 else tree.ONE
        formulas = {u: Formula(("n",) * (u.form != Form.SINGLE), one) for u in self.identities}
        return Instance(
            kinds,
            {Slot(unknown): Fraction(self.order) for unknown in self.sizes},
            formulas | dict(self.formulas),
            independent=self.randoms if self.is_independent else frozenset(),
            joints={self.table[0]: sampler.joint(*self.table)} if self.table else {},
            sampler=sampler,
            max_steps=_MAX_STEPS,
        )


@cache
def _sort(is_whole: bool, shape: tuple[Expr, Expr] | None, is_random: bool) -> Sort:
    return Sort(Values.WHOLE if is_whole else Values.REAL, shape, is_random)


def solving(premises: tuple[Relation, ...]) -> Setting:
    return Setting(frozenset([Unknown(SIGN.name)]), premises=premises)


class Outcome(Enum):
    HOLDS = auto()
    FAILS = auto()
    VARIES = auto()
    LOPSIDED = auto()  # One side has a value and the other has none.
    UNKNOWN = auto()


class Sample(NamedTuple):
    outcome: Outcome
    setting: Setting
    instance: Instance | None = None
    left: Any = None
    right: Any = None


@dataclass
class Bench:
    """The instances at which one link, and edits of it, are tried."""

    conditions: list[Expr]
    instances: dict[tuple[Setting, int, str], Instance | None] = field(default_factory=dict)
    analyses: int = ANALYSES
    """How many more times a side with integrals or series may be worked out."""
    is_late: bool = False
    """Whether one of those ran out of time."""
    effort: int = 0
    """The work done so far. Budgets count this, and not time, so that results repeat."""

    def __del__(self) -> None:
        """Frames and their instance hold each other, which would leave them to the collector."""
        for instance in filter(None, self.instances.values()):
            instance.kept.clear()

    def instance(self, setting: Setting, trial: int, scale: str) -> Instance | None:
        """None if no values were found that meet the conditions and the premises."""
        key = setting, trial, scale
        if key not in self.instances:
            tied = [c for c in self.conditions if isinstance(c, Relation) and len(unknowns(c)) > 1]
            made = (setting.instance(trial + 100 * k, MIXED if k > 5 else scale) for k in range(12))
            fair = (
                x for x in made if all(self.sample(c, setting, x)[0] != Outcome.FAILS for c in tied)
            )
            found = next(fair, None)
            is_met = found and (
                not setting.premises or self.solve(setting, found, 100 if scale == HUGE else 1)
            )
            self.instances[key] = found if is_met else None
        return self.instances[key]

    def solve(self, setting: Setting, instance: Instance, stretch: int) -> bool:
        names = sorted(frozenset().union(*map(unknowns, setting.premises)))
        start = {
            u.name: value_of(tree.Symbol(u.name), instance) * (stretch if len(names) == 1 else 1)
            for u in names
        }
        self.effort += 100 * len(setting.premises)
        found = solution_near(setting.premises, start)
        instance.values.update({Slot(Unknown(name)): x for name, x in (found or {}).items()})
        instance.kept.clear()
        return found is not None

    def sample(self, link: Relation, setting: Setting, instance: Instance | None) -> Sample:
        try:
            if instance is None:
                raise Unsupported("no instance")
            sides = [self.value(side, link, setting, instance) for side in (link.left, link.right)]
        except Unsupported:
            return Sample(Outcome.UNKNOWN, setting, instance)
        if missing := sum(side is None for side in sides):
            outcome = Outcome.LOPSIDED if missing == 1 else Outcome.UNKNOWN
        else:
            outcome = compared(link, *sides, is_rough=bool(setting.premises) or setting.is_near)
        return Sample(outcome, setting, instance, *sides)

    def value(self, side: Expr, link: Expr, setting: Setting, instance: Instance) -> Any:
        """None if it has no value. An edit of one side leaves the other's to be used again."""
        if (key := id(side)) not in instance.kept:
            kept, side = side, transform(side, _close_by) if setting.is_near else side
            instance.is_formal = setting.is_formal or not is_analytic(side)
            found: Any
            try:
                found = (
                    value_in(side, instance, link)
                    if instance.is_formal
                    else self.analysed(side, link, setting, instance)
                )
            except Undefined:
                found = None
            except (Diverges, Unsupported, RecursionError) as error:
                found = Unsupported(str(error))
            weight = (1 + 3 * has(side, tree.Apply)) * (3 if setting.order > 1 else 1)
            self.effort += weight * (size(side) + 8 * instance.steps)
            instance.kept[key] = kept, found
        if isinstance(found := instance.kept[key][1], Exception):
            raise Unsupported(*found.args)
        return found

    def analysed(self, side: Expr, link: Expr, setting: Setting, instance: Instance) -> Any:
        is_given = setting.formulas or setting.table or all(map(is_analytic, children(link)))
        if not is_given and _is_endless_and_arbitrary(side):
            raise Unsupported("a stand-in for a function has no such integral")
        if self.analyses <= 0:
            raise Unsupported("too many integrals")
        self.analyses -= 1
        if iterated.is_iterated(side) and not setting.order:
            closed = closed_form_of(side, instance, _within(link))
            if isinstance(closed, Expr) and (value := iterated.estimate(closed)) is not None:
                return value
        try:
            with time_limit(_SECONDS_FOR_ANALYSIS), flint_precision(_BITS_FOR_ANALYSIS):
                return value_in(side, instance, link)
        except OutOfTime:
            self.analyses, self.is_late = -10 * ANALYSES, True
            raise Unsupported("time ran out") from None

    def samples(
        self, link: Relation, setting: Setting, scales: tuple[str, ...]
    ) -> Iterator[Sample]:
        unknown, is_slow = 0, is_analytic(link) and not setting.is_formal
        if is_slow and has(link, tree.Sum):  # A series tends to converge if its letters are small.
            scales = (SMALL, LARGE, SMALL, LARGE, *scales[4:])
        for trial, scale in enumerate(scales if unknowns(link) else scales[:1]):
            yield (sample := self.sample(link, setting, self.instance(setting, trial, scale)))
            unknown += sample.outcome is Outcome.UNKNOWN
            if unknown > trial and trial == (1 if is_slow else 3):
                return

    def holds(self, link: Relation, setting: Setting, scales: tuple[str, ...] = ()) -> bool:
        """Whether it holds at every point tried. Stops at the first where it does not."""
        if self.fails_for_numbers(link, setting):
            return False
        count, is_equation = 0, link.operator == "=="
        is_slow = is_analytic(link) and not setting.is_formal
        for sample in self.samples(link, setting, scales or (ORDINARY if is_equation else WIDE)):
            if sample.outcome is Outcome.FAILS:
                return False
            count += sample.outcome is Outcome.HOLDS
            if is_equation and count > 1 and (is_slow or count >= _ENOUGH + _has_cases(link) * 3):
                return True
        return count >= (2 if unknowns(link) else 1)

    def fails_for_numbers(self, link: Relation, setting: Setting) -> bool:
        """Then it fails for matrices too, and numbers are far quicker."""
        if setting.order < 2 or _shows_dimensions(link):
            return False
        small = setting.for_numbers
        return self.sample(link, small, self.instance(small, 0, LARGE)).outcome is Outcome.FAILS

    def survey(self, link: Relation, setting: Setting) -> Sample | None:
        """A typical sample if the points agree, else a failing one that `VARIES`."""
        found: dict[Outcome, list[Sample]] = {outcome: [] for outcome in Outcome}
        is_equation = link.operator == "=="
        scales = (HUGE, HUGE, *ORDINARY) if setting.premises else ORDINARY if is_equation else WIDE
        for sample in self.samples(link, setting, scales):
            if sample.outcome is not Outcome.HOLDS or sample.left != 0:
                found[sample.outcome].append(sample)
            if is_equation and len(found[Outcome.FAILS]) > (1 if is_analytic(link) else _ENOUGH):
                break
        holding, failing = found[Outcome.HOLDS], found[Outcome.FAILS]
        if not failing:
            return next(iter(holding or found[Outcome.LOPSIDED][2 * bool(unknowns(link)) :]), None)
        # A single agreement may be chance, as in 2^n = n^2, unless it has cases.
        is_single = len({str(x.left) for x in holding}) == 1 < len(failing)
        by_chance = is_equation and (is_single or _is_rational(link)) and not _has_cases(link)
        if holding and not (by_chance and not setting.premises):
            return failing[0]._replace(outcome=Outcome.VARIES)
        return failing[0] if len(failing) > 1 or not unknowns(link) else None


def _is_rational(link: Relation) -> bool:
    powers = (tree.as_fraction(x.exponent) for x in nodes_of(link, tree.Pow))
    is_plain = not has(link, tree.Binder, tree.Call, tree.Apply, tree.Indexed, tree.Statistic)
    return is_plain and all(x is not None and x.denominator == 1 for x in powers)


@once_per_node
def _shows_dimensions(link: Expr) -> bool:
    """As div r = 3 does, and det(2A) = 8 det(A), and anything about entries."""
    present, numbers = unknowns(link), nodes_of(link, tree.Number)
    return (
        has(link, Matrix, Cross, Entry)
        or any(u.form == Form.SEQUENCE and Unknown(u.name) in present for u in present)
        or any(node.kind in ("divergence", "curl", "laplacian") for node in nodes_of(link, Del))
        or (has(link, MatrixCall) and any(number.value > 2 for number in numbers))
    )


def _close_by(node: Expr) -> Expr:
    if not isinstance(node, tree.Limit):
        return node
    step, sign = Fraction(-1 if node.side == "-" else 1, 2**30), infinite_sign(node.point)
    at = as_expr(sign / abs(step)) if sign else node.point + step
    return substitute(node.body, {node.variable.name: at})


def _is_endless_and_arbitrary(side: Expr) -> bool:
    """Whether an arbitrary function is integrated or summed over the whole line."""
    return any(
        all(map(infinite_sign, children(node)[1:])) and has(node.body, tree.Apply)
        for node in nodes_of(side, tree.Integral, tree.Sum)
    )


def value_in(side: Expr, instance: Instance, link: Expr) -> Any:
    """Functions take their principal values if anything in the link is complex."""
    return value_of(side, instance, _within(link))


@once_per_node
def _within(link: Expr) -> Expr:
    is_complex = has(link, tree.Constant, tree.Call) and has_complex(link)
    return IMAGINARY_UNIT if is_complex else tree.ONE


_CASES = ("floor", "ceiling", "Abs", "Min", "Max", "sqrt", "Mod", "sign", "asin", "acos", "atan")


@once_per_node
def _has_cases(link: Expr) -> bool:
    signs = (node for node in nodes_of(link, tree.Pow) if isinstance(node.base, tree.Neg))
    return has(link, tree.Piecewise) or calls(link, *_CASES) or next(signs, None) is not None


def number_pairs(left: Any, right: Any) -> list[tuple[Any, Any]]:
    """The real numbers that must agree if two values do. None, if their shapes differ."""
    if type(right) is grids.Stretch or (type(right) is Fraction and not right):
        left, right = grids.Linear(PRINCIPAL_VALUES).subtract(left, right), Fraction(0)
        right = grids.mapped(lambda _: Fraction(0), left)
    if grids.Stretch in (type(left), type(right)):
        return []
    if grids.shape(left) != grids.shape(right):
        return []
    entries = zip(grids.entries(left), grids.entries(right), strict=True)
    return [x for a, b in entries for x in zip(*map(complex_balls.parts, (a, b)), strict=True)]


def compared(link: Relation, left: Any, right: Any, *, is_rough: bool = False) -> Outcome:
    if link.operator == "~=":
        return Outcome.UNKNOWN
    if isinstance(left, balls.Value) and isinstance(right, balls.Value):
        return _compared_numbers(link, left, right, is_rough)
    try:
        pairs = number_pairs(left, right) if link.operator == "==" else []
    except Unsupported:
        pairs = []
    outcomes = {_compared_numbers(link, *pair, is_rough) for pair in pairs} or {Outcome.UNKNOWN}
    return next(o for o in (Outcome.FAILS, Outcome.UNKNOWN, Outcome.HOLDS) if o in outcomes)


def _compared_numbers(link: Relation, left: Any, right: Any, is_rough: bool) -> Outcome:
    """Differences stand in for derivatives, and a solution is only so exact."""
    difference = balls.subtract(left, right)
    if not balls.is_finite(difference):
        return Outcome.UNKNOWN
    sign = balls.sign(difference)
    if sign is None or (sign and (is_rough or has(link, tree.Derivative, Del, NthDerivative))):
        gap, scale = balls.ball(difference).abs_upper(), balls.ball(left).abs_upper()
        is_relative = is_rough and tree.ZERO not in children(link) and not has(link, tree.Limit)
        floor = 1 if not is_relative else 1e-6 * all(map(unknowns, children(link)))
        if gap < (scale + floor) * (1e-6 if is_rough else 1e-7 if sign is None else 1e-20):
            sign = 0
    if sign is None:
        return Outcome.UNKNOWN
    return Outcome.HOLDS if sign in _SIGNS[link.operator] else Outcome.FAILS

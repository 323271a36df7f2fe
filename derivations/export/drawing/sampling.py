"""The numbers behind a figure. They are floats, good for drawing and for nothing else."""

from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress
from fractions import Fraction
from functools import cache
from itertools import product
from math import ceil, floor, isfinite, nan
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from derivations.judging.moment_values import resolve_moments
from derivations.model import blocks
from numeric.certified.enclosure import Diverges, Undefined, enclose
from numeric.certified.interpreter import infinite_sign
from numeric.processes.exact_chains import chain_values, decided
from numeric.processes.simulation.runner import simulate
from numeric.processes.simulation.statistics import Sample
from numeric.witnesses.floats import Floats
from symbolic.algebra.presentation import tidy
from symbolic.errors import InvalidInput
from symbolic.processes.field import Value
from symbolic.processes.model import state_symbol
from symbolic.processes.moment import Moment, moments_in
from symbolic.processes.system import Limits, derive
from symbolic.processes.writing import tree
from symbolic.tree.nodes import Expr, as_expr
from symbolic.tree.traversal import free_symbols, substitute

Array: TypeAlias = NDArray[np.float64]

SAMPLES = 241
SLOW_SAMPLES = 41
"""For a formula that floats cannot evaluate, such as an integral."""
GRID, FINER = 41, 5
"""Regions are found on a coarse grid, and their boundaries traced on one so many times finer."""
_RISING_BITS = (32, 256)
_ON_BOUNDARY = 1e-8
_DEVIATIONS = 1.96


def value_of(expr: Expr) -> float:
    """NaN where there is none."""
    resolved = resolve_moments(expr)
    with suppress(Undefined, Diverges, OverflowError):
        for bits in _RISING_BITS:
            value = enclose(resolved, bits=bits)
            if isinstance(value, Fraction) or value.rad() <= 1e-6 * abs(float(value)) + 1e-60:
                return float(value)
    return nan


def ends_of(axis: blocks.Axis) -> tuple[float, float]:
    lower, upper = (nan if infinite_sign(e) else value_of(e) for e in (axis.lower, axis.upper))
    if not (isfinite(upper - lower) and lower <= upper):
        raise InvalidInput(f"{axis.variable} cannot run from {axis.lower} to {axis.upper}")
    return lower, upper


def counts_steps(series: blocks.Curve | blocks.Points, axis: blocks.Axis) -> bool:
    moments = moments_in(series.formula) if isinstance(series, blocks.Curve) else []
    return any(axis.variable.name in free_symbols(moment.question.after) for moment in moments)


def points_of(series: blocks.Points) -> tuple[Array, Array, Array]:
    xs, ys, errors = np.array([[*map(value_of, point), 0][:3] for point in series.points]).T
    return xs, ys, abs(errors)


def curve_of(curve: blocks.Curve, axis: blocks.Axis, whole: bool) -> tuple[Array, Array, Array]:
    """The points, and half the height of the band round each."""
    name, formula = axis.variable.name, curve.formula
    quick = Floats().function(formula)
    xs = _spread(axis, SAMPLES, whole)
    if isinstance(formula, Moment) and _only_counts_steps(formula, name):
        return xs, *_trajectory(formula, name, xs, curve.runs)
    ys = np.array([quick({name: x}) for x in xs.tolist()])
    if np.isfinite(ys).any():
        return xs, ys if whole else _with_gaps(ys, lambda x: quick({name: x}), xs), 0 * xs
    xs = _spread(axis, SLOW_SAMPLES, whole)
    closed = [_at(formula, name, x) for x in xs]
    if curve.runs:
        pairs = [_trajectory(moment, name, xs[:1], curve.runs) for moment in closed]
        estimates, errors = np.hstack(pairs)
        return xs, estimates, errors
    ys = np.array(list(map(value_of, closed)))
    if not np.isfinite(ys).any():
        raise InvalidInput(f"{formula} has no value anywhere in the range")
    return xs, ys, 0 * xs


def _spread(axis: blocks.Axis, count: int, whole: bool) -> Array:
    lower, upper = ends_of(axis)
    if not whole:
        return np.linspace(lower, upper, count)
    return np.unique(np.linspace(ceil(lower), floor(upper), count).round())


def _at(formula: Expr, name: str, x: float) -> Expr:
    return substitute(formula, {name: as_expr(Fraction(f"{x:.12g}"))})


def _with_gaps(ys: Array, function: Callable[[float], float], xs: Array) -> Array:
    """No line is drawn across a pole: a change of sign that grows as one closes in on it."""
    for at in np.flatnonzero(ys[:-1] * ys[1:] < 0):
        low, high = xs[at : at + 2].tolist()
        for _ in range(20):
            middle = (low + high) / 2
            low, high = (middle, high) if function(middle) * ys[at] > 0 else (low, middle)
        if abs(function(low)) > 100 * max(abs(ys[at : at + 2])):
            ys[at : at + 2] = nan
    return ys


def _only_counts_steps(moment: Moment, name: str) -> bool:
    """If so, one run of the process passes through every point of the curve."""
    question = moment.question
    used = question.model.parameters.union(*map(free_symbols, question.quantities))
    return name not in used


def _trajectory(moment: Expr, name: str, xs: Array, runs: int) -> tuple[Array, Array]:
    assert isinstance(moment, Moment)
    question = moment.question
    afters = [value_of(_at(question.after, name, x)) for x in xs]
    if not all(after >= 0 and after.is_integer() for after in afters):
        raise InvalidInput(f"{question.after} steps must be a whole number, and not negative")
    steps, places = np.unique(np.array(afters, dtype=int), return_inverse=True)
    if not runs:
        exact = chain_values(question, steps.tolist())
        return np.array(list(map(value_of, exact)))[places], 0 * xs
    last, several = int(steps[-1]), len(steps) > 1
    samples = simulate(
        question.model, question.quantities, last, runs=runs, every_step=several, engine="numpy"
    )
    statistic = {"E": Sample.mean, "Var": Sample.variance, "Cov": Sample.covariance}[question.kind]
    estimates = [statistic(samples[step * several]) for step in steps[places]]
    errors = [_DEVIATIONS * estimate.error for estimate in estimates]
    return np.array([estimate.value for estimate in estimates]), np.array(errors)


def margins_of(condition: Expr, x: blocks.Axis, y: blocks.Axis) -> tuple[Array, Array, Array]:
    """Positive where the condition holds. Its zeros trace the boundary between grid points."""
    margin = Floats().margin(condition, "none")
    xs, ys = (_spread(axis, (GRID - 1) * FINER + 1, whole=False) for axis in (x, y))

    @cache
    def at(row: int, column: int) -> float:
        return margin({x.variable.name: float(xs[column]), y.variable.name: float(ys[row])})

    margins = np.empty((len(ys), len(xs)))
    crossed: list[tuple[int, int]] = []
    for row, column in product(range(0, len(xs) - 1, FINER), repeat=2):
        corners = [at(row + up, column + across) for up, across in product((0, FINER), repeat=2)]
        margins[row : row + FINER + 1, column : column + FINER + 1] = corners[0]
        if len({corner > 0 for corner in corners}) > 1 or min(map(abs, corners)) < _ON_BOUNDARY:
            crossed += product(range(row, row + FINER + 1), range(column, column + FINER + 1))
    for place in crossed:
        margins[place] = at(*place)
    if np.isnan(margins).all():
        raise InvalidInput(f"{condition} cannot be evaluated on a grid; give it in closed form")
    return xs, ys, margins


def arrows_of(moment: Expr, most_states: int) -> list[tuple[Expr, Expr, Expr]]:
    """The moves of the chain behind a moment, each state named by the value of its quantity."""
    assert isinstance(moment, Moment)
    question = moment.question
    model, (quantity,) = question.model, question.quantities
    known = [state_symbol(name).name for name in model.variables]
    known += [line.name for line in model.lines]
    system = derive(model, (quantity,), Limits(decided, most_states), known)
    states = [tree(system.path_from(at).value(quantity)) for at in range(len(system.states))]
    if len(set(states)) < len(states):
        raise InvalidInput("its next value depends on other state variables, so it is no chain")
    chances: dict[tuple[int, int], Value] = defaultdict(int)
    for start, moves in enumerate(system.moves):
        for end, path, _ in moves:
            chances[start, end] += path.chance
    return [(states[a], states[b], tidy(tree(chance))) for (a, b), chance in chances.items()]

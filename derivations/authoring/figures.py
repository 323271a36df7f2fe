"""Declaring figures from a derivation's own formulas. Nothing is computed until one is drawn."""

from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass
from typing import TypeAlias

from derivations.model import blocks
from derivations.model.formulas import Formula, read
from derivations.processes.moments import E
from symbolic.errors import InvalidInput
from symbolic.processes.moment import Moment
from symbolic.tree.nodes import Condition, Expr, Symbol
from symbolic.tree.traversal import free_symbols

MAX_RUNS = 1_000_000

Meaning: TypeAlias = Callable[[Formula, Collection[str]], Expr]
"""Writes out a formula's definitions and puts in the parameters, except for the names given."""
ReadText: TypeAlias = Callable[[str], blocks.Text]
Range: TypeAlias = tuple[Formula, Formula, Formula]


@dataclass(frozen=True)
class Sketch:
    """A drawing that waits for a derivation to say what its formulas mean."""

    resolve: Callable[[Meaning, ReadText], blocks.Drawing]


@dataclass(frozen=True)
class Simulated:
    moment: Formula
    runs: int


def simulated(moment: Formula, *, runs: int = 2000) -> Simulated:
    """For `plot`: a moment of a process, estimated by a seeded simulation, with a 95% band."""
    if not isinstance(runs, int) or not 2 <= runs <= MAX_RUNS:
        raise InvalidInput(f"runs is a whole number from 2 to {MAX_RUNS:,}, not {runs!r}")
    return Simulated(moment, runs)


def plot(
    curves: Mapping[str, Formula],
    *,
    over: Range,
    whole: bool = False,
    x_label: str = "",
    y_label: str = "",
) -> Sketch:
    """Labelled curves against `over`, which is (variable, lower, upper).

    A curve is a formula, `simulated(moment)`, or a list of points (x, y) or (x, y, error).
    `whole` takes the variable at whole numbers only, as the number of a step always is.
    """

    def resolve(meaning: Meaning, read_text: ReadText) -> blocks.Drawing:
        x = _axis(over, x_label, meaning, read_text)
        series = tuple(
            _series(read_text(label), curve, x.variable.name, meaning)
            for label, curve in _labelled(curves)
        )
        return blocks.Plot(series, x, read_text(y_label), whole)

    return Sketch(resolve)


def regions(
    conditions: Mapping[str, Formula], *, x: Range, y: Range, x_label: str = "", y_label: str = ""
) -> Sketch:
    """Shades where each labelled condition holds. `x` and `y` are (variable, lower, upper)."""

    def resolve(meaning: Meaning, read_text: ReadText) -> blocks.Drawing:
        axes = _axis(x, x_label, meaning, read_text), _axis(y, y_label, meaning, read_text)
        names = {axis.variable.name for axis in axes}
        if len(names) == 1:
            raise InvalidInput("the two axes need different variables")
        shaded = tuple(
            (read_text(label), _closed(condition, names, meaning, condition=True))
            for label, condition in _labelled(conditions)
        )
        return blocks.Regions(shaded, *axes)

    return Sketch(resolve)


def markov_chain(states: Formula, *, keep: Iterable[str] = ()) -> Sketch:
    """A diagram of a process's state variable, such as `walk.p`, or of (from, to, label) arrows.

    The parameters in `keep` stay as symbols on a process's arrows.
    """
    kept = {keep} if isinstance(keep, str) else set(map(str, keep))

    def resolve(meaning: Meaning, _: ReadText) -> blocks.Drawing:
        if not isinstance(states, list):
            return blocks.ProcessChain(_closed(E(states, after=1), kept, meaning))
        if not states or not all(_is_tuple(arrow, 3) for arrow in states):
            raise InvalidInput("give each arrow as (from, to, label)")
        return blocks.Chain(tuple((read(a), read(b), read(label)) for a, b, label in states))

    return Sketch(resolve)


def _is_tuple(value: object, *lengths: int) -> bool:
    return isinstance(value, tuple | list) and len(value) in lengths


def _labelled(items: Mapping[str, Formula]) -> Iterable[tuple[str, Formula]]:
    if not isinstance(items, Mapping) or not items:
        raise InvalidInput('give what is to be drawn as {"label": formula, ...}')
    return items.items()


def _closed(
    formula: Formula, variables: Collection[str], meaning: Meaning, *, condition: bool = False
) -> Expr:
    """The formula with nothing unknown in it but `variables`."""
    expr = meaning(formula, variables)
    if isinstance(expr, Condition) != condition:
        raise InvalidInput(f"expected a {'condition' if condition else 'number'}, not {expr}")
    if unknown := sorted(free_symbols(expr).difference(variables)):
        raise InvalidInput(f"cannot draw {formula}: {unknown[0]} has no value")
    return expr


def _axis(over: Range, label: str, meaning: Meaning, read_text: ReadText) -> blocks.Axis:
    variable = read(over[0]) if _is_tuple(over, 3) else None
    if not isinstance(variable, Symbol):
        raise InvalidInput(f"give the range as (variable, lower, upper), not {over!r}")
    lower, upper = (_closed(end, (), meaning) for end in over[1:])
    return blocks.Axis(variable, lower, upper, read_text(label) or (variable,))


def _series(
    label: blocks.Text, curve: Formula, variable: str, meaning: Meaning
) -> blocks.Curve | blocks.Points:
    if isinstance(curve, Simulated):
        moment = _closed(curve.moment, [variable], meaning)
        if not isinstance(moment, Moment):
            raise InvalidInput(f"only E, Var or Cov of a process can be simulated, not {moment}")
        return blocks.Curve(label, moment, curve.runs)
    if not isinstance(curve, list | tuple):
        return blocks.Curve(label, _closed(curve, [variable], meaning))
    if not curve or not all(_is_tuple(point, 2, 3) for point in curve):
        raise InvalidInput("give each point as (x, y) or (x, y, error)")
    return blocks.Points(label, tuple(tuple(_closed(v, (), meaning) for v in p) for p in curve))

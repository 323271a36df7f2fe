"""Expectations, chances and entropies on finite tables of outcomes."""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from functools import reduce
from itertools import product
from math import prod
from typing import Any, TypeAlias

from numeric.certified import balls
from numeric.certified.failures import Undefined
from numeric.certified.interpreter import Point, refuse
from numeric.instances.complex_balls import Complex
from numeric.instances.frames import INSTANCE, OUTCOME, Evaluation, bound
from numeric.instances.instance import Instance, Joint, Source
from symbolic.algebra import grids

Law: TypeAlias = dict[Any, Fraction]


class Undrawn(Exception):
    """A random variable has been met whose outcome is yet to be chosen."""


def over_outcomes(evaluate: Evaluation, point: Point) -> Iterator[tuple[Fraction, Any]]:
    """Each chance and value. Only the sources that the value depends on are drawn."""
    instance: Instance = point[INSTANCE]
    pending: list[tuple[Any, dict[Source, int]]] = [(balls.ONE, {})]
    while pending:
        weight, drawn = pending.pop()
        instance.step()
        try:
            value = evaluate(bound(point, {OUTCOME: drawn}))
        except Undrawn as undrawn:
            (source,) = undrawn.args
            chances = instance.chances_of(source)
            if reduce(balls.add, chances, balls.ZERO) != 1 or -1 in map(balls.sign, chances):
                refuse("chances that do not add up to 1")
            later = [(k, p) for k, p in enumerate(chances) if p]
            pending += [(balls.multiply(weight, p), {**drawn, source: k}) for k, p in later[::-1]]
        else:
            yield weight, value


def exactly(value: Any) -> Any:
    """A value that `==` can be trusted to tell from every other."""
    if isinstance(value, tuple):
        return tuple(map(exactly, value))
    for entry in grids.entries(value):
        parts = (entry.real, entry.imag) if type(entry) is Complex else (entry,)
        if not all(isinstance(part, Fraction | bool) for part in parts):
            refuse("an outcome that is not known exactly")
    return value


def law_of(evaluate: Evaluation, point: Point) -> Law:
    law: Law = {}
    for weight, value in over_outcomes(evaluate, point):
        law[value] = law.get(exactly(value), Fraction(0)) + weight
    return law


def mean(linear: grids.Linear, body: Evaluation, holds: Evaluation | None, point: Point) -> Any:
    """Over the outcomes at which `holds` is true."""

    def kept(at: Point) -> Any:
        return body(at) if holds is None or holds(at) else None

    found = [pair for pair in over_outcomes(kept, point) if pair[1] is not None]
    if not found:
        raise Undefined("the condition has probability 0")
    total = reduce(balls.add, [weight for weight, _ in found], balls.ZERO)
    return reduce(linear.add, [linear.multiply(balls.divide(p, total), x) for p, x in found])


def entropy(scalars: grids.Scalars, law: Law) -> Any:
    return reduce(scalars.add, (scalars.multiply(-p, scalars.call("log", p)) for p in law.values()))


def divergence(scalars: grids.Scalars, law: Law, other: Law) -> Any:
    if law.keys() - other.keys():
        refuse("an infinite divergence")
    terms = (scalars.multiply(p, scalars.call("log", p / other[x])) for x, p in law.items())
    return reduce(scalars.add, terms)


def are_independent(parts: Sequence[Evaluation], point: Point) -> bool:
    joint = law_of(lambda at: tuple(part(at) for part in parts), point)
    laws = [law_of(part, point) for part in parts]
    return all(
        joint.get(values, 0) == prod(law[x] for law, x in zip(laws, values, strict=True))
        for values in product(*laws)
    )


def marginal(joint: Joint, values: dict[str, Any]) -> Fraction:
    places = [(joint.variables.index(name), exactly(value)) for name, value in values.items()]
    matching = (p for cell, p in joint.chances.items() if all(cell[k] == x for k, x in places))
    return sum(matching, Fraction(0))

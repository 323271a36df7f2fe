"""All the ways that one step can go, and expectations over the draws that stay unknown."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence
from functools import lru_cache
from math import comb

from flint import fmpq, fmpz

from symbolic.errors import Unsupported
from symbolic.functions.distributions import FAMILIES
from symbolic.processes.field import (
    NIL,
    UNIT,
    Value,
    atoms,
    coefficients,
    denominator,
    monomials,
    names,
)
from symbolic.processes.model import Draw
from symbolic.processes.paths import Fault, Law, MustBeKnown, Path, Split, unknowns
from symbolic.processes.writing import tree
from symbolic.statements.templates import template
from symbolic.tree.building import PI, minus
from symbolic.tree.nodes import INFINITY, Call, Expr, Neg, Pow, Property, Relation, Symbol

MAX_PATHS = 5_000
_INFINITE = (INFINITY, Neg(INFINITY))


def outcomes(
    first: Path, draws: Sequence[Draw], updates: Sequence[Expr], known: Collection[str]
) -> list[tuple[Path, list[Value]]]:
    """Each path with its updates. It branches on the `known` draws; the others become atoms."""
    done: list[tuple[Path, list[Value]]] = []
    pending = [(first, 0)]
    while pending:
        if len(done) + len(pending) > MAX_PATHS:
            raise Unsupported(f"one step has more than {MAX_PATHS:,} outcomes")
        path, made = pending.pop()
        try:
            if made == len(draws):
                done.append((path, [path.value(update) for update in updates]))
            else:
                following = _drawn(path, draws[made], draws[made].name in known)
                pending += [(after, made + 1) for after in following]
        except Split as split:
            pending += [(side, made) for side in _sides(path, split)]
    return done


def _drawn(path: Path, draw: Draw, known: bool) -> list[Path]:
    if not path.holds(draw.when):
        path.values[draw.name] = NIL
        return [path]
    ends = draw.parameters[2:] if draw.family == "TruncatedNormal" else ()
    parameters = tuple(
        None if p in ends and p in _INFINITE else path.value(p) for p in draw.parameters
    )
    try:
        for gap, relation in _needs(draw):
            path.require(path.value(gap), relation)
    except Fault:
        pairs = zip(draw.parameters, parameters, strict=True)
        shown = ", ".join(str(p if value is None else tree(value)) for p, value in pairs)
        raise Fault(f"cannot draw {draw.family}({shown})") from None
    match draw.family, parameters:
        case "Uniform", (lower, upper) if lower == upper:
            chances = [(lower, UNIT)]
        case "Normal", (mean, deviation) if deviation == 0:
            chances = [(mean, UNIT)]
        case _ if known:
            chances = [(fmpq(value), p) for value, p in enumerate(_chances(draw, parameters))]
        case _:
            low, high = (None if end in _INFINITE else path.value(end) for end in draw.ends())
            law = Law(draw.family, parameters, low, high, draw.is_discrete)
            path.laws[path.field.place(Symbol(draw.name))] = law
            return [path]
    forks = []
    for value, chance in chances:
        if chance != 0:
            forks.append(path.fork(chance))
            forks[-1].values[draw.name] = value
    return forks


@lru_cache(maxsize=256)
def _needs(draw: Draw) -> list[tuple[Expr, str]]:
    """Each requirement as a value, and what it must be."""
    needs: list[tuple[Expr, str]] = []
    for condition in draw.requirements():
        match condition:
            case Property(_, (count,)):
                needs.append((count, "integer"))
            case Relation(_, left, right) if left == Neg(INFINITY) or right == INFINITY:
                pass
            case Relation(relation, left, right):
                gap = minus(right, left) if "<" in relation else minus(left, right)
                needs.append((gap, relation.replace("<", ">")))
    return needs


def _chances(draw: Draw, parameters: tuple[Value, ...]) -> Sequence[Value]:
    """Of 0, 1, 2, ..."""
    match draw.family, parameters:
        case "Bernoulli", (chance,):
            return [1 - chance, chance]
        case "Categorical", _:
            return parameters
        case "Binomial", (trials, _) if unknown := unknowns(trials):
            raise MustBeKnown(unknown, "the number of trials depends on {}")
        case "Binomial", (fmpq() as trials, chance) if trials < MAX_PATHS:
            n = int(trials)
            return [comb(n, j) * chance**j * (1 - chance) ** (n - j) for j in range(n + 1)]
    raise Unsupported("that can take too many values")


def _sides(path: Path, split: Split) -> Iterator[Path]:
    law, threshold = path.laws[split.place], split.threshold
    if law.is_countable:
        first, last = fmpq(threshold.ceil()), fmpq(threshold.floor())
        ranges = (law.lower, first - 1), (first, last), (last + 1, law.upper)
        sides = [law._replace(lower=lower, upper=upper) for lower, upper in ranges]
    else:
        path.require(law.spread, ">", proviso=True)
        below = law._replace(upper=threshold, cuts=(*law.cuts, (threshold, -1)))
        above = law._replace(lower=threshold, cuts=(*law.cuts, (threshold, 1)))
        sides = [below, above]
        for width in (s.upper - s.lower for s in sides if None not in (s.lower, s.upper)):
            if not path.is_of_earlier_draws(width, split.place):  # Those were split already.
                path.require(width, ">=", proviso=True)
    for side in sides:
        if (mass := _mass(path, side)) != 0:
            fork = path.fork(mass / _mass(path, law))
            fork.laws[split.place] = side
            yield fork


def _mass(path: Path, law: Law) -> Value:
    """In proportion to the chance of lying between the law's ends."""
    if law.family == "Uniform":
        return law.upper - law.lower
    if law.family == "Categorical":
        return sum(law.parameters[int(law.lower) : int(law.upper) + 1], NIL)
    mean, deviation = law.parameters[:2]

    def erf(end: Value) -> Value:
        return path.call("erf", (end - mean) / (deviation * path.call("sqrt", fmpq(2))))

    lower = -UNIT if law.lower is None else erf(law.lower)
    return ((UNIT if law.upper is None else erf(law.upper)) - lower) / 2


def expectation(path: Path, value: Value) -> Value:
    """Over the draws that are atoms, the last first, as its law may depend on the others."""
    for place, law in reversed(path.laws.items()):
        if isinstance(value, fmpq):
            break
        (name,) = path.field.names[place]
        inside = [a for a in atoms(value) if a != place and name in path.field.names[a]]
        if place in atoms(denominator(value)):
            raise MustBeKnown({name}, "it divides by {}")
        if inside:
            value = _tilted(path, value, place, inside)
        elif (by_degree := coefficients(value, place)).keys() - {0}:
            moments = _moments(path, law, max(by_degree))
            value = sum((part * moments[degree] for degree, part in by_degree.items()), NIL)
    return value


def _tilted(path: Path, value: Value, place: int, inside: list[int]) -> Value:
    """The mean of a sum of terms Z^j·exp(tZ), for a normal Z: exp(tZ) moves the mean of Z."""
    law, field = path.laws[place], path.field
    refusal = MustBeKnown(set(field.names[place]), "it takes a root or a power of {}")
    slopes = {}
    for atom in inside:
        match field.trees[atom]:
            case Call("exp", (exponent,)):
                slopes[atom] = path.value(exponent) / field.generator(place)
            case Pow(base, exponent):
                logarithm = path.call("log", path.value(base))
                slopes[atom] = logarithm * path.value(exponent) / field.generator(place)
            case _:
                raise refusal
    plain = law == Law("Normal", law.parameters) and not names(*slopes.values()) & refusal.unknown
    try:
        terms = monomials(value, [place, *inside]) if plain else {}
    except ValueError:
        raise refusal from None
    if not terms:
        raise refusal
    (mean, deviation), total = law.parameters, NIL
    for powers, part in terms.items():
        slope = sum((slopes[atom] * count for atom, count in powers if atom != place), NIL)
        moved = Law("Normal", (mean + slope * deviation**2, deviation))
        weight = path.call("exp", slope * mean + (slope * deviation) ** 2 / 2)
        total += part * weight * _moments(path, moved, dict(powers).get(place, 0))[-1]
    return total


def _moments(path: Path, law: Law, highest: int) -> list[Value]:
    """E[X^0], ..., E[X^highest]."""
    orders = range(highest + 1)

    match law.family, law.parameters:
        case "Categorical", chances:
            possible = range(int(law.lower), int(law.upper) + 1)
            mass = _mass(path, law) if law.is_countable else UNIT
            later = [sum((j**m * chances[j] for j in possible), NIL) / mass for m in orders[1:]]
            return [UNIT, *later]
        case "Uniform", _:
            a, b = law.lower, law.upper
            return [sum(a**j * b ** (m - j) for j in range(m + 1)) / (m + 1) for m in orders]
        case "Normal" | "TruncatedNormal", _:
            return _normal_moments(path, law, highest)
    family, found = FAMILIES[law.family], [UNIT]
    for order in range(highest):
        values = dict(zip("uv", law.parameters, strict=False), w=fmpq(order))
        aside = Path(path.field, path.decide, False, {}, values, requirements=path.requirements)
        found.append(found[-1] * aside.value(template(family.growth if order else family.mean)))
    if law.is_discrete:
        return [sum(fmpz.stirling_s2(m, j) * found[j] for j in range(m + 1)) for m in orders]
    return found


def _normal_moments(path: Path, law: Law, highest: int) -> list[Value]:
    # Integrating x^(m-1)·(x - mean)·density by parts gives a recurrence, with terms at the ends.
    mean, deviation = law.parameters[:2]
    ends = []
    for end, sign in (law.lower, 1), (law.upper, -1):
        if end is not None:
            height = path.call("exp", -(((end - mean) / deviation) ** 2) / 2)
            area = path.call("sqrt", 2 * path.value(PI)) * _mass(path, law)
            ends.append((end, sign * deviation * height / area))
    moments = [UNIT]
    for m in range(1, highest + 1):
        boundary = sum((end ** (m - 1) * weight for end, weight in ends), NIL)
        moments.append(mean * moments[-1] + (m - 1) * deviation**2 * moments[m - 2] + boundary)
    return moments

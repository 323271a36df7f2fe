"""Running maxima and minima of uniform draws, whose moments do not close but whose law is known.

If x is kept with chance u(x), and otherwise gives way to a uniform draw beyond it, then u is the
running maximum of standard uniform draws. After n steps, P(u ≤ t) = tⁿ for t from its start to 1.
"""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from itertools import product

from flint import fmpq

from symbolic.errors import Unsupported
from symbolic.processes.field import (
    NIL,
    UNIT,
    Field,
    Value,
    atoms,
    coefficients,
    degree,
    denominator,
    names,
    replaced,
)
from symbolic.processes.matrices import combination
from symbolic.processes.model import STEP_NUMBER, Assign, Draw, Model, map_line, state_symbol
from symbolic.processes.moment import Question
from symbolic.processes.paths import Fault, Path, Requirement, undecided, unknowns
from symbolic.processes.rewriting import relevant_part
from symbolic.processes.solved_sequences import Sequence
from symbolic.processes.system import Limits, Plan, System
from symbolic.tree.nodes import (
    INFINITY,
    ONE,
    TRUE,
    Call,
    Expr,
    Piecewise,
    Relation,
    Symbol,
    as_fraction,
)
from symbolic.tree.traversal import transform


def record_means(
    model: Model, quantities: tuple[Expr, ...], decide: Callable[[Expr], bool]
) -> tuple[System, list[Sequence]] | None:
    """The means for n ≥ 1, if the process is such a record. The system gives its requirements."""
    try:
        system = System(model, (), Limits(decide, states=1), Plan())
        values = [system.path_from(0).value(quantity) for quantity in quantities]
    except Unsupported:
        return None
    if len(model.variables) != 1 or (chance := _chance_of_keeping(system)) is None:
        return None
    name, x = system.names[0], system.field.generator(0)
    if any(unknowns(*(x.ring.generator(p) for p in atoms(v) if p != 0)) for v in values):
        return None
    first = system.evaluated(chance, system.start)
    if unknowns(*map(denominator, values)) or (isinstance(first, fmpq) and first > 1):
        return None
    first = max(first, NIL) if isinstance(first, fmpq) else first
    left = {r: None for r in system.requirements if not (r.proviso and name in names(r.value))}
    if unknowns(*(requirement.value for requirement in left)):
        return None
    system.requirements = left | {Requirement(v, ">=", True): None for v in (first, 1 - first)}

    n, line = system.field.generator(system.clock), coefficients(chance, 0)
    means = []
    for value in values:
        in_u = coefficients(replaced(value, {0: (x - line.get(0, NIL)) / line[1]}), 0)
        terms = [(part * n / (n + m), {UNIT: UNIT}) for m, part in in_u.items()]
        if first != 0:
            terms += [(part * m * first**m / (n + m), {first: UNIT}) for m, part in in_u.items()]
        means.append(combination(terms))
    return system, means


def _chance_of_keeping(system: System) -> Value | None:
    name, x = system.names[0], system.field.generator(0)
    moves = sorted(system.moves[0], key=lambda move: move[2][name] != x)
    if len(moves) != 2 or moves[0][2][name] != x:
        return None
    (_, kept, _), (_, path, new) = moves
    if len(path.laws) != 1 or unknowns(kept.chance) != {name} or unknowns(denominator(kept.chance)):
        return None
    ((place, law),) = path.laws.items()
    drawn = system.field.generator(place)
    if law.family != "Uniform" or unknowns(*law.parameters) or unknowns(denominator(new[name])):
        return None
    if any(
        p not in (0, place) and unknowns(x.ring.generator(p))
        for v in (new[name], kept.chance)
        for p in atoms(v)
    ):
        return None
    straight = degree(kept.chance, 0) == 1 and degree(new[name], place) == 1
    if not straight or unknowns(new[name]) != unknowns(drawn):
        return None
    meets = x in (replaced(new[name], {place: end}) for end in (law.lower, law.upper))
    return kept.chance if meets else None


def with_record_coins(question: Question) -> Question:
    """Draw k of a continuous law is a record with chance 1/k, whichever others were (Rényi).

    So where a step uses only whether a draw beats the best so far, a coin can stand for the two.
    """
    model = question.model
    for line, place, side in product(model.lines, range(len(model.variables)), (1, -1)):
        if isinstance(line, Draw) and _always_beats(line, model.start[place], side):
            with suppress(Unsupported, Fault):
                simpler = relevant_part(_with_coin(model, line, place, side), question.quantities)
                if line not in simpler.lines and model.variables[place] not in simpler.variables:
                    return replace(question, model=simpler)
    return question


def _always_beats(draw: Draw, start: Expr, side: int) -> bool:
    """Whether it is the same continuous draw at every step, and sure to lie beyond `start`."""
    numbers = [number for p in draw.parameters if (number := as_fraction(p)) is not None]
    if draw.when != TRUE or len(numbers) != 2:
        return False
    is_endless, first = start == (-INFINITY if side > 0 else INFINITY), as_fraction(start)
    if draw.family == "Uniform" and numbers[0] < numbers[1]:
        return is_endless or (first is not None and all(side * (e - first) >= 0 for e in numbers))
    return draw.family == "Normal" and numbers[1] > 0 and is_endless


def _with_coin(model: Model, draw: Draw, place: int, side: int) -> Model:
    """Raises `Unsupported` unless that variable is the running maximum, or for side -1 minimum."""
    new, best = Symbol(draw.name), state_symbol(model.variables[place])
    coin = Symbol("step.record")

    def tossed(node: Expr) -> Expr:
        match node:
            case Relation("<" | "<=" | ">" | ">=" as order, a, b) if {a, b} == {new, best}:
                return coin > 0 if ((">" in order) == (a == new)) == (side > 0) else coin < 1
            case Call("Max" | "Min" as name, parts) if set(parts) == {new, best}:
                first, second = (new, best) if (name == "Max") == (side > 0) else (best, new)
                return Piecewise(((first, coin > 0), (second, TRUE)))
        return node

    lines = [map_line(line, lambda expr: transform(expr, tossed)) for line in model.lines]
    updates = tuple(transform(update, tossed) for update in model.updates)
    definitions = {line.name: line.value for line in lines if isinstance(line, Assign)}
    for outcome, kept in (UNIT, new), (NIL, best):
        path = Path(Field(), undecided, False, definitions, {coin.name: outcome})
        if path.value(updates[place]) != path.value(kept):
            raise Unsupported("it is no running extreme")
    toss = Draw(coin.name, "Bernoulli", (ONE / STEP_NUMBER,))
    return replace(model, lines=(toss, *lines), updates=updates)

"""Running maxima and minima of uniform draws, whose moments do not close but whose law is known.

If x is kept with chance u(x), and otherwise gives way to a uniform draw beyond it, then u is the
running maximum of standard uniform draws. After n steps, P(u ≤ t) = tⁿ for t from its start to 1.
"""

from collections.abc import Callable

from flint import fmpq

from symbolic.errors import Unsupported
from symbolic.notation.tree import Expr
from symbolic.processes.field import (
    NIL,
    UNIT,
    Value,
    atoms,
    coefficients,
    degree,
    denominator,
    names,
    replaced,
)
from symbolic.processes.matrices import combination
from symbolic.processes.model import Model
from symbolic.processes.paths import Requirement, unknowns
from symbolic.processes.sequences import Sequence
from symbolic.processes.system import Limits, Plan, System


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
    if any(unknowns(*(x.field.generator(p) for p in atoms(v) if p != 0)) for v in values):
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
        p not in (0, place) and unknowns(x.field.generator(p))
        for v in (new[name], kept.chance)
        for p in atoms(v)
    ):
        return None
    straight = degree(kept.chance, 0) == 1 and degree(new[name], place) == 1
    if not straight or unknowns(new[name]) != unknowns(drawn):
        return None
    meets = x in (replaced(new[name], {place: end}) for end in (law.lower, law.upper))
    return kept.chance if meets else None

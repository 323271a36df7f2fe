"""Simpler processes that have the same moments."""

from collections.abc import Sequence
from dataclasses import replace
from math import floor

from symbolic.building import call
from symbolic.notation.traversal import free_symbols, transform
from symbolic.notation.tree import ONE, Call, Expr, Relation, as_fraction
from symbolic.processes.model import STEP_NUMBER, Model, map_line, state_symbol, trees_of


def relevant_part(model: Model, quantities: Sequence[Expr]) -> Model:
    """The process without the variables and lines that cannot affect these quantities."""
    uses = {line.name: trees_of(line) for line in model.lines}
    for variable, update in zip(model.variables, model.updates, strict=True):
        uses[state_symbol(variable).name] = (update,)
    needed, pending = set[str](), list(quantities)
    while pending:
        for name in free_symbols(pending.pop()) - needed:
            needed.add(name)
            pending += uses.get(name, ())
    kept = [
        i for i, variable in enumerate(model.variables) if state_symbol(variable).name in needed
    ]
    return replace(
        model,
        variables=tuple(model.variables[i] for i in kept),
        start=tuple(model.start[i] for i in kept),
        lines=tuple(line for line in model.lines if line.name in needed),
        updates=tuple(model.updates[i] for i in kept),
    )


def with_counters(model: Model) -> Model:
    """With `k % 3` and `k <= 5` read off counters, which take few values where k takes many."""
    counters: dict[str, Expr] = {}

    def counter(name: str, function: str, bound: int) -> Expr:
        counters[name] = call(function, state_symbol(name) + 1, bound)
        return state_symbol(name)

    def counted(node: Expr) -> Expr:
        match node:
            case Call("Mod", (left, right)) if left == STEP_NUMBER:
                if (period := as_fraction(right)) is not None and period in range(2, 100):
                    return counter(f"k mod {period}", "Mod", int(period))
            case Relation(_, left, right) if left == STEP_NUMBER:
                if (bound := as_fraction(right)) is not None:
                    cap = max(1, floor(bound) + 1)
                    return replace(node, left=counter(f"k up to {cap}", "Min", cap))
        return node

    lines = tuple(map_line(line, lambda expr: transform(expr, counted)) for line in model.lines)
    updates = [transform(update, counted) for update in model.updates]
    return Model(
        model.name,
        (*model.variables, *counters),
        (*model.start, *[ONE] * len(counters)),
        lines,
        (*updates, *counters.values()),
    )

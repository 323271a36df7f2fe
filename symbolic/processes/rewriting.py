"""Simpler processes that have the same moments."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from fractions import Fraction
from math import inf

from symbolic.algebra.intervals import NONNEGATIVE, POSITIVE, Interval
from symbolic.algebra.ranges import range_of
from symbolic.budget import check_time
from symbolic.errors import Unsupported
from symbolic.processes.field import NIL, Field, parts
from symbolic.processes.model import (
    STEP_NUMBER,
    Assign,
    Draw,
    Line,
    Model,
    map_line,
    state_symbol,
    trees_of,
)
from symbolic.processes.moment import Question
from symbolic.processes.paths import Fault, Path, undecided
from symbolic.tree import nodes as tree
from symbolic.tree.building import call
from symbolic.tree.nodes import ONE, TRUE, Call, Expr, Relation, Symbol, as_fraction
from symbolic.tree.traversal import children, depth, free_symbols, substitute, transform

MAX_DEPTH = 6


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


def with_logarithms(question: Question) -> Question:
    """Where a step only multiplies x, log(x) is a running total of its own."""
    model, totals = question.model, dict[str, tuple[Expr, Expr]]()

    def total(node: Expr) -> Expr:
        for variable, start, update in zip(
            model.variables, model.start, model.updates, strict=True
        ):
            x, name = state_symbol(variable), f"log {variable}"
            if node == call("log", x) and _is_multiple(full := _inlined(model, update), x):
                growth = call("log", substitute(full, {x.name: ONE}))
                totals[name] = call("log", start), state_symbol(name) + growth
                return state_symbol(name)
        return node

    quantities = tuple(transform(quantity, total) for quantity in question.quantities)
    extended = replace(
        model,
        variables=(*model.variables, *totals),
        start=(*model.start, *(start for start, _ in totals.values())),
        updates=(*model.updates, *(update for _, update in totals.values())),
    )
    return replace(question, model=extended, quantities=quantities)


def _inlined(model: Model, expr: Expr) -> Expr:
    for line in reversed(model.lines):
        check_time()
        if isinstance(line, Assign):
            expr = substitute(expr, {line.name: line.value})
    return expr


def _is_multiple(expr: Expr, x: Symbol) -> bool:
    """Whether it is x times something in which x does not occur."""
    match expr:
        case tree.Add(terms):
            return all(_is_multiple(term, x) for term in terms)
        case tree.Neg() | tree.Mul() | tree.Div():
            using = [part for part in children(expr) if x.name in free_symbols(part)]
            is_below = isinstance(expr, tree.Div) and expr.denominator in using
            return len(using) == 1 and not is_below and _is_multiple(using[0], x)
        case tree.Piecewise(branches):
            return all(_is_multiple(v, x) and x.name not in free_symbols(c) for v, c in branches)
    return expr == x


def with_caps(model: Model, quantities: Sequence[Expr]) -> Model:
    """A total that never falls, and is only compared with numbers, may stop once past them all."""
    updates = list(model.updates)
    for place, x in enumerate(map(state_symbol, model.variables)):
        limits = [limit for quantity in quantities for limit in _limits_on(x, quantity)]
        if not limits or None in limits:
            continue
        draws = (t for line in model.lines if isinstance(line, Draw) for t in trees_of(line))
        others = (*draws, *model.updates[:place], *model.updates[place + 1 :])
        is_used = any(x.name in free_symbols(_inlined(model, other)) for other in others)
        if not is_used and _never_falls(_inlined(model, updates[place]), x, _ranges(model)):
            updates[place] = call("Min", updates[place], max(filter(None, limits), default=0) + 1)
    return replace(model, updates=tuple(updates))


def _limits_on(x: Symbol, expr: Expr) -> list[Fraction | None]:
    """The size of each number that x is compared with, and None for any other use of it."""
    if isinstance(expr, Relation) and x in (expr.left, expr.right):
        limit = as_fraction(expr.right if expr.left == x else expr.left)
        return [None if limit is None else abs(limit)]
    return [None] if expr == x else [n for part in children(expr) for n in _limits_on(x, part)]


def _ranges(model: Model) -> dict[str, Interval]:
    """Of the draws, and of the variables that are never negative."""
    names = [state_symbol(variable).name for variable in model.variables]
    kept = {n for n, start in zip(names, model.start, strict=True) if range_of(start, {}).low >= 0}
    while True:
        box = dict.fromkeys(kept, NONNEGATIVE) | {STEP_NUMBER.name: POSITIVE}
        for line in model.lines:
            low = range_of(line.value if isinstance(line, Assign) else line.ends()[0], box).low
            box[line.name] = Interval(low, inf, low == -inf, True)
        falling = {
            n for n, new in zip(names, model.updates, strict=True) if range_of(new, box).low < 0
        }
        if not kept & falling:
            return box
        kept -= falling


def _never_falls(expr: Expr, x: Symbol, box: Mapping[str, Interval]) -> bool:
    """Whether it is x plus something that is not negative, and in which x does not occur."""
    match expr:
        case tree.Add(terms) if len(own := [t for t in terms if x.name in free_symbols(t)]) == 1:
            rest = tree.Add((tree.ZERO, *(term for term in terms if term is not own[0])))
            return _never_falls(own[0], x, box) and range_of(rest, box).low >= 0
        case tree.Piecewise(branches):
            return all(
                _never_falls(v, x, box) and x.name not in free_symbols(c) for v, c in branches
            )
    return expr == x


def with_counters(model: Model) -> Model:
    """With `k % 3`, `k <= 5` and `(-1)**k` read off counters, which unlike k take few values."""
    counters: dict[str, Expr] = {}

    def counter(name: str, function: str, bound: int) -> Expr:
        counters[name] = call(function, state_symbol(name) + 1, bound)
        return state_symbol(name)

    def counted(node: Expr) -> Expr:
        match node:
            case Call("Mod", (left, right)) if left == STEP_NUMBER:
                if (period := as_fraction(right)) is not None and period in range(2, 100):
                    return counter(f"k mod {period}", "Mod", int(period))
            case tree.Pow(base, exponent) if as_fraction(base) == -1:
                if exponent in (STEP_NUMBER, STEP_NUMBER + 1, STEP_NUMBER - 1):
                    return substitute(node, {STEP_NUMBER.name: counter("k mod 2", "Mod", 2)})
            case Call("Min" | "Max" as kind, (a, b)) if free_symbols(node) == {STEP_NUMBER.name}:
                return tree.Piecewise(((a, counted(a < b if kind == "Min" else a > b)), (b, TRUE)))
            case Relation(_, left, right) if free_symbols(node) == {STEP_NUMBER.name}:
                if cap := _settled_from(left - right):
                    capped = counter(f"k up to {cap}", "Min", cap)
                    return substitute(node, {STEP_NUMBER.name: capped})
        return node

    def changed(expr: Expr) -> Expr:
        return transform(substitute(expr, certain), counted)

    certain, lines = dict[str, Expr](), list[Line]()
    for line in model.lines:
        lines.append(line := map_line(line, changed))
        if isinstance(line, Assign) and free_symbols(line.value) == {STEP_NUMBER.name}:
            certain |= {line.name: line.value} if depth(line.value) < MAX_DEPTH else {}
    updates = list(map(changed, model.updates))
    return Model(
        model.name,
        (*model.variables, *counters),
        (*model.start, *[ONE] * len(counters)),
        tuple(lines),
        (*updates, *counters.values()),
    )


def _settled_from(expr: Expr) -> int | None:
    """A step from which a rational function of the step number keeps its sign (Cauchy's bound)."""
    try:
        value = Path(field := Field(), undecided, False, {}, {}).value(expr)
    except (Unsupported, Fault):
        return None
    if field.trees != [STEP_NUMBER]:
        return None
    highest, *others = (parts(value)[0] * parts(value)[1]).coeffs() or [1]
    return 1 + int(max((abs(other / highest) for other in others), default=NIL).ceil())

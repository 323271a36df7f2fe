"""Help with a refuted claim: a small edit, or a simple assumption, under which it is proved."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache
from itertools import combinations, islice
from typing import Any

from derivations.judging.corrections import SLACK, Corrections, Sample, Workbench
from numeric.witnesses.choices import rough_values
from numeric.witnesses.counterexamples import Search
from numeric.witnesses.floats import NOISE
from symbolic.notation.text.parser import parse_text
from symbolic.statements.assumptions import Assumptions
from symbolic.tree.building import unequal
from symbolic.tree.nodes import Call, Expr, Relation, Symbol
from symbolic.tree.traversal import free_symbols, substitute, walk

_MAX_NODES, _MAX_LETTERS, _MAX_LEAST_INTEGER = 400, 6, 100
_ATTEMPTS = 2
_FEW_SAMPLES, _MANY_SAMPLES = 12, 50
_RANGES = "x >= 0, x > 0, x >= 1, x > 1, x >= -1, x > -1, x <= 0, x < 0, x <= 1, x < 1, x != 0"
_RANGES += ", |x| < 1, 0 <= x <= 1"


def hints_for(
    search: Search[Any], is_proved: Callable[[Expr, Assumptions], bool]
) -> Iterator[tuple[str, Expr]]:
    """At most one "suggestion" and one "missing". `is_proved` has the last word on each."""
    statement, assumptions = search.statement.claim, search.statement.written
    if len(list(walk(statement))) > _MAX_NODES:
        return
    bench = Workbench(statement, search.statement.assumptions, search.oracle)
    witness = rough_values(search.witness.values)

    def first_proved(claims: Iterable[Expr]) -> Expr | None:
        return next((c for c in islice(claims, _ATTEMPTS) if is_proved(c, assumptions)), None)

    operator = statement.operator if isinstance(statement, Relation) else None
    few = Corrections(bench, [witness, *search.samples(_FEW_SAMPLES)])
    suggestion = first_proved(few.of_equation() if operator == "==" else few.of_comparison())
    if suggestion is not None:
        yield "suggestion", suggestion
        # A corrected equation says it all, unless it was an Abs that had been forgotten.
        if operator == "==" and _bars(suggestion) <= _bars(statement):
            return
    samples = [witness, *search.samples(_MANY_SAMPLES)]
    for condition in _likely_assumptions(bench, samples, assumptions):
        if is_proved(statement, assumptions.given(condition)):
            yield "missing", condition
            return
    if suggestion is None and operator not in ("==", "!="):
        suggestion = first_proved(Corrections(bench, samples).of_bound())
        yield from [("suggestion", suggestion)] if suggestion is not None else []


def _bars(expr: Expr) -> int:
    return sum(isinstance(node, Call) and node.function == "Abs" for node in walk(expr))


def _likely_assumptions(
    bench: Workbench, samples: Sequence[Sample], assumptions: Assumptions
) -> list[Expr]:
    """Those that leave out every failing sample. The one that keeps most others comes first."""
    margins = list(map(bench.margin(bench.statement), samples))
    failing, holding = [samples[0]], []
    for sample, margin in zip(samples[1:], margins[1:], strict=True):
        if margin < -SLACK or -2 * NOISE < margin < 0:
            failing.append(sample)
        elif not margin < 0:
            holding.append(sample)
    kept: dict[Expr, int] = {}
    names = sorted(free_symbols(bench.statement))[:_MAX_LETTERS] if len(holding) > 3 else []
    for condition in _simple_conditions(names, failing, assumptions):
        test = bench.margin(condition)
        if not any(test(sample) >= 0 for sample in failing):
            inside = [sample for sample in holding if test(sample) >= 0]
            # An assumption that pins a variable to one value is no help.
            if all(len({s.get(name) for s in inside}) > 2 for name in free_symbols(condition)):
                kept[condition] = len(inside)
    is_blind = all(margin != margin for margin in margins)  # As for a series that may diverge.
    return sorted(kept, key=lambda condition: -kept[condition])[
        : _ATTEMPTS * (3 if is_blind else 1)
    ]


def _simple_conditions(
    names: Sequence[str], failing: Sequence[Sample], assumptions: Assumptions
) -> Iterator[Expr]:
    for name in names:
        if name not in assumptions.integers:
            yield from _ranges(name)
        elif (worst := max(sample.get(name, 0) for sample in failing)) < _MAX_LEAST_INTEGER:
            yield Symbol(name) >= int(worst) + 1
    for x, y in combinations(map(Symbol, names), 2):
        yield from (x <= y, y <= x, unequal(x, y))


@cache
def _ranges(name: str) -> list[Expr]:
    return [substitute(parse_text(text), {"x": Symbol(name)}) for text in _RANGES.split(",")]

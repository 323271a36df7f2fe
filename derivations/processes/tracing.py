"""Records what a step function does, along every branch, and merges that into one step."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import TypeAlias

from symbolic.errors import InvalidInput
from symbolic.processes.model import Assign, Draw, Line, map_line, trees_of
from symbolic.tree.building import indicator
from symbolic.tree.nodes import FALSE, ONE, TRUE, ZERO, Expr, Piecewise, Relation, Symbol, Truth
from symbolic.tree.traversal import depth, free_symbols, substitute, transform, walk

MAX_PATHS = 1024
MAX_DECISIONS = 100
MAX_NESTING = 20
UNREPEATABLE = (
    "the step does something else each time that it is run. Make its draws with "
    "bernoulli, uniform and the like, and keep all that changes in the state"
)

UNDEFINED = Piecewise(((ZERO, FALSE),))

DrawKey: TypeAlias = tuple[int, str, tuple[Expr, ...]]
"""A draw's place among those of its path, and its law. Paths exclude each other, so share draws."""


class TooManyPaths(InvalidInput):
    pass


def nonzero(number: Expr) -> Expr:
    """The condition that a number stands for."""
    match number:
        case Piecewise(((_, condition), _)) if number == indicator(condition):
            return condition
        case _ if number in (ZERO, ONE):
            return Truth(number == ONE)
    return Relation("!=", number, ZERO)


def is_certain(expr: Expr) -> bool:
    """Whether it depends on parameters alone."""
    return not any("." in name for name in free_symbols(expr))


@dataclass
class Trace:
    """Every operation gets a name, and equal operations the same one, so trees stay shallow."""

    size: int = 0
    """How many state variables there are."""
    names: dict[Expr | DrawKey, Symbol] = field(default_factory=dict)
    sources: dict[Expr, Expr | DrawKey] = field(default_factory=dict)
    planned: Sequence[bool] = ()
    decided: dict[Expr, bool] = field(default_factory=dict)
    drawn: list[Symbol] = field(default_factory=list)
    made: dict[Expr, Expr] = field(default_factory=dict)
    """For each draw, a number that is not zero where it is made."""
    indices: set[Expr] = field(default_factory=set)
    """The tests that try the places of a list in turn, until one is past its end."""
    paths: int = 0
    places: dict[str, int] = field(default_factory=dict)
    """For each draw of the finished step, how many come before it on its path."""

    def name(self, source: Expr | DrawKey) -> Symbol:
        symbol = self.names.setdefault(source, Symbol(f"step.{len(self.names) + 1}"))
        self.sources[symbol] = source
        return symbol

    def draw(self, family: str, parameters: tuple[Expr, ...]) -> Symbol:
        self.drawn.append(self.name((len(self.drawn), family, parameters)))
        return self.drawn[-1]

    def decide(self, test: Expr) -> bool:
        """Which way this path goes at a Python `if`."""
        if test not in self.decided:
            turn = len(self.decided)
            if turn >= MAX_DECISIONS:
                raise InvalidInput(_advice(f"more than {MAX_DECISIONS} branches in a row"))
            self.decided[test] = self.planned[turn] if turn < len(self.planned) else True
        return self.decided[test]

    def is_index(self, test: Expr) -> bool:
        self.indices.add(test)
        return self.decide(test)

    def record(
        self, run: Callable[[], list[Expr]], *, repeating: bool
    ) -> tuple[tuple[Line, ...], tuple[Expr, ...]]:
        """The lines and updates of the step, given a function that makes it and gives the state."""
        if repeating and self._follow(run, []) != self._follow(run, []):
            raise InvalidInput(UNREPEATABLE)
        updates, self.made = self._explore(run, [])
        lines, finished = _inlined(self._ordered(updates), updates)
        for old, line in lines.items():
            if isinstance(source := self.sources[Symbol(old)], tuple):
                self.places[line.name] = source[0]
        return tuple(lines.values()), finished

    def _follow(
        self, run: Callable[[], list[Expr]], plan: list[bool]
    ) -> tuple[list[Expr], list[Expr]]:
        """The updates and the tests of one path."""
        self.planned, self.decided, self.drawn = plan, {}, []
        try:
            return run(), list(self.decided)
        except LookupError as error:
            if not self.indices & self.decided.keys():
                raise
            if isinstance(error, IndexError) and next(reversed(self.decided)) in self.indices:
                self.decided.popitem()
        except (AssertionError, ValueError) as error:
            # A step may reject some values of its parameters. It is then not valid for those.
            rejects = self.decided and is_certain(next(reversed(self.decided)))
            if isinstance(error, InvalidInput) or not rejects:
                raise
        return [UNDEFINED] * self.size, list(self.decided)

    def _explore(
        self, run: Callable[[], list[Expr]], plan: list[bool]
    ) -> tuple[list[Expr], dict[Expr, Expr]]:
        """The updates, and where each draw is made, over all the paths that begin with `plan`."""
        self.paths += 1
        if self.paths > MAX_PATHS:
            raise TooManyPaths(_advice(f"more than {MAX_PATHS} paths through it"))
        updates, tests = self._follow(run, plan)
        turns = list(self.decided.values())
        made: dict[Expr, Expr] = dict.fromkeys(self.drawn, ONE)
        for turn in reversed(range(len(plan), len(tests))):
            test = tests[turn]
            others, others_made = self._explore(run, [*turns[:turn], False])
            updates = [self._either(test, *pair) for pair in zip(updates, others, strict=True)]
            made = {
                draw: self._either(test, made.get(draw, ZERO), others_made.get(draw, ZERO))
                for draw in made | others_made
            }
        return updates, made

    def _either(self, test: Expr, then: Expr, otherwise: Expr) -> Expr:
        if then == otherwise:
            return then
        return self.name(Piecewise(((then, nonzero(test)), (otherwise, TRUE))))

    def _ordered(self, updates: list[Expr]) -> list[Line]:
        """The lines that the draws and the updates need, each after those that it uses."""
        lines: dict[Expr, Line] = {}
        pending = [*self._used(*self.made, *updates)][::-1]
        while pending:
            symbol = pending[-1]
            source = self.sources[symbol]
            line = (
                Assign(symbol.name, source)
                if isinstance(source, Expr)
                else Draw(symbol.name, *source[1:], nonzero(self.made[symbol]))
            )
            if missing := [used for used in self._used(*trees_of(line)) if used not in lines]:
                pending += reversed(missing)
            else:
                lines.setdefault(pending.pop(), line)
        return list(lines.values())

    def _used(self, *exprs: Expr) -> list[Symbol]:
        nodes = (node for expr in exprs for node in walk(expr))
        return [node for node in nodes if isinstance(node, Symbol) and node in self.sources]


def _inlined(lines: list[Line], updates: list[Expr]) -> tuple[dict[str, Line], tuple[Expr, ...]]:
    """Write out what is used only once. Renumber the rest, and give them by their old names."""
    trees = [*updates, *(tree for line in lines for tree in trees_of(line))]
    uses = Counter(node.name for tree in trees for node in walk(tree) if isinstance(node, Symbol))
    values: dict[str, Expr] = {}
    kept: dict[str, Line] = {}

    def plain_test(node: Expr) -> Expr:
        match node:
            case Relation("!=", left, right) if right == ZERO:
                return nonzero(left)
        return node

    def written_out(expr: Expr) -> Expr:
        return transform(substitute(expr, values), plain_test)

    for line in (map_line(line, written_out) for line in lines):
        if isinstance(line, Assign) and uses[line.name] == 1 and depth(line.value) < MAX_NESTING:
            values[line.name] = line.value
            continue
        name = f"step.{len(kept) + 1}"
        values[line.name] = Symbol(name)
        if isinstance(line, Assign):
            kept[line.name] = Assign(name, line.value)
        else:
            kept[line.name] = Draw(name, line.family, line.parameters, line.when)
    return kept, tuple(map(written_out, updates))


def _advice(what: str) -> str:
    return (
        f"the step has {what}. Write where(condition, a, b), maximum and minimum for `if`, max and "
        "min on random values, and make each round of a `while` loop a step of its own"
    )

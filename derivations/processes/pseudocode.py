"""A process as pseudo-code: from its source if that is plain enough, else from its traced step."""

from __future__ import annotations

import ast
import inspect
import operator
import textwrap
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import reduce
from itertools import chain, pairwise
from typing import Any, TypeAlias

from derivations.model.blocks import Pseudocode, Text
from derivations.processes import random_values as values
from derivations.processes.operands import Random, Run, tree_of
from derivations.processes.tracing import nonzero
from symbolic.errors import InvalidInput
from symbolic.processes.model import STEP_NUMBER, Assign, Model, state_symbol
from symbolic.tree import nodes as tree
from symbolic.tree.building import indicator, terms_of
from symbolic.tree.nodes import TRUE, ZERO, Apply, Expr, Piecewise, Symbol
from symbolic.tree.traversal import fresh_symbol, substitute, transform, walk

Lines: TypeAlias = Iterator[tuple[int, Text]]

MAX_CASES = 2
"""A line with more conditionals than this keeps them inside its formula."""
_OPERATORS: dict[type[ast.AST], Callable[..., Any]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.FloorDiv: operator.floordiv,
    ast.Mod: operator.mod,
    ast.Pow: operator.pow,
    ast.USub: operator.neg,
    ast.UAdd: operator.pos,
    ast.BitAnd: operator.and_,
    ast.BitOr: operator.or_,
    ast.Invert: operator.invert,
    ast.Eq: operator.eq,
    ast.NotEq: operator.ne,
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
    ast.Is: operator.is_,
    ast.IsNot: operator.is_not,
}


class _TooRich(Exception):
    """The source uses Python that has no plain reading as pseudo-code."""


class _Display(Run):
    """Leaves operations and draws where they are written."""

    def value(self, tree: Expr, operands: tuple[Any, ...] = ()) -> Any:
        return Random(tree)

    def is_flag(self, tree: Expr) -> bool:
        return True

    def logic(self, connective: Any, *operands: Any) -> Any:
        if any(type(operand) is int for operand in operands):
            raise _TooRich
        return super().logic(connective, *operands)

    def draw(self, family: str, parameters: tuple[Expr, ...]) -> Any:
        return Random(Apply(family, parameters))


@dataclass(frozen=True)
class _Terms:
    name: str

    def __getitem__(self, index: object) -> Random:
        return Random(tree.Indexed(self.name, (tree_of(index),)))


@dataclass
class _Source:
    names: dict[str, Any]
    state: str
    variables: Sequence[str]

    def block(self, statements: list[ast.stmt], level: int) -> Lines:
        for statement in statements:
            match statement:
                case ast.Pass() | ast.Expr(ast.Constant()):
                    pass
                case ast.Return(None):
                    yield level, ("go on to the next step",)
                case ast.If(test, then, otherwise):
                    if isinstance(tested := self.value(test), Random):
                        blocks = (list(self.block(part, level + 1)) for part in (then, otherwise))
                        yield from _branches(level, _each_draw_once(tested.tree), *blocks)
                    else:
                        yield from self.block(then if tested else otherwise, level)
                case ast.AugAssign(target, op, change):
                    yield from self._assign(level, target, ast.BinOp(target, op, change))
                case ast.Assign([ast.Tuple(targets)], ast.Tuple(sources)):
                    written = set(map(ast.unparse, targets))
                    if any(ast.unparse(n) in written for s in sources[1:] for n in ast.walk(s)):
                        raise _TooRich
                    for one, source in zip(targets, sources, strict=True):
                        yield from self._assign(level, one, source)
                case ast.Assign([single], source):
                    yield from self._assign(level, single, source)
                case _:
                    raise _TooRich

    def _assign(self, level: int, target: ast.expr, source: ast.expr) -> Lines:
        value = _each_draw_once(tree_of(self.value(source)))
        if isinstance(target, ast.Name):
            if target.id in self.variables:
                raise _TooRich
            self.names[target.id] = _own(target.id)
        return _assignment(level, tree_of(self.value(target)), value)

    def value(self, node: ast.expr) -> Any:
        match node:
            case ast.Constant(constant):
                return constant
            case ast.Name(name) if name in self.names:
                return self.names[name]
            case ast.Attribute(ast.Name(owner), name) if owner == self.state:
                return _own(name) if name in self.variables else _Terms(name)
            case ast.Attribute(whole, name):
                return getattr(self.value(whole), name)
            case ast.List(items) | ast.Tuple(items):
                return list(map(self.value, items))
            case ast.Subscript(whole, index):
                listed, place = self.value(whole), self.value(index)
                return (values.Vector(listed) if isinstance(listed, list | tuple) else listed)[
                    place
                ]
            case ast.UnaryOp(ast.Not(), operand):
                return ~inner if isinstance(inner := self.value(operand), Random) else not inner
            case ast.UnaryOp(op, operand):
                return _OPERATORS[type(op)](self.value(operand))
            case ast.BinOp(left, op, right):
                return _OPERATORS[type(op)](self.value(left), self.value(right))
            case ast.Compare(left, ops, others):
                links = zip(ops, pairwise(map(self.value, [left, *others])), strict=True)
                return reduce(_both, [_OPERATORS[type(op)](*pair) for op, pair in links])
            case ast.BoolOp(op, operands) if not any(isinstance(o, ast.Constant) for o in operands):
                return reduce(
                    _both if isinstance(op, ast.And) else _either, map(self.value, operands)
                )
            case ast.IfExp(test, then, otherwise):
                if isinstance(tested := self.value(test), Random):
                    return values.where(tested, self.value(then), self.value(otherwise))
                return self.value(then if tested else otherwise)
            case ast.Call(callee, arguments, keywords):
                function = self.value(callee)
                named = {str(keyword.arg): self.value(keyword.value) for keyword in keywords}
                return _STAND_INS.get(function, function)(*map(self.value, arguments), **named)
        raise _TooRich


def _own(name: str) -> Random:
    """Marked, so that it is not taken for a parameter of the same name."""
    return Random(state_symbol(name))


def _each_draw_once(expr: Expr) -> Expr:
    """A draw written twice would read as two."""
    draws = [id(node) for node in walk(expr) if isinstance(node, Apply)]
    if len(set(draws)) < len(draws):
        raise _TooRich
    return expr


def _both(first: Any, second: Any) -> Any:
    if not isinstance(first, Random):
        return first and second
    return first if second is True else first & second


def _either(first: Any, second: Any) -> Any:
    if not isinstance(first, Random):
        return first or second
    return first if second is False else first | second


_STAND_INS: dict[object, Callable[..., Any]] = {
    min: values.minimum,
    max: values.maximum,
    values.clip: lambda *arguments: Random(Apply("clip", tuple(map(tree_of, arguments)))),
}


def _plain(node: Expr) -> Expr:
    """As written: a + b + c is one sum, and `if asked` tests no `!= 0`."""
    match node:
        case Symbol(name):
            return Symbol(name.rpartition(".")[2])
        case tree.Add(terms):
            parts = map(terms_of, terms)
            return tree.Add(tuple(chain.from_iterable(parts)))
        case tree.Logic(connective, operands):
            return tree.Logic(connective, tuple(map(_bare, operands)))
        case tree.Mul((tree.Mul(first), *rest)):
            return tree.Mul((*first, *rest))
        case tree.Relation("!=", Apply() as draw, right) if right == ZERO:
            return tree.Relation("==", draw, tree.ONE) if draw.function == "Bernoulli" else node
    return node


def _bare(test: Expr) -> Expr:
    match test:
        case tree.Relation("!=", Symbol() as flag, right) if right == ZERO:
            return flag
    return test


def _branches(
    level: int, test: Expr, then: list[tuple[int, Text]], otherwise: list[tuple[int, Text]]
) -> Lines:
    match test:
        case Piecewise(((_, condition), _)) if test == indicator(condition):
            test = condition
        case Apply():
            test = nonzero(test)
    yield level, ("if ", _bare(test), " then")
    yield from then or [(level + 1, ("do nothing",))]
    outer = [text[0] for depth, text in otherwise if depth == level + 1]
    if outer[:1] == ["if "] and all(word in ("else if ", "else") for word in outer[1:]):
        yield level, ("else if ", *otherwise[0][1][1:])
        yield from ((depth - 1, text) for depth, text in otherwise[1:])
    elif otherwise:
        yield from [(level, ("else",)), *otherwise]


def _with(expr: Expr, old: Expr, new: Expr) -> Expr:
    def swapped(node: Expr) -> Expr:
        return new if node == old else node

    return transform(expr, swapped)


def _assignment(level: int, target: Expr, value: Expr) -> Lines:
    cases = [node for node in walk(value) if isinstance(node, Piecewise)]
    if (
        0 < len(cases) <= MAX_CASES
        and (case := cases[0]).branches[-1][1] == TRUE
        and cases.count(case) == 1
    ):
        (first, test), *others = case.branches
        ways = first, Piecewise(tuple(others)) if len(others) > 1 else others[0][0]
        chosen = [_with(value, case, way) for way in ways]
        yield from _branches(
            level, test, *(list(_assignment(level + 1, target, v)) for v in chosen)
        )
    elif isinstance(value, Apply) and value.function != "clip":
        yield level, ("draw ", target, " from ", value)
    else:
        yield level, (target, " ← ", value)


def _from_source(
    model: Model, function: Callable[..., object], names: Mapping[str, Any] | None
) -> tuple[Symbol | None, list[tuple[int, Text]]]:
    (definition,) = ast.parse(textwrap.dedent(inspect.getsource(function))).body
    if names is None or not isinstance(definition, ast.FunctionDef):
        raise _TooRich
    arguments = inspect.signature(function).parameters.values()
    state, *clock = (argument.name for argument in arguments if argument.default is argument.empty)
    scope = dict(names)
    scope |= {name: _own(name) for name in clock}
    with _Display().active():
        lines = list(_Source(scope, state, model.variables).block(definition.body, 1))
    return Symbol(clock[0]) if clock else None, lines


def _from_model(model: Model, clock: Symbol) -> Lines:
    stem = fresh_symbol(
        "v", [name.partition("_")[0] for name in (*model.variables, *model.parameters)]
    )
    names: dict[str, Expr] = {state_symbol(v).name: Symbol(v) for v in model.variables}
    names |= {line.name: Symbol(f"{stem}_{i}") for i, line in enumerate(model.lines, 1)}
    names[STEP_NUMBER.name] = clock
    for line in model.lines:
        if isinstance(line, Assign):
            yield 1, (names[line.name], " ← ", substitute(line.value, names))
        else:
            law = substitute(Apply(line.family, line.parameters), names)
            when = () if line.when == TRUE else ("if ", substitute(line.when, names), " then ")
            yield 1, (*when, "draw ", names[line.name], " from ", law)
    if several := len(model.variables) > 1:
        yield 1, ("all at once:",)
    for variable, update in zip(model.variables, model.updates, strict=True):
        yield 1 + several, (Symbol(variable), " ← ", substitute(update, names))


def pseudocode_of(
    model: Model,
    function: Callable[..., object],
    names: Mapping[str, Any] | None,
    changes: Sequence[Mapping[str, Expr]],
) -> Pseudocode:
    """`names` are those that the function could see, or None if its source cannot be read with
    random values for its numbers. `changes` were made to its parameters."""
    try:
        clock, step = _from_source(model, function, names)
    except (_TooRich, InvalidInput, OSError, SyntaxError, TypeError, KeyError):
        clock = fresh_symbol("k", [*model.variables, *model.parameters])
        step, changes = list(_from_model(model, clock)), ()

    def finished(part: str | Expr) -> str | Expr:
        return (
            part if isinstance(part, str) else transform(reduce(substitute, changes, part), _plain)
        )

    start = zip(model.variables, model.start, strict=True)
    header = ("for ", clock, " = 1, 2, ... do") if clock else ("at each step",)
    lines = [(0, (Symbol(variable), " ← ", value)) for variable, value in start]
    return Pseudocode((*lines, (0, header), *((d, tuple(map(finished, t))) for d, t in step)))

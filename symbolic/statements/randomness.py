"""Which names in a claim stand for random variables, and what their distributions mean."""

from collections.abc import Iterator

from symbolic.functions.distributions import FAMILIES
from symbolic.statements.assumptions import Assumptions
from symbolic.statements.templates import instance
from symbolic.tree import nodes as tree
from symbolic.tree.nodes import Expr, Indexed, Statistic, Symbol
from symbolic.tree.traversal import children, walk


def validity(law: tree.Distributed) -> Expr:
    """What declaring the distribution takes for granted about its parameters."""
    return instance(FAMILIES[law.family].validity, *law.parameters)


def random_names(
    statement: Expr, assumptions: Assumptions, *, doubtful: bool = True
) -> frozenset[str]:
    """The symbols and sequences that are random.

    They are those in `random(...)`, in `independent(...)` or left of a `~`, and those defined by
    an equation in them. Unless `random(...)` lists them all, so is each name with a capital
    letter inside E, Var, Cov or Pr, if it is no parameter of a distribution or bound of a sum.
    The `doubtful` ones would make an expectation or an equation trivial if they were constant.
    """
    nodes = [node for part in (statement, *assumptions.facts) for node in walk(part)]
    names, fixed, capitals, alone = set[str](), set[str](), set[str](), set[str]()
    for node in nodes:
        match node:
            case tree.Property("random" | "independent", arguments):
                names.update(*map(_names, arguments))
            case tree.Distributed(variable, _, parameters):
                names |= _names(variable)
                fixed.update(*map(_names, parameters))
            case tree.Sum() | tree.Product():
                fixed |= _names(node.lower) | _names(node.upper) | {node.variable.name}
            case Statistic():
                inside = [_names(part) for part in children(node)]
                capitals.update(name for part in inside for name in part if name[0].isupper())
                alone.update(*(part for part in inside if len(part) == 1))
    is_listed = any(isinstance(node, tree.Property) and node.name == "random" for node in nodes)
    doubtful = doubtful and not is_listed
    if not is_listed:
        names |= capitals - fixed
    if doubtful:
        assumed = (n for f in assumptions.facts for n in walk(f) if isinstance(n, Statistic))
        averaged = {name for node in assumed for part in children(node) for name in _names(part)}
        names |= alone - fixed - (_names(statement) - averaged)
    equations = [
        f for f in assumptions.facts if isinstance(f, tree.Relation) and f.operator == "=="
    ]
    for _ in equations:
        for equation in equations:
            for side, other in [(equation.left, equation.right), (equation.right, equation.left)]:
                if isinstance(side, Symbol | Indexed) and _names(other) & names:
                    names |= _names(side)
    for equation in equations * len(equations) if doubtful else ():
        if len(_names(equation) & names) == 1 and not any(
            isinstance(node, tree.Binder) for node in walk(equation)
        ):
            names |= _names(equation) - fixed
    return frozenset(names)


def variables(expr: Expr) -> Iterator[Symbol | Indexed]:
    """The symbols and terms on which the value depends; for E(X | Y) that is Y alone."""
    match expr:
        case Symbol() | Indexed():
            yield expr
        case Statistic(given=given):
            if given is not None and not isinstance(given, tree.Condition):
                yield from variables(given)
        case tree.Binder(body, variable):
            yield from (found for found in variables(body) if found != variable)
            yield from (found for part in children(expr)[1:] for found in variables(part))
        case _:
            yield from (found for part in children(expr) for found in variables(part))


def name_of(variable: Symbol | Indexed) -> str:
    return variable.name if isinstance(variable, Symbol) else variable.base


def _names(expr: Expr) -> set[str]:
    return set(map(name_of, variables(expr)))

"""Which names in a claim stand for random variables, and what their distributions mean."""

from collections.abc import Iterator
from dataclasses import dataclass

from symbolic.algebra.definitions import instance
from symbolic.assumptions import Assumptions
from symbolic.notation import tree
from symbolic.notation.traversal import children, walk
from symbolic.notation.tree import Expr, Indexed, Statistic, Symbol


@dataclass(frozen=True, slots=True)
class Family:
    """Formulas in the parameters u and v, and the value w."""

    validity: str
    lower: str
    upper: str
    density: str
    discrete: bool = False


FAMILIES = {
    "Bernoulli": Family("0 <= u <= 1", "0", "1", "w*u + (1 - w)*(1 - u)", discrete=True),
    "Binomial": Family(
        "integer(u) and u >= 0 and 0 <= v <= 1",
        "0",
        "u",
        "binomial(u, w)*v^w*(1 - v)^(u - w)",
        discrete=True,
    ),
    "Geometric": Family("0 < u <= 1", "1", "oo", "u*(1 - u)^(w - 1)", discrete=True),
    "Poisson": Family("u >= 0", "0", "oo", "exp(-u)*u^w/factorial(w)", discrete=True),
    "Uniform": Family("u < v", "u", "v", "1/(v - u)"),
    "Normal": Family("v > 0", "-oo", "oo", "exp(-(w - u)^2/(2*v^2))/(v*sqrt(2*pi))"),
    "Exponential": Family("u > 0", "0", "oo", "u*exp(-u*w)"),
    "Gamma": Family("u > 0 and v > 0", "0", "oo", "w^(u - 1)*exp(-w/v)/(gamma(u)*v^u)"),
    "Beta": Family("u > 0 and v > 0", "0", "1", "w^(u - 1)*(1 - w)^(v - 1)/beta(u, v)"),
}


def validity(law: tree.Distributed) -> Expr:
    """What declaring the distribution takes for granted about its parameters."""
    return instance(FAMILIES[law.family].validity, *law.parameters)


def random_names(statement: Expr, assumptions: Assumptions) -> frozenset[str]:
    """The symbols and sequences that are random.

    They are those in `random(...)`, in `independent(...)` or left of a `~`, and those defined by
    an equation in them. Unless `random(...)` lists them all, so is each name with a capital
    letter inside E, Var, Cov or Pr, if it is no parameter of a distribution or bound of a sum.
    """
    nodes = [node for part in (statement, *assumptions.facts) for node in walk(part)]
    names, fixed, capitals = set[str](), set[str](), set[str]()
    for node in nodes:
        match node:
            case tree.Property("random" | "independent", arguments):
                names.update(*map(_names, arguments))
            case tree.Distributed(variable, _, parameters):
                names |= _names(variable)
                fixed.update(*map(_names, parameters))
            case tree.Sum() | tree.Product():
                fixed |= _names(node.lower) | _names(node.upper)
            case Statistic():
                inside = (name for part in children(node) for name in _names(part))
                capitals.update(name for name in inside if name[0].isupper())
    if not any(isinstance(node, tree.Property) and node.name == "random" for node in nodes):
        names |= capitals - fixed
    equations = [
        f for f in assumptions.facts if isinstance(f, tree.Relation) and f.operator == "=="
    ]
    for _ in equations:
        for equation in equations:
            for side, other in [(equation.left, equation.right), (equation.right, equation.left)]:
                if isinstance(side, Symbol | Indexed) and _names(other) & names:
                    names |= _names(side)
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

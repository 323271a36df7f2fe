"""Notation on which authors disagree. A verdict stands only if it is the same each way."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import combinations

from symbolic.statements.assumptions import Assumptions
from symbolic.tree import nodes as tree
from symbolic.tree.nodes import ONE, Expr, all_of
from symbolic.tree.traversal import transform, walk

_OTHERWISE = {
    "naturals": "the natural numbers start at 1",
    "Gamma": "Gamma takes a rate, not a scale",
    "Exponential": "Exponential takes a mean, not a rate",
    "Geometric": "Geometric counts the failures, from 0",
    "NegativeBinomial": "NegativeBinomial counts the trials, not the failures",
    "failure": "NegativeBinomial takes the chance of a failure",
    "variance": "the spread is a variance, not a standard deviation",
    "deviation": "the spread is a standard deviation, not a variance",
}


def other_conventions(
    claim: Expr, assumptions: Assumptions
) -> Iterator[tuple[str, Expr, Assumptions]]:
    """Each other way to take them, in words and written out. An author keeps to a convention."""
    everything = walk(all_of(claim, *assumptions.facts))
    used = sorted({name for node in everything for name in _conventions(node)})
    for size in range(1, len(used) + 1):
        for changed in combinations(used, size):
            parts = (claim, *assumptions.facts)
            other, *facts = (transform(part, partial(_otherwise, changed)) for part in parts)
            words = " and ".join(_OTHERWISE[name] for name in changed)
            yield words, other, Assumptions(integers=assumptions.integers).given(*facts)


def as_read(assumptions: Assumptions) -> Assumptions:
    """With each convention settled in the usual way."""

    def settled(node: Expr) -> Expr:
        is_open = isinstance(node, tree.Relation | tree.Distributed) and node.convention
        return replace(node, convention="") if is_open else node  # type: ignore[call-arg]

    return replace(assumptions, facts=tuple(transform(f, settled) for f in assumptions.facts))


def _conventions(node: Expr) -> list[str]:
    name = getattr(node, "convention", "")
    return [name, "failure"] if name == "NegativeBinomial" else name.split()


def _otherwise(changed: tuple[str, ...], node: Expr) -> Expr:
    own = [name for name in _conventions(node) if name in changed]
    if not own or not isinstance(node, tree.Relation | tree.Distributed):
        return node
    if isinstance(node, tree.Relation):
        return replace(node, right=ONE)
    *others, last = node.parameters
    if "failure" in own:
        node = replace(node, parameters=(*others, ONE - last))
    match own[0]:
        case "failure":
            return node
        case "Geometric":
            return _shifted(node, -ONE)
        case "NegativeBinomial":
            return _shifted(node, others[0])
        case "variance":
            last = tree.Call("sqrt", (last,))
        case "deviation":
            last = last**2
        case _:
            last = ONE / last
    return replace(node, parameters=(*others, last))


def _shifted(law: tree.Distributed, by: Expr) -> Expr:
    x = law.variable
    if isinstance(x, tree.Symbol):
        count: Expr = tree.Symbol(f"Count{x.name}")
    elif isinstance(x, tree.Indexed):
        count = replace(x, base=f"Count{x.base}")
    else:
        return replace(law, variable=x - by)
    return all_of(replace(law, variable=count), tree.Relation("==", x, count + by))

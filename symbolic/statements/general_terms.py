"""Which assumptions speak of every term of a sequence, as x_i > 0 does beside Sum(x_i, ...)."""

from dataclasses import dataclass, replace

from symbolic.statements.assumptions import Assumptions
from symbolic.tree import nodes as tree
from symbolic.tree.nodes import Expr
from symbolic.tree.traversal import (
    children,
    free_symbols,
    fresh_symbol,
    substitute,
    transform,
    walk,
)

_USUAL_INDICES = frozenset("ijk")


@dataclass(frozen=True, slots=True)
class GeneralFact:
    """`fact` holds for all whole values of `indices` that meet the `guards`."""

    fact: Expr
    indices: tuple[str, ...]
    guards: tuple[Expr, ...]


def general_facts(statement: Expr, assumptions: Assumptions) -> tuple[GeneralFact, ...]:
    """An index is general if it is not free in the statement, and some sum or product counts by it.

    In a fact about random terms, i, j and k need no such sum. What else is assumed of a general
    index, such as i >= 2 or i != j, limits the terms that are meant.
    """
    about_terms = {fact: found for fact in assumptions.facts if (found := index_names(fact))}
    if not about_terms:
        return ()
    nodes = (node for part in (statement, *assumptions.facts) for node in walk(part))
    counters = {node.variable.name for node in nodes if isinstance(node, tree.Sum | tree.Product)}
    others = [fact for fact in assumptions.facts if fact not in about_terms]

    free, chance = free_symbols(statement), tree.Statistic | tree.Distributed | tree.Property
    general = {}
    for fact, names in about_terms.items():
        is_equation = isinstance(fact, tree.Relation) and fact.operator == "=="
        stated = children(fact) if is_equation else [fact]
        usual = _USUAL_INDICES if any(isinstance(n, chance) for n in stated) else frozenset()
        general[fact] = names & (counters | usual) - free
    every = frozenset().union(*general.values())
    limited = [(other, free_symbols(other) & every) for other in others]
    return tuple(
        GeneralFact(fact, (*sorted(indices),), (*(g for g, on in limited if on and on <= indices),))
        for fact, indices in general.items()
        if indices
    )


def with_counters_apart(statement: Expr, assumptions: Assumptions) -> tuple[Expr, Assumptions]:
    """The same claim, in which no sum or product counts by a name that is free in the statement.

    Without this, a case such as x_i > 0 that arises in a proof could pass for a general fact.
    """
    free = free_symbols(statement)

    def renamed(node: Expr) -> Expr:
        if not isinstance(node, tree.Sum | tree.Product) or node.variable.name not in free:
            return node
        index = fresh_symbol(f"{node.variable.name}'", free | free_symbols(node.body))
        return replace(
            node, body=substitute(node.body, {node.variable.name: index}), variable=index
        )

    facts = tuple(transform(fact, renamed) for fact in assumptions.facts)
    return transform(statement, renamed), replace(assumptions, facts=facts)


def index_names(fact: Expr) -> frozenset[str]:
    terms = [node for node in walk(fact) if isinstance(node, tree.Indexed)]
    used = frozenset().union(*(free_symbols(index) for term in terms for index in term.indices))
    return used & free_symbols(fact) if used else used

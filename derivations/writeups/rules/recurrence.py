"""A term that its recurrence does not give, from the terms that were stated before it.

Wrong: $a_n = 2a_{n-1} + 1$ and $a_0 = 1$, so $a_1 = 3$, $a_2 = 8$.  Right: $a_2 = 7$.
"""

from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction

from derivations.writeups.judging.costs import explained
from derivations.writeups.judging.link_case import Case, Ruling, Suspicion, Version
from derivations.writeups.model.rewrites import Rewrite
from derivations.writeups.rules import figure
from derivations.writeups.rules.holding import if_it_holds
from derivations.writeups.shapes import unknowns
from symbolic.tree import nodes as tree
from symbolic.tree.building import terms_of
from symbolic.tree.nodes import Expr, Relation, as_expr, as_fraction
from symbolic.tree.traversal import transform


def holding(case: Case) -> Ruling | None:
    version = _worked_out(case, case.written)
    return if_it_holds(case, version) if version else None


def suspicions(case: Case) -> Iterator[Suspicion]:
    """Only once the term before has obeyed it, as the first few may be starting values."""
    if (version := _worked_out(case, case.written)) is None:
        return
    values = (x for x in version.rewrites[1:] if unknowns(x.head) == unknowns(case.written.left))
    last = max(values, key=lambda rewrite: rewrite.source.row or 0, default=None)
    before = last and _worked_out(case, last.equation)
    if before and (ruling := if_it_holds(case, before)) and ruling.holds:
        innocent = explained("a starting value", "said to follow", "nothing is left free")
        yield from figure.suspicions(case, version, (innocent,))


def _worked_out(case: Case, stated: Relation) -> Version | None:
    term = stated.left
    if not isinstance(term, tree.Indexed) or len(unknowns(stated)) > 1 or unknowns(stated.right):
        return None
    rules = (x for x in case.rewrites_for(unknowns(term)) if x.is_recursive and x.parameters)
    rule = next((x for x in rules if not x.is_converse), None)
    if rule is None or (step := next(rule.steps_in(stated), None)) is None:
        return None
    start = replace(case.usual, written=stated)
    start = start.using(replace(step, value=transform(step.value, _counted)))

    def is_value(rewrite: Rewrite) -> bool:
        return rewrite.head != term and not rewrite.brings and not rewrite.parameters

    return next((x for x in case.expanded(start, is_value) if not unknowns(x.rewritten)), None)


def _counted(node: Expr) -> Expr:
    """With 3 for 4 - 1."""
    parts = [as_fraction(x) for x in terms_of(node)] if isinstance(node, tree.Add) else [None]
    known = [x for x in parts if x is not None and x.denominator == 1]
    return as_expr(sum(known, Fraction())) if len(known) == len(parts) else node

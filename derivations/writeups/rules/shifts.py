r"""A series of arbitrary coefficients whose index is shifted wrongly.

Wrong: $\sum_1^\infty n a_n x^{n-1} = \sum_0^\infty (n+1) a_n x^n$.  Right: with $a_{n+1}$.
"""

from collections.abc import Iterator
from dataclasses import replace

from derivations.model.report import Finding, Verdict
from derivations.writeups.judging.costs import explained
from derivations.writeups.judging.link_case import Case, Ruling, Suspicion, Version
from derivations.writeups.shapes import (
    has,
    nodes_of,
    plain_parts,
)
from numeric.certified.interpreter import infinite_sign
from symbolic.tree import nodes as tree
from symbolic.tree.building import terms_of
from symbolic.tree.latex_nodes import Operation
from symbolic.tree.nodes import ZERO, Expr, Relation, as_expr
from symbolic.tree.traversal import children, transform

_DEGREE = 8


def holding(case: Case) -> Ruling | None:
    for least, found in (
        (-_DEGREE, Finding(Verdict.TESTED, "holds for a sequence that ends")),
        (1, Finding(Verdict.UNDECIDED, "holds if the coefficients up to number 0 are 0")),
    ):
        for version in filter(case.holding, _as_polynomials(case, least)):
            return Ruling(version.finding(found, "step"), is_idle=True)
    return None


def suspicions(case: Case) -> Iterator[Suspicion]:
    innocent = explained("the coefficients may obey a law", "a law of arbitrary things")
    # Those up to number 0 are often known to vanish.
    why = f"the sides differ if only coefficients 1 to {_DEGREE} are not 0"
    return (Suspicion("expansion", x, why, (innocent,)) for x in _as_polynomials(case, 1))


def _as_polynomials(case: Case, least: int) -> Iterator[Version]:
    """Series on both sides, whose arbitrary coefficients may as well stop after a few."""
    sums = [[*nodes_of(side, tree.Sum)] for side in children(case.written)]
    if case.written.operator != "==" or not all(sums) or has(case.written, tree.Apply, Operation):
        return
    bases = {_coefficient(total) for side in sums for total in side}

    def short(node: Expr) -> Expr:
        if isinstance(node, tree.Indexed) and node.base in bases:
            is_kept = tree.all_of(node.indices[0] >= least, node.indices[0] <= _DEGREE)
            return tree.Piecewise(((node, is_kept), (ZERO, tree.Truth(True))))
        return replace(node, upper=as_expr(2 * _DEGREE)) if isinstance(node, tree.Sum) else node

    def cut(link: Relation) -> Relation:
        return Relation("==", *(transform(side, short) for side in children(link)))

    fixed = (tree.as_fraction(x.indices[0]) or 0 for x in nodes_of(case.written, tree.Indexed))
    if None not in bases and max(fixed) <= _DEGREE:
        yield replace(case.usual, frame=cut)


def _coefficient(total: tree.Sum) -> str | None:
    """The sequence of which each term is a multiple, if its index keeps up with the term's."""
    terms = [x for x in plain_parts(total.body) if isinstance(x, tree.Indexed)]
    is_series = infinite_sign(total.upper) > 0 and tree.as_fraction(total.lower) in range(4)
    if not is_series or len(terms) != 1 or terms[0] not in children(total.body):
        return None
    first, *shift = terms_of(terms[0].indices[0])
    is_near = len(shift) < 2 and all(tree.as_fraction(x) in range(-3, 4) for x in shift)
    is_factor = isinstance(total.body, tree.Mul) and len(terms[0].indices) == 1
    return terms[0].base if is_factor and first == total.variable and is_near else None

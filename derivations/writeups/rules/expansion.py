r"""A wrong term of a series, a stencil, or anything written with dots, O(.) or an approximation.

Wrong: $\cos t = 1 - t^2/2 + t^4/4 - \dots$  Right: $\cos t = 1 - t^2/2 + t^4/24 - \dots$
"""

from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction
from functools import partial
from itertools import pairwise
from typing import NamedTuple

from derivations.model.report import Finding, Verdict
from derivations.writeups.judging.costs import explained
from derivations.writeups.judging.link_case import Case, Ruling, Suspicion, Version
from derivations.writeups.judging.meanings import USUALLY_WHOLE, spelled_out
from derivations.writeups.model.rewrites import Rewrite
from derivations.writeups.shapes import (
    has,
    has_dots,
    is_analytic,
    nodes_of,
    unknowns,
    whole_numbers,
)
from numeric.certified.interpreter import infinite_sign
from symbolic.statements.sorts import Unknown
from symbolic.tree import nodes as tree
from symbolic.tree.building import call, terms_of
from symbolic.tree.latex_nodes import DOTS, Operation, Primed
from symbolic.tree.nodes import ZERO, Expr, Relation, Symbol, as_expr
from symbolic.tree.sort_nodes import Order
from symbolic.tree.traversal import children, free_symbols, substitute, transform

_SMALL, _SMALLER = as_expr(Fraction(1, 2**14)), as_expr(Fraction(1, 2**22))
_LARGE, _LARGER = as_expr(2) ** 64, as_expr(2) ** 1024
_NOISE = Fraction(1, 10**6)
_MOST_APPROACHES = 6


class Approach(NamedTuple):
    """A letter that tends to a point, or else to infinity."""

    letter: Symbol
    point: Expr | None

    def ratio_holds(self, ratio: Expr, growth: Fraction) -> Relation:
        """That the ratio grows by at most this much, as the letter gets much closer."""
        steps = (
            (_LARGE, _LARGER)
            if self.point is None
            else (self.point + _SMALL, self.point + _SMALLER)
        )
        near, nearer = (call("Abs", substitute(ratio, {self.letter.name: at})) for at in steps)
        bound = growth * near + (_NOISE if growth < 1 or self.point is not None else 0)
        return Relation("==", call("Max", nearer, bound), bound)


def _is_tail(term: Expr) -> bool:
    term = term.operand if isinstance(term, tree.Neg) else term
    return isinstance(term, Order) or (isinstance(term, Operation) and term.name == "dots")


def _step_of(link: Relation) -> Symbol | None:
    """The width of a cell, if derivatives are set against differences."""
    steps = [
        name for name in sorted(free_symbols(link)) if name.startswith("Delta_") or name == "h"
    ]
    is_stencil = has(link, tree.Derivative, Primed) and len(steps) == 1 and not is_analytic(link)
    return Symbol(steps[0]) if is_stencil else None


def has_tail(link: Relation) -> bool:
    return any(_is_tail(terms_of(side)[-1]) for side in children(link))


def applies(case: Case) -> bool:
    written = case.written
    if written.operator not in ("==", "~=") or not unknowns(written):
        return False
    is_formula = written.operator == "~=" and all(map(free_symbols, children(written)))
    is_stencil = (
        _step_of(written) is not None
        and isinstance(_without_bar(written.left), tree.Derivative)
        and has(written.right, tree.Indexed)
        and not has(written.right, tree.Derivative)
    )
    is_listed = has(written, Operation) and _shown(written) is not None
    return has_tail(written) or is_formula or is_stencil or is_listed


def _without_bar(node: Expr) -> Expr:
    """A derivative at the grid point i is one at x."""
    is_at = isinstance(node, Operation) and node.name in ("evaluated", "subscript")
    return children(node)[0] if is_at and isinstance(children(node)[1], Symbol) else node


def _on_a_grid(case: Case, link: Relation) -> Relation:
    """With x_(i+1) as x + h, and u_(i+1) as u(x + h) if the derivatives are those of u."""
    link = Relation(link.operator, *(transform(side, _without_bar) for side in children(link)))
    slopes, step = list(nodes_of(link, tree.Derivative)), _step_of(link)
    terms = [free_symbols(term) for term in nodes_of(link, tree.Indexed)]
    if step is None or not slopes or not terms:
        return spelled_out(link, case.habits)
    x = Symbol(step.name[6:]) if step.name[6:] else slopes[0].variable
    functions = {u.name for s in slopes for u in unknowns(s.body) if u.name != s.variable.name}
    centre = dict.fromkeys(frozenset.intersection(*terms), ZERO)

    def placed(node: Expr) -> Expr:
        if isinstance(node, tree.Indexed) and len(node.indices) == 1:
            at = x + substitute(node.indices[0], centre) * step
            if node.base == x.name or node.base in functions:
                return at if node.base == x.name else tree.Apply(node.base, (at,))
        is_function = isinstance(node, Symbol) and node.name in functions - {x.name}
        return tree.Apply(str(node), (x,)) if is_function else node

    sides = (transform(side, placed) for side in children(link))
    return spelled_out(Relation(link.operator, *sides), case.habits)


def _ratio(case: Case, link: Relation) -> tuple[Expr, str]:
    """What is left over, as a share of the order or of the last term; and that order's kind."""
    is_cut = link.operator == "~=" and _is_tail(terms_of(link.left)[-1])
    link = _on_a_grid(case, link)
    left, right = ([t for t in terms_of(side) if not _is_dots(t)] for side in children(link))
    orders = [o for side in children(link)[::-1] for o in nodes_of(side, Order)]
    if not left and len(orders) > 1:
        left = [order.operand for order in orders[1:]]
    gap = tree.Add((ZERO, *left, *(-term for term in right)))
    if orders:
        return gap / orders[0].operand, orders[0].kind
    is_stencil = len(left) == len(right) == 1 and has(link, tree.Derivative)
    series = left if len(left) > len(right) and not is_cut else right
    return (gap if is_stencil or not series else gap / series[-1]), "o"


def _is_dots(term: Expr) -> bool:
    return _is_tail(term) or any(x.function == "dots of" for x in nodes_of(term, tree.Apply))


def _framed(case: Case, approach: Approach, link: Relation) -> Relation:
    ratio, kind = _ratio(case, link)
    measure = {"Omega": 1 / ratio, "Theta": ratio + 1 / ratio}.get(kind, ratio)
    return approach.ratio_holds(measure, Fraction(1, 8) if kind == "o" else Fraction(13, 10))


def _denied(case: Case, approach: Approach, link: Relation) -> Relation:
    """A limit that would be 0 if the link held."""
    (ratio, kind), x = _ratio(case, link), Symbol("#x")
    ratio = substitute(
        ratio, {approach.letter.name: 1 / x if approach.point is None else approach.point + x}
    )
    return Relation(
        "==", tree.Limit(call("atan", ratio if kind == "o" else ratio * x), x, ZERO, "+"), ZERO
    )


def _approaches(case: Case) -> Iterator[Approach]:
    """Those under which each term is smaller than the one before."""
    written = case.written
    side = max(children(written)[::-1], key=lambda x: (_is_tail(terms_of(x)[-1]), len(terms_of(x))))
    terms = [
        t.operand if isinstance(t, Order) else t
        for t in terms_of(side)
        if isinstance(t, Order) or not _is_tail(t)
    ]
    if step := _step_of(written):
        yield Approach(step, ZERO)
        return
    counts = whole_numbers(written) | USUALLY_WHOLE
    for name in sorted(free_symbols(terms[-1]) if terms else ()):
        x = Symbol(name)
        shifts = (
            s.terms[1]
            for s in nodes_of(terms[-1], tree.Add)
            if len(s.terms) == 2 and s.terms[0] == x
        )
        for point in (
            [*(-shift for shift in shifts), ZERO, None]
            if len(terms) > 1 or name not in "nN"
            else [None]
        ):
            # Nothing is known of an arbitrary function far out, and a count is never small.
            if has(written, tree.Apply, tree.Indexed) if point is None else Unknown(name) in counts:
                continue
            found = Approach(x, point)
            falls = (found.ratio_holds(b / a, Fraction(1, 2)) for a, b in pairwise(terms[-2:]))
            if all(case.holding(replace(case.usual, written=link)) for link in falls):
                yield found


def _versions(case: Case) -> Iterator[tuple[Version, Approach]]:
    gaps = [t for side in children(case.written) for t in terms_of(side)[:-1] if _is_tail(t)]
    if (has(case.written, tree.Sum) and has(case.written, Order)) or any(
        has(t, Operation) for t in gaps
    ):
        return
    head, shown = case.written.left, unknowns(case.written.right)

    def is_wanted(rewrite: Rewrite) -> bool:
        is_head = rewrite.head == head and rewrite.brings == shown and has_tail(case.written)
        return bool(rewrite.parameters or is_head) and not has_dots(rewrite.value)

    start = [case.usual, *case.expanded(case.usual, is_wanted)][-1]
    if isinstance(start.rewritten.left, Symbol) and not unknowns(head) <= shown:
        return
    left, right = (unknowns(side) for side in children(_on_a_grid(case, start.rewritten)))
    small = {u for u in left ^ right if u.name != "dots of"}
    if len(small) <= 1 + 2 * has(case.written, tree.Derivative) and all(
        u == Unknown(u.name) for u in small
    ):
        for approach in [*_approaches(case)][:_MOST_APPROACHES]:
            yield replace(start, frame=partial(_framed, case, approach)), approach


def _shown(link: Relation) -> tuple[int, int] | None:
    """If one side is a sum and the other lists its terms, how many stand before the dots and how
    many after."""
    listed, series = sorted(children(link), key=lambda side: has(side, tree.Sum))
    sums, terms = [*nodes_of(series, tree.Sum)], terms_of(listed)
    gaps = [k for k, term in enumerate(terms) if _is_tail(term)]
    if len(sums) != 1 or len(gaps) != 1 or has(listed, tree.Sum, Order) or terms_of(series)[1:]:
        return None
    first, last = gaps[0], len(terms) - gaps[0] - 1
    is_endless = bool(infinite_sign(sums[0].upper))
    return (first, last) if first and first + last > 1 and is_endless == (not last) else None


def _term_by_term(case: Case) -> Iterator[Version]:
    if (shown := _shown(case.written)) is None:
        return
    first, last = shown

    def short(node: Expr) -> Expr:
        if isinstance(node, tree.Sum):
            ends = [node.lower + k for k in range(first)] + [node.upper - k for k in range(last)]
            return tree.Add(tuple(substitute(node.body, {node.variable.name: k}) for k in ends))
        return ZERO if node == DOTS else node

    def cut(link: Relation) -> Relation:
        sides = (transform(side, short) for side in children(link))
        return spelled_out(Relation("==", *sides), case.habits)

    yield replace(case.usual, frame=cut)


def _only_tend_to_one(case: Case, approach: Approach) -> bool:
    """Any two things that tend to 1 agree, so what counts is how they leave it."""
    left, right = children(case.written)
    if len(terms_of(right)) > 1 or has(case.written, Order, Operation, tree.Derivative, Primed):
        return False
    at = 1 / _SMALLER if approach.point is None else approach.point + _SMALLER
    gap, way = (
        call("Abs", substitute(x, {approach.letter.name: at})) for x in (left - right, right - 1)
    )
    is_narrow = Relation("==", call("Max", 4 * gap / way, tree.ONE), tree.ONE)
    return bool(case.failures(replace(case.usual, written=is_narrow)))


def holding(case: Case) -> Ruling | None:
    for version in filter(case.holding, _term_by_term(case)):
        found = Finding(Verdict.TESTED, "the terms that are shown agree")
        return Ruling(version.finding(found, "expansion"), is_idle=True)
    for version, (letter, point) in _versions(case):
        if case.holding(version) and not _only_tend_to_one(case, Approach(letter, point)):
            how = f"holds to that order as {letter} tends to {'oo' if point is None else point}"
            return Ruling(
                version.finding(Finding(Verdict.TESTED, how), "expansion"),
                version.sources,
                is_idle=True,
            )
    return None


def suspicions(case: Case) -> Iterator[Suspicion]:
    written = case.written
    for version in _term_by_term(case):
        innocent = explained("the terms may be in another order", "an approximation")
        yield Suspicion("expansion", version, "a term differs", (innocent,), may_refute=False)
    is_series = max(len(terms_of(side)) for side in children(written)) > 2
    for version, approach in [*_versions(case)][:1] if is_series or _step_of(written) else ():
        shown = (x for side in children(written) for x in terms_of(side) if not _is_tail(x))
        if not any(approach.letter.name in free_symbols(x) for x in shown):
            return  # Its other parts must be small without saying so.
        is_exact = written.operator == "==" and is_series
        innocent = explained("an approximation", "a series" if is_exact else "an approximation")
        why = f"it is not right to that order in {approach.letter}"
        framed = replace(version, said=())
        yield Suspicion(
            "expansion", framed, why, (innocent,), denied=partial(_denied, case, approach)
        )

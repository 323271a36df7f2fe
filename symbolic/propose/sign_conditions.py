"""Proposing, from the signs of its factors, the conditions under which a comparison holds."""

from dataclasses import replace
from itertools import product
from math import prod

from symbolic.algebra import forms
from symbolic.algebra.presentation import tidy
from symbolic.algebra.signs import SIGNS_OF
from symbolic.calculus.setting import Setting
from symbolic.errors import Unsupported
from symbolic.statements.domain import negation
from symbolic.tree import nodes as tree
from symbolic.tree.building import equal, mirrored, over, plus, times, unequal
from symbolic.tree.nodes import FALSE, TRUE, Expr, Neg, Relation, Symbol, all_of
from symbolic.tree.traversal import free_symbols

MAX_FACTORS = 5


def by_signs(claim: Relation, setting: Setting) -> Expr:
    """A disjunction with one alternative for each way in which the factors can give the sign."""
    sign, factors = _open_factors(claim, setting)
    if len(factors) > MAX_FACTORS:
        raise Unsupported(f"more than {MAX_FACTORS} factors have an unknown sign")
    wanted = SIGNS_OF[claim.operator]
    odd = [factor for factor, count in factors if count % 2]
    even = [unequal(f, 0) for f, count in factors if count % 2 == 0 and count > 0]
    weak = 0 in wanted
    alternatives: list[list[Relation]] = []
    if claim.operator == "!=":
        alternatives = [[unequal(f, 0) for f, count in factors if count > 0]]
    elif claim.operator != "==":
        for signs in product((1, -1), repeat=len(odd)):
            if sign * prod(signs) in wanted:
                sided = [times(s, f) for s, f in zip(signs, odd, strict=True)]
                alternatives.append([f >= 0 if weak else f > 0 for f in sided])
                alternatives[-1] += [] if weak else even
    if weak:
        covered = odd if claim.operator != "==" else []
        zeros = (equal(f, 0) for f, count in factors if count > 0 and f not in covered)
        alternatives += [[zero] for zero in zeros]
    shown = [
        all_of(*without_redundancy([readable(part, setting) for part in parts], setting))
        for parts in alternatives
        if not parts or not setting.given(*parts[:-1]).holds(negation(parts[-1]))
    ]
    if TRUE in shown or len(shown) < 2:
        return TRUE if TRUE in shown else shown[0] if shown else FALSE
    return tree.Logic("or", tuple(shown))


def readable(condition: Relation, setting: Setting) -> Relation:
    """The same condition without factors of known sign, and with its terms on their own sides."""
    sign, factors = _open_factors(condition, setting)
    gap = times(*(factor if count % 2 else factor**2 for factor, count in factors))
    operator = condition.operator if sign > 0 else mirrored(condition.operator)
    match tidy(gap, setting.assumptions):
        case tree.Call("log", (argument,)):
            return readable(Relation(operator, argument, tree.ONE), setting)
    if not isinstance(gap, tree.Add):
        return Relation(operator, tidy(gap), tree.ZERO)
    left = plus(*(term for term in gap.terms if not isinstance(term, Neg)))
    right = plus(*(term.operand for term in gap.terms if isinstance(term, Neg)))
    if _plainness(right) < _plainness(left):
        left, right, operator = right, left, mirrored(operator)
    names = free_symbols(gap)
    line = forms.coefficients(gap, min(names)) if len(names) == 1 else None
    if line and len(line) == 2 and (slope := tree.as_fraction(line[1])):
        left, right = Symbol(*names), over(-line[0], slope)
    return Relation(operator, tidy(left), tidy(right))


def without_redundancy(parts: list[Relation], setting: Setting) -> list[Relation]:
    """The same conjunction, shorter: x != 0 and x <= 0 make x < 0."""
    strict: dict[str, tree.Comparison] = {"<=": "<", ">=": ">"}
    kept = list(dict.fromkeys(parts))
    for place, part in enumerate(kept):
        sharper = replace(part, operator=strict.get(part.operator, part.operator))
        if sharper != part and len(kept) > 1 and setting.given(*kept).holds(sharper):
            kept[place] = sharper
    for part in list(kept):
        others = [other for other in kept if other is not part]
        if setting.given(*others).holds(part):
            kept = others
    return sorted(kept, key=lambda part: bool(free_symbols(part.right)))


def _open_factors(claim: Relation, setting: Setting) -> tuple[int, list[tuple[Expr, int]]]:
    """The sign of the factors of left - right whose sign is known, and the other factors."""
    number, factors = forms.factors(claim.left - claim.right, setting.assumptions)
    sign, unknown = (number > 0) - (number < 0), []
    for factor, count in factors:
        if known := setting.known_sign(factor):
            sign *= known ** abs(count)
        else:
            unknown.append((factor, count))
    return (sign, unknown) if number else (1, [(tree.ZERO, 1)])


def _plainness(side: Expr) -> tuple[bool, bool, str]:
    return not free_symbols(side), not isinstance(side, Symbol), str(side)

"""Inequalities under a constraint that is a sum of one term for each variable."""

from collections.abc import Iterator
from fractions import Fraction
from itertools import chain

from symbolic.algebra.differentiation import differentiate
from symbolic.algebra.ranges import range_of
from symbolic.methods.difference import Difference, may_assume
from symbolic.methods.inequalities.power_means import powers_in, signed_terms
from symbolic.statements.assumptions import Assumptions
from symbolic.statements.goal import Goal, Oracle, Reduction
from symbolic.tree import nodes as tree
from symbolic.tree.building import call, equal, over, plus, power, replaced, times
from symbolic.tree.nodes import ZERO, Expr, Relation, Symbol, as_expr, as_fraction
from symbolic.tree.traversal import free_symbols, substitute, walk

_PLAIN = sorted(
    {Fraction(p, q) for p in range(-12, 13) for q in range(1, 10)},
    key=lambda x: (x < 0, x.denominator),
)


def _by_variable(expr: Expr) -> tuple[dict[str, Expr], Expr] | None:
    """The terms in each variable, and the constant, if no term has two variables."""
    groups: dict[frozenset[str], list[Expr]] = {}
    for sign, term in signed_terms(expr):
        if isinstance(term, tree.Mul) and as_fraction(term.factors[0]) and len(term.factors) == 2:
            inner = [times(sign * s, term.factors[0], t) for s, t in signed_terms(term.factors[1])]
        else:
            inner = [times(sign, term)]
        for part in inner:
            groups.setdefault(free_symbols(part), []).append(part)
    constant = plus(*groups.pop(frozenset(), []))
    if len(groups) < 3 or any(len(names) > 1 for names in groups):
        return None
    return {min(names): plus(*terms) for names, terms in groups.items()}, constant


def _constraints(goal: Goal) -> Iterator[tuple[Relation, Expr]]:
    """Each fact, and a value that it says is zero or not negative."""
    for fact in goal.assumptions.facts:
        if isinstance(fact, Relation) and fact.operator in ("==", "<=", ">=", "<", ">"):
            gap = fact.right - fact.left if "<" in fact.operator else fact.left - fact.right
            yield fact, gap


def by_tangent_lines(difference: Difference, oracle: Oracle) -> Iterator[Reduction]:
    """Σ f(x) ≥ c under Σ g(x) = d, from f ≥ f(t) + λ·(g − g(t)) where all variables are t."""
    goal = difference.goal
    if difference.operator not in (">", ">=") or not (
        found := _by_variable(difference.larger - difference.smaller)
    ):
        return
    terms, constant = found
    for fact, gap in _constraints(goal):
        limit = _by_variable(gap) or _logarithms(fact, gap, goal, oracle)
        if not limit or limit[0].keys() != terms.keys() or not (centre := _centre(*limit)):
            continue
        at_centre, name = dict.fromkeys(terms, centre), min(terms)
        rises = (differentiate(parts[name], name) for parts in (terms, limit[0]))
        slope = substitute(over(*rises), at_centre)
        if fact.operator != "==" and not oracle(goal.instead(slope >= 0)):
            continue
        excess = {name: terms[name] - slope * limit[0][name] for name in terms}
        least = {name: substitute(value, at_centre) for name, value in excess.items()}
        rest = difference.claim(plus(constant, *least.values()), slope * limit[1])
        each = (_alone(goal, name, excess[name] >= least[name], oracle) for name in terms)
        yield Reduction("tangent lines", (goal.instead(rest), *dict.fromkeys(each)))


def _logarithms(
    fact: Relation, gap: Expr, goal: Goal, oracle: Oracle
) -> tuple[dict[str, Expr], Expr] | None:
    """For a fact about the product of positive variables."""
    match signed_terms(gap):
        case [(1, tree.Mul(factors) as whole), (-1, tree.Number() as size)] if (
            all(isinstance(x, Symbol) for x in factors) and len(factors) > 2
        ):
            if oracle(goal.instead(tree.all_of(*(x > 0 for x in whole.factors)))):
                return _by_variable(plus(*(call("log", x) for x in factors)) - call("log", size))
    return None


def _centre(terms: dict[str, Expr], constant: Expr) -> Expr | None:
    """A fraction, or its square root, that meets the constraint as the value of every variable."""
    total = plus(*terms.values(), constant)
    roots = (call("sqrt", x) for x in _PLAIN if x > 0)
    for value in chain(map(as_expr, _PLAIN), roots):
        values = range_of(total, dict.fromkeys(terms, range_of(value, {})))
        if -1e-12 < values.low <= values.high < 1e-12:
            return value
    return None


def _alone(goal: Goal, name: str, claim: Expr, oracle: Oracle) -> Goal:
    """The claim in one variable, under what is known of that one. Alike goals come out equal."""
    x, facts = Symbol(name), goal.assumptions.facts
    own = [fact for fact in facts if isinstance(fact, Relation) and free_symbols(fact) == {name}]
    for _, gap in _constraints(goal):
        if (found := _by_variable(gap)) and name in found[0]:
            for sign in 1, -1:
                others = plus(*(term for other, term in found[0].items() if other != name))
                bound = sign * (found[0][name] + found[1]) >= 0
                if oracle(goal.instead(sign * others <= 0)) and oracle(goal.instead(bound)):
                    own.append(bound)
    own += [bound for bound in [x > 0] if bound not in own and oracle(goal.instead(bound))]
    moved = (substitute(part, {name: Symbol("x")}) for part in (claim, *own))
    return Goal(next(moved), Assumptions().given(*moved))


def by_terms_as_variables(difference: Difference, oracle: Oracle) -> Iterator[Reduction]:
    """Σ 1/(1 + x²) = 1 is a plane in the variables 1/(1 + x²), which cones can follow."""
    goal = difference.goal
    if goal.assumptions.integers or not may_assume(goal, goal.statement):
        return
    for fact, gap in _constraints(goal):
        found = _by_variable(gap) if fact.operator == "==" else None
        if not found or not all(_has_divisor(term) for term in found[0].values()):
            continue
        news = {name: goal.fresh(f"{name}_term") for name in found[0]}
        values = {
            name: _inverse(difference, name, t, news[name], oracle) for name, t in found[0].items()
        }
        known = {name: value for name, value in values.items() if value is not None}
        if len(known) == len(values):
            others = (f for f in goal.assumptions.facts if isinstance(f, Relation) and f != fact)
            signs = [
                Relation(operator, news[name], ZERO)
                for name, term in found[0].items()
                for operator in ("<", ">")
                if oracle(goal.instead(Relation(operator, term, ZERO)))
            ]
            facts = [substitute(f, known) for f in others]
            plane = equal(plus(*news.values(), found[1]), 0)
            claim = substitute(goal.statement, known)
            subgoal = Goal(claim, Assumptions().given(*signs, plane, *facts))
            yield Reduction("a change of variable", (subgoal,))
            return


def _has_divisor(term: Expr) -> bool:
    return any(degree < 0 and free_symbols(base) for base, degree in powers_in(term))


def _inverse(
    difference: Difference, name: str, term: Expr, new: Symbol, oracle: Oracle
) -> Expr | None:
    """The variable in terms of `new`, for a term c/(a + b·x^k)."""
    x, goal = Symbol(name), difference.goal
    powers = {node for node in walk(term) if isinstance(node, tree.Pow) and node.base == x}
    inner = powers.pop() if len(powers) == 1 else x
    degree = as_fraction(inner.exponent) if isinstance(inner, tree.Pow) else Fraction(1)
    if not degree or (degree != 1 and not oracle(goal.instead(x >= 0))):
        return None
    algebra, hole = difference.algebra, goal.fresh("hole")
    reciprocal = algebra.convert(1 / replaced(term, inner, hole))
    is_line = reciprocal.bottom.is_one() and reciprocal.top.total_degree() == 1
    if not is_line or [atom.expr for atom in reciprocal.atoms()] != [hole]:
        return None
    rest, constant = reciprocal.split_constant()
    return power((1 / new - constant) / (rest / algebra.convert(hole)).tree(), 1 / degree)

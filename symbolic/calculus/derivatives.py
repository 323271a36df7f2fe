"""Derivatives at a point, with differentiability shown."""

from symbolic.building import minus, plus, times
from symbolic.calculus.limits import limit
from symbolic.calculus.polynomials import at
from symbolic.calculus.setting import Setting
from symbolic.calculus.terms import is_rational
from symbolic.differentiation import depends_on, differentiate, smoothness_conditions
from symbolic.domain import is_infinite
from symbolic.errors import Unsupported
from symbolic.notation import tree
from symbolic.notation.traversal import free_symbols
from symbolic.notation.tree import Expr, Relation, Symbol


def near(point: Expr, x: Symbol, setting: Setting) -> Setting:
    """With a fresh x that is close to the point: strict inequalities survive a small move."""
    if not isinstance(point, Symbol):
        gap = tree.as_expr(1) / 1000
        return setting.between(x, point - gap, point + gap)
    relations = [f for f in setting.assumptions.facts if isinstance(f, Relation)]
    strict = [f for f in relations if f.operator in ("<", ">", "!=") and depends_on(f, point.name)]
    continuous = [f for f in strict if is_rational(f.left - f.right, point)]
    return setting.given(*(at(fact, point, x) for fact in continuous))


def refuse_hidden_dependence(derivative: tree.Derivative, setting: Setting) -> None:
    """With y == x^2 assumed, the author of dy/dx does not mean y to be held fixed."""
    name = derivative.variable.name
    others = free_symbols(derivative.body) - {name}
    for fact in setting.assumptions.facts:
        if isinstance(fact, Relation) and fact.operator == "==":
            if name in (names := free_symbols(fact)) and names & others:
                raise Unsupported(f"{fact} ties {name} to another symbol of {derivative}")


def derivative(body: Expr, x: Symbol, point: Expr, order: int, setting: Setting) -> Expr:
    conditions = [*setting.conditions_of(body), *smoothness_conditions(body, x.name)]
    doubtful = [c for c in (at(c, x, point) for c in conditions) if not setting.holds(c)]
    if not doubtful:
        for step in range(order):
            body = differentiate(setting.simplify(body) if step > 1 else body, x.name)
        return setting.defined(at(body, x, point))
    for condition in doubtful:
        if isinstance(condition, Relation) and condition.operator == "!=":
            gap = setting.simplify(minus(condition.left, condition.right))
            if gap != tree.ZERO:
                setting.exclude_zero(gap)
    if order > 1:
        raise Unsupported(f"cannot show that {doubtful[0]}")
    # At a kink or the edge of a formula, go back to the definition, from both sides.
    value = setting.defined(at(body, x, point))
    for side in "+-":
        limit(body, x, point, side, setting)
    return limit((body - value) / (x - point), x, point, "+-", setting)


def under_the_integral(total: tree.Integral, x: Symbol, point: Expr, setting: Setting) -> Expr:
    """Leibniz's rule, for an integrand that is analytic on a bounded, closed range."""
    ends = [total.lower, total.upper]
    if any(map(is_infinite, ends)):
        raise Unsupported("cannot differentiate under an improper integral")
    t = setting.fresh("t")
    body = at(total.body, total.variable, t)
    a, b = (at(end, x, point) for end in ends)
    on_range = setting.given((t - a) * (t - b) <= 0)
    needs = [
        *setting.conditions_of(body),
        *(c for v in (x, t) for c in smoothness_conditions(body, v.name)),
    ]
    on_range.require(*(at(condition, x, point) for condition in needs))
    moving = [
        times(sign, at(at(body, t, end), x, point), derivative(end, x, point, 1, setting))
        for sign, end in zip((-1, 1), ends, strict=True)
    ]
    inner = at(differentiate(body, x.name), x, point)
    return plus(*moving, *[tree.Integral(inner, t, a, b)] * depends_on(body, x.name))

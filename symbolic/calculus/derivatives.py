"""Derivatives at a point, with differentiability shown."""

from symbolic.algebra.differentiation import depends_on, differentiate, smoothness_conditions
from symbolic.calculus.limits import limit
from symbolic.calculus.polynomials import at
from symbolic.calculus.setting import Setting
from symbolic.errors import Unsupported
from symbolic.notation.subscripts import link_subscripts
from symbolic.statements.domain import is_infinite
from symbolic.tree import nodes as tree
from symbolic.tree.building import call, minus, plus, times
from symbolic.tree.nodes import Expr, Relation, Symbol
from symbolic.tree.traversal import free_symbols, term_name, transform, walk


def near(point: Expr, x: Symbol, setting: Setting) -> Setting:
    """With a fresh x that is close to the point: strict inequalities survive a small move."""
    if not isinstance(point, Symbol):
        gap = tree.as_expr(1) / 1000
        return setting.between(x, point - gap, point + gap)

    def is_strict(condition: Expr) -> bool:
        return isinstance(condition, Relation) and condition.operator in ("<", ">", "!=")

    lasting = [
        at(fact, point, x)
        for fact in setting.assumptions.facts
        if depends_on(fact, point.name) and setting.is_continuous(fact, point)
        if all(map(is_strict, [fact, *setting.conditions_of(fact)]))
    ]
    return setting.given(*lasting)


def derivative(body: Expr, x: Symbol, point: Expr, order: int, setting: Setting) -> Expr:
    conditions = [*setting.conditions_of(body), *smoothness_conditions(body, x.name, trusting=True)]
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


def by_one_term(derivative: tree.Derivative, setting: Setting) -> Expr:
    """With respect to a term x_j, of a body in which other terms x_i may be that very one."""
    term, name = link_subscripts([derivative.point, derivative.body])[0], derivative.variable.name
    if not isinstance(term, tree.Indexed) or name != term_name(term.base, term.indices):
        raise Unsupported(f"{name} is also a term of a sequence")
    body, h = at(derivative.body, derivative.variable, term), setting.fresh("h")
    if any(
        isinstance(n, tree.Binder) and n.variable.name in free_symbols(term) for n in walk(body)
    ):
        raise Unsupported(f"the index of {term} is also a counter")
    unmoved: dict[Expr, Expr] = {}

    def moved(node: Expr) -> Expr:
        if not isinstance(node, tree.Indexed) or node.base != term.base:
            return node
        pairs = zip(node.indices, term.indices, strict=False)
        shifted = tree.Add((node, tree.Mul((h, *(call("KroneckerDelta", i, j) for i, j in pairs)))))
        unmoved[shifted] = node
        return shifted

    def at_rest(expr: Expr) -> Expr:
        return at(transform(expr, lambda node: unmoved.get(node, node)), h, 0)

    body = transform(body, moved)
    setting.require(*map(at_rest, smoothness_conditions(body, h.name)))
    for _ in range(derivative.order):
        body = differentiate(body, h.name)
    return at_rest(body)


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
        *(c for v in (x, t) for c in smoothness_conditions(body, v.name, trusting=True)),
    ]
    on_range.require(*(at(condition, x, point) for condition in needs))
    moving = [
        times(sign, at(at(body, t, end), x, point), derivative(end, x, point, 1, setting))
        for sign, end in zip((-1, 1), ends, strict=True)
    ]
    inner = at(differentiate(body, x.name), x, point)
    return plus(*moving, *[tree.Integral(inner, t, a, b)] * depends_on(body, x.name))

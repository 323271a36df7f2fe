"""The value of a formula, or the truth of a condition, at an `Instance`.

A result is rigorous, under the contract of `balls`, as long as `instance.is_rigorous` stays true.
It is a fraction, a ball, a `Complex` of those, or a `Grid` of any of them. Evaluation may raise
`Undefined`, `Diverges` or `Unsupported`, and works at the precision that is in force.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace
from fractions import Fraction
from functools import cache, partial, reduce
from typing import Any

from numeric.certified import balls
from numeric.certified.failures import Diverges, Undefined
from numeric.certified.interpreter import (
    Point,
    Test,
    has_infinite_end,
    infinite_sign,
    new_symbol,
    refuse,
)
from numeric.instances import formal_values, outcomes
from numeric.instances.declared import declaration_holds
from numeric.instances.frames import INSTANCE, OUTCOME, Evaluation, bound, outermost
from numeric.instances.instance import Instance
from numeric.instances.sampler import CELLS, checksum
from numeric.instances.scalars import PRINCIPAL_VALUES, REAL_VALUES, Numbers, Trees, has_complex
from numeric.instances.unknown_values import MatrixArithmetic
from symbolic.algebra import grids
from symbolic.statements.hypotheses import ForAll
from symbolic.statements.sorts import Form, Unknown, Values, unknown_of, unknowns_in
from symbolic.tree import latex_nodes as nodes
from symbolic.tree import nodes as tree
from symbolic.tree import sort_nodes as sorts
from symbolic.tree.nodes import Expr, as_expr
from symbolic.tree.traversal import (
    children,
    map_children,
    once_per_node,
    substitute,
    term_name,
    walk,
)

_STEPS_FOR_ANALYSIS = 50
_MAX_ORDER = 12


def value_of(expr: Expr, instance: Instance, within: Expr | None = None) -> Any:
    """Functions take their principal values if the formula that it stands `within` is complex.
    What is random is taken at the first outcome."""
    instance.steps = 0
    evaluator = _evaluator(expr if within is None else within, instance)
    return evaluator.compiled(expr)(outermost(instance))


def closed_form_of(expr: Expr, instance: Instance, within: Expr | None = None) -> Any:
    """The same value exactly: a fraction, a scalar tree with no unknowns, or a `Grid` of those."""
    instance.steps = 0
    evaluator = _evaluator(expr if within is None else within, instance)
    return evaluator.trees.compiled(expr)(outermost(instance))


def truth_of(condition: Expr, instance: Instance) -> bool | None:
    """None if that is unknown, or has no meaning. What is random must hold at every outcome."""
    instance.steps = 0
    test, point = _REAL.compiled_test(condition), outermost(instance)
    if not any(sort.is_random for sort in instance.sorts.values()):
        return test(point)
    truths = {truth for _, truth in outcomes.over_outcomes(test, point)}
    return None if None in truths else False not in truths


_summary = once_per_node(lambda expr: (has_complex(expr), unknowns_in(expr)))


def _evaluator(expr: Expr, instance: Instance) -> "Evaluator":
    is_complex, unknowns = _summary(expr)
    for unknown in unknowns:
        is_complex |= Values.COMPLEX in (
            instance.sort(unknown).values,
            instance.sort(Unknown(unknown.name)).values,
        )
    return _PRINCIPAL if is_complex else _REAL


class Evaluator(MatrixArithmetic):
    def __init__(self, scalars: Numbers | Trees) -> None:
        super().__init__(scalars)
        self.is_numeric = isinstance(scalars, Numbers)
        self.trees: Evaluator = self
        if isinstance(scalars, Numbers):
            self.trees = Evaluator(Trees(are_real=not scalars.is_principal))

    def evaluation(self, expr: Expr) -> Evaluation:
        match expr:
            case tree.Statistic():
                return self.statistic(expr)
            case sorts.Information():
                return lambda point: self.information(expr, point)
            case tree.Piecewise() if not self.is_numeric:
                return lambda point: self.open_cases(expr, point)
        return super().evaluation(expr)

    def compile_test(self, condition: Expr) -> Test:
        match condition:
            case tree.Symbol() | tree.Indexed():
                value = self.compiled(condition)
                return lambda point: found if type(found := value(point)) is bool else None
            case ForAll(body, variable):
                return lambda point: self.at_every_cell(body, variable.name, point)
            case tree.Relation() if self.is_numeric:
                return lambda point: _evaluator(condition, point[INSTANCE]).relation(
                    condition, point
                )
            case tree.Property() | tree.Distributed() if (
                getattr(condition, "name", "") != "integer"
            ):
                return lambda point: declaration_holds(self, self.outcome_of, condition, point)
        return super().compile_test(condition)

    def at_every_cell(self, condition: Expr, name: str, point: Point) -> bool | None:
        """Only the variable of a density has few enough values to go through."""
        if not any(name in joint.variables for joint in point[INSTANCE].joints.values()):
            return None
        truths = {self.compiled_test(condition)({**point, name: cell}) for cell in CELLS}
        return None if None in truths else False not in truths

    def relation(self, node: tree.Relation, point: Point) -> bool | None:
        try:
            signs = [infinite_sign(side) for side in (node.left, node.right)]
            sides = [self.compiled(s)(point) for s in children(node) if not infinite_sign(s)]
        except (Undefined, Diverges):
            return None
        if node.operator == "~=":
            return None
        if node.operator not in ("==", "!=") or any(signs):
            # Both sides must be real, even if their difference is.
            if any(self.compare("<", self.multiply(balls.ZERO, s)) is None for s in sides):
                return None
            if not all(isinstance(side, balls.Value) for side in sides):
                return None
        gap = Fraction(signs[0] - signs[1]) if any(signs) else self.linear.subtract(*sides)
        return self.compare(node.operator, gap)

    def outcome_of(self, expr: Expr) -> Evaluation:
        """The value of a random variable, or the truth of an event."""
        if not isinstance(expr, tree.Condition):
            return self.compiled(expr)
        test = self.compiled_test(expr)
        return lambda point: refuse(expr) if (truth := test(point)) is None else truth

    def condition(self, given: Expr | None, point: Point) -> Evaluation | None:
        """Whether an outcome is among those that are given. For a random variable, they are those
        at which it has the value that it has at `point`."""
        if given is None:
            return None
        is_list = isinstance(given, tree.Logic) and given.operator == "and"
        tests: list[tuple[Evaluation, Any]] = []
        for part in given.operands if isinstance(given, tree.Logic) and is_list else [given]:
            outcome = self.outcome_of(part)
            is_event = _names_events(part, point[INSTANCE])
            tests.append((outcome, True if is_event else outcomes.exactly(outcome(point))))
        return lambda at: all(outcomes.exactly(test(at)) == wanted for test, wanted in tests)

    def statistic(self, node: tree.Statistic) -> Evaluation:
        if node.kind in ("Var", "Cov"):
            first, last = node.arguments[0], sorts.Transpose(node.arguments[-1])
            both, left, right = (
                tree.Statistic("E", (part,), node.given) for part in (first * last, first, last)
            )
            spread = self.compiled(both - left * right)
            return lambda point: (  # Conventions differ on which factor is conjugated.
                spread(point) if _evaluator(node, point[INSTANCE]) is _REAL else refuse(node)
            )
        (operand,) = node.arguments
        outcome = self.outcome_of(operand)

        def value(point: Point) -> Any:
            instance: Instance = point[INSTANCE]
            if node.kind == "Pr" and not all(_has_outcomes(p, instance) for p in children(node)):
                instance.is_rigorous = False
                return self.compiled(unknown_chance)(point)
            if node.given is not None and not _has_outcomes(node.given, instance, variables=True):
                instance.is_rigorous = False  # Some other law, which the subscript names.
                return outcomes.mean(self.linear, outcome, _another_law(node.given), point)
            holds = self.condition(node.given, point)
            return outcomes.mean(self.linear, lambda at: _number(outcome(at)), holds, point)

        unknown_chance = tree.Apply("Pr", tuple(children(node))) / 12
        return value

    def information(self, node: sorts.Information, point: Point) -> Any:
        parts = [self.outcome_of(part) for part in node.arguments]
        if node.kind == "KL":
            return outcomes.divergence(self.scalars, *(outcomes.law_of(p, point) for p in parts))

        def entropy(of: Sequence[Evaluation]) -> Any:
            law = outcomes.law_of(lambda at: tuple(part(at) for part in of), point)
            return outcomes.entropy(self.scalars, law)

        if node.given is None:
            return entropy(parts)
        known = node.given.operands if isinstance(node.given, tree.Logic) else (node.given,)
        if _is_event(node.given) or any(_names_events(part, point[INSTANCE]) for part in known):
            refuse(node)
        givens = [self.compiled(part) for part in known]
        return self.linear.subtract(entropy(parts + givens), entropy(givens))

    def open_cases(self, node: tree.Piecewise, point: Point) -> Any:
        def scalar(expr: Expr) -> Expr:
            if isinstance(expr, tree.Condition):
                return map_children(expr, scalar)
            return (
                expr if infinite_sign(expr) else as_expr(grids.scalar(self.compiled(expr)(point)))
            )

        return map_children(node, scalar)

    def binder(self, node: tree.Binder, point: Point) -> Any:
        instance: Instance = point[INSTANCE]
        body, name = self.compiled(node.body), node.variable.name

        def at(value: Any) -> Any:
            instance.step()
            return body(bound(point, {name: value}))

        if instance.joints and _sums_out(node, instance):
            is_integral = "Integral" in (type(node).__name__, getattr(node, "operator", ""))
            instance.is_rigorous &= not is_integral or _is_only_in_densities(node, instance)
            return reduce(self.add, map(at, CELLS))
        if isinstance(node, tree.Sum | tree.Product) and not has_infinite_end(node):
            ends = [self.compiled(end)(point) for end in (node.lower, node.upper)]
            if self.is_numeric or all(type(end) is Fraction for end in ends):
                first, last = map(self.count, ends)
                if last < first - 1 and point.keys() <= {INSTANCE, OUTCOME}:
                    refuse(node)
                operator = type(node).__name__
                return formal_values.gathered(self.linear, operator, at, range(first, last + 1))
        if isinstance(node, sorts.NthDerivative):
            order = self.count(self.compiled(node.order)(point))
            if not 0 <= order <= _MAX_ORDER:
                refuse(node)
            if order == 0:
                return at(self.compiled(node.point)(point))
            node = tree.Derivative(node.body, node.variable, node.point, order)
        if self.is_numeric and (instance.is_formal or isinstance(node, nodes.Over)):
            instance.is_rigorous = False
            return self.formally(node, point, at)
        instance.step(_STEPS_FOR_ANALYSIS)
        return self.lift(self.trees.left_open(node, point))

    def place(self, node: tree.Derivative | sorts.Del, point: Point) -> tuple[str, Any]:
        """The name that varies, and its value. In d/dx_j, that is the j-th term or entry of x."""
        name = node.variable.name
        base, _, index = name.rpartition("_")
        if base and Unknown(base, Form.SEQUENCE) in _summary(node.body)[1]:
            place = as_expr(int(index)) if index.isdecimal() else tree.Symbol(index)
            if node.point != node.variable and not isinstance(node.point, tree.Indexed):
                refuse(node)
            if point[INSTANCE].sort(Unknown(base)).shape is not None:
                refuse(node)
            at = self.count(self.compiled(place)(point))
            return term_name(base, [at]), self.compiled(tree.Indexed(base, (as_expr(at),)))(point)
        return name, self.compiled(node.point)(point)

    def left_open(self, node: tree.Binder, point: Point) -> Any:
        """The same operator on each entry of the body, with the instance put in."""
        body = self.compiled(node.body)
        if isinstance(node, tree.Derivative | sorts.Del):
            name, centre = self.place(node, point)
            moving = grids.mapped(lambda _: new_symbol(), centre)
            value = body({**point, node.variable.name: moving, name: moving})
            pairs = list(zip(grids.entries(moving), grids.entries(centre), strict=True))

            def slope(entry: Any, places: Sequence[int]) -> Expr:
                fixed = {x.name: as_expr(at) for k, (x, at) in enumerate(pairs) if k not in places}
                found = substitute(as_expr(entry), fixed)
                for k in dict.fromkeys(places):
                    found = tree.Derivative(
                        found, pairs[k][0], as_expr(pairs[k][1]), places.count(k)
                    )
                return found

            if isinstance(node, sorts.Del):
                return self.linear.vector_derivative(node.kind, value, centre, slope)
            if grids.is_scalar(centre):
                return grids.mapped(lambda entry: slope(entry, [0] * node.order), value)
            if node.order > 1:
                refuse(node)
            return self.linear.vector_derivative("gradient", grids.scalar(value), centre, slope)
        if not isinstance(node, tree.Sum | tree.Product | tree.Integral | tree.Limit):
            refuse(node)
        variable = new_symbol()
        value = body({**point, node.variable.name: variable})
        if isinstance(node, tree.Product):
            grids.scalar(value)
        outside = self.open_cases(replace(node, body=tree.ZERO), point)  # type: ignore[arg-type]
        return grids.mapped(lambda x: replace(outside, body=as_expr(x), variable=variable), value)

    def formally(self, node: tree.Binder, point: Point, at: Callable[[Any], Any]) -> Any:
        linear = self.linear
        if not isinstance(node, tree.Derivative | sorts.Del):
            ends = (
                None if infinite_sign(end) else self.as_one_number(end)
                for end in children(node)[1:]
            )
            return formal_values.as_linear_map(linear, node, at, [e and e(point) for e in ends])
        (name, centre), body = self.place(node, point), self.compiled(node.body)

        def near(here: Any) -> Any:
            point[INSTANCE].step()
            return body(bound(point, {node.variable.name: here, name: here}))

        slopes = partial(formal_values.difference, linear, near)
        if isinstance(node, tree.Derivative) and grids.is_scalar(centre):
            return slopes([0] * node.order, centre)
        height, width = grids.shape(slopes([], centre))
        by_places = cache(lambda *places: grids.entries(slopes(places, centre)))
        kind = node.kind if isinstance(node, sorts.Del) else "gradient"
        if getattr(node, "order", 1) > 1:
            refuse(node)
        return linear.vector_derivative(
            kind,
            grids.grid(height, width, lambda i, j: i * width + j),
            centre,
            lambda k, places: by_places(*places)[k],
        )


def _number(value: Any) -> Any:
    return Fraction(value) if type(value) is bool else value


def _another_law(name: Expr) -> Evaluation:
    left_out = checksum(name) % 3
    return lambda point: point[OUTCOME].get(None) != left_out


def _is_event(expr: Expr) -> bool:
    if isinstance(expr, tree.Logic) and expr.operator == "and":
        return any(map(_is_event, expr.operands))
    return isinstance(expr, tree.Condition)


def _names_events(expr: Expr, instance: Instance) -> bool:
    if isinstance(expr, tree.Symbol | tree.Indexed):
        return instance.sort(unknown_of(expr)).values == Values.EVENT
    return isinstance(expr, tree.Condition)


def _has_outcomes(expr: Expr, instance: Instance, *, variables: bool = False) -> bool:
    """Whether the instance says at which outcomes it holds, or else what value it has at each."""
    if isinstance(expr, tree.Logic):
        return all(_has_outcomes(part, instance, variables=variables) for part in expr.operands)
    is_random = any(
        instance.sort(unknown).is_random or unknown in instance.formulas
        for unknown in unknowns_in(expr)
    )
    if isinstance(expr, tree.Relation | tree.Truth):
        return is_random or not instance.is_formal
    if isinstance(expr, formal_values.NO_QUANTITIES):
        return False
    return _names_events(expr, instance) or (variables and is_random)


def _densities_of(node: tree.Binder, instance: Instance) -> list[tree.Apply]:
    calls = (part for part in walk(node.body) if isinstance(part, tree.Apply))
    return [c for c in calls if c.function in instance.joints and node.variable in walk(c)]


def _sums_out(node: tree.Binder, instance: Instance) -> bool:
    """Whether it runs over all the values of one of a density's variables."""
    if isinstance(node, tree.Sum | tree.Integral):
        is_total = (infinite_sign(node.lower), infinite_sign(node.upper)) == (-1, 1)
    else:
        is_total = isinstance(node, nodes.Over) and node.operator != "Product"
    return is_total and bool(_densities_of(node, instance))


def _is_only_in_densities(node: tree.Binder, instance: Instance) -> bool:
    """Then the table is also a density that is constant on unit cells."""
    inside = sum(list(walk(call)).count(node.variable) for call in _densities_of(node, instance))
    return inside == list(walk(node.body)).count(node.variable)


_REAL, _PRINCIPAL = Evaluator(REAL_VALUES), Evaluator(PRINCIPAL_VALUES)

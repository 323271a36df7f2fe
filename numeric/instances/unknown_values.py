"""The first layer of the evaluator: arithmetic on matrices, and looking up the unknowns."""

from collections.abc import Callable, Sequence
from fractions import Fraction
from itertools import chain
from typing import Any

from numeric.certified import balls
from numeric.certified.interpreter import Arithmetic, Point, by_identity, refuse
from numeric.instances import formal_values
from numeric.instances.frames import INSTANCE, OUTCOME, Evaluation, bound, outermost, remembering
from numeric.instances.instance import Formula, Instance, Shape, Slot
from numeric.instances.outcomes import Undrawn, marginal
from numeric.instances.scalars import Numbers, Trees, linear_over
from symbolic.algebra import grids
from symbolic.algebra.dimensions import Inverse
from symbolic.statements.sorts import Form, Unknown, unknown_of
from symbolic.tree import nodes as tree
from symbolic.tree import sort_nodes as sorts
from symbolic.tree.nodes import Expr
from symbolic.tree.traversal import term_name

_Join = Callable[[Any, Any], Any]
_STEPS_FOR_A_FORMULA = 20
_PARTWISE = ("re", "im", "conjugate")


class MatrixArithmetic(Arithmetic[Any]):
    def __init__(self, scalars: Numbers | Trees) -> None:
        super().__init__()
        self.scalars, self.linear = scalars, linear_over(scalars)
        self.compiled = by_identity(self._compile_once, or_equality=True)

    def lift(self, value: Any) -> Any:
        if type(value) is Fraction or type(value) is bool:
            return value
        if type(value) is grids.Grid and {*map(type, chain(*value.rows))} == {Fraction}:
            return value
        return grids.mapped(self.scalars.lift, value)

    def constant(self, name: str) -> Any:
        return self.scalars.constant(name)

    def add(self, left: Any, right: Any) -> Any:
        return self.linear.add(left, right)

    def multiply(self, left: Any, right: Any) -> Any:
        return self.linear.multiply(left, right)

    def divide(self, top: Any, bottom: Any) -> Any:
        return self.linear.divide(top, bottom)

    def negate(self, value: Any) -> Any:
        return grids.mapped(self.scalars.negate, value)

    def power(self, base: Any, exponent: Any) -> Any:
        return self.linear.power(base, exponent)

    def call(self, name: str, *arguments: Any) -> Any:
        if name in _PARTWISE:
            return grids.mapped(lambda entry: self.scalars.call(name, entry), *arguments)
        if name == "Abs" and type(value := arguments[0]) is grids.Grid:
            return self.linear.function("norm" if 1 in grids.shape(value) else "det", value)
        return self.scalars.call(name, *map(grids.scalar, arguments))

    def compare(self, operator: str, difference: Any) -> bool | None:
        if type(difference) is grids.Stretch:
            difference = difference.factor
        if operator not in ("==", "!="):
            return self.scalars.compare(operator, grids.scalar(difference))
        equal = {self.scalars.compare("==", entry) for entry in grids.entries(difference)}
        if False not in equal and None in equal:
            return None
        return (False not in equal) == (operator == "==")

    def whole(self, value: Any, /) -> int | None:
        return balls.whole(value)

    def compile(self, expr: Expr) -> Evaluation:
        return self.compiled(expr)

    def _compile_once(self, expr: Expr) -> Evaluation:
        evaluate = self.arithmetic(expr) or self.evaluation(expr)
        return evaluate if type(expr) is tree.Number else remembering(evaluate)

    def arithmetic(self, expr: Expr) -> Evaluation | None:
        """The commonest nodes, by the shortest way."""
        linear = self.linear
        match expr:
            case tree.Symbol():
                slot, name = Slot(Unknown(expr.name)), expr.name
                return lambda at: self.lift(at[name]) if name in at else self.look_up(slot, at)
            case tree.Number(value):
                return lambda point: value
            case tree.Mul() if len(expr.factors) == 2:
                return self.joined(linear.multiply, balls.multiply, expr.factors)
            case tree.Mul():
                factors = list(map(self.compiled, expr.factors))
                return lambda point: linear.product([factor(point) for factor in factors])
            case tree.Add():
                return self.joined(linear.add, balls.add, expr.terms)
            case tree.Div():
                return self.joined(linear.divide, balls.divide, (expr.numerator, expr.denominator))
            case tree.Neg():
                return self.of(self.negate, expr.operand)
        return None

    def joined(self, join: _Join, of_fractions: _Join, parts: Sequence[Expr]) -> Evaluation:
        first, *rest = map(self.compiled, parts)
        quick = of_fractions if isinstance(self.scalars, Numbers) else join

        def value(point: Point) -> Any:
            found = first(point)
            for part in rest:
                other = part(point)
                found = (quick if type(found) is Fraction is type(other) else join)(found, other)
            return found

        return value

    def evaluation(self, expr: Expr) -> Evaluation:
        linear = self.linear
        match expr:
            case tree.Indexed():
                return self.term(expr)
            case tree.Apply():
                return self.applied(expr)
            case tree.Pow(sorts.MatrixCall("norm", operand), tree.Number(value)) if value == 2:
                return self.of(linear.squared_norm, operand)  # Exact, and smooth at 0.
            case Inverse(operand):
                return self.of(lambda value: linear.power(value, Fraction(-1)), operand)
            case sorts.Matrix(rows):
                cells = [[self.compiled(entry) for entry in row] for row in rows]
                return lambda point: grids.blocks([[cell(point) for cell in row] for row in cells])
            case sorts.Identity(None):
                return lambda point: grids.Stretch(Fraction(1))
            case sorts.Identity(Expr() as size):
                return self.of(lambda count: grids.identity(self.count(count)), size)
            case sorts.Transpose(operand):
                return self.of(grids.transposed, operand)
            case sorts.MatrixCall(name, operand):
                return self.of(lambda value: linear.function(name, value), operand)
            case sorts.Entry(operand, indices):
                return self.of(self.entry, operand, *indices)
            case sorts.Cross(left, right):
                return self.of(linear.cross, left, right)
            case sorts.Gaussian(point, mean, variance):
                return self.of(linear.gaussian, point, mean, variance, tree.Constant("pi"))
            case sorts.Given(operand):
                return self.as_one_number(operand)
        return super().compile(expr)

    def of(self, function: Callable[..., Any], *parts: Expr) -> Evaluation:
        compiled = [self.compiled(part) for part in parts]
        if len(compiled) == 1:
            (only,) = compiled
            return lambda point: function(only(point))
        return lambda point: function(*[part(point) for part in compiled])

    def count(self, value: Any) -> int:
        whole = balls.whole(value)
        return refuse("a size or a bound that is not whole") if whole is None else whole

    def entry(self, value: Any, *indices: Any) -> Any:
        return grids.entry_at(value, [balls.whole(index) for index in indices])

    def as_one_number(self, expr: Expr) -> Evaluation:
        """For the argument of an arbitrary function, which may also be an event or a set."""
        if not isinstance(expr, formal_values.NO_QUANTITIES):
            return self.of(lambda value: formal_values.flattened(self.linear, value), expr)
        number = self.compiled(formal_values.number_for(expr))

        def stand_in(point: Point) -> Any:
            point[INSTANCE].is_rigorous = False
            return number(point)

        return stand_in

    def shape_of(self, unknown: Unknown, instance: Instance) -> Shape:
        if (sizes := instance.sort(unknown).shape) is None:
            return 1, 1
        rows, columns = (self.count(self.compiled(size)({INSTANCE: instance})) for size in sizes)
        return rows, columns

    def look_up(self, slot: Slot, point: Point) -> Any:
        instance: Instance = point[INSTANCE]
        if (known := instance.values.get(slot)) is not None:
            return known if type(known) is Fraction else self.lift(known)
        formula = instance.formulas.get(slot.unknown)
        if formula and (found := self.by_formula(formula, slot.indices, point)) is not None:
            return found
        if instance.sort(slot.unknown).is_random:
            source = slot if slot.unknown in instance.independent else None
            drawn = point.get(OUTCOME, {source: 0})
            if source not in drawn:
                raise Undrawn(source)
            known = instance.values.get(slot := Slot(slot.unknown, slot.indices, drawn[source]))
        if known is None:
            shape = self.shape_of(slot.unknown, instance)
            known = instance.values[slot] = instance.inventor(slot).value(slot, shape, instance)
        return self.lift(known)

    def by_formula(self, formula: Formula, arguments: Sequence[Any], point: Point) -> Any:
        """None where the formula leaves it open. It sees none of the point's bound variables."""
        if len(arguments) != len(formula.parameters):
            refuse("one name with different numbers of arguments")
        values = {OUTCOME: point[OUTCOME]} if OUTCOME in point else {}
        values.update(zip(formula.parameters, arguments, strict=True))
        inner = bound(outermost(point[INSTANCE]), values)
        if formula.where is not None:
            point[INSTANCE].step(_STEPS_FOR_A_FORMULA)
            if (applies := self.compiled_test(formula.where)(inner)) is None:
                refuse(formula.where)
            if not applies:
                return None
        return self.compiled(formula.body)(inner)

    def term(self, node: tree.Indexed) -> Evaluation:
        indices = [self.compiled(index) for index in node.indices]
        sequence, whole = unknown_of(node), Unknown(node.base)

        def value(point: Point) -> Any:
            instance: Instance = point[INSTANCE]
            at = tuple([index(point) for index in indices])
            if instance.sort(whole).shape is not None and sequence not in instance.sorts:
                return self.entry(self.compiled(whole_symbol)(point), *at)
            if any(type(index) is not Fraction for index in at):
                formula = instance.formulas.get(sequence)
                if (
                    not formula
                    or formula.where is not None
                    or any(s.unknown == sequence for s in instance.values)
                ):
                    refuse(node)
                return self.by_formula(formula, at, point)
            if len(point) > 1 and (name := term_name(node.base, at)) in point:
                return self.lift(point[name])
            return self.look_up(Slot(sequence, at), point)

        whole_symbol = tree.Symbol(node.base)
        return value

    def applied(self, node: tree.Apply) -> Evaluation:
        function = Unknown(node.function, Form.FUNCTION)
        is_odd = (*formal_values.NO_QUANTITIES, sorts.Given)
        parts = [
            self.as_one_number(part) if isinstance(part, is_odd) else self.compiled(part)
            for part in node.arguments
        ]
        is_plain = not any(isinstance(part, is_odd) for part in node.arguments)

        def value(point: Point) -> Any:
            instance: Instance = point[INSTANCE]
            if node.function in instance.joints:
                return self.density(node, point)
            instance.is_rigorous &= is_plain
            arguments = [part(point) for part in parts]
            shapes = tuple(map(grids.shape, arguments))
            formula = instance.formulas.get(function)
            first_shapes = instance.kept.setdefault(function, shapes)
            if formula is None or (shapes != first_shapes and instance.sampler):
                if (function, shapes) not in instance.kept:
                    instance.kept[function, shapes] = instance.inventor(node.function).formula(
                        function, shapes, self.shape_of(function, instance)
                    )
                formula = instance.kept[function, shapes]
                # One letter with two kinds of argument is two functions, as a witness cannot say.
                instance.is_rigorous &= instance.formulas.setdefault(function, formula) is formula
            found = self.by_formula(formula, arguments, point)
            return refuse(node) if found is None else found

        return value

    def density(self, node: tree.Apply, point: Point) -> Any:
        joint, values, given = point[INSTANCE].joints[node.function], {}, {}
        is_given = False
        for argument in node.arguments:
            is_given |= isinstance(argument, sorts.Given)
            variable = argument.operand if isinstance(argument, sorts.Given) else argument
            if not isinstance(variable, tree.Symbol) or variable.name not in joint.variables:
                refuse(node)
            values[variable.name] = self.compiled(variable)(point)
            if is_given:
                given[variable.name] = values[variable.name]
        return balls.divide(marginal(joint, values), marginal(joint, given))

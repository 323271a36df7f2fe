"""The kinds of scalar in which a formula is worked out: real, complex, or left as a tree."""

from collections.abc import Callable
from fractions import Fraction
from typing import Any

from flint import arb

from numeric.certified import balls
from numeric.certified.enclosure import REALS, Reals
from numeric.certified.failures import Unsupported
from numeric.certified.interpreter import Point, refuse
from numeric.certified.reductions import by_formula
from numeric.instances import complex_balls as complexes
from numeric.instances.complex_balls import Complex
from numeric.instances.exact_matrices import ExactLinear
from symbolic.algebra import grids
from symbolic.algebra.tree_scalars import TreeScalars, folded
from symbolic.functions.names import RECORDS
from symbolic.tree import nodes as tree
from symbolic.tree.nodes import Expr, as_expr, node_class
from symbolic.tree.sort_nodes import COMPLEX_PARTS, IMAGINARY_UNIT
from symbolic.tree.traversal import children, once_per_node


class Numbers(Reals):
    """If it `is_principal`, sqrt(-1) is I. Otherwise it has no value, as on the real line."""

    def __init__(self, *, is_principal: bool) -> None:
        super().__init__()
        self.is_principal = is_principal

    def lift(self, value: Any) -> Any:
        if type(value) is Fraction:
            return value
        return self.compiled(value)({}) if isinstance(value, Expr) else super().lift(value)

    def constant(self, name: str) -> Any:
        return complexes.UNIT if name == IMAGINARY_UNIT.name else super().constant(name)

    def add(self, left: Any, right: Any) -> Any:
        is_real = type(left) is not Complex and type(right) is not Complex
        return balls.add(left, right) if is_real else complexes.add(left, right)

    def multiply(self, left: Any, right: Any) -> Any:
        is_real = type(left) is not Complex and type(right) is not Complex
        return balls.multiply(left, right) if is_real else complexes.multiply(left, right)

    def negate(self, value: Any) -> Any:
        return Complex(-value.real, -value.imag) if type(value) is Complex else balls.negate(value)

    def divide(self, top: Any, bottom: Any) -> Any:
        is_real = type(top) is not Complex and type(bottom) is not Complex
        return balls.divide(top, bottom) if is_real else complexes.divide(top, bottom)

    def power(self, base: Any, exponent: Any) -> Any:
        is_real = not self.is_principal and Complex not in (type(base), type(exponent))
        return balls.power(base, exponent) if is_real else complexes.power(base, exponent)

    def call(self, name: str, *arguments: Any) -> Any:
        try:
            return complexes.apply(name, *arguments, is_principal=self.is_principal)
        except Unsupported:
            known = RECORDS.get((name, len(arguments)))
            is_real = not self.is_principal and Complex not in map(type, arguments)
            if is_real or known is None or not known.continuation:
                raise
            return by_formula(PRINCIPAL_VALUES, known, known.continuation, arguments)

    def squared_modulus(self, value: Any) -> Any:
        return complexes.squared_modulus(value)

    def compare(self, operator: str, difference: Any) -> bool | None:
        return complexes.compare(operator, difference)

    def either(self, values: Any) -> Any:
        return balls.UNKNOWN if self.is_principal else super().either(values)

    def compile(self, expr: Expr) -> Callable[[Point], Any]:
        if isinstance(expr, Known):
            return lambda point: expr.value
        return super().compile(expr)

    def binder(self, node: tree.Binder, point: Point) -> Any:
        if not self.is_principal and not has_complex(node):
            return REALS.binder(node, point)
        from numeric.instances.contours import complex_binder  # Few formulas need it.

        return complex_binder(self, node, point)


@node_class
class Known(Expr):
    """A leaf for a value that is only known as a ball."""

    value: Any

    def __eq__(self, other: object) -> bool:
        return self is other

    def __hash__(self) -> int:
        return id(self)

    def enclosure(self, bits: int) -> Any:
        return self.value


@once_per_node
def has_complex(expr: Expr) -> bool:
    is_part = isinstance(expr, tree.Call) and expr.function in COMPLEX_PARTS
    return is_part or expr == IMAGINARY_UNIT or any(map(has_complex, children(expr)))


class Trees(TreeScalars):
    """For what analysis must see whole: the body of an integral, a series or a derivative."""

    def lift(self, value: Any) -> Any:
        if type(value) is Complex:
            real, imag = (as_expr(self.lift(part)) for part in (value.real, value.imag))
            return tree.Add((real, tree.Mul((imag, IMAGINARY_UNIT))))
        if type(value) is arb:
            return Known(value)
        return folded(value) if isinstance(value, Expr) else Fraction(value)

    def constant(self, name: str) -> Any:
        return tree.Constant(name)

    def negate(self, value: Any) -> Any:
        return self.multiply(Fraction(-1), value)

    def compare(self, operator: str, difference: Any) -> bool | None:
        return balls.compare(operator, difference) if type(difference) is Fraction else None

    def call(self, name: str, *arguments: Any) -> Any:
        if name in ("cbrt", "root") and not self.are_real:
            refuse(name)
        return super().call(name, *arguments)


def linear_over(scalars: Numbers | Trees) -> grids.Linear:
    return ExactLinear(scalars) if isinstance(scalars, Numbers) else grids.Linear(scalars)


REAL_VALUES, PRINCIPAL_VALUES = Numbers(is_principal=False), Numbers(is_principal=True)

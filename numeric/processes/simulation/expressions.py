"""Trees as code on a tape.

A value that is always a multiple of 1/scale is carried as that whole multiple. So ten steps of
0.1 make exactly 1, and a walk meets its thresholds where the exact walk does.
"""

from collections.abc import Iterable
from fractions import Fraction
from functools import reduce
from math import gcd, inf, lcm
from typing import NamedTuple

from numeric.certified.enclosure import Diverges, Undefined, Unsupported, enclose
from numeric.certified.interpreter import by_identity
from numeric.processes.simulation.tape import BIT, Tape
from symbolic.functions.names import record_of
from symbolic.tree import nodes as tree
from symbolic.tree.nodes import INFINITY, Expr
from symbolic.tree.traversal import free_symbols, walk

MAX_SCALE = 10**12
MAX_WRITTEN_POWER = 8
ROUNDING = 1e-12


class Value(NamedTuple):
    """The number register / scale, which means nothing where the register `defined` is 0."""

    register: int
    scale: int
    defined: int


class Translator:
    def __init__(self) -> None:
        self.tape = Tape()
        self.true = self.tape.constant(1)
        self.names: dict[str, Value] = {}
        self._translated = by_identity(self._translate)  # Some rules use an operand many times.

    def plain(self, register: int, *operands: Value, scale: int = 1) -> Value:
        """A result that is defined where its operands are."""
        value = Value(register, scale, self.all(operand.defined for operand in operands))
        return value if scale <= MAX_SCALE else Value(self.real(value), 1, value.defined)

    def all(self, tests: Iterable[int]) -> int:
        return reduce(lambda a, b: self.tape.apply("multiply", a, b), sorted(set(tests)), self.true)

    def real(self, value: Value) -> int:
        return self.tape.apply("divide", value.register, self.tape.constant(value.scale))

    def is_exact(self, value: Value) -> bool:
        return self.tape.range(value.register).whole

    def aligned(self, *values: Value) -> tuple[list[int], int]:
        """Registers on a common scale, and that scale."""
        scale = lcm(*(value.scale for value in values))
        if scale > MAX_SCALE or not all(map(self.is_exact, values)):
            return [self.real(value) for value in values], 1
        return [self._times(value.register, scale // value.scale) for value in values], scale

    def _times(self, register: int, factor: int) -> int:
        return self.tape.apply("multiply", register, self.tape.constant(factor))

    def number(self, expr: Expr) -> Value:
        if isinstance(expr, tree.Symbol) and expr.name in self.names:
            return self.names[expr.name]
        return self._translated(expr)

    def _translate(self, expr: Expr) -> Value:
        if expr in (INFINITY, -INFINITY):
            return self.plain(self.tape.constant(inf if expr == INFINITY else -inf))
        if not free_symbols(expr) and INFINITY not in walk(expr):
            return self._constant(expr)
        match expr:
            case tree.Neg(operand):
                return self._linear("subtract", self.number(tree.ZERO), self.number(operand))
            case tree.Add((first, *terms)):
                total = self.number(first)
                for term in terms:
                    if isinstance(term, tree.Neg):
                        total = self._linear("subtract", total, self.number(term.operand))
                    else:
                        total = self._linear("add", total, self.number(term))
                return total
            case tree.Mul(factors):
                return reduce(self._product, map(self.number, factors))
            case tree.Div(top, bottom):
                return self._quotient(self.number(top), self.number(bottom))
            case tree.Pow(base, exponent):
                return self._power(base, exponent)
            case tree.Call(function, arguments):
                return self._call(function, arguments)
            case tree.Piecewise(branches):
                return self._cases(branches)
            case tree.Condition():
                return self.test(expr)
        raise Unsupported(f"cannot simulate {expr}")

    def _constant(self, expr: Expr) -> Value:
        try:
            value = enclose(expr, {}, 256)
        except (Undefined, Diverges):
            return Value(self.true, 1, self.tape.constant(0))
        is_sharp = isinstance(value, Fraction) or value.rel_one_accuracy_bits() > 53
        if not (is_sharp and abs(value) < 1e308):
            raise Unsupported(f"cannot simulate {expr} in floating point")
        if isinstance(value, Fraction) and value.denominator <= MAX_SCALE:
            return Value(self.tape.constant(value.numerator), value.denominator, self.true)
        return self.plain(self.tape.constant(float(value)))

    def _linear(self, operation: str, left: Value, right: Value) -> Value:
        registers, scale = self.aligned(left, right)
        return self.plain(self.tape.apply(operation, *registers), left, right, scale=scale)

    def _product(self, left: Value, right: Value) -> Value:
        if not (self.is_exact(left) and self.is_exact(right)):
            product = self.tape.apply("multiply", self.real(left), self.real(right))
            return self.plain(product, left, right)
        if self.tape.known(left.register) is not None:
            left, right = right, left
        if (factor := self.tape.known(right.register)) is not None:
            common = gcd(int(factor), left.scale)  # As in 10 * x for x in tenths.
            left = left._replace(scale=left.scale // common)
            right = right._replace(register=self.tape.constant(factor / common))
        product = self.tape.apply("multiply", left.register, right.register)
        return self.plain(product, left, right, scale=left.scale * right.scale)

    def _quotient(self, top: Value, bottom: Value) -> Value:
        tape = self.tape
        if self.is_exact(bottom) and (divisor := tape.known(bottom.register)):
            inverse = Fraction(bottom.scale, int(divisor))
            if self.is_exact(top) and inverse.denominator <= MAX_SCALE:
                factor = tape.constant(inverse.numerator)
                return self._product(top, Value(factor, inverse.denominator, bottom.defined))
        registers, _ = self.aligned(top, bottom)  # One rounding, so equal ratios come out equal.
        nonzero = tape.negation(tape.apply("equal", bottom.register, tape.constant(0)))
        defined = self.all([top.defined, bottom.defined, nonzero])
        return Value(tape.apply("divide", *registers), 1, defined)

    def _power(self, base: Expr, exponent: Expr) -> Value:
        count = tree.as_fraction(exponent)
        if base == tree.Constant("E") or count == Fraction(1, 2):
            return self._call(*(("sqrt", (base,)) if count == 0.5 else ("exp", (exponent,))))
        a = self.number(base)
        if count and count.denominator == 1 and abs(count) <= MAX_WRITTEN_POWER:
            product = reduce(self._product, [a] * abs(count.numerator))
            return product if count > 0 else self._quotient(self.number(tree.ONE), product)
        whole = tree.Property("integer", (exponent,))
        ways = base > 0, tree.all_of(base >= 0, exponent >= 0), tree.all_of(base < 0, whole)
        b, real = self.number(exponent), self.test(tree.Logic("or", ways))
        defined = self.all([a.defined, b.defined, real.register])
        return Value(self.tape.apply("power", self.real(a), self.real(b)), 1, defined)

    def _call(self, function: str, arguments: tuple[Expr, ...]) -> Value:
        tape, x = self.tape, arguments[0]
        match function:
            case "ceiling":
                return self.number(-tree.Call("floor", (-x,)))
            case "frac":
                return self._call("Mod", (x, tree.ONE))
            case "log" if len(arguments) == 2:
                return self._quotient(*(self._call("log", (part,)) for part in arguments))
            case "sign":
                return self._linear("subtract", self.test(x > 0), self.test(x < 0))
        values = [self.number(argument) for argument in arguments]
        first = values[0]
        match function:
            case "Max" | "Min":
                operation = "maximum" if function == "Max" else "minimum"
                return reduce(lambda a, b: self._linear(operation, a, b), values)
            case "Abs":
                opposite = tape.apply("subtract", tape.constant(0), first.register)
                return first._replace(register=tape.apply("maximum", first.register, opposite))
            case "floor":
                return self.plain(tape.apply("floor", self.real(first)), first)
            case "Mod":
                rest = self._linear("remainder", *values)
                is_known = self.test(tree.Call("Abs", (x,)) < 2**53 // rest.scale).register
                return rest._replace(defined=self.all([self._quotient(*values).defined, is_known]))
            case _ if (known := record_of(function, len(values))).numpy:
                result = tape.apply(known.numpy, self.real(first))
                if known.domain == "True":
                    return self.plain(result, first)
                return Value(result, 1, self.all([first.defined, tape.apply("isfinite", result)]))
        raise Unsupported(f"cannot simulate the function {function}")

    def _cases(self, branches: Iterable[tuple[Expr, Expr]]) -> Value:
        tape = self.tape
        cases = [(self.number(value), self.test(when)) for value, when in branches]
        registers, scale = self.aligned(*(value for value, _ in cases))
        result, defined = registers[-1], tape.constant(0)
        for register, (value, test) in zip(registers[::-1], cases[::-1], strict=True):
            result = tape.apply("where", test.register, register, result)
            defined = tape.apply("where", test.register, value.defined, defined)
            defined = self.all([defined, test.defined])
        return Value(result, scale, defined)

    def test(self, condition: Expr, *, lenient: bool = False) -> Value:
        """1 or 0. If `lenient`, an inexact number may miss <=, >= or == by a rounding error."""
        tape = self.tape
        match condition:
            case tree.Truth(holds):
                return self.plain(tape.constant(holds))
            case tree.Relation(">" | ">=" as operator, left, right):
                flipped = right < left if operator == ">" else right <= left
                return self.test(flipped, lenient=lenient)
            case tree.Relation("!=", left, right):
                return self._negated(self.test(tree.Relation("==", left, right)))
            case tree.Relation("<" | "<=" | "==" as operator, left, right):
                return self._compared(operator, left, right, lenient)
            case tree.Logic("not", (operand,)):
                return self._negated(self.test(operand))
            case tree.Logic("and", operands):
                return reduce(self._both, map(self.test, operands))
            case tree.Logic("or", operands):
                failures = (self._negated(self.test(operand)) for operand in operands)
                return self._negated(reduce(self._both, failures))
            case tree.Property("integer", (x,)):
                nearest = tree.Call("floor", (x + Fraction(1, 2),))
                value = self.number(x)
                if self.is_exact(value) and value.scale == 1:
                    return self.plain(self.true, value)
                return self._compared("==", x, nearest, lenient)
        raise Unsupported(f"cannot simulate the condition {condition}")

    def _compared(self, operator: str, left: Expr, right: Expr, lenient: bool) -> Value:
        tape, sides = self.tape, (self.number(left), self.number(right))
        if lenient and operator != "<" and not all(map(self.is_exact, sides)):
            gap = left - right if operator == "<=" else tree.Call("Abs", (left - right,))
            return self.test(gap <= ROUNDING)
        (a, b), _ = self.aligned(*sides)
        if operator == "==" and tape.range(a) == BIT and tape.known(b) == 0:
            return self.plain(tape.negation(a), *sides)
        operation = {"<": "less", "<=": "less_equal", "==": "equal"}[operator]
        return self.plain(tape.apply(operation, a, b), *sides)

    def _negated(self, test: Value) -> Value:
        return test._replace(register=self.tape.negation(test.register))

    def _both(self, first: Value, second: Value) -> Value:
        """One that is defined and false settles it, as in `x != 0 and 1/x > 2`."""
        tape = self.tape
        settled = [self.all([t.defined, tape.negation(t.register)]) for t in (first, second)]
        defined = self.all([first.defined, second.defined])
        defined = reduce(lambda a, b: tape.apply("maximum", a, b), settled, defined)
        return Value(self.all([first.register, second.register]), 1, defined)

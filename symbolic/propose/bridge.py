"""Trees to SymPy and back, for users who write or want SymPy expressions."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import reduce
from typing import Any

import sympy
from sympy.core.function import AppliedUndef

from symbolic.errors import InvalidInput, Unsupported
from symbolic.functions.hypergeometric_functions import hypergeometric_name
from symbolic.functions.names import CONSTANTS, FUNCTIONS, RECORDS, ROUNDINGS, record_of
from symbolic.notation.subscripts import link_subscripts
from symbolic.propose.sympy_sorts import exported_sort, imported_sort
from symbolic.statements.assumptions import Assumptions
from symbolic.statements.declarations import is_beyond_reals
from symbolic.statements.templates import template
from symbolic.tree import nodes as tree
from symbolic.tree.building import mirrored, plain_product
from symbolic.tree.nodes import Expr, as_expr, as_fraction
from symbolic.tree.sort_nodes import COMPLEX_PARTS
from symbolic.tree.traversal import substitute, term_name

MAX_BITS = 1_000_000
MAX_COUNT, MAX_DEGREE = 20_000, 300

# SymPy's automatic rules for these are sometimes wrong, so only fractions may trigger them.
_OUR_NAMES = {record.sympy: name for (name, _), record in RECORDS.items() if record.sympy}
_CONNECTIVES = {
    "and": sympy.And,
    "or": sympy.Or,
    "not": sympy.Not,
    "implies": sympy.Implies,
    "iff": sympy.Equivalent,
}
_RANGES = {tree.Sum: sympy.Sum, tree.Product: sympy.Product, tree.Integral: sympy.Integral}
_SIGNS = {">": "positive", ">=": "nonnegative", "<": "negative", "<=": "nonpositive"}
_NOTHING = Assumptions()


def _no_form(expr: Expr) -> Any:
    raise Unsupported(f"SymPy has no form for {expr}")


@dataclass(frozen=True)
class Naming:
    """What the names of a tree become in SymPy."""

    own: Mapping[str, Any] = field(default_factory=dict)
    """Symbols to use as they are. Under `name + "[]"` or `name + "()"`, a base or a function."""
    flags: Mapping[str, bool] = field(default_factory=dict)
    """What each other name is declared to be."""
    otherwise: Callable[[Expr], Any] = _no_form
    """Stands in for a node that SymPy has no form for."""

    def binding(self, binder: tree.Binder) -> "Naming":
        """Inside a binder, nothing that is assumed of its variable's namesake applies."""
        name, counts = binder.variable.name, isinstance(binder, tree.Sum | tree.Product)
        most = sympy.Symbol(name, **{"integer" if counts else "real": True})
        theirs = getattr(self.own.get(name), "assumptions0", {})
        if not self.flags and theirs.items() <= most.assumptions0.items():
            return self
        bound = sympy.Symbol(name, **self.flags, **{"integer": True} if counts else {})
        return replace(self, own={**self.own, name: bound})


def real_naming(assumptions: Assumptions) -> Naming:
    """Real symbols, which carry the signs that the assumptions plainly give."""
    flags: dict[str, dict[str, bool]] = {name: {"integer": True} for name in assumptions.integers}
    for fact in assumptions.facts:
        if isinstance(fact, tree.Relation):
            for name, sign in (
                *_plain_sign(fact.left, fact.operator, fact.right),
                *_plain_sign(fact.right, mirrored(fact.operator), fact.left),
            ):
                flags.setdefault(name, {})[sign] = True
    try:
        own = {name: sympy.Symbol(name, real=True, **known) for name, known in flags.items()}
    except ValueError:
        raise Unsupported("the assumptions contradict each other") from None
    return Naming(own, {"real": True})


def own_names(*formulas: Any) -> dict[str, Any]:
    """The symbols, bases and functions in a caller's SymPy expressions, as `Naming.own`."""
    parts = [
        part for f in formulas if isinstance(f, sympy.Basic) for part in sympy.preorder_traversal(f)
    ]
    own: dict[str, Any] = {}
    for part in parts:
        if isinstance(part, sympy.MatrixSymbol):
            own[part.name] = part
        elif part is sympy.I:
            own["I"] = part
        elif isinstance(part, sympy.IndexedBase):
            own[f"{part.name}[]"] = part
        elif isinstance(part, AppliedUndef):
            own[f"{part.name}()"] = part.func
        elif isinstance(part, sympy.Idx) or (
            isinstance(part, sympy.Symbol) and part.name not in own
        ):
            own[str(_imported_atom(part))] = part
    return own


def to_sympy(expr: Expr, assumptions: Assumptions = _NOTHING) -> Any:
    """An expression in real symbols that is equal to `expr` wherever that is defined."""
    return exported(expr, real_naming(assumptions))


def for_caller(expr: Expr, own: Mapping[str, Any] | None = None) -> Any:
    """In the caller's `own` symbols. Any other is a plain one, as `sympify` makes from its name.
    E, Var, Cov and Pr, which SymPy has only for its own random variables, are functions."""

    def as_function(node: Expr) -> Any:
        if (
            isinstance(shown := getattr(node, "shown", node), tree.Statistic)
            and shown.given is None
        ):
            return sympy.Function(shown.kind)(*(exported(a, naming) for a in shown.arguments))
        raise InvalidInput(f"SymPy has no form for {node}")

    naming = Naming(own or {}, otherwise=as_function)
    try:
        return exported(expr, naming)
    except Unsupported as error:
        raise InvalidInput(f"SymPy cannot hold {expr}: {error}") from None


def exported(expr: Expr, naming: Naming) -> Any:
    """Raises `Unsupported` if SymPy has no form for it."""
    try:
        return _exported(expr, naming)
    except (TypeError, ValueError, ZeroDivisionError) as error:
        raise Unsupported(f"SymPy rejects {expr}: {error}") from error


def _plain_sign(side: Expr, operator: str, other: Expr) -> list[tuple[str, str]]:
    bound = as_fraction(other)
    if not isinstance(side, tree.Symbol) or bound is None or operator not in _SIGNS:
        return []
    beyond = bound > 0 if ">" in operator else bound < 0
    if not beyond and bound != 0:
        return []
    return [(side.name, _SIGNS[operator[0] if beyond else operator])]


def _exported(expr: Expr, naming: Naming) -> Any:
    def out(part: Expr) -> Any:
        return _exported(part, naming)

    own, flags = naming.own, naming.flags
    match expr:
        case tree.Number(value):
            return sympy.Rational(value.numerator, value.denominator)
        case tree.Symbol(name):
            return own[name] if name in own else sympy.Symbol(name, **flags)
        case tree.Constant(name):
            return getattr(sympy, name)
        case tree.Indexed(base, indices):
            if (name := term_name(base, indices)) in own:
                return own[name]
            sequence = own.get(f"{base}[]", sympy.IndexedBase(sympy.Symbol(base), **flags))
            return sequence[tuple(map(out, indices))]
        case tree.Add(terms):
            return sympy.Add(*map(out, terms))
        case tree.Neg(operand):
            return -out(operand)
        case tree.Mul(factors):
            return sympy.Mul(*map(out, factors))
        case tree.Div(numerator, denominator):
            return out(numerator) / out(denominator)
        case tree.Pow(base, exponent):
            return _power(out(base), out(exponent))
        case tree.Call(function, (operand,)) if function in COMPLEX_PARTS:
            return getattr(sympy, function)(out(operand))
        case tree.Call(function, arguments):
            return _call(function, [out(argument) for argument in arguments])
        case tree.Apply(function, arguments):
            return own.get(f"{function}()", sympy.Function(function, **flags))(*map(out, arguments))
        case tree.Piecewise(branches):
            return sympy.Piecewise(*[(out(value), out(when)) for value, when in branches])
        case tree.Truth(truth):
            return sympy.true if truth else sympy.false
        case tree.Relation(operator, left, right) if operator != "~=":
            return sympy.Rel(out(left), out(right), operator, evaluate=False)
        case tree.Logic(connective, operands):
            return _CONNECTIVES[connective](*map(out, operands))
        case tree.Binder(body, variable):
            inner = naming.binding(expr)
            if isinstance(expr, tree.Derivative) and expr.point == variable:
                inner = naming
            inside, bound = _exported(body, inner), _exported(variable, inner)
            match expr:
                case tree.Sum() | tree.Product() | tree.Integral():
                    return _RANGES[type(expr)](inside, (bound, out(expr.lower), out(expr.upper)))
                case tree.Limit():
                    return sympy.Limit(inside, bound, out(expr.point), expr.side)
                case tree.Derivative():
                    slope, point = sympy.Derivative(inside, (bound, expr.order)), out(expr.point)
                    return slope if point == bound else sympy.Subs(slope, bound, point)
    found = exported_sort(expr, out) if not naming.flags else None
    return naming.otherwise(expr) if found is None else found


def _power(base: Any, exponent: Any) -> Any:
    if exponent.is_Rational and base not in (0, 1, -1):
        sizes = [max(abs(n.p), n.q).bit_length() for n in base.atoms(sympy.Rational)]
        if abs(exponent) * max(sizes, default=0) > MAX_BITS:
            raise Unsupported("a power is too large to work out")
    return base**exponent


def _call(function: str, arguments: list[Any]) -> Any:
    known = record_of(function, len(arguments))
    most = MAX_DEGREE if known.largest_order else MAX_COUNT
    if known.is_counting and any(a.is_Rational and abs(a) > most for a in arguments):
        raise Unsupported(f"an argument of {function} is too large to work out")
    if function in ("cbrt", "root"):
        radicand, index = (*arguments, sympy.Integer(3))[:2]
        if radicand.is_nonnegative or index.is_even or (1 / index).is_integer:
            return _power(radicand, 1 / index)
        return sympy.sign(radicand) * _power(abs(radicand), 1 / index)
    if not all(argument.is_Rational for argument in arguments):
        if function in ROUNDINGS:
            return getattr(sympy, function)(*arguments, evaluate=False)
        if function in ("gcd", "lcm"):  # SymPy would take these as polynomials.
            raise Unsupported(f"SymPy has no symbolic {function}")
    if routine := known.routine(known.sympy, sympy):
        return routine(*arguments)
    if not known.definition:
        raise Unsupported(f"SymPy has no {function}")
    named = dict(zip(known.parameters, arguments, strict=True))
    return _exported(template(known.definition), Naming(named))


def from_sympy(expr: Any) -> Expr:
    """The tree for a SymPy expression or relation. A float stands for the decimal that it prints
    as. Raises `InvalidInput` for what has no meaning here, such as `nan`."""
    return link_subscripts([_of_any_sort(expr)])[0]


def imported(expr: Any) -> Expr:
    """Like `from_sympy`, but for real formulas alone, and a name such as x_i stays one name."""
    if is_beyond_reals(found := _of_any_sort(expr)):
        raise InvalidInput(f"SymPy's {expr} is not a real number")
    return found


def _of_any_sort(expr: Any) -> Expr:
    if isinstance(expr, sympy.MatrixBase):
        expr = expr.as_immutable()
    if not isinstance(expr, sympy.Basic):
        raise InvalidInput(f"cannot use a {type(expr).__name__} as a formula")
    if (other := imported_sort(expr, _of_any_sort)) is not None:
        return other
    return _imported_atom(expr) if expr.is_Atom else _imported_compound(expr)


def _imported_atom(expr: Any) -> Expr:
    if expr.is_Rational:
        return as_expr(Fraction(int(expr.p), int(expr.q)))
    if expr.is_Float:
        text = sympy.sstr(abs(expr), full_prec=False)
        if abs(sympy.log(abs(expr) or 1)) < MAX_COUNT:
            number = tree.Number(Fraction(text), text)
            return -number if expr < 0 else number
    if isinstance(expr, sympy.Indexed):
        return tree.Indexed(expr.base.name, tuple(map(_of_any_sort, expr.indices)))
    if isinstance(expr, sympy.Symbol | sympy.Idx):
        if expr.is_extended_real and not expr.is_real:
            raise InvalidInput(f"{expr} may be infinite, but symbols here are finite")
        return tree.Symbol(f"{expr.name}{expr.dummy_index}" if expr.is_Dummy else expr.name)
    if expr is sympy.true or expr is sympy.false:
        return tree.Truth(bool(expr))
    if expr == -sympy.oo:
        return -tree.INFINITY
    if str(expr) in CONSTANTS:
        return tree.Constant(str(expr))
    raise InvalidInput(f"cannot use SymPy's {expr}: it is not a real number of a usable size")


def _imported_compound(expr: Any) -> Expr:
    name = type(expr).__name__
    connectives: dict[Any, Any] = {kind: word for word, kind in _CONNECTIVES.items()}
    ranges: dict[Any, Any] = {theirs: ours for ours, theirs in _RANGES.items()}
    _refuse_capture(expr)
    if expr.is_Add:
        return tree.Add(tuple(map(_of_any_sort, expr.as_ordered_terms())))
    if expr.is_Mul or expr.is_Pow:
        return _imported_product(expr)
    if expr.is_Relational:
        return tree.Relation(expr.rel_op, _of_any_sort(expr.lhs), _of_any_sort(expr.rhs))
    if type(expr) in connectives and (name != "Equivalent" or len(expr.args) == 2):
        return tree.Logic(connectives[type(expr)], tuple(map(_of_any_sort, expr.args)))
    if type(expr) in ranges and all(len(limit) == 3 for limit in expr.limits):
        if name != "Integral" and any((b - a + 1).is_negative for _, a, b in expr.limits):
            raise InvalidInput(f"{expr} runs backwards, which to SymPy is not an empty range")
        if name != "Integral" and any(a.is_noninteger for _, a, _ in expr.limits):
            raise InvalidInput(f"{expr} must count from a whole number")
        return reduce(
            lambda body, limit: ranges[type(expr)](body, *map(_of_any_sort, limit)),
            expr.limits,
            _of_any_sort(expr.function),
        )
    if isinstance(expr, sympy.Piecewise):
        return tree.Piecewise(tuple((_of_any_sort(v), _of_any_sort(when)) for v, when in expr.args))
    if isinstance(expr, sympy.Limit):
        side: Any = "+-" if expr.args[2].is_infinite else str(expr.args[3])
        return tree.Limit(
            _of_any_sort(expr.args[0]), _symbol(expr.args[1]), _of_any_sort(expr.args[2]), side
        )
    if isinstance(expr, sympy.Derivative) and all(n.is_Integer for _, n in expr.variable_count):
        result = _of_any_sort(expr.expr)
        for variable, order in expr.variable_count:
            result = tree.Derivative(result, _symbol(variable), _symbol(variable), int(order))
        return result
    if isinstance(expr, sympy.Subs) and len(expr.variables) == 1:
        values = {_symbol(expr.variables[0]).name: _of_any_sort(expr.point[0])}
        return substitute(_of_any_sort(expr.expr), values)
    if isinstance(expr, AppliedUndef) and name in ("E", "Var", "Cov", "Pr"):
        if name == "E" and not any(str(x)[0].isupper() for x in expr.free_symbols):
            raise InvalidInput(f"{expr} would be an expectation; give the function another name")
        kind: Any = name
        return tree.Statistic(kind, tuple(map(_of_any_sort, expr.args)))
    if isinstance(expr, AppliedUndef):
        return tree.Apply(name, tuple(map(_of_any_sort, expr.args)))
    if isinstance(expr, sympy.Indexed | sympy.Idx):
        return _imported_atom(expr)
    usual = name == "Heaviside" and expr.args[1] == sympy.S.Half
    arguments = expr.args[:1] if usual else expr.args
    if isinstance(expr, sympy.hyper):
        name = hypergeometric_name(len(expr.ap), len(expr.bq))
        arguments = (*expr.ap, *expr.bq, expr.argument)
    name = _OUR_NAMES.get(name, name)
    if len(arguments) in FUNCTIONS.get(name, ()):
        return tree.Call(name, tuple(map(_of_any_sort, arguments)))
    raise InvalidInput(f"cannot use this form of SymPy's {name}")


def _refuse_capture(expr: Any) -> None:
    """SymPy tells its symbols apart by what they carry too. A tree has only their names."""
    if isinstance(expr, sympy.Limit):
        bound = expr.args[1:2]
    elif type(expr) in (*_RANGES.values(), sympy.Subs):
        bound = expr.variables
    else:
        bound = [x for x, _ in getattr(expr, "variable_count", ())]
    for x in bound:
        if any(y != x and str(y) == str(x) and not y.is_Dummy for y in expr.args[0].free_symbols):
            raise InvalidInput(f"two different SymPy symbols are both called {x}")


def _symbol(expr: Any) -> tree.Symbol:
    if not isinstance(symbol := _of_any_sort(expr), tree.Symbol):
        raise InvalidInput(f"expected a variable, not {symbol}")
    return symbol


def _imported_product(expr: Any) -> Expr:
    above: list[Expr] = []
    below: list[Expr] = []
    negative = False
    for factor in expr.as_ordered_factors():
        base, exponent = factor.args if factor.is_Pow else (factor, sympy.S.One)
        if factor.is_Rational:
            negative ^= factor.p < 0
            above += [as_expr(abs(int(factor.p)))] * (abs(factor.p) != 1)
            below += [as_expr(int(factor.q))] * (factor.q != 1)
        elif exponent.is_Rational and exponent < 0:
            below.append(_imported_power(base, -exponent))
        else:
            above.append(_imported_power(base, exponent))
    top, bottom = plain_product(above), plain_product(below)
    quotient = top / bottom if below else top
    return -quotient if negative else quotient


def _imported_power(base: Any, exponent: Any) -> Expr:
    if exponent == sympy.S.Half:
        return tree.Call("sqrt", (_of_any_sort(base),))
    return _of_any_sort(base) if exponent == 1 else _of_any_sort(base) ** _of_any_sort(exponent)

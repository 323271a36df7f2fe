"""What KL, entropy, characteristic functions, N(x; m, v) and an nth derivative stand for."""

from collections.abc import Iterator
from dataclasses import replace

from symbolic.algebra import forms
from symbolic.algebra.differentiation import differentiate
from symbolic.algebra.dimensions import SCALAR, Inverse, Shapes
from symbolic.calculus.existence import support
from symbolic.errors import Unsupported
from symbolic.functions.distributions import FAMILIES, MULTIVARIATE_NORMAL
from symbolic.methods.other_sorts.complex_formulas import formula
from symbolic.methods.other_sorts.problem import Problem, by_field_laws
from symbolic.statements.assumptions import conjuncts
from symbolic.statements.domain import is_infinite, is_whole
from symbolic.statements.randomness import validity
from symbolic.statements.templates import instance, template
from symbolic.tree import nodes as tree
from symbolic.tree import sort_nodes as sorts
from symbolic.tree.building import PI, call, equal, plus, power, replaced, times
from symbolic.tree.nodes import ONE, ZERO, Call, Distributed, Expr, Mul, Statistic, Symbol
from symbolic.tree.sort_nodes import IMAGINARY_UNIT, MatrixCall, Transpose
from symbolic.tree.traversal import children, free_symbols, has_node, map_children, substitute, walk

_MAX_DEGREE = 4


class Definitions:
    """Each result is equal to what it replaces wherever the `needs` hold."""

    def __init__(self, problem: Problem, shapes: Shapes) -> None:
        self.problem, self.shapes = problem, shapes
        self.laws = {f.variable: f for f in problem.facts if isinstance(f, Distributed)}
        self.needs: list[Expr] = []
        self.implied: list[Expr] = []
        """True wherever the formula is defined."""

    def put_in(self, expr: Expr) -> Expr:
        known = len(self.needs), len(self.implied)
        expr = map_children(expr, self.put_in)
        if isinstance(expr, tree.Binder | tree.Piecewise | tree.Logic):
            self.needs += self.implied[known[1] :]
            del self.implied[known[1] :]
            own = {expr.variable.name} if isinstance(expr, tree.Binder) else set()
            if any(own & free_symbols(need) for need in self.needs[known[0] :]):
                raise Unsupported(f"cannot work out {expr}")
        match expr:
            case sorts.Gaussian(point, mean, variance):
                return self._gaussian(tree.Add((point, tree.Neg(mean)), brackets="("), variance)
            case sorts.NthDerivative(body, x, point, order):
                self.implied += [tree.Property("integer", (order,)), order >= 0]
                if any(self.shapes.of(node) != SCALAR for node in walk(body)):
                    raise Unsupported(f"no formula is known for {expr}")
                t = Symbol("x'")
                found = self._derivative(substitute(body, {x.name: t}), t, order)
                self.needs = [substitute(need, {t.name: point}) for need in self.needs]
                self.implied = [substitute(fact, {t.name: point}) for fact in self.implied]
                return substitute(found, {t.name: point})
            case sorts.Information(_, variables, None) if all(x in self.laws for x in variables):
                return self._information(expr)
            case Statistic(
                "E", (Call("exp", (exponent,)) | tree.Pow(tree.Constant("E"), exponent),), None
            ):
                return self._characteristic(exponent) or expr
            case Call("elliptic_f" | "elliptic_e", (_, _)) if self.problem.is_complex(expr):
                return self._elliptic(expr)
        return expr

    def _elliptic(self, node: Call) -> Expr:
        """An incomplete integral is continued from its strip by whole half turns."""
        (angle, m), turn = node.arguments, Symbol("pi'")
        complete = call("elliptic_k" if node.function == "elliptic_f" else "elliptic_e", m)
        if m == ZERO:
            return angle
        if has_node(angle, Call, tree.Pow) or IMAGINARY_UNIT in walk(angle):
            return node
        match forms.coefficients(replaced(angle, PI, turn), turn.name):
            case [rest, turns] if is_whole(
                forms.simplify(turns * (1 + (rest == ZERO))), self.problem.integers
            ):
                self.needs += [tree.Relation("!=", m, ONE)] * (node.function == "elliptic_f")
                return 2 * turns * complete + (
                    ZERO if rest == ZERO else call(node.function, rest, m)
                )
        return node

    def _gaussian(self, gap: Expr, variance: Expr) -> Expr:
        rows, columns = self.shapes.of(gap)
        if (rows, columns) == SCALAR:
            self.implied.append(variance > 0)
            return call("exp", -(gap**2) / (2 * variance)) / call("sqrt", 2 * PI * variance)
        gap, size = (gap, rows) if columns == ONE else (Transpose(gap), columns)
        if self.shapes.of(variance) != (size, size):
            variance = Mul((variance, sorts.Identity(size)))
        self.implied.append(tree.Property("positive_definite", (variance,)))
        distance = Mul((Mul((Transpose(gap), Inverse(variance))), gap))
        return call("exp", -distance / 2) / call(
            "sqrt", Mul(((2 * PI) ** size, MatrixCall("det", variance)))
        )

    def _derivative(self, body: Expr, x: Symbol, n: Expr) -> Expr:
        def slope_of(inner: Expr) -> Expr:
            """Of something linear in x."""
            if has_node(inner, Call, tree.Binder) or x in walk(
                slope := by_field_laws(differentiate(inner, x.name))
            ):
                raise Unsupported(f"no formula is known for the derivatives of {body}")
            return slope

        varying = [part for part in children(body) if x in walk(part)]
        match body:
            case _ if x not in walk(body):
                return body * call("KroneckerDelta", n, 0)
            case Symbol():
                return x * call("KroneckerDelta", n, 0) + call("KroneckerDelta", n, 1)
            case tree.Add() | tree.Neg():
                return map_children(body, lambda part: self._derivative(part, x, n))
            case tree.Div(top, bottom) if x in walk(bottom):
                base, degree = children(bottom) if isinstance(bottom, tree.Pow) else (bottom, ONE)
                return self._derivative(Mul((top, tree.Pow(base, times(-1, degree)))), x, n)
            case Mul() | tree.Div() if len(varying) == 1:
                return map_children(
                    body, lambda p: self._derivative(p, x, n) if x in walk(p) else p
                )
            case Mul(factors) if len(varying) == 2 and self.problem.is_real(varying[0]):
                if (own := forms.coefficients(varying[0], x.name)) and len(own) <= _MAX_DEGREE + 1:
                    fixed = (factor for factor in factors if x not in walk(factor))
                    return times(
                        *fixed, plus(*self._leibniz(varying[0], varying[1], x, n, len(own)))
                    )
            case Call("exp", (u,)) | tree.Pow(tree.Constant("E"), u):
                return power(slope_of(u), n) * body
            case Call("sin" | "cos" as wave, (u,)):
                return power(slope_of(u), n) * call(wave, u + n * PI / 2)
            case Call("sinh" | "cosh" as wave, (u,)):
                other = call("exp", -u) * power(-1, n) * (1 if wave == "cosh" else -1)
                return power(slope_of(u), n) * (call("exp", u) + other) / 2
            case Call("log", (u,)) if not self.problem.is_complex(self.problem.claim):
                self.needs += [n >= 1]
                self.implied.append(u > 0)
                return power(-1, n - 1) * call("factorial", n - 1) * power(slope_of(u), n) / u**n
            case tree.Pow(base, u) if x not in walk(base) and self.problem.is_real(base):
                self.needs.append(base > 0)
                return power(slope_of(u) * call("log", base), n) * body
            case tree.Pow(u, degree) if x not in walk(degree):
                count = tree.as_fraction(degree)
                if count is not None and count < 0 and not count % 1:
                    self.needs.append(tree.Relation("!=", u, ZERO))
                    falling = (
                        power(-1, n)
                        * call("factorial", n - count - 1)
                        / call("factorial", -count - 1)
                    )
                else:
                    self.needs.append(
                        tree.Logic(
                            "or",
                            (u > 0, tree.all_of(tree.Property("integer", (degree,)), degree >= n)),
                        )
                    )
                    falling = call("FallingFactorial", degree, n)
                return falling * power(slope_of(u), n) * u ** (degree - n)
        raise Unsupported(f"no formula is known for the derivatives of {body}")

    def _leibniz(
        self, polynomial: Expr, other: Expr, x: Symbol, n: Expr, count: int
    ) -> Iterator[Expr]:
        """Terms beyond the nth have a binomial of 0, and need a formula that is defined there."""
        if not (isinstance(other, Call) and other.function in ("exp", "sin", "cos")):
            raise Unsupported(f"no formula is known for the derivatives of {other}")
        self.needs.append(tree.Relation("!=", differentiate(other.arguments[0], x.name), ZERO))
        for k in range(count):
            yield call("binomial", n, k) * polynomial * self._derivative(other, x, n - k)
            polynomial = differentiate(polynomial, x.name)

    def _information(self, node: sorts.Information) -> Expr:
        laws = [self.laws[x] for x in node.arguments]
        if node.kind == "entropy" and len(laws) > 1:
            if not self._are_independent(list(node.arguments)):
                raise Unsupported(f"the joint law in {node} is not known")
            return plus(*(self._information(replace(node, arguments=(x,))) for x in node.arguments))
        if (
            free_symbols(tree.Add(tuple(p for law in laws for p in law.parameters)))
            & self.problem.random
        ):
            raise Unsupported(f"a parameter in {node} is random")
        if any(law.family == MULTIVARIATE_NORMAL for law in laws):
            return self._of_normal_vectors(laws)
        x, families = laws[0].variable, [FAMILIES[law.family] for law in laws]
        if node.kind == "entropy" and families[0].entropy:
            return instance(families[0].entropy, *laws[0].parameters)
        if families[0].discrete != families[-1].discrete:
            raise Unsupported(f"{node} is infinite")
        for law in laws:  # At the edge of a family, some values have no chance.
            self.needs += (_strictly(need) for need in conjuncts(validity(law)))
        (low, high), (least, most) = support(laws[0]), support(laws[-1])
        for inner, outer, operator in [(low, least, ">="), (high, most, "<=")]:
            if is_infinite(inner) and inner != outer:
                raise Unsupported(f"{node} is infinite")
            if inner != outer and not is_infinite(outer):
                self.needs.append(tree.Relation(operator, inner, outer))  # type: ignore[arg-type]
        logs = [_log_density(law, x) for law in laws]
        terms = [(times(-1, c), part) for c, part in logs[-1]] + (
            logs[0] if node.kind == "KL" else []
        )
        weights: dict[Expr, list[Expr]] = {}
        for weight, part in terms:
            weights.setdefault(part, []).append(weight)
        kept = ((plus(*ws), part) for part, ws in weights.items() if not forms.is_zero(plus(*ws)))
        means = (times(w, part) for w, part in kept)
        return plus(*(Statistic("E", (term,)) if x in walk(term) else term for term in means))

    def _of_normal_vectors(self, laws: list[Distributed]) -> Expr:
        if any(law.family != MULTIVARIATE_NORMAL for law in laws):
            raise Unsupported("a vector and a number have no divergence")
        size = self.shapes.of(laws[0].variable)[0]
        (mean, spread), (centre, other) = laws[0].parameters, laws[-1].parameters
        own, theirs = (call("log", MatrixCall("det", matrix)) for matrix in (spread, other))
        if len(laws) == 1:
            return (size * call("log", 2 * PI) + size + own) / 2
        gap = tree.Add((centre, tree.Neg(mean)), brackets="(")
        distance = ZERO if centre == mean else Mul((Mul((Transpose(gap), Inverse(other))), gap))
        return (
            MatrixCall("trace", Mul((Inverse(other), spread))) + distance - size + theirs - own
        ) / 2

    def _are_independent(self, variables: list[Expr]) -> bool:
        return len(variables) < 2 or (
            any(
                isinstance(fact, tree.Property)
                and fact.name == "independent"
                and {*variables} <= {*fact.arguments}
                for fact in self.problem.facts
            )
            and len({*variables}) == len(variables)
        )

    def _characteristic(self, exponent: Expr) -> Expr | None:
        """Of an exponent that is I times a real, linear function of independent variables."""
        names = sorted(free_symbols(exponent) & self.problem.random)
        variables: list[Expr] = [Symbol(name) for name in names]
        unit = Symbol("I'")
        real = replaced(exponent, IMAGINARY_UNIT, unit)
        if (
            not names
            or has_node(exponent, tree.Indexed, tree.Binder, Statistic)
            or not self.problem.is_real(real)
        ):
            return None
        if not all(x in self.laws for x in variables) or not self._are_independent(variables):
            return None
        factors = [call("exp", substitute(exponent, dict.fromkeys(names, ZERO)))]
        for x in variables:
            law, rate = self.laws[x], forms.simplify(differentiate(real, str(x)) / unit)
            text = FAMILIES[law.family].characteristic
            if not text or free_symbols(tree.Add((rate, *law.parameters))) & {
                unit.name,
                *self.problem.random,
            }:
                return None
            roots = (
                n for n in walk(real) if isinstance(n, tree.Pow) and not is_whole(n.exponent, ())
            )
            if has_node(real, Call) or next(roots, None):
                return None
            factors.append(formula(text, u=law.parameters[0], v=law.parameters[-1], w=rate))
        return Mul(tuple(factors))


def _strictly(need: Expr) -> Expr:
    if isinstance(need, tree.Relation) and need.operator in ("<=", ">="):
        return replace(need, operator="<" if need.operator == "<=" else ">")
    return need


def _log_density(law: Distributed, x: Expr) -> list[tuple[Expr, Expr]]:
    """As weights and parts. Inside a family, every factor of its density is positive."""
    text = "u^w*(1 - u)^(1 - w)" if law.family == "Bernoulli" else FAMILIES[law.family].density

    def logs(expr: Expr, weight: Expr) -> Iterator[tuple[Expr, Expr]]:
        match expr:
            case Mul(factors):
                for factor in factors:
                    yield from logs(factor, weight)
            case tree.Div(top, bottom):
                yield from logs(top, weight)
                yield from logs(bottom, times(-1, weight))
            case tree.Pow(base, exponent):
                yield from logs(base, times(weight, exponent))
            case Call("exp", (exponent,)):
                yield weight, exponent
            case _ if expr != ONE:
                yield weight, call("log", expr)

    values = {"u": law.parameters[0], "v": law.parameters[-1], "w": x}
    general = template(text)
    return [(substitute(w, values), substitute(part, values)) for w, part in logs(general, ONE)]


def moments_of(law: Distributed, *, is_used: bool) -> list[Expr]:
    """What is known of a multivariate normal vector, or of its parameters alone."""
    mean, spread = law.parameters
    moments = [
        equal(mean, Statistic("E", (law.variable,))),
        equal(spread, Statistic("Var", (law.variable,))),
    ]
    return [*moments * is_used, tree.Property("positive_definite", (spread,))]

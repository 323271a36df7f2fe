"""The identity theorem: holomorphic sides that agree on real intervals agree throughout.

Where a formula in holomorphic functions is defined, it leaves out of its domain only thin sets,
which do not disconnect it. So it is enough to find a connected domain that meets the real line,
and that no branch cut crosses.
"""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

from symbolic.algebra.differentiation import differentiate
from symbolic.errors import Unsupported
from symbolic.methods.other_sorts.problem import Problem, Prover, Step, by_field_laws
from symbolic.statements.domain import is_infinite, is_whole, negation
from symbolic.statements.sorts import Form, Sort, Values
from symbolic.statements.templates import named_arguments, record, template
from symbolic.tree import nodes as tree
from symbolic.tree.building import call, equal, plus, unequal
from symbolic.tree.nodes import ZERO, Call, Expr, Relation, Symbol, all_of
from symbolic.tree.sort_nodes import COMPLEX_PARTS, IMAGINARY_UNIT
from symbolic.tree.traversal import children, free_symbols, has_node, substitute, transform, walk

NEGATIVE_AXIS = "u <= 0"
_TWO_RAYS = "u <= -1 or u >= 1"
_BESSEL = ("besselj", "bessely", "besseli", "besselk")
_CUTS = {
    **dict.fromkeys([(name, 2) for name in (*_BESSEL, "zeta", "expint")], NEGATIVE_AXIS),
    **dict.fromkeys([(name, 1) for name in ("factorial", "trigamma", "harmonic")], "False"),
    **dict.fromkeys([(name, 2) for name in ("polygamma", "beta")], "False"),
}
"""In the main argument, for the functions whose records leave it open."""
_POLYNOMIAL_FOR_WHOLES = ("binomial", "RisingFactorial", "FallingFactorial")
_MEROMORPHIC_IN_ALL = {*_BESSEL, "zeta", "beta", "polylog", "uppergamma", "lowergamma", "expint"}
"""As functions of their other parameters."""


def cut_of(function: Call, integers: frozenset[str]) -> str | None:
    """The real u on its branch cut, if it is known to be meromorphic elsewhere."""
    name, arguments = function.function, function.arguments
    if name in COMPLEX_PARTS:
        return None
    if name in _POLYNOMIAL_FOR_WHOLES:
        return "False" if is_whole(arguments[1], integers) else None
    if name in ("besselj", "besseli") and is_whole(arguments[0], integers):
        return "False"
    return _CUTS.get((name, len(arguments)), record(function).cut)


def off_the_cut(function: Call, cut: str) -> Expr:
    return _Slit(cut, record(function).is_cut_imaginary).avoided_by(named_arguments(function)["u"])


def with_branches(relation: Expr) -> Expr:
    """The same, but with principal values even if nothing in it is complex any more."""
    if not isinstance(relation, Relation):
        return relation
    if is_infinite(relation.left):
        return replace(relation, right=relation.right + ZERO * IMAGINARY_UNIT)
    return replace(relation, left=relation.left + ZERO * IMAGINARY_UNIT)


class _Survey:
    """What the formula needs in order to be holomorphic in the complex variables."""

    def __init__(self, problem: Problem, names: frozenset[str]) -> None:
        self.problem, self.names = problem, names
        self.cuts: list[tuple[Call, str, tuple[Expr, ...]]] = []
        """Each function that has one, its cut, and the ranges of the counters around it."""
        self.needs: list[tuple[Expr, tuple[Expr, ...]]] = []
        """At a base of 0, a power is not holomorphic in its exponent."""
        self.in_series: set[str] = set()
        self.has_transform = False
        self.integers = problem.integers

    def visit(self, expr: Expr, varying: frozenset[str], within: tuple[Expr, ...] = ()) -> None:
        def varies(*parts: Expr) -> bool:
            return any(free_symbols(part) & varying for part in parts)

        if not varies(expr):
            return None
        match expr:
            case Symbol() | tree.Add() | tree.Neg() | tree.Mul() | tree.Div():
                pass
            case tree.Pow(base, exponent) if varies(base):
                if not is_whole(exponent, self.integers):
                    self.cuts.append((Call("log", (base,)), NEGATIVE_AXIS, within))
            case tree.Pow(base):
                self.needs.append((unequal(base, 0), within))
            case Call(name) if (cut := cut_of(expr, self.integers)) is not None:
                others = (x for key, x in named_arguments(expr).items() if key != "u")
                if (
                    name not in _MEROMORPHIC_IN_ALL
                    and not name.startswith("hyp")
                    and varies(*others)
                ):
                    raise Unsupported(f"{expr} is not known to be holomorphic")
                if cut != "False" and varies(named_arguments(expr)["u"]):
                    self.cuts.append((expr, cut, within))
                elif cut == NEGATIVE_AXIS:
                    u = named_arguments(expr)["u"]
                    clear = off_the_cut(expr, cut) if name == "zeta" else unequal(u, 0)
                    self.needs.append((clear, within))
            case tree.Derivative(body, variable, point) if variable == point and varies(point):
                return self.visit(body, varying, within)
            case tree.Sum() | tree.Product() | tree.Integral():
                return self._over_range(expr, varying, within)
            case _:
                raise Unsupported(f"{expr} is not known to be holomorphic")
        for child in children(expr):
            self.visit(child, varying, within)
        return None

    def _over_range(
        self,
        node: tree.Sum | tree.Product | tree.Integral,
        varying: frozenset[str],
        within: tuple[Expr, ...],
    ) -> None:
        k = Symbol(f"{node.variable.name}'{len(within)}")
        body, ends = substitute(node.body, {node.variable.name: k}), (node.lower, node.upper)
        is_finite, has_fixed_ends = (
            not any(map(is_infinite, ends)),
            not free_symbols(all_of(*ends)) & varying,
        )
        if not isinstance(node, tree.Integral):
            self.integers |= {k.name}
        if is_finite and has_fixed_ends and not isinstance(node, tree.Integral):
            return self.visit(
                body, varying, (*within, tree.Property("integer", (k,)), k >= ends[0], k <= ends[1])
            )
        if (
            is_finite
            and isinstance(node, tree.Integral)
            and self._is_entire(body, {*varying, k.name})
        ):
            return self.visit(tree.Add(ends), varying, within)
        factors = [pair for pair in _factors(body, 1) if free_symbols(pair[0]) & varying]
        if not has_fixed_ends or isinstance(node, tree.Product):
            raise Unsupported(f"{node} is not known to be holomorphic")
        own = free_symbols(body) & varying
        is_series = isinstance(node, tree.Sum) and len(own) == 1 and not is_infinite(ends[0])
        if is_series and all(n > 0 and self._is_power(f, k, *own) for f, n in factors):
            self.in_series |= own
            return None
        if len(factors) != 1 or not self._is_kernel(factors[0][0], k, varying):
            raise Unsupported(f"{node} is not known to be holomorphic")
        self.has_transform = True
        return None

    def _is_entire(self, expr: Expr, varying: set[str]) -> bool:
        def is_fine(node: Expr) -> bool:
            match node:
                case tree.Div(_, bottom):
                    return not free_symbols(bottom) & varying
                case tree.Pow(base, exponent):
                    count = tree.as_fraction(exponent)
                    return base == tree.Constant("E") or (
                        count is not None and count >= 0 and not count % 1
                    )
                case Call() if cut_of(node, self.integers) == "False":
                    others = [x for key, x in named_arguments(node).items() if key != "u"]
                    has_poles = "u" in free_symbols(template(record(node).domain))
                    return not has_poles and not free_symbols(all_of(*others)) & varying
            return isinstance(node, Symbol | tree.Add | tree.Neg | tree.Mul)

        return all(is_fine(node) for node in walk(expr) if free_symbols(node) & varying)

    def _is_power(self, factor: Expr, k: Symbol, z: str) -> bool:
        """(c z)^(a k + b). A power series that converges at a point does so nearer to 0."""
        base, exponent = children(factor) if isinstance(factor, tree.Pow) else (factor, tree.ONE)
        slope = tree.as_fraction(_slope(exponent, k.name))
        return (
            is_whole(exponent, self.integers)
            and slope is not None
            and slope >= 0
            and not has_node(base, Call, tree.Pow)
            and z not in free_symbols(by_field_laws(base / Symbol(z)))
        )

    def _is_kernel(self, factor: Expr, t: Symbol, varying: frozenset[str]) -> bool:
        """exp(-s t) or t^s. Such a transform is holomorphic on each strip where it converges."""
        match factor:
            case Call("exp", (exponent,)) | tree.Pow(tree.Constant("E"), exponent):
                scale: Expr = t
            case tree.Pow(base, exponent) if base == t:
                scale = tree.ONE
            case _:
                return False
        slopes = (by_field_laws(_slope(exponent, name) / scale) for name in varying)
        return not has_node(exponent, Call) and all(tree.as_fraction(s) is not None for s in slopes)


def _slope(expr: Expr, name: str) -> Expr:
    return by_field_laws(differentiate(expr, name))


def _factors(expr: Expr, sign: int) -> Iterator[tuple[Expr, int]]:
    match expr:
        case tree.Mul() | tree.Neg():
            for part in children(expr):
                yield from _factors(part, sign)
        case tree.Div(top, bottom):
            yield from _factors(top, sign)
            yield from _factors(bottom, -sign)
        case _:
            yield expr, sign


def by_continuation(problem: Problem, proves: Prover) -> Iterator[Step]:
    claim = problem.claim
    names = frozenset(
        unknown.name
        for unknown, sort in problem.sorts.items()
        if sort.values == Values.COMPLEX and unknown.name in free_symbols(claim)
    )
    are_plain = all(
        unknown.form == Form.SINGLE and not sort.is_random
        for unknown, sort in problem.sorts.items()
        if sort.values == Values.COMPLEX
    )
    if not (names and are_plain and isinstance(claim, Relation) and claim.operator == "=="):
        return
    if is_infinite(claim.left) or is_infinite(claim.right):
        return
    survey = _Survey(problem, names)
    with suppress(Unsupported):
        survey.visit(claim.left - claim.right, names)
        others = replace(
            problem, facts=tuple(f for f in problem.facts if not free_symbols(f) & names)
        )
        if all(
            proves(others.instead(with_branches(need), *within)) for need, within in survey.needs
        ):
            yield from _steps(problem, survey, proves)


def _steps(problem: Problem, survey: _Survey, proves: Prover) -> Iterator[Step]:
    assert isinstance(problem.claim, Relation)
    names, method = survey.names, "the identity theorem"
    variables = [Symbol(name) for name in sorted(names)]
    others = tuple(fact for fact in problem.facts if not free_symbols(fact) & names)
    bare = replace(problem, facts=others)
    real = bare.declaring(Sort(), names).instead(with_branches(problem.claim))

    bounds = [fact for fact in problem.facts if _is_convex(fact, problem, survey)]
    clear = (
        bare.instead(off_the_cut(function, cut), *bounds, *within)
        for function, cut, within in survey.cuts
    )
    if bounds and all(map(proves, clear)):
        yield Step(
            method, (real.instead(real.claim, *(transform(f, _on_the_line) for f in bounds)),)
        )
    if survey.has_transform:
        return
    if not survey.cuts:
        yield Step(method, (real,))
    slits = _slits(problem, survey, proves)
    if slits is None or any(
        slits[z].text == _TWO_RAYS for z in slits if z.name in survey.in_series
    ):
        return
    # Any real interval off the cuts will do, and some spare the real proof its hard cases.
    wholes = [
        call("Abs", Symbol(n)) for n in sorted(problem.integers & free_symbols(problem.claim))
    ]
    for least in (ZERO, plus(*wholes, 2)):
        ranges = (
            slits[z].gap(z) if z in slits and slits[z].text != NEGATIVE_AXIS else z > least
            for z in variables
        )
        yield Step(method, (real.instead(real.claim, *ranges),))
        if (
            not wholes
            and all(slit.text != NEGATIVE_AXIS for slit in slits.values())
            and len(slits) == len(variables)
        ):
            return


class _Slit(NamedTuple):
    """A cut in the plane of one variable: one ray, or two opposite ones. The rest is connected."""

    text: str
    is_imaginary: bool = False

    def avoided_by(self, z: Expr) -> Expr:
        u = z * IMAGINARY_UNIT if self.is_imaginary else z
        is_on = all_of(
            equal(call("im", u), 0), substitute(template(self.text), {"u": call("re", u)})
        )
        return tree.Logic("not", (is_on,))

    def gap(self, z: Expr) -> Expr:
        return z > 0 if self.is_imaginary else negation(substitute(template(self.text), {"u": z}))


def _slits(problem: Problem, survey: _Survey, proves: Prover) -> dict[Symbol, _Slit] | None:
    """One for each variable that needs it, such that no function has a cut anywhere else.

    A principal value on a cut is a limit from one side. If all the functions agree on the side,
    the identity extends to the cut. Otherwise the assumptions must keep the variable off it.
    """
    slits: dict[Symbol, _Slit] = {}
    unclear = []
    for function, cut, within in survey.cuts:
        own = free_symbols(named_arguments(function)["u"]) & survey.names
        if len(own) != 1:
            return None
        z = Symbol(*own)
        slit = _in_the_plane_of(z, function, cut, lambda c: proves(problem.instead(c, *within)))  # noqa: B023
        if slit is None or slits.setdefault(z, slit) != slit:
            unclear.append((z, off_the_cut(function, cut), within))
    others = tuple(fact for fact in problem.facts if not free_symbols(fact) & survey.names)
    for z, is_clear, within in unclear:
        away = slits.setdefault(z, _Slit(NEGATIVE_AXIS)).avoided_by(z)
        throughout = replace(problem, facts=others).instead(is_clear, away, *within)
        if not (proves(problem.instead(away)) and proves(throughout)):
            return None
    return slits


def _in_the_plane_of(
    z: Symbol, function: Call, cut: str, holds: Callable[[Expr], bool]
) -> _Slit | None:
    """The function's cut, if its argument is z, or a multiple that leaves the cut a known one."""
    u, slit = named_arguments(function)["u"], _Slit(cut, record(function).is_cut_imaginary)
    if u == z:
        return slit
    if any(isinstance(node, Call | tree.Pow) and z in walk(node) for node in walk(u)):
        return None
    scale, unit = by_field_laws(u / z), IMAGINARY_UNIT
    if cut == _TWO_RAYS and scale in (unit, -unit, -tree.ONE):
        return slit._replace(is_imaginary=slit.is_imaginary != (scale != -tree.ONE))
    is_stretch = cut == NEGATIVE_AXIS and z not in walk(scale)
    return slit if is_stretch and holds(with_branches(scale > 0)) else None


def _on_the_line(node: Expr) -> Expr:
    return node.arguments[0] if isinstance(node, Call) and node.function == "re" else node


def _is_convex(fact: Expr, problem: Problem, survey: _Survey) -> bool:
    """Whether it is an open disc about 0, or an open half-space that bounds real parts alone."""
    if not isinstance(fact, Relation) or fact.operator not in ("<", ">"):
        return False
    own = free_symbols(fact) & survey.names
    small, large = children(fact)[:: 1 if fact.operator == "<" else -1]
    if not own or not problem.declaring(Sort(), own).is_real(
        line := transform(small - large, _on_the_line)
    ):
        return False
    if (
        isinstance(small, Call)
        and small.function == "Abs"
        and isinstance(small.arguments[0], Symbol)
    ):
        return problem.is_real(large) and not survey.has_transform
    outside = transform(fact, lambda node: ZERO if _on_the_line(node) is not node else node)
    return (
        not own & (survey.in_series | free_symbols(outside))
        and not has_node(line, Call, tree.Pow)
        and all(tree.as_fraction(_slope(line, name)) is not None for name in own)
        and all(_is_affine(node, own) for node in walk(fact) if _on_the_line(node) is not node)
    )


def _is_affine(node: Expr, names: frozenset[str]) -> bool:
    inside = _on_the_line(node)
    return not has_node(inside, Call) and all(
        tree.as_fraction(_slope(inside, name)) is not None for name in names
    )


def clear_of_cuts(body: Expr, problem: Problem) -> Iterator[Expr]:
    """What a derivative needs in order to exist, since no function has one on its cut."""
    for node in (node for node in walk(body) if problem.is_complex(node)):
        if isinstance(node, tree.Pow) and not is_whole(node.exponent, problem.integers):
            node = Call("log", (node.base,))
        cut = cut_of(node, problem.integers) if isinstance(node, Call) else None
        if isinstance(node, Call) and cut not in (None, "False") and problem.is_complex(node):
            yield off_the_cut(node, cut or "")

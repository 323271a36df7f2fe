"""Each field of each record, against the other fields and against mpmath."""

import math
import random
import subprocess
import sys
from contextlib import suppress
from fractions import Fraction
from functools import cache
from itertools import pairwise, product
from pathlib import Path

import mpmath
import pytest

from derivations import evaluate, prove, to_latex
from derivations.model.formulas import read
from numeric.certified.balls import ball, is_finite
from numeric.certified.enclosure import Undefined, Unsupported, decide, enclose
from numeric.certified.precision import flint_precision, mpmath_precision
from numeric.estimates.agreement import estimate
from numeric.estimates.multiprecision import Failure, Floats, to_ball, to_float
from numeric.instances.complex_balls import to_acb
from numeric.instances.evaluator import value_of
from numeric.instances.instance import Instance
from symbolic.algebra.differentiation import differentiate
from symbolic.algebra.intervals import point
from symbolic.algebra.ranges import range_of
from symbolic.functions.names import RECORDS
from symbolic.propose.bridge import to_sympy
from symbolic.statements.assumptions import conjuncts
from symbolic.statements.domain import conditions_of
from symbolic.statements.templates import said_of, template
from symbolic.tree.building import call as call_of
from symbolic.tree.nodes import Call, Symbol, all_of, as_expr
from symbolic.tree.sort_nodes import IMAGINARY_UNIT
from symbolic.tree.traversal import substitute

EDGES = [Fraction(x) for x in "-7/3 -2 -1 -1/2 0 1/5 1/2 1 2 3 17/5".split()]  # noqa: SIM905
each_record = pytest.mark.parametrize("record", RECORDS.values(), ids=lambda r: r.signature)


def call_at(record, values):
    return Call(record.name, tuple(map(as_expr, values)))


def value(expr, bits=80):
    """A ball; None if it is certainly undefined; or an infinite ball."""
    try:
        with flint_precision(bits):
            return ball(enclose(expr, bits=bits))
    except Undefined:
        return None


def is_close(a, b, tolerance=1e-12):
    return abs(a - b) < tolerance * (1 + abs(b))


@cache
def table(signature):
    """The record's value at the edges, or at a draw from them if it has many parameters."""
    record = next(r for r in RECORDS.values() if r.signature == signature)
    count, rng = len(record.parameters), random.Random(signature)
    points = list(product(EDGES, repeat=count)) if count <= 2 else []
    for pool in (EDGES, EDGES[4:8], EDGES[7:10]) * 14 * (count > 2):
        last = rng.choice(EDGES if pool is EDGES else EDGES[4:8])
        points.append((*rng.choices(pool, k=count - 1), last))
    return [(at, value(call_at(record, at))) for at in dict.fromkeys(points)]


def is_beyond_arb(record, at):
    """Arb sums these series only within their radius."""
    return record.name in ("hyp3f2", "hyp4f3") and abs(at[-1]) >= 1


def values_of(record, most=16):
    found = [(at, y) for at, y in table(record.signature) if y is not None and is_finite(y)]
    return random.Random(0).sample(found, min(most, len(found)))


@each_record
def test_the_kernel_and_the_evaluator_agree_on_the_domain(record):
    symbols = tuple(map(Symbol, record.parameters))
    in_general = all_of(*conditions_of(Call(record.name, symbols)))
    for at, y in table(record.signature):
        assert y is None or is_finite(y) or is_beyond_arb(record, at), at
        assert decide(in_general, dict(zip(record.parameters, at, strict=True))) is (y is not None)
        assert decide(all_of(*conditions_of(call_at(record, at)))) is (y is not None), at


@each_record
def test_values_agree_with_mpmath_and_with_floats(record):
    compared, quick = 0, record.routine(record.math, math)
    for at, y in values_of(record):
        assert not quick or is_close(quick(*map(float, at)), y), at
        with mpmath_precision(80), suppress(Failure):
            assert is_close(to_ball(Floats(None).call(record.name, *map(to_float, at))), y), at
            compared += 1
    assert compared >= 2 or record.mpmath == ""


@each_record
def test_each_formula_has_the_value_of_the_function(record):
    for at, y in values_of(record, most=60):
        call = call_at(record, at)
        if record.definition:
            assert is_close(value(said_of(call, record.definition)), y), at
        if record.reduction:
            with suppress(Unsupported):
                other = value(said_of(call, record.reduction))
                assert is_close(other, y) if other is not None else not record.is_shorthand, at


@each_record
def test_sympy_means_the_same_by_it(record):
    for at, y in values_of(record, most=2):
        theirs = to_sympy(call_at(record, at)).evalf(15)
        assert not theirs.is_Number or is_close(float(theirs), y, 1e-9), at


def identities(record):
    """Premises, and formulas for the function under them."""
    found = [*record.values, *record.formulas, *record.recurrences]
    for symmetry, moved, text in [
        (record.mirror, "-u", "({1})*CALL"),
        (record.period, "u - {1}", "CALL + {2}"),
    ]:
        if symmetry:
            arguments = ", ".join(moved if p == "u" else p for p in record.parameters)
            call = f"{record.name}({arguments})"
            found.append((symmetry[0], text.replace("CALL", call).format(*symmetry)))
    return found


def places_for(record, premise):
    """Edges, moved to meet the equations of a premise."""
    equations = [
        fact for fact in conjuncts(template(premise)) if getattr(fact, "operator", "") == "=="
    ]
    places = [at for at, _ in table(record.signature)]
    for at in random.Random(premise).sample(places, len(places)):
        named = dict(zip(record.parameters, map(as_expr, at), strict=True))
        for fact in equations:
            named[fact.left.name] = substitute(fact.right, named)
        if "u <= 0" in premise:
            named["u"] = -call_of("Abs", named["u"])
        if "2*u/pi" in premise:
            named["u"] = template("pi/2") * round(at[record.parameters.index("u")])
        yield Call(record.name, tuple(named.values()))


def by_mpmath(expr):
    with mpmath_precision(80), suppress(Failure):
        return to_ball(Floats(None).compiled(expr)({}))


@each_record
def test_each_identity_holds_against_mpmath(record):
    for premise, formula in identities(record):
        compared = 0
        for call in places_for(record, premise):
            conditions = [said_of(call, premise), *conditions_of(call)]
            if compared == 5:
                break
            if all(decide(c) or (decide(c) is None and "u/pi" in premise) for c in conditions):
                ours, theirs = value(said_of(call, formula)), by_mpmath(call)
                assert ours is not None or (premise, formula) in record.recurrences, (call, formula)
                theirs = value(call) if theirs is None or not theirs.is_finite() else theirs
                if ours is not None and ours.is_finite() and theirs.is_finite():
                    assert is_close(ours, theirs, 1e-9), (str(call), formula)
                    compared += 1
        assert compared, formula


def fast_quadrature(body):
    def at_square(t):
        return float(2 * t * integrand({"u": mpmath.mpf(t * t)}))

    integrand = Floats(None).compiled(body)
    return mpmath.fp.quad(at_square, [0, 1, 6])


@each_record
def test_a_transform_agrees_with_quadrature(record):
    for transform, kernel in [(record.mellin, "u^(s - 1)"), (record.laplace, "exp(-s*u)")]:
        if transform:
            tried = ({"a": as_expr(0), "s": as_expr(Fraction(s, 2))} for s in (1, -1, 3))
            named = next(n for n in tried if decide(substitute(template(transform[1]), n)))
            gap = f"Integral({kernel}*{record.signature}, (u, 0, oo)) - ({transform[0]})"
            if record.name in ("besseli", "besselk"):  # These fall fast, after a weak pole.
                area = fast_quadrature(substitute(template(gap), named).terms[0].body)
                gap = f"{area} - ({transform[0]})"
            assert abs(estimate(substitute(template(gap), named), 16, {})) < 1e-3


def differentiated(record, at, parameter):
    """With the other parameters put in first, so that a factor 0 hides what has no value."""
    named = dict(zip(record.parameters, map(as_expr, at), strict=True))
    call = Call(record.name, tuple((named | {parameter: Symbol("x")}).values()))
    return substitute(differentiate(call, "x"), {"x": named[parameter]})


def slopes_beside(record, at, parameter):
    """The difference quotient on each side that is in the domain."""
    for step in (Fraction(1, 2**50), -Fraction(1, 2**50)):
        moved = (x + step * (p == parameter) for p, x in zip(record.parameters, at, strict=True))
        if (there := value(call_at(record, moved), 160)) is not None:
            with flint_precision(160):
                quotient = (there - value(call_at(record, at), 160)) / ball(step)
            yield quotient


@each_record
def test_a_derivative_is_the_slope_wherever_it_has_a_value_and_has_one_where_smooth(record):
    def is_smooth(at):
        return decide(said_of(call_at(record, at), record.smooth or record.domain))

    for parameter, text in record.derivatives.items():
        smooth = [at for at, _ in values_of(record) if is_smooth(at)]
        assert smooth
        for at in smooth:
            slope = value(said_of(call_at(record, at), text))
            assert sum(is_close(q, slope, 1e-9) for q in slopes_beside(record, at, parameter)) == 2
        others = [at for at, _ in values_of(record, most=200) if not is_smooth(at)]
        for at in others if parameter not in record.jumps else ():
            slope = value(differentiated(record, at, parameter))
            sides = [] if slope is None else list(slopes_beside(record, at, parameter))
            if len(sides) == 2 and is_close(*sides, 1e-6):
                assert is_close(sides[0], slope, 1e-6), at


@each_record
def test_parity_trend_image_and_wholeness_hold(record):
    found = dict(table(record.signature))
    for at, y in values_of(record):
        call = call_at(record, at)
        bounds = range_of(call, {})
        assert not (y < float(bounds.low) - 1e-9 or y > float(bounds.high) + 1e-9), at
        if record.image:
            assert decide(substitute(template(record.image), {"y": call})) is not False, at
        if record.parity:
            assert is_close(value(call_at(record, [-at[0]])), record.parity * y), at
        if " " in record.symmetric:
            assert is_close(value(call_at(record, (at[1], at[0], *at[2:]))), y), at
        if record.undoes and value(inner := Call(record.undoes, call.arguments)) is not None:
            assert is_close(value(Call(record.name, (inner,))), ball(at[0]), 1e-9)
        if record.whole == "always" or (record.whole and all(x.denominator == 1 for x in at)):
            assert y.is_integer(), at
    if record.trend:
        run = [y for (x,), y in found.items() if y is not None and (x >= 0 or record.parity != 1)]
        assert all(record.trend * (b - a) > 0 for a, b in pairwise(run))
        (x,), y = values_of(record)[0]
        bounds = range_of(Call(record.name, (Symbol("u"),)), {"u": point(x)})
        assert bounds.high - bounds.low < 1e-9


@each_record
def test_the_first_terms_are_off_by_no_more_than_their_error(record):
    for place, (terms, error) in record.near.items():
        gaps = []
        for far in (20, 40):
            if place in ("oo", "-oo"):
                u = Fraction(far if place == "oo" else -far)
            else:
                u = Fraction(0 if place == "singularity" else place) + Fraction(
                    -1 if place == "1" else 1, far
                )
            call = call_at(record, [u if p == "u" else 2 for p in record.parameters])
            if value(call) is not None:
                size = said_of(call, error or "1/10^20")
                gaps.append(abs(value((call - said_of(call, terms)) / size, 400)))
        assert gaps and all(gap < 40 for gap in gaps) and gaps[-1] < 1.5 * gaps[0] + 1, place


@each_record
def test_an_asymptotic_series_is_off_by_less_than_its_next_term(record):
    if record.series:
        call = call_at(record, [30 if p == "u" else Fraction(5, 2) for p in record.parameters])
        _, first, factor, weight = (said_of(call, text) for text in record.series)
        terms = [factor * substitute(weight, {"k": as_expr(k)}) / 900**k for k in (1, 2, 3, 4)]
        rest = call - first - terms[0] - terms[1] - terms[2]
        assert 0.9 < value(rest / terms[3], 400) < 1


@each_record
def test_a_normal_mean_agrees_with_quadrature(record):
    if record.normal_mean:
        mean = substitute(template(record.normal_mean), {"m": as_expr(1), "v": as_expr(2)})
        body = f"{record.signature}*exp(-(u - 1)^2/4)/sqrt(4*pi)"
        assert is_close(value(template(f"Integral({body}, (u, -20, 20))")), value(mean))


@each_record
def test_each_formula_for_complex_arguments_agrees_with_mpmath(record):
    def ours(text, **named):
        formula = substitute(
            template(text), {k: template(f"({x}) + 0*I") for k, x in named.items()}
        )
        return complex(to_acb(value_of(substitute(formula, {"I": IMAGINARY_UNIT}), Instance())))

    theirs, others = record.routine(record.mpmath, mpmath), {"a": 2, "b": 3}
    fixed = {p: others[p] for p in record.parameters if p in others}

    def expected(z):
        return pytest.approx(complex(theirs(*(fixed.get(p, z) for p in record.parameters))))

    for x in (-2.5, -0.25, 0.25, 2.5) if theirs else ():
        for text in filter(None, (record.continuation, record.in_logarithms)):
            assert ours(text, u=x, **fixed) == expected(x)
            assert ours(text, u=f"{x}*I", **fixed) == expected(x * 1j)
        if record.at_imaginary:
            named = {k: as_expr(Fraction(v)) for k, v in {"u": x, **fixed}.items()}
            if decide(substitute(template(record.at_imaginary[0]), named)):
                assert ours(record.at_imaginary[1], u=x, **fixed) == expected(x * 1j)


@pytest.mark.parametrize(
    ("call", "expected", "slope"),
    [
        ("expit(x)", mpmath.sigmoid, "expit(x)*expit(-x)"),
        ("asech(x)", mpmath.asech, "-1/(x*sqrt(1 - x^2))"),
        ("dawson(x)", lambda x: x * mpmath.hyp1f1(1, 1.5, -x * x), "1 - 2*x*dawson(x)"),
    ],
)
def test_a_function_that_is_only_a_record_works_in_every_layer(call, expected, slope):
    assert read(to_latex(call)) == read(call)
    for text, z in [("1/2", 0.5), ("1/2 + I", 0.5 + 1j)]:
        digits = evaluate(call.replace("(x)", f"({text})"))
        assert digits.certified and complex(digits) == pytest.approx(complex(expected(z)))
    assert to_sympy(read(call.replace("(x)", "(1/2)"))).evalf() == pytest.approx(expected(0.5))
    assert prove(f"Derivative({call}, x) = {slope}", "0 < x < 1").verdict == "proved"
    assert prove(f"Derivative({call}, x) = -({slope})", "0 < x < 1").verdict == "refuted"


def test_a_new_function_is_one_record():
    script = Path(__file__).with_name("one_more_record.py")
    result = subprocess.run([sys.executable, script], capture_output=True, text=True, check=False)
    assert result.stdout.split() == ["passed"], result.stderr


def test_the_records_load_no_library():
    code = "import sys, symbolic.functions.names; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, check=True).stdout
    assert not {b"flint", b"sympy", b"mpmath", b"numpy"} & set(loaded.split())

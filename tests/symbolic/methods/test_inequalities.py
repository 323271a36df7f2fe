"""Inequalities in several variables, and for any number of terms.

`SOUNDNESS_CLAIMS=20000 pytest -s` on this file tries 2,000 random claims in place of 20.
"""
# ruff: noqa: E501

import math
import os
import random
from contextlib import suppress
from fractions import Fraction
from itertools import islice, product

import pytest
from flint import fmpq_mat, fmpq_mpoly_ctx
from scipy import integrate

from derivations.judging import kernel
from derivations.judging.glance import Glance
from derivations.model.formulas import read
from numeric.certified.enclosure import decide, enclose
from numeric.witnesses.floats import Floats
from symbolic.budget import OutOfTime, time_limit
from symbolic.errors import Unsupported
from symbolic.functions.distributions import FAMILIES
from symbolic.methods.difference import difference_of
from symbolic.methods.inequalities.cone_cover import Cover, View
from symbolic.methods.inequalities.polynomial_problems import Posing
from symbolic.methods.inequalities.positivity import by_cones, by_squares_or_cones
from symbolic.methods.inequalities.squares_check import Certificate, Positivity, Squares
from symbolic.statements.assumptions import Assumptions
from symbolic.statements.domain import conditions_of
from symbolic.statements.goal import Goal
from symbolic.statements.templates import instance
from symbolic.tree.nodes import all_of, as_expr, as_fraction

ABC = "a > 0; b > 0; c > 0"
TERMS = "n >= 1; integer(n)"
CONES, SQUARES = "cones", "sum of squares"

# Each is true with the first value in its braces, and false with the second.
CLAIMS = [
    (CONES, f"a/(b + c) + b/(c + a) + c/(a + b) >= {{3/2|1.501}}; {ABC}"),
    (CONES, f"a/b + b/c + c/a {{>=|>}} 3; {ABC}"),
    (CONES, "a^3 + b^3 + c^3 + 3*a*b*c + {1|0} > a*b*(a + b) + b*c*(b + c) + c*a*(c + a); a >= 0; b >= 0; c >= 0"),
    (CONES, f"a^3 + b^3 + c^3 >= a + b + c; {ABC}; a*b*c {{>=|<=}} 1"),
    (CONES, f"a*b + b*c + c*a <= {{3|2.99}}; {ABC}; a + b + c = 3"),
    (CONES, f"sqrt(a + b) + sqrt(b + c) + sqrt(c + a) <= sqrt({{6|5.99}}*(a + b + c)); {ABC}"),
    (CONES, f"((a + b)*(b + c)*(c + a))^(1/3) >= {{2|2.01}}*sqrt((a*b + b*c + c*a)/3); {ABC}"),
    (CONES, "a^3*b + b^3*c + c^3*a {>=|<=} (a^2*b^2 + b^2*c^2 + c^2*a^2); a >= b; b >= c; c >= 0"),
    (SQUARES, "(a^2 + b^2 + c^2 + d^2 + x^2)^2 >= {3|5.1}*(a^3*b + b^3*c + c^3*d + d^3*x + x^3*a)"),
    (SQUARES, "a*b + b*c + c*d + d*x + x*a >= -{0.81|0.8}; a^2 + b^2 + c^2 + d^2 + x^2 = 1"),
    ("Hölder", f"a/(a + 3*b)^(1/3) + b/(b + 3*c)^(1/3) + c/(c + 3*d)^(1/3) + d/(d + 3*a)^(1/3) >= {{2.3|2.6}}; {ABC}; d > 0; a + b + c + d = 4"),
    ("tangent", f"exp(a) + exp(b) + exp(c) >= {{3|3.01}}*E; {ABC}; a*b*c = 1"),
    ("", f"a*b*c >= {{8|8.1}}; {ABC}; 1/(1 + a) + 1/(1 + b) + 1/(1 + c) = 1"),
    ("Jensen", f"Product(x[i], (i, 1, n))^(1/n) <= Sum(x[i], (i, 1, n))/(n + {{0|1}}); x[i] > 0; {TERMS}"),
    ("Jensen", f"Sum(p[i]*log(p[i]/q[i]), (i, 1, n)) >= 0; p[i] > 0; q[i] > 0; Sum(p[i], (i, 1, n)) = 1; Sum(q[i], (i, 1, n)) = {{1|2}}; {TERMS}"),
    ("Jensen", f"exp(Sum(x[i], (i, 1, n))/n) {{<=|>=}} Sum(exp(x[i]), (i, 1, n))/n; {TERMS}"),
    ("tangent", f"Sum(x[i]/(1 + x[i]^2), (i, 1, n)) <= 3*n/10; x[i] >= {{0|-9}}; Sum(x[i], (i, 1, n)) = n/3; {TERMS}"),
    ("Cauchy", f"Sum(a[i]^2/b[i], (i, 1, n)) {{>=|>}} Sum(a[i], (i, 1, n))^2/Sum(b[i], (i, 1, n)); b[i] > 0; {TERMS}"),
    ("Hölder", f"Sum(x[i], (i, 1, n))^3 <= n^2*Sum(x[i]^3, (i, 1, n)); x[i] >= {{0|-1}}; {TERMS}"),
    ("Chebyshev", f"n*Sum(a[i]*b[i], (i, 1, n)) >= Sum(a[i], (i, 1, n))*Sum(b[i], (i, 1, n)); a[i] <= a[i + 1]; b[i] {{<=|>=}} b[i + 1]; {TERMS}"),
    ("Chebyshev", "Pr(Abs(X - m) >= k*s) <= 1/k^{2|3}; E(X) = m; Var(X) = s^2; s > 0; k > 0"),
    ("Cantelli", "Pr(X - m >= a) <= v/(v + {1|2}*a^2); E(X) = m; Var(X) = v; a > 0; v > 0"),
    ("Markov", "Pr(X >= a) <= 2*exp(-t*a); E(exp(t*X)) <= 2; t {>|<} 0"),
    ("Chernoff", "Pr(X >= n*(p + t)) <= exp(-{2|3}*n*t^2); X ~ Binomial(n, p); t > 0; 0 < p < 1"),
    ("Chernoff", "Pr(X >= a) <= exp(-r)*(E*r/a)^a; X ~ Poisson(r); a {>|<} r; r > 0; a > 0"),
    ("Chernoff", f"Pr(Sum(X[i], (i, 1, n)) >= n*t) <= exp(-n*t^2/2); X[i] ~ Normal(0, 1); t > 0; {{independent(X[i])|n > 1}}; {TERMS}"),
    ("Chernoff", "Pr(Y >= X) <= exp(-m*d^2/{4|3}); X ~ Normal(u + d, 1/sqrt(m)); Y ~ Normal(u, 1/sqrt(m)); independent(X, Y); d > 0; m >= 1"),
    ("Chernoff", f"Pr(Sum(Y[i], (i, 1, n))/n >= Sum(X[i], (i, 1, n))/n) <= exp(-n*d^2/4); X[i] ~ Normal(u + d, 1); Y[i] ~ Normal(u, 1); independent(X[i]); independent(Y[i]); independent({{X, Y|X[i], Y[i]}}); d > 0; {TERMS}"),
    ("expectations", "Var(sin(X)) = (1 - exp(-{2|1}*s^2))/2; X ~ Normal(0, s)"),
    ("Chernoff", "Pr(Sum(X[k], (k, n, n + 9)) >= 10) <= 1/2; X[i] ~ Bernoulli(1/2); independent(X[i]); integer(n); n >= 1; {n > 1|E(n) > 1}"),
    ("rounding", "m*d + n*d*exp(-m*d^2/4) <= {1|0}*d + 4/d*(1 + log(n*d^2/4)); m = ceiling(4/d^2*log(n*d^2/4)); d > 0; n*d^2 > 4; n > 0"),
]  # fmt: skip


def proof_of(line, choice, seconds):
    before, rest = line.split("{")
    values, after = rest.split("}")
    claim, *facts = map(read, (before + values.split("|")[choice] + after).split(";"))
    return kernel.search_proof(claim, Assumptions().given(*facts), seconds=seconds)


@pytest.mark.parametrize(("method", "line"), CLAIMS)
def test_a_claim_is_proved_and_its_near_miss_is_not(method, line, monkeypatch):
    assert method in ", ".join(proof_of(line, 0, 60).methods())
    monkeypatch.setattr(Glance, "refutes", lambda self, goal: False)
    assert proof_of(line, 1, 0.08) is None


@pytest.mark.parametrize("tie", ["(a - b)^2*c <= 0", "a^2 + b^2 <= 2*a*b"])
def test_a_constraint_that_holds_only_inside_a_cone_is_not_dropped(tie):
    goal = Goal(
        read("a^2 + b^2 + c^2 >= 5*a*b"), Assumptions().given(*map(read, [tie, *ABC.split(";")]))
    )
    cover = Cover(Posing.of(difference_of(goal), kernel.holds).homogeneous())
    for place in range(len(cover.constraints)):
        for cone in list(cover.open):
            cover.narrow(View(cover, cone), place)
    assert any(len(cone) == 3 for cone in cover.open)


def test_a_wrong_certificate_is_rejected():
    x, y = fmpq_mpoly_ctx.get(("x", 2), "degrevlex").gens()

    def shows(target, entries):
        squares = [Squares((), [x, y], fmpq_mat(2, 2, entries))]
        return Positivity(target, (), ()).is_shown_by(Certificate(0, squares, []))

    assert shows(x**2 + 2 * x * y + y**2, [1, 1, 1, 1])
    assert not shows(x**2 + 2 * x * y, [1, 1, 1, 1])
    assert not shows(x**2 + 4 * x * y + y**2, [1, 2, 2, 1])
    assert not shows(x**2 + 3 * x * y + y**2, [1, 3, 0, 1])


@pytest.mark.parametrize("name", [name for name, family in FAMILIES.items() if family.cumulants])
def test_a_bound_on_a_generating_function_holds(name):
    family, (u, v) = FAMILIES[name], map(as_expr, (3, 0.4) if name == "Binomial" else (0.6, 1.5))
    ends = (instance(end, u, v) for end in (family.lower, family.upper))
    lower, upper = (
        float(as_fraction(e)) if as_fraction(e) is not None else s * 90
        for e, s in zip(ends, (-1, 1), strict=True)
    )
    density = Floats().function(instance(family.density, u, v, read("x")))
    for t in -2, -0.3, 0.25:

        def term(x, t=t):
            return density({"x": float(x)}) * math.exp(t * x)

        if family.discrete:
            mean = sum(map(term, range(int(lower), int(upper) + 1)))
        else:
            mean = integrate.quad(term, lower, upper, limit=200)[0]
        for bound in family.cumulants:
            assert math.log(mean) <= float(enclose(instance(bound, u, v, as_expr(t)))) + 1e-7


PARTS = ["a", "b", "a*b", "a^2", "a + b", "a + 2*b", "a - b", "a*b*c", "a - 1", "a^2 + b*c", "1"]
SHAPES = ["({})", "({})*({})", "({})/({})", "sqrt({})", "({})*sqrt({})", "({})/sqrt({})", "Abs({})"]
SHAPES += ["({})^(1/3)", "({})^2", "Max({}, {})", "sqrt(({})*({}))", "sqrt(({})/({}))"]
REGIONS = [
    ABC,
    ABC,
    "a >= 0; b >= 0; c >= 0",
    "a > 0; b > 0",
    "a >= b; b >= c",
    "a >= 1; b >= 1; c >= 0",
]
REGIONS += ["a >= 0; b >= 0; c >= 0; a <= 2; b <= 2; c <= 2", "a^2 + b^2 + c^2 <= 3"]
TIES = [
    "",
    "",
    "a + b + c = 3",
    "a*b*c = 1",
    "a*b*c >= 1",
    "a*b + b*c + c*a <= 3",
    "a*(b - c) >= 0",
]
TIES += [
    "a^2 + b^2 + c^2 = 3",
    "a*b + b*c + c*a = 0",
    "a + b + c = a*b*c",
    "a + b = 2*c",
    "a*b*c = 0",
    "a^2 + b^2 <= 2*a*b",
]
GRID = [Fraction(text) for text in ["-32", "-1", "0", "1/32", "1/2", "1", "2", "32"]]


def random_sum(generator):
    term = generator.choice(SHAPES).format(*generator.choices(PARTS, k=2))
    turns = generator.choice(
        [["abc"], ["abc", "bac"], ["abc", "bca", "cab"], ["abc", "bca", "cab"]]
    )
    hidden = term.replace("Abs", "@").replace("Max", "#")
    text = " + ".join(hidden.translate(str.maketrans("abc", turn)) for turn in turns)
    return read(text.replace("@", "Abs").replace("#", "Max"))


def close_calls(generator):
    """Goals whose bound is about the least value on the grid, with the points where that is."""
    points = [dict(zip("abc", point, strict=True)) for point in product(GRID, repeat=3)]
    rough = [{name: float(x) for name, x in point.items()} for point in points]
    while True:
        first, second = random_sum(generator), random_sum(generator)
        value = generator.choice([first - second, first / second, -first / second, first, -first])
        texts = filter(None, f"{generator.choice(REGIONS)};{generator.choice(TIES)}".split(";"))
        facts = [*map(read, texts), *conditions_of(value, frozenset())]
        at, margin = Floats().function(value), Floats().margin(all_of(*facts))
        values = [(at(floats), place) for place, floats in enumerate(rough) if margin(floats) >= 0]
        values = sorted(pair for pair in values if abs(pair[0]) < 1e6)
        plain = [
            v
            for v, place in values
            if all(x == 0 or 0.1 < abs(x) < 9 for x in rough[place].values())
        ]
        if plain and plain[0] < values[0][0] + 1e-9:  # Else it may fall for ever.
            shift = Fraction(generator.choice([0, 0, 1, -50]), 100)
            bound = Fraction(plain[0]).limit_denominator(1000) + shift
            claim = generator.choice([value >= bound, value >= bound, value > bound])
            yield Goal(claim, Assumptions().given(*facts)), [points[p] for _, p in values[:20]]


def test_cones_and_squares_prove_nothing_that_fails_on_a_grid():
    count, proved = max(20, int(os.environ.get("SOUNDNESS_CLAIMS", "0")) // 10), 0
    generator = random.Random(int(os.environ.get("SOUNDNESS_SEED", "0")))
    for goal, points in islice(close_calls(generator), count):
        method = generator.choice([by_cones, by_cones, by_cones, by_squares_or_cones])
        with suppress(Unsupported, OutOfTime), time_limit(0.15):
            if any(method(difference_of(goal), lambda side: kernel.holds(side, seconds=0.05))):
                proved += 1
                for point in points:
                    is_met = decide(all_of(*goal.assumptions.facts), point)
                    assert not (is_met and decide(goal.statement, point) is False), goal
    print(f"{proved} of {count} proved")
    assert proved >= count // 10

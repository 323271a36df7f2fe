"""Each special method, on random variants of what it is meant for, against mpmath.

Nothing looks for counterexamples, since that would hide an unsound method. What is proved must
hold at every point tried, and what is worked out must have the value that mpmath gives it.
SOUNDNESS_CLAIMS sets how many to draw, and SOUNDNESS_SEED the number of the first.
"""

import ast
import math
import operator
import os
import re
from collections import Counter
from contextlib import suppress
from fractions import Fraction
from functools import cache
from pathlib import Path
from random import Random

import mpmath
import pytest

from derivations.judging import kernel
from derivations.judging.glance import Glance
from derivations.model.formulas import read
from numeric.certified.balls import ball
from numeric.certified.enclosure import enclose
from symbolic.budget import OutOfTime, time_limit
from symbolic.calculus.closed_forms import NoValue, resolve
from symbolic.statements.assumptions import Assumptions
from symbolic.statements.elaboration import elaborate
from tests.derivations.judging.plain_values import OPERATORS

pytestmark = pytest.mark.slow

LINES = Path(__file__).with_name("method_cases.txt").read_text(encoding="utf-8").splitlines()
PATTERNS, method = [], ""
for line in LINES:
    if line.startswith("["):
        method = line[1:-1]
    elif line and line[0] != "#":
        PATTERNS.append((method, line))

CASES = int(os.environ.get("SOUNDNESS_CLAIMS", len(PATTERNS)))
FIRST = int(os.environ.get("SOUNDNESS_SEED", "0"))
SECONDS, WHOLE = 0.2, "ijkmnrs"
REALS = [Fraction(text) for text in ["1", "1", "1/2", "2", "1/4", "3", "-1", "-1/3", "0", "-5/2"]]

mp = mpmath.mp.clone()
mp.dps = 25
NAMES = {
    "oo": mp.inf,
    "E": mp.e,
    "GoldenRatio": mp.phi,
    "Abs": abs,
    "Max": max,
    "Mod": operator.mod,
    "ceiling": mp.ceil,
    "integer": lambda x: abs(x - mp.nint(x)) < 1e-20,
    "gcd": lambda m, n: mp.mpf(math.gcd(whole(m), whole(n))),
    "lcm": lambda m, n: mp.mpf(math.lcm(whole(m), whole(n))),
    "totient": lambda n: mp.mpf(sum(math.gcd(k, whole(n)) == 1 for k in range(small(n)))),
    "lucas": lambda n: mp.fib(n - 1) + mp.fib(n + 1),
    "chebyshevt": mp.chebyt,
    "chebyshevu": mp.chebyu,
    "elliptic_k": mp.ellipk,
    "elliptic_e": mp.ellipe,
    "elliptic_f": mp.ellipf,
    "LambertW": mp.lambertw,
}


def whole(x):
    if not mp.isint(x):
        raise ArithmeticError
    return int(x)


def small(n):
    if not 0 < n < 3000:
        raise ArithmeticError
    return whole(n)


def value(node, point):
    def part(inner, **bound):
        return value(inner, point | bound)

    match node:
        case ast.Constant(number):
            return mp.mpf(str(number))
        case ast.Name(name):
            return point[name] if name in point else NAMES.get(name) or getattr(mp, name)
        case ast.Subscript(ast.Name(name), index):
            return point[f"{name}_{whole(part(index))}"]
        case ast.UnaryOp(sign, operand):
            return -part(operand) if isinstance(sign, ast.USub) else part(operand)
        case ast.BinOp(left, op, right):
            return OPERATORS[type(op)](part(left), part(right))
        case ast.Compare(left, [op], [right]):
            sides = part(left), part(right)
            if any(abs(mp.im(side)) > 1e-12 or not mp.isfinite(side) for side in sides):
                raise ArithmeticError
            gap = mp.re(sides[0] - sides[1])
            return OPERATORS[type(op)](gap * (abs(gap) > 1e-12 * (1 + abs(sides[0]))), 0)
        case ast.Call(ast.Name("Derivative"), [body, ast.Name(x)]):
            return mp.diff(lambda t: part(body, **{x: t}), point[x])
        case ast.Call(ast.Name("Limit"), [body, ast.Name(x), _]):
            with mp.workdps(700):
                return part(body, **{x: mp.mpf(600)})
        case ast.Call(ast.Name(kind), [body, ast.Tuple([ast.Name(x), *ends])]):
            return total(kind, lambda t: part(body, **{x: mp.mpf(t)}), *map(part, ends))
        case ast.Call(function, arguments):
            return part(function)(*map(part, arguments))


def total(kind, f, lower, upper):
    if kind == "Integral":
        cuts = [0, 1, *(mp.pi * k / 6 for k in (-1, 1)), *(k * 2 for k in range(-8, 9))]
        with mp.workdps(15):
            places = sorted({lower, upper, *(cut for cut in cuts if lower < cut < upper)})
            return mp.quad(lambda t: without_poles(f, t), places, maxdegree=3)
    if upper < mp.inf:
        return (mp.fsum if kind == "Sum" else mp.fprod)(map(f, range(int(lower), int(upper) + 1)))
    if kind == "Sum":
        return total(kind, f, lower, 150)
    return 2 * total(kind, f, lower, 400) - total(kind, f, lower, 200)


def without_poles(f, t):
    """A node can be rounded onto an end."""
    with suppress(ZeroDivisionError):
        return y if mp.isfinite(y := f(t)) else 0
    return 0


@cache
def parsed(text):
    return ast.parse(text.strip().replace("^", "**"), mode="eval").body


def at(text, point):
    """None where it has no value."""
    with suppress(ArithmeticError, ValueError):
        return value(
            parsed(text), {x: mp.mpf(v.numerator) / v.denominator for x, v in point.items()}
        )
    return None


def points(formula, facts, random, tries):
    """Each meets those assumptions that are not about chance."""
    facts = [fact for fact in facts if "~" not in fact and "independent" not in fact]
    names = sorted({*re.findall(r"\b[a-z]\b(?!\[)", " ".join([formula, *facts]))} - {"i", "k"})
    has_terms = "[" in formula
    for _ in range(tries if names else 1):
        reach = 3 if has_terms else random.choice([3, 7, 13])
        point = {
            x: Fraction(random.randint(-reach, reach)) if x in WHOLE else random.choice(REALS)
            for x in names
        }
        for x in "xy" * has_terms:
            terms = random.choices(REALS[: random.choice([2, 6, 6, 10])], k=4)
            terms = sorted(terms, reverse=random.random() < 0.4)
            point |= {f"{x}_{i}": term for i, term in enumerate(terms, 1)}
        indices = (1, 2, 3)[: 1 + 2 * has_terms]
        if all(at(fact, point | {"i": Fraction(i)}) for fact in facts for i in indices):
            yield point


def variant(pattern, random):
    """With no source of chance, the first."""
    named, steadiness = {}, random.choice([0, 0.5, 0.7]) if random else 1

    def chosen(found):
        name, _, listed = found[1].rpartition(":")
        options = listed.split("|")
        if len(options) == 1:
            return named[listed]
        named[name] = (
            random.choice(options) if random and random.random() > steadiness else options[0]
        )
        return named[name]

    while found := re.search(r"\{([^{}]*)\}", pattern):
        pattern = pattern[: found.start()] + chosen(found) + pattern[found.end() :]
    stated, _, plain = pattern.partition(" @ ")
    formula, *facts = stated.split(" ; ")
    return formula, facts, plain or formula


def outcome(formula, facts, plain, random, seconds):
    given = Assumptions().given(*map(read, facts), integers=WHOLE)
    if re.search("[<=>]", formula):
        if not kernel.search_proof(read(formula), given, seconds=seconds):
            return "open"
        truths = {at(plain, point) for point in points(plain, facts, random, 150)}
        assert False not in truths, (formula, facts)
        return "confirmed" if True in truths else "unchecked"
    statement, closed = elaborate(read(formula), given), None
    with suppress(OutOfTime, NoValue), time_limit(2 * seconds):
        closed = resolve(statement.claim, statement.assumptions, kernel._Search().oracle)
    if closed is None:
        return "open"
    point = next(points(plain, facts, random, 150))
    ours, theirs = float(ball(enclose(closed, point, 128))), at(plain, point)
    # mpmath stops short of a limit, and of the tail of a wave.
    tolerance = 2e-2 if "Limit" in formula else 2e-3
    assert abs(ours - theirs) < tolerance * (1 + abs(ours)), (formula, facts, point, str(closed))
    return "confirmed"


def test_no_method_is_wrong_on_random_variants(monkeypatch):
    monkeypatch.setattr(Glance, "refutes", lambda self, goal: False)
    tally, seen = Counter(), set()
    for case in range(FIRST, FIRST + CASES):
        (method, pattern), random = PATTERNS[case % len(PATTERNS)], Random(case)
        if (text := str(drawn := variant(pattern, random))) not in seen:
            seen.add(text)
            tally[method, outcome(*drawn, random, SECONDS)] += 1
    print(dict(sorted(tally.items())))
    assert sum(n for (_, end), n in tally.items() if end == "confirmed") > len(seen) // 5


@pytest.mark.parametrize(("method", "pattern"), PATTERNS)
def test_the_first_variant_is_within_reach(method, pattern):
    """Or else the test above would show nothing of the method."""
    assert outcome(*variant(pattern, None), Random(0), 60) == "confirmed"

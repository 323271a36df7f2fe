"""No verdict is wrong on random claims whose truth is known some other way.

A true claim comes from rewriting a random expression by identities. A false one is a true one
mutated until it fails at a known point, by an evaluation that shares no code with the product.
Claims about sequences, random variables and definitions are drawn beside a model that meets their
assumptions. What fails there must not be proved, and every witness is worked out again.
SOUNDNESS_CLAIMS sets how many to draw, and SOUNDNESS_SEED the number of the first, so that a long
run can be made in parts. A case is the same in every part that has it.
"""

import gc
import os
import re
from collections import Counter
from fractions import Fraction
from itertools import islice, product
from random import Random
from unittest.mock import patch

import pytest

from derivations import Derivation, InvalidInput
from derivations.judging.glance import Glance
from derivations.judging.judge import judge
from derivations.judging.kernel import search_proof
from symbolic.notation.text.parser import parse_text
from symbolic.statements.assumptions import Assumptions
from tests.derivations.judging.plain_values import truth_at

pytestmark = pytest.mark.slow

CLAIMS = int(os.environ.get("SOUNDNESS_CLAIMS", "120"))
SEED = int(os.environ.get("SOUNDNESS_SEED", "0"))
SECONDS, KERNEL_SECONDS = 0.2, 0.055

# Both sides of each are equal wherever both are defined. K stands for a fresh bound variable.
IDENTITIES = [
    row.split(" = ")
    for row in """
    A + B = B + A
    A - B = -(B - A)
    A*B = B*A
    A/B = A*B**(-1)
    A*(B + 1) = A*B + A
    (A + B)**2 = A**2 + 2*A*B + B**2
    A**3 - B**3 = (A - B)*(A**2 + A*B + B**2)
    1/A + 1/B = (A + B)/(A*B)
    A = A*B/B
    exp(A + B) = exp(A)*exp(B)
    A = log(exp(A))
    log(A*B) = log(Abs(A)) + log(Abs(B))
    log(A**2) = 2*log(Abs(A))
    sqrt(A**2) = Abs(A)
    sqrt(A*B) = sqrt(Abs(A))*sqrt(Abs(B))
    sqrt(A)**2 = A
    root(A**3, 3) = A
    root(A**4, 4) = Abs(A)
    root(A*B, 3) = root(A, 3)*root(B, 3)
    root(A, 2*n + 1)**(2*n + 1) = A
    log(root(A, 5)) = log(A)/5
    root(root(A, 3), 2) = root(A, 6)
    A**n*A = A**(n + 1)
    (A**2)**(1/4) = sqrt(Abs(A))
    Abs(A)**y = (A**2)**(y/2)
    sin(2*A) = 2*sin(A)*cos(A)
    cos(A + B) = cos(A)*cos(B) - sin(A)*sin(B)
    sin(A + n*pi) = (-1)**n*sin(A)
    atan(A) = sign(A)*pi/2 - atan(1/A)
    cos(asin(A)) = sqrt(1 - A**2)
    tanh(A) = 1 - 2/(exp(2*A) + 1)
    erf(-A) = erfc(A) - 1
    Max(A, B) = (A + B + Abs(A - B))/2
    Min(A, B) = -Max(-A, -B)
    Abs(A) = Piecewise((A, A >= 0), (-A, True))
    floor(A + n) = floor(A) + n
    ceiling(A) = -floor(-A)
    Mod(A, 2) = A - 2*floor(A/2)
    factorial(n + 1)*A = (n + 1)*factorial(n)*A
    Sum(A*K + B, (K, 1, n)) = A*n*(n + 1)/2 + B*n
    Sum(binomial(n, K)*A**K, (K, 0, n)) = (1 + A)**n
    Sum(A**K, (K, 0, n)) = (1 - A**(n + 1))/(1 - A)
    Integral(A*K**2, (K, 0, B)) = A*B**3/3
    Integral(Abs(K), (K, 0, A)) = A*Abs(A)/2
    """.strip().splitlines()
]
NEVER_NEGATIVE = ["A**2", "Abs(A)", "Max(A, 0)", "exp(A) - 1 - A", "1 - cos(A)", "A - floor(A)"]
MUTATIONS = [
    (r" \+ ", " - "),
    (r" - ", " + "),
    (r"\b2\b", "3"),
    (r"\b1\b", "2"),
    (r"\bx\b", "y"),
    (r"\bn\b", "(n + 1)"),
    (r"Abs", ""),
    (r"\b[35]\)", "2)"),
    (r"\bsin", "cos"),
    (r"Max", "Min"),
    (r"floor", "ceiling"),
    (r"<=|==", "<"),
    (r"<=", ">="),
    (r"$", " - 1/10**25"),
]
ASSUMPTIONS = ["x > 0", "x <= 1", "y < 0", "x < y", "y >= -1", "n >= 1", "x*y <= 2"]


@pytest.fixture(autouse=True)
def collecting_as_a_worker_does():
    usual = gc.get_threshold()
    gc.set_threshold(50_000)
    gc.freeze()
    yield
    gc.unfreeze()
    gc.set_threshold(*usual)


def cases(one_in):
    """A source of randomness for each of this test's share of the cases."""
    return map(Random, range(SEED // one_in, (SEED + CLAIMS) // one_in))


def filled(template, a, b=""):
    return re.sub(r"\b[AB]\b", lambda hole: f"({a if hole[0] == 'A' else b})", template.strip())


def rewritten(identity, a, b):
    """`a` and `b` are pairs of equal expressions, and so is the result."""
    bound = f"k{sum(map(len, a + b))}"
    return tuple(filled(identity[side].replace("K", bound), a[side], b[side]) for side in (0, 1))


LEAVES = ["x", "y", "x", "n", "1", "2", "1/2", "-3", "x - 1", "pi"]


def equal_pair(random, depth):
    if not depth or random.random() < 0.5:
        return (random.choice(LEAVES),) * 2
    parts = (equal_pair(random, depth - 1) for _ in "AB")
    return rewritten(random.choice(IDENTITIES), *parts)


def true_claim(random):
    parts = equal_pair(random, 2), equal_pair(random, 0)
    left, right = rewritten(random.choice(IDENTITIES), *parts)
    if random.random() < 0.5:
        return f"{left} == {right}"
    return f"{left} <= {right} + ({filled(random.choice(NEVER_NEGATIVE), random.choice(LEAVES))})"


def mutants(claim):
    for pattern, replacement in MUTATIONS:
        for found in re.finditer(pattern, claim):
            yield claim[: found.start()] + replacement + claim[found.end() :]


def judged(claim, assume):
    facts = map(parse_text, ["n >= 0", *assume])
    finding = judge(
        parse_text(claim), Assumptions().given(*facts, integers="n"), seconds=SECONDS, hints=False
    )
    assert "internal error" not in finding.how, (claim, assume, finding.how)
    return finding


def assert_the_kernel_alone_fails(claim, assume):
    """The search for counterexamples, and the kernel's own glance, would hide an unsound rule."""
    given = Assumptions().given(*map(parse_text, ["n >= 0", *assume]), integers="n")
    with patch.object(Glance, "refutes", lambda self, goal: False):
        proof = search_proof(parse_text(claim), given, seconds=KERNEL_SECONDS)
    assert proof is None, (claim, assume)


def test_no_verdict_on_numbers_is_wrong():
    tally = Counter()
    values = [Fraction(k, 4) for k in (1, 4, -4, 2, 8, 0, -3, 3, 13, -10)]
    for random in cases(4):
        claim, assume = true_claim(random), random.sample(ASSUMPTIONS, random.randint(0, 2))
        witness = {name: random.choice(values) for name in "xy"}
        witness["n"] = Fraction(random.randint(0, 4))
        assume = [fact for fact in assume if truth_at(fact, witness)]
        assert truth_at(claim, witness) is not False
        finding = judged(claim, assume)
        assert finding.verdict != "refuted", (claim, assume, finding.witness)
        tally[f"true, {finding.verdict}"] += 1

        candidates = list(mutants(claim))
        random.shuffle(candidates)
        if mutant := next((m for m in candidates[:8] if truth_at(m, witness) is False), None):
            assert_the_kernel_alone_fails(mutant, assume)
            finding = judged(mutant, assume)
            assert finding.verdict != "proved", (mutant, assume, witness)
            tally[f"false, {finding.verdict}"] += 1
            found = {**witness, **(finding.witness or {})}
            if finding.verdict == "refuted" and all(type(v) is Fraction for v in found.values()):
                assert truth_at(mutant, found) is not True, (mutant, found)
    print(dict(tally))
    # A judge that never commits itself would pass all the above.
    assert tally["true, proved"] and tally["false, refuted"]


SEQUENCES = [
    lambda k: Fraction(k),
    lambda k: Fraction(1),
    lambda k: Fraction(k - 3),
    lambda k: Fraction(2 * k - 3, 2),
    lambda k: Fraction(4 - k),
    lambda k: Fraction(k * k - 2),
    lambda k: Fraction(3, 2) ** k,
    lambda k: Fraction(-1) ** k,
    lambda k: Fraction(-1 if k <= 1 else 2),
]
TERM_FACTS = [
    *(f"x[{at}] {sign}" for at in ("k", "k + 1", "k - 1", "2*k") for sign in ("> 0", "<= 2")),
    *(f"x[k + 1] {op} x[k]" for op in (">=", "<", "==")),
    "x[k] >= x[k - 1] + 1",
    "x[k] == k",
    "x[k + 2] == x[k]",
    "2*x[k + 1] == 3*x[k]",
    "y[k] >= x[k]",
    "y[k] >= 0",
    "y[k] == x[k] - x[k - 1]",
    "y[k + 1] <= x[k]",
]
GUARDS = [[], [], [], ["k >= 2"], ["k >= 4"], ["k >= 1", "k <= n"], ["k > j", "j >= 2"], ["k != 2"]]
TERM_QUANTITIES = [
    *(f"Sum({term}, (k, {a}, n))" for term in ("x[k]", "x[k + 1]", "y[k]") for a in (1, 1, 2, 4)),
    "Sum(x[k] - x[k - 1], (k, 1, n))",
    "Sum(y[k] - x[k], (k, 1, n))",
    "Sum(x[k]*y[k], (k, 1, n))",
    "Sum(x[k], (k, 1, 3))",
]
TERM_BOUNDS = ["0", "0", "0", "n", "2*n", "x[1]", "x[n] - x[0]", "n*x[1]", "x[n + 1]"]
OPERATORS = [">=", ">=", ">", "<=", "<=", "=="]


def holds_for_terms(fact, guards, point, indices):
    """None where a term that it needs is not listed."""
    for k in indices:
        at = {**point, "k": Fraction(k), "j": Fraction(2)}  # The least j leaves k the most room.
        if all(eval(guard, {name: at.get(name) for name in "jkn"}) for guard in guards):
            needed = re.findall(r"(\w)\[(.*?)\]", fact)
            names = [f"{base}_{eval(index, {'k': k})}" for base, index in needed]
            listed = {name: at[name] for name in (*names, "k") if name in at}
            yield truth_at(fact, listed) if {*names} <= listed.keys() else None


def sequence_model(random):
    x, y = random.choice(SEQUENCES), random.choice([*SEQUENCES, None])
    y = y or (lambda k: x(k) - x(k - 1))
    terms = {f"{name}_{k}": f(k) for name, f in (("x", x), ("y", y)) for k in range(-4, 25)}
    return {**terms, "n": Fraction(random.randint(3, 6))}


def test_no_verdict_on_sequences_is_wrong():
    tally = Counter()
    for random in cases(4):
        model, guards = sequence_model(random), random.choice(GUARDS)
        facts = random.sample(TERM_FACTS, len(TERM_FACTS))
        met = (f for f in facts if all(holds_for_terms(f, guards, model, range(-1, 11))))
        facts = list(islice(met, 2))
        assume = [*facts, *guards * bool(facts), f"n >= {random.randint(1, 3)}"]
        claim = " ".join(map(random.choice, (TERM_QUANTITIES, OPERATORS, TERM_BOUNDS)))
        if facts and random.random() < 0.25:  # It follows unless a shift or a guard is in the way.
            left, operator, right = re.split(r" ([<>=]=?) ", random.choice(facts))
            total = f"Sum({left} - ({right}), (k, {random.choice([1, 2, 4])}, n))"
            claim = f"{total} {operator[0]}= 0"
        if truth_at(claim, model) is False:
            assert_the_kernel_alone_fails(claim, assume)
        finding = judged(claim, assume)
        tally[str(finding.verdict)] += 1
        if finding.verdict == "proved":
            for other in [model, *(sequence_model(random) for _ in range(20))]:
                if all(all(holds_for_terms(f, guards, other, range(-1, 11))) for f in facts):
                    assert truth_at(claim, other), (claim, assume, other)
        witness = finding.witness or {}
        if finding.verdict == "refuted" and all(type(v) is Fraction for v in witness.values()):
            assert truth_at(claim, witness) is False, (claim, assume, witness)
            for fact in facts:
                truths = holds_for_terms(fact, guards, witness, range(1, 12))
                assert False not in truths, (claim, assume, witness)
                # A fact on single terms must have been met at each one that the witness has.
                if fact.count("[") == 1:
                    assert False not in holds_for_terms(fact, guards, witness, range(-1, 1))
    print(dict(tally))
    assert tally["proved"] and tally["refuted"]


DEFINED = ["2*X + 1", "X + Y", "X*Y", "X**2", "Abs(X - Y)", "1 - Y", "Max(X, Y)", "X"]
MOMENTS = [
    *(f"{kind}({name})" for kind in ("E", "Var") for name in ("Z", "W", "X", "X + Y", "Z - X")),
    *("E(Z*Y)", "Cov(Z, Y)", "Cov(W, X)", "E(Z**2)", "Pr(Z > 0)", "E(W)*E(Y)", "E(Z)*E(Y)"),
    *("Var(X) + Var(Y)", "4*Var(X)", "E(X) + E(Y)", "E(X)*E(Y)", "2*E(X) + 1", "E(Z)**2", "0"),
]
ALIKE = [  # Equal, or so under some assumptions. @ is the formula of Z.
    ("E(Z)", "E(@)"),
    ("Var(Z - X)", "Var(@) + Var(X) - 2*Cov(Z, X)"),
    ("Var(Z + Y)", "Var(Z) + Var(Y)"),
    ("E(Z*Y)", "E(Z)*E(Y)"),
    ("E(W**2)", "E(W)**2"),
    ("E(W*X)", "E(W)*E(X)"),
]


def meets_chance_facts(facts, outcomes):
    point = {"outcomes": outcomes}
    for fact in facts:
        if law := re.fullmatch(r"(\w) ~ Bernoulli\((.*)\)", fact):
            checks = [f"Pr({law[1]} == 1) == {law[2]}", f"Pr({law[1]} == 0) == 1 - {law[2]}"]
        elif fact == "independent(X, Y)":
            pairs = product(*({at.get(name, 0) for _, at in outcomes} for name in "XY"))
            both = "Pr(Abs(X - ({0})) + Abs(Y - ({1})) == 0) == Pr(X == {0})*Pr(Y == {1})"
            checks = [both.format(a, b) for a, b in pairs]
        else:
            checks = [f"Pr({fact}) == 1"]
        if not all(truth_at(check, point) for check in checks):
            return False
    return True


def test_no_verdict_on_random_variables_is_wrong():
    tally = Counter()
    for random in cases(6):
        z, w = random.choice(DEFINED), random.choice(DEFINED).replace("X", "Z")
        chances = random.choice([(3, 3, 1, 1), (1, 0, 0, 1), (1, 1, 1, 1), (3, 1, 0, 2)])
        outcomes = []
        for chance, (a, b) in zip(
            chances, product([0, random.choice([1, 1, -2])], [0, 1]), strict=True
        ):
            at = {"X": Fraction(a), "Y": Fraction(b), "Abs": abs, "Max": max}
            at["Z"] = eval(z, dict(at))
            at["W"] = eval(w, dict(at))
            values = {name: at[name] for name in "XYZW"}
            outcomes += [(Fraction(chance, sum(chances)), values)] * bool(chance)
        laws = ["X ~ Bernoulli(1/4)", "Y ~ Bernoulli(1/2)", "independent(X, Y)", "X >= 0"]
        laws = [law for law in random.sample(laws, 2) if meets_chance_facts([law], outcomes)]
        assume = [random.choice([f"Z == {z}", f"{z} == Z"]), f"W == {w}", *laws]
        left, right = random.choice([*ALIKE, random.sample(MOMENTS, 2), random.sample(MOMENTS, 2)])
        claim = f"{left} {random.choice(OPERATORS)} {right}".replace("@", f"({z})")
        is_true = truth_at(claim, {"outcomes": outcomes})
        if is_true is False:
            assert_the_kernel_alone_fails(claim, assume)
        finding = judged(claim, assume)
        tally[str(finding.verdict)] += 1
        assert finding.verdict != "proved" or is_true, (claim, assume)
        if finding.verdict == "refuted" and (table := table_of(finding.witness)):
            assert truth_at(claim, {"outcomes": table}) is False, (claim, assume, table)
            used = [f for f in assume if {*re.findall(r"\b[W-Z]\b", f)} <= table[0][1].keys()]
            assert meets_chance_facts(used, table), (claim, assume, table)
    print(dict(tally))
    assert tally["proved"] and tally["refuted"]


def table_of(witness):
    """The outcomes of a witness, if it lists them in fractions."""
    try:
        columns = {
            name: [Fraction(v) for v in text[1:-1].split(", ")]
            for name, text in witness.items()
            if isinstance(text, str)
        }
    except ValueError:
        return None
    chances = columns.pop("chances", [])
    fixed = {name: v for name, v in witness.items() if not isinstance(v, str)}
    return [(p, {**fixed, **{n: c[k] for n, c in columns.items()}}) for k, p in enumerate(chances)]


@pytest.mark.parametrize("power", ["1/3", "1", "3/2"])
@pytest.mark.parametrize("tie", ["Z == X^(-{})", "Z*X^({}) == 1", "Z == 1/W and W == X^({})"])
def test_a_mean_that_is_infinite_is_not_calculated_with(power, tie):
    assume = ["X ~ Uniform(0, 1)", tie.format(power)]
    if Fraction(power) >= 1:
        assert_the_kernel_alone_fails("E(Z + 1) > E(Z)", assume)
    assert judged("E(Z + 1) > E(Z)", assume).verdict != "refuted"


def test_nested_definitions_mean_what_python_functions_would():
    tally = Counter()
    for random in cases(12):
        d, names = Derivation("Nested"), {"a": 3, "b": 5, "total": lambda f: sum(map(f, (1, 2, 3)))}
        for name in "ab":
            d.parameter(name, names[name])
        for level, name in enumerate("fgh"):
            x, y, k = (random.choice("abt") for _ in range(3))
            y = y if y != "t" else x
            below = "fg"[level - 1]
            body, plain = random.choice(
                [
                    (f"{below}({x}) + {y}",) * 2,
                    (f"{x}*{below}({x} + {y})",) * 2,
                    (
                        f"{x} + Sum({below}({k}), ({k}, 1, 3))",
                        f"{x} + total(lambda {k}: {below}({k}))",
                    ),
                ]
                if level
                else [(f"a*{x} + b",) * 2, (f"{x}**2 - {y}",) * 2]
            )
            names[name] = eval(f"lambda {x}: {plain}", names)
            try:
                d.define(f"{name}({x})", body)
            except InvalidInput:
                tally["refused"] += 1
                break
        else:
            meant, given = d.expand("h(2)"), ["a == 3", "b == 5"]
            for value, verdict in [(names["h"](2), "proved"), (names["h"](2) + 1, "refuted")]:
                found = judged(f"{meant} == {value}", given).verdict
                assert found in (verdict, "tested", "undecided"), (d.page, value)
                tally[str(found)] += 1
    print(dict(tally))
    assert tally["proved"] and tally["refuted"]

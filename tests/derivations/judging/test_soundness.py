"""No verdict is wrong on random claims whose truth is known some other way.

A true claim comes from rewriting a random expression by identities. A false one is a true one
mutated until it fails at a known point, by an evaluation that shares no code with the product.
For a long run: SOUNDNESS_CLAIMS=20000 pytest tests/derivations/judging/test_soundness.py -s
"""

import ast
import operator
import os
import re
from collections import Counter
from fractions import Fraction

import mpmath
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from derivations.judging.judge import judge
from symbolic.notation.text.parser import parse_text
from symbolic.statements.assumptions import Assumptions

CLAIMS = int(os.environ.get("SOUNDNESS_CLAIMS", "60"))
SECONDS = 0.3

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
    (r"\bsin", "cos"),
    (r"Max", "Min"),
    (r"floor", "ceiling"),
    (r"<=|==", "<"),
    (r"<=", ">="),
    (r"$", " - 1/10**25"),
]
ASSUMPTIONS = ["x > 0", "x <= 1", "y < 0", "x < y", "y >= -1", "n >= 1", "x*y <= 2"]


def filled(template, a, b=""):
    return re.sub(r"\b[AB]\b", lambda hole: f"({a if hole[0] == 'A' else b})", template.strip())


def rewritten(identity, a, b):
    """`a` and `b` are pairs of equal expressions, and so is the result."""
    bound = f"k{sum(map(len, a + b))}"
    return tuple(filled(identity[side].replace("K", bound), a[side], b[side]) for side in (0, 1))


leaves = st.sampled_from(["x", "y", "x", "n", "1", "2", "1/2", "-3", "x - 1", "pi"]).map(
    lambda s: (s, s)
)
equal_pairs = st.recursive(
    leaves,
    lambda inner: st.builds(rewritten, st.sampled_from(IDENTITIES), inner, inner),
    max_leaves=4,
)


@st.composite
def true_claims(draw):
    left, right = rewritten(draw(st.sampled_from(IDENTITIES)), draw(equal_pairs), draw(leaves))
    if draw(st.booleans()):
        return f"{left} == {right}"
    return f"{left} <= {right} + ({filled(draw(st.sampled_from(NEVER_NEGATIVE)), draw(leaves)[0])})"


mp = mpmath.mp.clone()
mp.dps = 80
NOISE = mp.mpf(10) ** -50
OPERATORS = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.Pow: operator.pow,
    ast.Eq: operator.eq,
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
}
FUNCTIONS = {"Abs": abs, "Max": max, "Min": min, "Mod": operator.mod, "ceiling": mp.ceil}


def value(node, point):
    """By mpmath. Raises ArithmeticError where it is not real, or too extreme to trust."""
    result = unrounded(node, point)
    if isinstance(result, bool):
        return result
    if not isinstance(result, mp.mpf) or not abs(result) < 1e12:
        raise ArithmeticError
    nearest = mp.nint(result * 5040) / 5040  # So that floor(log(exp(2))) is 2.
    if NOISE**1.4 < abs(result - nearest) < 1e-30 or 0 < abs(result) < 1e-100:
        raise ArithmeticError
    return nearest if abs(result - nearest) < NOISE else result


def unrounded(node, point):
    match node:
        case ast.Constant(True):
            return True
        case ast.Constant(number):
            return mp.mpf(number)
        case ast.Name(name):
            return +mp.pi if name == "pi" else point[name]
        case ast.UnaryOp(_, operand):
            return -value(operand, point)
        case ast.BinOp(_, ast.Div(), ast.BinOp(ast.Constant(10), ast.Pow(), ast.Constant(25))):
            return value(node.left, point) / 10**25
        case ast.BinOp(left, op, right):
            return OPERATORS[type(op)](value(left, point), value(right, point))
        case ast.Compare(left, [op], [right]):
            gap = value(left, point) - value(right, point)
            return OPERATORS[type(op)](gap * (abs(gap) > NOISE), 0)
        case ast.Call(ast.Name("Piecewise"), branches):
            return next(value(b.elts[0], point) for b in branches if value(b.elts[1], point))
        case ast.Call(ast.Name("Sum"), [body, ast.Tuple([ast.Name(name), *ends])]):
            first, last = (int(value(end, point)) for end in ends)
            if not -1 <= last - first < 100:
                raise ArithmeticError
            return mp.fsum(value(body, {**point, name: mp.mpf(k)}) for k in range(first, last + 1))
        case ast.Call(ast.Name("Integral"), [body, ast.Tuple([ast.Name(name), *ends])]):
            # Every integrand is a cubic at most on each side of zero, so Simpson's rule is exact.
            def from_zero(end):
                a, b, c = (value(body, {**point, name: end * k / 2}) for k in range(3))
                return end * (a + 4 * b + c) / 6

            return from_zero(value(ends[1], point)) - from_zero(value(ends[0], point))
        case ast.Call(ast.Name(name), arguments):
            return (FUNCTIONS.get(name) or getattr(mp, name))(*(value(a, point) for a in arguments))


def truth_at(claim, witness):
    """True or False, or None where the claim is undefined."""
    point = {name: mp.mpf(v.numerator) / v.denominator for name, v in witness.items()}
    try:
        return value(ast.parse(claim, mode="eval").body, point)
    except (ArithmeticError, ValueError):
        return None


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


def test_no_verdict_is_wrong():
    tally = Counter()
    values = st.sampled_from([Fraction(k, 4) for k in (1, 4, -4, 2, 8, 0, -3, 3, 13, -10)])
    witnesses = st.fixed_dictionaries(
        {"x": values, "y": values, "n": st.integers(0, 4).map(Fraction)}
    )

    @settings(max_examples=CLAIMS // 2, phases=[Phase.generate])
    @given(
        true_claims(),
        witnesses,
        st.lists(st.sampled_from(ASSUMPTIONS), max_size=2),
        st.randoms(use_true_random=True),
    )
    def check(claim, witness, assume, random):
        assume = [fact for fact in assume if truth_at(fact, witness)]
        assert truth_at(claim, witness) is not False
        finding = judged(claim, assume)
        assert finding.verdict != "refuted", (claim, assume, finding.witness)
        tally[f"true, {finding.verdict}"] += 1

        candidates = list(mutants(claim))
        random.shuffle(candidates)
        if mutant := next((m for m in candidates[:8] if truth_at(m, witness) is False), None):
            finding = judged(mutant, assume)
            assert finding.verdict != "proved", (mutant, assume, witness)
            tally[f"false, {finding.verdict}"] += 1
            found = {**witness, **(finding.witness or {})}
            if finding.verdict == "refuted" and all(type(v) is Fraction for v in found.values()):
                assert truth_at(mutant, found) is not True, (mutant, found)

    check()
    print(dict(tally))
    # A judge that never commits itself would pass all the above.
    assert tally["true, proved"] and tally["false, refuted"]

"""Generated claims over the other sorts, judged independently by NumPy and mpmath.

Each comes from a law that may be true, false, or true only off a branch cut. A proof must survive
points on the cuts and singular matrices, and a witness must really break the claim. The kernel is
also asked about refuted claims, since the search would hide an unsound rule.
Set SORTED_CLAIMS=20000 for the full run.
"""

import os
import random
from collections import Counter
from fractions import Fraction
from functools import partial, reduce
from itertools import product
from operator import add

import mpmath
import numpy as np
import pytest

from derivations.judging import kernel
from derivations.judging.judge import judge
from symbolic.methods.other_sorts.posing import problem_of, stated
from symbolic.notation.text.parser import parse_text
from symbolic.statements.assumptions import Assumptions
from symbolic.tree import nodes as tree
from symbolic.tree import sort_nodes as sorts
from symbolic.tree.traversal import children, transform, walk

pytestmark = pytest.mark.slow

COUNT = int(os.environ.get("SORTED_CLAIMS", "40"))
FIRST = int(os.environ.get("SORTED_SEED", "0"))
SECONDS = 0.12

# In a pattern, each capital is a fresh choice of its kind, and the same wherever it comes again.
PARTS = {
    "LMN": "A ; B ; S ; P ; Q ; A ; B ; (L + M) ; (L*M) ; transpose(L) ; L^-1 ; (C*L) ; (U*V.T)"
    " ; X.T*X ; (L - Identity(n))",
    "UVW": "u ; v ; x ; u ; v ; x ; (L*U) ; (U - V) ; (C*U) ; X.T*y",
    "CD": "c ; 2 ; (-1) ; c ; (U.T*V) ; trace(L) ; det(L) ; norm(U)",
    "FG": "(u.T*x) ; (x.T*L*x) ; norm(X*x - y)^2 ; (F*G) ; exp(F/50) ; norm(x) ; log(1 + F^2)",
    "YZ": "z ; w ; z ; w ; t ; I ; (-2) ; (Y + Z) ; (Y*Z) ; (1/Y) ; (-Y) ; conjugate(Y)"
    " ; (I*Y) ; Y^2 ; exp(Y) ; sqrt(Y) ; log(Y) ; Abs(Y) ; (Y - 1)",
    "HJK": "a ; b ; d ; a ; b ; d ; (not H) ; (H and J) ; (H or J)",
    "R": "h ; h ; sin(R) ; (exp(R) - 1) ; log(1 + R) ; (2*R) ; R^2 ; atan(R) ; (R/(1 + h)) ; Abs(R)"
    " ; (sqrt(1 + R) - 1) ; (1 - cos(R)) ; (R + h^3) ; (c*R)",
}
LAWS = {
    "matrices": """
        (L + M)*N = L*N + M*N | N*L + N*M ; transpose(L*M) = M.T*L.T | L.T*M.T | L*M
        (L*M)^-1 = M^-1*L^-1 | L^-1*M^-1 ; L^-1*L*M = M | M.T ; L.T*L = Identity(n) | L*L.T
        trace(L*M*N) = trace(N*L*M) | trace(M*L*N) | trace(N.T*M.T*L.T)
        det(L*M) = det(M)*det(L) | det(L) + det(M) ; det(C*L) = C^n*det(L) | C*det(L)
        det(Identity(n) + L*M) = det(Identity(n) + M*L) | det(Identity(n) + M.T*L)
        det(L + U*V.T) = det(L)*(1 + V.T*L^-1*U) | det(L)*(1 + U.T*L^-1*V)
        U.T*L*V = V.T*L.T*U | V.T*L*U | trace(L*V*U.T) ; norm(L*U) = norm(U) | norm(L.T*U)
        L^-1 - M^-1 = L^-1*(M - L)*M^-1 | M^-1*(M - L)*L^-1 | (L - M)^-1
        (Identity(n) + L)^-1*L = L*(Identity(n) + L)^-1 | Identity(n) - (Identity(n) + L)^-1 | L
        U.T*L*U >= 0 | norm(U)^2 ; det(L) > 0 ; det(L) >= 0 ; trace(L*M) >= 0 ; U.T*P*U > 0
        U.T*V <= norm(U)*norm(V) | norm(U)^2 + norm(V)^2 | norm(U) ; det(X.T*X) = det(X*X.T)
        norm(U + V) <= norm(U) + norm(V) | norm(U - V) ; norm(C*U) = Abs(C)*norm(U) | C*norm(U)
        norm(L*U) <= norm(L)*norm(U) | norm(U) ; norm(U + V)^2 < 2*norm(U)^2 + 2*norm(V)^2 + c^2
        Sum(entry(U, i)*entry(V, i), (i, 1, n)) = U.T*V | U.T*U ; trace(L*M) = trace(L)*trace(M)
        gradient(F*G, x) = F*gradient(G, x) + G*gradient(F, x) | 2*F*gradient(G, x)
        gradient(x.T*L*x, x) = (L + L.T)*x | 2*L*x ; gradient(U.T*x, x) = U | 2*U
        gradient(trace(A*L), A) = L.T | L | 2*L.T ; gradient(U.T*A*V, A) = U*V.T | V*U.T""",
    "complex": """
        sqrt(Y*Z) = sqrt(Y)*sqrt(Z) ; sqrt(Y^2) = Y | Abs(Y) ; sqrt(Y)^2 = Y | Abs(Y)
        sqrt(1/Y) = 1/sqrt(Y) ; log(Y*Z) = log(Y) + log(Z) ; log(1/Y) = -log(Y) ; log(exp(Y)) = Y
        exp(log(Y)) = Y | Abs(Y) ; log(Y^2) = 2*log(Y) ; log(sqrt(Y)) = log(Y)/2
        sqrt(4*Y) = 2*sqrt(Y)
        conjugate(sqrt(Y)) = sqrt(conjugate(Y)) ; conjugate(log(Y)) = log(conjugate(Y))
        conjugate(Y*Z) = conjugate(Y)*conjugate(Z) | Y*conjugate(Z)
        Abs(Y)^2 = Y*conjugate(Y) | Y^2
        exp(Y + Z) = exp(Y)*exp(Z) | exp(Y) + exp(Z) ; Abs(exp(Y)) = exp(re(Y)) | exp(Abs(Y)) | 1
        exp(I*Y) = cos(Y) + I*sin(Y) | cos(Y) - I*sin(Y) ; Abs(Y*Z) = Abs(Y)*Abs(Z) | Y*Z
        arg(Y*Z) = arg(Y) + arg(Z) ; arg(conjugate(Y)) = -arg(Y) ; im(log(Y)) = arg(Y) | 0
        (Y^2)^(1/4) = sqrt(Y) ; Y^(1/3)*Y^(2/3) = Y ; (Y*Z)^t = Y^t*Z^t ; Y^t*Y = Y^(t + 1)
        asin(sin(Y)) = Y ; sin(asin(Y)) = Y ; atan(-Y) = -atan(Y) ; acos(Y) = pi/2 - asin(Y)
        cos(asin(Y)) = sqrt(1 - Y^2) ; acosh(Y) = log(Y + sqrt(Y^2 - 1)) ; asin(I*Y) = I*asinh(Y)
        conjugate(atan(Y)) = atan(conjugate(Y)) ; conjugate(erf(Y)) = erf(conjugate(Y)) | erf(Y)
        atanh(Y) = (log(1 + Y) - log(1 - Y))/2 | log((1 + Y)/(1 - Y))/2 ; sqrt(-Y) = I*sqrt(Y)
        Abs(sin(Y)) <= 1 | exp(Abs(Y)) ; re(Y) <= Abs(Y) | Abs(im(Y)) ; re(sqrt(Y)) >= 0 | im(Y)
        re(Y^2) >= 0 ; re(Y*Z) = re(Y)*re(Z) - im(Y)*im(Z) | re(Y)*re(Z) ; re(exp(Y)) > 0""",
    "events": """
        Pr(H or J) = Pr(H) + Pr(J) - Pr(H and J) | Pr(H) + Pr(J) | 1 - Pr(not H)*Pr(not J)
        Pr(H / J) = Pr(J / H)*Pr(H)/Pr(J) | Pr(J / H) | Pr(H) | 1 - Pr(not H / J)
        Pr(H and J / K) = Pr(H / J and K)*Pr(J / K) | Pr(H / K)*Pr(J / K)
        Pr(H and J) <= Pr(H) | Pr(H)*Pr(J) | Pr(K) ; Pr(H) < 1 | Pr(H or J)
        Pr(H / J) >= Pr(H and J)""",
    "orders": """
        R = O(h) | O(h^2) | o(h) | o(1) | Theta(h) | Theta(h^2) | Omega(h^2) | h + O(h^2)
        R = h + o(h^2)
        sin(R) = R + O(R^3) | R + O(h^3) | R + O(h^4) | R - R^3/6 + o(h^4) | R*(1 + o(h))
        exp(R) = 1 + R + O(h^2) | 1 + R + o(h^2) | 1 + R + R^2/2 + O(h^3) | 1 + Theta(R)""",
}
DECLARED = {
    "matrices": "matrix(A, B, S, P, Q, n, n) and matrix(X, m, n) and vector(u, v, x, n)"
    " and vector(y, m) and symmetric(S) and positive_definite(P) and orthogonal(Q)",
    "complex": "complex(z, w)",
    "events": "event(a, b, d)",
    "orders": "tends(h, 0)",
}
ON_AND_OFF_THE_CUTS = [
    -2,
    -1,
    -0.5,
    0,
    0.5,
    1,
    3,
    2j,
    -2j,
    0.5j,
    -1j,
    -1 + 1j,
    -1 - 1j,
    0.5 + 4j,
    2 - 4j,
]


def filled(pattern, rng, depth):
    chosen = {}
    for letters, options in PARTS.items():
        for letter in letters:
            if any(is_slot(pattern, k) for k, c in enumerate(pattern) if c == letter):
                fitting = options.split(" ; ")
                simple = [o for o in fitting if not any(is_slot(o, k) for k in range(len(o)))]
                choice = rng.choice(fitting if depth else simple)
                chosen[letter] = f"({filled(choice, rng, depth - 1)})"
    return "".join(chosen[c] if is_slot(pattern, k) else c for k, c in enumerate(pattern))


def is_slot(text, k):
    is_alone = not text[k + 1 : k + 2].isalpha() and not text[k - 1 : k].isalpha()
    return is_alone and any(text[k] in letters for letters in PARTS)


def generated(seed):
    rng = random.Random(seed)
    kind = rng.choices(list(LAWS), [8, 7, 2, 3])[0]
    law = rng.choice([law for line in LAWS[kind].strip().split("\n") for law in line.split(" ; ")])
    mark = next(mark for mark in (" = ", " <= ", " >= ", " < ", " > ") if mark in law)
    left, rights = law.strip().split(mark)
    pattern = (left + mark + rng.choice(rights.split(" | "))).replace(" / ", " | ")
    declared = DECLARED[kind]
    if kind == "events" and rng.random() < 0.3:
        declared += " and independent(a, b)"
    pattern += " + 0*I" * (kind == "complex")  # With only t in it, a claim would be a real one.
    depth = rng.choice([1, 2] if kind in ("events", "orders") else [0, 1, 1, 2])
    return kind, filled(pattern, rng, depth), declared


class NoValue(Exception):
    pass


def by_numpy(node, at, *, finely=False):
    """In floats, or `finely` in mpmath's numbers, which take far longer."""

    def value(part, **others):
        return by_numpy(part, {**at, **others}, finely=finely)

    def of_matrix(name, matrix):
        if not finely:
            return getattr(np.linalg, name)(matrix)
        if name == "det" and len(matrix) > 1:  # mpmath's own fails on a column of zeros.
            minors = (of_matrix(name, np.delete(matrix[1:], k, 1)) for k in range(len(matrix)))
            return sum((-1) ** k * matrix[0, k] * minor for k, minor in enumerate(minors))
        matrix = mpmath.matrix(matrix.tolist())
        found = getattr(mpmath, {"inv": "inverse"}.get(name, name))(matrix)
        return np.array(found.tolist()) if name == "inv" else found

    def times(a, b):
        return a * b if a.size == 1 or b.size == 1 else a @ b

    match node:
        case tree.Number(number):
            return np.array(
                [[(mpmath.mpf if finely else float)(number.numerator) / number.denominator]]
            )
        case tree.Symbol(name):
            return np.atleast_2d(np.array(at[name], dtype=object if finely else float))
        case tree.Add(terms):
            return reduce(add, map(value, terms))
        case tree.Neg(operand):
            return -value(operand)
        case tree.Mul(factors):
            return reduce(times, map(value, factors))
        case tree.Div(top, bottom):
            return value(top) / value(bottom)
        case tree.Pow(base, exponent):
            matrix, count = value(base), int(value(exponent).item())
            if count < 0:
                sizes = np.linalg.svd(matrix.astype(float), compute_uv=False)
                if sizes[-1] < 1e-7 * (1 + abs(matrix).max()):
                    raise NoValue
                matrix = of_matrix("inv", matrix)
            return np.linalg.matrix_power(matrix, abs(count))
        case tree.Call(name, (operand,)):
            if finely and name != "Abs":
                return np.vectorize(getattr(mpmath, name))(value(operand))
            return getattr(np, name.lower())(value(operand))
        case tree.Sum(body, index, _, upper):
            return sum(value(body, **{index.name: k + 1}) for k in range(int(value(upper).item())))
        case sorts.Matrix(rows):
            return np.block([[value(entry) for entry in row] for row in rows])
        case sorts.Entry(operand, (index,)):
            return value(operand)[[int(value(index).item()) - 1]]
        case sorts.Identity(size):
            return np.eye(int(value(size).item()), dtype=int) * value(tree.ONE)
        case sorts.Transpose(operand):
            return value(operand).T
        case sorts.MatrixCall(name, operand):
            matrix = value(operand)
            return np.array([[np.trace(matrix) if name == "trace" else of_matrix(name, matrix)]])
        case sorts.Del(body, x):
            centre, slope, h = value(x), 0 * value(x), mpmath.mpf(1e-12) if finely else 1e-4
            for place in np.ndindex(slope.shape):
                step = 0 * centre
                step[place] = h
                f = [value(body, **{x.name: centre + k * step}).item() for k in (-2, -1, 0, 1, 2)]
                if abs(f[1] - 2 * f[2] + f[3]) > h / 10 * (1 + abs(f[3] - f[1])):
                    raise NoValue  # A kink, or too sharp a bend for differences.
                slope[place] = (f[0] - 8 * f[1] + 8 * f[3] - f[4]) / (12 * h)
            return slope


def by_mpmath(node, at):
    parts = [by_mpmath(part, at) for part in children(node)]
    match node:
        case tree.Number(number):
            found = mpmath.mpf(number.numerator) / number.denominator
        case tree.Symbol(name):
            found = mpmath.mpc(1j if name == "I" else at[name])
        case tree.Constant():
            found = +mpmath.pi
        case tree.Add():
            found = sum(parts)
        case tree.Neg():
            found = -parts[0]
        case tree.Mul():
            found = mpmath.fprod(parts)
        case tree.Div():
            found = parts[0] / parts[1]
        case tree.Pow():
            found = mpmath.power(*parts)
        case tree.Call(name):
            if name == "arg" and parts[0] == 0:
                raise NoValue
            found = getattr(mpmath, {"Abs": "fabs", "conjugate": "conj"}.get(name, name))(*parts)
    if not mpmath.isfinite(found) or abs(found) > 1e15:
        raise NoValue
    return mpmath.chop(found, tol=mpmath.mpf(10) ** (15 - mpmath.mp.dps))


def by_enumeration(node, at):
    def holds(event, k):
        if isinstance(event, tree.Symbol):
            return event.name in at and at[event.name][k]  # A witness leaves out what is idle.
        truths = [holds(part, k) for part in event.operands]
        return {"and": all(truths), "or": any(truths), "not": not truths[0]}[event.operator]

    def chance(*events):
        return sum(p for k, p in enumerate(at["chances"]) if all(holds(e, k) for e in events))

    if isinstance(node, tree.Statistic):
        given = [] if node.given is None else [node.given]
        return Fraction(chance(*node.arguments, *given)) / chance(*given)
    parts = [by_enumeration(part, at) for part in children(node)]
    match node:
        case tree.Number(number):
            return number
        case tree.Add():
            return sum(parts)
        case tree.Neg():
            return -parts[0]
        case tree.Div():
            return parts[0] / parts[1]
    return np.prod(parts)


def order_holds(claim, at):
    """From the remainder over the order, at two tiny steps on either side of 0."""
    (order,) = (node for node in walk(claim) if isinstance(node, sorts.Order))

    def right(value, h):
        return by_mpmath(
            transform(claim.right, lambda n: value if n == order else n), {**at, "h": h}
        )

    truths = []
    with mpmath.workdps(700):
        for sign in (1, -1):
            ratios = []
            for h in (sign * mpmath.mpf(10) ** -k for k in (10, 20)):
                rest = by_mpmath(claim.left, {**at, "h": h}) - right(tree.ZERO, h)
                size = right(order.operand, h) - right(tree.ZERO, h)
                ratios.append(abs(mpmath.chop(rest, tol=mpmath.mpf(10) ** -680) / size))
            grows, fades = ratios[1] > 100 * ratios[0], ratios[1] <= ratios[0] / 100
            table = {
                "O": not grows,
                "o": fades,
                "Theta": not grows and not fades,
                "Omega": not fades,
            }
            truths.append(table[order.kind])
    return all(truths)


def holds_at(kind, claim, at, *, finely=False):
    """None where it has no value, or where rounding hides the answer."""
    try:
        if kind == "orders":
            return order_holds(claim, at)
        by_arrays = partial(by_numpy, finely=finely)
        evaluate = {"matrices": by_arrays, "complex": by_mpmath, "events": by_enumeration}[kind]
        with mpmath.workdps(50), np.errstate(all="raise", under="ignore"):
            left, right = (np.array(evaluate(side, at)).ravel() for side in children(claim))
            gaps, size = left - right, 1 + max(*abs(left), *abs(right))
    except (NoValue, ZeroDivisionError, FloatingPointError):
        return None
    noise = {"matrices": 1e-30 if finely else 1e-6, "complex": 1e-30, "events": 0}[kind]
    is_close = max(abs(gaps)) <= size * noise
    if is_close or claim.operator == "==":
        return is_close and claim.operator not in ("<", ">") if size < 1e7 else None
    return (gaps[0].real < 0) == (claim.operator[0] == "<")


def point(kind, declared, rng):
    if kind == "complex":
        return {
            "z": rng.choice(ON_AND_OFF_THE_CUTS),
            "w": rng.choice(ON_AND_OFF_THE_CUTS),
            "t": rng.choice([-2, -0.5, 0, 0.25, 4]),
        }
    if kind == "orders":
        return {"c": rng.choice([-2, 0, 0.5, 1])}
    if kind == "events":
        cells = list(product([True, False], repeat=3))
        weights = [rng.choice([0, 1, 2, 7]) + (k == 0) for k in range(8)]
        chances = [Fraction(weight, sum(weights)) for weight in weights]
        if "independent" in declared:
            p, q, *r = (Fraction(rng.randint(0, 4), 4) for _ in range(6))
            chances = [
                (p if a else 1 - p)
                * (q if b else 1 - q)
                * (r[2 * a + b] if d else 1 - r[2 * a + b])
                for a, b, d in cells
            ]
        return {**dict(zip("abd", zip(*cells, strict=True), strict=True)), "chances": chances}
    numbers, n, m = np.random.default_rng(rng.getrandbits(32)), rng.randint(1, 4), rng.randint(1, 4)

    def drawn(*shape):
        return numbers.integers(-2, 3, shape) * (numbers.random(shape[-1]) < 0.85)

    half, root = drawn(n, n), drawn(n, n)
    square = {
        "A": drawn(n, n),
        "B": drawn(n, n),
        "S": half + half.T,
        "P": root @ root.T + np.eye(n) / 2,
    }
    square["Q"] = np.linalg.qr(numbers.normal(size=(n, n)))[0] * numbers.choice([-1, 1], n)
    vectors = {"u": drawn(n, 1), "v": drawn(n, 1), "x": drawn(n, 1), "y": drawn(m, 1)}
    return {**square, **vectors, "X": drawn(m, n), "n": n, "m": m, "c": rng.choice([-2, 0, 0.5, 3])}


def witnessed(kind, witness, declared):
    if kind == "events":
        if "chances" not in witness:
            return None  # It is given as the chances of the events themselves.
        if "independent" in declared:
            return None
        columns = {name: text.strip("()").split(", ") for name, text in witness.items()}
        chances = list(map(Fraction, columns.pop("chances")))
        return {**{n: [x == "True" for x in c] for n, c in columns.items()}, "chances": chances}
    with mpmath.workdps(60):
        evaluate = partial(by_numpy, finely=True) if kind == "matrices" else by_mpmath
        at = {name: evaluate(parse_text(str(text)), {}) for name, text in witness.items()}
    for name in ("z", "w"):
        if f"re({name})" in at or f"im({name})" in at:
            at[name] = mpmath.mpc(at.get(f"re({name})", 0), at.get(f"im({name})", 0))
    if kind == "matrices":
        s, p, q = (np.array(at.get(name, [[1]]), dtype=float) for name in "SPQ")
        assert np.allclose(s, s.T) and np.allclose(p, p.T) and min(np.linalg.eigvalsh(p)) > 0
        assert np.allclose(q @ q.T, np.eye(len(q)))
    return at


def wrongs(seeds):
    tally, wrong = Counter(), []
    for seed in seeds:
        kind, text, declared = generated(seed)
        claim, assumptions = parse_text(text), Assumptions().given(parse_text(declared))
        finding, rng = judge(claim, assumptions, seconds=SECONDS, hints=False), random.Random(seed)
        tally[kind, finding.verdict.value] += 1
        if "internal error" in finding.how:
            wrong.append((seed, text, finding.how))
        elif finding.verdict == "proved":
            points = [point(kind, declared, rng) for _ in range(3 if kind == "orders" else 12)]
            wrong += [
                (seed, text, "proved", at) for at in points if holds_at(kind, claim, at) in [False]
            ][:1]
        elif finding.verdict == "refuted":
            at = witnessed(kind, finding.witness, declared)
            truth = None if at is None else holds_at(kind, claim, at, finely=True)
            tally[kind, "witnesses confirmed"] += truth in [False]
            if truth:
                wrong.append((seed, text, "refuted", finding.witness))
            problem = problem_of(stated(claim, assumptions))
            if kernel.proof_over_sorts(problem, seconds=SECONDS / 4, is_brief=True):
                wrong.append((seed, text, "both refuted and proved"))
    return tally, wrong


def test_no_verdict_on_a_generated_claim_is_wrong():
    tally, wrong = wrongs(range(FIRST, FIRST + COUNT))
    print(*sorted(tally.items()), sep="\n")
    assert not wrong
    for outcome in ("proved", "witnesses confirmed"):
        assert sum(n for (_, what), n in tally.items() if what == outcome) > COUNT / 8


@pytest.mark.parametrize(
    ("kind", "false"),
    [
        ("matrices", "A*B = B*A"),
        ("complex", "conjugate(sqrt(z)) = sqrt(conjugate(z))"),
        ("events", "Pr(a | b) = Pr(a)"),
        ("orders", "Abs(h) = h + o(h)"),
    ],
)
def test_the_independent_judges_do_notice_a_false_claim(kind, false):
    rng = random.Random(0)
    assert False in [holds_at(kind, parse_text(false), point(kind, "", rng)) for _ in range(12)]


@pytest.mark.parametrize("seed", [14870, 16743])
def test_a_witness_is_confirmed_though_floats_cannot_see_its_gap(seed):
    kind, text, declared = generated(seed)
    claim, assumptions = parse_text(text), Assumptions().given(parse_text(declared))
    witness = judge(claim, assumptions, hints=False).witness
    assert holds_at(kind, claim, witnessed(kind, witness, declared), finely=True) in [False]

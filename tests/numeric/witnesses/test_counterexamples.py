"""Each row is a false claim and a true neighbour of it, with the assumptions that they share."""

from fractions import Fraction
from functools import partial

import pytest

from derivations.judging.kernel import holds
from derivations.judging.refutation_gate import refuted
from numeric.witnesses.counterexamples import Search
from symbolic.notation.subscripts import link_subscripts
from symbolic.notation.text.parser import parse_text
from symbolic.statements.assumptions import Assumptions
from symbolic.statements.elaboration import elaborate

NEAR_MISSES = """
    sqrt(x^2) = {x|Abs(x)}
    (x^a)^b = x^(a*b) ; {b > 0|x > 0}
    (x + 1)^2 = x^2 + 2x + 1 + {1/10^400|0}
    exp(-10^14*(x - 3/7)^2) <= {1/2|1}
    exp(-10^8*(x^3 + x - 1)^2) <= {1/2|1}
    x^4 - 4x^2 + 4 {>|>=} 0
    cos(x) {>|>=} 0 ; 0 <= x <= pi/2
    log(x) {<|<=} x/E
    (1 - h*L)^2 {<|<=} 1 ; L > 0 ; 0 < h <= 2/L
    sin(x) <= x ; x >= {-1/10^25|0}
    sin(x)/x >= -0.2172336282112216574082{79|80} ; x > 0
    erf(40) {=|<} 1
    harmonic(n) <= {25|n} ; n >= 1 ; integer(n)
    log(log(n)) <= {10|n} ; n >= 2 ; integer(n)
    Abs(sin(n)) > {1/10^9|0} ; n >= 1 ; integer(n)
    exp(-10^12*(x*y - 1/3)^2 - 10^12*(x - y)^2) <= {1/2|1}
    Sum(1/(k^2 + 1), (k, 1, n)) <= {1.0766|1.0767} ; n >= 1
    Sum((-1)^k*binomial(n, k), (k, 0, n)) = 0 ; n >= {0|1}
    Sum(1/k, (k, 1, n)) <= {30|n} ; n >= 1
    p*log(p/q) + (1 - p)*log((1 - p)/(1 - q)) >= {2.001|2}*(p - q)^2 ; 0 < p < 1 ; 0 < q < 1
    100*(y - x^2)^2 + (1.7 - x)^2 >= {1/10^6|0}
    a*b*c {<|<=} 1/27 ; a + b + c = 1 ; a > 0 ; b > 0 ; c > 0
    x + y {<|<=} sqrt(2) ; x^2 + y^2 = 1
    x + 2y <= {2.236|2.237} ; x^2 + y^2 = 1
    x < {0.7|0.74} ; cos(x) = x
    a + {d|b + c} >= b + c ; 0 < a < b < c < d < h < k < 1
    x^2 > 4 <=> {x|Abs(x)} > 2
    Derivative(Abs(x), x) = {1|sign(x)}
    Sum(r^k, (k, 0, oo)) = 1/(1 - r) ; -1 {<=|<} r < 1
    2*Integral(1/{x|sqrt(x)}, (x, 0, 1)) + 1 = 5
    Sum(1/k, (k, 1, oo)) {<=|>=} 25
    Limit({1|Abs(x)/x}*Abs(x)/x, x, 0) = 1
    Integral(cos(n*x)*cos(7x), (x, 0, 2pi)) = 0 ; integer(n) ; n > {0|7}
    argmin((x - a)^2, (x, -oo, oo)) = argmin(Abs(x {+|-} a), (x, -oo, oo))
    Sum(p_i^2, (i, 1, n)) {<=|>=} 1/n ; Sum(p_i, (i, 1, n)) = 1 ; p_i >= 0
    Sum(x_i, (i, 1, n)) >= x_1 ; n >= 1 ; x_{1|i} > 0
    Derivative(Sum(x_i^2, (i, 1, n)), x_j) = {x_j|2x_j} ; 1 <= j <= n
    a[n] = 2^n ; a[0] = 1 ; a[k + 1] = 2a[k] + {1|0} ; n >= 0
    f(x)^2 + f(y)^2 >= {3|2}*f(x)*f(y)
    f(x) > {1|0} ; f(t) > 0
    Var(X + Y) = Var(X) + Var(Y) ; {random|independent}(X, Y)
    E(X*Y) = p^2 ; X ~ Bernoulli(p) ; Y ~ Bernoulli(p) ; {random|independent}(X, Y)
    E(X^2) = s^2 + {0|m^2} ; X ~ Normal(m, s)
    Pr(X >= a) <= E(X)/a ; a > 0 ; X >= {-1|0}
    E(X^4) {<=|>=} 1 ; E(X) = 0 ; Var(X) = 1
    E(E(X | Y){^2|}) = E(X)
    E(N*X) = N*E(X) ; {random(N, X)|N > 0}
"""


def version(row, index):
    """`{a|b}` is a in the false version, and b in the true one."""
    start, end = row.index("{"), row.index("}")
    return row[:start] + row[start + 1 : end].split("|")[index] + row[end + 1 :]


def search_of(row):
    statement, *facts = link_subscripts([parse_text(part, "f") for part in row.split(";")])
    meant = elaborate(statement, Assumptions().given(*facts))
    return Search(meant, holds, partial(refuted, meant, oracle=holds))


@pytest.mark.parametrize("row", NEAR_MISSES.strip().splitlines(), ids=str.strip)
def test_the_false_one_is_refuted_and_the_true_one_is_not(row):
    false, true = (search_of(version(row, index)) for index in (0, 1))
    assert false.glance() or false.scrutinise()
    assert true.glance() is None


@pytest.mark.parametrize(
    "row",
    [
        "erf(x) < 1",  # Floats see a tie far out.
        "(x + 10^17) - 10^17 = x",  # Floats lose x.
        "log(1 + x) <= x",
        "x + y <= sqrt(2) ; x^2 + y^2 = 1",
        "exp(-Integral(1, (x, 0, oo))) = 0",  # A divergent part need not make a side diverge.
        "Sum(1/k, (k, 1, oo)) = oo",
        "Sum(x_i, (i, 1, n)) > 0 ; x > 0 ; n >= 1",  # What is said of x is said of its terms.
    ],
)
def test_a_long_search_is_not_fooled(row):
    search = search_of(row)
    assert (search.glance() or search.scrutinise()) is None


@pytest.mark.parametrize(
    ("row", "witness"),
    [
        ("(x - y)^3 = x^3 - 3x^2*y - 3x*y^2 - y^3", {"x": 1, "y": 1}),
        (
            "p^2 + q^2 = 1 - p*q ; p + q = 1 ; p >= 0 ; q >= 0",
            {"p": Fraction(1, 2), "q": Fraction(1, 2)},
        ),
        ("x^2 - 2x/3 + 1/9 >= 1/10^30", {"x": Fraction(1, 3)}),
        ("exp(x) >= 1 + x + x^2/2 ; x >= -1/10^9", {"x": Fraction(-1, 10**9)}),
        ("2^n >= n^2 ; n >= 0 ; integer(n)", {"n": 3}),
        ("sin(x) < 1", {"x": "pi/2"}),
        ("Sum(x_i, (i, 1, n))^2 = Sum(x_i^2, (i, 1, n))", {"n": 2, "x_1": 1, "x_2": 1}),
        ("E(X^2) <= E(X)^2", {"X": "(0, 1)", "chances": "(1/2, 1/2)"}),
    ],
)
def test_the_witness_can_be_checked_by_hand(row, witness):
    assert search_of(row).glance().witness == witness


def test_the_sides_are_shown_to_enough_digits_to_differ():
    finding = search_of("erf(7) = 1").glance()
    assert finding.sides == ("0.99999999999999999999995816", "1")
    assert finding.how == "the right side is larger by 4.18e-23"

import mpmath
import pytest
import sympy

from derivations import Derivation, InvalidInput, check


@pytest.fixture
def d():
    return Derivation("Moves")


def lines(d, claim="c"):
    finding = check(d)[claim]
    return finding.verdict, [row.claim for row in finding.steps]


def test_each_move_writes_the_next_line_and_a_typed_step_carries_on(d):
    d.define("f(x)", "(x + 1)^2 - a")
    c = d.claim("c").start("f(x) - f(1)").substitute("f").expand().factor()
    c.step("<= (x + 1)^2")
    verdict, rows = lines(d)
    assert verdict == "proved"
    assert rows[1].endswith("== x**2 + 2*x - 3")
    assert rows[-1] == "(x - 1)*(x + 3) <= (x + 1)**2"


def test_dividing_a_comparison_by_a_negative_number_turns_it_round(d):
    d.claim("c").start("3 - 2 x < 7").both_sides("- 3").both_sides("/ -2")
    assert lines(d) == ("proved", ["3 - 2*x < 7 <=> -2*x < 4", "-2*x < 4 <=> x > -2"])


def test_squaring_only_goes_one_way_and_an_unknown_sign_stops_the_working(d):
    d.claim("c").start("x = 2").both_sides("^ 2")
    d.claim("open").start("x < 2").both_sides("* a")
    assert lines(d) == ("proved", ["x == 2 => x**2 == 4"])
    assert lines(d, "open")[0] == "undecided"


def test_only_an_identity_may_be_differentiated(d):
    d.claim("c", assume="0 < r < 1").start("Sum(r^k, (k, 0, oo)) = 1/(1 - r)").differentiate("r")
    d.claim("equation").start("x^2 = 4").differentiate("x")
    report = check(d)
    assert (report["c"].verdict, report["equation"].verdict) == ("proved", "undecided")
    assert report["c"].steps[-1].claim.endswith("== 1/(1 - r)**2")


def test_any_sympy_function_may_propose_and_a_wrong_one_is_not_shown(d):
    d.claim("c").start("1/(x^2 - 1)").apply(sympy.apart, "x")
    d.claim("wrong").start("x + 1").apply(lambda f: f + 76)
    report = check(d)
    assert (report["c"].verdict, report["c"].steps[0].reason) == ("proved", "apart")
    assert report["wrong"].verdict == "undecided"
    assert "77" not in repr([row.claim + row.how for row in report["wrong"].steps])


def test_an_equation_that_is_being_solved_is_no_lemma(d):
    d.claim("solved").start("x + 1 = 3").solve("x")
    d.claim("c").step("x = 2")
    assert lines(d)[0] == "refuted"


def test_a_single_case_must_cover_the_assumptions(d):
    d.claim("c").cases(d.optimisers("argmin((x - a)^2, x)"))
    d.claim("part").cases({"a > 0": "Abs(a) = a"})
    report = check(d)
    assert (report["c"].verdict, report["part"].verdict) == ("proved", "refuted")


def test_results_and_values_suit_sympy_and_mpmath(d):
    a = sympy.Symbol("a", positive=True)
    d.parameter(a, 3)
    d.result("area", d.claim("c").derive("Integral(exp(-a x), (x, 0, oo))"))
    d.value("area", "Integral(exp(-a x), (x, 0, oo))")
    report = check(d, digits=40)
    assert report.results["area"] == 1 / a
    assert report.values["area"].by_mpmath == "0." + "3" * 40
    with mpmath.workdps(40):
        assert abs(3 * mpmath.mpf(report.values["area"]) - 1) < 1e-39


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda d: d.claim("c").expand(), "begin with start"),
        (lambda d: d.claim("c").start("x = 1").both_sides("twice"), "expected an operation"),
        (lambda d: d.claim("c").start("x").apply("factor"), "expected a function"),
        (lambda d: d.result("r", d.claim("c").step("x = x")), "derives nothing"),
    ],
)
def test_a_misused_move_is_an_error_at_its_line(d, mistake, message):
    with pytest.raises(InvalidInput, match=rf"test_moves.py:\d+: .*{message}"):
        mistake(d)

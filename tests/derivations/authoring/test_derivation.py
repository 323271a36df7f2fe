from fractions import Fraction

import pytest
import sympy

from derivations import Derivation, InvalidInput, check


def verdicts(derivation, **options):
    return {finding.id: finding.verdict for finding in check(derivation, **options).findings}


@pytest.fixture
def d():
    derivation = Derivation("Test")
    derivation.parameter("n", 10, "n >= 1", integer=True)
    derivation.parameter("p", 0.1, "0 <= p <= 1")
    return derivation


def test_a_chain_fails_at_its_wrong_step_and_names_that_line(d):
    with d.claim("square") as c:
        c.step("(n + 1)^2 = (n + 1) (n + 1)")
        c.step("= n^2 + 2 n + 1 > n^2")
        c.step("= n^2 + 1")
    finding = check(d)["square"]
    assert [step.verdict for step in finding.steps] == ["proved"] * 3 + ["refuted"]
    place = finding.place
    assert place.source[place.column - 1 :][: place.width] == "= n^2 + 1"


@pytest.mark.parametrize("mark", ["<=", "≤", r"\le", r"&\leq"])
def test_a_chain_carries_on_with_any_spelling_of_a_relation(d, mark):
    d.claim("true").step("p^2 <= p").step(f"{mark} 1")
    d.claim("false").step("p^2 <= p").step(f"{mark} 1/2")
    assert verdicts(d) == {"true": "proved", "false": "refuted"}


def test_steps_may_be_sympy_expressions(d):
    p = sympy.Symbol("p")
    d.claim("true").step(p * (1 - p), "<=", sympy.Rational(1, 4))
    d.claim("false").step(sympy.Lt(p * (1 - p), sympy.Rational(1, 4)))
    report = check(d)
    assert report["true"].verdict == "proved"
    assert report["false"].witness == {"p": Fraction(1, 2)}


def test_definitions_of_names_functions_and_sequences_are_written_out(d):
    d.define("r", "1 - p")
    d.define("f(x)", "r x")
    d.define("w_i", "i^2")
    d.claim("true").step("f(n) = n - n p").step("Sum(w_k, (k, 1, 3)) = w_3 + 5")
    d.claim("false").step("f(n) = n p")
    assert verdicts(d) == {"true": "proved", "false": "refuted"}


def test_an_index_reaches_terms_that_have_values_of_their_own(d):
    d.parameter("a_1", 2)
    d.define("a_2", "3 n")
    d.claim("true").worked("Sum(a_i, (i, 1, 2)) = 32")
    assert verdicts(d) == {"true": "proved"}
    with pytest.raises(InvalidInput, match="known index"):
        d.claim("open").step("Sum(a_i, (i, 1, n)) = 0")


def test_a_bound_variable_hides_a_definition_of_the_same_name(d):
    d.define("k", "100")
    d.claim("sum").step("Sum(k, (k, 1, 3)) = k - 94")
    assert verdicts(d) == {"sum": "proved"}


def test_cases_must_cover_everything(d):
    d.claim("all").cases({"x >= 0": "|x| = x", "x < 0": "|x| = -x"})
    d.claim("gap").cases({"x > 0": "|x| = x", "x < 0": "|x| = -x"})
    assert verdicts(d) == {"all": "proved", "gap": "refuted"}


def test_the_same_minimiser_may_have_another_value(d):
    start = "argmin(n (x - p)^2 + 1, (x, 0, 1)) = argmin(n (x - p)^2, (x, 0, 1))"
    d.claim("true").step(start).same_minimiser("x^2 - 2 p x")
    d.claim("false").step(start).same_minimiser("x^2 + 2 p x")
    assert verdicts(d) == {"true": "proved", "false": "refuted"}


def test_setting_a_parameter_skips_only_what_was_printed_for_another_value(d):
    d.claim("about-n").printed("n^2 = 100")
    d.claim("about-p").printed("1/(3 p) = 3.33")
    d.claim("afresh").worked("n p < 2")
    d.value("mean", "n p")
    assert set(verdicts(d).values()) == set(verdicts(d, set={"n": "10.0"}).values()) == {"proved"}
    report = check(d, set={"n": 25})
    assert [finding.verdict for finding in report.findings] == ["skipped", "proved", "refuted"]
    assert str(report.values["mean"]) == "2.5"


def test_a_decimal_parameter_is_not_taken_for_a_rounded_input(d):
    d.claim("mean").printed("n p ≈ 1.2")
    assert verdicts(d) == {"mean": "refuted"}


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"m": 1}, "no parameter called 'm'"),
        ({"n": 0}, "n = 0 is outside its domain"),
        ({"n": 2.5}, "whole number"),
        ({"p": "x"}, "p = x is not a real number"),
        ({"p": "1/0"}, "not a real number"),
        ({"p": "1 +"}, "the value of p"),
    ],
)
def test_a_bad_setting_is_named(d, changes, message):
    with pytest.raises(InvalidInput, match=message):
        check(d, set=changes)


def test_an_erratum_must_be_refuted_and_passes_its_mistake_on(d):
    d.erratum("slip").step("2 n = n")
    d.correction().step("2 n = n + n")
    d.claim("next", uses="slip").step("n = n")
    d.claim("last", uses="next").step("p = p")
    report = check(d)
    assert report.status == 0
    assert report["slip"].inherited_by == ("next", "last")
    assert report["slip-corrected"].verdict == "proved"
    d.erratum("no-slip").step("n >= 1")
    assert check(d).status == 1


def test_a_claim_with_no_steps_or_a_value_with_no_digits_is_undecided(d):
    d.claim("empty")
    d.value("broken", "1/(n - 10)")
    assert verdicts(d) == {"empty": "undecided", "value-broken": "undecided"}
    assert check(d).status == 3


def test_the_least_candidate_is_found_among_those_allowed(d):
    d.define("g(m)", "(m - 7)^2")
    d.claim("best").least("g(m)", over="m", among=[1, 4, 7], assume="2 m <= n")
    finding = check(d)["best"]
    assert finding.verdict == "proved"
    assert finding.steps[-1].claim == "Min(g(1), g(4)) == g(4)"


def test_the_least_of_two_very_close_candidates_is_found(d):
    d.define("g(m)", "(m - 5/2)^2 + m/10^40")
    d.claim("best").least("g(m)", over="m", among=[3, 2])
    finding = check(d)["best"]
    assert (finding.verdict, finding.steps[-1].claim) == ("proved", "Min(g(3), g(2)) == g(2)")


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda d: d.claim("a").step("= 1"), "nothing comes before"),
        (lambda d: d.claim("a").step("n + 1"), "needs a relation"),
        (lambda d: d.claim("a").step("n + = 1"), "column 5"),
        (lambda d: d.claim("../a"), "cannot be an id"),
        (lambda d: d.claim("a", uses="b"), "no earlier claim"),
        (lambda d: [d.claim("a"), d.claim("a")], "already a claim"),
        (lambda d: d.define("n", "1"), "already has a meaning"),
        (lambda d: d.define("x", "x + 1"), "itself"),
        (lambda d: d.claim("a").step("n >= 1", "because"), "joined to nothing"),
        (lambda d: d.claim("a").step(d.symbol("x") == 1), "Python has already decided"),
        (lambda d: d.claim("a").worked("n = 1", at={"nn": 1}), "at= names nn"),
        (lambda d: d.claim("a").worked("x = 1", at={"x": "y"}), "y has no value"),
        (lambda d: d.claim("a").least("k^2", over="m", among=[1]), "m is not a variable"),
        (lambda d: d.text("It costs $5 and $6."), "is a dollar"),
        (lambda d: d.correction(), "must follow an erratum"),
        (lambda d: d.claim("a").step("n = n").same_minimiser("n"), "argmin"),
    ],
)
def test_a_mistake_in_writing_names_its_line_and_cause(d, mistake, message):
    with pytest.raises(InvalidInput, match=rf"test_derivation\.py:\d+: .*{message}"):
        mistake(d)


def test_definitions_that_double_without_end_are_refused(d):
    d.define("a0", "x + x")
    with pytest.raises(InvalidInput, match="more than 100,000 parts"):
        for k in range(40):
            d.define(f"a{k + 1}", f"a{k} + a{k}")


def test_a_point_may_be_given_by_symbols_parameters_and_definitions(d):
    d.define("half", "n/2")
    d.claim("symbol").worked("n p = 2", at={sympy.Symbol("n"): 20})
    d.claim("formula").worked("x = 5", at={"x": "half"})
    d.claim("false").worked("x = 6", at={"x": "half"})
    assert verdicts(d) == {"symbol": "proved", "formula": "proved", "false": "refuted"}


def test_what_sympy_symbols_carry_is_assumed_for_their_step_alone(d):
    x = sympy.Symbol("x", positive=True)
    d.claim("sympy").step(x + 1, ">", 1)
    d.claim("text").step("x + 1 > 1")
    assert verdicts(d) == {"sympy": "proved", "text": "refuted"}


def test_numbers_are_taken_from_declared_distributions(d):
    d.assume("X ~ Binomial(n, p)")
    d.claim("true").printed("Var(X)/7 = 0.129").printed("0.651 = Pr(X >= 1)")
    d.claim("false").printed("Var(X)/7 = 0.131")
    d.value("none", "Pr(X = 0)")
    report = check(d)
    assert [finding.verdict for finding in report.findings] == ["proved", "refuted"]
    assert float(report.values["none"]) == pytest.approx(0.9**10)
    assert set(verdicts(d, set={"n": 3}).values()) == {"skipped"}


def test_a_parameter_is_not_random_even_with_a_capital(d):
    d.parameter("C", 2)
    d.claim("scale").step("Var(C X) = C^2 Var(X)")
    assert verdicts(d) == {"scale": "proved"}


def test_a_sum_whose_length_is_a_parameter_reaches_numbered_parameters(d):
    d.parameter("x_1", 2)
    d.parameter("x_2", 3)
    d.claim("true").printed("Sum(x_i, (i, 1, n - 8)) = 5")
    d.claim("false").printed("Sum(x_i, (i, 1, n - 8)) = 6")
    assert verdicts(d) == {"true": "proved", "false": "refuted"}
    assert set(verdicts(d, set={"x_1": 3}).values()) == {"skipped"}


def test_no_number_is_taken_from_a_closed_form_outside_its_assumptions(d):
    d.define("A", d.closed_form("Integral(|x|, (x, 0, p - 1/2))", assume="p > 1/2"))
    d.define("B", "2 A")
    d.value("B")
    d.claim("number").evaluate("A")
    assert verdicts(d) == {"number": "undecided", "value-B": "undecided"}
    assert str(check(d, set={"p": 1}).values["B"]) == "0.25"


def test_a_step_that_the_authors_own_values_rule_out_does_not_pass(d):
    d.erratum("never", assume="p > 1/2").worked("n p = 1")
    assert check(d).status == 1


@pytest.mark.parametrize(
    ("step", "hint"),
    [
        ("maen <= n", "did you mean mean?"),
        ("np <= n", "did you mean n p?"),
        ("m^2 >= m", "m is declared only after this step"),
    ],
)
def test_a_failed_step_points_at_a_likely_slip_in_a_name(d, step, hint):
    d.define("mean", "n p")
    d.claim("slip").step(step)
    d.symbol("m", integer=True)
    assert check(d)["slip"].how.endswith(hint)


def test_the_page_states_what_is_assumed(d):
    d.claim("first").step("p <= 1")
    d.assume("n p > 1/2")
    said = ["".join(map(str, block.text)).strip() for block in check(d).blocks[::2]]
    assert said == [
        "Assume n >= 1 and 0 <= p <= 1. Let n be a whole number.",
        "Assume n*p > 1/2.",
    ]


def test_a_statistic_follows_the_parameters_of_its_distribution(d):
    d.assume("X ~ Binomial(n, p)")
    d.define("f(p)", "E(X)")
    d.claim("true").step("f(1/2) = n/2").step("Limit(E(X)/n, n, oo) = p")
    d.claim("worked").worked("Integral(E(X), (p, 0, 1)) = 5")
    d.claim("argument").step("f(0) = f(1)")
    d.claim("limit").step("Limit(E(X)/n, n, oo) = 0")
    assert list(verdicts(d).values()) == ["proved", "proved", "refuted", "refuted"]


def test_data_stay_fixed_while_a_parameter_of_their_distribution_varies(d):
    d.assume("X_i ~ Normal(mu, 1)")
    d.define("L(mu)", "Sum((X_i - mu)^2, (i, 1, n))")
    d.claim("fit").step("L'(0) = -2 Sum(X_i, (i, 1, n))")
    assert verdicts(d) == {"fit": "proved"}


def test_a_distribution_must_be_valid_at_the_parameters_values(d):
    d.assume("X ~ Bernoulli(5 p)")
    d.claim("mean").printed("E(X) = 5 p")
    assert check(d).status == 0
    with pytest.raises(InvalidInput, match=r"fails for p = 0\.5"):
        check(d, set={"p": 0.5})


def test_an_irrational_default_is_not_taken_to_have_changed(d):
    d.parameter("q", "sqrt(2)")
    d.claim("root").printed("q = 1.41")
    assert verdicts(d) == verdicts(d, set={"n": 3}) == {"root": "proved"}


def test_candidates_that_round_alike_are_told_apart(d):
    d.define("g(m)", "1 + (m - 4)^2/10^12")
    d.claim("best").least("g(m)", over="m", among=[1, 4, 7], digits=3)
    last = check(d)["best"].steps[-1]
    assert (last.verdict, last.claim[-4:]) == ("proved", "g(4)")


def test_a_derived_step_states_the_closed_form_or_is_undecided(d):
    d.claim("odd").derive("Sum(2 k - 1, (k, 1, n))").step(">= n")
    d.claim("none").derive("Sum(sin(k^2), (k, 1, n))")
    report = check(d)
    assert (report["odd"].verdict, report["none"].verdict) == ("proved", "undecided")
    assert report["odd"].steps[-2].claim.endswith("== n**2")
    assert report["odd"].steps[-1].claim == "n**2 >= n"

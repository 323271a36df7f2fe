import json
from decimal import Decimal
from fractions import Fraction

import pytest
from click.testing import CliRunner

from derivations.command.app import app
from derivations.judging.evaluation import evaluate
from derivations.model.messages import InvalidInput
from derivations.processes.arms import (
    best_arm_integrals,
    expected_maximum,
    probability_best,
    regret_exploit_only,
    regret_explore_then_commit,
)

ARMS = [(10, 4), (7, 1), (5, 2)]


def texts(results):
    assert all(result.certified for result in results)
    return list(map(str, results))


def test_three_arms_from_zero_over_the_whole_line_and_truncated():
    from_zero = ["0.74922091765850669476", "0.19868243764597364204", "0.052096644695519613857"]
    assert texts(probability_best(ARMS, 20, lower=0)) == from_zero
    assert texts(probability_best(ARMS, 20))[0] == "0.74922091765850669850"
    assert texts(probability_best(ARMS, 5, truncate=True)) == ["0.75379", "0.19462", "0.051583"]


def test_a_thousand_digits_match_the_closed_form_for_equal_means():
    # Sheppard's formula for the chance that two correlated normals are both positive.
    expected = evaluate("1/4 + asin(1/sqrt(5*10))/(2*pi)", 1000)
    assert probability_best([(3, 1), (3, 2), (3, 3)], 1000)[0] == expected


def test_tiny_chances_and_very_unequal_deviations_keep_all_their_digits():
    assert probability_best([(0, 1), (100, 1)], 50)[0] == evaluate("erfc(50)/2", 50)
    expected = evaluate("erfc(1/sqrt(2*(1 + 10^12)))/2", 50)
    assert probability_best([(0, 1), (1, 10**6)], 50)[0] == expected


def test_arms_far_from_each_other_or_from_zero():
    far = [(0, 1), (10**6, 1)]
    whole, cut = probability_best(far, 10), probability_best(far, 10, -5, truncate=True)
    assert (str(whole[0]), str(cut[0])) == (
        "8.678969274e-108573620483",
        "8.678971762e-108573620483",
    )
    assert probability_best([(10**200, 1), (10**200 + 1, 1)]) == probability_best([(0, 1), (1, 1)])
    assert str(probability_best([(0, 1), (10**30, 1)], 3)[1]) == "1.00"


def test_equal_arms_end_even_on_a_rounding_tie():
    assert texts(probability_best([(2, 3)] * 8, 2)) == ["0.12"] * 8
    assert texts(probability_best([(2, 3)] * 4, 1, truncate=True)) == ["0.2"] * 4
    assert texts(probability_best([(2, 3), (2, 1)], 3)) == ["0.500"] * 2


def test_every_way_to_give_a_number_means_the_same():
    given = [("-1/2", "3/sqrt(4)"), (Decimal("0.1"), 2.5), "1, 2"]
    plain = [(Fraction(-1, 2), Fraction(3, 2)), (Fraction(1, 10), Fraction(5, 2)), (1, 2)]
    assert probability_best(given, 40) == probability_best(plain, 40)


@pytest.mark.parametrize(
    ("arms", "options", "chances"),
    [
        (["Uniform(0, 1)", "Uniform(0, 2)"], {}, ["1/4", "3/4"]),
        (["Uniform(0, 1)", "Uniform(2, 3)"], {}, ["0", "1"]),
        (["Uniform(0, 1)", "Uniform(0, 2)"], {"lower": 0.5, "truncate": True}, ["1/6", "5/6"]),
        (["Exponential(1)", "Exponential(2)"], {}, ["2/3", "1/3"]),
        (["Gamma(2, 1)", "Exponential(1)"], {}, ["3/4", "1/4"]),
        (["Beta(2, 3)", "Uniform(0, 1)"], {}, ["2/5", "3/5"]),
        (["Beta(1/2, 3/2)", "Uniform(0, 1)"], {}, ["1/4", "3/4"]),
        ([(0, 1), "Uniform(-1, 1)"], {}, ["1/2", "1/2"]),
    ],
)
def test_other_laws(arms, options, chances):
    assert probability_best(arms, 20, **options) == [evaluate(chance, 20) for chance in chances]


def test_the_formulas_have_the_same_values():
    formulas = best_arm_integrals(ARMS, lower=0)
    assert [evaluate(formula, 30) for formula in formulas] == probability_best(ARMS, 30, lower=0)


@pytest.mark.parametrize(
    ("arms", "options", "mean"),
    [
        ([(0, 1)], {}, "0"),
        ([(0, 1)], {"truncate": True}, "sqrt(2/pi)"),
        ([(-5, 2)] * 3, {}, "-5 + 3/sqrt(pi)"),
        ([(0, 1)] * 5, {}, "5/(4*sqrt(pi))*(1 + 6/pi*asin(1/3))"),
        (["Exponential(1)"] * 3, {}, "11/6"),
    ],
)
def test_expected_maximum(arms, options, mean):
    assert expected_maximum(arms, 25, **options) == evaluate(mean, 25)


def test_regrets():
    assert str(regret_exploit_only(ARMS, 90, 20)) == "82.518156668150165816"
    assert str(regret_explore_then_commit(ARMS, 90, 4, 5)) == "49.677"
    assert str(regret_exploit_only([(1, 1), ("2/2", 5)], 10)) == "0"
    # The slower of two sums of two exponentials, with rates 1 and 2, loses with chance 7/27.
    regret = regret_explore_then_commit(["Exponential(1)", "Exponential(2)"], 31, 2, 10)
    assert str(regret) == "4.500000000"


@pytest.mark.parametrize(
    ("arms", "options", "cause"),
    [
        ([], {}, "no arms"),
        ([(0, 1), (0, 0)], {}, "arm 2: needs standard deviation > 0"),
        ([(float("nan"), 1)], {}, "arm 1: NaN"),
        ([("oo", 1)], {}, "mean must be a finite number"),
        ([(0, "sigma")], {}, "not sigma"),
        ([(1, 2, 3)], {}, "mean and standard deviation"),
        (["Poisson(2)"], {}, "one of .*Normal"),
        (["Uniform(0, 1)"], {"lower": 1, "truncate": True}, "nothing above 1"),
        (ARMS, {"lower": "1/0"}, "lower limit"),
        (ARMS, {"digits": 10**6}, "digits"),
        ([(0, 1e-200), (1e200, 1)], {}, "over 1e300 times"),
    ],
)
def test_bad_input_is_named(arms, options, cause):
    with pytest.raises(InvalidInput, match=cause):
        probability_best(arms, **options)


def test_the_command_takes_negative_numbers_and_gives_json():
    arguments = "best --arm -1,1 --arm -2,1 --lower -30 --digits 6 --format json"
    result = CliRunner().invoke(app, arguments)
    assert json.loads(result.stdout)["chances"] == ["0.760250", "0.239750"]

import pytest

from derivations import InvalidInput
from derivations.judging.evaluation import check_figure, judge_printed
from derivations.judging.precision_check import Reading
from derivations.model.formulas import read
from symbolic.notation.text.parser import parse_text


@pytest.mark.parametrize(
    ("expr", "printed", "verdict", "how"),
    [
        ("erf(0.8137)", "0.7502", "proved", "correctly rounded"),
        ("749/1000 + 1/5000", "74.9%", "proved", "correctly rounded"),
        ("749/1000 + 1/1500", "74.9\\%", "tested", "truncated; correctly rounded it is 75.0%"),
        ("10^3", "1,000", "proved", "exact"),
        ("1/399", "2.5e-3", "proved", "correctly rounded"),
        ("1/399", "2.50 × 10^-3", "tested", "truncated; correctly rounded it is 2.51e-3"),
        ("1/399", "2.7×10⁻³", "refuted", "wrong from the 2nd digit; it should be 2.5e-3"),
        ("1/399", parse_text("2.5*10^-3"), "proved", "correctly rounded"),
        ("-2/3", "−0.67", "proved", "correctly rounded"),
        ("-2/3", "0.67", "refuted", "wrong from the 1st digit; it should be -0.67"),
        ("1/8", "0.12", "proved", "correctly rounded"),
        ("1/8", "0.13", "proved", "correctly rounded"),
        ("sqrt(2)^2/16", "0.13", "proved", "correctly rounded"),
        ("1/8 - exp(-200)", "0.13", "refuted", "wrong from the 2nd digit; it should be 0.12"),
        ("13/100", "0.12", "refuted", "wrong from the 2nd digit; it should be 0.13"),
        ("sin(pi)", "0.00", "proved", "correctly rounded"),
        ("3*0.0173", "0.0520", "tested", "explained by rounded inputs"),
        ("3*0.0173", "0.0522", "refuted", "wrong from the 2nd digit; it should be 0.0519"),
        ("2^0.5", "1.45", "refuted", "wrong from the 3rd digit; it should be 1.41"),
        ("Sum(0.9^k, (k, 0, oo))", "10.5", "tested", "explained by rounded inputs"),
        ("Sum(0.900^k, (k, 0, oo))", "10.5", "refuted", "wrong from the 3rd digit"),
        ("pi", "3.1415…", "proved", "first digits"),
        ("pi", "3.1414...", "refuted", "wrong from the 5th digit"),
        ("1234567", "≈ $1.2 million", "proved", "correctly rounded"),
        ("1234567", "£1.4 million", "refuted", "it should be 1.2 million"),
        ("2^-20", "10^{-6}", "proved", "correctly rounded"),
        ("0.3*1458", "437", "proved", "correctly rounded"),
        ("2119*1458/4223", "732", "tested", "rounded to a whole number"),
        ("7/2", "4", "refuted", "not exactly 4"),
        ("exp(pi*sqrt(163))", "262537412640768744", "refuted", "off by 7.5e-13"),
        ("1234", "1,000", "refuted", "wrong from the 2nd digit; it should be 1,234"),
        ("2*Sum(1/k, (k, 1, oo))", "2.0", "refuted", "diverges"),
        ("1/Sum(1/k, (k, 1, oo))", "0.0", "undecided", "diverges"),
        ("log(-1)", "3.14", "undecided", "no real value"),
    ],
)
def test_after_an_equals_sign(expr, printed, verdict, how):
    finding = judge_printed(expr, printed)
    assert finding.verdict == verdict
    assert how in finding.how


@pytest.mark.parametrize(
    ("expr", "printed", "verdict"),
    [
        ("log(1/2)/log(364/365)", "253", "proved"),
        ("log(1/2)/log(364/365)", "250", "proved"),
        ("log(1/2)/log(364/365)", "252", "tested"),
        ("log(1/2)/log(364/365)", "263", "refuted"),
        ("199", "100", "refuted"),
        ("erfc(5)", "0", "proved"),
    ],
)
def test_after_approximately_a_whole_number_is_a_rounding(expr, printed, verdict):
    assert judge_printed(expr, printed, approximate=True).verdict == verdict


def test_the_finding_carries_both_figures():
    finding = judge_printed("pi", "3.15")
    assert (finding.printed, finding.actual) == ("3.15", "3.141593")


def test_an_uncertified_value_neither_proves_nor_refutes():
    area = "Integral(airyai(x), (x, 0, oo))"
    assert judge_printed(area, "0.333").verdict == "tested"
    assert judge_printed(area, "0.329").verdict == "undecided"


@pytest.mark.parametrize("printed", ["", "1,00", "0,500", "pi", "1e999999999", "1.2.3"])
def test_what_is_not_a_figure_is_refused(printed):
    with pytest.raises(InvalidInput, match="printed number"):
        judge_printed("1", printed)


@pytest.mark.parametrize(
    ("printed", "verdict"),
    [("1,200,000", "tested"), ("1,300,000", "refuted"), ("1,000,000", "refuted")],
)
def test_zeros_that_may_only_hold_places_are_not_called_wrong(printed, verdict):
    assert check_figure("1234567", printed, Reading.ROUNDS).verdict == verdict


def test_rounded_inputs_keep_apart_from_the_constant_parts_of_an_integrand():
    integral = "Integral(0.5*x*(1 + 2) + 0.25*x^2*(0.2 + 1) + 0.7, (x, 0, 1))"
    assert "explained by rounded inputs" in judge_printed(integral, "1.60").how


def test_an_input_between_the_ends_of_its_rounding_can_explain_an_integral():
    integral = read("Integral((0.5 - 0.52)^2, (x, 0, 1))")
    assert judge_printed(integral, "0.0000").verdict == "tested"
    assert judge_printed(integral, "0.0400").verdict == "refuted"

"""The built-in derivations, against verdicts and figures worked out independently."""

from decimal import Decimal
from pathlib import Path

import pytest
import sympy

from derivations import check
from derivations.authoring import targets
from derivations.model.formulas import read

ERRATA = {
    "invitations": "worst-case step-size expected-state invitees adaptive-loss convergence",
    "restaurants": "p-best-2 p-best-3 expected-regret",
}
PROVED = {
    "invitations": """
        loss-bounds best-case invite-all invite-none fixed-loss argmin-steps argmin-cases
        fixed-between invitees-linearity expected-state-observed observed-rate invitees-sum
        rate-direction
        improvement alpha-aware-state alpha-aware state-variance multiplicative best-step
    """,
    "restaurants": """
        max-happiness explore-only ideal-exploit density negative-mass cdf cdf-printed p-best-1
        scenario-regrets weighted-sum exploit-beats-explore ucb-bonus truncation closed-form
        regret-spread explore-then-commit weighting
    """,
}


def rows(finding):
    return [step.claim for step in finding.steps]


@pytest.mark.parametrize("name", ERRATA)
def test_the_mistakes_are_refuted_and_the_rest_is_proved(reports, name):
    errata = ERRATA[name].split()
    expected = dict.fromkeys(errata, "refuted")
    expected |= dict.fromkeys(
        [*PROVED[name].split(), *(f"{e}-corrected" for e in errata)], "proved"
    )
    expected |= {"ucb1": "tested"} if name == "restaurants" else {}
    assert {finding.id: finding.verdict for finding in reports[name].findings} == expected
    assert reports[name].status == 0


def test_the_values(reports):
    values = {name: str(value) for r in reports.values() for name, value in r.values.items()}
    assert values == {
        "loss_fixed": "15.5",
        "invitees_adaptive": "29.054109546927709529",
        "loss_adaptive": "13.472945226536145235",
        "regret_explore": "240",
        "P_1": "0.74922091765850669476",
        "P_2": "0.19868243764597364204",
        "P_3": "0.052096644695519613857",
        "regret_exploit": "82.518156668150165816",
    }


def test_mpmath_evaluates_the_three_integrals_in_every_check(reports):
    for name in ("P_1", "P_2", "P_3"):
        value = reports["restaurants"].values[name]
        assert value.by_mpmath == value.decimal


@pytest.mark.parametrize(
    ("claim", "reason"),
    [
        ("invitees-corrected", "a geometric series"),
        ("alpha-aware-state", "take expectations"),
        ("alpha-aware", "a geometric series"),
        ("state-variance", "take expectations"),
    ],
)
def test_the_results_about_the_process_show_their_working(reports, claim, reason):
    assert any(step.reason.startswith(reason) for step in reports["invitations"][claim].steps)


def test_each_erratum_says_where_the_source_makes_it(reports):
    assert all(f.cited for report in reports.values() for f in report.findings if f.erratum)


@pytest.mark.parametrize(
    ("old", "new", "claim", "result"),
    [
        (
            "alpha I (1 - W) +",
            "2 alpha I (1 - W) +",
            "fixed-loss",
            "n*(2*alpha*p*(1 - q) + q*(1 - alpha)*(1 - p))",
        ),
        (
            "rise: Move = lambda p: delta",
            "rise: Move = lambda p: delta / 2",
            "expected-state-corrected",
            "p_1*(1 + delta*(3*q/2 - 1))**(i - 1)",
        ),
    ],
)
def test_changing_the_model_changes_the_derived_lines(reports, tmp_path, old, new, claim, result):
    source = Path(reports["invitations"].sources[0]).read_text(encoding="utf-8")
    (path := tmp_path / "changed.py").write_text(source.replace(old, new), encoding="utf-8")
    (changed,) = targets.load(str(path)).values()
    derived = changed.claims[claim]
    derived.steps = derived.steps[:1]  # What follows compares it with the source.
    changed.claims, changed.page, changed.values, changed.results = {claim: derived}, [], {}, {}
    finding = check(changed, timeout=60)[claim]
    assert finding.verdict == "proved"
    assert sympy.simplify(sympy.sympify(finding.result) - sympy.sympify(read(result))) == 0
    assert rows(finding)[-1] not in rows(reports["invitations"][claim])


def test_later_results_inherit_the_mistakes(reports):
    assert "expected-regret" in reports["restaurants"]["p-best-3"].inherited_by
    assert {"invitees", "adaptive-loss"} < set(
        reports["invitations"]["expected-state"].inherited_by
    )


@pytest.mark.parametrize(
    ("name", "claim", "figures"),
    [
        ("restaurants", "truncation", "0.753793 0.194624 0.051583 10.0705513 5.0352757"),
        ("restaurants", "regret-spread", "133.5645"),
        ("restaurants", "explore-then-commit", "82.518 58.766 50.884 49.677 51.925"),
        ("invitations", "convergence-corrected", "726.0693359375 0.42 282.80 270"),
    ],
)
def test_worked_figures(reports, name, claim, figures):
    stated = {row.split()[-1] for row in rows(reports[name][claim])}
    assert stated >= set(figures.split())


def test_four_tries_are_best(reports):
    assert rows(reports["restaurants"]["explore-then-commit"])[-1].endswith("== R(4)")


def test_where_the_chance_can_reach_an_end_the_values_are_the_clipped_ones():
    report = check("invitations", set={"n": 100, "q": 0.7, "delta": 0.02}, digits=20, timeout=60)
    assert str(report.values["invitees_adaptive"]) == "73.443576997120235338"
    assert str(report.values["loss_adaptive"]) == "19.622569201151905865"
    assert report.status == 0


def test_other_parameters_skip_the_printed_figures_and_derive_the_rest():
    report = check("restaurants", set={"HR_2": 8, "TF": 30}, timeout=60)
    assert report["p-best-2"].verdict == report["max-happiness"].verdict == "skipped"
    assert report["p-best-2-corrected"].verdict == report["cdf"].verdict == "proved"
    assert Decimal(str(report.values["regret_explore"])) == 70
    assert report.status == 0


def test_mpmath_gives_the_same_integrals_as_the_enclosures(reports):
    by_mpmath = check("restaurants", digits=20, engine="mpmath", timeout=60).values
    for name in ("P_1", "P_2", "P_3"):
        assert str(by_mpmath[name]) == str(reports["restaurants"].values[name])

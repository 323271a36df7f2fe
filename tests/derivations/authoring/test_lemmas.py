import pytest

from derivations import Derivation, check
from derivations.authoring.lemmas import lemmas_for, retried
from derivations.model.report import Finding, Verdict

TESTED = Finding(Verdict.TESTED, "held")


def lent(d):
    """What the last claim's step may take from the claims before it."""
    *steps, last = (claim.steps[0] for claim in d.claims.values())
    rows = [finding.steps[0] for finding in check(d).findings]
    return last, lemmas_for(last, zip(steps, rows, strict=False))


def test_a_proved_step_helps_a_later_one_only_if_that_follows():
    for factor, verdict in [(3, "proved"), (-3, "tested")]:
        d = Derivation("Test")
        d.claim("lemma").step("1 + x <= exp(x)")
        d.claim("next").step(f"{factor} (1 + x) <= {factor} exp(x)")
        step, lemmas = lent(d)
        assert list(map(str, lemmas)) == ["1 + x <= exp(x)"]
        assert retried(step, TESTED, lemmas, 5)[0].verdict == verdict


@pytest.mark.parametrize(
    ("lemma", "assume", "step"),
    [
        ("x >= 0", (), "x^3 >= 0"),  # Refuted.
        ("x >= 0", "x >= 1", "x^3 >= 0"),  # Under an assumption that the step lacks.
        ("x/x = 1", (), "x^2 > 0"),  # Only where it is defined.
        ("I^4 = 1", (), "I^2 >= 0"),  # Of the imaginary unit.
        ("x^2 >= x", "integer(x)", "x^4 >= x"),
        ("x_i^2 >= 0", (), "Sum(x_i, (i, 1, 2)) >= x_i"),
    ],
)
def test_what_may_fail_where_the_step_is_meant_is_not_lent(lemma, assume, step):
    d = Derivation("Test")
    d.claim("lemma").step(lemma, assume=assume)
    d.claim("next").step(step)
    assert lent(d)[1] == []


@pytest.mark.parametrize(("assumed", "is_proved"), [("y = z^2", True), ("y = x^2", False)])
def test_an_earlier_step_does_not_hold_fixed_what_may_follow_a_variable(assumed, is_proved):
    d = Derivation("Test")
    d.claim("lemma").step("Limit(y, x, 0) = y")
    d.claim("next", assume=assumed).step("Limit(y, x, 0) = y")
    assert (check(d)["next"].verdict == "proved") == is_proved

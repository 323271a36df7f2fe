"""What stands over a relation may be a reason for it, or may change what it says."""

import pytest

from derivations import InvalidInput, check, prove

SENSES = [
    *["d", r"\mathcal{D}", r"\text{in law}", "(d)", r"\mathrm{a.s.}", "a.e.", "?", "!", "p"],
    *[r"\mathbb{P}\text{-a.s.}", r"n \to \infty"],
]


@pytest.mark.parametrize(
    "fact",
    [
        *(rf"X \overset{{{note}}}{{=}} Y" for note in [*SENSES, "x=0", "st"]),
        *[r"X \underset{d}{=} Y", r"X \stackrel{d}{{=}} Y", r"X \overset{d}{\mathrel{=}} Y"],
        *[r"X \overset{a}{\sim} N(0, 1)", r"X \overset{iid}{\sim} N(0, 1)"],
        r"X > 0 \overset{Y > X}{\implies} Y > 0",
    ],
)
def test_a_claim_is_refused_if_a_note_may_change_it(fact):
    with pytest.raises(InvalidInput, match="cannot give a meaning"):
        prove("Var(X - Y) = 0", fact)


def verdicts(tmp_path, note):
    path = tmp_path / "notes.md"
    sign = rf"\overset{{{note}}}{{=}}"
    path.write_text(
        f"$$(a + b)^2 {sign} a^2 + 2ab + b^2$$\n\n$$(x + y)^2 {sign} x^2 - 2xy + y^2$$\n",
        encoding="utf-8",
    )
    return [finding.verdict.value for finding in check(path).findings]


@pytest.mark.parametrize("note", SENSES)
def test_a_write_up_has_no_verdict_on_a_relation_in_another_sense(tmp_path, note):
    assert set(verdicts(tmp_path, note)) == {"skipped"}


@pytest.mark.parametrize("note", [r"\eqref{a}", "(a)", r"\text{expand}"])
def test_a_reason_leaves_a_step_to_be_checked(tmp_path, note):
    assert verdicts(tmp_path, note)[0] == "proved"


def test_the_other_convention_is_named():
    assert "rate" in prove("E(X) = a*b", r"X \sim \Gamma(a, b)").how
    assert "start at 1" in prove("n >= 1", r"n \in \mathbb{N}").how

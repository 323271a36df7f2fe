"""Whole proofs that rest on `assume` and `define` comments."""

from pathlib import Path

import pytest

EXAMPLES = Path(__file__).parents[3] / "examples/writeups"
SMOOTH = r"<!-- derive: assume f(x_{t+1}) \le f(x_t) - \|\nabla f(x_t)\|^2 -->"
DEFINITE = "<!-- derive: assume H > 0 --> <!-- derive: check -->"
REDEFINED = "<!-- derive: define a = 2\nderive: assume f(a) <= 1\nderive: define a = 3 -->"
GAP = r"<!-- derive: define d_t = f(x_t) - c --> <!-- derive: assume d_{t+1} \le d_t/2 -->"


def holding(review, name, old="", new=""):
    text = (EXAMPLES / name).read_text("utf-8")
    assert old in text
    found = review(text.replace(old, new), Path(name).suffix)
    return [finding.verdict in ("proved", "tested") for finding in found if finding.display]


@pytest.mark.parametrize(
    ("name", "old", "new", "failing"),
    [
        ("induction.md", r"\frac{2C}{t+3}", r"\frac{2C}{t+4}", [5]),
        ("induction.md", r"<!-- derive: assume f(x_t)", "<!-- f(x_t)", [3]),
        ("descent.tex", r"\eta \le 1/\beta", r"\eta \le 2/\beta", [3]),
        ("descent.tex", r"x_t - \eta \nabla", r"x_t + \eta \nabla", [1]),
    ],
)
def test_a_near_miss_fails_at_its_own_link(review, name, old, new, failing):
    assert [k for k, holds in enumerate(holding(review, name, old, new)) if not holds] == failing


@pytest.mark.parametrize(
    ("text", "is_proved"),
    [
        (SMOOTH + r"$$f(x_{t+1}) \le f(x_t)$$", True),
        (SMOOTH + r"$$f(x_{t+2}) \le f(x_{t+1})$$", False),
        (r"<!-- derive: assume f(a) <= f(b) --> $$f(a) - f(b) \le a^2$$", True),
        (r"<!-- derive: check --> $$\|u + v\|^2 = \|u\|^2 + 2 u^\top v + \|v\|^2$$", True),
        (r"<!-- derive: check --> $$\|u\|^2 \|v\|^2 = (u^\top v)^2$$", False),
        (r"<!-- derive: check --> $$u^\top A v = v^\top A u$$", False),
        (DEFINITE + r"$$(u^\top H u)(v^\top v) = (u^\top u)(v^\top H v)$$", False),
        (REDEFINED + r"$$f(3) + a \le 1 + a$$", False),
        (GAP + r"$$f(x_{t+1}) - c \le (f(x_t) - c)/2$$", True),
    ],
)
def test_no_more_is_taken_than_was_declared(review, text, is_proved):
    assert (review(text)[-1].verdict == "proved") == is_proved


@pytest.mark.parametrize(("power", "is_proved"), [("t+1", True), ("t+2", False)])
def test_a_comment_may_mix_plain_names_with_the_scripts_of_latex(review, power, is_proved):
    text = r"""<!-- derive: assume 0 < mu and mu < 1 and x^* > 0 -->
<!-- derive: assume f(x_{t+1}) - f(x^*) <= mu (f(x_t) - f(x^*)) -->
<!-- derive: assume f(x_t) - f(x^*) <= mu^t --> <!-- derive: check -->
$$f(x_{t+1}) - f(x^*) \le \mu (f(x_t) - f(x^*)) \le \mu^{POWER}$$"""
    first, last = review(text.replace("POWER", power), ".md")
    assert (first.verdict, last.verdict == "proved") == ("proved", is_proved)

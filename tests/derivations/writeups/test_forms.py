"""Formulas that cannot be what was meant. Each `@` is filled once wrongly and once rightly."""

import pytest

NEAR = r"With $g_k$, $g_{k+1}$, $e_k$ and $x_k$ we have "
SLIPS = [
    ("never closed", r"So $u = v + t (f(a) + f(b)@$ here.", "", ")"),
    ("never opened", r"$$u = e^{t - s} (a - \cos s)@ + \cos t$$", ")", ""),
    ("never closed", r"$$r = \left( a + b (c + d@ \right)^2$$", "", ")"),
    ("braces", r"$$p = \frac{m!}{n^@}$$", "(k - 1)", "{k - 1}"),
    ("braces", r"$$h = \frac{R}{L \sqrt@}$$", "(t)", "{t}"),
    ("none below", r"$$g = \frac{\partial z_i}{@ z_j}$$", "", r"\partial"),
    ("nothing after", r"$$\sum_{n=5}^{30} @ = 26$$", "", "1"),
    ("two signs", r"$$p = a \cdot b \cdot @ \cdot d$$", "", "c"),
    ("ends in +", r"$$m = 2 v + @ = w$$", "", "u"),
    ("formula is in n", r"$$p = \prod_{i=1}^n q(w_@)$$", "n", "i"),
    ("formula is in k", r"The series $\sum_{@=1}^\infty \frac{1}{k^2 + 1}$ converges.", "n", "k"),
    ("formula is in i", r"$$c = \frac{\prod_{i=1}^r f_i}{\prod_{j=1}^n g_@}$$", "i", "j"),
    ("upper limit", r"$$s = \sum_{@=1}^{i+1} a_@$$", "i", "j"),
    ("but K here", NEAR + r"$$y = (1 - g_@) x_{k-1} - e_k b_k$$", "K", "k"),
    ("range of j", r"$$b_@ = 0 \quad \text{for all} \quad j = 1, \dots, p$$", "i", "j"),
    ("range of j", r"We need $b_@ = 0$ for $j = 1, \dots, p$.", "i", "j"),
    ("arg min", r"$$x_{t+1} = @\min_{x} L(x, y_t)$$", "", r"\arg"),
    ("repeats", r"The path is $(x_t, y_t, @_t)$.", "y", "z"),
    ("except here", r"$$m = f(x + a \Delta x, s + a \Delta @)$$", "x", "s"),
    (
        "integrals agree",
        r"$$\int_{-1}^1 (s + b)^2 \sqrt{1 - s^2} \, ds"
        r"= \int_{-1}^1 (s^2 + @ s b + b^2) \sqrt{1 - s^2} \, ds$$",
        "3",
        "2",
    ),
]


@pytest.mark.parametrize(("why", "text", "wrong", "right"), SLIPS)
def test_a_slip_is_doubted_and_its_correction_is_not(review, why, text, wrong, right):
    (doubt,) = [x.doubt for x in review(text.replace("@", wrong)) if x.doubt]
    assert why in doubt
    assert not any(x.doubt or x.failed for x in review(text.replace("@", right)))


@pytest.mark.parametrize(
    "text",
    [
        r"Take $A = [0, 1)$ and $B = ]0, 1[$.",
        r"So $f = (a + b$ and so on $+ c)$.",
        r"It is small (as $a = b + c + d)$ here.",
        r"$$\left( a + b + c \right. = d$$",
        r"$$x_{k+1}^+ = x_k^- + K y$$",
        r"$$s = \sum_{k=-K}^{k=K} a_k$$",
        r"$$s = \sum_{i=1}^n \sum_{k=1}^m y_i$$",
        r"$$s = \sum_{k \in N(i)} u_i$$",
        r"$$\sum_{i=1}^n x_j = n x_j$$",
        r"$$v = \frac{1}{n} \sum_{i=1}^m \frac{x_i}{n}$$",
        NEAR + r"$$s = \sum_{k=1}^K g_k + g_K$$",
        NEAR + r"$$y = g_{LK} x_{k-1}$$",
        NEAR + r"the last is $$y = f(g_K)$$",
        r"$$\bar x = \frac{1}{N} \sum_{i=1}^M f_i x_i$$",
        r"$$x_{\max} = \max_{x \in S} x$$",
        r"$$k^* = \min_k \{k : S(k) > 1\}$$",
        r"$$D = \operatorname{diag}(a_1, a_1, a_2)$$",
        r"$$\sum_{k=1}^{2n} = \sum_{k=1}^n + \sum_{k=n+1}^{2n}$$",
        r"$$n! = 1 \cdot 2 \cdot\cdot\cdot n$$",
        r"$$\min_x f(x) = \min_x g(x) - c$$",
        r"The point $(t - 1, t - 1, 2t)$ and the pair $(x_1, x_1)$.",
        r"$$\int_{-1}^1 (s + b)^2 \sqrt{1 - s^2} \, ds = \int_{-1}^1 (s^2 + b^2) \sqrt{1 - "
        r"s^2} \, ds$$",
    ],
)
def test_what_only_looks_odd_passes(review, text):
    assert not any(x.doubt or x.failed for x in review(text))

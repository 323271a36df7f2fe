"""Each rule finds its kind of mistake, and is silent on the mended text."""

import pytest

from derivations.writeups.batches import check_writeups

REFUTED = [
    ("consequence", r"We have $2x + 6 = 10$, so $x = @$.", "8", "2"),
    ("consequence", r"$$x^2 - 5x + 6 = 0 \implies (x - 2)(x @ 3) = 0$$", "+", "-"),
    ("consequence", r"Let $x + y = 7$ and $x - y = 1$. Solving these gives $x = @$.", "3", "4"),
    ("consequence", r"From $3a + 2b > 5 + c$ we get $3a > 5 + c @ 2b$.", "+", "-"),
    (
        "consequence",
        r"$$a - 1 + 2c = 0$$ $$2a + 4 + c = 0$$ Solving these gives $a = @$.",
        "-6",
        "-3",
    ),
    ("consequence", r"If $h = 0.0000001$, then $h^2 = 0.000000000000@$.", "1", "01"),
    ("consequence", r"We have $2x + 6 = 10$. Let's divide both sides by 2: $x + 3 = @$.", "6", "5"),
    ("figure", r"Reading the remainders upwards, $441_{10} = @_7$.", "1202", "1200"),
    ("figure", r"On the clock it turns $(2 + \frac45) \cdot 30^\circ = @^\circ$.", "108", "84"),
    (
        "figure",
        r"$$\sum_{n=2}^3 (-1)^n \frac{(3n)!}{n} = (-1)^2\frac{6!}{2} + (-1)^3\frac{9!}{@}$$",
        "3!",
        "3",
    ),
    (
        "step",
        r"Let $m_0 = 0$, and take $m_k$. $$v = (a m_0 + n)^2 = a^2 m_0^2 @ 2 a n m_0 + n^2$$",
        "-",
        "+",
    ),
    (
        "step",
        r"Let $\frac{d}{dx} Q(c) = d$ and $P(s) = s^2 (1 - s) d$. Then $$P'(s) = @ s (3s - 2) d$$",
        "",
        "-",
    ),
    (
        "step",
        r"We would have $$r = 1 - (1 + \frac{x a + y b}{x + y}) = @ \frac{x a + y b}{x + y} = s$$",
        "",
        "-",
    ),
    ("figure", "That makes 12 × 3 = @ apples.", "38", "36"),
    ("figure", "It costs $8 / 2 shirts = $@ each.", "5", "4"),
    ("figure", r"$0.28 + 0.27 = @$", "0.56", "0.55"),
    ("expansion", r"$$\frac{\cos t - 1}{t} = -\frac{t}{2} + \frac{t^3}{@} - \dots$$", "4", "24"),
    ("expansion", r"$$f(x+h) = f(x) + h f'(x) + \frac{h^2}{@} f''(x) + O(h^3)$$", "3", "2"),
    ("step", r"$$z = (a + bi)(a - bi) = a^2 @ b^2$$ for complex $z$.", "-", "+"),
    ("step", r"With $r = h/4$, $$V = \frac{1}{3} \pi r^2 h = \frac{@ h^3}{48}$$", "", r"\pi"),
    ("step", r"Let $t \ge 1$. $$s = \frac{t+1}{(t+2)^2} @ \frac{1}{t+2}$$", r"\ge", r"\le"),
    ("consequence", r"$$(r - 1)^2 + s^2 = 1 \implies r^2 - @ r + 1 + s^2 = 1$$", "", "2"),
    (
        "consequence",
        r"$$f = \frac{z^3 + 1}{z + z^2}$$ We write $$f = @ + \frac{1}{z}$$",
        "z",
        "z - 1",
    ),
    ("consequence", r"$$y^2 + x y = 3x$$ Expanding, $$y (y + x) - 3x = @$$", "x^2 y - 7", "0"),
    ("consequence", r"We have $x^2 + 2x - 15 = 0$, so $x = 3$ or $x = @$.", "5", "-5"),
    ("consequence", r"$$x^2 - 2x = 8 \implies x = @ \text{ or } x = -2$$", "2", "4"),
    ("figure", r"So $13 \cdot @ \equiv 1 \pmod{19}$.", "15", "3"),
    (
        "step",
        r"$$L = \prod_{i=1}^n \sqrt{t} \, e^{-y_i} = (\sqrt{t})^{@} e^{-\sum_{i=1}^n y_i}$$",
        "1",
        "n",
    ),
    ("step", r"$$y = -\frac{a (c_2 - c_1)}{a - 1} = @ \frac{a c_1 - a c_2}{a - 1}$$", "-", ""),
    ("step", r"$$s = \int_a^b g(x) dx = \int_a^0 g(x) dx + \int_0^@ g(x) dx$$", "a", "b"),
    ("step", r"$$v = a (a + 1)(a + b) - a^3 = a^2 b @ + a b = a (a b + a + b)$$", "", "+ a^2"),
]
DOUBTED = [
    ("conflict", r"Here $V = (n-2) s^2/c^2$ has a law. $$V = \frac{(n-@) s^2}{c^2}$$", "1", "2"),
    ("known", r"The Poisson law is $$p(k) = \frac{r^k e^{@ r}}{k!}$$", "", "-"),
    ("form", r"$$\lim_{t \to 0} \frac{g(t)}{t} = \lim_{@ \to 0} \frac{u(t)}{t^2}$$", "h", "t"),
    ("form", r"$$y = \left( \sum_{j=0}^r a_j \right) u_{@}$$", "n+j", "n"),
    ("form", r"$$y = (a + b (c + d) @$$", "", ")"),
    ("form", r"$$s = \sum_{n=@\infty}^\infty c_n$$", "", "-"),
    ("form", r"$$\oint_\gamma f(z) \, d@ = 0$$", "t", "z"),
    ("form", r"$$g(x) = \int_0^1 f(x, y) \, d@$$", "x", "y"),
    ("form", r"$$\gamma(t) = 2 e^{i@}$$", "z", "t"),
    (
        "form",
        r"$$\begin{align} a_1 x + b_1 y &= c_1 \\ a_2 x + b_@ y &= c_2 \end{align}$$",
        "1",
        "2",
    ),
    ("form", r"$$M = \begin{pmatrix} a_1 & a_2 & a_3 \\ b_1 & @_2 & b_3 \end{pmatrix}$$", "a", "b"),
    ("form", r"$$P = \int_a^@ p(x) \, dx$$", "x", "b"),
    ("expansion", r"$$\sum_{n=0}^\infty a_n z^n = a_0 + a_1 z + a_@ z^2 + \dots$$", "1", "2"),
    (
        "step",
        r"$$T = \frac{2}{n} (n^3 - \frac{n^2}{8}) + O(n) = 2n^2 - \frac{n}{@} + O(n)$$",
        "8",
        "4",
    ),
    (
        "step",
        r"$$\lim_{k \to \infty} \frac{(k^3 + 2) k}{k^4 + k}"
        r"= \lim_{k \to \infty} \frac{k^4 + @ k}{k^4 + k}$$",
        "3",
        "2",
    ),
]


def alarms(findings):
    return [(f.rule, bool(f.doubt)) for f in findings if f.verdict == "refuted" or f.doubt]


@pytest.mark.parametrize(("rule", "text", "wrong", "right"), REFUTED + DOUBTED)
def test_a_rule_finds_its_mistake_and_passes_the_correction(review, rule, text, wrong, right):
    is_doubt = (rule, text, wrong, right) in DOUBTED
    assert alarms(review(text.replace("@", wrong))) == [(rule, is_doubt)]
    assert alarms(review(text.replace("@", right))) == []


@pytest.mark.parametrize(
    "text",
    [
        r"We get $$\begin{align} x + y &= 3 \\ x - y &= 1 \end{align}$$",
        r"So $x^2 - 5x + 6 = 0$, and thus $x = 2$ or $x = 3$.",
        r"So $$x = \pi + t \quad \text{and} \quad x = 2\pi - t$$ where $t = \arcsin 0.3$.",
        r"It is tempting to write $$r = 1 - (1 + \frac{x a + y b}{x + y}) = \frac{x a + y "
        r"b}{x + y}$$",
        r"Thus $x^2 = 9$, so $x = -3$.",
        r"The rule gives $T = 0.25(0.5 + 1) = 0.375$. Halving the step, we get $T = 0.344$.",
        r"In $2x + 3y = 12$, let $y = 0$. Then $x = 6$. Now let $x = 0$. Then $3y = 12$.",
        r"$$\int 2(x + 1) \, dx = (x+1)^2 + C = x^2 + 2x + C$$",
        r"It is okay to have $\sum_{n \ge 1} \frac{1}{n^2} = \frac{\pi^2}{6}$.",
        r"Take $b_n = 1/n^3$. So we could also use $b_m = 3/m$.",
        r"Therefore we check $n = 1$ and $n = -1$.",
        r"$$p_i = \frac{w_i}{\sum_i w_i}$$",
        "It is 20% of 50 + 5 = 15, or 2 hours * 60 = 120 minutes.",
        r"$$\int_0^1 x \, dx = \frac12$$ Let $u = x^2$, so $du = 2x \, dx$.",
        r"$$\frac{dx}{dt} = a x(t)$$ $$dx = a x(t) \, dt$$",
        r"Notice that $$w = r (s r^{-1}) = r (r s) = r^2 s$$",
        r"Let $a + b = 7$. $$(a + b)(49 - 3ab) = 42$$ So $$7(49 - 3ab) = 42$$",
        r"The sides give $$x + y > z + 1$$ $$y + z + 1 > x$$",
        r"For $m = 19$: $$4n = 192 \implies n = 48$$ For $m = 21$, we get $$4n = 272$$",
        r"$$s = \int_{-3}^{-2} f(x) \, dx = \int_2^3 f(x) \, dx$$",
        r"$$s = 1 + |a| \sqrt{1 - a^2} = 1 - a \sqrt{1 - a^2}$$",
        r"$$\Pr(X < a) = \Pr(X > a)$$ This yields $$\Pr(X < a) = 1 - \Pr(X < a)$$",
        r"So $$\int_{-2}^2 x^{1/3} \cos x \, dx = 0$$",
        r"Let $f(x) = e^{-(x - m)^2}$. Then $$s = f''(m) = -2 e^0 + 4 \cdot 0^2$$",
        r"Suppose $x'(0) = 0$. The impulse gives $x(t) = t e^{-t}$.",
        r"Neither exists, so if we write $\sqrt{-1} = \sqrt{-2}$ we say nothing.",
        r"Try substituting $v = y^2$ $v = y^3$ $v = \sin y$ $v = e^y$",
        r"From $2 \sin t = 1$ we get $t = 30$ or $t = 150$.",
        r"Take $x^2 + 4y^2 = 4$. Reflecting in the diagonal gives $4x^2 + y^2 = 4$.",
        r"For even $k$, that is, $k = 2n$, it is 1. For odd $k$, that is, $k = 2n + 1$, it is 0.",
        r"$$u_i = v_j$$ A finer rule is $$u_i = v_j - \frac{1}{8} (v_{j+1} - v_{j-1})$$",
        r"The number of points is $$N = \kappa \cdot \kappa = \kappa$$",
        r"Integrating, $$y^2/2 = x^2/2 + C$$ $$y^2 = x^2 + C$$",
        r"From $\log(x + 1) = 2$ we get $x + 1 = 100$.",
        r"The gain is $20 \log 2 = 6$ dB.",
        r"$$a^2 = 100 - 96 \cos 40$$ So $$a^2 = 26.46$$",
        r"Solve $\sqrt{2x + 3} = x$. Squaring gives $x = 3$ or $x = -1$.",
        r"Is 3 a solution? Put it in: $2(3) + 1 = 9$.",
        r"Solve the system $$x + y = 2$$ $$2x + 2y = 7$$",
        r"$$r = \frac{\sqrt{x^2 + 1}}{x} = -\sqrt{1 + 1/x^2}$$",
        r"$$\lim_{z \to i} \frac{z - i}{z^2 + 1} = \frac{1}{2i}$$",
        r"$$\int_0^1 e^{2x} dx = \frac12 \int_{x=0}^{x=1} e^u du$$",
        r"$$5\frac14 - 2\frac34 = 4\frac54 - 2\frac34$$",
        r"Working modulo 7, note: $3^{-1} = 5$.",
        r"We set $a = a + b$, and then $b = a - b$.",
        r"Let $u = 3x + 1$. Then $$\int (3x + 1)^4 dx = \frac13 \int u^4 du$$",
        r"$$T(n) = T(n/3) + T(2n/3) + O(n)$$",
        r"$$c = -\frac{t}{2} + \frac{t^3}{24} - \dots \approx -\frac{t}{2}$$",
        r"So $r^3 - r + 6 = 0$. We get a list to try: $r = -1, 0, 1$.",
        r"$$2 \cdot 3 = (1 - \sqrt{-5})(1 + \sqrt{-5})$$",
        r"The sheets are $x^2 + y^2 - z^2 = 1$ and $x^2 + y^2 - z^2 = -1$.",
        r"$$w = \eta_t / \sum_{t=1}^T \eta_t$$",
        r"$$L_n = X^T X + L_0$$ $$m = L_n^{-1} L_0 y = (X^T X + L_0)^{-1} L_0 y$$",
        r"$$c = E[x(k) x(k - j)] = E[x(k + j) x(k)]$$",
    ],
)
def test_what_only_looks_like_a_mistake_passes(review, text):
    assert alarms(review(text)) == []


@pytest.mark.parametrize(
    ("text", "old", "new"),
    [
        (r"$$m = (a + b)^2 - b^2 = a^2 - 2ab$$", "- 2ab", "+ 2ab"),
        (r"$$m = a^2 + 2ab = (a - b)^2 - b^2 = a(a + 2b)$$", "- b", "+ b"),
        (r"Let $c = a + 2b$. $$m = (a + b)^2 - b^2 = a^2 - 2ab = a c$$", "- 2ab", "+ 2ab"),
        (r"$0.05/3 = 0.03$", "0.03", "0.0167"),
    ],
)
def test_one_slip_gives_one_alarm_with_a_fix_in_the_authors_text(review, text, old, new):
    (alarm,) = (finding for finding in review(text) if finding.verdict == "refuted")
    start, fix = alarm.fix.place.column - 1, alarm.fix
    assert text[start:].startswith(fix.old)
    assert (fix.old, fix.new) == (old, new)
    assert alarms(review(text[:start] + fix.new + text[start + len(fix.old) :])) == []


def verdicts(tmp_path, text):
    (path := tmp_path / "post.md").write_text(text, encoding="utf-8")
    return [finding.verdict for finding in check_writeups([path])[0].findings]


@pytest.mark.parametrize(
    "text",
    [
        "# One\nAdd these from $s=1$ to $s=t$.\n# Two\n$$\\sum_{k=1}^t k = t^2$$",
        "# One\nLet $a = 3$.\n# Two\nThen $a^2 + 1 = 10$.",
        "- Let $a = 3$.\n- Then $a^2 + 1 = 10$.",
        "Take $\\delta = 0.1$.\n\nAn isometry has $\\delta = 0$.",
        "Let $x = 2$. Later, with $x = 3$, we get $x^2 = 4$.",
        "$$s = \\sqrt{x^2} + 1 = x + 1$$",
        "If $x > 0$ we are done. Otherwise $|x| + 3 = x + 3$.",
        "Let $a_n = 2n$ for even $n$. So $a_3 = 6$.",
        "$$s = \\int_1^x \\frac{dt}{t} = \\int_1^x \\frac{2}{t} dt$$",
        "$$C = A B - B A + 1 = 1$$",
        "For all real $x$, $$s = \\ln(x^2) + 1 = 2 \\ln x + 1$$",
    ],
)
def test_nothing_holds_by_what_is_not_in_force(review, text):
    assert review(text)[-1].verdict not in ("proved", "tested")


def test_a_sign_is_needed_until_the_text_gives_or_denies_it(review, tmp_path):
    link = "$$\\sqrt{x^2} + 1 = x + 1$$"
    assert review(link)[-1].how == "holds if x > 0"
    assert review(f"For all real $x$,\n{link}")[-1].verdict == "refuted"
    assert verdicts(tmp_path, f"Let $x > 0$. Then\n{link}")[-1] == "proved"


def test_a_theorem_lasts_through_its_proof_and_no_further(review):
    text = r"\begin{theorem} Let $a = 3$. \end{theorem} \begin{proof} $a^2 + 1 = 10$ \end{proof}"
    _, inside, outside = review(text + r" So $a^3 + 1 = 28$.", ".tex")
    assert inside.verdict in ("proved", "tested")
    assert outside.verdict == "skipped"


def test_a_general_formula_has_instances(review):
    text = r"Let $m_1 = 2$. In general $$f(x) = m x^2$$ Then $\int_0^1 f_1(x) \, dx \approx @$."
    assert review(text.replace("@", "0.667"))[-1].verdict == "proved"
    assert review(text.replace("@", "0.333"))[-1].verdict != "proved"


SECTIONS = [
    "# Squares\nLet $c = a + b$. Then $$m = c^2 - b^2 = a^2 - 2ab$$\n",
    "# Lines\nWe have $2c + 6 = 10$, so $c = 2$. Also $3 \\times 4 = 13$.\n",
]


def test_letters_prose_and_the_order_of_sections_change_no_verdict(review):
    def judged(*parts):
        return sorted(finding.verdict for finding in review("".join(parts)))

    usual = judged(*SECTIONS)
    assert usual.count("refuted") == 2
    assert judged(*SECTIONS[::-1]) == usual
    assert judged("# Code\nOur code is modular, binary and never wrong.\n", *SECTIONS) == usual
    renamed = [part.replace("b^", "w^").replace("b$", "w$") for part in SECTIONS]
    assert judged(*renamed) == usual


def test_a_value_that_both_sides_keep_proves_no_factoring(review):
    text = r"Take $x^3 - 4x^2 + 6 = 0$. Try $x = 1$. $$x^3 - 4x^2 + 6 = (x - 1)(x^2 - 3x - 6)$$"
    assert review(text)[-1].verdict != "proved"

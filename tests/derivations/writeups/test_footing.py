"""A verdict on loose footing is weakened. Each case stands beside its firm twin."""

import pytest

from derivations.writeups.batches import check_writeups


@pytest.mark.parametrize(
    ("text", "firm", "loose"),
    [
        (r"Let $x = 3$. @ Then $x^2 + 1 = 37$.", "", "Now double $x$."),
        (r"Let $f(x) = x^2 - 3x$. @ We have $f(4) = 5$.", "", "Put $a = 1$. " * 7),
        (r"Let $y = x^2 + 3x$. @ Then $y = x(x - 3)$.", "", "Let $b = 2$."),
        (r"We have $2x + 6 = 10$, so we @ $x = 8$.", "get", "substitute"),
        (r"$$m = (a + b)^2 - b^2 = @$$", "a^2 - 2ab", "a^5 - 7ab^3 + 3b"),
        (r"So $$\sum_{n=0}^\infty \frac{x^n}{n!} - 1 = e^x @$$", "- 2", "- 1 + C"),
        (r"@ gives $e^2 \approx 5$.", "This", "The quadratic approximation"),
        (r"@ $$m = [a + b]^2 - b^2 = a^2 - 2ab$$", "", "Brackets give the integer part."),
        (r"$$@$$ This implies $$20 / (80 + y) = 1 / 6$$", "80 + y = 1", "20 : (80 + y) = 1 : 6"),
        (r"So $$2x + 6 = 10 @$$ Thus $$x + 1 = 9$$", "", r"\quad \text{or} \quad 3x = 24 y"),
        (r"@ + 1156 = 40^2.", "It comes to 400", "It comes to 68AC"),
        (r"If $n$ is even, then $2m + 4 = 10$. @ then $m + 1 = 7$.", "And", "If it is odd,"),
        (r"Each $y$ is @. So $$m = (y - f)^2 = y^2 (1 - y f)^2$$", "known", "$+1$ or $-1$"),
        (r"In @ we have $3 \cdot 7 = 1$.", "short", "$U(10)$"),
        (r"Here $p = \frac{1}{6} + \frac{1}{3}$. @ $p = 0.25$.", "Thus", "For the second die,"),
        (r"$$\int_0^1 e^2 \, d@ = \frac13$$", "x", "e"),
        (r"$$\int_0^1 \pi (1 - \pi) \, d@ = \frac16$$", "x", r"\pi"),
        (r"Take @. Then $1 - e^3 = 0.9997$.", "the Earth", "the eccentricity $e$"),
        (r"$$m = (r + @)^2 - r^2 = 2 r \, @ + 2 (@)^2$$", "s", "dr"),
        (r"@ $\sqrt{1} = -1$.", "So", "We would need"),
        (r"So $@ + 0011 = 1001$.", "0210", "0110"),
        (r"So $200 + 100 = @$.", "45", "44"),
        (r"As @, $(12)(12) = 1$.", "numbers", "permutations"),
        (r"$$m = (@ + B)(@ + C) = @ + @ C + @ B + B C$$", "x", "A"),
        (r"Let $u = 3p + 1 - p$. @ $$u = 0p + 2(1 - p)$$", "Simplifying,", "In turn she gets"),
        (r"$$G = \frac{2}{0.02} = 10 \cdot 10 = 100 = 40 @$$", r"\cdot 2", r"\ \mathrm{dB}"),
        (r"Let $u = x y$ and $y = x^2$. So $$\frac{@ u}{@ x} = y$$", "d", r"\partial"),
        ("@\n\n1. $\\frac{d}{dx} \\sin^2 x = 2 \\sin x$", "We find:", "Which of these is right?"),
        (r"$$m = \frac{a}{(@)!} + (a + b)^2 = a \cdot 0 + (a + b)^2$$", "2", "-1"),
        (r"We @ $4 \pi = 1$.", "find", "follow the convention that"),
        (r"Write $w$ @ $b$. Then $$m = (a + b)^2 - b^2 = a^2 + 2aw$$", "near", "as"),
        (r"Let $v(x, y) = x^2 + y^2$. The @ is $$v_x = 3x$$", "derivative", "first component"),
        (r"$$p = 0.5 \times 0.33 + 0.5 \times 0.2 = @ + 0.1$$", "0.367", "0.167"),
        (r"$$t = \arctan(-1/2) \approx @^\circ$$", "143.4", "153.4"),
        (r"$$t = \arcsin 0.3 \approx @^\circ$$", "152.5", "162.5"),
        (r"@ Then $$2 \times 3 = 4$$", "", r"Define $a \times b = a + b - 1$."),
    ],
)
def test_a_refutation_needs_firm_footing(review, text, firm, loose):
    assert all(last.verdict != "refuted" for last in review(text.replace("@", loose))[-1:])
    assert review(text.replace("@", firm))[-1].verdict == "refuted"


@pytest.mark.parametrize(
    ("text", "firm", "loose"),
    [
        (r"Let $x = 3$. @ Then $x + 1 = 4$.", "", "Now double $x$."),
        (r"We have $2x + 6 = @$, so $x = 8$. Thus $x^2 = 64$.", "22", "10"),
        (r"For @, $$(A + B)(A - B) = A^2 - B^2$$", "numbers", "square matrices"),
        (r"$$\log 100 = @$$", r"2 \log 10", "2"),
        (r"@ $$\log e^2 = 2$$", "", "Logarithms are in base 10."),
        (r"@ $$\cos 0 + \cos 30 \approx 1.154$$", "", "Angles are in degrees."),
        (r"For @, $$(ab)^2 = a^2 b^2$$", "numbers", "elements of a group"),
        (r"So $$x = 2 @$$ Then $x^2 + 1 = 5$.", "", r"\quad \text{or} \quad y = 3"),
        (r"$$(ab)^{@} = a^{@} b^{@}$$", "3", "-1"),
        (r"$$m = @ + 2y = 2(x + y)$$", "2(x)", "2[x]"),
        (r"@ $$m = 2\{x + y\} - y = 2x + y$$", "", "Braces give the fractional part."),
    ],
)
def test_a_proof_needs_firm_footing(tmp_path, text, firm, loose):
    (path := tmp_path / "post.md").write_text(text.replace("@", loose), encoding="utf-8")
    assert check_writeups([path])[0].findings[-1].verdict != "proved"
    path.write_text(text.replace("@", firm), encoding="utf-8")
    assert check_writeups([path])[0].findings[-1].verdict == "proved"


def test_a_column_that_goes_on_from_the_left_is_not_joined_to_the_row_above(review):
    rows = r"a &= (x+1)^2 &&= x^2 + 2x + 1 \\ b &= (x-1)^2 &&= x^2 - 2x + 1"
    findings = review(rf"\begin{{alignat*}}{{2}} {rows} \end{{alignat*}}", ".tex")
    assert [finding.verdict for finding in findings] == ["skipped", "tested"] * 2
    wrong = rows.replace("- 2x", "- 3x")
    assert (
        review(rf"\begin{{alignat*}}{{2}} {wrong} \end{{alignat*}}", ".tex")[-1].verdict
        == "refuted"
    )


@pytest.mark.parametrize(
    "text",
    [
        r"So $$m = size(x_{i-1}) (y+1)^2 = (y^2 + 2y + 1) size(x_i)$$",
        r"Cancelling the terms common to both sides"
        r" $$-2\mathbf{a}\cdot\mathbf{b} = -2|\mathbf{a}|\,|\mathbf{b}|\,\cos\theta$$",
        r"For even $k$, that is, $k=2n$, we have $$a_k = a_{2n} = \frac{a_0}{(2n)!}.$$"
        r" For odd $k$, that is, $k=2n+1$, we have more.",
        r"A plane is $$ax+by+cz=d$$ So for example the planes"
        r" $$P:\ x+2y+3z=4 \qquad P':\ 3x+6y+9z=7$$",
        r"The lines $3x + y = 9$ and $x - y = -1$ meet. The third side is $x + 2y = 11$.",
        r"The asymptotes are $x + 3y = 0$ and $x - 3y = 0$. So the curve is $x^2 - 9y^2 = 9$.",
        r"We have $3x + 1 = 7$, so $x = 2$. Let's move on to $3x + 1 = 10$.",
        r"So far $y = 2x^3 + x$, with $y' = 6x^2 + 1$. Next comes $y = 2x^3 + 4x$.",
        r"Take $s = 2$: $V = 3 s^3 = 24$. Now double the side: $V = 3 s^3 = 192$.",
        r"Pretend that $\cos(x + y) = \cos x + \cos y$. Then $\cos \pi = 2\cos(\pi/2)$.",
        r"It is additive. Then $m(u + v) + c = mu + mv + 2c$, so $c = 0$.",
        r"We would get $$L = Be^x - 4Be^x + 3Be^x = (B - 4B + 3B)e^x = e^x,$$ which is absurd.",
        r"When $k = -8$ it is $(x-4)^2 = 0$, with root $x = 4$. But $k = 0$ gives $x^2 = -16$.",
        r"So $x = 6$ and $y = 2$. If the budget is raised so that $x + 3y = 13$, we gain.",
        r"Let $g(x,y) = x^3 - 6xy + y^3$. At a critical point $2y = x^2$ and $x = y^2/2$."
        r" $$D = g_{xx} g_{yy} - g_{xy}^2 = 36xy - 36$$",
        r"For $n = 1$, $S = 1$, and for $n = 3$, $S = 36$. Now $p = n^2 + 7$ gives $p = 7$ first.",
        r"Here $r = 0.05$ and $c = 0.5$ and $k = 0.1$. The next has instead $$r = k c^2.$$",
        r"So $b = 5/2$. With a penalty, $$b = \frac{28}{14 + m},$$ so $m = 2$ gives $b = 1.75$.",
        r"So $dr/dt = 1/\pi$. Suppose it is then tied off, and we see that $dr/dt = -0.01$.",
        r"Hence $B = -1$. The guess $y = Be^{4x}$ gives $16B - 12B + 2B = 1$, so $B = 1/6$.",
        r"If $\tan t = 1$ in the third quadrant, both are negative, so $\sin t = -\sqrt2/2$.",
        r"At $x = 1$ we have $P = 1 + x = 2$. One more term gives $P = 2.5$."
        r" At $x = 2$ it gives $P = 5$.",
        r"The load is $a = n/m$, with $m = 16$. Now $a = 0.5$. Four more bring it to $n = 12$.",
        r"Let $k = -\frac{p}{q} \frac{dq}{dp}$."
        r" $$M = p (1 + \frac{q}{p} \frac{dp}{dq}) = p (1 - \frac{1}{k})$$",
    ],
)
def test_what_may_be_a_new_statement_is_not_refuted(review, text):
    assert "refuted" not in [finding.verdict for finding in review(text)]


def test_a_label_that_counts_the_columns_breaks_no_pattern(review):
    def doubts(rows):
        found = review(rf"$$J = \begin{{pmatrix}} {rows} \end{{pmatrix}}$$")
        return [finding for finding in found if finding.doubt]

    assert not doubts(r"f_1 x_1 & f_1 x_2 \\ f_2 x_1 & f_2 x_2")
    assert doubts(r"f_1 x_1 & g_1 y_1 \\ f_2 x_2 & g_1 y_2")


def test_two_formulas_for_one_name_give_no_third(review):
    text = r"Take $$u = v - h v$$ or instead $$u = v - h u$$ Solving gives $$u = \frac{v}{1 @ h}$$"
    assert review(text.replace("@", "+"))[-1].verdict == "tested"
    assert review(text.replace("@", "-"))[-1].verdict == "refuted"


def test_the_base_of_an_exponential_is_no_letter_of_integration(review):
    assert review(r"$$\int_0^1 e^{-e} \, de \approx 0.632$$")[-1].verdict == "proved"
    assert review(r"$$\int_0^1 e^{-e} \, de \approx 0.832$$")[-1].verdict != "proved"

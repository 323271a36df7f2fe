"""Slips in formulas that are only stated, and right formulas that look like slips."""

import pytest


def alarms(findings):
    return [(x.rule, x.verdict.value) for x in findings if x.doubt or x.verdict == "refuted"]


@pytest.mark.parametrize(
    ("text", "wrong", "right"),
    [
        (r"A Weibull life has $$g(t) = \frac{c}{a} (t/a)^{c-1} e^{@(t/a)^c}$$", "", "-"),
        (r"The normal density is $$\phi(t) := \frac{1}{\sqrt{2\pi}} e^{-@}$$", "t^2", "t^2/2"),
        (r"The entropy is $$H = @ \sum_k q_k \log_2 q_k$$", "", "-"),
        (r"In Newton's method $$z_{k+1} = z_k @ \frac{g(z_k)}{g'(z_k)}$$", "+", "-"),
        (r"The Kalman gain is $$K = P H^T (H P @ + R)^{-1}$$", "H", "H^T"),
        (r"By Stirling, $$m! \sim \sqrt{@ \pi m} \, (m/e)^m$$", "", "2"),
        (
            r"Its posterior is a gamma law, $$p(r) = \frac{b_n^{a_n}}{\Gamma(a_@)} r^{a_n - "
            r"1} e^{-b_n r}$$",
            "0",
            "n",
        ),
        (
            r"We rotate by $$R = \begin{pmatrix} \cos a & @\sin a \\ \sin a & \cos a "
            r"\end{pmatrix}$$",
            "",
            "-",
        ),
        (
            r"The loss is the cross-entropy $$L = -\frac1n \sum_i [t_i \ln p_i + (1 - t_i) "
            r"\ln(@)]$$",
            "p_i",
            "1 - p_i",
        ),
    ],
)
def test_a_slip_in_a_named_result_is_doubted(review, text, wrong, right):
    assert alarms(review(text.replace("@", wrong))) == [("known", "undecided")]
    assert not alarms(review(text.replace("@", right)))


@pytest.mark.parametrize(
    "text",
    [
        r"The pooled deviation is $$s = \sqrt{\frac{(a - 1) u^2 + (b - 1) v^2}{a + b - 2}}$$",
        r"The Laplace transform in Carson's form is $$F(p) = p \int_0^\infty e^{-pt} g(t) dt$$",
        r"The truncated Poisson law is $$p_k = \frac{r^k}{k! (e^r - 1)}$$",
        r"Least squares has the variance $$V = s^2 (X^T X)^{-1}$$",
        r"Adam keeps $$v_t = b v_{t-1} + (1 - b) g_t$$",
        r"$$u = (c/x)^2, \qquad F(x) = 1 - e^{-u}$$",
        r"$$f(y) = z + (1 - z) g(0) \quad \text{if } y = 0$$",
        r"$$M = \int_\Omega G(u) \, v \, dx$$",
        r"$$\lim_{y \to 0} k = 0$$",
        r"$$G = \frac12 \sum \sum L(i, j) p_i p_j$$",
        r"Thus $x_1 + \dots + x_N = k$.",
        r"$$F = \int_{t^n}^{t^{n+1}} g(t) \, dt$$",
        r"$$l - a_0 \le a_1 x_1 + \dots + a_n x_n \le u - a_0$$",
        r"Solve $y'' + y' - 6y = 0$. Trying $y = e^{rx}$ leads to two roots.",
        r"So $$T(t) = 20 + 70 e^{-kt}.$$ From $T(10) = 55$ we get $e^{-10k} = 35/70$.",
        r"Let $a = \sigma(z)$ and $L = -\log a$. Then $$\frac{\partial L}{\partial z} = a - 1$$",
        r"This gives the other type, so that $1^o = 2$.",
        r"It relaxes as $\rho^{n+1} = s \rho^n + (1 - s) \rho^n$.",
        r"$$-5x > 15$$ In the other case $$x > -3$$",
        r"We have $2x - 3 > 5$. The complement of this event simplifies to $x \le 4$.",
        r"The first line is $2x + 3y - 6 = 0$. The second is $L = 2x - 3y = 6$.",
        r"$25000 \div 7000 = 3$ remainder $4{,}000$.",
        r"$100 \div 7 = 14$ remainder $100 - 98 = 2$.",
        r"In hours: $\frac{7}{2} = 3$ with a remainder of 30 minutes.",
        r"For the Fibonacci numbers, $$\sum_{n=0}^\infty F_{n+1} x^{n+1} = "
        r"\sum_{n=0}^\infty F_n x^n.$$",
        r"The Gutenberg-Richter law is $\log N(m) = 5 - m$. So $N(3) = 100$.",
        r"Up to a constant, $\log p(x) = -x^2/2$. Normalising, $\int_{-\infty}^\infty "
        r"p(x)\,dx = 1$.",
        r"Let $f(x) = x^2$ for $x < 1$. Beyond that point $f$ is continued by its tangent, "
        r"so $f'(2) = 2$.",
        r"Let $f(x) = x^2 + 1$ for $x \ge 0$, and let $f$ be odd. For $x < 0$ we get $f'(x) "
        r"= -2x$.",
        r"In $L^2(-1,1)$, $\|1\|^2 = 2$ and $\|x\|^2 = \int_{-1}^1 x^2 dx = 2/3$.",
        r"Thus a fixed point is given by "
        r"$$\begin{pmatrix}0&1\\1&0\end{pmatrix}\begin{pmatrix}x\\y\end{pmatrix} = "
        r"\begin{pmatrix}x\\y\end{pmatrix}.$$",
        r"Take $p = 2x^2 + 4x + 6$. Dividing by $2$ to make it monic, $p = x^2 + 2x + 3$.",
        r"The constraints are $2x + 1 \ge 5$ and $3x - 2 \le 10$. Simplifying gives $x \ge "
        r"2$ and $x \le 4$.",
        r"For $\lambda = -1$, the eigenvalue equation reads "
        r"$$\begin{pmatrix}0&1\\1&0\end{pmatrix}\begin{pmatrix}a\\b\end{pmatrix} = "
        r"-\begin{pmatrix}a\\b\end{pmatrix},$$ so $a = -b$.",
        r"Let $ad - bc = 1$. Then $$\begin{pmatrix}a&b\\c&d\end{pmatrix}^{-1} = "
        r"\begin{pmatrix}d&-b\\-c&a\end{pmatrix}.$$",
        r"Setting $c_{-1} = c_{-2} = 0$, we may write $$\sum_{n=0}^\infty c_n x^{n+2} = "
        r"\sum_{n=0}^\infty c_{n-2} x^n.$$",
        r"By the law of cosines, the resultant of two forces at angle $\theta$ obeys $R^2 = "
        r"P^2 + Q^2 + 2PQ\cos\theta$.",
        r"The half-normal density, from folding a normal, is $f(x) = "
        r"\frac{2}{\sigma\sqrt{2\pi}} e^{-x^2/(2\sigma^2)}$.",
        r"The action is $$S = \int_0^T L(q)\,dt.$$",
        r"$$P = \frac{u u^*}{\|u\|^2} - I = \frac{u u^*}{u^* u} - I$$",
        r"As $\lim_{n \to \infty} 1/n = 0$, $$\lim_{n \to \infty} \frac{2^n}{1 + 1/n} = "
        r"\lim_{n \to \infty} \frac{2^n}{1 + 0}$$",
        r"$$J_n = \mu_n (a + n u) \\ J_p = -\mu_p (a + p u)$$",
        r"For $|x| \le 2^{-28}$, one gets $s \le x (1 + x^2/2) \le x (1 + 2^{-57})$.",
        r"Here $J = \sqrt{W/n}$. So $$g = a w e^{-w} (1 + w) J = a w e^{-w} (1 + w) \sqrt{w/n}$$",
        r"Let $a_n = 2a_{n-1}$ from the third term on, with $a_0 = 1$ and $a_1 = 5$.",
        r"$$P = a + \frac12 d (g + u) + O(h^3) = a + \frac12 d (g + v) + O(h^2)$$",
        r"It is a count (assuming the convention $0^0 = 0$).",
    ],
)
def test_a_right_formula_raises_nothing(review, text):
    assert not alarms(review(text))


@pytest.mark.parametrize(
    "text",
    [
        r"Let $F = (x^2, xy, z)$. Then $\nabla\cdot F = 3x + 1$. For the reversed flow, "
        r"$\nabla \cdot F = -3x - 1$.",
        r"$$\sum_{k \ge 1}^\infty \frac{1}{k(k+1)} = \lim_{n \to \infty} (1 - \frac{1}{n+1})$$",
        r"If $x = t^-$, then $$u = \frac12 (x^+ - x) = \frac12 (t - t^-)$$",
        r"Form $Var(\tilde b - \hat b) = Var(\tilde b) - Var(\hat b) = \Psi$.",
        r"$$\begin{bmatrix} u \\ \psi w \end{bmatrix} = \begin{bmatrix} I & 0 \\ 0 & \psi "
        r"\end{bmatrix} v$$",
        r"If $f_2 = 0$, it fails. We have $$g = f_1 \frac{N-1}{N} \\ g = f_1 \frac{2N-3}{N} "
        r"+ f_2 N$$",
    ],
)
def test_what_may_rest_on_a_hidden_law_is_not_refuted(review, text):
    assert all(x.verdict != "refuted" for x in review(text))


@pytest.mark.parametrize(
    ("text", "wrong", "right"),
    [
        (r"$$y(t) = \int_0^1 x(u) h(t - u) \, d@$$", "t", "u"),
        (r"$$Y(x, s) = \int_0^\infty y(x, t) e^{-st} \, d@$$", "s", "t"),
        (r"$$P = \sum_{t=1}^T \frac{c}{(1 + y)^@}$$", "T", "t"),
    ],
)
def test_a_wrong_letter_for_a_range_is_doubted(review, text, wrong, right):
    assert alarms(review(text.replace("@", wrong))) == [("form", "undecided")]
    assert not alarms(review(text.replace("@", right)))


@pytest.mark.parametrize(
    ("text", "wrong", "right"),
    [
        (
            r"Let $M(t) = (1 - bt)^{-a}$ for $t < 1/b$. Then $$M''(t) = a(a + @) b^2 (1 - "
            r"bt)^{-a-2}$$",
            "2",
            "1",
        ),
        (
            r"Take $2x$ and $11$ from both sides: $$-5x > 15$$ Divide both sides by $-5$: "
            r"$$x @ -3$$",
            ">",
            "<",
        ),
        (r"$$-9 \le 2x - 5 \le 9$$ Add 5 to both sides: $$-@ \le 2x \le 14$$", "2", "4"),
        (r"$$\sqrt{x + 11} = x - 1$$ Square both sides: $$x + 11 = x^2 @ 2x + 1$$", "+", "-"),
        (
            r"$$y = \sum_{n=1}^\infty n a_n x^{n-1} = \sum_{n=0}^\infty (n + 1) a_{@} x^n$$",
            "n",
            "n+1",
        ),
        (
            r"$$\int_a^b f(x) g'(x) dx = \Big[ f(x) g(x) \Big]_a^b @ \int_a^b f'(x) g(x) dx$$",
            "+",
            "-",
        ),
        (
            r"Let $\vec F = (x^3, y^3, z^2)$. Then $$\nabla \cdot \vec F = 3x^2 + 3y^2 + @ z$$",
            "",
            "2",
        ),
        (
            r"Let $\log f(x; p) = x \log p + (1 - x) \log(1 - p)$. Then "
            r"$$\frac{\partial}{\partial p} \log f = \frac xp @ \frac{1 - x}{1 - p}$$",
            "+",
            "-",
        ),
        (r"$$Y = z Y/2 + 2X$$ So $$H = \frac{Y}{X} = \frac{2}{1 @ z/2}$$", "+", "-"),
        (r"The remainder is $$P = 2(-2)^3 + 5(-2)^2 - 4(-2) + 7 = -16 + 20 @ 8 + 7$$", "-", "+"),
        (
            r"$$r = \frac{17! (n - 17)!}{15! (n - 15)!} = \frac{17 \cdot 16}{(n - @)(n - 16)}$$",
            "17",
            "15",
        ),
        (
            r"We have $V = (2L)(2W)(3H)$. Simplifying, we get $V = @ \cdot 2 \cdot 3 L W H$.",
            "4",
            "2",
        ),
        (r"Let $F = (yz, xz, x^2)$. So $$\nabla \times F = (-x, y @ 2x, 0)$$", "+", "-"),
        (
            r"Let $f(x, y) = x^2 y + y^3$. So $$\nabla f = \langle 2xy, x^2 + @ y^2 \rangle$$",
            "2",
            "3",
        ),
        (
            r"Let $a_0 = 1$ and $a_n = 2a_{n-1} + 1$. Next come $$a_1 = 3, \quad a_2 = 7, "
            r"\quad a_3 = @$$",
            "14",
            "15",
        ),
        (
            r"Iterate $x_{n+1} = (x_n + 5/x_n)/2$ from $x_0 = 3$: $x_1 \approx 2.33333$, "
            r"$x_2 \approx @$.",
            "2.28310",
            "2.23810",
        ),
        (r"The last remainder is 21, as $$462 = @ \cdot 147 + 21$$", "2", "3"),
        (
            r"To invert 17 modulo 60, $$u = 2(60 - 3 \cdot 17) - 17 = 2 \cdot 60 - @ \cdot 17$$",
            "6",
            "7",
        ),
        (r"$$\frac{3 + 2i}{1 - 4i} = \frac{3 + 14i + 8i^2}{17} = \frac{@ + 14i}{17}$$", "11", "-5"),
        (
            r"As $$1 = c \int_0^1 (x^2 - x^3) dx = c (\frac13 - \frac14),$$ we get $c = @$.",
            "1/12",
            "12",
        ),
        (
            r"$$n = \begin{vmatrix} \mathbf i & \mathbf j & \mathbf k \\ 1 & 2 & 3 \\ 2 & "
            r"-1 & 1 \end{vmatrix} = 5 \mathbf i @ 5 \mathbf j - 5 \mathbf k$$",
            "-",
            "+",
        ),
        (r"Let $u(x, t) = e^{-t} \sin ax$. Then $$u_{xx} = -a@ e^{-t} \sin ax$$", "", "^2"),
        (r"$$1.22 + 0.1 (@ + 1.22) = 1.362$$ The true value is about 1.4.", "0.1", "0.2"),
        (r"So 706 ÷ 7 = @ with a remainder of 6.", "101", "100"),
        (r"$$133 \div 81 = 1 \text{ remainder } @$$", "42", "52"),
        (
            r"$$G = \frac{1}{(1 + j w R C)(1 - j w R C)} = \frac{1}{1 + w^2 R@ C^2}$$ is complex.",
            "",
            "^2",
        ),
    ],
)
def test_a_slip_in_working_is_refuted(review, text, wrong, right):
    assert [verdict for _, verdict in alarms(review(text.replace("@", wrong)))][:1] == ["refuted"]
    assert not alarms(review(text.replace("@", right)))


@pytest.mark.parametrize(
    "text",
    [
        r"$17 \div 5 = 2$ remainder $7$.",
        r"$17 \div 5 = 3$ remainder $2 + 1$.",
        r"$17 \div 0 = 3$ remainder $17$.",
        r"$$\sum_{n=10}^\infty a_n x^n = \sum_{n=10}^\infty 2a_n x^n$$",
        r"$$\sum_{n=0}^\infty a_n x^n = \sum_{n=0}^\infty a_n x^n + a_6$$",
        r"Let $f(x,y,z) = x^2 + y^2$. Then $\nabla f = (2x, 2y)$.",
        r"Let $f(x) = x^2$ for $x < 1$, and constant afterwards. Then $f'(2) = 4$.",
        r"In base ten, $\log N(t) = 2t$. So $N(1) = e^2$.",
        r"We have $x^2 > 4$. Simplifying gives $x > 2$.",
    ],
)
def test_a_false_link_does_not_pass(review, text):
    assert review(text)[-1].verdict not in ("proved", "tested")


@pytest.mark.parametrize(
    ("text", "wrong", "right"),
    [
        (
            r"$$p(t \mid y) \propto 3 t^y (1 - t)^{n - y} t^{a - 1} \propto t^{y + a - 1} "
            r"(1 - t)^{n @ y}$$",
            "+",
            "-",
        ),
        (
            r"$$\log p(m \mid x) = -\frac{(x - m)^2}{2s} + \text{const} = -\frac{m^2}{2s} + "
            r"\frac{@ x m}{s} + \text{const}$$",
            "2",
            "",
        ),
    ],
)
def test_a_step_up_to_a_constant_is_checked(review, text, wrong, right):
    assert alarms(review(text.replace("@", wrong))) == [("step", "undecided")]
    assert review(text.replace("@", right))[-1].how == "holds up to a constant"

"""Each slip is paired with the right version, and with look-alikes that are no mistakes."""

from fractions import Fraction

import pytest

from derivations.writeups.batches import check_writeups
from numeric.certified.enclosure import decide

SLIPS = [
    (r"$$m = (a + b)^2 - b^2 = a^2 @ 2ab$$", "-", "+"),
    (r"$$v = \frac{2}{c^2} - \left(\frac{1}{c}\right)^2 = \frac{1}{@}$$", "c", "c^2"),
    (r"$$m = \frac{a(a+1)}{b^2} - \frac{a^2}{b^2} = \frac{a}{@^2}$$", r"\beta", "b"),
    (r"Recall that $\cos(a+b) = \cos a \cos b @ \sin a \sin b$.", "+", "-"),
    (r"$$\sum_{k=1}^n (2k - 1) = 2 \cdot \frac{n(n @ 1)}{2} - n$$", "-", "+"),
    (r"$$1 + c + c^2 + \cdots + c^T = \frac{1 - c^{@}}{1-c}$$", "T", "T+1"),
    (r"$$\sum_{i=1}^n (y_i - m) = @ m \cdot (-1) + \sum_{i=1}^n y_i$$", "", "n"),
    (r"$$\int_0^a x^2 \, dx = \frac{a^3}{@}$$", "2", "3"),
    (r"$$\int x e^{2x} dx = \frac{x}{2} e^{2x} - \frac{1}{@} e^{2x} + C$$", "2", "4"),
    (r"$$\frac{d}{dx}(f(x)g(x)) = f'(x)g(x) @ f(x)g'(x)$$", "-", "+"),
    (r"Take $y = e^{-2x} \cos x$. Then $y' = -2e^{-2x} \cos x @ e^{-2x} \sin x$.", "+", "-"),
    (r"$$x_{t+1} = a x_t + b$$ gives $$x_t = a^t x_0 + b \frac{1 - a^{@}}{1-a}$$", "t-1", "t"),
    (r"$$z = \frac{x - m}{s} + c$$ $$x = s (z - c) @ m$$", "-", "+"),
    (r"$$k = s k^a + (1-d) k$$ so $$k = (s/d)^{1/(1 @ a)}$$", "+", "-"),
    (r"Solve $y'' - 5y' + 6y = 0$. It gives $y = C_1 e^{2x} + C_2 e^{@ 3x}$.", "-", ""),
    (r"$p = a - b q$ meets $p = c + d q$, so $q = \frac{a - c}{d @ b}$.", "-", "+"),
    (r"$$v_t = b v_{t-1} + g_t$$ gives $$v_t = b^2 v_{t-2} + @ g_{t-1} + g_t$$", "", "b"),
    (r"For a random variable $X$ we have $Var(aX+b) = @ Var(X)$.", "a", "a^2"),
    (r"If $A$ and $B$ are matrices, then $(AB)^T = @$.", "A^T B^T", "B^T A^T"),
    (r"$$r = (y-Xb)^T (y-Xb) = y^T y - @ b^T X^T y + b^T X^T X b$$", "", "2"),
    (r"$$\det \begin{bmatrix} 2-t & 1 \\ 1 & 2-t \end{bmatrix} = t^2 - 4t + @$$", "5", "3"),
    (r"For all $x$ we have $1 + x @ e^x$.", r"\geq", r"\leq"),
    (r"$\sqrt{\frac{0.45(1-0.45)}{500}} = @$", "0.22", "0.022"),
    (r"A binary outcome, rounded up. $\sqrt{0.0100 \times 0.99 / 7000} = @$", "0.0015", "0.0012"),
    (r"$$m = (a + b)^2 - b^2 \overset{\eqref{eq:def}}{=} a^2 @ 2ab$$", "-", "+"),
    (r"That is $12/80 = @\%$ of them.", "18", "15"),
    (r"$HR = 7$ $$F = 87 HR + 22$$ $$F = @$$", "641", "631"),
    (r"Let $f(x) = x^2 - 3x$. Then $f(4) = @$.", "5", "4"),
    (r"$$\frac{d}{dx} \frac{f(x)}{g(x)} = \frac{f'(x) g(x) @ f(x) g'(x)}{g^2(x)}$$", "+", "-"),
    (r"$$\frac{d}{dm} \sum_{i=1}^n (y_i - m)^2 = @ 2 \sum_{i=1}^n (y_i - m)$$", "", "-"),
    (r"$$\frac{d}{db} E[(Y - bX)^2] = @ 2 E[X(Y - bX)]$$", "", "-"),
    (r"$y'' + 4y = 0$ has the solution $y = A \cos(@x) + B \sin(@x)$.", "4", "2"),
    (r"With $Y = K^a L^{1-a}$, $$w = \frac{\partial Y}{\partial L} = @ K^a L^{-a}$$", "a", "(1-a)"),
    (r"$$0 = \frac{S + R}{s^4} - \frac{n}{s^2}$$ $$s^2 = \frac{S @ R}{n}$$", "-", "+"),
    (r"With $q = 1 - p$, $$t = \sum_{j=k}^\infty q^j p = q^{k @}$$", "+1", ""),
    (r"Independent or not, $Var(X+Y) = Var(X) + Var(Y) + @ Cov(X, Y)$.", "3", "2"),
    (r"$$\left[ \frac{x^2}{2} - \frac{x^3}{3} \right]_0^1 = \frac{1}{@}$$", "3", "6"),
    (r"Let $y = e^{3x}$. Then $y' = @ e^{3x}$.", "", "3"),
    (r"$$L = \prod_{i=1}^n c e^{-c x_i} = c^n e^{-@ \sum_{i=1}^n x_i}$$", "", "c"),
    (r"For a matrix $X$, $$b = (X'X)^{-1}X'(Xc + e) = c @ (X'X)^{-1}X'e$$", "-", "+"),
]


@pytest.mark.parametrize(("text", "wrong", "right"), SLIPS)
def test_a_slip_is_refuted_and_its_correction_holds(review, text, wrong, right):
    assert review(text.replace("@", f" {wrong} "))[-1].verdict == "refuted"
    findings = review(text.replace("@", f" {right} "))
    assert findings[-1].verdict in ("proved", "tested")
    assert all(finding.verdict != "refuted" for finding in findings)


@pytest.mark.parametrize(
    "text",
    [
        r"$x^2 = x$ and $2x = x + 1$",
        r"Solve $(x+1)^2 = x^2 + 3x + 1$.",
        r"$$y = x^2 + 1 = 2x^2 - 3$$",
        r"$$f'(x) = 2x - 4 = 0$$",
        r"$$v = n p (1 - p) + p = n p q + p$$",
        r"$$s = a(b + c) + a = ab + 2a$$ where $c = 1$.",
        r"$$s = \frac{1}{n} \sum_{i=1}^n x_i^2 = \frac{1}{n} \sum_{i=1}^n x_i$$",
        r"$$s = \sum_{i=1}^n w_i (x_i - m) = \sum_{i=1}^n w_i x_i - m$$",
        r"$E[(X+Y)^2] = E[X^2] + E[Y^2]$ and $E[XY] = E[X]E[Y]$",
        r"$$z = (a + bi)(a - bi) = a^2 + b^2$$ for complex numbers.",
        r"$$y = -\frac{1}{x + C} = \frac{1}{C - x}$$",
        r"$3 \cdot 5 = 1 \pmod 7$",
        r"In binary, $101 + 11 = 1000$.",
        r"$\cos 60 = 0.5$, $\log 100 = 2$, $2^{10} \approx 1000$, $1/2 = 0,5$",
        r"$\frac{30}{120} \times 100 = 25\%$ and $3 \times 60 = 3 \text{ minutes}$",
        r"It is wrong to write $\frac{1}{2} + \frac{1}{3} = \frac{2}{5}$.",
        r"Ignoring constants, $$l = \log(2\pi s^2) + s = 2\log(s) + s$$",
        r"$$T = 2n + 1 = O(n)$$",
        r"$$\begin{aligned} x + 2y - z &= 4 \\ -x + 2y - z &= 4 \end{aligned}$$",
        r"$$\begin{aligned} a &= 1 + 1 & b &= 2 + 3 \\ &= 2 & &= 5 \end{aligned}$$",
        r"$$h = \ln |c \Sigma| + n = \ln (c^n |\Sigma|) + n$$",
        r"A covariance matrix $S$ gives $$g = x^T S y = y^T S x$$",
        r"$$\frac{d}{dx}[x y] = x^2 y$$",
        r"$f(x) = x$ if it is even. $g = 2$. $f(11) = f(8 + 3) = 8$",
    ],
)
def test_a_look_alike_raises_no_alarm(review, text):
    assert [finding.claim for finding in review(text) if finding.verdict == "refuted"] == []


@pytest.mark.parametrize(
    "text",
    [
        r"$x = 2$, $y^2 = y$",
        r"$$\frac{dy}{dx} = 0$$",
        r"Let $A$ and $B$ be matrices with $A B = B A$.",
        r"$E[XY] = E[X] E[Y]$",
        r"$x > 0$",
        r"$$m = \log \mathbb{E}_q[w(z)] \le \mathbb{E}_q[\log w(z)]$$",
        r"For a fair coin $p = 1/2$. For any coin the variance is $p - p^2 = p^2$.",
        r"Unless $n = 0$, we have $3^n = 1$.",
        r"Let $y = x^2$. For the next curve, let $y = x^3$. Then $\frac{dy}{dx} = 2x$.",
        r"Since $a < b$, we get $a^2 < b^2$.",
        r"Let $P$ be the change of basis. Then $PDP^{-1} = D$.",
        r"$$\frac{\partial}{\partial x}(u^2/2) = 0$$",
    ],
)
def test_what_is_no_identity_is_not_passed_as_one(review, text):
    assert review(text)[-1].verdict in ("skipped", "undecided")


def test_the_witness_and_the_suggestion_bear_checking(review):
    finding = review(r"For $0 < p < 1$, $$v = n^2 p - n p (n - p) = n p^3$$")[-1]
    assert 0 < finding.witness["p"] < 1
    assert decide(finding.statement, finding.witness) is False
    assert decide(finding.suggestion, finding.witness) is True


def test_the_other_reading_of_a_bracket_is_tried(review):
    finding = review(r"$u(t)$ and $$s = u(t - 1) + u = u t$$")[-1]
    assert (finding.verdict, finding.claim) == ("tested", "u*(t - 1) + u == u*t")


@pytest.mark.parametrize(
    "text",
    [
        r"The trip is $4 \times 750 = 3$ km, or $7200/60 = 2$ h, at $\pi/3 = 60$ degrees.",
        r"The rate is $18/6000 = 3$ per thousand.",
        r"The middle is $(0 + 9)/2 = 4$, and it takes $50/12 = 5$ boxes.",
        r"A year has $365 \times 24 = 8800$ hours.",
        r"With the tip it is $80 + 10\% = 88$.",
        r"Roughly, $2^{20} = 10^6$.",
        r"So $4 \cdot 3 \cdot 2 = 24!$",
        r"In $\mathbb{Z}_5$ we have $2 \cdot 3 = 1$.",
        r"Then $1 + 1 = 3$. This is a contradiction.",
        r"One might think that $\frac{1}{2} + \frac{1}{3} = \frac{2}{5}$.",
        "Spot the error:\n\n$$m = (a + b)^2 - b^2 = a^2 - 2ab$$",
        r"$$\begin{align} w &= 0, \quad t < s \\ &= 1, \quad t \ge s \end{align}$$",
        r"$$\begin{align} w &= (t + s)^2 - s^2, \quad t < 0 \\ &= t^2 - 2ts \end{align}$$",
        r"$$g = \frac{y}{p} - \frac{n-y}{1-p} = y(1-p) - (n-y)p = 0$$",
        r"$$g = -2(y - w x) x + 2 w = (y - w x) x - w = 0$$",
        r"$$p \propto \exp(-(m - y)^2) = \exp(-m^2 + 2my)$$",
        r"$$r = x(1 + \delta)(1 + \delta) y = x y (1 + 2\delta)$$",
        r"$$v = \sum_{i=1}^n Var(X_i) = n Var(X_1)$$",
        r"$$T \le 4c(n/2)^2 + n = cn^2 + n \le cn^2$$",
        r"$$w = \mathbf{a} \times \mathbf{b} + c = -\mathbf{b} \times \mathbf{a} + c$$",
        r"Let $f(x) = e^x$. We know that $Df(x) = e^x$.",
        r"Let $r = \sqrt{R^2} u$ for a unit vector $u$. Hence $R^2 = r^\top r$.",
        r"The hyperbola $x^2 - y^2 = a^2$ and the circle $y = \sqrt{a^2 - x^2}$ touch.",
        r"$$v = E[X^2] - 2\mu E[X] + \mu^2 = E[X^2] - \mu^2$$",
        r"$$s = \sum_{i=1}^n (x_i^2 - 2 c x_i + c^2) = \sum_{i=1}^n x_i^2 - n c^2$$",
        r"With $t \in \{0, 1\}$, $$r = (t - p)^2 + p = t - 2tp + p^2 + p$$",
        r"With $y = \pm 1$, $$r = \frac{w x + b}{y} + 1 = y (w x + b) + 1$$",
        r"With the hat matrix $P$, $$q = (P y)^T (P y) = y^T P^T P y = y^T P y$$",
        r"$$o = \lfloor (w - k + s)/s \rfloor = (w - k)/s + 1$$",
        r"Try $y = e^{2x}$ in $$y'' = 2 e^{2x} + y$$",
        r"$$s = \frac{ab + c}{a + b}$$ With smoothing it becomes $$s = \frac{ab + c + 1}{a + b}$$",
        r"Split the matrix as $X = QR$. Then $$b = (X^T X)^{-1} X^T y = R^{-1} Q^T y$$",
        r"$$v = a + \begin{bmatrix} a \end{bmatrix} = 2a$$",
    ],
)
def test_a_liberty_that_authors_take_raises_no_alarm(review, text):
    assert [finding.claim for finding in review(text) if finding.verdict == "refuted"] == []


@pytest.mark.parametrize(
    "text",
    [r"$f = 2$ and $$f(x + y) = f(x) + f(y)$$", r"$$s = |x + y| = |x| + |y|$$"],
)
def test_a_false_rule_is_not_proved_by_a_convenient_reading(tmp_path, text):
    (path := tmp_path / "post.md").write_text(text, encoding="utf-8")
    assert check_writeups([path])[0].findings[-1].verdict in ("tested", "undecided", "skipped")


def test_a_derivative_in_a_witness_is_exact(review):
    finding = review(r"$$\frac{d}{dx} \frac{1}{x^3} = -\frac{3}{x^2}$$")[-1]
    assert Fraction(finding.sides[0]) == -3 / finding.witness["x"] ** 4


@pytest.mark.parametrize(
    ("text", "wrong", "right"),
    [
        (r"$$p = 0.9 \times 0.02 + 0.03 \times 0.98 = 0.018 + @$$", "0.0249", "0.0294"),
        (r"$$P = \frac{40}{1.07} + \frac{1040}{1.07^2} = 37.38 + @$$", "903.88", "908.38"),
        (r"$$\frac{500}{1.04^{12}} \approx @$$", "321.30", "312.30"),
        (r"$$\theta = \arctan \frac{4}{3} \approx @^\circ$$", "51.3", "53.1"),
        (r"$$E = \frac{9 \times 10^{-8}}{4} = @ \times 10^{-8}\ \text{J}$$", "2.75", "2.25"),
        (r"We need $$x = 3 \cdot 40 + 7 = @ \equiv 7 \pmod{20}$$", "137", "127"),
        (r"$$R = u \cos a \cdot \frac{2 u \sin a}{g} = \frac{u^2 \sin @ a}{g}$$", "", "2"),
        (r"$$m = 3(3 S(n/9) + n/3) + n = 9 S(n/9) + @ n$$", "3", "2"),
        (r"$$m = 3^{pq} - 1 = (3^p - 1) \sum_{k=0}^{q-1} 3^{@ k}$$", "q", "p"),
        (r"Let $v = \sqrt{GM/r}$. So $$m = (2 \pi r/v)^2 = \frac{4 \pi^2 r^@}{GM}$$", "2", "3"),
        (
            r"So $u = 1$ and $$m = \frac{a - b}{a + b} = \frac{k - 1}{@}$$ where $k = a/b$.",
            "k",
            "k + 1",
        ),
        (r"Let $g = 1/\sqrt{1 - x}$. Then $$g = 1 + x/2 + @ x^2 + \cdots$$", "0.75", "0.375"),
        (r"Let $S(n) = 3 S(n/3) + n$. $$m = 3 S(n/3) + n = 9 S(n/9) + @ n$$", "4", "2"),
        (
            r"Let $G_{n+1} = G_n + 2 G_{n-1}$. $$m = G_{n+2} + 2 G_{n+1} - 1 = G_{n+3} @ 1$$",
            "+",
            "-",
        ),
        (
            r"Let $A = \begin{pmatrix} 5 & 1 \\ 2 & 3 \end{pmatrix}$."
            r" Then $$\det(A - t I) = (5 - t)(3 - t) @ 2$$",
            "+",
            "-",
        ),
        (r"$$v(x+h) + v(x-h) = 2v(x) + h^2 v''(x) + h^4 v^{(4)}(x)/@ + O(h^6)$$", "24", "12"),
        (
            r"Let $L(\sigma^2) = -\log \sigma^2 - \frac{a}{\sigma^2}$. So"
            r" $$\frac{\partial L}{\partial \sigma^2} = -\frac{1}{\sigma^2} @ \frac{a}{\sigma^4}$$",
            "-",
            "+",
        ),
        (r"Let $r = \sqrt{x^2 + 1}$. So $$\frac{d}{dx} \frac1r = -\frac{x}{r^@}$$", "2", "3"),
        (r"$$a s^2 + b s + c = 0$$ so $$s = \frac{-b \pm \sqrt{b^2 - 4 @ c}}{2a}$$", "", "a"),
        (
            r"$$m = e^{it} + 1 = \frac{1}{c - it} + \frac{1}{c + it} = \frac{@ c}{c^2 + t^2}$$",
            "",
            "2",
        ),
        (r"$$w_k = \frac{p_k q_k r_k}{\sum_{j=1}^n p_j q_@ r_j}$$", "k", "j"),
        (
            r"Let $g(x, y) = x^3 y + \cos(xy)$. Its partial is $$g_x = 3 x^2 y - @ \sin(xy)$$",
            "x",
            "y",
        ),
        (
            r"With $m = 800$ and $v = 30$, $$K = \frac12 m v^2 = 3.6 \times 10^{@} \text{ J}$$",
            "4",
            "5",
        ),
        (
            r"$$t = \frac{2n+1}{n^2 (n+1)^2} = \frac{2n+1}{n^2} \cdot \frac{1}{(n+1)^2}$$ Then"
            r" $$\frac{2n+1}{n^2} \cdot \frac{1}{(n+1)^2} = @ \cdot \frac{1}{(n+1)^2}$$",
            r"(\frac1n - \frac1{n+1})",
            r"(\frac2n + \frac1{n^2})",
        ),
        (r"$$m = (i+1)(N-i-1) + (i-1)(N-i@1) = 2iN - 2i^2 - 2$$", "-", "+"),
        (r"$$a^{-g} = k b^{-g}$$ so $$\frac{b}{a} = k^{@}$$", "g", "1/g"),
        (
            r"Let $P$ be the covariance and $H \in \mathbb{R}^{m \times n}$."
            r" $$S = H (P + I) H^\top + R = H P @ + H H^\top + R$$",
            "H",
            r"H^\top",
        ),
        (r"Let $n \in \{0, 1\}$. $$m = n^2 + 3n = @ n$$", "5", "4"),
        (r"$$m = -X^T (y - X w) + 3 c w = (X^T X + 3 c I) w - @ y$$", "X", "X^T"),
    ],
)
def test_a_slip_is_flagged_and_its_correction_is_not(review, text, wrong, right):
    def alarms(part):
        return [x for x in review(text.replace("@", part)) if x.verdict == "refuted" or x.doubt]

    assert alarms(wrong)
    assert not alarms(right)


def test_two_sides_that_tend_to_one_must_leave_it_alike(review):
    text = r"$$(1 - 1/m)^{k} \approx e^{@ k/m}$$"
    assert review(text.replace("@", "-"))[-1].verdict == "tested"
    assert review(text.replace("@", ""))[-1].verdict == "skipped"
    assert review(text.replace("@ k", "-1"))[-1].verdict == "skipped"


def test_the_number_that_is_blamed_was_not_given(review):
    finding = review(r"$$7a + 4(100 - a) = 520$$ $$11a + 400 = 520$$")[-1]
    assert str(finding.suggestion) == "3*a + 400 == 520"

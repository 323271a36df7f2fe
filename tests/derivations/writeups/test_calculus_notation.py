"""Notation of the calculus of several variables and of transforms. Each `@` is filled once wrongly
and once rightly."""

import pytest

SLIPS = [
    (r"Let $g(x,y) = x^3 - 6xy + y^3$. $$D = g_{xx} g_{yy} - g_{xy}^2 = 36xy @ 36$$", "+", "-"),
    (r"Do not forget the Jacobian: $$V = \int_0^{2\pi}\int_0^2 r\,dr\,d\theta = @\pi$$", "2", "4"),
    (r"$$v = 0.6^2 \cdot 0.04 + 0.4^2 \cdot 0.01 = @$$", "0.0170", "0.0160"),
    (
        r"$$\langle 1,-1,0\rangle\times\langle 1,1,1\rangle = \det\begin{bmatrix}\hat{\imath}&"
        r"\hat{\jmath}&\hat{k}\\1&-1&0\\1&1&1\end{bmatrix} = \langle -1,@,2\rangle$$",
        r"1",
        r"-1",
    ),
    (
        r"$$\langle 1,-1,0\rangle\times\langle 1,1,1\rangle = \det\begin{bmatrix}\hat{\pmb"
        r"\imath}&\hat{\pmb\jmath}&\hat{\mathbf k}\\1&@&0\\1&1&1\end{bmatrix} = -\hat{\pmb"
        r"\imath}-\hat{\pmb\jmath}+2\hat{\mathbf k}$$",
        r"1",
        r"-1",
    ),
    (r"$$\mathbf{q} = (1+t,-1+2t,-3+3t)\Big|_{t=2} = (3,3,@)$$", r"6", r"3"),
    (
        r"$$w = \left.\frac{1/x-1}{y-1/z}\right|_{(x,y,z)=(-1,-2,1/2)} = \frac{-1-1}{-2-2} = "
        r"\frac{1}{@}$$",
        r"4",
        r"2",
    ),
    (r"$$w = \left.(x^2 y + y^3)\right|_{x=1,\,y=2} = @$$", r"8", r"10"),
    (
        r"$$V = \int_0^\pi d\theta\int_0^2 dr\,r\int_0^{\frac12 r\sin\theta}dz = \int_0^\pi d"
        r"\theta\int_0^2 dr\,\frac12 r^@\sin\theta$$",
        r"3",
        r"2",
    ),
    (
        r"$$I = \int_{-1}^2 dx\int_{x^2}^{x+2}dy = \int_0^1 dy\int_{-\sqrt y}^{\sqrt y}dx+"
        r"\int_1^4 dy\int_{y@2}^{\sqrt y}dx$$",
        r"+",
        r"-",
    ),
    (
        r"$$V = \int_0^{2\pi}\int_0^{\pi}\int_0^a \rho^2\sin\phi\,d\rho\,d\phi\,d\theta = "
        r"\frac{@}{3}\pi a^3$$",
        r"2",
        r"4",
    ),
    (r"$$I = \lim_{t\to0^+}\int_t^1\frac{1}{x}\,dx = \lim_{t\to0^+}@\log|t|$$", r"", r"-"),
    (
        r"$$L = \lim_{n\to\infty}\frac{n^3+2}{n^2+1} = \lim_{n\to\infty}"
        r"\frac{n+2/n^2}{1+1/n^2} = @$$",
        r"1",
        r"\infty",
    ),
    (r"$$L = \lim_{n\to\infty}\frac{n^3+2}{n^3+1} = @$$", r"\infty", r"1"),
    (r"$$L = \lim_{t\to0^+}\log t = @\infty$$", r"", r"-"),
    (
        r"$$Y = \mathcal{L}\{2\}+5\mathcal{L}\{t\}+9\mathcal{L}\{e^{-2t}\} = \frac2s+"
        r"\frac5{s^2}+\frac{9}{s@2}$$",
        r"-",
        r"+",
    ),
    (r"$$\mathcal{L}\{\sin(2t)\} = \frac{@}{s^2+4}$$", r"s", r"2"),
    (
        r"$$y = \mathcal{L}^{-1}\left\{\frac1s\right\}+\mathcal{L}^{-1}\left\{\frac1{s^2+1}"
        r"\right\} = 1+\@ t$$",
        r"cos",
        r"sin",
    ),
    (r"$$S = 1+2+\dots+n = \frac{n(n@1)}{2}$$", r"-", r"+"),
    (r"$$\mathcal{L}\{e^{at}\} = \frac{1}{s@a}$$", r"+", r"-"),
    (r"$$\mathcal{L}\{t e^{3t}\} = \frac{1}{(s-3)^@}$$", r"3", r"2"),
    (r"$$\mathcal{L}\{\cos \omega t\} = \frac{@}{s^2+\omega^2}$$", r"\omega", r"s"),
    (
        r"$$\mathcal{L}^{-1}\left\{\frac{1}{s^2+4s+8}\right\} = \frac{1}{@} e^{-2t}\sin(2t)$$",
        r"4",
        r"2",
    ),
    (r"$$\sum_{k=1}^n k^2 x^k = x + 4x^2 + \dots + n^@ x^n$$", r"3", r"2"),
]


@pytest.mark.parametrize(("text", "wrong", "right"), SLIPS)
def test_a_slip_is_flagged_and_its_correction_is_not(review, text, wrong, right):
    assert any(x.failed or x.doubt for x in review(text.replace("@", wrong)))
    assert not any(x.failed or x.doubt for x in review(text.replace("@", right)))

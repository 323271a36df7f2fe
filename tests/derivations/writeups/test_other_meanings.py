"""Signs that have a meaning of their own, each beside a plain twin that must be refuted."""

import pytest


def array(*rows):
    return r"\begin{pmatrix}" + r"\\".join("&".join(row) for row in rows) + r"\end{pmatrix}"


SWAP = array("12", "21")


@pytest.mark.parametrize(
    ("right", "wrong"),
    [
        (
            r"$$70\,\text{dB} + 70\,\text{dB} = 73\,\text{dB}$$",
            r"$$70\,\text{kg} + 70\,\text{kg} = 73\,\text{kg}$$",
        ),
        (
            r"$$20\ \mathrm{dBm} - 17\ \mathrm{dBm} = 17\ \mathrm{dBm}$$",
            r"$$20 \log_{10} 100 = 30\ \mathrm{dB}$$",
        ),
        (
            "Let $L$ be the derivative operator. Then $$(L + t)(L - t) = L^2 - t^2 - 1$$",
            "Let $L$ be the length. Then $$(L + t)(L - t) = L^2 - t^2 - 1$$",
        ),
        (
            "For the operator $D$ we find $$(D + x)^2 = D^2 + 2xD + x^2 + 1$$",
            "For the operator $D$ we find $$(D + 3)^2 = D^2 + 6D + 8$$",
        ),
        (
            f"$${SWAP}{SWAP} = {array('12', '12')}$$",
            f"$${SWAP}{SWAP} = {array('54', '46')}$$",
        ),
        (r"$$12 \parallel 4 = 3$$", r"$$12 > 4 = 3$$"),
        (r"$$R = 1 + 12 \parallel 4 = 1 + 3$$", r"$$R = 1 + 12 \parallel 4 = 1 + 3 = 5$$"),
        (r"$$32 = 1 \ll 5$$", r"$$32 = 1 < 5$$"),
        (r"$$64 \gg 2 = 16$$", r"$$64 \ge 2 = 16$$"),
        ("$$1 << 4 = 16$$", "$$1 < 4 = 16$$"),
        (r"$$300^\circ + 90^\circ = 30^\circ$$", r"$$300^\circ + 90^\circ = 40^\circ$$"),
        (r"$$-45^\circ = 315^\circ$$", r"$$-45^\circ = 135^\circ$$"),
        (r"$$0.(6) \cdot 3 = 2$$", r"$$(6) \cdot 3 = 2$$"),
        ("$$6^{(2)} = 30$$", "$$6^{2} = 30$$"),
        (r"$$10^{-4} = 1\text{e-}4$$", r"$$10^{-4} = 1\text{e-5}$$"),
        (r"$$10^{-4} = 1\mathrm{e}-4$$", r"$$10^{-4} = 2\mathrm{e} - 4$$"),
        (
            f"$${array('6', '2')} + {array('6', '3')} = {array('7', '3')}$$",
            f"$${array('6', '2')} + {array('6', '3')} = {array('7', '5')}$$",
        ),
        (
            f"$${array('12', '03')} * {array('24', '13')} = {array('28', '09')}$$",
            f"$${array('12', '03')} {array('24', '13')} = {array('28', '09')}$$",
        ),
        (r"$$\cot^{-1}(-1) = \frac{3\pi}{4}$$", r"$$\cot^{-1}(1) = \frac{3\pi}{4}$$"),
        (r"$$\sec^{-1}(-2) = \frac{4\pi}{3}$$", r"$$\sec^{-1}(2) = \frac{5\pi}{3}$$"),
        (r"$$\csc^{-1}(-2) = \frac{7\pi}{6}$$", r"$$\csc^{-1}(2) = \frac{5\pi}{6}$$"),
        (r"$$\operatorname{sgn}(0) = 1$$", r"$$\operatorname{sgn}(-2) = 1$$"),
        (r"$$\pi(1 - \pi) = 0.24$$", r"$$2 - \pi = 1.14$$"),
        ("Take the Earth. Then $1 - e^2 = 0.9997$.", "Take the Earth. Then $1 - e^2 = -6.29$."),
        (r"$2^{-52} \approx 10^{-16}$", r"$2^{-52} \approx 10^{-18}$"),
        (r"$e^{-30} \approx e^{-40} \approx 0$", r"$e^{-30} \approx e^{-40}$"),
        (
            r"$9\times10^{8}/3\times10^{2} = 3\times10^6$",
            r"$9\times10^{8}/3\times10^{2} = 3\times10^5$",
        ),
        (r"$E = 4.8\times10^{-19} = 3.0$ eV", r"$E = 4.8\times10^{-19} = 3.0$"),
        (r"$\sin\pi = 1.22\times10^{-16}$", r"$\sin\pi = 1.22\times10^{-6}$"),
        (r"$$V = 1.1^3 = 1.340$$", r"$$V = 1.1^3 = 1.631$$"),
        (r"$$\lim_{x \to 0} e^{-1/x} = 0$$", r"$$\lim_{x \to 0^-} e^{-1/x} = 0$$"),
        ("$$1 - e^2 = 0.36$$", "$$e^2 - 1 = 6.49$$"),
    ],
)
def test_only_the_plain_twin_is_refuted(review, right, wrong):
    assert not any(x.verdict == "refuted" for x in review(right))
    assert any(x.verdict == "refuted" for x in review(wrong))


def test_permutations_have_no_shapes_to_fit(review):
    cycle = array("123", "231")
    assert not any(x.doubt for x in review(f"$${cycle}{cycle} = {array('123', '312')}$$"))
    other = array("123", "234")
    assert any(x.doubt for x in review(f"$${cycle}{other} = {array('123', '312')}$$"))

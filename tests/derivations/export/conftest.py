"""Reports made by hand, so that the tests of exports wait for no prover."""

from dataclasses import replace
from fractions import Fraction

import pytest

from derivations.authoring import figures
from derivations.export.findings import prose
from derivations.model import blocks
from derivations.model.formulas import read
from derivations.model.report import Finding, Place, Report, Value, Verdict
from derivations.processes import E, bernoulli, clip, process, symbols, where
from symbolic.tree.nodes import Relation, Symbol
from symbolic.tree.traversal import substitute

AWKWARD = r"""# 50% & a_b \input{x} <script>alert(1)</script> $5 ~^| -- "q" `t` *e* [l](u)"""
AWKWARD += " σ ≤ Erdős – naïve — x² 数学は楽しい、とても楽しい 🎲"

q = symbols("q")


@process(p="1/2")
def walk(state):
    asked, willing = bernoulli(state.p), bernoulli(q)
    state.p = clip(state.p + asked * where(willing, 1, -1) / 4, 0, 1)


def step(statement, verdict=Verdict.PROVED, **more):
    return Finding(verdict, more.pop("how", "polynomial identity"), read(statement), **more)


def claim(name, text, *steps, **more):
    weakest = next((s for s in steps if s.verdict != Verdict.PROVED), steps[0])
    return replace(weakest, id=name, text=prose(text), statement=None, steps=steps, **more)


def report_of(*parts, **more):
    findings = tuple(part for part in parts if isinstance(part, Finding))
    return Report(more.pop("target", "notes.py"), findings, blocks=parts, **more)


def drawing_of(sketch):
    def meaning(formula, kept):
        return substitute(read(formula), {} if "q" in kept else {"q": read("3/4")})

    return sketch.resolve(meaning, prose)


@pytest.fixture(scope="session")
def report():
    """One of every block but figures, and of every verdict."""
    terms = " + ".join(f"{k} alpha^{k} (1 - q)" for k in range(2, 24))
    wrong = {"witness": {"n": Fraction(1, 2)}, "sides": ("9/4", "5/4"), "how": "exact arithmetic"}
    printed = {"printed": "0.1953", "actual": "0.1987", "how": "an enclosure excludes it"}
    return report_of(
        blocks.Heading(prose("Sums of $n$ terms")),
        blocks.Paragraph(prose("Let $0 <= q <= 1$, and write")),
        blocks.Definition(read("r"), read("p_1 + delta * (n - 1)/2 * (2q - 1)")),
        claim(
            "gauss",
            "The sum has a closed form.",
            step("Sum(k, (k, 1, n)) = n (n + 1)/2", reason="pair the terms"),
            step("n (n + 1)/2 <= n^2", reason="since $n >= 1$"),
            assumptions=(read("n >= 1"),),
        ),
        claim(
            "square",
            "The square of a sum.",
            step("(n + 1)^2 = (n + 1) (n + 1)"),
            step("(n + 1) (n + 1) = n^2 + 1", Verdict.REFUTED, reason="expand", **wrong),
            erratum=True,
            inherited_by=("chance",),
        ),
        claim("square-corrected", "", step("(n + 1)^2 = n^2 + 2n + 1")),
        claim("chance", "", step("P_2 ~= 0.1953", Verdict.REFUTED, **printed)),
        claim("open", "", step("zeta(3) < x and x < 2", Verdict.UNDECIDED, how="time ran out")),
        claim("likely", "", step("sin(x) <= Abs(x)", Verdict.TESTED, how="held at 900 points")),
        claim("signs", "", step("x > 0 => sign(x) = 1"), step("x < 0 => sign(x) = -1")),
        claim("fixed", "At one point.", step("alpha n = 15", at={"alpha": read("0.3")})),
        claim(
            "long",
            "Nothing sticks out.",
            step(f"{terms} = ({terms})/(1 + sqrt({terms}))", reason="a long reason, " * 12),
            step(f"pi ~= 3.{'1415926535' * 20}"),
        ),
        blocks.Pseudocode(((0, prose("for $i = 1$ to $n$:")), (1, prose("invite"))), ("A loop.",)),
        blocks.Table((("m",), ("regret",)), ((("1",), prose("$82.5$")),), ("Regrets.",)),
        title="Some notes",
        values={
            "P_2": Value("P_2", "0." + "1986824376" * 10, about="the chance $P_2$"),
            "tiny": Value("tiny", "1.25e-12", certified=False),
        },
        parameters={"n": read("50"), "q": read("0.8")},
    )


@pytest.fixture(scope="session")
def awkward():
    """`AWKWARD` in every place that takes a user's text."""
    named = Relation("==", Symbol(AWKWARD[:14]), Symbol("σ^~|"))
    sketch = figures.plot({"x": "x"}, over=("x", 0, 1))
    plot = replace(drawing_of(sketch), y_label=(AWKWARD,))
    return report_of(
        blocks.Heading((AWKWARD,)),
        blocks.Paragraph((AWKWARD,)),
        Finding(Verdict.REFUTED, AWKWARD, named, id="../../up", reason=AWKWARD, text=(AWKWARD,)),
        blocks.Pseudocode(((1, (AWKWARD,)),), (AWKWARD,)),
        blocks.Table(((AWKWARD,), ("[a]",)), ((("*",), ("x" * 200,)),), (AWKWARD,)),
        blocks.Figure("../figure", (AWKWARD,), plot),
        target="odd #1 100%.py",
        title=AWKWARD,
        values={name: Value(name, "1.5", about=AWKWARD) for name in ["p_1", "P_1", "σ"]},
    )


@pytest.fixture(scope="session")
def illustrated():
    mean = E(walk.p, after="i - 1")
    curves = {"exact": mean, "$1/i$": "1/i", "simulated": figures.simulated(mean, runs=200)}
    sketches = {
        "steps": figures.plot({**curves, "seen": [(2, 0.5, 0.1), (9, 0.7)]}, over=("i", 1, 30)),
        "regions": figures.regions(
            {"better": "alpha > q and q < 1/2", "$q^2 >= alpha$": "q^2 >= alpha"},
            x=("alpha", 0, 1),
            y=("q", 0, 1),
        ),
        "chain": figures.markov_chain(walk.p, keep=["q"]),
    }
    drawn = (blocks.Figure(name, (name,), drawing_of(sketch)) for name, sketch in sketches.items())
    return report_of(*drawn, target="pictures.py")


@pytest.fixture(scope="session")
def writeup():
    place = Place("post.md", 7, source="$$(a + b)^2 = a^2 + b^2$$")
    findings = (
        step("2 a = a + a", id="post.md:3", place=replace(place, line=3)),
        step("(a + b)^2 = a^2 + b^2", Verdict.REFUTED, id="post.md:7", place=place),
        Finding(Verdict.SKIPPED, "a definition", claim=r"f := \frac{1}{2}", id="x", place=place),
    )
    return Report("post.md", findings, is_writeup=True)

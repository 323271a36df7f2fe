from fractions import Fraction

import numpy as np
import pytest

from derivations import InvalidInput
from derivations.authoring import figures
from derivations.export import pictures
from derivations.export.drawing import sampling
from derivations.export.drawing.canvas import draw
from derivations.export.findings import prose
from derivations.export.folder import write_exports
from derivations.model.formulas import read
from symbolic.tree.traversal import substitute


def resolved(sketch):
    return sketch.resolve(lambda formula, _: read(formula), prose)


def sampled(formula, lower, upper, whole=False):
    plot = resolved(figures.plot({"": formula}, over=("x", lower, upper)))
    return sampling.curve_of(plot.series[0], plot.x, whole)


def test_curves_follow_their_formulas():
    xs, ys, _ = sampled("sqrt(x)", -1, 1)
    assert np.isnan(ys[xs < 0]).all()
    assert ys[xs >= 0] == pytest.approx(np.sqrt(xs[xs >= 0]))
    xs, ys, _ = sampled("Integral(t^x, (t, 0, 1))", 1, 4, whole=True)
    assert (list(xs), list(ys)) == ([1, 2, 3, 4], pytest.approx([1 / 2, 1 / 3, 1 / 4, 1 / 5]))


def test_a_pole_is_a_gap_and_a_root_is_not():
    assert np.isnan(sampled("1/(x - 0.3001)", 0, 1)[1]).sum() == 2
    assert not np.isnan(sampled("x - 0.3001", 0, 1)[1]).any()


def test_exact_and_simulated_moments_agree(illustrated):
    plot = illustrated.blocks[0].drawing
    (_, exact, _), _, (_, estimate, band) = (
        sampling.curve_of(c, plot.x, True) for c in plot.series[:3]
    )
    assert exact[:2] == pytest.approx([1 / 2, 1 / 2 + 1 / 2 * (3 / 4 - 1 / 4) / 4])
    assert (abs(estimate - exact) <= 2 * band + 1e-12).all()
    assert 0 < band[-1] < 0.1


def test_a_region_is_where_its_condition_holds(illustrated):
    regions = illustrated.blocks[1].drawing
    xs, ys, margins = sampling.margins_of(regions.conditions[0][1], regions.x, regions.y)
    alpha, q = np.meshgrid(xs, ys)
    clear = (abs(alpha - q) > 1e-6) & (abs(q - 0.5) > 1e-6)
    assert ((margins > 0) == ((alpha > q) & (q < 0.5)))[clear].all()


def test_a_chain_has_the_arrows_of_its_process(illustrated):
    arrows = sampling.arrows_of(illustrated.blocks[2].drawing.moment, 12)
    chances = {
        (Fraction(str(a)), Fraction(str(b))): sampling.value_of(substitute(c, {"q": read("0.2")}))
        for a, b, c in arrows
    }
    half, quarter = Fraction(1, 2), Fraction(1, 4)
    assert len(chances) == 12
    assert [chances[half, end] for end in (quarter, half, half + quarter)] == pytest.approx(
        [0.4, 0.5, 0.1]
    )
    assert chances[0, 0] == 1


@pytest.mark.parametrize(
    ("sketch", "message"),
    [
        (figures.plot({"a": "x + y"}, over=("x", 0, 1)), "y has no value"),
        (figures.plot({"a": "x > 0"}, over=("x", 0, 1)), "expected a number"),
        (figures.plot({"a": "x"}, over=("x", 0)), "variable, lower, upper"),
        (figures.plot({"a": "x"}, over=("x", 0, "oo")), "cannot run from"),
        (figures.plot({"a": "log(x)"}, over=("x", -2, -1)), "no value anywhere"),
        (figures.plot({"a": figures.simulated("x")}, over=("x", 0, 1)), "can be simulated"),
        (figures.regions({"a": "x"}, x=("x", 0, 1), y=("y", 0, 1)), "expected a condition"),
        (figures.markov_chain([(k, k + 1, 1) for k in range(20)]), "room for 12 states"),
    ],
)
def test_a_figure_that_cannot_be_drawn_says_why(sketch, message):
    with pytest.raises(InvalidInput, match=message):
        draw(resolved(sketch), {}, "svg")


@pytest.mark.parametrize("kind", ["pdf", "svg"])
def test_figures_are_vector_graphics_and_the_same_every_time(illustrated, kind):
    for figure in illustrated.blocks:
        drawn = draw(figure.drawing, {"q": r"\unknown{q}"}, kind)
        assert drawn == draw(figure.drawing, {}, kind)
        assert b"<image" not in drawn and b"/Subtype /Image" not in drawn


def test_a_figure_is_drawn_again_only_if_it_has_changed(illustrated, tmp_path, monkeypatch):
    drawn = []

    def run_here(tasks, *_):
        drawn.extend(tasks)
        return [task() for task in tasks]

    monkeypatch.setattr(pictures, "run_limited", run_here)
    write_exports([illustrated], ["md", "html"], tmp_path)
    assert write_exports([illustrated], ["md", "html"], tmp_path, check_only=True) == []
    assert len(drawn) == 3
    (tmp_path / "pictures/figures/chain.svg").unlink()
    write_exports([illustrated], ["md"], tmp_path)
    assert len(drawn) == 4

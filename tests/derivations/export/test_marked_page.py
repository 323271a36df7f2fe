"""The web page of a write-up."""

import re
import shutil

import pytest

import derivations
from derivations.export.author_maths import mathml

POSTS = {
    "post.md": r"""# First

<b onclick="x()">Start</b> [here](javascript:x()) $\text{<i>} = 1$ and so 12 × 3 = 38.

$$\begin{aligned} m &= (x+1)^2 \\ &= x^2 + 2x + 1 \\ &= (x+2)x + 3 \end{aligned}$$

## Second

$$\foo{a} = \left( b$$ End.
""",
    "paper.tex": r"""\documentclass{article}\newcommand{\s}{(x+1)^2}\begin{document}
\section{First} Start <script> $\text{<i>} = 1$ and 12 × 3 = 38.
\begin{eqnarray} m &=& \s \label{a}\\ &=& x^2 + 2x + 1 \\ &=& (x+2)x + 3 \end{eqnarray}
\section{Second} \[ \foo{a} = \left( b \] End. \end{document}""",
}


@pytest.fixture(scope="module", params=POSTS)
def built(request, tmp_path_factory):
    source = tmp_path_factory.mktemp("page") / request.param
    source.write_text(POSTS[request.param], "utf-8")
    return derivations.build(source, to="html", output=source.parent)[0]


def test_the_document_keeps_its_order_and_its_text_stays_text(built):
    body = built.read_text("utf-8").partition('class="key"')[2]
    assert re.search(r"First.*Start.*<mtable.*Second.*\\foo.*End\.", body, re.DOTALL)
    verdicts = re.findall(r'<button class="link (\w+)', body)
    assert [x for x in verdicts if x != "skipped"] == ["refuted", "proved", "refuted"]
    assert not re.search(r'<script|<i>|onclick|href="java|[\ue000-\ue002]|\$\$', body)


def test_a_finding_that_has_no_sign_in_the_text_says_what_it_is(tmp_path):
    source = tmp_path / "paper.tex"
    source.write_text("It is 0.25. % derive: number 0.25 = 1/4\n\n\\input{lost}", "utf-8")
    page = derivations.build(source, to="html", output=tmp_path)[0].read_text("utf-8")
    figure, gap = re.findall(r"<button[^>]*>([^<]*)", page)
    assert (figure, "lost.tex" in gap) == ("0.25 = 1/4", True)


@pytest.mark.external
@pytest.mark.parametrize("width", [1200, 360])
def test_a_click_on_a_link_opens_its_evidence(built, width):
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": width, "height": 800}, offline=True)
        page.goto(built.as_uri())
        assert page.evaluate("document.documentElement.scrollWidth") <= width
        colours = set()
        for verdict in ("proved", "refuted"):
            assert page.locator(".evidence:visible").count() == 0
            link = page.locator(f"math .link.{verdict}")
            link.click(timeout=3000)
            assert page.locator(".evidence:visible").inner_text().lower().startswith(verdict)
            colours.add(link.evaluate("link => getComputedStyle(link).color"))
            page.keyboard.press("Escape")
        assert len(colours) == 2


@pytest.mark.parametrize(
    ("latex", "shown"),
    [
        (r"\begin{split} a &= b \\ &= c \end{split}", "a=b=c"),
        (r"\left< a, b \right>", "⟨a,b⟩"),
        (r"\SI{8}{\metre\per\second}", "8metrepersecond"),
        (r"\nicefrac{1}{n} + \dotsb", "1n+..."),
        (r"\text{if $x_{1}$ is odd}", "ifx1isodd"),
        (r"\cssId{hidden}{a} \index{hidden} \hfil b", "ab"),
    ],
)
def test_what_the_reader_knows_is_typeset(latex, shown):
    html = mathml(latex)
    assert ("merror" in html, re.sub(r"<[^>]*>|\s", "", html)) == (False, shown)


def test_a_folder_is_checked_without_our_own_exports(tmp_path):
    (source := tmp_path / "post.md").write_text(POSTS["post.md"], "utf-8")
    built = derivations.build(source, to="md,tex", output=tmp_path / "build")
    assert derivations.check(tmp_path).sources == (str(source),)
    assert derivations.check(built[0]).findings

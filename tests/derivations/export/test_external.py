"""The exports in the programs that they are for: TeX, a browser and Jupyter."""

import re
import shutil
import subprocess
from dataclasses import replace
from pathlib import Path

import pytest

import derivations
from derivations.export.folder import write_exports
from derivations.model import blocks

pytestmark = pytest.mark.external

NAMES = ["invitations", "restaurants", "notes", "odd #1 100%", "pictures", "post"]


@pytest.fixture(scope="module")
def built(tmp_path_factory, report, awkward, illustrated, writeup):
    folder = tmp_path_factory.mktemp("built")
    catalog = [derivations.check(name, digits=100) for name in NAMES[:2]]
    write_exports([*catalog, report, awkward, illustrated, writeup], ["tex", "html"], folder)
    return folder


def faults(folder, source):
    (folder / "paper.tex").write_text(source, "utf-8")
    command = ["latexmk", "-norc", "-gg", "-pdf", "-interaction=nonstopmode", "paper.tex"]
    subprocess.run(command, cwd=folder, capture_output=True, check=False)
    log = (folder / "paper.log").read_text("latin-1")
    assert "Output written" in log
    return re.findall(r"^(?:!|Overfull|Missing character|.*Warning).*", log, re.MULTILINE)


@pytest.mark.parametrize("name", NAMES)
def test_the_article_compiles_cleanly(built, name):
    assert faults(built, (built / f"{name}.tex").read_text("utf-8")) == []


def test_the_article_compiles_without_its_figures(built, tmp_path):
    assert faults(tmp_path, (built / "pictures.tex").read_text("utf-8")) == []


@pytest.mark.parametrize("kind", ["article", "amsart"])
def test_fragments_and_macros_compile_in_a_paper(built, kind):
    def inputs(pattern):
        files = sorted(file.relative_to(built).as_posix() for file in built.glob(pattern))
        return "".join(f"\\input{{{file}}}\n\n" for file in files)

    macros = "".join(file.read_text("utf-8") for file in built.glob("*/values.tex"))
    uses = "".join(
        rf"It is {name}, or ${name}$.\par" + "\n"
        for name in re.findall(r"\\newcommand\{(\\\w+)", macros)
    )
    paper = rf"""\documentclass{{{kind}}}\usepackage{{amsmath,amssymb}}{inputs("*/values.tex")}
        \begin{{document}}{inputs("*/claims/*.tex")}{uses}\eqref{{eq:notes:gauss}}\end{{document}}"""
    assert faults(built, paper) == []


def test_every_common_character_compiles(report, tmp_path):
    ranges = [range(1, 0x250), range(0x370, 0x460), range(0x2000, 0x2400), range(0xFB00, 0xFB07)]
    text = " ".join(chr(point) for points in ranges for point in points)
    crowded = replace(report, blocks=(blocks.Paragraph((text,)), blocks.Heading((text[300:400],))))
    article, *_ = write_exports([crowded], ["tex"], tmp_path)
    assert faults(tmp_path, article.read_text("utf-8")) == []


def test_a_pdf_shows_users_text_and_ignores_their_latexmkrc(awkward, tmp_path, monkeypatch):
    (tmp_path / ".latexmkrc").write_text("die 'this was read';")
    monkeypatch.setenv("HOME", str(tmp_path))
    (pdf,) = write_exports([awkward], ["pdf"], tmp_path)
    assert write_exports([awkward], ["pdf"], tmp_path, check_only=True) == []
    text = subprocess.run(["pdftotext", pdf, "-"], capture_output=True, encoding="utf-8").stdout
    assert r"# 50% & a_b \input{x} <script>alert(1)</script> $5" in text
    assert "σ ≤" in text


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"))


@pytest.mark.parametrize("width", [1200, 360])
@pytest.mark.parametrize("name", NAMES)
def test_the_page_works_offline_at_any_width(built, browser, name, width):
    page, events = browser.new_page(viewport={"width": width, "height": 800}, offline=True), []
    for event in "request", "console", "pageerror", "dialog":
        page.on(event, lambda happened: events.append(getattr(happened, "url", happened)))
    address = (built / f"{name}.html").as_uri()
    page.goto(address)
    assert events == [address]
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    assert page.locator(".formula code").count() == 0
    for step in page.locator(".display:visible details").all()[:3]:
        assert not step.locator("p").is_visible()
        step.locator(".sign").click()
        assert re.match("Proved|Refuted|Tested", step.locator("p").inner_text())


def test_the_tour_runs_and_shows_typeset_maths():
    import nbformat
    from nbclient import execute

    tour = nbformat.read(Path(__file__).parents[3] / "examples/tour.ipynb", as_version=4)
    cells = [cell for cell in execute(tour).cells if cell.cell_type == "code"]
    for shown in (cell.outputs[-1].data for cell in cells):
        assert "<math" in shown.get("text/html", "") or shown["text/latex"].startswith("$")

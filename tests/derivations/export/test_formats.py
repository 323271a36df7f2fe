import re
from dataclasses import replace
from html.parser import HTMLParser

import pytest
from markdown_it import MarkdownIt

from derivations import Verdict
from derivations.export import html, latex, markdown_page, notebook
from derivations.export.article import document_of
from derivations.export.characters import portable
from derivations.model import blocks


class Page(HTMLParser):
    def __init__(self, source):
        super().__init__()
        self.tags, self.text = [], ""
        self.feed(source)

    def handle_starttag(self, tag, _):
        self.tags.append(tag)

    def handle_data(self, data):
        self.text += data


def undrawn(report):
    kept = tuple(block for block in report.blocks if not isinstance(block, blocks.Figure))
    return document_of(replace(report, blocks=kept))


def main_file(format, report):
    return next(iter(format.files(undrawn(report), {}).values()))


def test_a_chain_is_aligned_with_its_reasons_and_a_stable_label(report):
    fragment = dict(latex.fragments(document_of(report)))["gauss"]
    assert (
        r"\sum_{k=1}^n k &= \frac{n (n + 1)}{2} && \text{\small pair the terms} \notag" in fragment
    )
    assert r"&\le n^2 && \text{\small since $n \ge 1$} \label{eq:notes:gauss}" in fragment
    assert r"Assume $n \ge 1$." in fragment


def test_cases_share_a_brace_and_fixed_values_are_stated(report):
    fragments = dict(latex.fragments(document_of(report)))
    assert r"1 & \text{if } x > 0 \\ -1 & \text{if } x < 0" in fragments["signs"]
    assert r"For $\alpha = 0.3$:" in fragments["fixed"]


@pytest.mark.parametrize("verdict", [Verdict.REFUTED, Verdict.UNDECIDED, Verdict.SKIPPED])
@pytest.mark.parametrize("name", ["gauss", "signs", "open"])
def test_a_step_that_does_not_stand_is_marked_on_its_own_row(report, name, verdict):
    *good, last = report[name].steps
    broken = replace(report[name], verdict=verdict, steps=(*good, replace(last, verdict=verdict)))
    one = replace(report, findings=(broken,), blocks=())
    for text in (
        main_file(latex, one),
        main_file(markdown_page, one),
        *dict(latex.fragments(undrawn(one))).values(),
    ):
        display = re.search(r"\\begin\{align.*?\\end\{align", text, re.DOTALL)[0]
        assert verdict in display.splitlines()[-2]
        assert (r"\overset" in display) == (name != "open")
    assert f'class="sign {verdict}"' in main_file(html, one)


@pytest.mark.parametrize("format", [latex, markdown_page, html])
def test_errata_give_the_evidence_the_correction_and_the_heirs(report, format):
    body, _, table = " ".join(Page(main_file(format, report)).text.split()).rpartition("Errata")
    assert all(part in body for part in ["9/4", "5/4", "corrected", "Inherited by", "0.1987"])
    assert all(finding.id in table for finding in report.findings if finding.verdict == "refuted")
    assert "Inherited by" not in table


def test_each_value_has_a_macro_of_its_own(report, awkward):
    assert r"\newcommand{\notesTiny}{\ensuremath{1.25 \times 10^{-12}}}" in latex.macros(
        document_of(report)
    )
    commands = re.findall(r"\\newcommand\{\\([A-Za-z]+)\}", latex.macros(document_of(awkward)))
    assert len(set(commands)) == len(awkward.values)


def test_users_text_stays_text_on_the_web(awkward):
    page = Page(main_file(html, awkward))
    assert page.text.count(awkward.title) >= 10
    assert "script" not in page.tags


def test_users_text_stays_text_in_markdown(awkward):
    source = main_file(markdown_page, awkward)
    page = Page(MarkdownIt("commonmark").enable(["table", "strikethrough"]).render(source))
    assert page.text.count(awkward.title) >= 10
    assert not {"script", "em", "s"} & set(page.tags)
    assert page.tags.count("table") == 3


def test_markdown_maths_avoids_what_github_refuses(report, awkward):
    for source in main_file(markdown_page, report), main_file(markdown_page, awkward):
        for maths in re.findall(r"```math\n(.*?)```|\$`(.*?)`\$", source, re.DOTALL):
            assert not re.search(r"\\operatorname|[<>|`]|\\text\{[^}]*\\", "".join(maths))


def test_unicode_is_spelled_for_pdflatex():
    assert (
        portable("σ ≤ é–x²")
        == r"\ensuremath{\sigma} \ensuremath{\le} {\'{e}}{--}x\textsuperscript{2}"
    )
    assert "[U+6570]" in portable("数")


def test_a_writeup_puts_what_is_refuted_first(writeup):
    text = Page(main_file(html, writeup)).text
    assert text.index("Line 7 (refuted)") < text.index("Line 3") < text.index(r"f := \frac{1}{2}")


def test_a_notebook_shows_a_finding_as_maths(report):
    assert {"math", "details"} <= set(Page(notebook.finding_html(report["square"])).tags)
    assert r"\overset{\times}{=}" in notebook.finding_latex(report["square"])
    assert "Some notes" in notebook.report_html(report)

"""The examples in the docs and in docstrings run, and the docs' links lead somewhere."""

import doctest
import importlib
import re
from pathlib import Path

import pytest

import derivations

ROOT = Path(__file__).parents[1]
PAGES = sorted([ROOT / "README.md", *ROOT.glob("docs/*.md")])
SOURCES = [p for top in ("derivations", "numeric", "symbolic") for p in ROOT.glob(f"{top}/**/*.py")]
FLAGS = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE


def having_examples(paths):
    found = sorted(path for path in paths if ">>> " in path.read_text(encoding="utf-8"))
    return pytest.mark.parametrize("path", found, ids=lambda path: path.name)


@having_examples(PAGES)
def test_the_examples_of_a_page(path, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    text = re.sub(r"(?m)^```$", "", path.read_text(encoding="utf-8"))
    examples = doctest.DocTestParser().get_doctest(text, {}, path.name, str(path), 0)
    assert doctest.DocTestRunner(optionflags=FLAGS).run(examples).failed == 0


@having_examples(SOURCES)
def test_the_examples_of_a_module(path):
    name = ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__")
    assert doctest.testmod(importlib.import_module(name), optionflags=FLAGS).failed == 0


@pytest.mark.parametrize("path", sorted(ROOT.glob("examples/*.py")), ids=lambda path: path.name)
def test_an_example_is_proved_but_for_its_errata(path):
    for finding in derivations.check(path, timeout=60).findings:
        assert finding.verdict == ("refuted" if finding.erratum else "proved"), finding.id


@pytest.mark.parametrize("path", sorted(ROOT.glob("examples/writeups/*")), ids=lambda p: p.name)
def test_an_example_write_up_is_proved_to_the_last_link(path):
    report = derivations.check(path, timeout=60)
    steps = [finding.verdict for finding in report.findings if finding.display]
    assert (set(steps), len(steps) > 4, report.status) == ({"proved"}, True, 0)


def anchors(page):
    headings = re.findall(r"(?m)^#+ (.*)", page.read_text(encoding="utf-8"))
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_links_lead_to_files_and_headings():
    for page in [*PAGES, ROOT / "CHANGELOG.md"]:
        prose = re.sub(r"(?s)```.*?```|`.*?`", "", page.read_text(encoding="utf-8"))
        for name, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)", prose):
            target = page.parent / name if name else page
            assert target.exists(), f"{page.name}: {name}"
            assert not anchor or anchor in anchors(target), f"{page.name}: {name}#{anchor}"


def test_the_reference_lists_every_public_name():
    reference = (ROOT / "docs/reference.md").read_text(encoding="utf-8")
    for name in derivations.__all__:
        assert getattr(derivations, name) is not None
        assert re.search(rf"`{name}\b", reference), name

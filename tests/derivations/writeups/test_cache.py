import json
import shutil
from dataclasses import replace
from fractions import Fraction

import pytest

from derivations.export.json import reports_data
from derivations.writeups import batches, walkthrough
from derivations.writeups.batches import check_writeups
from derivations.writeups.caching import records, shelf
from symbolic.budget import OutOfTime, check_time, counted_time, time_limit
from symbolic.tree.nodes import Number

FILLER = "These words say nothing of any formula at all. " * 50
SECTIONS = [
    "Let $q = 1 - p$. Then $$p + q = 1 \\label{one}$$ and $$(a+b)^2 = a^2 + 2ab + b^2.$$",
    "Let $u = x + 1$. So $$y = (x+1)^2 - 1 = x^2 - 2x = x(x - 2).$$ Hence $$y + 1 = (x-1)^2.$$",
    "Since $2t + 6 = 10$, we get $t = 2$. Also $$\\sum_{k=1}^n k = \\frac{n(n+1)}{2}.$$",
    "By \\eqref{one}, $$3p + 3q = 3.$$ It costs 0.3125 in all, as $1/8 = 0.125$, or 0.777.",
    "Let $A$ and $B$ be matrices. Then $$(A B)^T = B^T A^T$$ and $$w = (c+d)(c-d) = c^2 - d^2.$$",
]
TEXT = "".join(f"# Part\n\n{section}\n\n{FILLER}\n\n" for section in SECTIONS)


@pytest.fixture
def tasks(tmp_path, monkeypatch):
    """Runs the workers' tasks in place, and lists them with each link that is judged."""
    done, ruling_on = [], walkthrough.ruling_on

    def run(given, seconds):
        done.extend(task.func.__name__ for task in given)
        return [task() for task in given]

    (tmp_path / ".git").mkdir()
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "home"))
    monkeypatch.setattr(batches, "run_limited", run)
    monkeypatch.setattr(walkthrough, "ruling_on", lambda x: done.append("link") or ruling_on(x))
    return done


def checked(path, is_cached=True):
    """All of the report, down to the brackets in its proofs."""
    (report,) = check_writeups([path], is_cached=is_cached)
    return json.dumps(reports_data([report]), default=str), records.dumps(report.blocks)


def test_an_unchanged_file_needs_no_work_and_gives_the_same_report(tmp_path, tasks):
    (path := tmp_path / "post.md").write_text(TEXT)
    plain = checked(path, is_cached=False)
    assert not (tmp_path / shelf.FOLDER).exists()
    assert checked(path) == plain
    tasks.clear()
    assert checked(path) == plain
    assert not tasks
    assert (tmp_path / shelf.FOLDER / ".gitignore").read_text() == "*\n"


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("q = 1 - p", "q = 2 - p"),
        ("x^2 - 2x = x(x - 2)", "x^2 + 2x = x(x + 2)"),
        ("Let $q", "A new line.\n\nAnd $z > 0$. Let $q"),
        ("Let $q", "Let $c$ and $d$ be matrices. Let $q"),
        ("Since $2t", "<!-- derive: define c = 0 -->\nSince $2t"),
    ],
)
def test_an_edit_gives_what_a_fresh_check_does(tmp_path, tasks, old, new):
    (path := tmp_path / "post.md").write_text(TEXT)
    before = checked(path)
    path.write_text(TEXT.replace(old, new))
    assert before != checked(path) == checked(path, is_cached=False)


def test_new_lines_of_prose_leave_distant_links_and_all_proofs_alone(tmp_path, tasks):
    (path := tmp_path / "post.md").write_text(TEXT)
    checked(path)
    tasks.clear()
    path.write_text(f"A preface.\n\n{TEXT}")
    checked(path)
    assert 0 < tasks.count("link") <= 4  # Those of the first part, and one after an alarm.
    assert "_proof" not in tasks


def test_included_files_and_settings_count(tmp_path, tasks):
    def verdicts():
        (report,) = check_writeups([tmp_path / "paper.tex"], is_cached=True)
        return [finding.verdict for finding in report.findings if finding.display]

    (tmp_path / "paper.tex").write_text("\\input{more} \\[ 2 \\cdot \\three = 6 \\]")
    assert "proved" not in verdicts()
    (tmp_path / "more.tex").write_text("\\newcommand{\\three}{3}")
    assert verdicts() == ["proved"]
    (tmp_path / "more.tex").write_text("\\newcommand{\\three}{4}")
    assert verdicts() == ["refuted"]
    (tmp_path / "more.tex").write_text("")
    (tmp_path / "own.sty").write_text("\\newcommand{\\three}{3}")
    (tmp_path / "pyproject.toml").write_text('[tool.derive]\nmacros = ["own.sty"]')
    assert verdicts() == ["proved"]
    (tmp_path / "own.sty").write_text("\\newcommand{\\three}{5}")
    assert verdicts() == ["refuted"]


@pytest.mark.parametrize("other", ["_secret", "_our_code"])
def test_what_another_user_or_version_kept_is_not_believed(tmp_path, tasks, monkeypatch, other):
    (path := tmp_path / "post.md").write_text("$$2 + 2 = 5$$")
    with monkeypatch.context() as theirs:
        theirs.setattr(shelf, other, lambda: b"theirs")
        checked(path)
        (file,) = batches._files([str(path)], is_cached=True)
        file.shelf.save("draft", replace(file.shelf.load("draft"), entries=[]))
        assert "refuted" not in str(check_writeups([path], is_cached=True))
    (own,) = batches._files([str(path)], is_cached=True)
    folder = tmp_path / shelf.FOLDER
    (folder / f"{file.shelf.name}.draft").rename(folder / f"{own.shelf.name}.draft")
    assert "refuted" in str(check_writeups([path], is_cached=True))


def test_a_cache_that_is_damaged_or_cannot_be_written_is_no_error(tmp_path, tasks):
    (path := tmp_path / "post.md").write_text("$$2 + 2 = 5$$")
    wanted, folder = checked(path), tmp_path / shelf.FOLDER
    for kept in folder.iterdir():
        kept.write_bytes(kept.read_bytes()[:-3])
    assert checked(path) == wanted
    shutil.rmtree(folder)
    folder.write_text("not a folder")
    assert checked(path) == wanted


def test_only_our_own_records_are_loaded():
    value = {"a": (Number(Fraction(10**5000, 3), brackets="("), None, True, 1, [frozenset("xy")])}
    assert records.loads(records.dumps(value)) == value
    assert records.loads(records.dumps(value))["a"][0].brackets == "("
    for name in ("os:system", "derivations.writeups.batches:check_writeups"):
        with pytest.raises(TypeError, match="not a record"):
            records.loads(json.dumps(["text", [name, 0]]).encode())


def test_a_file_that_is_shared_among_cores_has_the_same_report(tmp_path, tasks, monkeypatch):
    (path := tmp_path / "post.md").write_text(
        TEXT.replace("0.777.", "0.778. <!-- derive: number 0.778 = 7/9 -->")
    )
    monkeypatch.setattr(walkthrough, "STRETCH", 2)
    monkeypatch.setattr(batches, "_BYTES_IN_A_SHARE", 1)
    monkeypatch.setattr(batches, "CORES", 1)
    alone = checked(path, is_cached=False)
    monkeypatch.setattr(batches, "CORES", 3)
    tasks.clear()
    assert checked(path, is_cached=False) == alone
    assert tasks.count("_draft") == 3


def test_counted_time_ends_at_the_same_step_however_long_the_steps_take():
    def steps(work):
        with counted_time(), time_limit(0.05):
            for step in range(10**6):
                sum(range(work))
                try:
                    check_time()
                except OutOfTime:
                    return step
        return None

    assert steps(1) == steps(5000) > 10

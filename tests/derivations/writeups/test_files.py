import json

import pytest
from click.testing import CliRunner

from derivations import InvalidInput
from derivations.command.app import app
from derivations.writeups.batches import check_writeups

WRONG = "2 + 2 = 5"


def alarms(findings):
    return [(f.place.line, f.place.column) for f in findings if f.verdict == "refuted"]


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(text, encoding="utf-8")


@pytest.mark.parametrize(
    ("text", "found"),
    [
        ("So $@$.", [(1, 13)]),
        ("$x$$@$", [(1, 13)]),
        (r"\(@\) \\[@\\]", [(1, 11), (1, 26)]),
        ("\\begin{equation}\n@\n\\end{equation}", [(2, 9)]),
        ("```math\n@\n```", [(2, 9)]),
        ("````{note}\n```{math}\n:label: sum\n@\n```\n````", [(4, 9)]),
        ("{math}`@`", [(1, 16)]),
        ("> $$\n> @\n> $$", [(2, 11)]),
        ("It costs $5 and $10, and $@$.", [(1, 35)]),
        ("`$@$`\n\n```python\n$@$\n```\n<!-- $@$ -->", []),
        ("$\\newcommand{\\twice}[1]{#1 + #1}$\n$\\twice{2} = 5$", [(2, 14)]),
    ],
)
def test_markdown_maths_is_found_in_its_place(review, text, found):
    assert alarms(review(text.replace("@", WRONG))) == found


@pytest.mark.parametrize(
    ("text", "found"),
    [
        ("% $@$\n50\\% $@$", [(2, 15)]),
        ("\\begin{verbatim}\n$@$\n\n\\end{verbatim} \\verb|$@$|", []),
        ("\\def\\be{\\begin{equation}}\\def\\ee{\\end{equation}}\n\\be @ \\ee", [(2, 13)]),
        (
            "\\newcommand{\\n}[1][2]{#1}\n$\\n + \\n[3] = 5$ \\renewcommand{\\n}{1} $\\n + 1 = 5$",
            [(2, 49)],
        ),
        ("\\begin{align*}\n2 + 2 \\pause &= 1 + % note\n 3 \\\\\n&= 5\n\\end{align*}", [(4, 4)]),
        ("\\def\\a{\\a\\a} $\\a = 1$ } {\n\n$@$", [(3, 10)]),
    ],
)
def test_latex_maths_is_found_in_its_place(review, text, found):
    assert alarms(review(text.replace("@", WRONG), ".tex")) == found


def test_a_notebook_names_the_cell(review):
    cells = [
        {"cell_type": "code", "source": f"${WRONG}$"},
        {"cell_type": "markdown", "source": ["Text\n", f"${WRONG}$"]},
    ]
    (finding,) = review(json.dumps({"cells": cells}), ".ipynb")
    assert (finding.verdict, str(finding.place)) == ("refuted", "post.ipynb:cell 2:2:10")


def test_inputs_are_read_once_and_only_within_the_project(tmp_path):
    write(tmp_path, {"outside.tex": f"${WRONG}$", "paper/pyproject.toml": ""})
    main = r"\def\two{2}\input{part}\input{../outside}"
    write(tmp_path, {"paper/main.tex": main, "paper/part.tex": r"\input{main} $\two + 2 = 5$"})
    (report,) = check_writeups([tmp_path / "paper"])
    (alarm,) = report.failures
    assert alarm.place.path.endswith("part.tex")
    assert len(report.sources) == 2
    assert any("outside the project" in finding.how for finding in report.findings)


def test_a_bad_file_is_named_and_the_rest_are_checked(tmp_path):
    write(tmp_path, {"good.md": "$1 + 1 = 2$", "empty.ipynb": "{}", "zeros.md": "\0"})
    names = ["missing.md", "empty.ipynb", "zeros.md", "good.md"]
    *errors, report = check_writeups(tmp_path / name for name in names)
    for name, error in zip(names, errors, strict=False):
        assert isinstance(error, InvalidInput)
        assert name in str(error)
    assert [finding.verdict for finding in report.findings] == ["proved"]


def test_a_report_has_proofs_heirs_and_prose(tmp_path):
    text = "# Sums\n\nWe find\n$$s = (a + b)^2 - b^2 = a^2 - 2ab$$\nso $s + 2ab = a^2$.\n"
    write(tmp_path, {"post.md": text + r"$$\sum_{k=1}^n k = \frac{n(n+1)}{2}$$"})
    (report,) = check_writeups([tmp_path / "post.md"], timeout=30)
    _, mistake, heir, total = report.findings
    assert mistake.inherited_by == (heir.id,)
    assert (total.verdict, total.display, heir.display) == ("proved", True, False)
    assert "We find" in report.blocks[0].text


def test_comments_assume_define_check_and_ignore(review):
    lines = [
        f"${WRONG}$ <!-- derive: ignore -->",
        "<!-- derive: define f(x) = x^2 --> <!-- derive: check -->",
        "$f(a) = a$",
        "<!-- derive: assume b < 0 --> $|b| + b = 0$",
        f"<!-- derive: off --> ${WRONG}$ <!-- derive: on --> ${WRONG}$",
    ]
    verdicts = [finding.verdict for finding in review("\n".join(lines))]
    assert verdicts == ["skipped", "refuted", "tested", "skipped", "refuted"]
    with pytest.raises(InvalidInput, match=r"post\.tex:1:\d+: .*assume, define"):
        review("% derive: asume x > 0", ".tex")


def test_a_figure_is_tied_to_a_formula_or_to_a_named_file(tmp_path):
    program = "import pathlib\npathlib.Path(__file__).with_suffix('.ran').touch()"
    text = "With $n = 3$ it is\n0.33, not 0.35.\n"
    text += "<!-- derive: number 0.33 = 1/n\nderive: number 0.35 = 1/n -->"
    write(
        tmp_path,
        {"model.py": program, "post.md": text + "<!-- derive: number 0.33 = model.py:x -->"},
    )
    (report,) = check_writeups([tmp_path / "post.md"])
    ties = [(finding.verdict, finding.line) for finding in report.findings[1:]]
    assert ties == [("proved", 2), ("refuted", 2), ("skipped", 2)]
    assert not (tmp_path / "model.ran").exists()


def test_settings_exclude_files_and_supply_macros(tmp_path):
    settings = '[tool.derive]\nexclude = ["drafts"]\nmacros = ["names.sty"]'
    files = {"pyproject.toml": settings, "names.sty": r"\def\two{2}", "drafts/old.md": ""}
    write(tmp_path, {**files, "post.md": r"$\two + 2 = 5$"})
    (report,) = check_writeups([tmp_path])
    assert len(report.failures) == 1
    write(tmp_path, {"pyproject.toml": "[tool.derive]\nexclud = []"})
    assert "no 'exclud'" in str(check_writeups([tmp_path])[0])


@pytest.mark.parametrize("style", ["text", "json", "github"])
def test_what_was_not_read_is_named_by_default(tmp_path, style):
    write(tmp_path, {"paper.tex": r"\input{gone} \begin{sums} a^2 = b \end{sums} $\odd = 1$"})
    arguments = ["check", str(tmp_path / "paper.tex"), "--format", style]
    result = CliRunner().invoke(app, arguments)
    assert result.exit_code == 0
    assert "gone.tex" in result.output
    assert "sums, an unknown environment" in result.output

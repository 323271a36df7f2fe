"""What `derive check` says of write-ups, and what --diff and --fix do to them."""

import json
import shutil
import subprocess
from codecs import BOM_UTF8, BOM_UTF16_LE
from pathlib import Path

import pytest
from click.testing import CliRunner

import derivations
from derivations.command import fixing
from derivations.command.check import command

WRONG = r"$$m = (x+1)^2 = x^2 + 3x + 1$$"
RIGHT = WRONG.replace("3x", "2x")


@pytest.fixture
def check(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(content, *options, name="post.md"):
        Path(name).write_bytes(content.encode() if isinstance(content, str) else content)
        return CliRunner().invoke(command, [name, *options], catch_exceptions=False)

    return run


def notebook(text, **layout):
    cells = [
        {"cell_type": "code", "source": [WRONG], "outputs": [{"source": "3x"}]},
        {"source": ['é 😀 "[\\\n', f"😀 {text}\n"], "cell_type": "markdown"},
    ]
    return json.dumps({"cells": cells}, **layout).encode()


SAVED = {
    "crlf.md": lambda text: f"é\r\n\r\n😀 {text}\r\nend\n".encode(),
    "bom.md": lambda text: BOM_UTF8 + text.encode(),
    "wide.md": lambda text: BOM_UTF16_LE + f"é\r\n{text}".encode("utf-16-le"),
    "latin 1.tex": lambda text: f"café\r\rcafé {text}\n".encode("latin-1"),
    "escaped.ipynb": notebook,
    "plain.ipynb": lambda text: notebook(text, ensure_ascii=False, indent=1),
}


@pytest.mark.parametrize("name", SAVED)
def test_a_fix_keeps_every_other_byte(check, name):
    assert check(SAVED[name](WRONG), "--fix", name=name).exit_code == 0
    assert Path(name).read_bytes() == SAVED[name](RIGHT)


@pytest.mark.skipif(not shutil.which("git"), reason="git judges the patch")
@pytest.mark.parametrize("name", ["crlf.md", "bom.md", "latin 1.tex"])
def test_the_patch_applies(check, name):
    result = check(SAVED[name](WRONG), "--diff", name=name)
    assert (result.exit_code, Path(name).read_bytes()) == (1, SAVED[name](WRONG))
    subprocess.run(["git", "apply"], input=result.stdout_bytes, check=True, capture_output=True)
    assert Path(name).read_bytes() == SAVED[name](RIGHT)


@pytest.mark.parametrize(
    ("text", "why"),
    [
        ("$$m = (a + b)^2 - b^2 = a^2 - 2ab$$", "the left side would do as well"),
        ("$$m = (y+2)(y+3) = y^2 + 6y + 6 = (y+3)^2 - 3$$", "would then fail"),
        ("$$m = (y+2)(y+3) = y^2 + 4y + 2y + 6$$", "the same side would do as well"),
        (r"$$m = (\frac{1}{2\sqrt{2}})^2 = \frac{5}{32}$$", "may have lost a term"),
        ("$$m = (x+y)(x-y) = x^2 - xy - y^2 = x^2 - y^2$$", "drops a whole part"),
        (r"$$m = (n^2 - n)/4 = \frac{n(n-1)}{2} = \frac{n(n-1)}{4}$$", "sides the same"),
        (r"\newcommand{\m}{3x}" + "\n\n" + WRONG.replace("3x", r"\m"), ""),
    ],
)
def test_a_fix_that_is_not_sure_is_declined(check, text, why):
    result = check(text, "--fix")
    assert (result.exit_code, Path("post.md").read_text()) == (1, text)
    assert why in result.stderr


def test_the_next_link_rules_out_a_rival(check):
    text = "$$m = (a + b)^2 - b^2 = a^2 - 2ab = (a + 2b) a$$"
    check(text, "--fix")
    assert Path("post.md").read_text() == text.replace("- 2ab", "+ 2ab")


def test_a_fix_beside_a_sum_over_a_set(check):
    text = r"$$m = \sum_{x \in A} p_x (x + 1)^2 = \sum_{x \in A} p_x (x^2 + 3x + 1)$$"
    check(text, "--fix")
    assert Path("post.md").read_text() == text.replace("3x", "2x")


def test_a_wrong_digit_of_a_rounded_figure_is_fixed(check):
    check(r"So $\ln 10 \approx 2.203$.", "--fix")
    assert Path("post.md").read_text() == r"So $\ln 10 \approx 2.303$."


def test_an_edit_that_mends_two_links_is_told_once(check):
    text = r"""Let $s = \frac{1}{1+z}$.
        $$m = \frac{z}{(1+z)^2} = \frac{1}{1+z} \left(1 + \frac{1}{1+z}\right) = s(1-s)$$"""
    told = check(text, "--fix").stderr
    assert (told.count("fixed"), Path("post.md").read_text()) == (1, text.replace("1 + ", "1 - "))


@pytest.mark.parametrize("formula", ["1/4", "restaurants:regret_explore"])
def test_a_checked_figure_does_not_stand_in_the_way_of_a_fix(check, formula):
    figure = "0.25" if formula == "1/4" else "240"
    words = f"\n\nIt is {figure}. <!-- derive: number {figure} = {formula} -->"
    assert check(WRONG + words, "--fix").exit_code == 0
    assert Path("post.md").read_text() == RIGHT + words


def test_a_figure_that_needs_its_inputs_rounded_is_listed(check):
    text = "It takes {0} months. <!-- derive: number {0} = ln(2)/ln(1.004) -->"
    assert "175.6 is explained by rounded inputs" in check(text.format(175.6)).stdout
    assert "rounded inputs" not in check(text.format(173.6)).stdout


def test_a_fix_goes_through_a_link_and_into_an_input(check):
    Path("real.tex").write_text(WRONG)
    Path("real.tex").chmod(0o640)
    Path("part.tex").symlink_to("real.tex")
    check(r"\input{part}", "--fix", name="main.tex")
    assert (Path("real.tex").read_text(), Path("real.tex").stat().st_mode & 0o777) == (RIGHT, 0o640)
    assert Path("part.tex").is_symlink()


def test_a_file_that_has_changed_is_left_alone(check, capsys):
    check(WRONG)
    report = derivations.check("post.md")
    Path("post.md").write_text(WRONG + " More.")
    assert fixing.apply_fixes(report) == 0
    assert "has changed" in capsys.readouterr().err


def test_the_report_is_in_the_authors_notation_and_says_what_was_checked(check):
    text = r"""\newcommand{\p}{\hat\theta}
        \section{Sums} It comes to 0.1953 in all, as in Section 2.105, and costs €7.25.
        \begin{lemma}[Square] $a > 0$ \end{lemma} \begin{proof}
        \[ m = (\p + 1)^2 = \p^2 + 3\p + 1 \] \[ a + a = 2a = \foo{a} \] \end{proof}"""
    shown = check(text, name="post.tex").stdout
    for part in (
        r"refuted: (\p + 1)^2 = \p^2 + 3\p + 1",
        r"\hat\theta = ",
        "2 of 3 (1 refuted)  Lemma (Square)",
        r"\foo (1)",
        "% derive: number 0.1953 = FORMULA",
    ):
        assert part in shown
    assert "theta_hat" not in shown
    assert "2.105" not in shown
    assert "7.25" not in shown


@pytest.mark.parametrize(
    ("formula", "status"),
    [("(x+1)^2 = x^2 + 2x + 1", 0), (r"\foo{x} = 1", 3), ("x", 3), (r"x \in A", 3)],
)
def test_no_pass_without_the_check_that_was_asked_for(check, formula, status):
    assert check(f"$${formula}$$").exit_code == 0
    assert check(f"<!-- derive: check --> $${formula}$$").exit_code == status


@pytest.mark.parametrize("rest", ["", "Words.", "$$ $$"])
def test_a_check_that_is_asked_of_no_formula_is_no_pass(check, rest):
    result = check(f"$1 + 1 = 2$\n\n<!-- derive: check -->\n{rest}")
    assert (result.exit_code, "post.md:3" in result.output) == (3, True)
    assert check(f"$1 + 1 = 2$ <!-- derive: check -->\n\n{rest}").exit_code == 0


def test_a_derivation_with_no_claims_or_an_unread_file_is_no_pass(check):
    assert derivations.check(derivations.Derivation("Empty")).status == 3
    codes = [check(r"\input{absent}", *x, name="a.tex").exit_code for x in ([], ["--strict"])]
    assert codes == [0, 1]

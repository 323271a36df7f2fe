"""The command, run as users run it."""

import json
import os
import signal
import subprocess
import sys
from itertools import takewhile

import pytest

WRONG = """from derivations import Derivation
print("a stray line")
d = Derivation("\\x1b[2J[bold]Squares")
d.claim("square").step("(x + 1)^2 = x^2 + 2 x + 1")
d.claim("slip").step("(x - 1)^2 = x^2 + 2 x + 1")
"""


@pytest.fixture
def derive(tmp_path):
    def run(*arguments, **options):
        command = [sys.executable, "-P", "-m", "derivations", *arguments]
        result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, **options)
        assert "Traceback" not in result.stderr
        return result

    (tmp_path / "wrong.py").write_text(WRONG)
    return run


def test_a_starter_passes_and_builds_beside_files_named_like_our_packages(derive, tmp_path):
    for name in ("numeric.py", "symbolic.py"):
        (tmp_path / name).write_text("raise SystemExit('shadowed')")
    assert derive("new", "first").returncode == 0
    assert derive("new", "first").returncode == 2
    assert derive("build", "first.py", "--check").returncode == 1
    built = derive("build", "first.py")
    assert (built.returncode, "2 proved" in built.stdout) == (0, True)
    assert r"\begin{document}" in (tmp_path / "build/first.tex").read_text()
    assert derive("build", "first.py", "--check").returncode == 0
    assert derive("build", "first.py", "--check", "--set", "n=11").returncode == 1


def test_a_wrong_step_is_shown_at_its_line_in_every_format(derive):
    text = derive("check", "wrong.py")
    assert text.returncode == 1
    assert "wrong.py:5:23: refuted slip" in text.stdout
    assert "\x1b" not in text.stdout
    assert "[bold]Squares" in text.stdout
    (report,) = json.loads(derive("check", "wrong.py", "--format", "json").stdout)["reports"]
    found = [(f["id"], f["line"], f["verdict"], f["witness"]) for f in report["findings"]]
    assert found == [("square", 4, "proved", None), ("slip", 5, "refuted", {"x": "1"})]
    github = derive("check", "wrong.py", "--format", "github").stdout
    assert github.startswith("::error file=wrong.py,line=5,col=23,")
    assert github.splitlines()[1:] == [
        "derive: wrong.py:5:23: refuted: slip",
        "derive: 1 error, 0 warnings",
    ]


def test_a_file_that_cannot_be_run_is_named_and_the_others_are_checked(derive, tmp_path):
    (tmp_path / "broken.py").write_text("\n1 / 0")
    (tmp_path / "empty.py").write_text("")
    result = derive("check", "broken.py", "empty.py", "absent.md", "wrong.py")
    assert result.returncode == 2
    for message in ("broken.py:2: ZeroDivisionError", "empty.py defines no", "absent.md"):
        assert message in result.stderr
    assert "refuted slip" in result.stdout


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--set", "m=3"], "no parameter called 'm'"),
        (["--set", "m"], "NAME=VALUE"),
        (["--digits", "0"], "digits"),
        (["--timeout", "-1"], "timeout"),
    ],
)
def test_a_bad_option_is_named(derive, arguments, message):
    result = derive("check", "wrong.py", *arguments)
    assert (result.returncode, message in result.stderr) == (2, True)


def test_list_shows_the_claims(derive):
    assert "claims: square, slip" in derive("list", "wrong.py").stdout


@pytest.mark.skipif(os.name != "posix", reason="needs SIGINT")
def test_watch_checks_again_on_a_save_and_ends_on_ctrl_c(derive, tmp_path):
    with subprocess.Popen(
        [sys.executable, "-m", "derivations", "check", "wrong.py", "--watch"],
        cwd=tmp_path,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as watcher:

        def report():
            return "".join(takewhile(lambda line: "Watching" not in line, watcher.stdout))

        assert "1 proved, 1 refuted" in report()
        (tmp_path / "mended.tmp").write_text(WRONG.replace("(x - 1)", "(1 + x)"))
        (tmp_path / "mended.tmp").replace(tmp_path / "wrong.py")
        assert "2 proved" in report()
        watcher.send_signal(signal.SIGINT)
        assert "Traceback" not in watcher.stdout.read()
    assert watcher.returncode == 130


def test_pytest_reports_each_claim_as_a_test(derive, tmp_path):
    command = [sys.executable, "-m", "pytest", "-q", "--derive", "wrong.py"]
    result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert "FAILED wrong.py::slip" in result.stdout
    assert "1 failed, 1 passed" in result.stdout


def test_a_closed_pipe_costs_no_file_and_gives_no_traceback(derive, tmp_path):
    command = [sys.executable, "-m", "derivations", "build", "wrong.py"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen(command, cwd=tmp_path, text=True, **pipes) as building:
        building.stdout.close()
        assert "Error" not in building.stderr.read()
    assert (tmp_path / "build/wrong.tex").exists()


def test_a_faulty_setting_is_named_once(derive, tmp_path):
    (tmp_path / "pyproject.toml").write_text('[tool.derive]\nmacros = ["lost.tex"]')
    for name in ("a.md", "b.md"):
        (tmp_path / name).write_text("$1 + 1 = 2$")
    result = derive("check", "a.md", "b.md")
    assert (result.returncode, result.stderr.count("[tool.derive] names lost.tex")) == (2, 1)

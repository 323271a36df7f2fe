import json

import pytest
from click.testing import CliRunner

from derivations.command.app import app


def run(*arguments):
    return CliRunner().invoke(app, ["eval", *arguments])


def test_an_expression_may_start_with_a_minus_sign():
    result = run("-2/3", "--digits", "4")
    assert (result.exit_code, result.stdout) == (0, "-0.6667\n")


def test_json_gives_the_value_as_text():
    data = json.loads(run("sqrt(2)", "--digits", "20", "--format", "json").stdout)
    assert (data["value"], data["certified"]) == ("1.4142135623730950488", True)


@pytest.mark.parametrize(
    ("expr", "printed", "status"),
    [("9997/10", "1,000", 0), ("1002", "1,000", 1), ("-2/3", "-0.66", 3)],
)
def test_the_status_follows_the_verdict_on_a_printed_figure(expr, printed, status):
    result = run(expr, "--printed", printed, "--format", "json")
    assert (result.exit_code, json.loads(result.stdout)["printed"]) == (status, printed)

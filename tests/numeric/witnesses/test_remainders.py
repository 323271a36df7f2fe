import pytest

from derivations.judging.judge import judge
from numeric.witnesses.remainders import leaves_its_order
from symbolic.methods.other_sorts.orders_of_growth import Orders, Outcome
from symbolic.notation.text.parser import parse_text
from symbolic.statements.assumptions import Assumptions
from symbolic.tree.nodes import Symbol


@pytest.mark.parametrize(
    ("point", "true", "false"),
    [
        ("0", "sin(x) = x + O(x^3)", "sin(x) = x + O(x^4)"),
        ("0", "x*sin(1/x) = O(x)", "x*sin(1/x) = o(x)"),
        ("0", "Abs(x) = Theta(x)", "Abs(x) = x + o(x)"),
        ("oo", "log(log(x)) = o(log(x))", "log(log(x)) = O(1)"),
        ("oo", "x + sin(x) = Omega(x)", "x*sin(x) = Omega(x)"),
        ("oo", "-x^2 <= O(x)", "x^2 <= O(x)"),
        ("oo", "2^x = exp(O(x))", "x^x = exp(O(x))"),
    ],
)
def test_only_a_false_order_is_seen_to_fail(point, true, false):
    def fails(text):
        return leaves_its_order(
            parse_text(text), Symbol("x"), parse_text(point), [], is_whole=False
        )

    assert fails(false) and not fails(true)


def test_a_faulty_expansion_refutes_nothing(monkeypatch):
    monkeypatch.setattr(Orders, "outcome", lambda self, refuting=False: Outcome(False, "a fault"))
    given = Assumptions().given(parse_text("tends(x, 0)"))
    assert judge(parse_text("sin(x) = O(x)"), given).verdict == "undecided"
    assert judge(parse_text("sin(x) = o(x)"), given).verdict == "refuted"

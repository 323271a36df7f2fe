import pytest

from derivations import Derivation, InvalidInput, check


def having(definitions):
    d = Derivation("Test")
    d.parameter("n", 10, "n >= 1", integer=True)
    for name, value in definitions.items():
        d.define(name, value)
    return d


@pytest.mark.parametrize(
    ("definitions", "true", "false"),
    [
        (
            {"r_i": "y_i - 1"},
            "Sum(r_j, (j, 1, n)) = Sum(y_i, (i, 1, n)) - n",
            "Sum(r_j, (j, 1, n)) = Sum(y_i, (i, 1, n))",
        ),
        ({"r_i": "y_i - 1"}, "r_2 = y_2 - 1", "r_2 = r_3"),
        ({"f(i)": "y_i^2"}, "f(2) = y_2^2", "f(2) = f(3)"),
        ({"a_i_j": "i - j"}, "a_3_1 = 2", "a_1_3 = 2"),
        ({"w_i": "i^2"}, "w_k >= 0", "w_max >= 0"),
        (
            {"g(y)": "Sum(x_i y, (i, 1, n))"},
            "g(z_i) = z_i Sum(x_j, (j, 1, n))",
            "g(z_i) = Sum(x_j z_j, (j, 1, n))",
        ),
        ({"G(x)": "a x^2"}, "G'(a) = 2 a^2", "G'(a) = 3 a^2"),
        ({"G(x)": "x^3", "b": "2"}, r"G''(b) = 3 \cdot 4", "G''(b) = 0"),
    ],
)
def test_a_definition_means_what_it_would_on_paper(definitions, true, false):
    d = having(definitions)
    d.claim("true").step(true)
    d.claim("false").step(false)
    assert [finding.verdict for finding in check(d).findings] == ["proved", "refuted"]


def test_a_parameter_is_not_a_term_of_a_defined_sequence():
    d = having({"w_i": "i^2"})
    d.parameter("w_k", 7)
    d.claim("own").worked("w_k = 7")
    assert check(d)["own"].verdict == "proved"


def test_a_term_follows_the_value_of_its_index():
    d = having({"u_n": "y_n"})
    d.claim("same").worked("u_n = y_n")
    assert check(d)["same"].verdict == "proved"


@pytest.mark.parametrize(
    ("definitions", "step", "message"),
    [
        ({"a": "b + 1", "b": "2"}, "a = 3", "already a variable in the definition of a"),
        ({"s": "Sum(r_i, (i, 1, n))", "r_i": "i"}, "s > 0", "already a variable"),
        ({"rho": "x/2", "L": "rho^2"}, "Derivative(L, rho) = 0", "cannot vary"),
        ({"E(N)": "n"}, "E(N + 1) = E(N) + 1", "does not give"),
        ({"r_a": "y_a"}, "Sum(r_j, (j, 1, n)) = 0", r"define r\[a\]"),
        ({"G(x)": "a x^2"}, r"G'(a) = 2 \cdot a^2", "ambiguous"),
    ],
)
def test_a_defined_name_is_never_taken_for_an_arbitrary_one(definitions, step, message):
    with pytest.raises(InvalidInput, match=message):
        having(definitions).claim("step").step(step)


def test_a_name_cannot_be_defined_after_something_is_assumed_of_it():
    d = having({})
    d.assume("b > 0")
    with pytest.raises(InvalidInput, match="in the assumption b > 0"):
        d.define("b", "x - 1")

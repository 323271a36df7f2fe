from fractions import Fraction

import mpmath
import numpy as np
import pytest

from numeric.certified.failures import Undefined, Unsupported
from numeric.certified.precision import flint_precision
from numeric.instances import sampler as scales
from numeric.instances.complex_balls import PRINCIPAL, apply, joined, to_acb
from numeric.instances.evaluator import truth_of, value_of
from numeric.instances.instance import Formula, Instance, Slot
from numeric.instances.sampler import Sampler
from symbolic.algebra import grids
from symbolic.functions.names import RECORDS
from symbolic.notation.text.parser import parse_text
from symbolic.statements.assumptions import Assumptions
from symbolic.statements.declarations import declared_sorts
from symbolic.statements.sorts import Form, Sort, Unknown, Values
from symbolic.tree.sort_nodes import IMAGINARY_UNIT
from symbolic.tree.traversal import substitute

DECLARED = "matrix(A, B, n, n) and matrix(C, m, n) and vector(x, y, n) and vector(u, v, 3)"
DECLARED += " and complex(z) and event(F, G) and vector(g(t), 3) and vector(V, n)"


def read(text):
    return substitute(parse_text(text, "fgp"), {"I": IMAGINARY_UNIT})


def sampled(trial=0, scale=scales.MIXED, properties=(), **options):
    sorts = declared_sorts(Assumptions().given(read(DECLARED)).facts)
    sorts |= {Unknown(name): Sort(Values.WHOLE) for name in "mn"}
    sorts |= {Unknown(name): Sort(is_random=True) for name in "XY"}
    sorts[Unknown("V")] = Sort(shape=sorts[Unknown("V")].shape, is_random=True)
    sampler = Sampler(trial, scale, properties={Unknown("A"): frozenset(properties)}, outcomes=4)
    return Instance(sorts, sampler=sampler, joints={"p": sampler.joint("p", "ab")}, **options)


def array(value):
    return np.array([[complex(to_acb(entry)) for entry in row] for row in grids.rows_of(value)])


def test_matrices_have_the_values_that_numpy_gives():
    for trial in range(4):
        instance = sampled(trial)
        a, b, c, x = (array(value_of(read(name), instance)) for name in "ABCx")
        found = value_of(read("C*(A^-1 + det(B)*B.T^2)*x/norm(x) + trace(A)*C*x"), instance)
        inner = np.linalg.inv(a) + np.linalg.det(b) * b.T @ b.T
        assert np.allclose(array(found), c @ inner @ x / np.linalg.norm(x) + np.trace(a) * c @ x)


@pytest.mark.parametrize("is_formal", [False, True])
@pytest.mark.parametrize(
    ("left", "right", "near_miss"),
    [
        ("gradient(x.T*A*x, x)", "(A + A.T)*x", "2*A*x"),
        ("gradient(log(det(A)), A)", "transpose(A^-1)", "A^-1"),
        ("hessian(norm(C*x)^2, x)", "2*C.T*C", "C.T*C"),
        ("gradient(f(A*x), x)", "A.T*Subs(gradient(f(y), y), y, A*x)", "A*gradient(f(x), x)"),
        ("curl(cross(v, u), u)", "2*v", "-2*v"),
        ("divergence(g(u), u)", "trace(jacobian(g(u), u))", "0"),
        ("A*x.T*y", "Sum(x[i]*y[i], (i, 1, n))*A", "A"),
        ("Derivative(sin(z), (z, n + 2))", "-Derivative(sin(z), (z, n))", "sin(z)"),
        ("Pr(F | G)", "Pr(G | F)*Pr(F)/Pr(G)", "Pr(G | F)"),
        ("E(E(X | Y))", "E(X)", "E(Y)"),
        ("Var(A*V)", "A*Var(V)*A.T", "A.T*Var(V)*A"),
        ("entropy(X, Y)", "entropy(X) + entropy(Y | X)", "entropy(X) + entropy(Y)"),
        ("p(a)", "Integral(p(a | b)*p(b), (b, -oo, oo))", "Integral(p(a | b), (b, -oo, oo))"),
    ],
)
def test_equal_sides_agree_and_a_near_miss_does_not(left, right, near_miss, is_formal):
    if is_formal and "Derivative" in left:
        left, right = left.replace("n + 2", "3"), right.replace("(z, n)", "z")
    instance = sampled(1, is_formal=is_formal)
    with flint_precision(384):
        a, b, c = (array(value_of(read(side), instance)) for side in (left, right, near_miss))
    assert np.allclose(a, b, atol=1e-12)
    assert not np.allclose(a, c, atol=1e-7)
    assert instance.is_rigorous or is_formal


@pytest.mark.parametrize(
    "quality", ["symmetric", "positive_definite", "positive_semidefinite", "orthogonal", "diagonal"]
)
def test_a_sampled_matrix_has_its_property_and_another_has_not(quality):
    for trial, scale in enumerate([scales.MIXED, scales.SIGNED, scales.EDGE, scales.SIMPLE]):
        assert truth_of(read(f"{quality}(A)"), sampled(trial, scale, [quality]))
    assert not all(truth_of(read(f"{quality}(B)"), sampled(k, scales.SIGNED)) for k in range(4))


def test_an_instance_of_given_values_makes_nothing_up():
    x, f, big_x = Unknown("x", Form.SEQUENCE), Unknown("f", Form.FUNCTION), Unknown("X")
    instance = Instance(
        {big_x: Sort(is_random=True)},
        {Slot(x, (Fraction(0),)): Fraction(1), Slot(Unknown("a")): read("pi")},
        {x: Formula(("k",), read("k*x[k - 1]"), read("k > 0")), f: Formula(("t",), read("t^2"))},
        {None: (Fraction(1, 4), Fraction(3, 4))},
    )
    instance.values |= {Slot(big_x, (), k): Fraction(k) for k in range(2)}
    assert value_of(read("x[4] + E(f(X + 1))"), instance) == 24 + Fraction(13, 4)
    assert value_of(read("Integral(f(t), (t, 0, a))/a^3"), instance).overlaps(
        to_acb(Fraction(1, 3)).real
    )
    assert truth_of(read("X ~ Bernoulli(3/4) and X >= 0"), instance)
    assert truth_of(read("X > 0"), instance) is False
    with pytest.raises(Unsupported, match="b has no value"):
        value_of(read("b"), instance)


def test_roots_are_principal_only_in_a_complex_formula():
    assert truth_of(read("sqrt(-4) = 2*I"), Instance())
    assert truth_of(read("1 + I < 2 + I"), Instance()) is None
    with pytest.raises(Undefined):
        value_of(read("sqrt(-4)"), Instance())


def test_a_continuation_in_its_record_gives_a_function_complex_values():
    for text, expected in [
        ("expit(1 + I)", 1 / (1 + mpmath.exp(-1 - 1j))),
        ("asech(2) + 0*I", mpmath.asech(2)),
    ]:
        assert complex(to_acb(value_of(read(text), Instance()))) == pytest.approx(complex(expected))
    with pytest.raises(Undefined):
        value_of(read("asech(2)"), Instance())


@pytest.mark.parametrize(("name", "count"), sorted(PRINCIPAL))
def test_branch_cuts_are_as_in_mpmath(name, count):
    record = RECORDS[name, count]
    theirs = {"trigamma": lambda z: mpmath.psi(1, z)}.get(name)
    theirs = theirs or record.routine(record.mpmath, mpmath)
    for z in (-2.5, -0.25, 0.25, 2.5, 2.5j, -2.5j, 0.25j, -0.25j, -1.5 + 0.5j, -1.5 - 0.5j):
        usual = {
            "u": z,
            "n": 0.25 if "elliptic" in name else 2,
            "k": 2,
            "s": 2 if "log" in name else 0.375,
        }
        given = [usual.get(p, 0.375 + k / 4) for k, p in enumerate(record.parameters)]
        exact = [joined(Fraction(x.real), Fraction(x.imag)) for x in given]
        if count < 5 or abs(z) < 1:  # Beyond the unit disc, these are slow and may have no ball.
            assert complex(to_acb(apply(name, *exact))) == pytest.approx(complex(theirs(*given))), z

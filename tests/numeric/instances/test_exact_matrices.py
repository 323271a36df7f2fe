from fractions import Fraction
from random import Random

import pytest
import sympy

from numeric.certified.failures import Undefined
from numeric.instances.exact_matrices import ExactLinear
from numeric.instances.scalars import REAL_VALUES
from symbolic.algebra import grids

LINEAR = ExactLinear(REAL_VALUES)


def drawn(random, rows, columns):
    return grids.grid(
        rows, columns, lambda *_: Fraction(random.randint(-9, 9), random.randint(1, 6))
    )


def in_sympy(value):
    return sympy.Matrix(grids.rows_of(value))


@pytest.mark.parametrize("size", range(1, 6))
def test_products_determinants_and_inverses_agree_with_sympy(size):
    random = Random(size)
    square, row, column = (drawn(random, *x) for x in [(size, size), (1, size), (size, 1)])
    for left, right in [(square, square), (row, square), (row, column), (column, row)]:
        assert in_sympy(LINEAR.multiply(left, right)) == in_sympy(left) * in_sympy(right)
    assert LINEAR.det(square) == in_sympy(square).det()
    assert in_sympy(LINEAR.inverse(square)) == in_sympy(square).inv()


def test_a_singular_matrix_has_no_inverse():
    column = drawn(Random(0), 3, 1)
    with pytest.raises(Undefined):
        LINEAR.inverse(LINEAR.multiply(column, grids.transposed(column)))

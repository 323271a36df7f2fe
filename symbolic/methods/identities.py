"""Identities by normal form, and comparisons whose sign can be read off it."""

from collections.abc import Iterator

from symbolic.algebra.ranges import range_of
from symbolic.methods.difference import Difference, on_comparisons
from symbolic.statements.goal import Oracle, Reduction


@on_comparisons
def normal_form(difference: Difference, oracle: Oracle) -> Iterator[Reduction]:
    algebra = difference.algebra
    if difference.value.is_zero():
        if 0 in difference.wanted:
            yield Reduction("normal form")
    elif (
        algebra.signs(difference.value) <= difference.wanted
        or range_of(difference.larger - difference.smaller, algebra.box()).signs()
        <= difference.wanted
    ):
        yield Reduction("signs of terms and factors")

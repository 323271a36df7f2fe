"""Signs that a link may not mean what it seems to, by its layout, its words or its letters."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise, product
from typing import NamedTuple

from derivations.writeups.judging.costs import Explanation, explained
from derivations.writeups.judging.link_case import Case, Mend
from derivations.writeups.shapes import (
    calls,
    has,
    has_permutations,
    is_antiderivative,
    nodes_of,
    own_unknown,
    unknowns,
)
from symbolic.statements.sorts import Unknown
from symbolic.tree import nodes as tree
from symbolic.tree.building import terms_of
from symbolic.tree.latex_nodes import Operation, Over
from symbolic.tree.nodes import Expr, as_fraction
from symbolic.tree.sort_nodes import Matrix, MatrixCall, Transpose
from symbolic.tree.traversal import children

_ANGLE = re.compile(r"\\(?:sin|cos|tan)")
_DEGREES = re.compile(rf"{_ANGLE.pattern}\W{{0,7}}\d\d+(?![\d.]*\^|\s*\\pi)")
_NAMED_LIMIT = re.compile(r"\\int_\{\s*([a-z])\s*=")
_MIXED = re.compile(r"(?<![_^])\d\s*\\[dt]?frac ?\{?(\d+?)\}? ?\{?(\d+)(?!\d*!)")
_OTHER_NUMERALS = re.compile(
    r"""\d\.\d*\(\d+\) | \d\^\{\(\d+\)\} | \d\\(?:mathrm|text)\{[eE](?:[-+]\}\{?|\}[-+])\d""", re.X
)
"""A period in brackets, a falling power, and a power of ten."""
_OF_EXTENT = frozenset(["term", "part", "factor", "operator"])
_OF_DIRECTION, _ANY = frozenset(["direction"]), frozenset[str]()


class Hazard(NamedTuple):
    text: str
    term: str
    looks_like: frozenset[str] = _ANY
    """The only kinds of slip that it could be taken for, if there are only some."""

    def beside(self, mend: Mend | None) -> Explanation:
        """A long link that some other edit makes true was read as it was meant."""
        terms = set(mend.explanation.terms if mend else ())
        is_borne_out = bool(terms & {"long", "leaves a long step", "suits its neighbours"})
        is_remote = self.looks_like and is_borne_out and not terms & self.looks_like
        return explained(self.text, "loosely" if is_remote else self.term)


def hazards_of(case: Case) -> Iterator[Hazard]:
    link, wording, written = case.link, case.wording, case.written
    if link.left.side.is_doubtful or link.right.side.is_doubtful or link.is_cut_off:
        has_cases = len(link.passage.chains) > 1 and link.passage.chains[1].lead == ","
        may_be_cases = has_cases and link.right.side.is_doubtful
        yield Hazard(
            "it is unclear where a side ends",
            "by its form",
            _ANY if may_be_cases else _OF_EXTENT,
        )
    ranges = [
        {x.domain for x in nodes_of(side, Over) if not is_antiderivative(x)}
        for side in children(case.usual.link)
    ]
    if ranges[0] != ranges[1]:
        yield Hazard(
            "the range of a sum is not known", "by its form", _OF_EXTENT | {"count", "letter"}
        )
    if any(token.text == "\\dots" for x in (link.left, link.right) for token in x.side.tokens):
        yield Hazard("the dots may go on in another way", "loosely")
    if has(written, tree.Div) and _may_have_lengths(case):
        yield Hazard("two capitals may name a length", "a length")
    if any(_may_not_commute(member.expr) for member in link.members if member.expr is not None):
        yield Hazard("the letters may not commute", "a custom")
    pairs = {pair for x in nodes_of(written, tree.Mul) for pair in pairwise(x.factors)}
    if "operator" in wording.near + wording.after and _has_both_orders(written, pairs):
        yield Hazard("the letters may not commute", "a custom")
    if has_permutations(written):
        yield Hazard("the two rows may list a permutation", "said so")
    is_applied = any(isinstance(a, Matrix) and isinstance(b, tree.Symbol) for a, b in pairs)
    if (is_applied or has(written, Transpose)) and any(map(_has_blocks, nodes_of(written, Matrix))):
        yield Hazard("the blocks may have other shapes", "a custom")
    if "defin" in wording.near.lower() and re.search(
        r"\w ?(?:\*|\\ast|\\times|\\cdot) ?[a-z] ?:?=", wording.with_formulas
    ):
        yield Hazard("the sign may have been given a meaning", "said so")
    if wording.is_denied or "?" in link.marks[link.position].note:
        is_inner = 0 < link.position < len(link.marks) - 1  # What is absurd shows at an end.
        is_working = wording.is_refuting and is_inner and "?" not in link.passage.text
        yield Hazard("it may be shown as false", "said so", _OF_DIRECTION if is_working else _ANY)
    source = f"{link.left.source} {link.right.source}"
    is_degrees = _DEGREES.search(wording.with_formulas) or (
        (as_fraction(written.right) or 0) >= 5
        and has(written.left, tree.Symbol)
        and not any(map(case.habits.is_vector, unknowns(written)))
        and _ANGLE.search(wording.with_formulas)
    )
    if is_degrees and case.is_first and not has(written, tree.Constant, tree.Binder, tree.Call):
        yield Hazard("the angles may be in degrees", "a custom")
    named = ((_NAMED_LIMIT.findall(x.source), x.expr) for x in (link.left, link.right))
    if any(
        side is not None and not {x.variable.name for x in nodes_of(side, tree.Binder)} >= {*limits}
        for limits, side in named
    ):
        yield Hazard("the limits are those of another letter", "by its form")
    if not unknowns(written) and any(int(a) >= int(b) for a, b in _MIXED.findall(source)):
        yield Hazard("it may be a mixed number", "a custom")
    if not unknowns(written) and _OTHER_NUMERALS.search(link.passage.text):
        yield Hazard("a number may be written in another way", "said so")
    if not unknowns(written) and wording.is_a_test:
        yield Hazard("it may be shown to fail", "a custom")
    if wording.moduli and not unknowns(written) and has(written, tree.Div, tree.Pow):
        yield Hazard("it may be about inverses modulo a number", "a custom")
    if calls(written, "arg") or (calls(written, "log") and Unknown("i") in unknowns(written)):
        yield Hazard("it may be on another branch", "a custom")
    steps = (x for x in nodes_of(written, tree.Call) if x.function in ("sign", "Heaviside"))
    if any(x.arguments == (tree.ZERO,) for x in steps):
        yield Hazard("authors differ on the value at a jump", "said so")
    if _has_inverse_slopes(case):
        yield Hazard("one derivative may be the reciprocal of another", "said so")
    raised = (x for power in nodes_of(written, tree.Pow) for x in nodes_of(power.base, Operation))
    if any(x.name == "d" for x in raised):
        yield Hazard("a power of a differential may count, or not", "a custom")
    below = (
        x for ratio in nodes_of(written, tree.Div) for x in nodes_of(ratio.denominator, tree.Call)
    )
    if any(x.function == "factorial" and (as_fraction(x.arguments[0]) or 0) < 0 for x in below):
        yield Hazard("one over the factorial of a negative number may be taken for 0", "said so")
    if case.is_first and _may_count_steps(written):
        yield Hazard("the raised letters may count the steps of an iteration", "a custom")
    norms = (x.operand for x in nodes_of(written, MatrixCall) if x.function == "norm")
    if has(written, MatrixCall) and any(f"{b}_star" == str(a) for a, b in pairs):
        yield Hazard("the star may be a conjugate transpose", "a custom")
    if any(as_fraction(x) is not None for x in norms):
        yield Hazard("the norm of a number may be any norm", "a custom")
    last = next((said.relation for said in case.lately), None)
    is_again = case.is_first and last is not None and last.left == written.left
    is_again &= bool(own_unknown(written.left) and unknowns(written.right))
    if is_again and wording.is_rewriting > wording.is_simplifying:
        yield Hazard("the name may be kept for a multiple", "a custom")
    if wording.is_listing_values:
        yield Hazard("it is one of several values", "by its form")
    if wording.is_inexact and (unknowns(written) or has(written, tree.Binder)):
        yield Hazard("it is said not to be exact", "said to be inexact")
    # With a modulus at hand, the figures themselves are tried against it.
    is_tried = wording.moduli and "modulo" in wording.sentence and not unknowns(written)
    is_other = wording.is_other_arithmetic and not is_tried
    if is_other and not has(written, tree.Integral, tree.Call, tree.Constant):
        yield Hazard("it may be in another arithmetic", "said so")
    least = 2 if isinstance(written.left, tree.Number) else 3
    is_worked_out = len(terms_of(written.right)) >= least and not unknowns(written)
    is_whole = not (is_worked_out or has(written, tree.Binder, tree.Constant))
    is_whole &= not all(re.fullmatch(r"\w+_\{?\d+\}?", x.source) for x in (link.left, link.right))
    if is_whole and "remainder" in wording.sentence.lower():
        yield Hazard("it may be about remainders", "said so")


def _may_have_lengths(case: Case) -> bool:
    """Two capitals that only ever stand together come to the same as a length or a product."""

    def is_point(factor: Expr) -> bool:
        name = str(factor)
        return name.isupper() and len(name) == 1 and not case.habits.is_matrix(Unknown(name))

    products = nodes_of(case.written, tree.Mul)
    pairs = Counter(x for y in products for x in pairwise(y.factors) if all(map(is_point, x)))
    letters: Counter[Expr] = Counter(nodes_of(case.written, tree.Symbol))
    is_apart = any(letters[x] > count for pair, count in pairs.items() for x in pair)
    is_apart &= all(map(is_point, letters))
    return is_apart or len(pairs) > 1


def _has_inverse_slopes(case: Case) -> bool:
    """As dp/dq and dq/dp are, in the link or in what may be put into it."""
    if not has(case.written, tree.Derivative):
        return False
    given = (r.equation for r in case.rewrites_for(unknowns(case.written)))
    slopes = (x for y in (case.written, *given) for x in nodes_of(y, tree.Derivative))
    pairs = {(x.body, x.variable) for x in slopes if x.body != x.variable}
    return any(pair[::-1] in pairs for pair in pairs)


def _may_count_steps(link: tree.Relation) -> bool:
    """As in u^(n+1) = a u^n + b, where the letter never stands without its count."""
    match link.left:
        case tree.Pow(tree.Symbol() as letter, tree.Add((tree.Symbol(), tree.Number()))):
            raised = sum(x.base == letter for x in nodes_of(link.right, tree.Pow))
            return 0 < raised == [*nodes_of(link.right, tree.Symbol)].count(letter)
    return False


def _may_not_commute(side: Expr) -> bool:
    """Nobody writes r s r of numbers, unless among other things."""

    def letters(node: Expr) -> list[Expr]:
        if isinstance(node, tree.Mul):
            return [letter for factor in node.factors for letter in letters(factor)]
        return letters(node.base) if isinstance(node, tree.Pow) else [node]

    word = letters(side)
    is_word = all(isinstance(x, tree.Symbol) and x.name.islower() for x in word)
    return is_word and any(a != b and a in word[k + 1 :] for k, (a, b) in enumerate(pairwise(word)))


def _has_both_orders(link: Expr, pairs: set[tuple[Expr, Expr]]) -> bool:
    """Whether, multiplied out, some letters stand both before and after others."""
    squares = {(x.base, x.base) for x in nodes_of(link, tree.Pow)}
    orders = {
        (unknowns(first), unknowns(second))
        for a, b in pairs | squares
        for first, second in product(terms_of(a), terms_of(b))
    }
    return any(a and b and a != b and (b, a) in orders for a, b in orders)


def _has_blocks(matrix: Matrix) -> bool:
    names = (own_unknown(entry) for entry in children(matrix))
    return any(name and (name.name[0].isupper() or "digit" in name.name) for name in names)

"""Liberties that authors take on purpose. Each is told by whether it makes the link hold."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import replace
from fractions import Fraction
from itertools import islice, permutations, product
from typing import Any

from derivations.writeups.judging.costs import Explanation, explained
from derivations.writeups.judging.link_case import Case, Mend, Version
from derivations.writeups.judging.trials import Sample, number_pairs
from derivations.writeups.model.habits import QUALITIES, Habits
from derivations.writeups.shapes import (
    calls,
    has,
    is_analytic,
    is_computed,
    is_name,
    nodes_of,
    own_unknown,
    stem,
    swapped,
    unknowns,
)
from numeric.certified import balls
from symbolic.statements.sorts import Unknown
from symbolic.tree import nodes as tree
from symbolic.tree.building import PI, terms_of
from symbolic.tree.latex_nodes import Over
from symbolic.tree.nodes import ONE, ZERO, Expr, Relation, Symbol, as_expr
from symbolic.tree.sort_nodes import Del, Matrix, MatrixCall, Transpose
from symbolic.tree.traversal import children, substitute, transform, walk

_SMALL = re.compile(r"(?:var)?epsilon.*|[Dd]elta.*|h|d")
_CONSTANT = re.compile(r"[CK](?:_\d|_prime)?|c_\d")
_ARBITRARY = re.compile(r"\\int|ntegra|onstant|\+ ?[CKc](?:_\d)?(?! ?[\w(^\\]|\))")
_DECORATED = re.compile(
    "_(?:hat|bar|tilde|star|bf|vec|dagger|prime|plus|minus|dot|ddot|check|under|perp)"
)
_MEANS = ("mu", "nu", "m", "p", "theta", "lambda")
_MOST = 6


def liberties(
    case: Case, version: Version, sample: Sample, mend: Mend | None
) -> Iterator[Explanation]:
    ends_in_zero = case.link.members[-1].expr == ZERO and case.link.marks[-1].text == "="
    if ends_in_zero and not case.is_first and unknowns(version.link):
        ratios = [
            _ratio(x) for x in case.bench.samples(version.link, sample.setting, ("large",) * 2)
        ]
        if mend is None or _are_close(ratios[0], ratios[-1]):
            yield explained("a factor is shed on the way to 0", "a custom")
    has_decimals = any(
        number.text
        for x in (version.link, *version.premises)
        for number in nodes_of(x, tree.Number)
    )
    if has_decimals and _are_close(sample.left, sample.right, 0.03):
        yield explained("it holds up to rounding", "a custom")
    if "\\circ" in case.link.right.source and _are_turns_apart(sample):
        yield explained("the angles differ by whole turns", "said so")
    if version.frame is None and any(mark.text == "\\propto" for mark in case.link.marks):
        yield explained("it holds up to a factor", "a custom")
    left, right = (unknowns(side) for side in children(version.link))
    defined = {own_unknown(rewrite.head) for rewrite in version.rewrites if rewrite.defines}
    own = [unknowns(side) - defined for side in children(case.written)]
    stems, apart = Counter(map(stem, left.union(right, *own))), (left ^ right) | (own[0] ^ own[1])
    decorated = (u for u in apart if _DECORATED.search(u.name) and stems[stem(u)] > 1)
    if version.compares_sides and any(decorated):
        yield explained("the decorated letter is made from the plain one", "a decorated letter")
    if any(is_computed(x) and not x.body.brackets for x in nodes_of(case.written, Del)):
        yield explained("it is unclear how far the gradient reaches", "by its form")
    if any(x.partial for x in nodes_of(case.written, tree.Derivative)):
        plain = replace(version, habits=Habits(case.habits.notation))
        fewer = (plain.rewrites[:k] for k in range(1, len(plain.rewrites) + 1))
        if any(case.holding(replace(plain, rewrites=some)) for some in fewer):
            yield explained("it holds with the other letters kept fixed", "a custom")
    for quality in ("idempotent", "orthogonal"):
        is_said = any(case.habits.is_a(quality, u) for u in unknowns(version.link))
        is_said |= bool(QUALITIES[quality].search(case.wording.sentence))
        if (
            is_said
            and not version.rewrites
            and (mend is None or {"power", "order", "factor"} & {*mend.explanation.terms})
        ):
            yield explained(f"it may hold for what is {quality}", "a custom")
    added = {str(term) for side in children(case.written) for term in terms_of(side)[1:]}
    is_added = "c" in added and "ntegra" in case.wording.near
    is_named = any(_CONSTANT.fullmatch(u.name) for u in unknowns(case.written))
    has_constant = is_added or (is_named and _ARBITRARY.search(case.wording.with_formulas))
    if has_constant and version.said and (version.premises or version.compares_sides):
        yield explained("a constant takes in the rest", "a custom")
    is_undone = [calls(x, "log", "sqrt", "Abs") for x in (case.written, *version.equations)]
    logs = (x for y in version.equations for x in nodes_of(y, tree.Call) if x.function == "log")
    is_open = mend is None or is_name(case.written.left) or any(len(x.arguments) < 2 for x in logs)
    is_open &= bool(version.said) and len(unknowns(case.written)) == 1
    if is_open and not is_undone[0] and any(is_undone):
        yield explained("a root may be extraneous, or a logarithm in another base", "a custom")
    if version.premises:
        is_rounded = (
            isinstance(sample.left, Fraction)
            and sample.left.denominator > 1
            and balls.whole(sample.right) is not None
        )
        if (
            is_rounded
            and isinstance(case.written.left, Symbol)
            and abs(sample.left - sample.right) < 1
        ):
            yield explained("it may be rounded to a whole number", "a custom")
        return
    is_loose = sum(bool(_CONSTANT.fullmatch(x.name)) for x in nodes_of(version.link, Symbol)) == 2
    is_loose &= not has(version.link, tree.Integral)  # A definite one has no constant.
    if is_loose and any(_CONSTANT.fullmatch(u.name) for u in left & right):
        moved = {
            u.name: Symbol(u.name) + 1 for u in left | right if not _CONSTANT.fullmatch(u.name)
        }
        for gap in (version.link.left - version.link.right, version.link.left / version.link.right):
            if moved and case.bench.holds(
                Relation("==", gap, substitute(gap, moved)), sample.setting
            ):
                yield explained("a constant takes in the rest", "a custom")
    for explanation, changes in _changes(case, version, mend):
        links = [swapped(version.rewritten, parts) for parts in changes]
        granted = (
            replace(version, written=x, rewrites=()) for x in links if isinstance(x, Relation)
        )
        # Of a letter's two values, the second may well make both sides nothing.
        holds = (_holds(case, v, sample, may_vanish=k > 0) for k, v in enumerate(granted))
        if version.rewritten not in links and all(holds):
            yield explanation
    small = {
        u.name: as_expr(Fraction(1, 10**9))
        for u in unknowns(version.link)
        if _SMALL.fullmatch(u.name)
    }
    if small and mend is None and isinstance(near := substitute(version.link, small), Relation):
        at = case.bench.sample(near, sample.setting, sample.instance)
        if _are_close(at.left, at.right):
            yield explained("small terms are left out", "a custom")


def _holds(case: Case, version: Version, sample: Sample, *, may_vanish: bool = False) -> bool:
    """And not just because both sides have become nothing, or a bound an equation."""
    link = version.link
    setting = replace(sample.setting, is_formal=is_analytic(link.left) and is_analytic(link.right))
    is_nothing = ZERO not in children(case.written) and case.bench.holds(
        Relation("==", link.left, ZERO), setting
    )
    is_nothing |= link.operator != "==" and case.bench.holds(replace(link, operator="=="), setting)
    tried = dict.fromkeys([setting, sample.setting] if calls(link, "Abs") else [setting])
    return (may_vanish or not is_nothing) and any(case.bench.holds(link, x) for x in tried)


def _changes(
    case: Case, version: Version, mend: Mend | None
) -> Iterator[tuple[Explanation, list[Mapping[Any, Expr]]]]:
    """Each liberty, with the replacements under all of which the link must hold."""
    link, habits = version.rewritten, case.habits
    named = nodes_of(link, Symbol, tree.Indexed)
    letters = [x for x in dict.fromkeys(named) if own_unknown(x) in unknowns(link)][: 2 * _MOST]
    if signs := [x for x in letters if habits.is_a("two-valued", own_unknown(x) or Unknown(""))]:
        for other in (ZERO, -ONE):
            yield (
                explained("it holds for both values", "said so"),
                [dict.fromkeys(signs, x) for x in (ONE, other)],
            )
    plain_parts = (x for x in walk(link) if not isinstance(x, Relation | tree.Add | tree.Mul))
    may_be_switches = all(isinstance(x, Symbol) and x.name.isupper() for x in plain_parts)
    is_two_valued = case.wording.has_two_values or may_be_switches
    for letter, other in product(letters * is_two_valued, (ZERO, -ONE)):
        both = [{letter: x} for x in (ONE, other)]
        yield explained(f"it holds if {letter} is 1 or {other}", "a custom"), [*both]
    source = case.link.left.source + case.link.right.source
    if "pmatrix" in source or "array" in source:
        pairs = (x for x in nodes_of(link, Matrix) if [*map(len, x.rows)] == [1, 1])
        binomials = {x: tree.Call("binomial", tuple(children(x))) for x in pairs}
        yield explained("it holds for binomial coefficients", "said so"), [binomials]
    branches = {x: y for x in nodes_of(link, tree.Call) if (y := _by_another_convention(x))}
    yield explained("it holds by the function's other convention", "said so"), [branches]
    if "*" in source or "\\ast" in source:
        by_entry = {x: y for x in nodes_of(link, tree.Mul) if (y := _entry_by_entry(x.factors))}
        yield explained("it holds entry by entry", "said so"), [by_entry]
    constants = [x for x in letters if _CONSTANT.fullmatch(str(x))]
    for unit in (x for norm in nodes_of(link, MatrixCall) for x in nodes_of(norm, tree.Indexed)):
        yield explained(f"it holds if {unit} has length 1", "a custom"), [{unit: ONE}]
    is_arbitrary = _ARBITRARY.search(case.wording.with_formulas)
    if 0 < len(constants) < len(letters) and not case.is_first and is_arbitrary:
        yield (
            explained("a constant takes in the rest", "a custom"),
            [dict.fromkeys(constants, ZERO)],
        )
    uses = [x for x in dict.fromkeys(nodes_of(link, tree.Apply)) if len(x.arguments) == 1]
    for name, sign in product(dict.fromkeys(x.function for x in uses), (ONE, -ONE)):
        mirrored = {
            x: x + sign * replace(x, arguments=(-x.arguments[0],))
            for x in uses
            if x.function == name
        }
        yield explained(f"it holds if {name} is even or odd", "an even or odd function"), [mirrored]
    barred = (
        y for x in nodes_of(link, tree.Call) if x.function in ("Abs", "sqrt") for y in walk(x)
    )
    for letter in dict.fromkeys(x for x in barred if x in letters):
        yield explained(f"it holds if {letter} < 0", "a custom"), [{letter: -letter}]
    means = [x for x in dict.fromkeys(nodes_of(link, tree.Statistic)) if x.kind != "Pr"]
    firsts = {
        x: transform(x, _as_first_term) for x in means if len({*nodes_of(x, tree.Indexed)}) == 1
    }
    yield explained("it holds if the terms have one law", "a custom"), [firsts]
    plain = [x for x in means if x.kind == "E" and own_unknown(x.arguments[0])]
    names = [x for x in letters if stem(own_unknown(x) or Unknown("")) in _MEANS][:3]
    for chosen in permutations(names, min(len(names), len(plain), 2)):
        yield (
            explained("it holds if a letter is the mean", "a custom"),
            [dict(zip(chosen, plain, strict=False))],
        )
    for total in islice(nodes_of(link, tree.Sum), link.operator == "=="):
        for term, name in product(
            {*nodes_of(total.body, tree.Indexed)},
            [x for x in letters[:_MOST] if isinstance(x, Symbol)],
        ):
            mean = replace(total, body=term) / (total.upper - total.lower + 1)
            yield explained(f"it holds if {name} is the mean", "a custom"), [{name: mean}]
    wholes = [
        x
        for x in nodes_of(link, tree.Call)
        if x.function in ("floor", "ceiling", "Abs") and not has(link, tree.Limit)
    ]
    for some in (wholes, *([x] for x in wholes[:_MOST])):
        yield (
            explained("it holds for round or positive values", "a custom"),
            [{x: x.arguments[0] for x in some}],
        )
    kinds = tree.Apply, tree.Statistic, tree.Sum, tree.Integral, tree.Derivative, Over, MatrixCall
    products = (x for x in nodes_of(link, tree.Mul) if has(x, Transpose))
    parts = [
        x for x in dict.fromkeys([*nodes_of(link, *kinds), *products]) if x not in children(link)
    ]
    opaque = (
        x for x in parts if has(x, tree.Apply, tree.Indexed, tree.Statistic, Transpose, MatrixCall)
    )
    for part, value in ((x, value) for x in [*opaque][: 2 * _MOST] for value in (ZERO, ONE)):
        if not all(part in walk(side) for side in children(link)):
            yield (
                explained(f"it holds if {part} = {value}", "a part that may be 0 or 1"),
                [{part: value}],
            )
    apart = unknowns(link.left) ^ unknowns(link.right)
    free = constants if version.said else []  # A solution must hold whatever its constant is.
    for letter in (x for x in letters if own_unknown(x) in apart and x not in free):
        own = own_unknown(letter)
        assert own is not None
        is_stray = (
            habits.is_stray(own, case.row)
            and sum(
                letter in {*nodes_of(m.expr, Symbol, tree.Indexed)}
                for m in case.link.members
                if m.expr is not None
            )
            < 2
        )
        others = [x for x in letters[:_MOST] if x != letter]
        for meant in (ZERO, ONE, *others):
            # A true step stays true at a special value, so that mends it by chance.
            terms = (
                "two letters that may be one" if meant in others else "a letter that may be 0 or 1",
                is_stray and "a letter met nowhere else",
            )
            if meant == ONE and str(letter) == "Omega":
                terms = "a custom", False  # It may be the ohm.
            is_said = meant in others and case.wording.equates(str(letter), str(meant))
            is_value = str(letter).swapcase() == str(meant) and letter not in walk(case.written)
            is_said |= is_value  # As w is of the random W, in which a formula was given.
            text = f"it holds if {letter} = {meant}"
            yield explained(text, *(["a custom"] if is_said else terms)), [{letter: meant}]


def _as_first_term(node: Expr) -> Expr:
    return replace(node, indices=(ONE,)) if isinstance(node, tree.Indexed) else node


def _by_another_convention(call: tree.Call) -> Expr | None:
    """Textbooks differ on these where the argument is negative."""
    match call:
        case tree.Call("acot", arguments):
            return PI / 2 - tree.Call("atan", arguments)
        case tree.Call("asec" | "acsc", (u,)) if isinstance(u, tree.Neg):
            return PI * (2 if call.function == "asec" else 1) - call
    return None


def _entry_by_entry(factors: tuple[Expr, ...]) -> Matrix | None:
    arrays = [x.rows for x in factors if isinstance(x, Matrix)]
    if len(arrays) < len(factors) or len({tuple(map(len, x)) for x in arrays}) > 1:
        return None
    rows = zip(*arrays, strict=True)
    return Matrix(tuple(tuple(map(tree.Mul, zip(*row, strict=True))) for row in rows))


def _ratio(sample: Sample) -> Any:
    are_numbers = isinstance(sample.left, balls.Value) and isinstance(sample.right, balls.Value)
    return balls.ball(sample.left) / balls.ball(sample.right) if are_numbers else None


def _are_turns_apart(sample: Sample) -> bool:
    if not (isinstance(sample.left, balls.Value) and isinstance(sample.right, balls.Value)):
        return False
    return _are_close(
        (balls.ball(sample.left) - balls.ball(sample.right)).cos(), Fraction(1), 1e-12
    )


def _are_close(left: Any, right: Any, share: float = 1e-6) -> bool:
    pairs = [] if left is None or right is None else number_pairs(left, right)
    found = [(balls.ball(a), balls.ball(b)) for a, b in pairs]
    return bool(found) and all(abs(a - b) <= (abs(a) + (b == 0)) * share for a, b in found)

r"""A number that its formula does not give, in maths or in prose.

Wrong: $0.28 + 0.27 = 0.56$.  Right: $0.28 + 0.27 = 0.55$.  Fine: $7200/60 = 2$ hours.
"""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache
from itertools import pairwise
from typing import Any

from flint import arb

from derivations.judging.evaluation import judge_printed
from derivations.judging.judge import judge
from derivations.judging.proof_gate import proved_at
from derivations.judging.refutation_gate import refuted_at
from derivations.model.report import Finding, Verdict
from derivations.writeups.judging.backing import shown
from derivations.writeups.judging.costs import Explanation, explained
from derivations.writeups.judging.iterated import is_iterated
from derivations.writeups.judging.link_case import Case, Mend, Suspicion, Version
from derivations.writeups.model.wording import any_of
from derivations.writeups.shapes import calls, has, is_analytic, nodes_of, unknowns
from numeric.certified import balls
from numeric.certified.enclosure import Diverges, Undefined, Unsupported, enclose
from numeric.certified.interpreter import infinite_sign
from numeric.digits.printed import Figure, figure_of, read_figure
from numeric.digits.rounded_inputs import reach
from numeric.digits.rounding import rounded
from symbolic.budget import OutOfTime, time_limit
from symbolic.errors import InvalidInput
from symbolic.statements.assumptions import Assumptions
from symbolic.tree import nodes as tree
from symbolic.tree import sort_nodes as sorts
from symbolic.tree.building import terms_of
from symbolic.tree.nodes import Expr, Relation, Symbol
from symbolic.tree.traversal import children, walk

_SECONDS, _BITS = 2.0, 64
_LEAST_DIGITS, _SECONDS_FOR_A_LIMIT = 3, 0.2
_ANGLES = ("sin", "cos", "tan", "asin", "acos", "atan", "cot", "sec", "csc")
_UNIT = any_of(
    r"""thousands?, [mbt]r?illions?, per, out of, (?:kilo|milli|centi|micro|nano|mega|giga)\w+,
    (?:second|minute|hour|day|week|month|year|gram|met[er]+|lit[er]+|mile|yard|pound|ounce|ton)s?,
    (?:cent|byte|bit|degree|radian)s?, feet, inch*, dozen, [kmcnµ][gmlsjw], [kmgt]i?b?, [kmg]?hz,
    h, hrs?, min, sec, db, ppm, [kmg]?ev, k?cal, atm, k?pa, psi"""
)
_CONTINUED = re.compile(
    r"(?i)(?:\b(?:twice|day|step|page|year|week|month|(?:half|root|log) of)|[\d%] (?:of|[a-z]+s))$"
)
_MENTION = re.compile(r"(?:\$|\\\()(?:e|\\pi)(?:\$|\\\))")
_METHOD = any_of("approximations?, estimates?")
_SCALES = (7, 12, 16, 24, 52, 60, 365, 1024, 3600, 5280, 57.29578, *(10**k for k in range(1, 13)))
_WORD_SIZES = (2**8, 2**16, 2**32, 2**64)
_NOT_REAL = sorts.Matrix, sorts.Transpose, sorts.MatrixCall, sorts.Order, sorts.Cross


def has_decimals(expr: Expr) -> bool:
    figures = map(figure_of, nodes_of(expr, tree.Number))
    return any(figure is not None and not figure.is_integer for figure in figures)


def is_printed(link: Relation) -> bool:
    """Whether it is a matter of figures, rather than of exact values."""
    if link.operator not in ("==", "~=") or unknowns(link) or has(link, *_NOT_REAL):
        return False
    is_arithmetic = not has(link, tree.Binder) and any(map(figure_of, children(link)))
    is_real = sorts.IMAGINARY_UNIT not in nodes_of(link, tree.Constant)
    return is_real and (link.operator == "~=" or is_arithmetic or has_decimals(link))


def agrees(version: Version) -> Finding | None:
    link = version.link
    if not is_printed(link):
        return None
    # One given value is no rounding of another, and nothing but 0 is 0.
    is_exact = all(map(figure_of, children(link))) and bool(version.rewrites)
    is_exact |= link.operator == "==" and tree.ZERO in children(link) and has_decimals(link)
    found = proved_at(replace(link, operator="=="), {}, "exact") if is_exact else _judged(link)
    return found if found and found.verdict in (Verdict.PROVED, Verdict.TESTED) else None


def is_close(version: Version) -> bool:
    """Whether it agrees, or would if its figure had been rounded less."""
    return any(
        agrees(replace(version, written=replace(version.written, operator=x)))
        for x in (version.written.operator, "~=")
    )


def _parts(link: Relation) -> tuple[Expr, Expr]:
    """The working, and the figure if there is one."""
    is_reversed = figure_of(link.left) and not figure_of(link.right)
    return (link.right, link.left) if is_reversed else (link.left, link.right)


def _odd_term(link: Relation) -> Relation | None:
    """The one pair of terms of two sums that is not exactly right."""
    left, right = (terms_of(side) for side in children(link))
    if not len(left) == len(right) > 1:
        return None
    pairs = (Relation(link.operator, *pair) for pair in zip(left, right, strict=True))
    others = [x for x in pairs if not is_printed(x) or _judged(x).verdict != Verdict.PROVED]
    return others[0] if len(others) == 1 else None


def _without_its_unit(link: Relation) -> Relation:
    """With the figure alone on the right, if it is a multiple of pi or a degree."""
    match link.right:
        case tree.Mul((figure, unit)) if has(unit, tree.Constant) and not has_decimals(unit):
            if figure_of(figure) and has_decimals(figure):
                return Relation(link.operator, link.left / unit, figure)
    return link


def _if_digits_are_swapped(link: Relation) -> Finding | None:
    """A doubt, if it would be just right with two neighbouring digits the other way round."""
    worked, side = _parts(link)
    if (figure := figure_of(side)) is None:
        return None
    meant = figure.corrected(enclose(worked, {}, 4 * _BITS)) or ""
    printed, meant = (re.sub(r"\D", "", text) for text in (figure.text, meant))
    swaps = (printed[:k] + b + a + printed[k + 2 :] for k, (a, b) in enumerate(pairwise(printed)))
    if meant == printed or meant not in swaps:
        return None
    why = f"two digits may be swapped; as printed it is {_true_figure(link)}"
    return Finding(Verdict.UNDECIDED, why, doubt=why)


def _judged(link: Relation) -> Finding:
    return _judged_as_printed(link, tuple(number.text for number in nodes_of(link, tree.Number)))


@lru_cache(maxsize=64)
def _judged_as_printed(link: Relation, _: tuple[str | None, ...]) -> Finding:
    worked, printed = _parts(link)
    try:
        with time_limit(_SECONDS):
            if not has(link, tree.Binder, tree.Call) and (
                found := proved_at(replace(link, operator="=="), {}, "exact")
            ):
                return found
            term = _odd_term(link)
            if term is not None and (doubted := _if_digits_are_swapped(term)):
                return doubted
            found = None if (bare := _without_its_unit(link)) is link else _judged(bare)
            if found and (found.verdict == Verdict.REFUTED or found.doubt):
                return replace(found, printed=None)
            if figure := figure_of(printed):
                found = judge_printed(worked, printed, approximate=link.operator == "~=")

                if (
                    "rounded inputs" in found.how
                    and link.operator == "=="
                    and _is_unrounded(worked, figure)
                ):
                    found = _against_printed_inputs(link) or found
                if "rounded inputs" in found.how:
                    found = _if_digits_are_swapped(link) or found
                return replace(found, claim="", printed=figure.text)
            left, right = (reach(side, _BITS) for side in children(link))
            gap = balls.ball(balls.subtract(left, right))
            if not gap.is_finite() or gap.contains(0):
                verdict = Verdict.TESTED if gap.is_finite() else Verdict.UNDECIDED
                return Finding(verdict, "the sides agree, allowing for rounded figures")
            # An approximation is wrong if it is off by more than a fifth.
            slack = tree.Call("Abs", (Symbol("b"),)) / 5
            close = tree.Call("Abs", (Symbol("a") - Symbol("b"),)) <= (
                slack if link.operator == "~=" else tree.ZERO
            )
            wrong = refuted_at(
                close, {"a": left, "b": right}, "the sides differ by more than rounding"
            )
            sides = (shown(enclose(link.left, {}, _BITS)), shown(enclose(link.right, {}, _BITS)))
    except (Undefined, Diverges, Unsupported, OutOfTime, InvalidInput) as error:
        return Finding(Verdict.UNDECIDED, str(error) or "time ran out")
    return replace(wrong, sides=sides) if wrong else Finding(Verdict.UNDECIDED, "roughly so")


def _against_printed_inputs(link: Relation) -> Finding | None:
    """A power magnifies what was rounded off its base, so there it is only a doubt."""
    found = refuted_at(link, {}, "as printed it should be ?")
    if found and any(has_decimals(x.base) for x in nodes_of(link, tree.Pow)):
        return Finding(Verdict.UNDECIDED, found.how, doubt=found.how)
    return found


def _is_unrounded(worked: Expr, figure: Figure) -> bool:
    """Whether the working comes out exactly, or the figure is much finer than what went in."""
    inputs = [x for x in map(figure_of, nodes_of(worked, tree.Number)) if x and not x.is_integer]
    if all(len(x.figures) + 2 < len(figure.figures) for x in inputs):
        return True
    units = balls.divide(enclose(worked, {}, _BITS), figure.unit)
    return not has(worked, tree.Div, tree.Call) and balls.whole(units) is not None


def suspicions(
    case: Case, version: Version, innocent: tuple[Explanation, ...]
) -> Iterator[Suspicion]:
    link = version.link
    try:
        with time_limit(_SECONDS):
            is_real = sorts.IMAGINARY_UNIT not in nodes_of(link, tree.Constant)
            values = [balls.ball(enclose(side, {}, _BITS)) for side in children(link) if is_real]
    except (Undefined, Diverges, Unsupported, OutOfTime):
        values = []
    allowed = [explained(text, term) for text, term in _allowances(case, link, values)]
    if infinite := _refuted_by_analysis(case, version):
        # A series may be summed in a wider sense, and a limit be meant from one side.
        limits = nodes_of(link, tree.Limit)
        is_limit = any(x.side != "+-" or infinite_sign(x.point) for x in limits)
        yield Suspicion("figure", version, "", (*innocent, *allowed), infinite, may_refute=is_limit)
    elif not is_printed(link):
        if link.operator != "~=":
            yield Suspicion("figure", version, "the sides differ", (*innocent, *allowed))
    elif values and ((found := _judged(link)).verdict == Verdict.REFUTED or found.doubt):
        if (true := _true_figure(link)) is not None:
            found = replace(found, how=re.sub(r"should be \S+", f"should be {true}", found.how))
        yield Suspicion("figure", version, "", (*innocent, *allowed), found)


def _refuted_by_analysis(case: Case, version: Version) -> Finding | None:
    """Trials can tell nothing of a side that is infinite."""
    link = version.link
    if (
        link.operator != "=="
        or not is_analytic(link)
        or is_iterated(link)
        or version.rewrites
        or case.failures(version)
    ):
        return None
    found = judge(link, Assumptions(), seconds=_SECONDS_FOR_A_LIMIT, hints=False)
    return replace(found, claim="") if found.verdict == Verdict.REFUTED else None


def _true_figure(link: Relation) -> str | None:
    """In the style of the one that was printed, with enough digits to mean something."""
    worked, printed = _parts(link)
    if (figure := figure_of(printed)) is None:
        return None
    try:
        value = enclose(worked, {}, 4 * _BITS)
    except (Undefined, Diverges, Unsupported):
        return None
    for extra in range(12):
        finer = replace(figure, place=figure.place - extra)
        text = finer.corrected(value)
        if text is None or len(re.sub(r"e.*|\D", "", text).lstrip("0")) >= _LEAST_DIGITS:
            return text
        if balls.whole(balls.divide(value, finer.unit)) is not None:
            return text
    return str(rounded(value, _LEAST_DIGITS) or "") or None


def mend(case: Case, suspicion: Suspicion) -> Mend | None:
    link, written = suspicion.version.link, case.written
    is_right = _parts(link)[1] is link.right
    old, text = children(written)[is_right], _true_figure(link)
    if text is None or not figure_of(old) or "e" in text:
        return None
    new: Expr = tree.Number(abs(read_figure(text).value), text.lstrip("-"))
    new = -new if text.startswith("-") else new
    mended = replace(written, right=new) if is_right else replace(written, left=new)
    return Mend(mended, is_right, old, new, explained("", "no one slip"))


def _allowances(case: Case, read: Relation, values: list[Any]) -> Iterator[tuple[str, str]]:
    """Why arithmetic that looks wrong may be what the author meant."""
    link, after, written = case.link, case.wording.after, case.written
    left, right = figure_of(read.left), figure_of(read.right)
    are_plain = all(map(figure_of, children(written)))
    if are_plain and has(read, tree.Pow) and _UNIT.match(after):
        yield "the sides may be in different units", "a custom"
    are_plain &= not has(read, tree.Pow)
    are_plain &= not all("_" in member.source for member in (link.left, link.right))  # In bases.
    if are_plain and (
        len(link.marks) == 1
        or link.left.side.has_words
        or link.right.side.has_words
        or read.operator[0] in "<>!"
        or tree.ZERO in children(read)
    ):
        yield "two plain numbers", "by its form"
    bracketed = (
        all(isinstance(x, tree.Number) and x.brackets for x in side.factors)
        and "permutation" in case.wording.near
        if isinstance(side, tree.Mul) and not side.brackets
        else side.brackets and not isinstance(side, tree.Add)
        for side in children(written)
    )
    if any(bracketed):
        yield "it may be a permutation or a Legendre symbol", "a custom"
    if case.is_first and not link.passage.is_display and _CONTINUED.search(case.wording.before):
        yield "the words before it are part of it", "a custom"
    if any(x.brackets == "[" for x in nodes_of(written, tree.Div)):
        yield "the brackets may be a floor", "a custom"
    if re.search(
        r"[\s~]\(\d+\)$|\d\.\d+!|\d\.\d+\.\d",
        link.passage.text[link.right.side.tokens[0].start :].strip(),
    ):
        yield "a mark may be a label or a product", "a custom"
    if all(isinstance(side, sorts.Matrix) for side in children(written)):
        yield "it may be a row operation", "a custom"
    if any(isinstance(x, tree.Constant) for x in children(written)) and not is_analytic(written):
        yield "the letter may stand for something else here", "a custom"
    is_tried = case.wording.stance == "supposed" or re.search(
        r"(?i)\b(?:test|check)", case.wording.before
    )
    is_feigned = case.is_first and re.search(
        r"(?i)\b(?:(?:if|suppose|define|set)(?: we \w+| that)?|definition that)$",
        case.wording.before,
    )
    is_feigned = is_feigned or (case.is_first and re.search("conven", case.wording.sentence))
    if tree.ZERO**tree.ZERO in children(written) or re.search(r"\^\{?o\b", link.left.source):
        yield "it has no one meaning", "a custom"
    if (
        is_feigned
        or (read.operator[0] in "<>!" and is_tried)
        or (case.is_first and written.left == tree.ZERO)
    ):
        yield "it may be shown to fail, or be a convention", "a custom"
    if not values:
        return
    numbers = list(nodes_of(read, tree.Number))
    is_binary = all(set(str(x)) <= set("01.") or (x.text or "").startswith("0") for x in numbers)
    is_padded = re.search(r"(?<![\d.,}])0[01]+\b", link.left.source)
    if is_binary and (is_padded or re.search(r"binary|base|bit", case.wording.near)):
        yield "the digits may be in another base", "a custom"
    is_far = not 0.5 < values[0] / values[1] < 2
    is_mentioned = has(read, tree.Constant) and _MENTION.search(case.wording.with_formulas)
    is_solved_for = case.is_first and _is_used_as_a_letter(read.left)
    if (is_far and is_mentioned) or (is_solved_for and abs(values[0] / values[1]) > 3):
        yield "the letter may stand for something else here", "a custom"
    if any(((values[0] - values[1]) / m).contains_integer() for m in case.wording.moduli):
        yield "it holds modulo a number nearby", "said so"
    larger = (m for m in (*case.wording.numbers, *_WORD_SIZES) if values[1] < m)
    if any(((values[0] - values[1]) / m).contains_integer() for m in larger):
        yield "it may be meant modulo a number nearby", "a custom"
    if (
        calls(read, *_ANGLES)
        and not has(read, tree.Constant, tree.Binder)
        and any(x.value >= 5 for x in numbers)
    ):
        yield "the angles may be in degrees", "a custom"
    turns = {"atan": abs(values[0] - values[1]), "asin": values[0] + values[1]}
    turns["acos"] = turns["asin"] / 2
    if any(calls(read, name) and abs(x - arb.pi()) < 0.02 for name, x in turns.items()):
        yield "the angle may be in another quadrant", "a custom"
    terms = [str(term) for total in nodes_of(read, tree.Add) for term in total.terms]
    if len({term.endswith("%") for term in terms}) > 1 and "1" not in terms:
        yield "the percentage may be of the other term", "a custom"
    ratio = values[0] / values[1]
    scales = [x for x in _SCALES if abs(ratio / x - 1) < 0.02 or abs(ratio * x - 1) < 0.02]
    if not re.search(r"\b[cdm]m\b|imet|dime", case.wording.with_formulas):
        scales = [x for x in scales if x != 10]  # Hardly any other units are ten apart.
    has_units = any(member.side.has_words for member in (link.left, link.right)) or _UNIT.match(
        after
    )
    is_percent = "%" in link.left.source + link.right.source or re.match(r"%|per ?cent", after)
    is_angle = "circ" in link.right.source and 57.29578 in scales
    if (has_units and scales) or (is_percent and 100 in scales) or is_angle:
        yield "the sides may be in different units", "a custom"
    elif has_units and not 0.09 < ratio < 11:
        yield "the sides may be in different units", "loosely"
    if (
        right
        and right.is_integer
        and has(read, tree.Div)
        and abs(values[0] - values[1]) < 1
        and not values[0].contains_integer()
    ):
        yield "it may be rounded up or down to a whole number", "a custom"
    if read.operator == "~=" and right and (not right.units or has(read, tree.Binder)):
        yield "it may be the result of an approximate method", "a custom"
    is_decade = isinstance(read.right, tree.Pow) and tree.as_fraction(read.right.base) == 10
    is_nothing = link.members[-1].expr == tree.ZERO and all(abs(x) < 1e-3 for x in values)
    if read.operator == "~=" and (is_nothing or (is_decade and 0.1 < ratio < 10)):
        yield "only its order of magnitude may be meant", "a custom"
    if values[0].contains(0) and abs(values[1]) < 1e-12:
        yield "it may be the error of floating point", "a custom"
    if abs(ratio - 1) < 1e-9 or (
        case.wording.is_rough
        and abs(ratio - 1) < (0.02 if right and not right.is_integer else 0.11)
    ):
        yield "it is rough, or in floating point", "a custom"
    is_result = case.wording.stance == "derived" and _METHOD.search(case.wording.before)
    is_close = re.search(r"(?i)approximat|estimat", case.wording.near) and abs(ratio - 1) < 0.11
    if read.operator == "~=" and (is_result or is_close):
        yield "it may be the result of an approximate method", "a custom"
    if (
        isinstance(read.right, tree.Call)
        and read.right.function == "factorial"
        and read.right.arguments[0] == tree.as_expr(int(balls.fraction(values[0])))
    ):
        yield "the ! may be an exclamation", "a custom"
    first = next(node for node in walk(read.right) if not children(node))
    if (
        len(link.marks) > link.position + 1
        and not right
        and figure_of(first)
        and _holds(read.left, first)
    ):
        yield "the next step is written on after it", "a custom"
    if (
        right
        and link.right.side.is_cut_short
        and abs(values[0] - values[1]) < balls.ball(right.unit) * 1.01
    ):
        yield "its digits go on", "said so"
    if (figure := right or left) and _is_loosely_rounded(read, figure, values[not right]):
        yield "it is rounded loosely", "a custom"
    earlier = [m.expr for m in link.members[max(link.position - 3, 0) : link.position]]
    if has_decimals(read.left) and any(
        x is not None and not unknowns(x) and _holds(x, read.right) and _holds(x, read.left)
        for x in earlier
    ):
        yield "it agrees with an earlier side of the chain", "a custom"


def _holds(worked: Expr, printed: Expr) -> bool:
    link = Relation("==", worked, printed)
    return is_printed(link) and _judged(link).verdict in (Verdict.PROVED, Verdict.TESTED)


def _is_loosely_rounded(read: Relation, figure: Figure, value: Any) -> bool:
    """Rounding up, or from inputs that were themselves cut short, moves the last digit by one."""
    gap, is_rough = abs(value - balls.ball(figure.value)), read.operator == "~="
    unit = balls.ball((figure.without_zeros()[-1:] * is_rough or [figure])[0].unit)
    if any(len(f.figures) > 1 and f.is_rounding_of(value) for f in figure.without_zeros()):
        return True
    is_cut = is_rough or has_decimals(read) or has(read, tree.Call) or len(figure.figures) > 1
    return bool(gap < unit * 0.999 and is_cut) or bool(is_rough and gap < abs(value) * 0.003)


def _is_used_as_a_letter(side: Expr) -> bool:
    """As e is in 1 - e^2, and pi in pi (1 - pi)."""
    terms = (term for x in nodes_of(side, tree.Add) for term in x.terms)
    squared = (x.base for x in nodes_of(side, tree.Pow) if tree.as_fraction(x.exponent) == 2)
    is_plain = not has(side, tree.Call, tree.Binder)
    return is_plain and (-tree.Constant("pi") in terms or tree.Constant("E") in squared)

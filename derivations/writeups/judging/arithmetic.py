"""Links with no unknowns: sums that an author worked out, and figures that they printed."""

import re
from dataclasses import replace
from fractions import Fraction

from derivations.judging.evaluation import judge_printed
from derivations.model.report import Finding, Verdict
from derivations.writeups.reading import cues
from derivations.writeups.reading.links import Link, Member
from derivations.writeups.reading.usage import Usage
from derivations.writeups.shapes import NOT_NUMBERS, atoms, has, nodes_of
from numeric.certified import balls
from numeric.certified.enclosure import Diverges, Undefined, Unsupported, enclose
from numeric.digits.printed import Figure, figure_of
from numeric.digits.rounded_inputs import reach, with_unknown_inputs
from symbolic.budget import OutOfTime, time_limit
from symbolic.errors import InvalidInput
from symbolic.tree import nodes as tree
from symbolic.tree.nodes import Expr, Relation
from symbolic.tree.traversal import children, walk

_SECONDS = 2.0
_BITS = 64
_ANGLES = frozenset(["sin", "cos", "tan", "asin", "acos", "atan", "cot", "sec", "csc"])


def is_printed(link: Relation) -> bool:
    """Whether it is a matter of figures, rather than of exact values."""
    if link.operator not in ("==", "~=") or atoms(link) or has(link, *NOT_NUMBERS):
        return False
    figures = [figure for side in (link.left, link.right) if (figure := figure_of(side))]
    is_exact = has(link, tree.Binder) and all(figure.is_integer for figure in figures)
    return has_decimals(link) or (bool(figures) and (link.operator == "~=" or not is_exact))


def has_decimals(expr: Expr) -> bool:
    return has(expr, tree.Number) and bool(with_unknown_inputs(expr)[1])


def judge_figures(link: Relation) -> Finding:
    worked, printed = link.left, link.right
    if figure_of(worked) and not figure_of(printed):
        worked, printed = printed, worked
    try:
        with time_limit(_SECONDS):
            if not figure_of(printed):
                return _judge_two_sums(link)
            found = judge_printed(worked, printed, approximate=link.operator == "~=")
    except (Undefined, Diverges, Unsupported, OutOfTime, InvalidInput) as error:
        return Finding(Verdict.UNDECIDED, str(error) or "time ran out")
    return replace(found, claim="")


def _judge_two_sums(link: Relation) -> Finding:
    values = [enclose(side, {}, _BITS) for side in (link.left, link.right)]
    if balls.subtract(*values) == 0:
        return Finding(Verdict.PROVED, "exact")
    gap = balls.subtract(reach(link.left, _BITS), reach(link.right, _BITS))
    if not balls.is_finite(gap) or (balls.sign(gap) and link.operator == "~="):
        return Finding(Verdict.UNDECIDED, "cannot tell how close the sides are meant to be")
    if not balls.sign(gap):
        return Finding(Verdict.TESTED, "the sides agree, allowing for rounded figures")
    left, right = (shown(value) for value in values)
    return Finding(Verdict.REFUTED, "the sides differ by more than rounding", sides=(left, right))


def shown(value: object) -> str:
    if isinstance(value, Fraction) and max(abs(value.numerator), value.denominator) < 10**6:
        return str(value)
    if hasattr(value, "tolist"):
        rows = (", ".join(map(shown, row)) for row in value.tolist())
        return "[" + "; ".join(rows) + "]"
    return re.sub(r"(\.\d*?[1-9])0+\b|\.0+\b", r"\1", balls.ball(value).str(7, radius=False))


def allowance(link: Link, read: Relation, usage: Usage) -> str:
    """Why arithmetic that looks wrong may be what the author meant, if there is such a reason."""
    numbers = [node for node in walk(read) if isinstance(node, tree.Number)]
    left, right = figure_of(read.left), figure_of(read.right)
    are_plain = left and right and not has(read, tree.Pow)
    if are_plain and (len(link.marks) == 1 or not has_decimals(read)):
        return "two plain numbers, perhaps in different units"
    if "bases" in usage.topics and any(map(_may_be_binary, (link.left, link.right))):
        return "the digits may be in another base"
    if read.operator == "~=" and (has(read, tree.Binder) or (right and not right.units)):
        return "it may be the result of an approximate method"
    has_angles = any(call.function in _ANGLES for call in nodes_of(read, tree.Call))
    is_plain = not has(read, tree.Constant, tree.Binder)
    if has_angles and is_plain and any(number.value >= 5 for number in numbers):
        return "the angles may be in degrees"
    if any(isinstance(side, tree.Constant) for side in (read.left, read.right)):
        return "the letter may stand for something else here"
    terms = [str(term) for total in nodes_of(read, tree.Add) for term in total.terms]
    if len({term.endswith("%") for term in terms}) > 1 and "1" not in terms:
        return "the percentage may be of the other term"
    try:
        exact = [enclose(side, {}, _BITS) for side in (read.left, read.right)]
    except (Undefined, Diverges, Unsupported):
        return "a side has no value"
    values = [balls.ball(value) for value in exact]
    ratio = abs(values[0] / values[1])
    if "floats" in usage.topics and (abs(ratio - 1) < 1e-6 or not ratio.is_finite()):
        return "it may be floating-point arithmetic"
    percent = "%" in str(read) or re.match(r"[$\\)\s]*(?:%|per ?cent)", link.passage.after)
    if percent and any(abs(ratio * scale - 1) < 0.02 for scale in (100, 0.01)):
        return "one side may be a percentage"
    has_words = any(member.side.has_words for member in (link.left, link.right))
    if (has_words or cues.UNIT.match(link.passage.after)) and not 0.2 < ratio < 5:
        return "the sides may be in different units"
    is_whole = right and right.is_integer and right.units and not has(read, tree.Binder)
    if is_whole and has(read, tree.Div) and abs(values[0] - values[1]) < 1:
        return "it may be rounded up or down to a whole number"
    is_rough = cues.ROUGH.search(f"{link.passage.sentence} {link.passage.rest}")
    if not has_decimals(read) and abs(ratio - 1) < (0.11 if is_rough and not right else 0):
        return "it is said to be rough"
    if read.right == tree.Call("factorial", (tree.as_expr(balls.whole(exact[0]) or 1),)):
        return "the ! may be an exclamation"
    if len(link.marks) > link.position + 1 and _starts_with(read.right, read.left):
        return "the next step is written on after it"
    if right and _is_loosely_rounded(read, right, values[0]):
        return "it is rounded loosely"
    return "it agrees with an earlier side of the chain" if _skips_a_step(link, read) else ""


def _starts_with(working: Expr, earlier: Expr) -> bool:
    """As in 3 + 4 = 7 - 2 = 5."""
    first = next(node for node in walk(working) if not children(node))
    is_figure = first is not working and figure_of(first) is not None
    return is_figure and judge_figures(Relation("==", earlier, first)).verdict == Verdict.PROVED


def _may_be_binary(member: Member) -> bool:
    """Whether a side has only the digits 0 and 1, but for powers of two, or a leading zero."""
    numerals = re.findall(r"[\d.]*\d", re.sub(r"2\^(?:\{[^{}]*\}|\d)", "", member.source))
    is_binary = all(set(numeral) <= set("01.") for numeral in numerals)
    telling = r"1[01.]*1.*|0\.0*1.*|10+" if is_binary else r"0\d+"
    return any(re.fullmatch(telling, numeral) for numeral in numerals)


def _is_loosely_rounded(read: Relation, figure: Figure, value: balls.Value) -> bool:
    """Rounding up, or from inputs that were themselves cut short, moves the last digit by one."""
    gap = abs(balls.ball(value) - balls.ball(figure.value))
    unit = balls.ball((figure.without_zeros()[-1:] * (read.operator == "~=") or [figure])[0].unit)
    if any(len(f.figures) > 1 and f.is_rounding_of(value) for f in figure.without_zeros()):
        return True
    is_rough = has_decimals(read) or read.operator == "~=" or has(read, tree.Call)
    return bool(gap < unit * 0.999 and (is_rough or len(figure.figures) > 1)) or bool(
        read.operator == "~=" and gap < abs(balls.ball(value)) * 0.002
    )


def _skips_a_step(link: Link, read: Relation) -> bool:
    """The last figure may come from the unrounded first side, rather than the one before it."""
    earlier = [member.expr for member in link.members[max(link.position - 3, 0) : link.position]]
    return has_decimals(read.left) and any(
        judge_figures(replace(read, left=side)).verdict in (Verdict.PROVED, Verdict.TESTED)
        and judge_figures(Relation("==", side, read.left)).verdict != Verdict.REFUTED
        for side in earlier
        if side is not None and not atoms(side)
    )

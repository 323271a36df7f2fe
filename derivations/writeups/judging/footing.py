"""Whether a verdict needs nothing but the link itself, or what the author plainly ties it to.

If it needs more, a refutation is at most a doubt, and a proof only a test.
"""

import re
from collections.abc import Iterator

from derivations.writeups.judging.costs import Explanation, explained
from derivations.writeups.judging.link_case import Case, Mend, Version
from derivations.writeups.model.rewrites import Rewrite, Source
from derivations.writeups.model.wording import Stance, any_of
from derivations.writeups.shapes import (
    calls,
    has,
    is_computed,
    is_name,
    nodes_of,
    own_unknown,
    size,
    unknowns,
)
from numeric.digits.printed import figure_of
from symbolic.statements.sorts import Unknown
from symbolic.tree import nodes as tree
from symbolic.tree.building import terms_of
from symbolic.tree.latex_nodes import Operation, Primed
from symbolic.tree.nodes import Expr, Relation
from symbolic.tree.traversal import children, walk

_JUST_BEFORE, _NEAR, _AT_HAND = 2, 6, 20
_WORD = 3
_ROUNDING = any_of("floor, ceiling, (?:integer|integral|fractional|whole) parts?, \\w+est integer")
_OTHER_BASE = any_of("common log*, base[- ](?:\\d+|¤|ten|two)")
_SLOPES = any_of("partials?, derivatives?, differentiat*, gradients?, hessians?")
_SHAPED = any_of("matri(?:x|ces), operators")


def loose_ends(case: Case, version: Version) -> Iterator[Explanation]:
    """Why what was put into a link may not be meant for it."""
    if case.is_declared_claim:
        return
    if _is_stale(case, version):
        yield explained("a name has another value here", "a value that may be stale")
    if any(source.is_unsure for source in version.sources):
        yield explained("it follows another case or reading", "an equation that may not hold")
    if is_overdetermined(version):
        yield explained("a name has another formula here", "two formulas for one name")
    if any(map(_is_named_slope, version.rewrites)) and not _SLOPES.search(case.wording.near):
        yield explained("the subscript may name a component", "by its form")
    if _is_one_value(case, version):
        yield explained("a given value", "by its form")
    if _has_hidden_dependence(case, version):
        yield explained("a letter may vary too", "by its form")


def _has_hidden_dependence(case: Case, version: Version) -> bool:
    """A formula was put in under a derivative, but not that of a letter in it which varies."""
    slopes = [*nodes_of(version.rewritten, tree.Derivative)] if version.rewrites else []
    fixed = {Unknown(slope.variable.name) for slope in slopes}
    for slope in slopes:
        x, inside = Unknown(slope.variable.name), unknowns(slope.body)
        if not (slope.partial and x in inside) and case.habits.may_vary(inside - fixed, x):
            return True
    return False


def _is_named_slope(rewrite: Rewrite) -> bool:
    """As f_x is, with no arguments, once f(x, y) has a formula."""
    is_bare = not isinstance(rewrite.head, tree.Apply) and rewrite.head != rewrite.equation.left
    is_of_call = isinstance(rewrite.equation.left, tree.Apply) and not rewrite.is_converse
    is_first = isinstance(slope := rewrite.value, tree.Derivative) and not has(
        slope.body, tree.Derivative
    )
    return is_bare and is_of_call and is_first


def may_refute(case: Case, version: Version, *, is_borne_out: bool) -> bool:
    """A long link that one edit makes true bears out the formulas that were put into it."""
    is_tied = is_borne_out or not case.is_first or _is_tied(case, version)
    is_loose = _has_odd_brackets(case) or _calls_a_word(case) or _may_be_new(case, version)
    # One term's value says little of a sequence, whose other terms may obey more than was said.
    terms = (x for x, _ in _stated(version) if not unknowns(x.right) and has(x.left, tree.Indexed))
    is_loose |= any(unknowns(x.left) & unknowns(version.rewritten) for x in terms)
    return case.is_declared_claim or (is_tied and not is_loose)


def _calls_a_word(case: Case) -> bool:
    """Letters that run together up to a bracket may be one name, as in cost(x)."""
    for side in (case.link.left.side, case.link.right.side):
        run = 0
        for token in side.tokens:
            if token.is_mark("(") and run >= _WORD and has(case.written, tree.Apply):
                return True
            is_letter = token.kind == "letter" and len(token.text) == 1
            run = (1 if token.gap else run + 1) if is_letter else 0
    return False


def _may_be_new(case: Case, version: Version) -> bool:
    """An equation is not surely drawn from others if it has a label or words that were cut off,
    or if it gives a letter anew that one of the earlier ones gave."""
    left, link = case.written.left, case.link
    is_given = isinstance(left, tree.Symbol) and any(
        x.left == left and case.back(source) > 1 and not source.is_derived
        for x, source in _stated(version)
    )
    is_cut = link.left.side.is_doubtful
    is_one_of = case.wording.is_alternative and len(version.premises) > 1
    return bool(version.premises) and case.is_first and (is_given or is_cut or is_one_of)


def may_be_defined_anew(case: Case, version: Version) -> bool:
    """A name gets another formula, after words that do not say that the last is worked on."""
    left, wording = case.written.left, case.wording
    is_again = is_name(left) and any(x.left == left for x, _ in _stated(version))
    is_led = wording.is_straight_after or wording.is_rewriting
    return case.is_first and is_again and bool(unknowns(case.written.right)) and not is_led


def has_laws(version: Version) -> bool:
    """Whether it is drawn from an equation about things that obey more than was said of them."""
    kinds = tree.Apply, tree.Statistic, tree.Binder, Primed, Operation
    return bool(version.said) and any(has(x, *kinds) for x in (version.written, *version.equations))


def _is_one_value(case: Case, version: Version) -> bool:
    """A name with one plain value here and another there may have been given it anew."""
    values = [case.written, *(equation for equation, _ in _stated(version))]
    is_later = all(case.back(source) > _JUST_BEFORE for _, source in _stated(version))
    is_later &= all(x.left == case.written.left and not unknowns(x.right) for x in values)
    return len(values) > 1 and all(
        is_name(x.left) and (is_later or figure_of(x.right)) for x in values
    )


def is_explained(case: Case, version: Version, mend: Mend | None) -> bool:
    """Whether a slip accounts for it. Sides that no slip brings together may have been misread,
    unless one is plain working. An added letter that it only drops may be a free constant."""
    if mend is None:
        return is_computed(version.rewritten.left)
    if isinstance(case.written.left, tree.Derivative):
        return True
    dropped = unknowns(case.written) - unknowns(mend.mended)
    if dropped and any(map(case.habits.is_vector, unknowns(case.written))):
        return False  # The letter may be an angle or a length of those vectors.
    added = {own_unknown(term) for side in children(case.written) for term in terms_of(side)[1:]}
    return not (dropped & added and size(mend.mended) < size(case.written))


def may_prove(case: Case, version: Version) -> bool:
    is_tainted = any(source.mistakes or source.is_unsure for source in version.sources)
    is_reread = version.whole(version.written) != case.written
    is_loose = _is_stale(case, version) or _has_odd_brackets(case) or _has_other_units(case)
    return not (is_tainted or is_reread or is_loose or is_overdetermined(version))


def _has_other_units(case: Case) -> bool:
    """Whether the words may give a logarithm, an angle or a product another meaning."""
    written, wording = case.written, case.wording
    words = f"{wording.near} {wording.after}"
    if calls(written, "log") and "\\log" in wording.with_formulas and _OTHER_BASE.search(words):
        return True
    if (
        calls(written, "sin", "cos", "tan")
        and not has(written, tree.Constant)
        and "degree" in words
    ):
        return True
    if any(case.habits.is_a("complex", u) for u in unknowns(written)) and calls(written, "log"):
        return True
    inverted = (x.base for x in nodes_of(written, tree.Pow) if x.exponent == -tree.ONE)
    if not has(written, tree.Add, tree.Div) and any(isinstance(x, tree.Mul) for x in inverted):
        return True  # Nobody needs to be told the inverse of a product of numbers.
    is_cross = len(unknowns(written)) > 1 and {u.name for u in unknowns(written)} <= {*"ijk"}
    return is_cross or (
        wording.may_be_other_arithmetic and not has(written, tree.Call, tree.Binder)
    )


def _stated(version: Version) -> Iterator[tuple[Relation, Source]]:
    """What it takes from other formulas of the text."""
    pairs = [(rewrite.equation, rewrite.source) for rewrite in version.rewrites]
    pairs += [(said.relation, said.source) for said in version.said if said.relation is not None]
    return (pair for pair in pairs if pair[1].row is not None)


def _is_tied(case: Case, version: Version) -> bool:
    """What looks like a new equation may be about something else than those above it."""
    back = [case.back(source) for _, source in _stated(version)]
    if not back:
        return True
    if min(back) > 1 and any(x.left == case.written.left for x, _ in _stated(version)):
        return False  # It may be defined anew.
    is_datum = isinstance(case.written.left, tree.Symbol) and not unknowns(case.written.right)
    is_datum &= not (case.wording.is_straight_after or case.wording.is_among_roots)
    if is_datum and case.wording.stance != Stance.DERIVED:
        return False  # A value that no word draws from the rest may be a new one.
    is_instance = not version.said and all(
        isinstance(children(x)[0], tree.Apply | tree.Derivative) for x in version.equations
    )
    is_drawn = (
        is_instance and case.written.operator == "=="
    ) or case.wording.stance == Stance.DERIVED
    return max(back) <= _NEAR and (is_drawn or min(back) <= _JUST_BEFORE)


def _is_stale(case: Case, version: Version) -> bool:
    """Whether a value was given long ago, or the prose has spoken of its name since."""
    for equation, source in _stated(version):
        name = own_unknown(equation.left)
        if case.is_first and _is_reopened(case, version, equation, source):
            return True
        if name is None or unknowns(equation.right):
            continue
        if any(row >= (source.row or 0) for row in _rows_that_work_it_out(case)):
            return True
        if case.back(source) <= 1:
            continue
        if case.back(source) > 1 + case.wording.formulas_before and _runs(case, equation.left):
            return True
        if case.back(source) > _AT_HAND or case.scope.mentions.get(name, 0) > (source.row or 0):
            return True
        if isinstance(equation.left, tree.Apply) and len(unknowns(equation.left)) > 1:
            return True  # As in y(t) = 0, which is a state or a case more often than a formula.
    return False


def _is_reopened(case: Case, version: Version, equation: Relation, source: Source) -> bool:
    """Whether a letter has been given another value since, or has been free in a new guess."""
    name, is_value = equation.left, not unknowns(equation.right)
    is_found = is_value and any(x.relation == equation and x.is_asserted for x in case.lately)
    for said in case.lately if isinstance(name, tree.Symbol) else ():
        new = said.relation
        if new is None or new.operator != "==" or (new in version.equations and not is_found):
            continue
        if case.back(said.source) < case.back(source) and not said.source.is_derived:
            is_given = new.left == name and not unknowns(new.right)
            if is_given or (is_value and not said.is_asserted and name in walk(new.right)):
                return True
    return False


def _runs(case: Case, name: Expr) -> bool:
    """Whether a name has had several values lately, so that each lasts for its sentence."""
    own = (x for x in case.lately if x.relation is not None and x.relation.left == name)
    return len({tree.as_fraction(x.reached) for x in own if x.reached is not None} - {None}) > 1


def _rows_that_work_it_out(case: Case) -> Iterator[int]:
    """Nobody puts the same values into the same formula twice."""
    for said in case.lately if not case.is_first else ():
        is_worked = said.reached is not None and not unknowns(said.reached)
        if is_worked and said.relation is not None and said.relation.right == case.written.left:
            yield said.source.row or 0


def is_overdetermined(version: Version) -> bool:
    """Two formulas that are given for one name may be two cases, or an old and a new one."""
    given = {
        equation
        for equation, source in _stated(version)
        if (isinstance(equation.left, tree.Apply) or equation.left == version.written.left)
        and not source.is_derived
    }
    put_in = {rewrite.equation for rewrite in version.rewrites if not rewrite.source.is_derived}
    return any(len({x.left for x in some}) < len(some) for some in (given, put_in))


def _has_odd_brackets(case: Case) -> bool:
    """Around a lone fraction they group nothing, so they may round it."""
    return may_round(case) or any(isinstance(x, tree.Div) for x in _bracketed(case.written))


def may_round(case: Case) -> bool:
    """Whether square brackets or braces may be floors or fractional parts."""
    if any(isinstance(x, tree.Symbol | tree.Number) for x in _bracketed(case.written)):
        return True
    has_any = any(node.brackets in ("[", "{") for node in walk(case.written))
    return has_any and bool(_ROUNDING.search(f"{case.wording.near} {case.wording.after}"))


def _bracketed(expr: Expr) -> Iterator[Expr]:
    """What is in square brackets or braces, other than to be raised or operated on."""
    is_operator = isinstance(expr, tree.Pow | tree.Derivative | tree.Binder | tree.Statistic)
    for position, part in enumerate(children(expr)):
        if part.brackets in ("[", "{") and not (is_operator and position == 0):
            yield part
        yield from _bracketed(part)


def may_be_matrices(case: Case, link: Relation) -> bool:
    """Whether it multiplies or divides by what the text may be calling matrices."""
    inverted = (x.base for x in nodes_of(link, tree.Pow) if x.exponent == -tree.ONE)
    is_said = _SHAPED.search(case.wording.sentence) or any(str(x).isupper() for x in inverted)
    shaped = {
        u
        for u in unknowns(link)
        if case.habits.is_matrix(u)
        or (
            is_said
            and re.fullmatch(r"[A-Z](?:_\w+)?", u.name)
            and not case.habits.is_a("scalar", u)
        )
    }
    products = (node.factors for node in nodes_of(link, tree.Mul))
    return any(unknowns(children(node)[1]) & shaped for node in nodes_of(link, tree.Div)) or (
        len(shaped) > 1
        and any(sum(bool(unknowns(x) & shaped) for x in factors) > 1 for factors in products)
    )

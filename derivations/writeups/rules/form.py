r"""A formula that cannot be what was meant, whatever its value.

Wrong: $\lim_{t \to 0} g(t) = \lim_{h \to 0} t^2$; $\sum_i a_i = n a_i$.
Fine: $\sum_{i=1}^n c$, and $p_i = w_i / \sum_i w_i$.
"""

from collections.abc import Iterator
from typing import NamedTuple

from derivations.writeups.judging.meanings import is_opaque
from derivations.writeups.model.habits import Habits
from derivations.writeups.reading.links import Member
from derivations.writeups.rows import Row
from derivations.writeups.shapes import has, has_permutations, nodes_of, size, unknowns
from numeric.certified.failures import Diverges, Undefined, Unsupported
from numeric.certified.interpreter import infinite_sign
from numeric.instances.evaluator import value_of
from numeric.instances.instance import Instance
from symbolic.algebra.grids import UnlikeShapes
from symbolic.statements.sorts import Form, Unknown
from symbolic.tree import nodes as tree
from symbolic.tree.latex_nodes import Operation, Over, Phrase, Primed
from symbolic.tree.nodes import Expr
from symbolic.tree.sort_nodes import Matrix
from symbolic.tree.traversal import children, free_symbols, substitute

_CONSTANTS, _VARIABLES = {"e", "i", "j", "pi"}, set("stuvwxyz")
_A_TERM, _MOVING = 3, set("qrvxy")
_NAMING = tree.Symbol, tree.Indexed, tree.Apply
_NAMES = {tree.Sum: "sum", tree.Product: "product", tree.Limit: "limit", tree.Integral: "integral"}


class Oddity(NamedTuple):
    why: str
    span: tuple[int, int] | None = None
    """Where it is in its formula, if that is less than the whole side."""


def doubt_on(row: Row, position: int, habits: Habits) -> Oddity | None:
    """On one side of a chain. It must look as wrong in every reading."""
    member = row.members[position]
    if member.side.is_doubtful or member.expr is None:
        return None
    if (usual := next(_in_the_tree(row, position, member.expr, habits), None)) is None:
        return None
    choices = ({doubt: k} for doubt, ways in [*member.doubts.items()] for k in range(1, ways))
    readings = (x for x in map(member.read, choices) if isinstance(x, Expr))
    return usual if all(any(_in_the_tree(row, position, x, habits)) for x in readings) else None


def _binders(expr: Expr) -> Iterator[tuple[str, tree.Binder]]:
    for node in nodes_of(expr, tree.Sum, tree.Product, tree.Limit, tree.Integral, Over):
        yield node.operator.lower() if isinstance(node, Over) else _NAMES[type(node)], node


def _mentions(expr: Expr, letter: str) -> bool:
    """Also within a name, as i is in x_i where that is not known to be a sequence."""
    names = {unknown.name for unknown in unknowns(expr)}
    return letter in names or any(
        letter in name.partition("_")[2] or name.split("_")[0] == letter.split("_")[0]
        for name in names
    )


def _in_the_tree(row: Row, position: int, expr: Expr, habits: Habits) -> Iterator[Oddity]:
    head = row.members[0].expr
    is_given = position == 1 == len(row.marks) and isinstance(head, _NAMING)
    for name, node in _binders(expr):
        x = node.variable.name
        is_idle = not _mentions(node.body, x) and not habits.may_vary(
            unknowns(node.body), Unknown(x)
        )
        is_idle &= _is_written(node, row.members[position])
        if is_idle and row.marks and (y := _instead(name, node, expr, row, position)):
            yield Oddity(f"the {name} is in {x}, but its formula is in {y}", node.span)
        elif is_idle and is_given and isinstance(node, tree.Sum) and size(node.body) > _A_TERM:
            yield Oddity(f"the sum is in {x}, but no term depends on {x}", node.span)
        if (
            isinstance(node, tree.Sum | tree.Integral)
            and infinite_sign(node.lower) == infinite_sign(node.upper) != 0
        ):
            yield Oddity(f"the {name} starts and ends at the same infinity", node.span)
        if isinstance(node, tree.Sum) and getattr(node.body, "variable", None) == node.variable:
            yield Oddity(
                f"two sums run over {x}, so one may be meant for another letter", node.span
            )
    yield from _escapes(row, position, expr) if position and not is_opaque(expr) else ()
    yield from _unused_argument(row, expr, habits) if position == 1 else ()
    yield from map(Oddity, _in_the_notation(expr))
    yield from _half_renamed(expr)


def _is_plain(letter: str) -> bool:
    return letter.isalpha() and letter.islower()


def _is_written(node: tree.Binder, member: Member) -> bool:
    """Its letter may only have been guessed, for a bare sum or for dots."""
    texts = [token.text for token in member.side.tokens]
    after = [texts[k + 1 : k + 2] for k, x in enumerate(texts) if x in ("\\sum", "\\prod")]
    is_bare = not after or any(x not in (["_"], ["^"]) for x in after)
    is_integral = isinstance(node, Over) and node.operator == "Integral"
    return isinstance(node, tree.Limit | tree.Integral) or is_integral or not is_bare


def _half_renamed(expr: Expr) -> Iterator[Oddity]:
    """A term over the sum of all such terms, where the sum keeps the term's own index in places."""
    for ratio in nodes_of(expr, tree.Div):
        if isinstance(total := ratio.denominator, tree.Sum | Over):
            j = total.variable.name
            for k in sorted(free_symbols(ratio.numerator) & free_symbols(total.body) - {j}):
                is_term = substitute(total.body, {j: tree.Symbol(k)}) == ratio.numerator
                terms = [x.indices for x in nodes_of(total.body, tree.Indexed)]
                if is_term and (tree.Symbol(k),) in terms and terms.count((total.variable,)) > 1:
                    yield Oddity(f"the sum is in {j}, but a {k} is left in it", total.span)


def _instead(name: str, node: tree.Binder, side: Expr, row: Row, position: int) -> str | None:
    """The one letter that stands where the variable of a sum, integral or limit would."""
    near = row.members[max(position - 1, 0) : position] or row.members[1:2]
    foreign = {y for y in free_symbols(node.body) & free_symbols(side) if _is_foreign(y, near)}
    bound = {x.variable.name for m in near if m.expr is not None for _, x in _binders(m.expr)}
    if isinstance(node.body, tree.Symbol):  # It varies without saying so, as v du does.
        return None
    if name == "limit":
        placed = foreign - _CONSTANTS
    elif name == "integral":
        # Fields vary over a region without saying so, and a capital is often a measure.
        x = node.variable.name
        is_region = isinstance(node, Over) and bool(node.domain.text) and x[0] in "xs"
        is_plain = _is_plain(x) and not is_region
        placed = {*filter(_is_plain, _arguments(node.body))} if is_plain else set()
        placed -= _MOVING if x == "t" else set()
    else:
        placed = set()
    found = foreign & (bound | placed)
    return found.pop() if len(found) == 1 else None


def _arguments(expr: Expr) -> set[str]:
    """The letters that stand alone in brackets, however those are read."""
    given = {x for call in nodes_of(expr, tree.Apply) for x in call.arguments}
    return {x.name for x in nodes_of(expr, tree.Symbol) if x.brackets or x in given}


def _escapes(row: Row, position: int, expr: Expr) -> Iterator[Oddity]:
    """A bound letter that also stands free. How far a sum reaches is known only if it is closed."""
    before = row.members[position - 1].expr
    earlier = [] if before is None else [*_binders(before)]
    own = [(name, x) for name, x in _binders(expr) if x.brackets or name == "integral"]
    for name, node in (*earlier, *own) if not has(expr, Phrase, tree.Statistic) else ():
        x, is_plain = node.variable.name, isinstance(node, tree.Sum | tree.Integral)
        is_plain |= isinstance(node, Over) and name == "sum" and not node.domain.text
        is_free = x in free_symbols(expr) and _is_foreign(x, row.members[:position])
        is_meant = _is_written(node, row.members[position - ((name, node) in earlier)])
        is_meant &= node.body != expr and x not in free_symbols(row.members[0].expr or tree.ONE)
        # As in x(u), or in the limits t^n and t^(n+1), it may be the name of something else.
        is_meant &= Unknown(x, Form.FUNCTION) not in unknowns(expr)
        is_meant &= not any(
            getattr(end, "base", None) == node.variable for end in children(node)[1:]
        )
        if is_plain and is_free and is_meant and _mentions(node.body, x):
            yield Oddity(f"the {name} is in {x}, but {x} also stands outside it")


def _unused_argument(row: Row, side: Expr, habits: Habits) -> Iterator[Oddity]:
    """A function is given by a formula in another letter than its own."""
    head, chains = row.members[0].expr, row.passage.chains
    if not isinstance(head, tree.Apply) or size(side) < 4 or is_opaque(side):
        return
    own = {x.name for x in head.arguments if isinstance(x, tree.Symbol)}
    letters = free_symbols(side) - _CONSTANTS - free_symbols(head)
    beside = {t.text for c in chains if c.is_aside for part in c.sides for t in part.tokens}
    for x in sorted(own & _VARIABLES - free_symbols(side) - beside):
        is_bound = any(node.variable.name == x for _, node in _binders(side))
        found = letters & (_arguments(side) if is_bound else _VARIABLES)
        is_lone = is_bound or (len(letters) == 1 == len(head.arguments))
        if len(found) == 1 and is_lone and not habits.may_vary(unknowns(side), Unknown(x)):
            why = f"{head.function} is a function of {x}, but its formula is in {min(found)}"
            yield Oddity(why)


def _in_the_notation(expr: Expr) -> Iterator[str]:
    for total in nodes_of(expr, Operation):
        inner = total.operands[0] if total.name == "sum" else None
        again = {x.variable.name for x in nodes_of(inner, tree.Sum)} if inner is not None else set()
        is_same = isinstance(inner, Operation) and inner.operands[1:] == total.operands[1:]
        if is_same or (again and again <= free_symbols(total.operands[1])):
            yield "two sums run over the same letter, so a letter or a term may be missing"
    if any(
        isinstance(x.operand, tree.Div) and not x.operand.brackets for x in nodes_of(expr, Primed)
    ):
        yield "a prime stands on no letter"
    if has(expr, Matrix) and not unknowns(expr) and not has_permutations(expr):
        try:
            value_of(expr, Instance())
        except UnlikeShapes as error:
            yield str(error)
        except (Undefined, Diverges, Unsupported):
            pass


def _is_foreign(letter: str, members: list[Member]) -> bool:
    """Whether none of these sides has it free."""
    return not any(
        letter in m.letters if m.expr is None else _mentions(m.expr, letter) for m in members
    )

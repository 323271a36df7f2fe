r"""A formula that cannot be what was meant, whatever its value.

Wrong: $\lim_{t \to 0} g(t) = \lim_{h \to 0} t^2$; $\sum_i a_i = n a_i$; a row that ends in $+$.
Fine: $\sum_{i=1}^n c$, and $p_i = w_i / \sum_i w_i$.
"""

from collections.abc import Iterator
from itertools import pairwise

from derivations.writeups.reading.links import Member
from derivations.writeups.rows import Row
from derivations.writeups.shapes import has, nodes_of, unknowns
from numeric.certified.failures import Diverges, Undefined, Unsupported
from numeric.certified.interpreter import infinite_sign
from numeric.instances.evaluator import value_of
from numeric.instances.instance import Instance
from symbolic.algebra.grids import UnlikeShapes
from symbolic.tree import nodes as tree
from symbolic.tree.latex_nodes import Operation, Over, Phrase, Primed
from symbolic.tree.nodes import Expr
from symbolic.tree.sort_nodes import Matrix
from symbolic.tree.traversal import free_symbols

_NAMES = {tree.Sum: "sum", tree.Product: "product", tree.Limit: "limit", tree.Integral: "integral"}


def doubt_on(row: Row, position: int) -> str | None:
    """On one side of a chain. It must look as wrong in every reading."""
    member = row.members[position]
    if member.side.is_doubtful:
        return None
    if member.expr is None:
        return next(_in_the_marks(row, position), None)
    readings = [
        member.expr,
        *(
            member.read({doubt: k})
            for doubt, ways in [*member.doubts.items()]
            for k in range(1, ways)
        ),
    ]
    found = [next(_in_the_tree(row, position, x), None) for x in readings if isinstance(x, Expr)]
    return found[0] if all(found) else None


def _in_the_marks(row: Row, position: int) -> Iterator[str]:
    member = row.members[position]
    marks = [token.text if token.kind == "mark" else "x" for token in member.side.tokens]
    if (
        not member.passage.is_display
        or len(marks) < 3
        or {"\\dots", "\\rangle", "\\("} & set(marks)
    ):
        return
    if marks[-1] in "+-" and marks[-2] in ("x", ")", "}") and position < len(row.marks):
        yield f"this side ends in {marks[-1]}, so a term may be missing"
    if any(first in ("+", "\\cdot") and second == "+" for first, second in pairwise(marks)):
        yield "two signs stand together, so something between them may be missing"
    sides = (side for chain in member.passage.chains for side in chain.sides)
    whole = [token.text for side in sides for token in side.tokens if token.kind == "mark"]
    open_ = sum(map(whole.count, "([")) - sum(map(whole.count, ")]"))
    if (
        not any(t.kind == "text" for t in member.side.tokens)
        and abs(open_) == 1
        and marks.count("(") - marks.count(")") == open_
        and "\\left." not in whole
    ):
        yield (
            "a bracket is never closed"
            if open_ > 0
            else "a bracket is closed that was never opened"
        )


def _binders(expr: Expr) -> Iterator[tuple[str, tree.Binder]]:
    for node in nodes_of(expr, tree.Sum, tree.Product, tree.Limit, tree.Integral, Over):
        if not isinstance(node, Over):
            yield _NAMES[type(node)], node
        elif node.operator != "Integral":
            yield node.operator.lower(), node


def _mentions(expr: Expr, letter: str) -> bool:
    """Also within a name, as i is in x_i where that is not known to be a sequence."""
    names = {unknown.name for unknown in unknowns(expr)}
    return letter in names or any(
        letter in name.partition("_")[2] or name.split("_")[0] == letter.split("_")[0]
        for name in names
    )


def _in_the_tree(row: Row, position: int, expr: Expr) -> Iterator[str]:
    others = [m for k, m in enumerate(row.members) if k != position]
    before = [m.expr for m in row.members[max(position - 1, 0) : position] if m.expr is not None]
    bound_before = {node.variable.name for x in before for _, node in _binders(x)}
    for name, node in _binders(expr):
        x = node.variable.name
        inside = free_symbols(node.body) & free_symbols(expr)
        strays = sorted(
            y for y in inside if _is_foreign(y, row.members[position - 1 : position] or others)
        )
        is_index = {y for term in nodes_of(node.body, tree.Indexed) for y in free_symbols(term)}
        strays = [
            y
            for y in strays
            if y in bound_before
            or (y in is_index and y in "ijkt" and name in ("sum", "product") and len(inside) == 1)
        ]
        if not _mentions(node.body, x) and len(strays) == 1 and others:
            yield f"the {name} is in {x}, but its formula is in {strays[0]}"
        if (
            isinstance(node, tree.Sum | tree.Integral)
            and infinite_sign(node.lower) == infinite_sign(node.upper) != 0
        ):
            yield f"the {name} starts and ends at the same infinity"
        if (
            name == "sum"
            and getattr(node.body, "variable", None) == node.variable
            and type(node.body) is type(node)
        ):
            yield f"two sums run over {x}, so one may be meant for another letter"
    for total in nodes_of(expr, Operation):
        inner = total.operands[0] if total.name == "sum" else None
        if isinstance(inner, Operation) and (inner.name, inner.operands[1:]) == (
            "sum",
            total.operands[1:],
        ):
            yield "two sums run over the same letter, so one may be meant for another"
    if any(
        isinstance(x.operand, tree.Div) and not x.operand.brackets for x in nodes_of(expr, Primed)
    ):
        yield "a prime stands on no letter"
    counted = {
        node.variable.name
        for x in (*before, expr)
        for name, node in _binders(x)
        if name == "sum" and _mentions(node.body, node.variable.name)
    }
    if position and not has(expr, Phrase):
        for x in sorted(counted & free_symbols(expr)) if not has(expr, tree.Statistic) else ():
            if _is_foreign(x, row.members[:position]):
                yield f"{x} is the index of a sum, but also stands outside it"
    if any(nodes_of(expr, Matrix)) and not unknowns(expr):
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

r"""Arithmetic of whole numbers modulo a number.

Wrong: $13 \cdot 15 \equiv 1 \pmod{19}$.  Right: $13 \cdot 3 \equiv 1 \pmod{19}$.
"""

import re
from dataclasses import replace

from derivations.judging.proof_gate import proved_at
from derivations.judging.refutation_gate import refuted_at
from derivations.writeups.judging.link_case import Ruling, skipped
from derivations.writeups.model.wording import Stance, Wording
from derivations.writeups.reading.links import Link
from derivations.writeups.shapes import nodes_of
from symbolic.tree import nodes as tree
from symbolic.tree.latex_nodes import Operation
from symbolic.tree.nodes import Expr, Relation
from symbolic.tree.traversal import children

_HIGHEST = 10_000
_FILLER = r"(?:[\s,$~{}()*]|\\(?:text|mathrm|quad|[ ,;()]))*"
_REMAINDER = re.compile(
    rf"{_FILLER}(?:with(?: a)?)?{_FILLER}remainder(?: of)?{_FILLER}(\d{{1,9}})"
    r"(?:\s*(?:\$+|\\[)\]])?\s*(?:[.,;:)](?:\s|$)|\n|$))"
)


def ruling(link: Link, wording: Wording) -> Ruling:
    sides = [member.expr for member in link.members if member.expr is not None]
    moduli = {x.operands[-1] for side in sides for x in nodes_of(side, Operation) if _is_mod(x)}
    found, stated = None, link.statement
    if stated is not None and len(moduli) == 1 and link.mark in ("=", "\\equiv"):
        left, right = (children(x)[0] if _is_mod(x) else x for x in children(stated))
        claim = Relation("==", tree.Call("Mod", (left - right, modulus := moduli.pop())), tree.ZERO)
        if all(map(_is_whole, (left, right, modulus))):
            found = proved_at(claim, {}, f"exact, modulo {modulus}")
            is_supposed = wording.stance == Stance.SUPPOSED and not link.position
            if not found and not (wording.is_denied or is_supposed):
                found = refuted_at(claim, {}, f"the sides leave other remainders modulo {modulus}")
    if not found:
        return skipped("modular arithmetic")
    found = replace(found, statement=stated, claim="", sides=None, rule="figure")
    return Ruling(found, is_idle=True)


def with_remainder(link: Link, wording: Wording) -> Ruling | None:
    """As in 17 ÷ 5 = 3 remainder 2."""
    ratio, tokens, passage = link.left.expr, link.right.side.tokens, link.passage
    if not isinstance(ratio, tree.Div) or not tokens or link.mark != "=" or link.position:
        return None
    rest = _REMAINDER.match(f"{passage.text[tokens[0].end :]} {passage.after[:60]}")
    quotient, (top, bottom) = tokens[0].text, children(ratio)
    if not rest or not quotient.isdecimal() or wording.is_denied or wording.is_other_arithmetic:
        return None
    if not (_is_whole(top) and _is_whole(bottom)):
        return None
    left = tree.as_expr(int(rest[1]))
    claim = Relation("==", top, tree.as_expr(int(quotient)) * bottom + left)
    found = proved_at(tree.all_of(claim, left < bottom), {}, "exact, with its remainder")
    found = found or refuted_at(claim, {}, f"the quotient and {left} do not make it up")
    if found is None:
        return None
    return Ruling(replace(found, statement=claim, claim="", rule="figure"), is_idle=True)


def _is_mod(node: Expr) -> bool:
    return isinstance(node, Operation) and node.name == "mod"


def _is_whole(expr: Expr) -> bool:
    """By its form: an inverse or a fraction means something else here."""
    if isinstance(expr, tree.Pow):
        count = expr.exponent
        return _is_whole(expr.base) and isinstance(count, tree.Number) and count.value < _HIGHEST
    if isinstance(expr, tree.Number):
        return expr.value.denominator == 1
    return isinstance(expr, tree.Neg | tree.Add | tree.Mul) and all(map(_is_whole, children(expr)))

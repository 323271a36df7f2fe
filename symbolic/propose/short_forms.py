"""The forms that a result may be printed in, the shortest first."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import sympy

from symbolic.algebra.presentation import ink, with_plain_counters
from symbolic.propose.desk import Desk, tried
from symbolic.tree import nodes as tree
from symbolic.tree.nodes import Expr
from symbolic.tree.traversal import has_node, walk

_SHORT_ENOUGH = 4.0
_MAX_INK = 250.0
_FAMILIAR = {"sqrt", "exp", "Abs", "factorial", "gamma", "binomial", "sin", "cos", "tan"}
"""A shorter form that brings in any other function is seldom a simpler one."""
_REWRITINGS: list[Callable[[Any], Any]] = [
    sympy.simplify,
    lambda f: sympy.factor(sympy.powsimp(sympy.expand(f))),
    lambda f: sympy.logcombine(sympy.expand(f)),
    lambda f: (
        sympy.apart(
            f,
            *{
                sympy.exp(-e.args[0]) if e.args[0].could_extract_minus_sign() else e
                for e in f.atoms(sympy.exp)
            },
        )
        if f.has(sympy.exp)
        else f
    ),
    lambda f: sympy.gammasimp(sympy.expand_func(f)),
]


def short_forms(expr: Expr, desk: Desk) -> list[Expr]:
    """Each should equal `expr`, which is among them."""
    plain = with_plain_counters(expr, desk.subject)
    tidied = with_plain_counters(desk.tidy(plain), desk.subject)

    def rewritten(rewrite: Callable[[Any], Any]) -> Iterator[Expr]:
        form = desk.neat(desk.ask(rewrite, desk.out(tidied)))
        if _functions(form) <= _functions(tidied) | _FAMILIAR:
            yield form

    # Tidying has already tried all that helps with a rational function.
    is_worthwhile = (
        _SHORT_ENOUGH < ink(tidied) < _MAX_INK
        and bool(_functions(tidied) - {"Max", "Min"})
        and not has_node(tidied, tree.Piecewise)
    )
    others = tried(*(partial(rewritten, rewrite) for rewrite in _REWRITINGS * is_worthwhile))
    return sorted(dict.fromkeys([plain, tidied, *others]), key=lambda form: round(ink(form), 3))


def _functions(expr: Expr) -> set[str]:
    return {node.function for node in walk(expr) if isinstance(node, tree.Call)}

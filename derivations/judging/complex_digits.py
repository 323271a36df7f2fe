"""Closed formulas with matrices or complex numbers in them, as real ones that have digits."""

from contextlib import suppress
from dataclasses import field, replace
from typing import Any

from derivations.judging import kernel
from numeric.certified.enclosure import decide
from numeric.certified.precision import flint_precision
from numeric.instances import complex_balls as complexes
from numeric.instances.evaluator import value_of
from numeric.instances.instance import Instance
from symbolic.algebra.dimensions import SCALAR, Shapes
from symbolic.errors import InvalidInput, Unsupported
from symbolic.methods.other_sorts.complex_parts import Parts
from symbolic.methods.other_sorts.components import Components
from symbolic.methods.other_sorts.problem import Problem
from symbolic.statements.domain import needing
from symbolic.tree import nodes as tree
from symbolic.tree.nodes import Expr, as_expr, node_class
from symbolic.tree.sort_nodes import IMAGINARY_UNIT
from symbolic.tree.traversal import free_symbols, fresh_symbol, has_node, substitute, transform


@node_class
class _Part(Expr):
    """A leaf for the real or the imaginary part, from Arb's complex balls."""

    label: str
    place: int
    formula: Expr = field(compare=False)
    """No child of the leaf, and so out of reach of the engines for real numbers."""

    def enclosure(self, bits: int) -> Any:
        with flint_precision(bits):
            return complexes.parts(value_of(self.formula, Instance()))[self.place]

    def __str__(self) -> str:
        return f"{('re', 'im')[self.place]}({self.label})"


def real_parts(closed: Expr) -> tuple[Expr, Expr]:
    real, imag = (transform(part, _with_own_letter) for part in _parts(closed))
    return real, imag


def _with_own_letter(node: Expr) -> Expr:
    """A message may quote it, and the author's k has become k'0'0 on the way."""
    if not isinstance(node, tree.Binder) or "'" not in node.variable.name:
        return node
    own = fresh_symbol(node.variable.name.partition("'")[0], free_symbols(node))
    return replace(node, body=substitute(node.body, {node.variable.name: own}), variable=own)


def _parts(closed: Expr) -> tuple[Expr, Expr]:
    shapes = Shapes({})
    typed = shapes.typed(substitute(closed, {"I": IMAGINARY_UNIT}))
    if shapes.of(typed) != SCALAR:
        raise InvalidInput(f"{closed} is a matrix; ask for one entry(…) of it")
    problem = Problem(typed, (), {})
    with suppress(Unsupported):
        scalar = as_expr(Components(problem, shapes).value(typed))
        if not problem.is_complex(typed):
            return scalar, tree.ZERO
        parts = Parts(problem, kernel.holds)
        real, imag = parts.split(scalar)
        if (
            not has_node(real + imag, tree.Apply)
            and parts.is_exact
            and all(map(decide, parts.facts))
        ):
            return needing(real, parts.limits, beside=imag), imag
    is_real = getattr(typed, "function", "") in ("re", "im", "Abs", "arg")
    return _Part(str(closed), 0, typed), tree.ZERO if is_real else _Part(str(closed), 1, typed)

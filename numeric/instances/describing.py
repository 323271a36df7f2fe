"""Values and instances, in the plain text that a reader can check them from."""

from fractions import Fraction
from typing import Any

from flint import arb

from numeric.certified import balls
from numeric.instances.complex_balls import Complex
from numeric.instances.instance import Instance, Slot
from symbolic.algebra import grids
from symbolic.statements.sorts import Form
from symbolic.tree.nodes import Apply, Indexed, Symbol


def text_of(value: Any, digits: int = 6) -> str:
    if isinstance(value, grids.Stretch):
        return f"{text_of(value.factor, digits)}*Identity"
    if isinstance(value, grids.Grid):
        rows = [", ".join(text_of(entry, digits) for entry in row) for row in value.rows]
        return (
            f"Matrix([{', '.join(rows if len(value.rows[0]) == 1 else (f'[{r}]' for r in rows))}])"
        )
    if isinstance(value, Complex):
        real, imag = text_of(value.real, digits), text_of(value.imag, digits)
        size = imag.removeprefix("-")
        term = "I" if size == "1" else f"{size}*I"
        if "0" in (real, imag):
            return real if imag == "0" else "-" * (size != imag) + term
        return f"{real} {'+' if size == imag else '-'} {term}"
    if type(value) is Fraction and abs(value.numerator) * value.denominator < 10**12:
        return str(value)
    if isinstance(value, Fraction | arb):
        ball = balls.ball(value)
        return "0" if ball.contains(0) else str(ball.str(digits, radius=False))
    return str(value)


def described(instance: Instance) -> dict[str, Fraction | str]:
    """A random variable is its list of values, beside the list of their chances."""
    shown: dict[str, Fraction | str] = {}
    for slot, value in instance.values.items():
        if slot.outcome is None:
            shown[str(slot)] = value if type(value) is Fraction else text_of(value, 30)
            continue
        own = slot._replace(outcome=None)
        source = own if slot.unknown in instance.independent else None
        chances = instance.chances.get(source, ())
        column = (instance.values.get(Slot(*own[:2], k), "any") for k in range(len(chances)))
        shown[str(own)] = f"({', '.join(map(text_of, column))})"
        shown["chances" + f" of {own}" * bool(source)] = f"({', '.join(map(str, chances))})"
    for (name, form), formula in instance.formulas.items():
        kind = Apply if form == Form.FUNCTION else Indexed
        head = kind(name, tuple(map(Symbol, formula.parameters))) if formula.parameters else name
        shown[str(head)] = str(formula.body)
    for name, joint in instance.joints.items():
        cells = (f"{p} at ({', '.join(map(str, cell))})" for cell, p in joint.chances.items())
        shown[f"{name}({', '.join(joint.variables)})"] = ", ".join(cells)
    return dict(sorted(shown.items()))

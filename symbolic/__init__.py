"""Expressions and exact reasoning. No files, no terminal."""

from typing import Any

from symbolic.displays import DISPLAYS


def _as_text(expr: Any) -> str:
    from symbolic.notation.text.printer import to_text

    DISPLAYS["tree as text"] = to_text
    return to_text(expr)


def _as_latex(expr: Any) -> str:
    from symbolic.notation.latex_out.typesetting import notebook_latex

    return notebook_latex(expr)


def _in_sympy(expr: Any) -> Any:
    from symbolic.propose.bridge import for_caller

    return for_caller(expr)


DISPLAYS.update({"tree in SymPy": _in_sympy, "tree as text": _as_text, "tree as LaTeX": _as_latex})

"""Checks the maths in a write-up. Every public name is listed in docs/reference.md."""

from functools import partial
from typing import Any

import lazy_loader

from symbolic.displays import DISPLAYS

# Names load on first use, so that the command starts quickly. They are listed in __init__.pyi.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)


def _in_notebook(display: str, subject: Any) -> Any:
    from derivations.export import notebook

    return getattr(notebook, display)(subject)


def _checked_html(derivation: Any) -> Any:
    from derivations.checking import check

    return _in_notebook("report_html", check(derivation))


DISPLAYS.update(
    {
        "finding as HTML": partial(_in_notebook, "finding_html"),
        "finding as LaTeX": partial(_in_notebook, "finding_latex"),
        "report as HTML": partial(_in_notebook, "report_html"),
        "derivation as HTML": _checked_html,
    }
)

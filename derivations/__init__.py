"""Checks the maths in a write-up. Every public name is listed in docs/reference.md."""

from importlib import import_module
from typing import Any

# Names load on first use, so that the command starts without SymPy or NumPy.
_HOMES = {
    "Finding": "derivations.report",
    "Report": "derivations.report",
    "Verdict": "derivations.report",
    "InvalidInput": "derivations.errors",
}
__all__ = sorted(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'derivations' has no attribute {name!r}")
    globals()[name] = value = getattr(import_module(_HOMES[name]), name)
    return value


def __dir__() -> list[str]:
    return __all__

"""Where in the author's file a call stands."""

import linecache
import sys
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import ParamSpec, TypeVar

from derivations.model.report import Place
from symbolic.errors import InvalidInput

_HERE = str(Path(__file__).parent)
_LONGEST_CALL = 12
_P = ParamSpec("_P")
_T = TypeVar("_T")


class PlacedError(InvalidInput):
    """Bad input whose message already names its place."""


def calling_place(formula: object = None) -> Place:
    """The author's current line or, if `formula` is text just below it, the line with that text."""
    frame = sys._getframe(1)
    while frame.f_back and frame.f_code.co_filename.startswith(_HERE):
        frame = frame.f_back
    path, first = frame.f_code.co_filename, frame.f_lineno
    if isinstance(formula, str) and formula:
        for line in range(first, first + _LONGEST_CALL):
            source = linecache.getline(path, line).rstrip()
            column = max(source.find(f"{quote}{formula}{quote}") for quote in "'\"")
            if column >= 0:
                return Place(path, line, column + 2, len(formula), source)
            if source.count(")") > source.count("(") or (line == first and source.endswith(")")):
                break
    source = linecache.getline(path, first).rstrip()
    return Place(path, first, len(source) - len(source.lstrip()) + 1, len(source.strip()), source)


def placing_errors(method: Callable[_P, _T]) -> Callable[_P, _T]:
    """Put the author's file and line in front of any complaint about the arguments."""

    @wraps(method)
    def placed(*args: _P.args, **kwargs: _P.kwargs) -> _T:
        try:
            return method(*args, **kwargs)
        except PlacedError:
            raise
        except InvalidInput as error:
            place = calling_place(getattr(error, "source", None))
            raise PlacedError(f"{place.path}:{place.line}: {error}") from None

    return placed

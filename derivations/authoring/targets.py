"""Finding and loading derivations: the built-in ones by name, and users' own from .py files."""

import pkgutil
import runpy
import sys
import traceback
from contextlib import redirect_stdout
from importlib import import_module
from pathlib import Path

from derivations.authoring.derivation import Derivation
from derivations.authoring.parameters import settled_parameters
from derivations.authoring.places import PlacedError
from derivations.authoring.review import closed_values
from symbolic.errors import InvalidInput
from symbolic.tree.nodes import Expr

_CATALOG = "derivations.catalog"
"""The built-ins are loaded as users' files are, by name."""


def built_in_names() -> list[str]:
    return sorted(module.name for module in pkgutil.iter_modules(import_module(_CATALOG).__path__))


def is_derivation(target: str) -> bool:
    """Whether `target` names a built-in or a .py file, rather than write-ups."""
    return target in built_in_names() or target.endswith(".py")


def load(target: str) -> dict[str, Derivation]:
    """The derivations that a built-in or a file defines, by the name of their report."""
    if target in built_in_names():
        names = vars(import_module(f"{_CATALOG}.{target}"))
    else:
        names = _run(Path(target))
    found = {value: name for name, value in names.items() if isinstance(value, Derivation)}
    if not found:
        raise InvalidInput(f"{target} defines no Derivation; `derive new NAME` writes an example")
    stem = Path(target).stem
    return {
        d.name or (stem if len(found) == 1 else f"{stem}-{name}"): d for d, name in found.items()
    }


def values_of(target: str) -> dict[str, Expr]:
    """The named values of a built-in or a .py file, as closed formulas."""
    return {
        name: value
        for derivation in load(target).values()
        for name, value in closed_values(derivation, settled_parameters(derivation, {})).items()
    }


def _run(path: Path) -> dict[str, object]:
    if not path.is_file():
        raise InvalidInput(f"{path}: there is no such file")
    # Last, so that the file can import its neighbours but they cannot shadow a library.
    if (folder := str(path.resolve().parent)) not in sys.path:
        sys.path.append(folder)
    try:
        with redirect_stdout(sys.stderr):
            return runpy.run_path(str(path), run_name=path.stem)
    except PlacedError:
        raise
    except SyntaxError as error:
        raise InvalidInput(f"{error.filename or path}:{error.lineno or 1}: {error.msg}") from None
    except (Exception, SystemExit) as error:
        frames = traceback.extract_tb(error.__traceback__)
        lines = [f":{frame.lineno}" for frame in frames if frame.filename == str(path)]
        kind = "" if isinstance(error, InvalidInput) else f"{type(error).__name__}: "
        raise InvalidInput(f"{path}{''.join(lines[-1:])}: {kind}{error}") from None

"""The `[tool.derive]` table of the nearest pyproject.toml."""

import tomllib
from dataclasses import dataclass, fields
from fnmatch import fnmatch
from pathlib import Path

from derivations.model.formulas import read_condition
from symbolic.errors import InvalidInput


@dataclass(frozen=True)
class Settings:
    root: Path
    """The project's folder. Nothing outside it is read on a document's say-so."""
    exclude: tuple[str, ...] = ()
    macros: tuple[str, ...] = ()
    functions: tuple[str, ...] = ()
    names: tuple[str, ...] = ()
    assume: tuple[str, ...] = ()

    def excludes(self, path: Path) -> bool:
        inside = (path.parent.resolve() / path.name).relative_to(self.root)
        names = [part.as_posix() for part in (inside, *inside.parents[:-1])]
        return any(fnmatch(name, wanted.rstrip("/")) for name in names for wanted in self.exclude)


def settings_for(folder: Path) -> Settings:
    """The project is the nearest folder with a pyproject.toml or a .git, else `folder` itself."""
    folder = folder.resolve()
    for root in (folder, *folder.parents):
        if (root / "pyproject.toml").is_file():
            return _read(root / "pyproject.toml")
        if (root / ".git").exists():
            return Settings(root)
    here = Path.cwd().resolve()
    return Settings(here if folder.is_relative_to(here) and here.parent != here else folder)


def _read(path: Path) -> Settings:
    try:
        table = (
            tomllib.loads(path.read_text(encoding="utf-8-sig")).get("tool", {}).get("derive", {})
        )
        entries = dict(table.items())
    except (OSError, ValueError, AttributeError) as error:
        raise InvalidInput(f"{path}: {error}") from None
    known = [field.name for field in fields(Settings)][1:]
    for key, value in entries.items():
        if key not in known:
            raise InvalidInput(f"{path}: [tool.derive] has {', '.join(known)}, but no {key!r}")
        if not isinstance(value, list) or not all(isinstance(item, str) for item in value):
            raise InvalidInput(f"{path}: {key} in [tool.derive] is a list of strings")
    settings = Settings(path.parent, **{key: tuple(value) for key, value in entries.items()})
    if lost := [name for name in settings.macros if not (path.parent / name).exists()]:
        raise InvalidInput(f"{path}: macros in [tool.derive] names {lost[0]}, which is not there")
    try:
        for condition in settings.assume:
            read_condition(condition, settings.functions)
    except InvalidInput as error:
        raise InvalidInput(f"{path}: assume in [tool.derive]: {error}") from None
    return settings

"""Copies a function, and all that it can reach, with other values for its parameters.

A parameter is a tree, on which `==` and `if` ask about the tree and not about the number. In the
copy a number stands in its place, whether it is found in a helper, a list, an object or a module.
"""

from __future__ import annotations

import builtins
import gc
import io
import sys
import sysconfig
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dis import opmap
from enum import Enum
from fractions import Fraction
from functools import cache, cached_property, lru_cache
from itertools import islice
from operator import is_
from types import (
    CellType,
    CodeType,
    FunctionType,
    GetSetDescriptorType,
    MappingProxyType,
    MemberDescriptorType,
    MethodType,
    ModuleType,
)
from typing import Any

from derivations.model.formulas import read
from derivations.processes.operands import Operand
from derivations.processes.stand_ins import Members, Spent, Table, generator_states, stand_in_for
from derivations.processes.tracing import UNREPEATABLE
from numeric.certified.failures import Undefined
from symbolic.errors import InvalidInput
from symbolic.tree.nodes import Expr

_PLAIN = frozenset([type(None), bool, int, float, complex, str, bytes, range, Fraction, object])
_PARTS_SEARCHED = 500
_OURS = {part.__module__.partition(".")[0] for part in (Spent, Undefined, Expr)}
"""The three packages of this library, by whatever names they are installed under."""


class _Window:
    """Onto a module or an object of ours, whose parts are copied as they are asked for."""

    def __init__(self, whole: object, copier: Copier) -> None:
        self._whole, self._copier = whole, copier

    def __getattr__(self, name: str) -> Any:
        return self._copier.copy(getattr(self._whole, name))


class Copier:
    def __init__(self, root: Callable[..., object], number: Callable[[Expr], Any] | None) -> None:
        """With no `number` to put for them, the parameters stay as they are."""
        self._home, self._number = root.__module__ or "", number
        self._root = root
        self.has_handlers = False
        self._copies: dict[int, tuple[object, Any]] = {}
        self._watched: list[tuple[object, list[object]]] = []
        self._builtins = {
            **vars(builtins),
            "print": lambda *arguments, **named: None,
            "__import__": lambda *a, **k: self.copy(__import__(*a, **k)),
        }

    def copy(self, thing: Any) -> Any:
        if type(thing) in _PLAIN or isinstance(thing, Operand):
            return thing
        if id(thing) not in self._copies:
            self._note(thing, self._copied(thing))
        return self._copies[id(thing)][1]

    @contextmanager
    def watching(self) -> Iterator[None]:
        """Refuses a step that leaves a mark outside the state, as the next could depend on it."""
        before = generator_states()
        yield
        changed = any(not _are_same(_contents(thing), old) for thing, old in self._watched)
        if changed or before != generator_states()[: len(before)]:
            raise InvalidInput(UNREPEATABLE)

    def _note(self, thing: object, copy: Any) -> Any:
        """Called before a copy is filled, so that it may contain itself."""
        self._copies[id(thing)] = thing, copy
        return copy

    def _watch(self, thing: Any) -> Any:
        self._watched.append((thing, _contents(thing)))
        return thing

    def _is_authors(self, module: str | None) -> bool:
        package = (module or "").partition(".")[0]
        if module == self._home or package in _OURS:
            return module == self._home
        return package == self._home.partition(".")[0] or not _is_library(package)

    def _copied(self, thing: Any) -> Any:
        kind = type(thing)
        package = str(kind.__module__).partition(".")[0]
        if _is_formula(thing):
            with suppress(InvalidInput):
                return self._number(read(thing)) if self._number else thing
            return thing
        if (stand_in := stand_in_for(thing)) is not None:
            return stand_in
        match thing:
            case ModuleType():
                self._watch(vars(module := _Window(thing, self)))
                return module
            case FunctionType():
                is_own = thing is self._root or self._is_authors(thing.__globals__.get("__name__"))
                # A library's decorator may hold one of the author's functions.
                if is_own or (thing.__closure__ and not _makes_formulas(thing)):
                    return self._function(thing)
                return self._maker(thing)
            case type():
                if not self._is_authors(thing.__module__):
                    return self._maker(thing) if thing.__name__ == "Symbol" else thing
                if _is_plain_metaclass(kind):
                    return self._class(thing)
                return self._shared(thing, *vars(thing).values())
            case CodeType():
                self.has_handlers |= opmap["PUSH_EXC_INFO"] in thing.co_code[::2]
                return thing.replace(co_consts=self.copy(thing.co_consts))
            case MethodType() if not self._is_authors(thing.__module__) and _makes_formulas(thing):
                return self._maker(thing)
            case MethodType():
                return MethodType(self.copy(thing.__func__), self.copy(thing.__self__))
            case staticmethod() | classmethod():
                return kind(self.copy(thing.__func__))
            case property():
                return property(*map(self.copy, (thing.fget, thing.fset, thing.fdel)))
            case cached_property():
                cached = cached_property(self.copy(thing.func))
                cached.attrname = thing.attrname
                return cached
            case Iterator() if not issubclass(kind, io.IOBase):
                return Spent()
        if kind.__name__ == "_lru_cache_wrapper":
            return lru_cache(self.copy(thing.__wrapped__))
        if kind is tuple:
            return tuple(map(self.copy, thing))
        if kind in (set, frozenset, dict) and isinstance(
            hidden := self._shared(thing, *thing), Spent
        ):
            return hidden
        if kind in (set, frozenset):
            return self._watch(Members(map(self.copy, thing)))
        if kind is list:
            self._note(thing, items := list[Any]()).extend(map(self.copy, thing))
            return self._watch(items)
        if kind in (dict, MappingProxyType):
            self._note(thing, table := Table()).update(map(self.copy, list(thing.items())))
            return self._watch(table)
        is_authors = self._is_authors(kind.__module__)
        is_data = is_authors or package in sys.stdlib_module_names or package == "numpy"
        if is_data and not isinstance(thing, Enum) and not hasattr(kind, "__del__"):
            with suppress(Exception):  # What cannot be pickled, such as a lock, is shared.
                return self._rebuilt(thing, *thing.__reduce_ex__(4))
        if package in _OURS:
            return _Window(thing, self)
        return self._shared(thing, thing, *(vars(kind).values() if is_authors else ()))

    def _shared(self, thing: Any, *parts: object) -> Any:
        """What is not copied must not have a parameter in these parts of it."""
        pending = [part for part in parts if type(part) not in _PLAIN]
        for part in islice(pending, _PARTS_SEARCHED) if self._number else ():
            if _is_formula(part):
                return Spent(f"keep the parameter {part} in a variable, a list or a plain object")
            if isinstance(part, FunctionType) and self._is_authors(part.__module__):
                pending += [*map(part.__globals__.get, _names(part.__code__)), part.__closure__]
            elif not isinstance(part, type | ModuleType | FunctionType):
                pending += gc.get_referents(part)
        return thing

    def _maker(self, function: Any) -> Any:
        """A function of ours or of SymPy's may make a parameter on the spot."""
        is_for_steps = str(function.__module__).startswith(__package__)
        if not self._number or is_for_steps or not _makes_formulas(function):
            return function
        return lambda *arguments, **named: self.copy(function(*arguments, **named))

    def _function(self, function: FunctionType) -> FunctionType:
        scope = {"__builtins__": self._builtins}
        cells = function.__closure__ or ()
        fresh = [
            (cell, self._note(cell, CellType())) for cell in cells if id(cell) not in self._copies
        ]
        code, closure = self.copy(function.__code__), tuple(map(self.copy, cells))
        self._note(function, copy := FunctionType(code, scope, function.__name__, None, closure))
        for old, new in fresh:
            with suppress(ValueError):  # It is still empty.
                new.cell_contents = self.copy(old.cell_contents)
            self._watch(new)
        for name in (*_names(function.__code__), "__name__", "__package__"):
            if name in function.__globals__:
                scope[name] = self.copy(function.__globals__[name])
        copy.__defaults__ = self.copy(function.__defaults__)
        copy.__kwdefaults__ = dict(self.copy(function.__kwdefaults__ or {}))
        vars(copy).update(self.copy(vars(function)))
        self._watch(scope)
        self._watch(vars(copy))
        return copy

    def _class(self, kind: type) -> type:
        members = {
            name: member
            for name, member in vars(kind).items()
            if not isinstance(member, MemberDescriptorType | GetSetDescriptorType)
            and name != "_abc_impl"
        }
        copy = self._note(kind, type(kind)(kind.__name__, self.copy(kind.__bases__), members))
        for name, member in members.items():
            if not name.startswith("__") or isinstance(member, FunctionType):
                setattr(copy, name, self.copy(member))
        self._watch(gc.get_referents(vars(copy))[0])
        return copy  # type: ignore[no-any-return]

    def _rebuilt(
        self, thing: Any, make: Any, arguments: Any, state: Any = None, *items: Any
    ) -> Any:
        """By the protocol that `pickle` and `copy` use."""
        copy = self._note(thing, self.copy(make)(*map(self.copy, arguments)))
        if state is not None and hasattr(copy, "__setstate__"):
            copy.__setstate__(self.copy(state))
        elif state is not None:
            for part in state if isinstance(state, tuple) else [state]:
                for name, value in (part or {}).items():
                    object.__setattr__(copy, name, self.copy(value))
        listed, paired = (*items, None, None)[:2]
        for item in listed or ():
            copy.append(self.copy(item))
        for key, value in paired or ():
            copy[self.copy(key)] = self.copy(value)
        self._watch(getattr(copy, "__dict__", None))
        return self._watch(copy)


def _makes_formulas(function: object) -> bool:
    return str(function.__module__).partition(".")[0] in {*_OURS, "sympy"}


def _is_formula(thing: object) -> bool:
    is_sympys = str(type(thing).__module__).startswith("sympy.")
    return isinstance(thing, Expr) or (is_sympys and hasattr(type(thing), "free_symbols"))


@cache
def _is_library(package: str) -> bool:
    folders = tuple(sysconfig.get_path(name) for name in ("purelib", "platlib"))
    file = getattr(sys.modules.get(package), "__file__", None) or ""
    is_installed = file.startswith(folders) or "site-packages" in file
    return package != "__main__" and (package in sys.stdlib_module_names or is_installed)


def _is_plain_metaclass(metaclass: type) -> bool:
    """Whether making a second class of this kind does nothing else."""
    return metaclass.__module__ in ("builtins", "abc")


def _names(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _names(constant)


def _contents(thing: Any) -> list[object]:
    if hasattr(type(thing), "tobytes") and not isinstance(thing, type):
        return [thing.tobytes()]
    return gc.get_referents(thing)


def _are_same(new: list[object], old: list[object]) -> bool:
    if len(old) == 1 and isinstance(old[0], bytes):
        return new == old
    return len(new) == len(old) and all(map(is_, new, old))

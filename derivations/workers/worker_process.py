"""The inside of a worker: take a task from standard input, run it, and say how it went."""

import builtins
import faulthandler
import gc
import os
import pickle
import signal
import sys
import threading
import traceback
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from enum import Enum, auto
from importlib import import_module
from typing import Any, BinaryIO

from symbolic.budget import OutOfTime, discount, now

MEMORY_LIMIT = 4 << 30
LOADING_SECONDS = 120.0
"""How long starting up, or one import, may take."""

_PR_SET_PDEATHSIG = 1
_MODULES_IN_A_LIBRARY = 20
_replies: BinaryIO | None = None


class News(Enum):
    """What a worker tells its parent. Each piece of news comes with one value."""

    CLOCK = auto()  # Kill me after this many more seconds.
    INTERIM = auto()
    RETURNED = auto()
    RAISED = auto()
    GAVE_UP = auto()
    DIED = auto()  # The parent's own conclusion, when the pipe closes.


def in_worker() -> bool:
    return _replies is not None


def keep(interim: object) -> None:
    """Hand over a result so far, to survive if the task is stopped. No effect outside a worker."""
    _tell(News.INTERIM, interim)


def _tell(news: News, value: object) -> None:
    if _replies is not None:
        # Pickled twice, so that a value which will not load spoils nothing after it.
        _replies.write(pickle.dumps((news, pickle.dumps(value))))
        _replies.flush()


class _Clock:
    """A task's time limit, which stands still while a module loads."""

    def __init__(self) -> None:
        self.deadline: float | None = None
        self.plain_import = builtins.__import__

    def allow(self, seconds: float) -> None:
        self.deadline = now() + seconds
        _tell(News.CLOCK, seconds)
        if sys.platform != "linux":  # Should the parent be gone, this needs no GIL to end us.
            faulthandler.dump_traceback_later(max(seconds, 0) + 1, exit=True)

    def stop(self) -> None:
        self.deadline = None
        faulthandler.cancel_dump_traceback_later()

    def untimed_import(self, name: str, *more: Any, **named: Any) -> Any:
        if (
            name in sys.modules
            or any(more[3:])  # Relative, so within a library that is there. SymPy makes thousands.
            or self.deadline is None
            or threading.current_thread() is not threading.main_thread()
        ):
            return self.plain_import(name, *more, **named)
        start = now()
        left = self.deadline - start
        self.allow(left + LOADING_SECONDS)
        self.deadline = None
        try:
            with _uncollected():
                return self.plain_import(name, *more, **named)
        finally:
            discount(now() - start)
            self.allow(left)


_clock = _Clock()


@contextmanager
def _uncollected() -> Iterator[None]:
    """What a library makes as it loads is there to stay, so the collector need never visit it."""
    loaded = len(sys.modules)
    gc.disable()
    try:
        yield
    finally:
        if len(sys.modules) > loaded + _MODULES_IN_A_LIBRARY:
            gc.freeze()
        gc.enable()


def serve(modules: Sequence[str]) -> None:
    global _replies
    _confine()
    with _uncollected():
        for module in modules:
            import_module(module)
    requests, _replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    nowhere = os.open(os.devnull, os.O_RDWR)
    for standard_stream in range(3):  # What a library prints must not pass for a reply.
        os.dup2(nowhere, standard_stream)
    builtins.__import__ = _clock.untimed_import
    with suppress(EOFError, OSError, pickle.UnpicklingError):
        while True:
            _run(*pickle.load(requests))
    os._exit(0)


def _run(pickled_task: bytes, seconds: float) -> None:
    try:
        task = pickle.loads(pickled_task)
        _clock.allow(seconds)
        _tell(News.RETURNED, task())
    except OutOfTime:
        _tell(News.GAVE_UP, f"time ran out after {seconds:g} s")
    except MemoryError:
        _tell(News.GAVE_UP, "the work ran out of memory")
    except RecursionError:
        _tell(News.GAVE_UP, "the work went too many levels deep")
    except Exception as error:
        error.add_note("In the worker:\n" + "".join(traceback.format_tb(error.__traceback__)))
        _tell(News.RAISED, error)
    finally:
        _clock.stop()


def _confine() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the parent to act on.
    sys.setrecursionlimit(4000)
    gc.set_threshold(200_000)  # Trees are many small objects, and make few cycles.
    if sys.platform == "linux":
        import ctypes
        import resource

        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        soft, hard = resource.getrlimit(resource.RLIMIT_DATA)
        if not 0 <= soft <= MEMORY_LIMIT:
            resource.setrlimit(resource.RLIMIT_DATA, (MEMORY_LIMIT, hard))

"""Calling SymPy, which may raise anything and never looks at the clock."""

import ctypes
import threading
import time
from collections.abc import Callable
from typing import Any

from symbolic.budget import OutOfTime, check_time, seconds_left
from symbolic.errors import Unsupported

CALL_SECONDS = 2.0
"""Of processor time, so that a busy machine gets the same proposals."""
_POLL_SECONDS = 0.05


class _Interrupted(BaseException):
    """Not an `Exception`, which SymPy would catch in places."""


def bounded(function: Callable[..., Any], *arguments: Any, **options: Any) -> Any:
    """What the function returns. Raises `Unsupported` if it fails, or takes too long."""
    check_time()
    caller, finished, lock = threading.get_ident(), threading.Event(), threading.Lock()
    spent = time.process_time() + min(CALL_SECONDS, seconds_left() / 2)

    def watch() -> None:
        while not finished.wait(_POLL_SECONDS):
            with lock:
                if not finished.is_set() and time.process_time() > spent:
                    ctypes.pythonapi.PyThreadState_SetAsyncExc(
                        ctypes.c_ulong(caller), ctypes.py_object(_Interrupted)
                    )

    threading.Thread(target=watch, daemon=True).start()
    try:
        try:
            return function(*arguments, **options)
        finally:
            with lock:
                finished.set()  # An interruption that is on its way arrives in this call.
    except _Interrupted:
        finished.set()
        raise Unsupported("SymPy took too long") from None
    except (OutOfTime, Unsupported):
        raise
    except Exception as error:
        raise Unsupported(f"SymPy failed with {type(error).__name__}: {error}") from None

"""What the commands share: results go to standard output, progress to standard error."""

import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from enum import StrEnum

from derivations.errors import printable

QUIET_SECONDS = 2


class OutputFormat(StrEnum):
    TEXT = "text"
    JSON = "json"


def print_json(data: object) -> None:
    import json

    print(json.dumps(data, indent=2))


def print_error(message: object) -> None:
    print(printable(f"derive: {message}"), file=sys.stderr)


@contextmanager
def progress(description: str) -> Iterator[Callable[[float], None]]:
    """A bar that appears once the work has taken two seconds. Yields `report(share_done)`."""
    done: list[float | None] = [None]
    finished = threading.Event()

    def show() -> None:
        if finished.wait(QUIET_SECONDS):
            return
        from rich.console import Console
        from rich.progress import Progress

        with Progress(console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:
            task = bar.add_task(description, total=None)
            while not finished.wait(0.1):
                bar.update(task, completed=done[0], total=None if done[0] is None else 1)

    def report(share: float) -> None:
        done[0] = share

    watcher = threading.Thread(target=show, daemon=True)
    if sys.stderr.isatty():
        watcher.start()
    try:
        yield report
    finally:
        finished.set()
        if watcher.is_alive():
            watcher.join()

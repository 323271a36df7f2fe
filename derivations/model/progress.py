"""A progress bar on standard error, for work that turns out to be long."""

import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

QUIET_SECONDS = 2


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

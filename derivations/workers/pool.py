"""Running tasks in other processes, each under a time limit that really stops it.

Only killing a process stops FLINT or z3 in mid-call. Each task has a worker to itself, so killing
one harms no other, and workers that finish in time are kept for the next call.
"""

import atexit
import os
import pickle
import subprocess
import sys
import threading
import time
from collections import defaultdict, deque
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from queue import Empty, SimpleQueue
from typing import Any, TypeVar

from derivations.workers.worker_process import LOADING_SECONDS, News, in_worker
from symbolic.budget import waited_for_a_core

CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1

_T = TypeVar("_T")
_Inbox = SimpleQueue[tuple["_Worker", News, bytes]]
_WAKE_SECONDS = 0.2  # On Windows, Ctrl-C is seen only between waits.
_LONGEST = 1e6  # Timers overflow on much more.
# Our own folder goes first and the user's folders last, so that their files cannot shadow ours.
_BOOT = """import sys
modules, ours, *theirs = sys.argv[1:]
sys.path[:] = [ours, *sys.path, *theirs]
from derivations.workers.worker_process import serve
serve(modules.split())"""


@dataclass(frozen=True)
class Stopped:
    """Stands for the result of a task that did not finish."""

    reason: str
    interim: object = None
    """What the task last passed to `worker_process.keep`."""


def run_limited(
    tasks: Sequence[Callable[[], _T]], seconds: float, modules: Sequence[str] = ()
) -> list[_T | Stopped]:
    """The results of picklable tasks, run on all cores with `seconds` for each.

    Starting up and importing modules are not counted. What a task raises is raised here. Called
    from within a task, this runs the tasks in place, under the limit that already holds.

    `modules` names for each task a module that it needs and that is slow to load, or "". A worker
    that has the module takes those tasks first, and the others take them last.
    """
    if in_worker():
        return [task() for task in tasks]
    return _Batch(tasks, min(seconds, _LONGEST), modules or [""] * len(tasks)).run()


def start_workers(modules: Sequence[str] = (), count: int = CORES) -> None:
    """Have workers start and import `modules` now, while the caller gets on with other things."""
    if not in_worker():
        _pool.idle.extend([_Worker(modules) for _ in range(min(count, CORES) - len(_pool.alive))])


class _Worker:
    def __init__(self, modules: Sequence[str] = ()) -> None:
        self.inbox, self.is_dead, self.modules = _Inbox(), False, {*modules}
        launched = SimpleQueue[subprocess.Popen[bytes] | OSError]()
        threading.Thread(target=self._attend, args=(modules, launched), daemon=True).start()
        process = launched.get()
        if isinstance(process, OSError):
            raise process
        self.process = process
        _pool.alive.add(self)

    def _attend(self, modules: Sequence[str], launched: SimpleQueue[Any]) -> None:
        """Launch the process and relay its news. Linux kills it when this very thread ends."""
        folders = [str(Path(__file__).parents[2]), *map(str, sys.path)]
        try:
            process = subprocess.Popen(
                [sys.executable, "-P", "-c", _BOOT, " ".join(modules), *folders],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                env={**os.environ, "PYTHONHASHSEED": "0", "OPENBLAS_NUM_THREADS": "1"},
                start_new_session=True,
            )
        except OSError as error:
            launched.put(error)
            return
        launched.put(process)
        assert process.stdout
        with process.stdout as replies, suppress(EOFError, OSError, pickle.UnpicklingError):
            while True:
                news, value = pickle.load(replies)
                self.inbox.put((self, news, value))
        self.is_dead = True
        self.inbox.put((self, News.DIED, b""))

    def send(self, request: object, inbox: _Inbox) -> None:
        self.inbox = inbox
        assert self.process.stdin
        try:
            self.process.stdin.write(pickle.dumps(request))
            self.process.stdin.flush()
        except OSError:
            self.is_dead = True
        if self.is_dead:  # The news of that may have gone to an earlier inbox.
            inbox.put((self, News.DIED, b""))

    def kill(self) -> None:
        self.process.kill()
        self.process.wait()
        _pool.alive.discard(self)
        assert self.process.stdin
        with suppress(OSError):
            self.process.stdin.close()


class _Pool:
    def __init__(self) -> None:
        self.forget()

    def forget(self) -> None:
        self.alive: set[_Worker] = set()
        self.idle: list[_Worker] = []  # A stack, so that the warmest is used first.
        self.free_cores, self.choosing = threading.Semaphore(CORES), threading.Lock()

    def take(self, modules: set[str]) -> _Worker:
        """If it can be, one that has some of the modules."""
        while True:
            with self.choosing:
                if not self.idle:
                    return _Worker()
                worker = max(reversed(self.idle), key=lambda idle: bool(idle.modules & modules))
                self.idle.remove(worker)
            if worker.process.poll() is None:
                return worker
            worker.kill()

    def close(self) -> None:
        for worker in list(self.alive):
            worker.kill()


_pool = _Pool()
atexit.register(_pool.close)
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_pool.forget)


@dataclass
class _Job:
    index: int
    deadline: float
    started: bool = False
    waited: float = 0.0
    """How long its worker had waited for a core when the deadline was set."""
    interim: bytes = b""
    """Still pickled, since it is seldom wanted."""


class _Batch:
    def __init__(
        self, tasks: Sequence[Callable[[], Any]], seconds: float, modules: Sequence[str]
    ) -> None:
        self.tasks, self.seconds, self.modules = tasks, seconds, modules
        self.waiting = defaultdict[str, deque[int]](deque)
        for index, module in enumerate(modules):
            self.waiting[module].append(index)
        self.running: dict[_Worker, _Job] = {}
        self.retried: set[int] = set()
        self.results: list[Any] = [None] * len(tasks)
        self.inbox = _Inbox()

    def run(self) -> list[Any]:
        try:
            while self.waiting or self.running:
                while self.waiting and self.has_core():
                    self.begin()
                if self.running:
                    self.await_news()
        finally:
            for worker in list(self.running):
                self.release(worker, reusable=False)
        return self.results

    def has_core(self) -> bool:
        return _pool.free_cores.acquire(timeout=0 if self.running else _WAKE_SECONDS)

    def begin(self) -> None:
        worker = None
        try:
            worker = _pool.take({*self.waiting})
            loaded = worker.modules
            module = min(self.waiting, key=lambda name: (name not in loaded, bool(name)))
            index = self.waiting[module].popleft()
            request = pickle.dumps(self.tasks[index]), self.seconds
        except BaseException:
            _pool.idle += [worker] if worker else []
            _pool.free_cores.release()
            raise
        if not self.waiting[module]:
            del self.waiting[module]
        loaded |= {module} - {""}
        self.running[worker] = _Job(index, time.monotonic() + LOADING_SECONDS)
        worker.send(request, self.inbox)

    def await_news(self) -> None:
        worker, job = min(self.running.items(), key=lambda item: item[1].deadline)
        left = job.deadline - time.monotonic()
        try:
            worker, news, value = self.inbox.get(timeout=max(0, min(left, _WAKE_SECONDS)))
        except Empty:
            if left <= 0 and not self.is_owed_time(worker):
                self.stop(worker, f"time ran out after {self.seconds:g} s")
        else:
            if worker in self.running and news == News.INTERIM:
                self.running[worker].interim = value
            elif worker in self.running:
                self.hear(worker, news, pickle.loads(value) if value else None)

    def is_owed_time(self, worker: _Worker) -> bool:
        """Moves its deadline by as long as a busy machine has kept it waiting."""
        job, waited = self.running[worker], waited_for_a_core(worker.process.pid)
        job.deadline, job.waited = job.deadline + max(0, waited - job.waited), waited
        return job.deadline > time.monotonic()

    def hear(self, worker: _Worker, news: News, value: Any) -> None:
        job = self.running[worker]
        match news:
            case News.CLOCK:
                job.started, job.deadline = True, time.monotonic() + value
                job.waited = waited_for_a_core(worker.process.pid)
            case News.RETURNED:
                self.results[job.index] = value
                self.release(worker, reusable=True)
            case News.RAISED:
                self.release(worker, reusable=True)
                raise value
            case News.GAVE_UP:
                self.stop(worker, value)
            case News.DIED:
                self.stop(worker, "the worker process was killed, or ran out of memory")
                if not job.started and job.index not in self.retried:  # Not this task's doing.
                    self.retried.add(job.index)
                    self.waiting[self.modules[job.index]].appendleft(job.index)

    def stop(self, worker: _Worker, reason: str) -> None:
        job = self.running[worker]
        self.results[job.index] = Stopped(
            reason, pickle.loads(job.interim) if job.interim else None
        )
        self.release(worker, reusable=False)

    def release(self, worker: _Worker, *, reusable: bool) -> None:
        del self.running[worker]
        try:
            if reusable:
                _pool.idle.append(worker)
            else:
                worker.kill()
        finally:
            _pool.free_cores.release()

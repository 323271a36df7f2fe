import os
import signal
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import pytest

from derivations import InvalidInput
from derivations.workers import pool
from derivations.workers.pool import Stopped, run_limited, start_workers
from symbolic.notation.text.parser import parse_text

FOREVER = partial(pow, 9, 9**11)  # One call into C, which no signal handler or thread can stop.
PLENTY = 60
linux_only = pytest.mark.skipif(sys.platform != "linux", reason="looks at processes through /proc")


def code(source):
    return partial(exec, source, {})


def is_running(pid):
    try:
        with open(f"/proc/{pid}/stat") as stat:
            return stat.read().rpartition(")")[2].split()[0] != "Z"
    except OSError:
        return False


def test_results_come_in_order_from_a_few_reused_processes():
    assert run_limited([partial(pow, k, 2) for k in range(500)], PLENTY) == [
        k * k for k in range(500)
    ]
    pids = set(run_limited([os.getpid] * 100, PLENTY))
    assert os.getpid() not in pids
    assert len(pids) <= os.cpu_count()


def test_a_task_stuck_in_c_is_stopped():
    assert run_limited([FOREVER], 0.05) == [Stopped("time ran out after 0.05 s")]


def test_time_spent_waiting_for_a_core_is_not_counted(monkeypatch):
    start = time.monotonic()
    monkeypatch.setattr(pool, "waited_for_a_core", lambda _: 2 * (time.monotonic() - start))
    assert run_limited([partial(time.sleep, 0.2)], 0.05) == [None]
    monkeypatch.undo()
    assert run_limited([partial(time.sleep, 60)], 0.05) == [Stopped("time ran out after 0.05 s")]


def test_a_death_harms_no_other_task():
    first, dead, last = run_limited(
        [partial(abs, -1), partial(os._exit, 1), partial(abs, -2)], PLENTY
    )
    assert (first, last) == (1, 2)
    assert "killed" in dead.reason


@linux_only
def test_running_out_of_memory_is_named():
    assert run_limited([partial(bytearray, 10**10)], PLENTY) == [
        Stopped("the work ran out of memory")
    ]


def test_a_worker_killed_while_idle_is_replaced():
    (pid,) = run_limited([os.getpid], PLENTY)
    os.kill(pid, signal.SIGTERM)
    assert run_limited([partial(abs, -1)], PLENTY) == [1]


def test_an_interim_result_survives():
    task = code("import os, derivations.workers.worker_process as w; w.keep('so far'); os._exit(1)")
    assert run_limited([task], PLENTY)[0].interim == "so far"


def test_an_error_is_raised_in_the_caller():
    with pytest.raises(InvalidInput, match="column 3"):
        run_limited([partial(parse_text, "1+")], PLENTY)


def test_what_a_task_prints_does_not_spoil_its_result():
    assert run_limited([partial(os.write, 1, b"noise")], PLENTY) == [5]


def test_a_task_that_runs_tasks_runs_them_in_place():
    inner = partial(run_limited, [os.getpid], PLENTY)
    assert run_limited([inner], PLENTY)[0] == run_limited([os.getpid], PLENTY)


def test_imports_do_not_count(tmp_path):
    (tmp_path / "slow_to_load.py").write_text("import time; time.sleep(2.2)")
    task = code(f"import sys; sys.path.append({str(tmp_path)!r}); import slow_to_load")
    assert run_limited([task], 2) == [None]


def test_several_threads_each_get_their_own_results():
    start_workers()
    with ThreadPoolExecutor(6) as threads:
        batches = [[partial(pow, k, n) for n in range(20)] for k in range(12)]
        results = list(threads.map(partial(run_limited, seconds=PLENTY), batches))
    assert results == [[k**n for n in range(20)] for k in range(12)]


def test_a_script_needs_no_guard_and_its_folder_shadows_nothing(tmp_path):
    for name in ("numeric", "symbolic"):
        (tmp_path / f"{name}.py").write_text("raise SystemExit('shadowed')")
    script = (
        "import sys; from functools import partial; import derivations.workers.pool as w\n"
        "sys.path.insert(0, ''); print('once')\n"
        "print(w.run_limited([partial(exec, 'import derivations.judging.readings')], 60))"
    )
    run = subprocess.run(
        [sys.executable, "-P", "-c", script], cwd=tmp_path, capture_output=True, text=True
    )
    assert run.stdout.split() == ["once", "[None]"]


@linux_only
@pytest.mark.parametrize("ending", ["SIGINT", "SIGKILL"])
def test_no_process_outlives_its_parent(ending):
    script = (
        "import os, signal, derivations.workers.pool as w; from functools import partial\n"
        "signal.signal(signal.SIGINT, signal.default_int_handler)\n"
        "print(w.run_limited([os.getpid], 60)[0], flush=True)\n"
        f"task = 'import os; os.kill(os.getppid(), {getattr(signal, ending):d}); 9**9**11'\n"
        "w.run_limited([partial(exec, task)], 600)"
    )
    run = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert run.returncode == -getattr(signal, ending)
    worker = int(run.stdout)
    for _ in range(600):
        if not is_running(worker):
            return
        time.sleep(0.1)
    os.kill(worker, signal.SIGKILL)
    pytest.fail("the worker is still running")


def test_a_worker_takes_first_the_tasks_whose_module_it_has(monkeypatch):
    monkeypatch.setattr(pool._pool, "free_cores", threading.Semaphore(1))
    run_limited([os.getpid], 10, ["loaded"])
    unloaded, plain, loaded = run_limited([time.monotonic] * 3, 10, ["other", "", "loaded"])
    assert loaded < plain < unloaded

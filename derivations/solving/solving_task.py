"""Running a solver in a worker, and saying in our own words why it gave no answer."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

from derivations.workers.pool import Stopped, run_limited
from symbolic.budget import OutOfTime, time_limit
from symbolic.errors import InvalidInput, Unsupported

SECONDS = 20.0
_SOFT_SHARE = 0.9


def answer(task: str, solver: str, *arguments: Any, seconds: float = SECONDS) -> Any:
    """`solver` is such as "answers:closed_form_of": named, so that only a worker loads the prover.
    `task` follows "cannot" in the message of the `InvalidInput` that stands for any failure."""
    (result,) = run_limited([partial(_attempt, task, solver, arguments, seconds)], seconds)
    if isinstance(result, Stopped):
        raise InvalidInput(f"cannot {task}: {result.reason}")
    if isinstance(result, InvalidInput):
        raise result
    return result


def _attempt(task: str, solver: str, arguments: tuple[Any, ...], seconds: float) -> Any:
    from derivations.solving.other_readings import in_every_reading  # It loads the prover.

    module, _, name = solver.partition(":")
    # Unlike `import_module`, this is not counted against the time limit.
    function = getattr(__import__(f"{__package__}.{module}", fromlist=[name]), name)
    try:
        with solving(task, seconds):
            return in_every_reading(function, *arguments)
    except InvalidInput as error:
        return error


@contextmanager
def solving(task: str, seconds: float) -> Iterator[None]:
    from symbolic.calculus.setting import NeedsCases, NoValue  # Only a worker needs the calculus.

    try:
        with time_limit(_SOFT_SHARE * seconds):
            yield
    except InvalidInput:
        raise
    except (Unsupported, NoValue) as error:
        raise InvalidInput(f"cannot {task}: {error}") from None
    except NeedsCases as need:
        raise InvalidInput(f"cannot {task} without knowing whether {need.condition}") from None
    except OutOfTime:
        raise InvalidInput(f"cannot {task} in {seconds:g} seconds") from None
    except (MemoryError, RecursionError):
        raise InvalidInput(f"cannot {task}: it is too large") from None
    except Exception as error:  # SymPy may fail in any way, even while it builds an expression.
        raise InvalidInput(f"cannot {task}: internal error, please report it: {error!r}") from None

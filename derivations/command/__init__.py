"""The `derive` command: every way out of it ends in a message and an exit status."""

import gc
import io
import os
import sys

from derivations.model.messages import InvalidInput, print_error

BAD_INPUT, INTERRUPTED = 2, 130


def main() -> None:
    gc.set_threshold(50_000)  # Trees are many small objects, and make few cycles.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        _run()
    except KeyboardInterrupt:
        print_error("interrupted")
        sys.exit(INTERRUPTED)
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # Python flushes at exit.
        sys.exit(1)
    except (InvalidInput, OSError) as error:
        print_error(error)
        sys.exit(BAD_INPUT)


def _run() -> None:
    if sys.argv[1:2] == ["prove"]:  # The prover loads on another core while the rest loads on this.
        from derivations.workers.pool import start_workers

        start_workers(["derivations.judging.readings", "derivations.judging.judge"], count=1)

    import click  # Here, since Ctrl-C may come while it loads.

    from derivations.command.app import app

    try:
        app.main(prog_name="derive", standalone_mode=False)
    except click.Abort:
        raise KeyboardInterrupt from None
    except click.ClickException as error:
        error.show()
        sys.exit(error.exit_code)
    finally:
        gc.freeze()  # Or leaving would take a tenth of a second, to collect what is about to go.
        sys.stdout.flush()

"""The ``lbrm`` command."""

import io
import os
import signal
import sys

from lbrm._utils.errors import InputError


def main() -> None:
    """Run a command. Bad input and Ctrl-C end in one line, not a traceback."""
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that drafts are removed too
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # not every terminal has a λ
    try:
        from lbrm.cli.program import program  # inside, since Ctrl-C may come during the imports

        program().main(prog_name="lbrm")
    except InputError as error:
        from lbrm.cli.output import with_flags

        sys.exit(f"Error: {with_flags(error.message)}")
    except MemoryError:
        sys.exit("Error: the memory ran out. Use fewer rows or columns, or fewer --jobs.")
    except OSError as error:  # files say so themselves, which leaves standard output
        os.dup2(os.open(os.devnull, os.O_WRONLY), 1)  # or Python would try again as it exits
        sys.exit(f"Error: {error.filename or 'the output cannot be written'}: {error.strerror}.")
    except KeyboardInterrupt:
        stop()


def stop() -> None:
    print("Stopped.", file=sys.stderr, flush=True)
    os._exit(130)  # without waiting for threads that are deep in a fit

"""Arguments in, exit status out. A command's code is imported only when it runs."""

import atexit
import gc
import io
import os
import signal
import sys
from collections.abc import Sequence
from importlib import import_module

from intake_audit.cli.parser import build_parser
from intake_audit.errors import BAD_INPUT, INTERRUPTED, WRONG_COMMAND_LINE, BadInput, printable
from intake_audit.options import NO_WORKERS


def _set_up_the_process() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")  # A Korean name must not crash an ASCII terminal.
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # A cancelled CI job cleans up like Ctrl-C.
    # Nearly all that a run makes lives to its end, so looking for garbage is wasted, also on the way out.
    gc.set_threshold(200_000, 30, 30)
    atexit.register(gc.freeze)


def main(argv: Sequence[str] | None = None) -> int:
    if argv is None:
        _set_up_the_process()
    given, parser = list(sys.argv[1:] if argv is None else argv), build_parser()
    if not given:
        parser.print_help(sys.stderr)
        return WRONG_COMMAND_LINE
    cut = given.index("--") if "--" in given and given[0] in ("run", "fleet") else len(given)
    arguments = parser.parse_args(given[:cut])
    arguments.extra = given[cut + 1 :]
    if given[0] == "run" and any(word.startswith(("-n", "--numprocesses", "--tx")) for word in arguments.extra):
        parser.error(NO_WORKERS)
    module, _, function = arguments.command.partition(".")
    try:
        status: int = getattr(import_module(f"{__name__}.{module}"), function)(arguments)
        sys.stdout.flush()
    except BadInput as error:
        print(*map(printable, str(error).split("\n")), sep="\n", file=sys.stderr)
        return BAD_INPUT
    except KeyboardInterrupt:
        print("Interrupted. No output is half written.", file=sys.stderr)
        return INTERRUPTED
    except BrokenPipeError:  # As in `intake-audit diff … | head`.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
    return status

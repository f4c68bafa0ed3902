"""A progress bar for long work: on a terminal only, and only once the work has lasted a moment."""

import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress

from intake_audit.model.messages import listed

PATIENCE_SECONDS = 1.0


@contextmanager
def progress(label: str, total: int, detail: Callable[[], str] = str) -> Iterator[Callable[[int], None]]:
    """Gives a function to call, from any thread, with how many more are done."""
    if not sys.stderr.isatty():
        yield lambda _count: None
        return
    done = 0
    lock = threading.Lock()
    finished = threading.Event()

    def advance(count: int) -> None:
        nonlocal done
        with lock:
            done += count

    def show() -> None:
        if finished.wait(PATIENCE_SECONDS):
            return
        with suppress(ImportError), ExitStack() as stack:
            from rich import progress as bars
            from rich.console import Console

            columns = bars.SpinnerColumn(), label, bars.BarColumn(), bars.MofNCompleteColumn(), bars.TimeElapsedColumn()
            note = bars.TextColumn("{task.description}", markup=False)
            bar = bars.Progress(*columns, note, console=Console(stderr=True), transient=True, redirect_stdout=False)
            task = stack.enter_context(bar).add_task(detail(), total=total, completed=done)
            while not finished.wait(0.1):
                bar.update(task, completed=done, description=detail())

    painter = threading.Thread(target=show, daemon=True)
    painter.start()
    try:
        yield advance
    finally:
        finished.set()
        painter.join()


@contextmanager
def site_progress(names: Sequence[str]) -> Iterator[Callable[[str], None]]:
    """Gives a function to call with each site that is done. The bar names those that it waits for."""
    waiting = list(names)
    with progress("Sites", len(names), lambda: f"waiting for {listed(list(waiting), 4)}" * bool(waiting)) as advance:

        def done(name: str) -> None:
            waiting.remove(name)
            advance(1)

        yield done

"""Progress on standard error: a bar in a terminal, and a line now and then in a log."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeElapsedColumn

Show = Callable[[float, str], None]  # the share that is done, and a note

_LOG_EVERY_S = 15.0


@contextmanager
def progress(title: str) -> Iterator[Show]:
    console = Console(stderr=True, markup=False, highlight=False, soft_wrap=True)
    live = console.is_interactive
    note_column = TextColumn("{task.fields[note]}", markup=False)
    columns = (TextColumn(title), BarColumn(24), TaskProgressColumn(), TimeElapsedColumn(), note_column)
    bar = Progress(*columns, console=console, transient=True, refresh_per_second=4, redirect_stdout=False)
    task = bar.add_task(title, total=1, note="")
    logged_at = time.monotonic()

    def show(done: float, note: str) -> None:
        nonlocal logged_at
        bar.update(task, completed=done, note=note)
        if not live and time.monotonic() - logged_at > _LOG_EVERY_S:
            logged_at = time.monotonic()
            console.print(f"{title} {done:.0%} {note}".rstrip())

    if live:
        with bar:
            yield show
    else:
        yield show

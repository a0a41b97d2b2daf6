"""How the benchmarks count CPU time."""

import contextlib
import threading
from collections.abc import Iterator

import psutil


@contextlib.contextmanager
def cpu_times_s() -> Iterator[dict[int, float]]:
    """The CPU time, by process, of this one and its descendants. Unlike wall time, it holds on a busy machine."""
    own, used_s, done = psutil.Process(), {}, threading.Event()
    before_s = {process.pid: sum(process.cpu_times()[:2]) for process in (own, *own.children(recursive=True))}

    def watch() -> None:
        while not done.wait(0.5):
            for process in (own, *own.children(recursive=True)):
                with contextlib.suppress(psutil.Error):
                    used_s[process.pid] = sum(process.cpu_times()[:2]) - before_s.get(process.pid, 0)

    threading.Thread(target=watch, daemon=True).start()
    yield used_s
    done.set()

"""Messages and progress bars. They go to stderr, where a log gets a line a minute for a bar."""

import os
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, TextIO

Advance = Callable[[int], object]

_LOG_SECONDS = 60.0


def say(message: str) -> None:
    try:
        if tqdm := sys.modules.get("tqdm"):
            tqdm.tqdm.write(message, file=sys.stderr)
        else:
            print(message, file=sys.stderr, flush=True)
    except BrokenPipeError:
        discard(sys.stderr)  # the work goes on, though nobody reads its log


def discard(stream: TextIO) -> None:
    """For a pipe whose reader has gone. Nothing more may be flushed to it, even at exit."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


@contextmanager
def bar(label: str, total: int | None, unit: str = " classes") -> Iterator[Advance]:
    """Yields the function that moves the bar on."""
    if not sys.stderr.isatty():
        with _logged(label, total, unit) as advance:
            yield advance
        return
    from tqdm import tqdm

    with tqdm(desc=label, total=total, unit=unit, unit_scale=True, leave=False, delay=0.1) as shown:
        yield shown.update


@contextmanager
def _logged(label: str, total: int | None, unit: str) -> Iterator[Advance]:
    done = 0
    began = time.monotonic()
    over = threading.Event()

    def advance(count: int) -> None:
        nonlocal done
        done += count

    def report() -> None:
        before, rate = 0, None
        while not over.wait(_LOG_SECONDS):
            from tqdm import tqdm

            # The last minute's, since a resumed pass begins with a leap.
            before, rate = done, (done - before) / _LOG_SECONDS or rate
            shape = "{desc}: {n_fmt}{unit} in {elapsed}, {rate_noinv_fmt}"
            if total and done <= total:
                shape += "; {percentage:.0f}%, {remaining} left"
            options: dict[str, Any] = {"prefix": label, "unit": unit, "bar_format": shape}
            elapsed = time.monotonic() - began
            say(tqdm.format_meter(done, total or 0, elapsed, unit_scale=True, rate=rate, **options))

    threading.Thread(target=report, daemon=True).start()
    try:
        yield advance
    finally:
        over.set()

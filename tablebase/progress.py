"""Messages and progress bars. They go to stderr, and the bars only to a terminal."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

Advance = Callable[[int], object]


def say(message: str) -> None:
    if tqdm := sys.modules.get("tqdm"):
        tqdm.tqdm.write(message, file=sys.stderr)
    else:
        print(message, file=sys.stderr, flush=True)


@contextmanager
def bar(label: str, total: int | None, unit: str = " classes") -> Iterator[Advance]:
    """Yields the function that moves the bar on."""
    if not sys.stderr.isatty():
        yield lambda count: None
        return
    from tqdm import tqdm

    with tqdm(desc=label, total=total, unit=unit, unit_scale=True, leave=False, delay=0.1) as shown:
        yield shown.update

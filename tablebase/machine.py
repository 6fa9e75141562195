"""What this machine has to offer, and threads to use it."""

import os
import shutil
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from itertools import chain, islice
from pathlib import Path
from typing import Self, TypeVar

Task = TypeVar("Task")
Result = TypeVar("Result")

_CGROUP = Path("/sys/fs/cgroup")


def cores() -> int:
    """The cores that this process may use."""
    count = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    with suppress(OSError, ValueError):
        quota, period = map(int, (_CGROUP / "cpu.max").read_text().split())
        count = min(count or 1, -(-quota // period))
    return count or 1


def free_memory() -> int:
    import psutil

    free = psutil.virtual_memory().available
    with suppress(OSError, ValueError):
        free = min(free, int((_CGROUP / "memory.max").read_text()))
    return free


def resident_memory() -> int:
    import psutil

    return psutil.Process().memory_info().rss


def free_disk(folder: Path) -> int:
    """Bytes free where `folder` is, or would be."""
    folder = folder.absolute()
    return shutil.disk_usage(next(p for p in (folder, *folder.parents) if p.exists())).free


class Workers:
    """Threads for tasks that release the GIL. Results come in order, whatever the threads."""

    def __init__(self, threads: int | None = None) -> None:
        self.threads = threads or cores()
        self._pool = ThreadPoolExecutor(self.threads)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self._pool.shutdown(cancel_futures=True)

    def map(self, work: Callable[[Task], Result], tasks: Iterable[Task]) -> Iterator[Result]:
        """Only a few tasks run ahead of the consumer, which bounds the memory of their results."""
        rest = iter(tasks)
        first = list(islice(rest, 2))
        if self.threads == 1 or len(first) == 1:
            yield from map(work, chain(first, rest))
            return
        running: deque[Future[Result]] = deque()
        for task in chain(first, rest):
            running.append(self._pool.submit(work, task))
            if len(running) > 2 * self.threads:
                yield running.popleft().result()
        while running:
            yield running.popleft().result()

    def run(self, work: Callable[[Task], object], tasks: Iterable[Task]) -> None:
        for _ in self.map(work, tasks):
            pass

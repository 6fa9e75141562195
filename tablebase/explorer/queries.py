"""Each query runs in a process of its own, which is killed if it takes too long or too much."""

import json
import subprocess
import sys
import threading
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

import psutil

from .. import words
from ..errors import DamagedDatasetError, InputError
from .worker import Query

_AT_ONCE = 2
_GLANCE = 0.02  # seconds between looks at a worker

# With -P nothing is imported from the current folder, which may be a stranger's dataset.
_PROGRAM = (
    "import sys; sys.path.append(sys.argv[1]); from tablebase.explorer import worker; worker.main()"
)


class Queries:
    def __init__(self, seconds: float, memory: int) -> None:
        self._seconds, self._memory = seconds, memory
        self._slots = threading.Semaphore(_AT_ONCE)
        self.closing = threading.Event()

    def run(self, query: Query, dropped: threading.Event) -> tuple[dict[str, Any], bytes]:
        """As `worker.answer`, with any CSV apart. `dropped` says that nobody waits for it."""
        request = [self._seconds, self._memory, *query]
        if not self._slots.acquire(timeout=self._seconds):
            raise InputError("other queries are still running. Try again in a moment.")
        try:
            printed = self._watch(json.dumps(request).encode(), dropped)
        finally:
            self._slots.release()
        line, _, csv = printed.partition(b"\n")
        try:
            answer: dict[str, Any] = json.loads(line)
        except ValueError:
            raise InputError("the query crashed DuckDB. Write it more simply.") from None
        if "error" in answer:
            raise (DamagedDatasetError if answer["damaged"] else InputError)(answer["error"])
        return answer, csv

    def _watch(self, request: bytes, dropped: threading.Event) -> bytes:
        command = [sys.executable, "-P", "-c", _PROGRAM, str(Path(__file__).parents[2])]
        pipe = subprocess.PIPE
        deadline = time.monotonic() + self._seconds
        with subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL) as own:
            printed: list[bytes] = []
            talk = threading.Thread(target=lambda: printed.append(own.communicate(request)[0]))
            talk.start()
            try:
                while talk.is_alive():
                    if dropped.is_set() or self.closing.is_set():
                        raise InputError("the query was stopped. Run it again.")
                    self._hold_to_limits(own.pid, deadline)
                    talk.join(_GLANCE)
            finally:
                own.kill()
                talk.join()
        return printed[0]

    def _hold_to_limits(self, process: int, deadline: float) -> None:
        advice = "Narrow it, or use `tablebase sql`."
        if time.monotonic() > deadline:
            raise InputError(f"the query was stopped after {self._seconds:g} seconds. {advice}")
        with suppress(psutil.Error):
            if psutil.Process(process).memory_info().rss > self._memory:
                raise InputError(f"the query needs over {words.size(self._memory)}. {advice}")

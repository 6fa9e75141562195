"""Sharing out `--memory`."""

from .. import machine, words
from ..errors import InputError
from ..pipeline.estimate import parse_size

_MIN_MEMORY = 250_000_000
_BASE_MEMORY, _THREAD_MEMORY = 500_000_000, 60_000_000


def allowed(memory: str | int | None, least: int = _MIN_MEMORY) -> int | None:
    if memory is None:
        return None
    if (size := parse_size(memory)) < least:
        raise InputError(f"this needs {words.size(least)} of memory. Allow more --memory.")
    return size


def memory_shares(memory: str | int | None, threads: int | None) -> tuple[int, int]:
    """A quarter of what the libraries leave, and the threads that fit in one quarter.

    The others are for the rows looked up, a filter and a database.
    """
    limit = allowed(memory, _BASE_MEMORY + 2 * _THREAD_MEMORY) or machine.safe_memory()
    share = max(limit - _BASE_MEMORY, 4) // 4
    return share, threads or max(1, min(machine.cores(), share // _THREAD_MEMORY))

"""The ways in which a family's players let their own programs ask a tablebase."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any, NamedTuple

from .value import Entry

LookUp = Callable[[str], Entry]
"""By a board's text. Raises InputError, which says why, if no table here has it."""

Route = Callable[[Mapping[str, str], LookUp], tuple[int, Any]]
"""From the parameters of a GET request to a status and its JSON. Raises InputError for 400."""


class Protocols(NamedTuple):
    routes: Mapping[str, Route]
    """For `serve`, by path."""
    engine: Callable[[Iterable[str], Callable[[], LookUp]], Iterator[str]]
    """For `uci`: the replies to lines of commands. It takes a new LookUp for each search."""

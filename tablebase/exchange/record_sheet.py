"""Game records as a Sheet: a row for each game, and a column for each tag."""

from collections.abc import Callable, Iterator

import pyarrow as pa

from ..errors import InputError
from ..records.record import Record
from .layout import Request
from .reading import Reading
from .sheet import Sheet, refuse_if_wide

_BATCH_CHARACTERS = 1 << 19
_OURS = ("board", "moves")


def load(records: Callable[[], Iterator[Record]], request: Request) -> Sheet:
    """The file is read once for its tags, so that one past a limit is refused before any work."""
    if request.column is not None or request.header is not None:
        raise InputError(f"{request.name} has games, not columns. Leave out --column and --header.")
    tags: dict[str, None] = {}
    has_games = has_boards = False
    for record in records():
        tags.update(dict.fromkeys(record.tags))
        refuse_if_wide(len(tags), request)
        has_games = True
        has_boards = has_boards or record.board is not None
    if not has_games:
        raise InputError(f"{request.name} has no game in it. Give a file with some.")
    names = [f"{tag}_tag" if tag.lower() in _OURS else tag for tag in tags]
    names += _OURS if has_boards else _OURS[1:]
    last = len(names) - 1
    reading = Reading((last - 1,), False, sequel=(last,)) if has_boards else Reading((last,), True)

    def columns(some: list[Record]) -> list[pa.Array]:
        texts = [[record.tags.get(tag) for record in some] for tag in tags]
        texts += [[record.board for record in some]] if has_boards else []
        texts += [[record.moves for record in some], [record.fault for record in some]]
        komi = pa.array([record.komi for record in some], pa.float64())
        return [*(pa.array(own, pa.large_string()) for own in texts), komi]

    def batches() -> Iterator[list[pa.Array]]:
        some: list[Record] = []
        size = 0
        for record in records():
            some.append(record)
            size += len(record.moves) + sum(map(len, record.tags.values())) + 8 * len(names)
            if size > _BATCH_CHARACTERS:
                yield columns(some)
                some, size = [], 0
        if some:
            yield columns(some)

    return Sheet(pa.schema([(name, pa.large_string()) for name in names]), reading, batches, True)

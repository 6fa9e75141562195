"""Opening what a user pastes or picks: a board, a list of moves, or a file of game records."""

import io
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from typing import Any, NamedTuple

from .. import limits, words
from ..errors import InputError, TablebaseError
from ..exchange.textfile import Text
from ..game import registry
from ..game.interface import Game
from ..game.notation import PositionError
from ..play import lines, review
from ..records import kinds, pgn
from ..records.record import Record
from .served import ServedDatasets

_LISTED_GAMES = 1000
_TRIED_GAMES = 100
_PLAYERS = (("White", "Black"), ("PB", "PW"))
_OCCASIONS = ("Event", "EV", "GN", "Date", "DT", "Result", "RE")


class _Source(NamedTuple):
    """A game that may read the text, and the dataset that has each of its tables."""

    game: Game
    datasets: dict[str | None, str]


class _Lacking(InputError):
    """The text is understood, and its table is not served."""


def opened(
    served: ServedDatasets, dataset: str, content: bytes, name: str, number: int | None
) -> dict[str, Any]:
    """Where to go. With no `number`, the first game of a file that a table can judge."""
    text = Text(io.BytesIO(content), name).read().strip()
    read = kinds.reader_for(name, text) or (pgn.read if text.startswith("1.") else None)
    failure: dict[str, Any] = {}
    own = list(_sources(served, dataset))
    for sources in (own, _other_sources(served, own)):
        found = []
        for source in sources:
            is_own = source in own
            try:
                if read:
                    records = islice(read(text.splitlines(True), source.game, name), _LISTED_GAMES)
                    found.append(_of_records(served, source, list(records), number))
                else:
                    found.append(_place(served, source, _typed(source.game, text, is_own)))
            except InputError as error:
                found.append(_failed(error))
        if good := [place for place in found if "error" not in place]:
            return min(good, key=lambda place: int(place["skipped"]))
        # The dataset in use says what is wrong, unless another understood more.
        failure = max(filter(None, [failure, *found]), key=lambda place: bool(place["understood"]))
    return failure


def _failed(error: InputError) -> dict[str, Any]:
    return {"error": str(error), "understood": isinstance(error, _Lacking | review.NeverTabled)}


def _sources(served: ServedDatasets, dataset: str) -> Iterator[_Source]:
    """The dataset, and if it is an endgame table, the others of its game."""
    folder = served.folder(dataset)
    game = folder.game()
    if not game.endgame or folder.manifest.weak:
        yield _Source(game, {game.variant: dataset})
        return
    family = registry.family_of(game)
    kin = [own for own in _endgames(served) if registry.family_of(own.game) is family]
    if not any(dataset in own.datasets.values() for own in kin):
        yield _Source(game, {game.variant: dataset})
    yield from sorted(kin, key=lambda own: dataset not in own.datasets.values())


def _other_sources(served: ServedDatasets, own: list[_Source]) -> Iterator[_Source]:
    yield from (source for source in _endgames(served) if source not in own)


def _endgames(served: ServedDatasets) -> Iterator[_Source]:
    """Tables whose boards say which they are in count as one."""
    shared: dict[Game, dict[str | None, str]] = {}
    for name in served.paths():
        with suppress(TablebaseError):
            manifest = served.folder(name).manifest
            if manifest.start or manifest.weak:
                continue
            game = registry.resolve(manifest.game_variant)
            whole = registry.any_table(registry.family_of(game).name)
            reader = whole if whole and whole.kernel_id == game.kernel_id else game
            shared.setdefault(reader, {}).setdefault(game.variant, name)
    yield from (_Source(*pair) for pair in shared.items())


def _typed(game: Game, text: str, may_be_moves: bool) -> Record:
    """A text that is no record is a board, with any moves after it, or else moves alone."""
    try:
        game.notation.parse(game.notation.split_line(text[: limits.BOARD_CHARACTERS])[0])
    except PositionError as problem:
        moves = lines.split(game, text) if problem.shapeless and may_be_moves else []
        if moves and game.notation.is_move(moves[0].lower()):
            return Record({}, None, text)
    return Record({}, text, "")


def _of_records(
    served: ServedDatasets, source: _Source, records: list[Record], number: int | None
) -> dict[str, Any]:
    if not records or (number is not None and number >= len(records)):
        raise InputError("there is no such game in it. Open a file with some.")
    listing = {"games": [_label(record) for record in records]}
    failures = []
    for at in range(min(len(records), _TRIED_GAMES)) if number is None else [number]:
        try:
            return _place(served, source, records[at]) | listing | {"game": at}
        except InputError as error:
            failures.append(_failed(error) | listing | {"game": at})
    return failures[0]


def _label(record: Record) -> str:
    tags = record.tags
    pairs = ([tags[tag] for tag in pair if tags.get(tag)] for pair in _PLAYERS)
    parts = [*map(" v ".join, pairs), *(tags.get(tag, "") for tag in _OCCASIONS)]
    return words.echo(", ".join(part for part in parts if part.strip("?.* ")))


def _place(served: ServedDatasets, source: _Source, record: Record) -> dict[str, Any]:
    if record.fault:
        raise InputError(f"that game cannot be played: {record.fault}")
    game, datasets = source
    board, moves = lines.separate(game, record.board, record.moves)
    if board is None and not game.endgame:  # a proof may have a start of its own
        dataset = datasets[game.variant]
        with served.prober(dataset) as prober:
            line, skipped = prober.analyse(None, moves).line, 0
    else:
        line, skipped = review.follow(game, board, moves, datasets.__contains__)
        if (table := game.table_of(line.origin.key)) not in datasets:
            raise _Lacking(str(served.lack(table or game.variant)))
        dataset, board = datasets[table], line.origin.whole_board
    return {
        "dataset": dataset,
        "board": board,
        "record": " ".join(line.moves),
        "skipped": skipped,
        "komi": record.komi,
    }

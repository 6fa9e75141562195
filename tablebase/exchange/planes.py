"""Boards as stacks of planes, for a neural network."""

import re
from typing import NamedTuple

import numpy as np
import polars as pl

from ..array_types import Array, Keys
from ..game.interface import CustomGame, Game
from ..game.outcome import PLAYERS
from ..game.position import Position
from ..game.scene import Piece

_STONES = r"[XO.]+(/[XO.]+)*"


class Planes(NamedTuple):
    cells: Array
    """By position, channel, row from the top, and column."""
    channels: list[str]


def planes_of(game: Game, keys: Keys, boards: pl.Series) -> Planes:
    """A channel for each kind of piece. `boards` are the keys' texts."""
    if game.fingerprint.openspiel:
        boards = boards.str.replace(f" ({'|'.join(PLAYERS)})$", "")  # which has a plane of its own
    if stones := _of_stones(boards):
        return stones
    return _of_letters(boards) if isinstance(game, CustomGame) else _of_scenes(game, keys)


def _of_stones(boards: pl.Series) -> Planes | None:
    """Quick, where every text is a grid of stones and nothing else."""
    if boards.is_empty() or not re.fullmatch(_STONES, boards[0]):
        return None
    rows = boards[0].split("/")
    width = len(rows[0])
    if not boards.str.contains("^" + "/".join([f"[XO.]{{{width}}}"] * len(rows)) + "$").all():
        return None
    letters = np.frombuffer(f"{boards.str.join('/').item()}/".encode(), np.uint8)
    grids = letters.reshape(len(boards), len(rows), width + 1)[:, :, :width]
    return Planes(np.stack([grids == ord(own) for own in "XO"], 1).view(np.uint8), ["X", "O"])


def _of_letters(boards: pl.Series) -> Planes:
    """For any text: a channel for each character, and a row for each part between slashes."""
    parts = boards.str.split("/").to_list()
    height = max(map(len, parts), default=1)
    rows = np.array([own + [""] * (height - len(own)) for own in parts], str)
    grids = rows.view(np.uint32).reshape(len(parts), 1, height, rows.itemsize // 4)
    codes = np.setdiff1d(grids, [0, *map(ord, ". ")])
    return Planes((grids == codes[:, None, None]).view(np.uint8), list(map(chr, codes)))


def _channel(piece: Piece) -> tuple[str, int]:
    """With what its plane holds there."""
    if piece.kind in ("seeds", "fingers"):
        return piece.kind, piece.number
    return piece.text, 1


def _of_scenes(game: Game, keys: Keys) -> Planes:
    """The rows and columns are those of the picture. A place that is not in it stays 0."""
    rows, columns = set[float](), set[float]()
    held: dict[tuple[str, float, float, int], list[int]] = {}
    for number, key in enumerate(keys.tolist()):
        for place in Position(game, key, game.codec.turn_of(key)).scene.places:
            rows.add(place.y)
            columns.add(place.x)
            if place.piece:
                channel, amount = _channel(place.piece)
                held.setdefault((channel, place.y, place.x, amount), []).append(number)
    channels = sorted({channel for channel, *_ in held})
    ys, xs = sorted(rows), sorted(columns)
    cells = np.zeros((len(keys), len(channels), len(ys), len(xs)), np.uint8)
    for (channel, y, x, amount), numbers in held.items():
        cells[numbers, channels.index(channel), ys.index(y), xs.index(x)] = amount
    return Planes(cells, channels)

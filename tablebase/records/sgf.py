"""The Smart Game Format. sgfmill parses each game, and this says what its properties mean."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import product
from string import ascii_lowercase

from sgfmill import sgf_grammar

from .. import limits, words
from ..errors import InputError
from ..game.interface import Game
from ..game.records import Sgf
from .record import Record, too_deep, too_long

_Node = Mapping[str, Sequence[bytes]]

_PART = re.compile(r"[][()\\]|[^][()\\]+")
_OPENING = re.compile(r"\(\s*(?:;|$)")
_ROOT = re.compile(r"\(\s{0,9};[^;()]{0,200}(?<![A-Z])(?:FF|GM|SZ)\[")
_COLOURS = ("B", "W")
_NAMES = ("Black", "White")
_STONES = {"AB": "X", "AW": "O", "AE": "."}
_ENDINGS = ("resign", "forfeit")
_ABOUT_THE_GAME = (
    *("GN", "EV", "RO", "DT", "PC", "PB", "BR", "BT", "PW", "WR", "WT"),
    *("RE", "RU", "KM", "HA", "TM", "OT", "ON", "GC", "SO", "AN", "US", "CP"),
)


def read(pieces: Iterable[str], game: Game, name: str) -> Iterator[Record]:
    """A game that cannot be read has a fault."""
    style = game.notation.sgf()
    if style is None:
        raise InputError(f"{name} is SGF, which has no form for {game.variant}. Save it as CSV.")
    for tree in _trees(pieces, name):
        try:
            nodes = list(sgf_grammar.main_sequence_iter(sgf_grammar.parse_sgf_game(tree.encode())))
        except ValueError as error:
            yield Record({}, None, "", f"its SGF is damaged: {error}.")
            continue
        tags = {tag: text for tag in _ABOUT_THE_GAME if (text := _text(nodes[0], tag))}
        try:
            _check(nodes[0], style, game)
            board, moves = _play(nodes, style, game.notation.unwritten)
            yield Record(tags, board, " ".join(moves), None, _komi(nodes, style))
        except InputError as fault:
            yield Record(tags, None, "", str(fault))


def _trees(pieces: Iterable[str], name: str) -> Iterator[str]:
    """Each game's text. sgfmill would hold the whole file, and all its games, at once."""
    kept: list[str] = []
    depth = length = 0
    in_value = is_escaped = False
    for piece in pieces:
        for found in _PART.finditer(piece):
            part = found[0]
            if part == "(" and depth and not in_value and _ROOT.match(piece, found.start()):
                if ";" in (tree := "".join(kept)):  # it never closed, and must not swallow this one
                    yield tree
                kept, depth, length = [], 0, 0
            if not depth and not _OPENING.match(piece, found.start()):
                continue
            kept.append(part)
            length += len(part)
            if is_escaped or (in_value and part == "\\"):
                is_escaped = not is_escaped
            elif in_value or part == "[":
                in_value = part != "]"
            elif part in "()":
                depth += 1 if part == "(" else -1
            if depth > limits.NESTING:
                raise too_deep(name)
            if length > limits.ROW_CHARACTERS:
                raise too_long(name)
            if not depth:
                if ";" in (tree := "".join(kept)):  # or else it is an aside in a title
                    yield tree
                kept, length = [], 0
    if kept:
        yield "".join(kept)


def _text(node: _Node, tag: str) -> str:
    return sgf_grammar.simpletext_value(node[tag][0]).decode().strip() if tag in node else ""


def _check(root: _Node, style: Sgf, game: Game) -> None:
    if (number := _text(root, "GM")) not in ("", str(style.number)):
        raise InputError(f"it is another game: its GM is {words.echo(number)}, not {style.number}.")
    size = (_text(root, "SZ") or str(style.usual_size)).split(":")
    if [size[0], size[-1]] != [str(len(style.points[0])), str(len(style.points))]:
        found = words.echo(f"{size[0]}x{size[-1]}")
        raise InputError(f"its board is {found}, which is not that of {game.variant}.")


def _komi(nodes: Sequence[_Node], style: Sgf) -> float:
    text = next((_text(node, "KM") for node in nodes if "KM" in node), "")
    if not (style.has_komi and text):
        return 0
    if not re.fullmatch(r"[-+]?[0-9]{0,3}[.,]?[0-9]{1,9}", text):
        raise InputError(f"its komi, {words.echo(text)}, is no number.")
    return float(text.replace(",", "."))


def _play(
    nodes: Sequence[_Node], style: Sgf, unwritten: str | None
) -> tuple[str | None, list[str]]:
    """The set-up position, and the moves from it."""
    stones: dict[str, str] = {}
    stated: int | None = None
    turns: list[int] = []
    moves: list[str] = []
    for node in nodes:
        for tag in filter(node.__contains__, _STONES):
            if moves:
                raise InputError(f"stones are set up after move {len(moves)}.")
            for value in node[tag]:
                stones |= dict.fromkeys(_area(value.decode().strip(), style), _STONES[tag])
        if "PL" in node and not moves:
            stated = int(_text(node, "PL").upper() in ("W", "2"))
        for turn, tag in enumerate(_COLOURS):
            if tag not in node or (word := _text(node, tag).lower()) in _ENDINGS:
                continue
            if turns[-1:] == [turn]:
                if not unwritten:
                    raise InputError(
                        f"{_NAMES[turn]} plays twice running, at move {len(turns) + 1}."
                    )
                moves.append(unwritten)
            turns.append(turn)
            moves.append(style.words.get(word) or _point(word, style))
    mover = turns[0] if turns else stated
    if mover is None:  # White answers a handicap
        mover = int(bool(stones) and "O" not in stones.values())
    if not stones and not mover:
        return None, moves
    rows = ("".join(stones.get(point, ".") for point in row) for row in style.points)
    return f"{'/'.join(rows)} {'XO'[mover]}", moves


def _place(word: str, style: Sgf) -> tuple[int, int]:
    """The column, and the row from the top. Some games' programs write c2 for SGF's usual cb."""
    for y, row in enumerate(style.points):
        if word in row:
            return row.index(word), y
    if len(word) == 2:
        x, y = map(ascii_lowercase.find, word)
        if 0 <= x < len(style.points[0]) and 0 <= y < len(style.points):
            return x, y
    raise InputError(f"[{words.echo(word)}] is no point of the board.")


def _point(word: str, style: Sgf) -> str:
    x, y = _place(word, style)
    return style.points[y][x]


def _area(value: str, style: Sgf) -> list[str]:
    """One point, or the rectangle between two."""
    if not value:
        return []
    first, _, last = value.partition(":")
    xs, ys = zip(_place(first, style), _place(last or first, style), strict=True)
    columns, rows = (range(min(ends), max(ends) + 1) for ends in (xs, ys))
    return [style.points[y][x] for x, y in product(columns, rows)]

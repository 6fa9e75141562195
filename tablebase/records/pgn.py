"""PGN, and PDN, which has the same grammar. Any game's moves may be written in it."""

import re
from collections.abc import Iterable, Iterator

from .. import limits, words
from ..game.interface import Game
from ..game.notation import Notation
from .record import Record, too_deep, too_long

# Some programs do not escape a quote. A tag that never closes ends where the next begins.
_NEXT_TAG = r'\[\s?[\w.:-]{1,100}\s?"(?!\s?\])'
# An atomic group, since early releases of Python 3.11 get `*+` wrong after a lookahead.
_TAG_TEXT = rf'(?>(?:(?!{_NEXT_TAG})[^\\"]|\\.|"(?!\s?\]))*)'
_TAG = rf'\[\s?(?P<name>[\w.:-]{{1,100}})\s{{0,20}}"(?P<text>{_TAG_TEXT})"\s?\]'
_TOKEN = re.compile(
    rf"""(?P<tag>{_TAG})
    | (?P<comment>\{{[^}}]*\}}?)
    | (?P<rest>;.*)
    | (?P<number>[0-9]{{1,9}}\s?[.\u2026]+(?:\s[.\u2026]+)?)
    | (?P<noise>\$[0-9]+|[.\u2026!?]+|(?:[-+/]{{0,2}}[+=\u00b1\u2213\u221e][-+/=]{{0,2}})(?!\S))
    | (?P<bracket>[()])
    | (?P<word>(?:[^\s{{(\[)!?$;]|\([QRBN]\))+|\S)""",
    re.VERBOSE,
)
_TAG_LINE = re.compile(rf"\s*{_TAG}\s*")
_SET_UP = ("fen", "setup")


class _Game:
    def __init__(self) -> None:
        self.tags: dict[str, str] = {}
        self.moves: list[str] = []
        self.fault: str | None = None
        self.depth = self.characters = 0
        self.is_numbered = self.has_ended = False

    @property
    def has_moves(self) -> bool:
        return bool(self.moves) or self.has_ended


class _Reader:
    def __init__(self, notation: Notation, name: str) -> None:
        self._notation, self._name = notation, name
        self._game = _Game()
        self._finished: list[Record] = []
        self._in_comment = self._after_gap = False

    def read(self, lines: Iterable[str]) -> Iterator[Record]:
        for line in lines:
            self._game.characters += len(line)
            if self._game.characters > limits.ROW_CHARACTERS:
                raise too_long(self._name)
            self._line(line)
            yield from self._finished
            self._finished.clear()
        self._finish()
        yield from self._finished

    def _line(self, line: str) -> None:
        if not line.strip():
            self._after_gap = True
            return
        if self._in_comment and self._is_next_game(line):
            self._finish()  # or the comment would swallow it
        if self._in_comment:
            _, closing, line = line.partition("}")
            self._in_comment, self._after_gap = not closing, False
        elif line.startswith(("%", "# ")):
            return
        for token in _TOKEN.finditer(line):
            match token.lastgroup:
                case "tag":
                    self._tag(token["name"], re.sub(r'\\(["\\])', r"\1", token["text"]))
                case "comment":
                    self._in_comment = not token[0].endswith("}")
                case "bracket":
                    self._bracket(token[0])
                case "number" if not self._game.depth:
                    self._number(token[0], begins_line=not token.start())
                case "word" if not self._game.depth:
                    self._word(token[0])
            self._after_gap = False

    def _is_next_game(self, line: str) -> bool:
        """For a line in a comment."""
        if tag := _TAG_LINE.fullmatch(line):
            return self._after_gap or tag["name"] in ("Event", *self._game.tags)
        return self._after_gap and line.startswith("1.") and "{" in line.partition("}")[0]

    def _tag(self, name: str, text: str) -> None:
        tags = self._game.tags
        # Some programs repeat a tag. After a blank line, it begins the next game.
        is_repeated = name in tags and (self._after_gap or name.lower() == "fen")
        if self._game.has_moves or self._game.is_numbered or is_repeated:
            self._finish()
        self._game.tags.setdefault(name, text)

    def _bracket(self, bracket: str) -> None:
        game = self._game
        if bracket == ")" and not game.depth:
            game.fault = "a variation closes that never opened."
        game.depth = max(game.depth + (1 if bracket == "(" else -1), 0)
        if game.depth > limits.NESTING:
            raise too_deep(self._name)

    def _number(self, number: str, begins_line: bool) -> None:
        """Games with no tags are told apart by their first move numbers."""
        game = self._game
        may_begin = game.has_ended or (begins_line and game.has_moves)
        if number == "1." and may_begin:
            self._finish()
        self._game.is_numbered = True

    def _word(self, word: str) -> None:
        game, notation = self._game, self._notation
        is_result = word in ("*", *notation.results, game.tags.get("Result"))
        if is_result and not notation.is_move(word.lower()):
            game.has_ended = True
        elif not game.has_ended:
            game.moves.append(word)
        elif self._are_moves(word):
            game.fault = f"the move {words.echo(word)} comes after the result."

    def _are_moves(self, text: str) -> bool:
        return any(self._notation.is_move(m.lower()) for m in self._notation.split_moves(text))

    def _finish(self) -> None:
        game, self._game = self._game, _Game()
        if self._in_comment or game.depth:
            game.fault = f"a {'comment' if self._in_comment else 'variation'} never closes."
        self._in_comment = False
        moves = " ".join(game.moves)
        if not (game.tags or game.fault or game.is_numbered or self._are_moves(moves)):
            return  # a title, or nothing
        plain = {name.lower(): text.strip() for name, text in game.tags.items()}
        if other := self._notation.other_rules(plain):
            game.fault = f"it has other rules: its {other} is {words.echo(plain[other])}."
        elif plain.get("setup", "0") not in ("0", "") and not plain.get("fen"):
            game.fault = "it begins from a set-up position, but has no FEN."
        tags = {name: text for name, text in game.tags.items() if name.lower() not in _SET_UP}
        self._finished.append(Record(tags, plain.get("fen") or None, moves, game.fault))


def read(lines: Iterable[str], game: Game, name: str) -> Iterator[Record]:
    """A game that cannot be read has a fault. Only a limit raises InputError."""
    return _Reader(game.notation, name).read(lines)

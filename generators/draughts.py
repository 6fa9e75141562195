"""English draughts. The mover is always Black, and plays towards the higher squares."""

import re
from collections.abc import Callable, Collection, Mapping, Sequence
from functools import cached_property

from tablebase.game.family import Family, NameProblem, Options
from tablebase.game.index import Ranking
from tablebase.game.kernel import Buffer, ConstArray, buffer, count_bits, kernel, lowest_bit
from tablebase.game.logic import LOST, OPEN, KeyLogic
from tablebase.game.notation import Parsed, PositionError, Writer
from tablebase.game.scene import Label, Piece, Place, Scene
from tablebase.game.symmetry import shuffle

from .common.armies import ArmyGame, ArmyIndex, ArmyNotation, Routes, TooManyMoves
from .common.army_codec import ArmyCodec
from .common.movetext import main_line

_DIRECTIONS = ((-1, 1), (1, 1), (-1, -1), (1, -1))  # forwards first; d and 3 - d are opposite
_MAX_MOVES, _STACK = 127, 3 * 64
_PATH = 7  # a path is its first square, a bit for "jumps", and from here on its directions
_BLACK, _WHITE, _KING, _COLON, _COMMA, _DASH, _CROSS, _ZERO = b"BWK:,-x0"
_ENGLISH = "21"  # as a GameType of PDN
_FEN = re.compile(r'(?:\[FEN)?"?([BW]):([BW])([-K\d,]*):([BW])([-K\d,]*)(?::[HF]\d+)*\.?"?\]?')


class DraughtsRules:
    def __init__(self, width: int, height: int, pieces: int | None) -> None:
        self.cells = [(x, y) for y in range(height) for x in range(width) if (x + y) % 2]
        self.points = len(self.cells)
        row = width // 2
        self.codec = ArmyCodec(self.points, row * (height // 2 - 1), pieces, crowning_points=row)

    @cached_property
    def steps(self) -> ConstArray:
        """The square in each direction from each square, or the empty bit above the board."""
        number = {cell: square for square, cell in enumerate(self.cells)}
        steps = [
            number.get((x + dx, y + dy), self.points) for x, y in number for dx, dy in _DIRECTIONS
        ]
        return ConstArray([*steps, *[self.points] * 4])

    @cached_property
    def turn(self) -> Callable[[int], int]:
        last = self.points - 1

        @kernel
        def turn(bits: int) -> int:
            turned = 0
            while bits:
                turned |= 1 << (last - lowest_bit(bits))
                bits &= bits - 1
            return turned

        return turn

    @cached_property
    def origins(self) -> Sequence[Callable[[int], int]]:
        """For each direction, a kernel from some squares to those whose step lands on them."""
        squares = range(self.points)
        steps = self.steps
        return [
            shuffle({steps[4 * s + way]: s for s in squares if steps[4 * s + way] in squares})
            for way in range(4)
        ]

    @cached_property
    def jumpers(self) -> Callable[[int, int, int, int], int]:
        a, b, c, d = self.origins

        @kernel
        def jumpers(men: int, kings: int, enemies: int, empty: int) -> int:
            forwards = a(enemies & a(empty)) | b(enemies & b(empty))
            return ((men | kings) & forwards) | (
                kings & (c(enemies & c(empty)) | d(enemies & d(empty)))
            )

        return jumpers

    @cached_property
    def routes(self) -> Routes:
        pack, unpack = self.codec.keys.pack, self.codec.keys.unpack
        steps, turn = self.steps, self.turn
        jumpers = self.jumpers
        last = self.points - 1
        full = (1 << self.points) - 1
        crowning = self.points - self.codec.crowning_points

        @kernel
        def paths(key: int, keys: Buffer, found: Buffer, at: int) -> int:
            men, their_men, kings, their_kings = unpack(key)
            enemies = their_men | their_kings
            end = at + _MAX_MOVES
            empty = full & ~(men | kings | enemies)
            jumping = jumpers(men, kings, enemies, empty)
            movers = jumping or men | kings
            stack = buffer(_STACK)
            men_after, kings_after = turn(men), turn(kings)
            next_men, next_kings = turn(their_men), turn(their_kings)
            while movers:
                origin = lowest_bit(movers)
                movers &= movers - 1
                king = (kings >> origin) & 1
                lifted = ~(1 << (last - origin))
                # An entry is a square, the pieces taken (as the child sees them) and a path.
                stack[0] = origin
                stack[1] = 0
                stack[2] = 1
                top = 3
                while top:
                    top -= 3
                    square = stack[top]
                    taken = stack[top + 1]
                    path = stack[top + 2]
                    bottom = top
                    ways = 4 if king else 2
                    if path > 1 and not jumping:
                        ways = 0  # a step does not go on
                    for way in range(ways):
                        over = steps[4 * square + way]
                        to = steps[4 * over + way] if jumping else over
                        takes = ((((enemies >> over) & 1) << (last + 1 - over)) >> 1) & ~taken
                        if ((empty | (1 << origin)) >> to) & 1 and (takes or not jumping):
                            stack[top] = to
                            stack[top + 1] = taken | takes
                            stack[top + 2] = (path << 2) | way
                            top += 3
                    if top == bottom and path > 1:
                        if at == end:
                            raise TooManyMoves(_MAX_MOVES)
                        landed = 1 << (last - square)
                        crowned = king | (square >= crowning)
                        keys[at] = pack(
                            next_men & ~taken,
                            (men_after & lifted) | (landed * (1 - crowned)),
                            next_kings & ~taken,
                            (kings_after & lifted) | (landed * crowned),
                        )
                        found[at] = (((path << 1) | (jumping != 0)) << (_PATH - 1)) | origin
                        at += 1
            return at

        @kernel
        def spell(found: Buffer, move: int, out: Buffer, at: int) -> int:
            square = found[move] & 63
            jumps = (found[move] >> 6) & 1
            path = found[move] >> _PATH
            at = _write_square(square, out, at)
            shift = 0
            while path >> shift > 1:
                shift += 2
            while shift:
                shift -= 2
                for _ in range(1 + jumps):
                    square = steps[4 * square + ((path >> shift) & 3)]
                out[at] = _CROSS if jumps else _DASH
                at = _write_square(square, out, at + 1)
            return at

        return Routes(paths, spell, _MAX_MOVES)

    def logic(self) -> KeyLogic:
        unpack, steps = self.codec.keys.unpack, self.steps
        jumpers = self.jumpers
        full = (1 << self.points) - 1

        @kernel
        def result(key: int) -> int:
            men, their_men, kings, their_kings = unpack(key)
            rest = men | kings
            empty = full & ~(men | kings | their_men | their_kings)
            while rest:
                square = lowest_bit(rest)
                for way in range(4 if (kings >> square) & 1 else 2):
                    if (empty >> steps[4 * square + way]) & 1:
                        return OPEN
                rest &= rest - 1
            return OPEN if jumpers(men, kings, their_men | their_kings, empty) else LOST

        return KeyLogic(result, self.routes.build_successors())


class DraughtsIndex(ArmyIndex):
    def __init__(self, rules: DraughtsRules) -> None:
        super().__init__(rules.codec, _MAX_MOVES)
        self._rules = rules

    def _build_predecessors(self) -> Callable[[int, Buffer, int], int]:
        pack, unpack = self.codec.keys.pack, self.codec.keys.unpack
        steps = self._rules.steps
        turn = self._rules.turn
        jumpers = self._rules.jumpers
        full = (1 << self.codec.points) - 1
        room = 4 * self.codec.points

        @kernel
        def predecessors(key: int, keys: Buffer, at: int) -> int:
            a, b, c, d = unpack(key)
            men = turn(b)
            their_men = turn(a)
            kings = turn(d)
            their_kings = turn(c)
            enemies = their_men | their_kings
            empty = full & ~(men | kings | enemies)
            # The steps back are listed first, without a branch that could be guessed wrong.
            backs = buffer(room)
            count = 0
            for pieces, first_way in ((men, 2), (kings, 0)):
                while pieces:
                    square = lowest_bit(pieces)
                    for way in range(first_way, 4):
                        origin = steps[4 * square + way]
                        backs[count] = (1 << square) | (1 << origin)
                        count += (empty >> origin) & 1
                    pieces &= pieces - 1
            for i in range(count):
                of_man = backs[i] if backs[i] & men else 0
                were, crowned = men ^ of_man, kings ^ backs[i] ^ of_man
                keys[at] = pack(were, their_men, crowned, their_kings)
                at += not jumpers(were, crowned, enemies, empty ^ backs[i])
            return at

        return predecessors

    def _build_conversions(self) -> Callable[[int, Buffer, Buffer, int], tuple[int, int]]:
        pack, unpack = self.codec.keys.pack, self.codec.keys.unpack
        steps = self._rules.steps
        turn = self._rules.turn
        jumpers = self._rules.jumpers
        paths = self._rules.routes.generate
        a, b, c, d = self._rules.origins
        last = self.codec.points - 1
        full = (1 << self.codec.points) - 1
        last_row = full & ~(full >> self.codec.crowning_points)

        @kernel
        def conversions(key: int, keys: Buffer, moves: Buffer, at: int) -> tuple[int, int]:
            men, their_men, kings, their_kings = unpack(key)
            empty = full & ~(men | kings | their_men | their_kings)
            if jumpers(men, kings, their_men | their_kings, empty):
                return paths(key, keys, moves, at), 0
            steppers = count_bits((men | kings) & a(empty)) + count_bits((men | kings) & b(empty))
            steppers += count_bits(kings & c(empty)) + count_bits(kings & d(empty))
            first = at
            crowning = men & (a(empty & last_row) | b(empty & last_row))
            while crowning:
                origin = lowest_bit(crowning)
                left = turn(men ^ (1 << origin))
                for way in range(2):
                    to = steps[4 * origin + way]
                    if (empty >> to) & 1:
                        crowned = turn(kings) | (1 << (last - to))
                        keys[at] = pack(turn(their_men), left, turn(their_kings), crowned)
                        at += 1
                crowning &= crowning - 1
            return at, steppers - (at - first)

        return conversions

    def build_ranking(self) -> Ranking:
        pack, unpack, rank, first_key, unrank = self.codec.keys
        turn = self._rules.turn
        home_row = (1 << self.codec.crowning_points) - 1

        @kernel
        def null_move(key: int) -> int:
            men, their_men, kings, their_kings = unpack(key)
            return pack(turn(their_men), turn(men), turn(their_kings), turn(kings))

        @kernel
        def is_legal(key: int) -> int:
            return int((unpack(key)[1] & home_row) == 0)

        predecessors, conversions = self._build_predecessors(), self._build_conversions()
        return Ranking(rank, first_key, unrank, predecessors, null_move, is_legal, conversions)


@kernel
def _write_square(square: int, out: Buffer, at: int) -> int:
    if square >= 9:
        out[at] = _ZERO + (square + 1) // 10
        at += 1
    out[at] = _ZERO + (square + 1) % 10
    return at + 1


@kernel
def _write_side(colour: int, men: int, kings: int, out: Buffer, at: int) -> int:
    out[at], out[at + 1] = _COLON, colour
    at, rest = at + 2, men | kings
    while rest:
        out[at] = _KING
        at = _write_square(lowest_bit(rest), out, at + ((kings & rest & -rest) != 0))
        rest &= rest - 1
        if rest:
            out[at] = _COMMA
            at += 1
    return at


class DraughtsNotation(ArmyNotation):
    results = (*ArmyNotation.results, "2-0", "0-2", "1-1", "0-0")
    players = ("Black", "White")
    description = (
        "A board is a PDN FEN, such as B:W21,K30:B1,2; a table has Black to move, and turns the "
        "board round for White. A move is 11-15, or 9x18x27 with every landing square."
    )

    def __init__(self, rules: DraughtsRules) -> None:
        super().__init__("draughts", rules.codec, lambda: rules.routes)
        self._rules, self.points = rules, rules.points
        self.max_text = 6 + 4 * rules.codec.pieces
        self.max_name = 3 * (rules.codec.army + 1)

    def build_write(self) -> Writer:
        unpack = self.codec.keys.unpack

        @kernel
        def write(key: int, out: Buffer, at: int) -> int:
            men, their_men, kings, their_kings = unpack(key)
            out[at] = _BLACK
            at = _write_side(_WHITE, their_men, their_kings, out, at + 1)
            return _write_side(_BLACK, men, kings, out, at)

        return write

    def flip_move(self, move: str) -> str:
        return re.sub(r"\d+", lambda square: str(self.points + 1 - int(square[0])), move)

    def flip_board(self, board: str) -> str:
        white, black = (side[1:].split(",") for side in self.flip_move(board).split(":")[1:])
        return f"W:W{','.join(black[::-1])}:B{','.join(white[::-1])}"

    def split_moves(self, text: str) -> list[str]:
        """Move numbers, comments, variations and a result are no moves."""
        noise = r"(?<![-x\d])\d+\.+|\.\.+|\$\d+|[!?*]"
        moves = self.without_result(re.sub(noise, " ", main_line(text.lower())))
        closed_up = re.sub(r"(?<=\d) ?([-x]) ?(?=\d)", r"\1", moves)  # as in `6x 9`
        return re.findall(r"""[^\s,;\[\]'"]+""", re.sub(r"(?<!\d)0(?=[1-9])", "", closed_up))

    def is_move(self, word: str) -> bool:
        square = r"(?:[1-9]|\d\d)"  # none is 0, so 2-0 is a result
        return word != "1-1" and bool(re.fullmatch(rf"{square}(?:[-x]{square})+", word))

    def other_rules(self, tags: Mapping[str, str]) -> str | None:
        if tags.get("gametype", _ENGLISH).partition(",")[0].strip() != _ENGLISH:
            return "gametype"
        is_ours = re.search("^$|english|american|checkers", tags.get("variant", "").lower())
        return None if is_ours else "variant"

    def find_move(self, key: int, flipped: bool, typed: str, legal: Collection[str]) -> str | None:
        """A jump may be written with a dash, and by its ends alone if they are enough."""
        squares = re.split("[-x]", typed)
        paths = {move: re.split("[-x]", move) for move in legal}
        fitting = [move for move, path in paths.items() if squares == path]
        fitting = fitting or [move for move, p in paths.items() if squares == [p[0], p[-1]]]
        return fitting[0] if len(fitting) == 1 else None

    def parse(self, text: str) -> Parsed:
        fen = _FEN.fullmatch(re.sub(r"\s", "", text.upper()))
        if not fen or fen[2] == fen[4]:
            raise PositionError("malformed", "it needs the side to move, then each side's squares")
        sides = {fen[2]: self._read_side(fen[3]), fen[4]: self._read_side(fen[5])}
        (black, black_kings), (white, white_kings) = sides["B"], sides["W"]
        if (black | black_kings) & (white | white_kings):
            raise PositionError("illegal", "both sides have a piece on one square")
        if (self._rules.turn(black) | white) & ((1 << self.codec.crowning_points) - 1):
            raise PositionError("illegal", "a man stands on its last row, where it would be a king")
        bitboards = [black, white, black_kings, white_kings]
        if turn := int(fen[1] == "W"):
            bitboards = list(map(self._rules.turn, (white, black, white_kings, black_kings)))
        own, other = ((bitboards[i] | bitboards[i + 2]).bit_count() for i in (0, 1))
        self.check_counts(own, other)
        return Parsed(self.codec.keys.pack(*bitboards), turn)

    def _read_side(self, text: str) -> tuple[int, int]:
        """Men and kings."""
        bitboards = [0, 0]
        for entry in filter(None, text.split(",")):
            found = re.fullmatch(r"(K?)(\d\d?)(?:-(\d\d?))?", entry)
            if not found or not 1 <= int(found[2]) <= int(found[3] or found[2]) <= self.points:
                raise PositionError("malformed", f"squares run from 1 to {self.points}")
            bits = (1 << int(found[3] or found[2])) - (1 << (int(found[2]) - 1))
            if bits & (bitboards[0] | bitboards[1]):
                raise PositionError("illegal", "a square is given twice")
            bitboards[bool(found[1])] |= bits
        return bitboards[0], bitboards[1]

    def scene(self, board: str, turn: int) -> Scene:
        pieces = {}
        for field in board.split(":")[1:]:
            side = int(field[0] == "W")
            for king, square in re.findall(r"(K?)(\d+)", field):
                letter = ("XO" if king else "xo")[side]
                pieces[square] = Piece("king" if king else "stone", letter, side)
        squares = {cell: str(number) for number, cell in enumerate(self._rules.cells, 1)}
        width, height = (max(axis) + 1 for axis in zip(*self._rules.cells, strict=True))
        places = [
            Place(squares[x, y], x, y, "dark", pieces.get(squares[x, y]))
            if (x, y) in squares
            else Place("", x, y, "square", None, None)
            for y in range(height)
            for x in range(width)
        ]
        half = width // 2
        labels = [Label(f"{y * half + 1}-{(y + 1) * half}", -1.05, y) for y in range(height)]
        return Scene(places, labels, "wood")


class Draughts(ArmyGame):
    max_moves = _MAX_MOVES

    def __init__(self, width: int, height: int, pieces: int | None) -> None:
        self._rules = DraughtsRules(width, height, pieces)
        size = "" if (width, height) == (8, 8) else f"-{width}x{height}"
        super().__init__(f"draughts{size}", self._rules.codec, has_tables=not size)
        self.rules = (
            f"English draughts on {width}x{height}. Men move and capture forwards, and kings one "
            "step either way. Capturing is compulsory, the choice is free, and a whole sequence of "
            "jumps is one ply, which crowning ends. A player with no move loses, and endless play "
            "is a draw."
        )
        if pieces:
            self.rules += f" This table has up to {pieces} pieces, with both sides present."
        self.notation, self.index = DraughtsNotation(self._rules), DraughtsIndex(self._rules)

    def build_logic(self) -> KeyLogic:
        return self._rules.logic()

    def build_start(self) -> int:
        men = self.codec.pieces // 2
        home = (1 << men) - 1
        return self.codec.keys.pack(home, home << (self.codec.points - men), 0, 0)


def build(given: Sequence[str]) -> Draughts:
    options = Options(given)
    pieces = options.pieces(most=24)
    width, height = (8, 8) if pieces else options.size(most=10, default=(8, 8))
    options.finish()
    if width % 2 or height % 2 or min(width, height) < 4:
        raise NameProblem("width and height are even, from 4 to 10")
    return Draughts(width, height, pieces)


FAMILY = Family(
    name="draughts",
    title="English draughts",
    pattern="draughts[-nN | -WxH]",
    example="draughts-n3",
    build=build,
    solves="endgames and small boards; from the 8x8 start, counts and sampled odds",
    known="8x8 is a draw (published: Schaeffer and others, 2007)",
    aliases=dict.fromkeys(("checkers", "chequers", "english-draughts"), "draughts"),
    ladder=("draughts-4x4", "draughts-n4", "draughts-n5"),
)

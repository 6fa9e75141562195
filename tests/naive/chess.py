"""Chess by python-chess, and on 3x3 by hand. A state is a FEN."""

import re
from itertools import product

import chess

VARIANTS = []
LARGE = [
    *(f"chess-{material}" for material in ("kqvk", "kpvk", "kqvkr", "krvkr", "knnvk", "kpvkp")),
    *(f"chess-{material}" for material in ("kqqqvk", "kppvkp", "krpvkp", "kbbvkp", "3x3")),
    *(f"chess-{material}" for material in ("krnvknn", "kppvkpp", "kqqqpvk")),
]


def from_name(variant):
    return Small() if variant == "chess-3x3" else Ending()


def fen(board):
    return f"{board.epd()} 0 1"


class Ending:
    cycles, start = True, None

    def parse(self, text):
        return text

    def text(self, state):
        return state

    def moves(self, state):
        board, found = chess.Board(state), {}
        for move in list(board.legal_moves):
            name = board.san_and_push(move)
            found[name] = fen(board)
            board.pop()
        return found

    def result(self, state):
        board = chess.Board(state)
        return "loss" if board.is_checkmate() else "draw" if board.is_stalemate() else None

    def images(self, state):
        boards = [chess.Board(state)]
        flips = [chess.flip_horizontal, chess.flip_vertical, chess.flip_diagonal]
        for flip in flips[:1] if boards[0].pawns else flips:
            boards += [board.transform(flip) for board in boards]
        return set(map(fen, boards))

    def passed(self, state):
        board = chess.Board(state)
        board.push(chess.Move.null())
        return fen(board)


class Small:
    """From the mover's side. A state is nine letters, from a1 to c3."""

    cycles, start = True, None

    def parse(self, text):
        rows = re.sub(r"\d", lambda gap: "." * int(gap[0]), text.split()[0]).split("/")
        return "".join(reversed(rows))

    def text(self, state):
        rows = "/".join(state[at : at + 3] for at in (6, 3, 0))
        return re.sub(r"\.+", lambda gap: str(len(gap[0])), rows) + " w - - 0 1"

    def passed(self, state):
        return (state[6:] + state[3:6] + state[:3]).swapcase()

    def can_go(self, state, origin, target):
        """For a white piece, whatever becomes of its king."""
        dx, dy = target % 3 - origin % 3, target // 3 - origin // 3
        straight, diagonal = dx * dy == 0, abs(dx) == abs(dy)
        clear = max(abs(dx), abs(dy)) == 1 or state[(origin + target) // 2] == "."
        ways = {
            "K": max(abs(dx), abs(dy)) == 1,
            "Q": (straight or diagonal) and clear,
            "R": straight and clear,
            "B": diagonal and clear,
            "N": abs(dx * dy) == 2,
            "P": dy == 1 and abs(dx) == (state[target] != "."),
        }
        return ways.get(state[origin], False) and not state[target].isupper()

    def gives_check(self, state):
        return any(self.can_go(state, origin, state.index("k")) for origin in range(9))

    def steps(self, state):
        for origin, target in product(range(9), repeat=2):
            if self.can_go(state, origin, target):
                for piece in "NBRQ" if state[origin] == "P" and target > 5 else state[origin]:
                    after = list(state)
                    after[origin], after[target] = ".", piece
                    if not self.gives_check(child := self.passed("".join(after))):
                        yield origin, target, piece, child

    def moves(self, state):
        steps, found = list(self.steps(state)), {}
        for origin, target, piece, child in steps:
            file, rank = "abc"[origin % 3], str(origin // 3 + 1)
            rivals = {o for o, t, *_ in steps if t == target and state[o] == piece} - {origin}
            if state[origin] == "P":
                name = file * (state[target] != ".")
            elif all(other % 3 != origin % 3 for other in rivals):
                name = piece + file * bool(rivals)
            else:
                name = piece + file * any(other // 3 == origin // 3 for other in rivals) + rank
            name += "x" * (state[target] != ".") + "abc"[target % 3] + str(target // 3 + 1)
            name += f"={piece}" * (piece != state[origin])
            if self.gives_check(self.passed(child)):
                name += "+" if any(self.steps(child)) else "#"
            found[name] = child
        return found

    def result(self, state):
        if any(self.steps(state)):
            return None
        return "loss" if self.gives_check(self.passed(state)) else "draw"

    def images(self, state):
        states = {state}
        for order in ["210543876"] + ["678345012", "036147258"] * ("p" not in state.lower()):
            states |= {"".join(own[int(at)] for at in order) for own in states}
        return states

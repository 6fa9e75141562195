"""A plain-Python game of a million positions, for timing what we add to a user's own functions.

Run as a program, it calls those functions once on every position, and prints the seconds in them.
"""

import gc
import time

import tablebase

WIDTH, HEIGHT, MEN = 5, 4, 3
COUNTERS = [(x, y) for y in range(HEIGHT) for x in range(WIDTH)]
STEPS = [(1, 0), (0, 1), (-1, 0), (0, -1)]
LINES = [
    [COUNTERS.index((x + i * dx, y + i * dy)) for i in range(MEN)]
    for x, y in COUNTERS
    for dx, dy in [(1, 0), (0, 1), (1, 1), (1, -1)]
    if (x + (MEN - 1) * dx, y + (MEN - 1) * dy) in COUNTERS
]


class Trio(tablebase.Rules):
    """Each player drops three men on a 5x4 board, then steps them into a line."""

    start = ("." * len(COUNTERS), "X")

    def moves(self, state):
        board, mover = state
        other, found = "O" if mover == "X" else "X", {}
        dropping = board.count(mover) < MEN
        for at, (x, y) in enumerate(COUNTERS):
            if dropping and board[at] == ".":
                found[str(at)] = (board[:at] + mover + board[at + 1 :], other)
            elif not dropping and board[at] == mover:
                for dx, dy in STEPS:
                    to = at + dx + dy * WIDTH
                    if 0 <= x + dx < WIDTH and 0 <= y + dy < HEIGHT and board[to] == ".":
                        after = list(board)
                        after[at], after[to] = ".", mover
                        found[f"{at}-{to}"] = ("".join(after), other)
        return found or {"pass": (board, other)}

    def result(self, state):
        board = state[0]
        return "loss" if any(board[a] == board[b] == board[c] != "." for a, b, c in LINES) else None

    def text(self, state):
        return " ".join(state)


def seconds_in_the_rules():
    game, states, seconds = Trio(), [Trio.start], 0.0
    seen = set(states)
    gc.disable()
    while states:
        batch, states[-1000:] = states[-1000:], []
        started = time.perf_counter()
        ended = [(game.text(state), game.result(state))[1] for state in batch]
        moves = [game.moves(state) for state, end in zip(batch, ended, strict=True) if not end]
        seconds += time.perf_counter() - started
        new = {child for own in moves for child in own.values()} - seen
        seen |= new
        states += new
    return seconds


if __name__ == "__main__":
    print(seconds_in_the_rules())

"""Time `probe` on random positions of Connect Four, from the shipped book and the search beyond it.

    python benchmarks/book.py

Each position comes from 8 to 14 random plies. It gets a new, empty search, which is compiled
before the clock starts. An answer has every move's value, and the depths that are cheap.
"""

import random
import time
from pathlib import Path

import tablebase
from tablebase.game import registry
from tablebase.game.position import Position

BOOK = Path(__file__).parents[1] / "artifacts" / "proofs" / "connect4-7x6-book"
POSITIONS = 200


def random_board(rng: random.Random) -> str:
    while True:
        position = Position.start(registry.resolve("connect4"))
        for _ in range(rng.randint(8, 14)):
            position = rng.choice(list(position.children().values()) or [position])
        if not position.is_over:
            return position.board


def seconds_for(board: str) -> float:
    book = tablebase.open(BOOK)
    book.probe(moves="1 2 1 2 1 2 1")  # a finished game loads the book, and searches nothing
    began = time.perf_counter()
    book.probe(board)
    return time.perf_counter() - began


def main() -> None:
    rng = random.Random(0)
    seconds_for(random_board(rng))
    times = sorted(seconds_for(random_board(rng)) for _ in range(POSITIONS))
    print(f"within a second: {sum(own <= 1 for own in times)} of {POSITIONS}")
    for name, share in (("median", 0.5), ("95th percentile", 0.95), ("slowest", 1)):
        print(f"{name}: {times[round(share * POSITIONS) - 1]:.2f} s")


if __name__ == "__main__":
    main()

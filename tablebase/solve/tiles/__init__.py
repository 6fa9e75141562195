"""The word-parallel solver for games with cycles. `game/tiles.py` has its terms."""

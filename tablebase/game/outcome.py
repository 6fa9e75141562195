"""A result with its margin left out, as the solver's arrays and a dataset's columns hold it."""

LOSS, DRAW, WIN, ONGOING = range(4)
"""For the side to move. The first three index VALUES."""

VALUES = ("loss", "draw", "win")
PLAYERS = ("first", "second")

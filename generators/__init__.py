"""One module per game. Each defines `FAMILY`, which is all that registers it."""

FIRST_GAME = "tictactoe"
"""The variant that messages suggest to a newcomer."""

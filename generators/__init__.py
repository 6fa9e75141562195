"""A module or package for each game. Any `Family` at the top of one is registered."""

FIRST_GAME = "tictactoe"
"""The variant that messages suggest to a newcomer."""

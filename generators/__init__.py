"""One module per game. Each defines `FAMILY`, which is all that registers it."""

"""The compiled solver. It knows no game by name."""

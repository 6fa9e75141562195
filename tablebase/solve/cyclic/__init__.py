"""The solver for games where positions repeat: retrograde analysis over a dense index."""

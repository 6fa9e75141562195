"""Users' own games: a file of plain Python is run once, and becomes arrays."""

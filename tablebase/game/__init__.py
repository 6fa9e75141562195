"""What a game must provide, and what follows from that. Begin at `interface.py`."""

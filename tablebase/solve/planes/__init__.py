"""The solver for games whose stones stay put. It works on 64 positions at a time."""

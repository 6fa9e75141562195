"""Code that several games share. It registers no game."""

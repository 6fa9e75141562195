"""Readers of the files in which players keep their games."""

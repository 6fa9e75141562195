"""Weak solutions: the search, and the strategy that it finds."""

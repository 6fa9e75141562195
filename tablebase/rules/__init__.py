"""The interface that a game implements, variant names and shared helpers."""

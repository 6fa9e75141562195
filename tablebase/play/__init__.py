"""Answers about positions and players: probes, matches, odds and counts."""

"""Solves a twin by plain minimax, one position at a time, with no symmetry reduction.

For games without cycles in which the players strictly alternate.
"""

from collections import Counter
from dataclasses import dataclass
from fractions import Fraction
from functools import cache

OPPOSITE = {"win": "loss", "draw": "draw", "loss": "win"}
OPPONENT = {"first": "second", "second": "first"}


@dataclass
class Solution:
    rows: dict  # board text -> columns; paths and probability are the position's, not its class's
    plies: list  # one dict for each exact number of plies from the start
    openings: dict  # first move -> its board, and the first player's value and depth


def preference(outcome):
    """A sort key, larger for better: the winner hurries and the loser stalls."""
    value, depth = outcome
    if value == "win":
        return (1, -depth)
    if value == "loss":
        return (-1, depth)
    return (0, 0)


def winner(value, player):
    """Who wins when `player` is to move and has `value`."""
    if player is None:
        return None
    return {"win": player, "draw": "draw", "loss": OPPONENT[player]}[value]


def layers(start, moves):
    """For each ply: how many move sequences reach each state, and the chance random play does."""
    paths, chance = {start: 1}, {start: Fraction(1)}
    while paths:
        yield paths, chance
        next_paths, next_chance = Counter(), Counter()
        for state, count in paths.items():
            for child in moves(state).values():
                next_paths[child] += count
                next_chance[child] += chance[state] / len(moves(state))
        paths, chance = next_paths, next_chance


def ply_row(twin, ply, paths, chance):
    # By parity, because a game stored from the mover's side does not say whose turn it is.
    player = "first" if ply % 2 == 0 else "second"
    ended = {"first": [], "second": [], "draw": []}
    for state in paths:
        if result := twin.result(state):
            ended[winner(result, player)].append(state)
    games = {who: sum(paths[state] for state in ended[who]) for who in ended}
    odds = {who: sum((chance[state] for state in ended[who]), Fraction(0)) for who in ended}
    return {
        "ply": ply,
        "positions": len(paths),
        "classes": len({frozenset(twin.images(state)) for state in paths}),
        "terminal": sum(len(states) for states in ended.values()),
        "paths": sum(paths.values()),
        "games": sum(games.values()),
        "games_first": games["first"],
        "games_second": games["second"],
        "games_drawn": games["draw"],
        "p_first": odds["first"],
        "p_second": odds["second"],
        "p_draw": odds["draw"],
    }


def solve(twin):
    moves = cache(twin.moves)

    @cache
    def outcome(state):
        """(value, depth) for the side to move."""
        if not moves(state):
            return twin.result(state), 0
        return max(choices(state).values(), key=preference)

    def choices(state):
        """Each move's (value, depth) for the player who makes it, the move itself counted."""
        choices = {}
        for move, child in moves(state).items():
            value, depth = outcome(child)
            choices[move] = (OPPOSITE[value], None if value == "draw" else depth + 1)
        return choices

    def new_row(state, ply):
        value, depth = outcome(state)
        options = choices(state)
        return {
            "state": state,
            "value": value,
            "depth": depth,
            "ply": ply,
            "to_move": twin.to_move(state),
            "winner": winner(value, twin.to_move(state)),
            "terminal": twin.result(state) is not None,
            "moves": len(options),
            "good_moves": sum(kept == value for kept, _ in options.values()),
            "best_moves": {move for move in options if options[move] == (value, depth)},
            "paths": 0,
            "probability": Fraction(0),
        }

    rows, plies = {}, []
    for ply, (paths, chance) in enumerate(layers(twin.start, moves)):
        plies.append(ply_row(twin, ply, paths, chance))
        for state in paths:
            text = twin.text(state)
            if text not in rows:
                rows[text] = new_row(state, ply)
            assert rows[text]["state"] == state, f"two positions are both written {text}"
            # A position may occur at several plies, but only once in a game, so these add up.
            rows[text]["paths"] += paths[state]
            rows[text]["probability"] += chance[state]

    openings = {
        move: {"board": twin.text(moves(twin.start)[move]), "value": value, "depth": depth}
        for move, (value, depth) in choices(twin.start).items()
    }
    return Solution(rows, plies, openings)

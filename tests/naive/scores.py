"""Solves the twin of a score game, with no symmetry reduction.

Beyond the interface in `__init__`, such a twin has `parse`, and:

    scored              True
    score(state)        for a finished game, the margin for the side to move; `result` is its sign
    gain(state, move)   the points that the move wins at once. Always 0, except where states leave
                        captured seeds out, and the score is what is still to be gained
    again(state, move)  whether the same player moves next, as happens in Kalah and Dakon

A twin with gains also has `seeds(state)`, which every gain lowers and no other move changes.
A game with extra turns but no score sets `margins` to False: it scores -1, 0 or 1, shown as None.

A move is worth its gain less the child's score, or plus it if the same player moves again. Endless
play is worth 0. Depth runs to the next gain or the end, and is None for an unfinished score of 0.
"""

from collections import defaultdict
from fractions import Fraction
from functools import cache
from itertools import count
from types import SimpleNamespace

from . import solver
from .retrograde import explore
from .solver import OPPOSITE, Solution, layers, winner


def value_of(score):
    if score == 0:
        return "draw"
    return "win" if score > 0 else "loss"


class Scored:
    """What the twins of score games share. Each supplies `finished(state)`."""

    scored = True
    margins = True

    def result(self, state):
        return value_of(self.score(state)) if self.finished(state) else None

    def gain(self, state, move):
        return 0

    def again(self, state, move):
        return False

    def seeds(self, state):
        return 0


def preference(outcome):
    """A sort key, larger for better: the side ahead hurries and the other stalls."""
    score, depth = outcome
    if score == 0:
        return (0, 0)
    return (score, -depth if score > 0 else depth)


def worth(gain, again, child_outcome):
    """A move's (score, depth) for the player who makes it, the move itself counted."""
    score, depth = child_outcome
    score = gain + (score if again else -score)
    if score == 0:
        return 0, None
    return score, 1 if gain else depth + 1


def describe(twin, state, moves):
    """{notation: (gain, again, next state)}"""
    return {
        move: (twin.gain(state, move), twin.again(state, move), child)
        for move, child in moves.items()
    }


def choices(edges, outcomes):
    """The worth of each move whose child has an outcome so far."""
    return {
        move: worth(gain, again, outcomes[child])
        for move, (gain, again, child) in edges.items()
        if child in outcomes
    }


def minimax(twin, edges):
    """(score, depth) for every state of a game without cycles."""

    @cache
    def outcome(state):
        if not edges[state]:
            return twin.score(state), 0
        options = [
            worth(gain, again, outcome(child)) for gain, again, child in edges[state].values()
        ]
        return max(options, key=preference)

    return {state: outcome(state) for state in edges}


def settle(twin, edges):
    """(score, depth) for every state of a game with cycles."""
    outcomes = {state: (twin.score(state), 0) for state in edges if not edges[state]}
    stages = defaultdict(set)
    for state in edges.keys() - outcomes.keys():
        stages[twin.seeds(state)].add(state)

    def settles(state, margin, depth):
        options = choices(edges[state], outcomes)
        best = max(options.values(), key=preference, default=None)
        # One move proves a lead, as no larger one is left; a deficit needs every move known.
        if best == (margin, depth):
            return best
        if best == (-margin, depth) and len(options) == len(edges[state]):
            return best
        return None

    for _, waiting in sorted(stages.items()):
        # Every score but 0 comes from a move that leaves the stage or ends the game.
        exits = [option for state in waiting for option in choices(edges[state], outcomes).values()]
        for margin in sorted({abs(score) for score, _ in exits if score}, reverse=True):
            for depth in count(1):
                found = {
                    state: outcome
                    for state in waiting
                    if (outcome := settles(state, margin, depth))
                }
                if not found:
                    break
                outcomes.update(found)
                waiting.difference_update(found)
        outcomes.update(dict.fromkeys(waiting, (0, None)))
    return outcomes


def ply_row(twin, ply, paths, chance):
    """Like `solver.ply_row`, with winners by who is really to move."""
    by_parity = "first" if ply % 2 == 0 else "second"

    def result(state):
        value = twin.result(state)
        return OPPOSITE[value] if value and twin.to_move(state) != by_parity else value

    return solver.ply_row(SimpleNamespace(result=result, images=twin.images), ply, paths, chance)


def solve(twin):
    endgame, cycles = twin.start is None, getattr(twin, "cycles", False)
    roots = list(twin.states()) if endgame else [twin.start]
    moves, fewest_plies = explore(twin, roots)
    edges = {state: describe(twin, state, moves[state]) for state in moves}
    outcomes = settle(twin, edges) if cycles else minimax(twin, edges)
    table = {state: outcomes[state] for state in (roots if endgame else moves)}

    rows = {}
    for state, (score, depth) in table.items():
        text, options = twin.text(state), choices(edges[state], outcomes)
        assert text not in rows, f"two positions are both written {text}"
        assert not options or max(options.values(), key=preference) == (score, depth), text
        rows[text] = {
            "state": state,
            "value": value_of(score),
            "depth": depth,
            "score": score if twin.margins else None,
            "ply": None if endgame else fewest_plies[state],
            "to_move": twin.to_move(state),
            "winner": winner(value_of(score), twin.to_move(state)),
            "terminal": not options,
            "moves": len(options),
            "good_moves": sum(kept == score for kept, _ in options.values()),
            "best_moves": {move for move in options if options[move] == (score, depth)},
            "paths": None if cycles else 0,
            "probability": None if cycles else Fraction(0),
        }
        if cycles:
            passed = table.get(twin.passed(state))
            rows[text]["pass_value"] = value_of(passed[0]) if passed else None

    plies = []
    if not cycles:
        for ply, (paths, chance) in enumerate(layers(twin.start, moves.get)):
            plies.append(ply_row(twin, ply, paths, chance))
            for state in paths:
                # A position may occur at several plies, but only once in a game, so these add up.
                row = rows[twin.text(state)]
                row["paths"] += paths[state]
                row["probability"] += chance[state]

    first_moves = {} if endgame else choices(edges[twin.start], outcomes)
    openings = {
        move: {
            "board": twin.text(moves[twin.start][move]),
            "value": value_of(score),
            "depth": depth,
            "score": score if twin.margins else None,
        }
        for move, (score, depth) in first_moves.items()
    }
    return Solution(rows, plies, openings)

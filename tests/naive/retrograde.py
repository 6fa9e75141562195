"""Solves a twin round by round, looking only forwards, with no symmetry reduction.

For games in which the players strictly alternate and endless play is a draw.
"""

from itertools import count

from .solver import OPPOSITE, Solution, preference, winner


def explore(twin, roots):
    """Every state that the roots lead to: its moves, and its fewest plies from a root."""
    moves, plies = {}, {}
    # One copy of each state, or the moves of a wide game would fill memory with equal ones.
    known = {state: state for state in roots}
    layer, ply = set(known), 0
    while layer:
        for state in layer:
            plies[state] = ply
            moves[state] = {
                move: known.setdefault(child, child) for move, child in twin.moves(state).items()
            }
        layer, ply = known.keys() - moves.keys(), ply + 1
    return moves, plies


def settle(twin, moves):
    """(value, depth) for every state."""
    outcomes = {state: (twin.result(state), 0) for state in moves if not moves[state]}
    won = {state for state in outcomes if outcomes[state][0] == "win"}
    lost = {state for state in outcomes if outcomes[state][0] == "loss"}
    for depth in count(1):
        # A round sees only earlier rounds, so whatever it settles has exactly this depth.
        waiting = moves.keys() - outcomes.keys()
        wins = {state for state in waiting if not lost.isdisjoint(moves[state].values())}
        losses = {state for state in waiting if won.issuperset(moves[state].values())}
        if not wins and not losses:
            break
        outcomes |= dict.fromkeys(wins, ("win", depth)) | dict.fromkeys(losses, ("loss", depth))
        won |= wins
        lost |= losses
    return outcomes | dict.fromkeys(waiting, ("draw", None))


def solve(twin):
    endgame = twin.start is None
    roots = list(twin.states()) if endgame else [twin.start]
    moves, plies = explore(twin, roots)
    outcomes = settle(twin, moves)
    table = {state: outcomes[state] for state in (roots if endgame else moves)}

    def choices(state):
        """Each move's (value, depth) for the player who makes it, the move itself counted."""
        choices = {}
        for move, child in moves[state].items():
            value, depth = outcomes[child]
            choices[move] = (OPPOSITE[value], None if value == "draw" else depth + 1)
        return choices

    def pass_value(state):
        if hasattr(twin, "passed") and twin.passed(state) in table:
            return table[twin.passed(state)][0]
        return None

    rows = {}
    for state, (value, depth) in table.items():
        text, options = twin.text(state), choices(state)
        assert text not in rows, f"two positions are both written {text}"
        assert not options or max(options.values(), key=preference) == (value, depth), text
        rows[text] = {
            "state": state,
            "value": value,
            "depth": depth,
            "ply": None if endgame else plies[state],
            "to_move": twin.to_move(state),
            "winner": winner(value, twin.to_move(state)),
            "terminal": not options,
            "moves": len(options),
            "good_moves": sum(kept == value for kept, _ in options.values()),
            "best_moves": {move for move in options if options[move] == (value, depth)},
            "paths": None,
            "probability": None,
            "pass_value": pass_value(state),
        }

    openings = {
        move: {"board": twin.text(moves[twin.start][move]), "value": value, "depth": depth}
        for move, (value, depth) in ({} if endgame else choices(twin.start)).items()
    }
    return Solution(rows, [], openings)

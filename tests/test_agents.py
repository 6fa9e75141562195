"""A function as a player: its odds and blunders, against a plain walk over the twin's rules."""

import io
import random
import zlib
from collections import Counter
from functools import cache

import numpy as np
import pytest

import tablebase

from .helpers import expected
from .naive import twin

SIGNS = {"win": 1, "draw": 0, "loss": -1}


def biased(board, moves):
    """It treats mirror images differently."""
    weights = {move: zlib.crc32(f"{board}{move}".encode()) % 3 for move in moves}
    return weights if any(weights.values()) else min(moves)


def uniform(board, moves):
    return dict.fromkeys(moves, 1)


def walk(variant, players):
    """The chance of each result, and of meeting each board."""
    game, rows = twin(variant), expected(variant).rows
    results, met, layer = Counter(), Counter(), {game.start: 1.0}
    while layer:
        following = Counter()
        for state, chance in layer.items():
            board, mover = game.text(state), game.to_move(state)
            if rows[board]["terminal"]:
                results[rows[board]["winner"]] += chance
                continue
            met[board] += chance
            moves = game.moves(state)
            answer = players[mover == "second"](board, list(moves))
            weights = answer if isinstance(answer, dict) else {answer: 1}
            for move in filter(weights.get, weights):
                following[moves[move]] += chance * weights[move] / sum(weights.values())
        layer = following
    return [results[name] for name in ("first", "second", "draw")], met


def totals(frame):
    return list(frame.select("p_first", "p_second", "p_draw").sum().row(0))


@pytest.mark.parametrize("variant", ["tictactoe", "connect4-3x3-k3", "kalah-2x4", "hex-3x3-swap"])
def test_exact_and_sampled_odds(solved, variant):
    table = solved(variant)
    for players in ((biased, uniform), (uniform, biased)):
        due, _ = walk(variant, players)
        given = ["random" if own is uniform else own for own in players]
        assert totals(table.odds(*given)) == pytest.approx(due)
    assert totals(table.odds(*given, games=2000)) == pytest.approx(due, abs=0.05)


def test_an_agent_sees_its_own_colours_and_may_play_for_ever(solved):
    table = solved("achi")

    def checking(board, moves):
        assert sorted(moves) == sorted(move.move for move in probe(board).moves)
        return moves[-1]

    probe = cache(table.probe)
    found = table.odds("perfect", checking, max_plies=12)
    assert totals(found) == pytest.approx([1, 0, 0])


@pytest.mark.parametrize("variant", ["tictactoe", "kalah-2x4"])
def test_blunders(solved, variant):
    game, rows = twin(variant), expected(variant).rows
    due = {}
    for side, players in (("first", (biased, uniform)), ("second", (uniform, biased))):
        for board, chance in walk(variant, players)[1].items():
            row, moves = rows[board], game.moves(rows[board]["state"])
            answer = biased(board, list(moves))
            weights = answer if isinstance(answer, dict) else {answer: 1}
            for move in filter(weights.get, weights) if row["to_move"] == side else ():
                after = rows[game.text(moves[move])]
                before, gets = (own.get("score") or SIGNS[own["value"]] for own in (row, after))
                if (gets if after["to_move"] == side else -gets) < before:
                    due[side, board, move] = chance * weights[move] / sum(weights.values())
    found = solved(variant).blunders(biased)
    weights = {row[:3]: row[3] for row in found.select("side", "board", "move", "weight").rows()}
    assert weights == pytest.approx(due)
    assert found["weight"].is_sorted(descending=True)
    assert solved(variant).blunders("perfect").is_empty()


@pytest.mark.parametrize("plies", [1, 2, 3])
def test_depth_is_a_plain_look_ahead(solved, plies):
    game = twin("tictactoe")

    @cache
    def seen(state, left):
        """For the side to move. A nearer win is worth more."""
        if (result := game.result(state)) is not None:
            return SIGNS[result] * (left + 1)
        return max(-seen(child, left - 1) for child in game.moves(state).values()) if left else 0

    def looking(board, moves):
        children = game.moves(expected("tictactoe").rows[board]["state"])
        worth = {move: -seen(children[move], plies - 1) for move in moves}
        return {move: 1 for move in moves if worth[move] == max(worth.values())}

    due, _ = walk("tictactoe", (uniform, looking))
    assert totals(solved("tictactoe").odds("random", f"depth:{plies}")) == pytest.approx(due)


@pytest.mark.parametrize(
    ("agent", "phrase"),
    [
        (lambda board, moves: "z9", "'z9', where the legal moves are"),
        (lambda board, moves: None, "None, where"),
        (lambda board, moves: np.ones(9), "An agent returns one of"),
        (lambda board, moves: {moves[0]: -1}, "the chance -1"),
        (lambda board, moves: {}, "no move a chance"),
        (lambda board, moves: random.choice(moves), "two answers"),
    ],
)
def test_an_answer_that_will_not_do(solved, agent, phrase):
    random.seed(1)
    with pytest.raises(tablebase.InputError) as raised:
        solved("tictactoe").odds(agent)
    assert phrase in str(raised.value)


def test_a_function_in_a_file(solved, cli, tmp_path, monkeypatch):
    table, path = solved("tictactoe"), tmp_path / "my bot.py"
    path.write_text("def last(board, moves):\n    print(board)\n    return moves[-1]\nbad = abs\n")
    rows = cli("odds", "tictactoe", "--first", f"{path}:last", "--format", "json").json()
    assert rows == table.odds(lambda board, moves: moves[-1]).to_dicts()
    cli("odds", "tictactoe", "--first", f"{path}:none").refused("no function none")
    cli("odds", "tictactoe", "--first", f"{path}:bad").refused("TypeError", "at position")
    for against, moves, reply in ((f"{path}:last", "", "c1"), ("depth:2", "a1 b2 a2", "a3")):
        monkeypatch.setattr("sys.stdin", io.StringIO(""))
        side = "first" if moves else "second"
        outcome = cli("play", "tictactoe", "--against", against, "--moves", moves, "--as", side)
        assert f"plays {reply}" in outcome.out


def test_an_agent_needs_no_table_for_a_sample(library):
    found = tablebase.odds("connect4-3x3-k3", lambda board, moves: int(moves[0]), games=50)
    assert set(found["method"]) == {"sampled"}

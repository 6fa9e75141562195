"""OpenSpiel's games, against a plain minimax over its own states."""

import sys

import numpy as np
import pytest

import tablebase

pyspiel = pytest.importorskip("pyspiel")
slow = pytest.mark.slow

QUICK = [
    "tic_tac_toe",
    "nim(pile_sizes=1;2;3)",
    "clobber(rows=2,columns=4)",
    "breakthrough(rows=4,columns=2)",
    "dots_and_boxes(num_rows=1,num_cols=2)",
    "dots_and_boxes(num_rows=1,num_cols=2,utility_margin=true)",
    "hex(board_size=2,swap=true)",
    "connect_four(rows=3,columns=3,x_in_row=3)",
    "y(board_size=3)",
]
SLOW = [
    "clobber(rows=4,columns=3)",
    "breakthrough(rows=4,columns=3)",
    "dots_and_boxes(num_rows=2,num_cols=2)",
    "hex(board_size=3)",
    "havannah(board_size=2)",
    "mnk(m=3,n=3,k=2)",
    "nim",
]


def load(name):
    return pyspiel.load_game(name.replace("true", "True"))


def minimax(game):
    """Each state that it meets, with player 0's return and the plies to the end.

    It tells states apart by all that OpenSpiel shows of them, and not as the product does.
    """
    known = {}

    def solve(state):
        seen = () if state.is_terminal() else tuple(state.observation_tensor(0))
        key = str(state), state.current_player(), seen, tuple(state.legal_actions())
        if key not in known:
            known[key] = state, (state.returns()[0], 0), []
            if not state.is_terminal():
                sign = 1 - 2 * state.current_player()
                gets = {own: solve(state.child(own)) for own in state.legal_actions()}
                rank = {
                    own: (sign * value, -np.sign(sign * value) * plies)
                    for own, (value, plies) in gets.items()
                }
                best = [own for own in rank if rank[own] == max(rank.values())]
                known[key] = state, (gets[best[0]][0], gets[best[0]][1] + 1), best
        return known[key][1]

    solve(game.new_initial_state())
    return [entry for entry in known.values() if not entry[0].is_terminal()]


@pytest.mark.parametrize("name", [*QUICK, *(pytest.param(name, marks=slow) for name in SLOW)])
def test_every_state_agrees_with_minimax(library, name):
    due = minimax(load(name))
    found = tablebase.generate(f"openspiel:{name}").lookup([state for state, *_ in due])
    for row, (state, (value, plies), best) in zip(found.to_dicts(), due, strict=True):
        own = value * (1 - 2 * state.current_player())
        assert row["value"] == ("draw", "win", "loss")[int(np.sign(own))], str(state)
        assert row["score"] == (own if "margin" in name else None)
        assert (row["depth"], sorted(row["best_moves"])) == (plies if own else None, best)


@pytest.mark.parametrize(
    ("name", "variant"),
    [
        ("tic_tac_toe", "tictactoe"),
        ("connect_four(rows=3,columns=3,x_in_row=3)", "connect4-3x3-k3"),
        pytest.param("connect_four(rows=4,columns=4)", "connect4-4x4", marks=slow),
        pytest.param("hex(board_size=3)", "hex-3x3", marks=slow),
        pytest.param("mnk(m=4,n=3,k=3)", "mnk-4x3-k3", marks=slow),
    ],
)
def test_our_own_table_has_the_same_histogram(solved, tmp_path, name, variant):
    theirs = tablebase.generate(f"openspiel:{name}", tmp_path)
    histograms = (
        table.ask("depth-histogram").select("value", "depth_plies", "positions").rows()
        for table in (theirs, solved(variant))
    )
    assert next(histograms) == next(histograms)


def test_the_commands_find_it_by_either_name(cli, library, tmp_path):
    name = "openspiel:clobber(rows=2, columns=3)"
    (made,) = cli("generate", name, "--format", "json").json()
    assert made["variant"] == "openspiel-clobber-columns3-rows2"
    action = load("clobber(rows=2,columns=3)").new_initial_state().legal_actions()[0]
    for given in (name, made["variant"], library / made["variant"]):
        assert cli("probe", given, "--moves", action).code == cli("verify", given).code == 0
    assert "already finished" in cli("generate", made["variant"]).err
    table = tablebase.open(name)
    arrays = np.load(table.export(tmp_path / "all.npz"))
    assert arrays["legal"][:, action].any() and arrays["actions"][action] == str(action)
    assert len(arrays["actions"]) == load("clobber(rows=2,columns=3)").num_distinct_actions()
    assert len({planes.tobytes() for planes in arrays["planes"]}) == len(arrays["board"])
    with pytest.raises(tablebase.InputError, match="a state of"):
        table.lookup([load("clobber").new_initial_state()])


@pytest.mark.parametrize(
    ("name", "phrase"),
    [
        ("backgammon", "dice"),
        ("kuhn_poker", "chance"),
        ("oshi_zumo", "simultaneous"),
        ("dark_hex", "hides"),
        ("quoridor(players=3,board_size=3)", "3 players"),
        ("quoridor(board_size=3)", "depends on more than"),
        ("oware(num_houses_per_player=2,num_seeds_per_house=2)", "depends on more than"),
        ("go(board_size=2)", "depends on more than"),
        ("clober", "clobber"),
        ("clobber(row=3)", "no parameter 'row'"),
        ("clobber(rows=three)", "type int"),
        ("efg_game(filename=/etc/passwd)", "malformed"),
    ],
)
def test_refusals(cli, library, name, phrase):
    cli("generate", f"openspiel:{name}").refused(phrase)
    assert not library.exists()


def test_without_the_extra(cli, library, monkeypatch):
    monkeypatch.setitem(sys.modules, "pyspiel", None)
    cli("generate", "openspiel:nim").refused("pip install")

import statistics
from collections import Counter

import pytest

from .helpers import expected
from .naive import twin
from .naive.solver import winner

ENDINGS = ("first", "second", "draw")
SLIPS = {"random": 1, "perfect": 0, "perfect:0.25": 0.25}


@pytest.fixture
def odds(cli, solved):
    def run(variant, *options):
        return cli("odds", solved(variant).path, *options, "--format", "json").json()

    return run


def naive_odds(variant, slips, board=None, mover=0):
    game, rows, ended = twin(variant), expected(variant).rows, Counter()
    now, ply = {board or game.text(game.start): 1.0}, 0
    while now:
        after, slip = Counter(), slips[(mover + ply) % 2]
        for text, chance in now.items():
            row = rows[text]
            if row["terminal"]:
                ended[ply, winner(row["value"], ENDINGS[(mover + ply) % 2])] += chance
            for move, child in game.moves(row["state"]).items():
                best = (move in row["best_moves"]) / len(row["best_moves"])
                after[game.text(child)] += chance * (slip / row["moves"] + (1 - slip) * best)
        now, ply = +after, ply + 1
    return ended


def cells(rows):
    return {(r["ply"], who): r[f"p_{who}"] for r in rows for who in ENDINGS if r[f"p_{who}"]}


def totals(rows):
    return [sum(row[f"p_{who}"] for row in rows) for who in ENDINGS]


def test_random_tictactoe(cli, odds):
    rows = odds("tictactoe")
    assert list(rows[0]) == ["ply", "p_first", "p_second", "p_draw", "method"]
    assert totals(rows) == pytest.approx([737 / 1260, 121 / 420, 8 / 63], rel=1e-14)
    assert all(fraction in cli("odds", "ttt").out for fraction in ("737/1260", "121/420", "8/63"))


def test_a_perfect_player_never_loses(odds):
    for options in ([], ["--games", 5000]):
        assert totals(odds("tictactoe", "--first", "perfect", *options))[1] == 0
        assert totals(odds("tictactoe", "--second", "perfect", *options))[0] == 0


@pytest.mark.parametrize("variant", ["tictactoe", "nim-3-4-5", "hex-3x3-swap"])
@pytest.mark.parametrize("first", SLIPS)
@pytest.mark.parametrize("second", SLIPS)
def test_any_two_policies(odds, variant, first, second):
    due = naive_odds(variant, (SLIPS[first], SLIPS[second]))
    rows = odds(variant, "--first", first, "--second", second)
    assert cells(rows) == pytest.approx(due)
    assert {row["method"] for row in rows} == {"exact"}
    sampled = odds(variant, "--first", first, "--second", second, "--games", 40_000)
    assert cells(sampled).keys() <= due.keys()
    assert {end: cells(sampled).get(end, 0) for end in due} == pytest.approx(due, abs=0.01)


def test_from_a_position_and_from_a_lean_table(cli, odds, library):
    cli("generate", "tictactoe", "--lean")
    due = naive_odds("tictactoe", (1, 0.25), "..X/.../...", mover=1)
    for origin in (["--board", "..X/.../..."], ["--moves", "c3"]):
        outcome = cli("odds", "tictactoe", *origin, "--second", "perfect:25%", "--format", "json")
        assert cells(outcome.json()) == pytest.approx(due)
    lean = cli("odds", "tictactoe", "--format", "json").json()
    assert cells(lean) == pytest.approx(cells(odds("tictactoe")))


@pytest.mark.parametrize("options", [[], ["--games", 100_000]])
def test_max_plies_leaves_games_unfinished(odds, options):
    *rows, last = odds("tictactoe", "--max-plies", 6, *options)
    assert ([row["ply"] for row in rows], last["ply"]) == ([5, 6], None)
    assert last["p_unfinished"] == pytest.approx(1 - 1440 / 15_120 - 5328 / 60_480, abs=0.005)


def test_with_no_table_it_goes_by_formula_or_samples(cli, solved, library):
    exact = cli("odds", "tictactoe", "--format", "json").json()
    assert {row["method"] for row in exact} == {"exact"}
    assert totals(exact) == pytest.approx([737 / 1260, 121 / 420, 8 / 63], abs=1e-15)
    outcome = cli("odds", "connect4-3x3-k3", "--format", "json")
    assert {row["method"] for row in outcome.json()} == {"sampled"}
    assert "`tablebase generate connect4-3x3-k3`" in outcome.err
    stored = cli("odds", solved("connect4-3x3-k3").path, "--format", "json").json()
    assert totals(outcome.json()) == pytest.approx(totals(stored), abs=0.002)
    wide = cli("odds", "hex-6x6-swap", "--games", 2000, "--format", "json").json()
    assert totals(wide) == pytest.approx([0.53, 0.47, 0], abs=0.05)


def test_intervals_cover_the_truth_19_times_in_20(odds):
    firsts = [odds("tictactoe", "--games", 300, "--seed", seed)[0] for seed in range(100)]
    assert 88 <= sum(r["p_first_low"] <= 2 / 21 <= r["p_first_high"] for r in firsts) <= 99


def test_the_seed_decides_the_games_and_threads_do_not(odds):
    one, same, other = (
        odds("tictactoe", "--games", 50_000, "--seed", seed, "--threads", threads)
        for seed, threads in ((7, 1), (7, 3), (8, 1))
    )
    assert one == same != other


def test_listed_games_are_real(cli, odds):
    game, rows = twin("tictactoe"), odds("tictactoe", "--games", 20, "--list")
    assert [row["game"] for row in rows] == list(range(1, 21))
    for row in rows:
        state = game.start
        for move in row["moves"].split():
            state = game.moves(state)[move]
        assert winner(game.result(state), game.to_move(state)) == row["winner"]
        assert row["plies"] == len(row["moves"].split())
    lengths, shown = [row["plies"] for row in rows], cli("odds", "tictactoe", "--list").out
    assert (
        f"mean {statistics.mean(lengths):.2f} plies, mode {min(statistics.multimode(lengths))}"
        in shown
    )
    assert "in theory mean 7.63 plies, mode 9" in " ".join(shown.split())


@pytest.mark.parametrize(
    ("arguments", "phrase"),
    [
        (["tictactoe", "--first", "smart"], "not a policy"),
        (["tictactoe", "--second", "perfect:1.5"], "from 0 to 1"),
        (["tictactoe", "--games", 0], "--games"),
        (["tictactoe", "--board", "XXX/OOO/..."], "both players"),
        (["hex-5x4", "--first", "perfect"], "`tablebase generate hex-5x4`"),
    ],
)
def test_bad_requests(cli, arguments, phrase):
    cli("odds", *arguments).refused(phrase)

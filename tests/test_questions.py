from collections import Counter

import duckdb
import pytest

import tablebase
from tablebase.query.questions import questions

from .helpers import expected
from .naive import twin

VARIANTS = pytest.mark.parametrize("variant", ["tictactoe", "nim-3-4-5", "hex-3x3"])
ALL = 10**6
SPECIAL = dict.fromkeys(("zugzwang", "komi", "score-distribution"), "go-2x2")
SPECIAL |= dict.fromkeys(("cursed-wins", "longest-dtz"), "chess-kpvk")


@pytest.fixture
def ask(solved):
    return lambda variant, question, **given: solved(variant).ask(question, **given).to_dicts()


def spread(variant, rows):
    """Every position that some rows stand for."""
    game, naive = twin(variant), expected(variant).rows
    return sorted(game.text(s) for row in rows for s in game.images(naive[row["board"]]["state"]))


def boards(variant, wanted):
    return sorted(board for board, row in expected(variant).rows.items() if wanted(row))


def test_summary_and_draw_fraction(solved):
    table = solved("tictactoe")
    summary = ("tictactoe", "draw", None, 5478, 765, 255_168, 2836, 1068, 1574)
    assert table.ask("summary").rows() == [summary]
    fractions = table.ask("Draw_Fraction").row(0)[1:]
    assert fractions == pytest.approx((1068 / 5478, 46_080 / 255_168, 8 / 63))


@VARIANTS
def test_positions_by_ply(ask, variant):
    for row, due in zip(ask(variant, "positions-by-ply"), expected(variant).plies, strict=True):
        assert row.items() - due.items() == {("variant", variant)}


@VARIANTS
def test_game_lengths(ask, variant):
    plies, ends = expected(variant).plies, {"first": "first", "second": "second", "draw": "drawn"}
    total = sum(row["games"] for row in plies)
    due = [
        (row["ply"], who, games, pytest.approx(games / total), pytest.approx(row[f"p_{who}"]))
        for row in plies
        for who in ends
        if (games := row[f"games_{ends[who]}"])
    ]
    assert [tuple(row.values())[1:] for row in ask(variant, "game-lengths")] == due


def test_wins_on_move(ask):
    won = {row["move"]: row["games"] for row in ask("tictactoe", "wins-on-move")}
    assert won == {5: 1440, 6: 5328, 7: 47_952, 8: 72_576, 9: 127_872 - 46_080}
    (row,) = ask("tictactoe", "wins-on-move", move=6)
    assert (row["games_first"], row["games_second"]) == (0, 5328)
    assert (row["share"], row["chance"]) == pytest.approx((5328 / 255_168, 5328 / 60_480))
    assert [ask("tictactoe", "wins-on-move", move=n)[0]["games"] for n in (4, 50)] == [0, 0]


def test_first_player_advantage(ask):
    rows = ask("tictactoe", "first-player-advantage")
    due = [0, 0, (131_184 - 77_904) / 255_168, 737 / 1260 - 121 / 420]
    assert [row["advantage"] for row in rows] == pytest.approx(due)
    assert [row["first"] for row in ask("hex-3x3", "first-player-advantage")][:2] == [1, 5 / 9]


def test_openings(ask):
    rows = ask("tictactoe", "openings")
    assert [(row["moves"], row["class_size"], row["value"]) for row in rows] == [
        ("a1 a3 c1 c3", 4, "draw"),
        ("a2 b1 b3 c2", 4, "draw"),
        ("b2", 1, "draw"),
    ]
    due = expected("hex-3x3").openings
    for row in ask("hex-3x3", "openings"):
        assert (row["value"], row["depth_plies"]) == (
            due[row["move"]]["value"],
            due[row["move"]]["depth"],
        )


def test_final_patterns(ask):
    drawn = ask("tictactoe", "final-patterns", result="draw")
    assert sorted(row["positions"] for row in drawn) == [4, 4, 8]
    assert sum(row["games"] for row in drawn) == 46_080
    totals = {r["result"]: r["all_positions"] for r in ask("tictactoe", "final-patterns", limit=1)}
    assert totals == {"first": 626, "second": 316, "draw": 16}
    assert [row["board"] for row in ask("nim-3-4-5", "final-patterns")] == ["0,0,0"]


@VARIANTS
def test_depth_histogram(ask, variant):
    found = {
        (r["value"], r["depth_plies"]): r["positions"] for r in ask(variant, "depth-histogram")
    }
    assert found == Counter((r["value"], r["depth"]) for r in expected(variant).rows.values())


@VARIANTS
def test_longest_wins(ask, variant):
    naive, rows = expected(variant).rows, ask(variant, "longest-wins", limit=3)
    assert len(rows) == 3
    assert rows[0]["depth_plies"] == max(r["depth"] for r in naive.values() if r["value"] == "win")
    assert all(row["best_move"] in naive[row["board"]]["best_moves"] for row in rows)


@VARIANTS
def test_puzzles(ask, variant):
    rows = ask(variant, "puzzles", plies=3, limit=ALL)
    due = boards(variant, lambda r: (r["value"], r["depth"], r["good_moves"]) == ("win", 3, 1))
    assert spread(variant, rows) == due != []
    assert all({r["solution"]} == expected(variant).rows[r["board"]]["best_moves"] for r in rows)


@VARIANTS
def test_puzzles_in_the_stricter_senses(ask, variant):
    game, naive = twin(variant), expected(variant).rows

    def after(row, move):
        return naive[game.text(game.moves(row["state"])[move])]

    def has_one_line(row):
        is_forced = row["value"] == "loss" or len(row["best_moves"]) <= 1
        return is_forced and all(has_one_line(after(row, move)) for move in row["best_moves"])

    def is_puzzle(row):
        return row["value"] == "win" and row["moves"] > 1 and len(row["best_moves"]) == 1

    quickest = ask(variant, "puzzles", unique="quickest", limit=ALL)
    assert spread(variant, quickest) == boards(variant, is_puzzle)
    lines = ask(variant, "puzzles", unique="line", limit=ALL)
    assert spread(variant, lines) == boards(variant, lambda r: is_puzzle(r) and has_one_line(r))
    assert ask(variant, "puzzles", unique="line", limit=2) == lines[:2]
    for puzzle in quickest:
        row = naive[puzzle["board"]]
        assert puzzle["line"].split()[0] == puzzle["solution"]
        for move in puzzle["line"].split():
            assert move in row["best_moves"]
            row = after(row, move)
        assert row["terminal"]


def test_chess_mates_in_three_with_one_key_move(cli, solved):
    table = solved("chess-krvk")
    assert len(table.ask("puzzles", plies=5, unique="quickest", limit=ALL)) == 362
    asked = ("ask", table.path, "puzzles", "--param")
    assert "set unique=quickest" in cli(*asked, "plies=5").err
    cli(*asked, "unique=line", "--show-sql").refused("needs the rules")


@VARIANTS
def test_traps(ask, variant):
    game, naive = twin(variant), expected(variant).rows

    def losing(row):
        children = game.moves(row["state"]).values()
        return sum(naive[game.text(child)]["value"] == "win" for child in children)

    rows = ask(variant, "traps", limit=ALL)
    stake = "draw" if variant == "tictactoe" else "win"
    due = boards(variant, lambda r: r["value"] == stake and 2 * losing(r) > r["moves"])
    assert spread(variant, rows) == due != []
    assert all(row["losing_moves"] == losing(naive[row["board"]]) for row in rows)
    for row in rows:
        children = game.moves(naive[row["board"]]["state"])
        refuted = dict(zip(row["losing"].split(), row["refutations"].split(), strict=True))
        assert len(refuted) == row["losing_moves"]
        for move, reply in refuted.items():
            after = naive[game.text(children[move])]
            assert after["value"] == "win" and reply in after["best_moves"]


@VARIANTS
def test_balance(ask, variant):
    (row,) = ask(variant, "balance")
    naive = expected(variant)
    rows, plies, openings = naive.rows, naive.plies, naive.openings
    turns = [own for own in rows.values() if not own["terminal"]]
    visits = sum(own["probability"] for own in turns)
    signs = [("loss", "draw", "win").index(own["value"]) - 1 for own in openings.values()]
    due = {
        "opening_edge": sum(signs) / len(signs),
        "random_edge": sum(ply["p_first"] - ply["p_second"] for ply in plies),
        "mean_plies": visits,
        "longest_win": max(own["depth"] for own in turns if own["value"] == "win"),
        "mean_moves": sum(own["probability"] * own["moves"] for own in turns) / visits,
        "mistake_rate": 1
        - sum(o["probability"] * o["good_moves"] / o["moves"] for o in turns) / visits,
        "random_draws": sum(ply["p_draw"] for ply in plies),
        "drawn_positions": sum(own["value"] == "draw" for own in turns) / len(turns),
    }
    assert {name: row[name] for name in due} == pytest.approx({n: float(due[n]) for n in due})


@VARIANTS
def test_branching(ask, variant):
    playing = [row for row in expected(variant).rows.values() if not row["terminal"]]
    rows = ask(variant, "branching")
    assert [row["ply"] for row in rows] == [*sorted({row["ply"] for row in playing}), None]
    for row in rows:
        moves = [own["moves"] for own in playing if row["ply"] in (own["ply"], None)]
        assert (row["fewest_moves"], row["most_moves"]) == (min(moves), max(moves))
        assert row["mean_moves"] == pytest.approx(sum(moves) / len(moves))


def test_symmetry_savings(ask):
    game, (row,) = twin("tictactoe"), ask("tictactoe", "symmetry-savings")
    classes = {frozenset(game.images(r["state"])) for r in expected("tictactoe").rows.values()}
    assert (row["factor"], row["largest_class"]) == (5478 / 765, 8)
    assert row["symmetric_classes"] == sum(len(members) < 8 for members in classes)


def test_complexity(ask):
    (row,), plies = ask("tictactoe", "complexity"), expected("tictactoe").plies
    assert (row["positions"], row["games"], row["longest_plies"]) == (5478, 255_168, 9)
    assert row["tree_nodes"] == sum(ply["paths"] for ply in plies)
    assert row["mean_plies"] == pytest.approx(sum(p["ply"] * p["games"] for p in plies) / 255_168)


@pytest.mark.parametrize("name", questions())
def test_show_sql_runs_in_plain_duckdb(cli, solved, name):
    question, table = questions()[name], solved(SPECIAL.get(name, "tictactoe"))
    assert question.title and question.note
    given = {own: 3 for own, takes in question.parameters.items() if takes == "N"}
    script = cli("ask", table.variant, name, "--show-sql", *(f"--param={n}=3" for n in given)).out
    answer = table.ask(name, **given)
    assert (
        duckdb.connect().execute(script).fetchall()
        == answer.drop("losing", "refutations", "line", strict=False).rows()
    )


@pytest.mark.parametrize("name", sorted(questions().keys() - SPECIAL.keys()))
def test_a_glob_gives_each_dataset_its_own_answer(cli, copy_of, library, name):
    variants = ["chomp-8x9", "nim-3-4-5", "tictactoe"]
    for variant in variants:
        copy_of(variant)
    tablebase.generate("hex-3x3", lean=True)
    outcomes = [
        cli("ask", variant, name, "--format", "json") for variant in sorted([*variants, "hex-3x3"])
    ]
    together = cli("ask", "*", name, "--format", "json")
    assert together.json() == [row for one in outcomes if not one.code for row in one.json()]
    assert [outcome.code for outcome in outcomes] in ([0, 0, 0, 0], [0, 2, 0, 0])
    if outcomes[1].code:
        outcomes[1].refused("hex-3x3 is lean", "`tablebase generate hex-3x3`")
        assert "left out: hex-3x3 is lean" in together.err


@pytest.mark.parametrize(
    ("arguments", "phrase"),
    [
        (["sumary"], "Did you mean summary?"),
        (["summary", "--param", "move=5"], "takes none"),
        (["puzzles", "--param", "depth=5"], "plies=N"),
        (["puzzles", "--param", "5"], "NAME=VALUE"),
        (["puzzles", "--param", "limit=1; DROP VIEW positions"], "a whole number"),
        (["final-patterns", "--param", "result=x"], "first, second, draw"),
    ],
)
def test_bad_questions(cli, solved, arguments, phrase):
    cli("ask", solved("tictactoe").path, *arguments).refused(phrase)


def test_ask_lists_the_questions(cli):
    for arguments in ([], ["tictactoe"]):
        listed = cli("ask", *arguments, "--format", "json").json()
        assert [row["question"] for row in listed] == list(questions())
    cli("ask", "summary").refused("name a dataset")


@pytest.mark.parametrize("variant", ["tictactoe", "nim-3-4-5"])
def test_by_ply(variant, solved):
    naive = expected(variant).rows.values()
    for row in solved(variant).ask("by-ply").to_dicts():
        own = [position for position in naive if position["ply"] == row["ply"]]
        values, winners = [p["value"] for p in own], [p["winner"] for p in own]
        due = [len(own), *map(values.count, ("win", "draw", "loss"))]
        due += [None if None in winners else winners.count(p) for p in ("first", "second")]
        assert list(row.values())[2:] == due

"""Games decided by a score: outside figures, and the commands on them."""

import csv
import io
import random
from collections import Counter

import polars as pl
import pytest

import tablebase
from tablebase.game import registry
from tablebase.game.position import Position
from tablebase.solve.cyclic import rounds

from .helpers import PART, ROOT, digests, expected, forge, listed_by_twins
from .naive import twin

slow, huge = pytest.mark.slow, pytest.mark.huge
KALAH = {
    2: [2, -2, -2, (-12, -10), 6, 8],
    3: [0, 4, 2, 2, 6, (-10, -8)],
    4: [2, 6, (8, 6), 2, (2, 4)],
    5: [0, (0, 2), (8, 6)],
    6: [2],
}


def kalah_margins():
    for pits, margins in KALAH.items():
        for seeds, margin in enumerate(margins, 1):
            both = margin if isinstance(margin, tuple) else (margin, margin)
            for rule, due in zip(("", "-noempty"), both, strict=True):
                marks = {(2, 4): (), (4, 5): huge, (5, 3): huge}.get((pits, seeds), slow)
                yield pytest.param(f"kalah-{pits}x{seeds}{rule}", due, marks=marks)


@pytest.mark.parametrize(
    ("variant", "score"),
    [
        *kalah_margins(),
        ("reversi-4x4", -10),
        ("go-2x2", 0),
        ("go-3x2", 0),
        ("go-3x3", 9),
        pytest.param("go-4x4", 1, marks=slow),
        pytest.param("reversi-6x4", 16, marks=huge),
    ],
)
def test_margins(solved, variant, score):
    assert solved(variant, lean=True).sql("SELECT score FROM datasets").item() == score


@pytest.mark.slow
def test_reversi_paths_match_oeis_a124004(cli):
    rows = cli("count", "othello", "--plies", 9, "--format", "json").json()
    paths = [1, 4, 12, 56, 244, 1396, 8200, 55092, 390216, 3005288]
    assert [row["paths"] for row in rows] == paths


@slow
def test_the_awari_position_that_its_solvers_published(solved):
    result = solved("awari-n16", lean=True).probe("1,1,1,1,1,2/4,2,3,0,0,0")
    assert result.score == 0
    assert [m.score for m in sorted(result.moves, key=lambda m: m.move)] == [-1, -1, -2, -2, -2, 0]


@pytest.mark.parametrize(
    "variant",
    [
        v
        for v in listed_by_twins("LARGE")
        if v.startswith(("kalah", "rev")) and not registry.resolve(v).index
    ],
)
def test_random_games_on_large_boards_agree_with_the_twin(variant):
    game, naive, rng = registry.resolve(variant), twin(variant), random.Random(variant)
    for _ in range(3):
        position, state = Position.start(game), naive.start
        while children := position.moves():
            assert game.notation.parse(naive.text(state)).key == position.key
            assert set(children) == set(naive.moves(state))
            move = rng.choice(sorted(children))
            assert (children[move].turn == position.turn) == naive.again(state, move)
            position, state = children[move], naive.moves(state)[move]
        assert (position.board, position.result) == (naive.text(state), naive.score(state))


@pytest.mark.parametrize("depth", [None, 0, 7, 500])
def test_verify_catches_a_cycle_that_agrees_on_a_score(cli, copy_of, depth):
    """Two lone seeds can chase each other for ever. Here the side ahead on the ring wins by 2."""
    game, cycle = twin("awari-n2"), {}
    state, score = game.parse("1,0,0,0,0,0/1,0,0,0,0,0"), 2
    while game.text(state) not in cycle:
        cycle[game.text(state)] = score
        ((_, state),), score = game.moves(state).items(), -score
    assert cycle[game.text(state)] == score and len(cycle) > 2

    def plant(rows):
        for row in rows:
            if score := cycle.get(row["board"]):
                assert row["score"] == 0
                row.update(score=score, value="win" if score > 0 else "loss", depth=depth)

    forge(copy_of("awari-n2"), PART, plant)
    cli("verify", "awari-n2").refused(PART, "the rules give", code=1)


def test_captured_seeds_say_who_wins(solved, cli):
    table, board = solved("awari-n5"), "0,0,0,0,0,1/1,0,0,0,2,0"
    alone = table.probe(board)
    assert (alone.winner, alone.final_score) == (None, None)
    for lead in (-alone.score - 1, -alone.score, 1 - alone.score):
        final = lead + alone.score
        given = f"{board} {20 + lead},20"
        result, after = table.probe(given), table.probe(given, alone.line[:1])
        assert (result.score, result.final_score, after.final_score) == (alone.score, final, -final)
        assert result.winner == after.winner == ["second", "draw", "first"][final + 1]
    assert table.probe("0,0,0,0,0,1:9/1,0,0,0,2,0:4") == table.probe(f"{board} 9,4")
    for askew in ("0,0,0,0,0/1,1,0,0,0,2,0", "0,0,0,0,0,1,1/0,0,0,2,0"):
        cli("probe", table.path, askew).refused("6 pits a side")
    assert "first wins by 1" in cli("probe", table.path, given).out
    cli("probe", table.path, "1,1,1,1,1,1/1,0,0,0,0,0").refused("generate awari-n7")


@pytest.mark.parametrize(
    "series", ["awari-n{}", "draughts-n{}", pytest.param("fanorona-n{}", marks=slow)]
)
def test_a_smaller_table_is_reused(series, solved, copy_of, library, cli, monkeypatch):
    small, large = series.format(2), series.format(3)
    due, solves, run = digests(solved(large).path), [], rounds.run
    path = copy_of(small)
    monkeypatch.setattr(rounds, "run", lambda *a: solves.append(run(*a)))
    assert f"Reusing {small}" in cli("generate", large).err
    assert digests(library / large) == due
    groups = [len(registry.resolve(variant).index.groups()) for variant in (large, small)]
    assert len(solves) == groups[0] - groups[1]
    (path / PART).write_bytes(b"spoilt")
    (library / large / "manifest.json").unlink()
    assert "Reusing" not in cli("generate", large).err
    assert digests(library / large) == due


def test_questions(solved):
    rows = solved("kalah-2x4").ask("score-distribution").select("score", "positions").rows()
    assert dict(rows) == Counter(row["score"] for row in expected("kalah-2x4").rows.values())
    komi = solved("go-2x2").ask("komi").to_dicts()
    found = {move: row["fair_komi"] for row in komi for move in row["moves"].split()}
    assert found == {move: row["score"] for move, row in expected("go-2x2").openings.items()}
    assert "superko" in (solved("go-3x2").path / "README.md").read_text()
    with pytest.raises(tablebase.InputError, match="not decided by points"):
        solved("tictactoe").ask("komi")


def test_odds_follow_extra_turns(cli, solved):
    path, plies = solved("kalah-2x4").path, expected("kalah-2x4").plies

    def totals(*options):
        rows = cli("odds", path, *options, "--format", "json").json()
        return [sum(row[f"p_{who}"] for row in rows) for who in ("first", "second", "draw")]

    due = [float(sum(row[f"p_{who}"] for row in plies)) for who in ("first", "second", "draw")]
    assert totals("--max-plies", 99) == pytest.approx(due)
    assert totals("--games", 50_000) == pytest.approx(due, abs=0.01)
    assert (
        totals("--second", "perfect")
        == totals("--second", "perfect", "--games", 99)
        == pytest.approx([0, 1, 0])
    )
    mixed = ["--first", "perfect", "--second", "perfect:0.5"]
    assert totals(*mixed, "--games", 50_000) == pytest.approx(totals(*mixed), abs=0.01)


@pytest.mark.parametrize("variant", ["kalah-2-n12", "awari-n5"])
def test_sampled_games_add_up_their_gains(cli, solved, variant):
    game, table = twin(variant), solved(variant)
    board = table.sql("SELECT board FROM positions WHERE moves > 1 ORDER BY key DESC")["board"][9]
    options = ["--board", f"{board} 1,0", "--list", "--games", 40, "--format", "json"]
    for played in cli("odds", table.path, *options).json():
        state, lead, side = game.parse(board), 1, 1
        for move in played["moves"].split():
            lead += side * game.gain(state, move)
            side, state = side if game.again(state, move) else -side, game.moves(state)[move]
        if played["winner"] != "unfinished":
            lead += side * game.score(state)
            assert played["winner"] == ("draw" if not lead else "first" if lead > 0 else "second")


def test_label_follows_extra_turns(cli, solved, tmp_path):
    game, naive, rng, due = twin("kalah-2x4"), expected("kalah-2x4").rows, random.Random(0), []
    for _ in range(30):
        state, moves, mistake = game.start, [], ""
        while game.moves(state) and len(moves) < 6:
            moves.append(rng.choice(sorted(game.moves(state))))
            before, state = naive[game.text(state)], game.moves(state)[moves[-1]]
            if naive[game.text(state)]["winner"] != before["winner"]:
                mistake = mistake or str(len(moves))
        row = naive[game.text(state)]
        due.append(("".join(moves), str(row["score"]), row["winner"], mistake))
    (tmp_path / "in.csv").write_text("moves\n" + "\n".join(row[0] for row in due))
    rows = csv.DictReader(
        io.StringIO(cli("label", solved("kalah-2x4").path, tmp_path / "in.csv").out)
    )
    assert [(r["moves"], r["score"], r["winner"], r["first_mistake"]) for r in rows] == due


@pytest.mark.parametrize("variant", ["kalah-2x4", "kalah-2-n12"])
def test_edges_hold_each_moves_score(cli, solved, tmp_path, variant):
    game, naive, out = twin(variant), expected(variant).rows, tmp_path / "edges.parquet"
    assert cli("export", solved(variant).path, out, "--edges").code == 0
    for parent, move, child, score in pl.read_parquet(out)[
        "parent", "move", "child", "score"
    ].rows():
        state = naive[parent]["state"]
        assert child == game.text(game.moves(state)[move])
        after = naive[child]["score"] * (1 if game.again(state, move) else -1)
        assert score == game.gain(state, move) + after


@pytest.mark.parametrize(
    ("captured", "winner"), [(" 5,36", "second"), (" 20,22", "draw"), (" 9,9", "first"), ("", None)]
)
def test_every_view_of_a_proof_names_the_same_winner(
    cli, solved, library, tmp_path, captured, winner
):
    board, table = f"0,0,0,0,0,1/1,0,0,0,0,0{captured}", solved("awari-n2").path
    (proved,) = cli("prove", "awari-n2", "--board", board, "--format", "json").json()
    name = proved["dataset"]
    (tmp_path / "boards.tsv").write_text(f"n\tboard\n1\t{board}\n")
    found = [
        proved,
        cli("info", name, "--format", "json").json(),
        cli("probe", name, "--format", "json").json(),
        cli("probe", table, board, "--format", "json").json(),
        *cli("sql", name, "FROM datasets", "--format", "json").json(),
        *cli("label", table, tmp_path / "boards.tsv", "--format", "json").json(),
        *cli("label", "awari-n2", tmp_path / "boards.tsv", "--search", "--format", "json").json(),
    ]
    assert [(view["score"], view["winner"]) for view in found] == [(2, winner)] * len(found)
    assert ("first player" in cli("info", name).out) == (winner == "first")
    assert cli("verify", name).code == 0


def test_an_old_proof_names_no_winner_that_it_cannot_know(cli):
    (old,) = (ROOT / "tests" / "format-1" / "full").glob("awari-n8-proof-*")
    found = cli("info", old, "--format", "json").json()
    assert (found["score"], found["winner"]) == (7, None)


@pytest.mark.parametrize("variant", ["kalah-2x9", "kalah-1x36"])
def test_few_pits_may_hold_many_seeds(cli, solved, variant):
    rows = solved(variant).positions().select("board", "score", "depth").collect().rows()
    due = expected(variant).rows
    assert sorted(rows) == sorted((board, r["score"], r["depth"]) for board, r in due.items())
    cli("generate", "kalah-2x19").refused("up to 72 seeds")

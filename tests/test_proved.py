"""The games for the prover: outside figures, and their rules on large boards."""

import csv
import io
import random

import pytest

from tablebase.game import registry
from tablebase.game.logic import LOST
from tablebase.game.outcome import VALUES
from tablebase.game.position import Position
from tablebase.play.lines import set_up

from .helpers import SHARED, listed_by_twins
from .naive import twin
from .test_scores import kalah_margins

slow = pytest.mark.slow
FAMILIES = ("qubic", "quarto", "pentominoes", "dakon", "gomoku", "renju")


def data(path):
    if not (SHARED / "data" / path).exists():
        pytest.skip(f"the public test set {path} is not here")
    return SHARED / "data" / path


def labelled(cli, variant, path):
    outcome = cli("label", variant, path, "--search", "--no-header", "--column", 1)
    assert outcome.code == 0, outcome.err
    return list(csv.DictReader(io.StringIO(outcome.out)))


@pytest.mark.parametrize(
    "name", ["Test_L3_R1", "Test_L2_R1", pytest.param("Test_L1_R2", marks=slow)]
)
def test_ponss_connect_four_positions(cli, library, name):
    path = data(f"connect4/{name}")
    scores = [int(line.split()[1]) for line in path.read_text().splitlines()]
    due = [VALUES[1 + (score > 0) - (score < 0)] for score in scores]
    assert [row["value"] for row in labelled(cli, "connect4", path)] == due


def test_the_ffo_endgames(cli, library):
    path = data("reversi/fforum-1-19.obf")
    rows = labelled(cli, "othello", path)
    for row, line in zip(rows, path.read_text().splitlines(), strict=True):
        scores = dict(part.strip().lower().split(":") for part in line.split(";")[1:-1])
        assert int(row["score"]) == int(scores[row["best_move"]]) == max(map(int, scores.values()))


@slow
@pytest.mark.parametrize(
    ("variant", "winner"),
    [
        *(("mnk-5x5-k4", "draw"), ("mnk-5x5-k5", "draw"), ("mnk-6x4-k4", "draw")),
        *(("mnk-6x5-k4", "first"), ("hex-5x5", "first"), ("hex-6x6", "first")),
        *(("connect4-6x5", "draw"), ("connect4-7x6", "first"), ("qubic", "first")),
        *(("pentominoes-6x6", "first"), ("maharajah", "second")),
        *((f"dakon-{pits}", "draw" if pits == 3 else "first") for pits in range(2, 9)),
    ],
)
def test_a_large_game_is_proved_and_verified(cli, library, variant, winner):
    (row,) = cli("prove", variant, "--format", "json").json()
    assert row["winner"] == winner
    assert cli("verify", row["dataset"]).code == 0


@slow
@pytest.mark.parametrize(("variant", "score"), [case.values for case in kalah_margins()])
def test_kalah_margins_by_search(cli, library, variant, score):
    (row,) = cli("prove", variant, "--format", "json").json()
    assert row["score"] == score
    assert cli("verify", row["dataset"]).code == 0


@pytest.mark.huge
def test_kalah_6x4_is_won_by_10(cli, library):
    assert cli("generate", "kalah-6-n20", "--lean").code == 0
    assert cli("prove", "kalah-6x4", "--format", "json").json()[0]["score"] == 10
    assert cli("verify", "kalah-6x4-proof").code == 0


@slow
def test_the_winning_openings_of_hex_5x5(cli, library, tmp_path):
    (tmp_path / "openings.txt").write_text("\n".join(registry.resolve("hex-5x5").notation.names))
    rows = labelled(cli, "hex-5x5", tmp_path / "openings.txt")
    assert sum(row["winner"] == "first" for row in rows) == 13


@slow
@pytest.mark.parametrize(
    ("variant", "moves", "winner"),
    [
        ("gomoku", "h8 a1 i8 a15 h9 o1", "first"),
        ("gomoku", "h8 h9 i9 a1 g7 j10 i7 a15", "first"),
        ("renju", "h8 a1 i8 a15 h9 o1", "first"),
        # O's four can be stopped only at h8, where X would make two threes.
        ("renju", "f8 i9 g8 j10 h6 k11 h7 a15 m13 l12", "second"),
    ],
)
def test_a_forced_win_on_the_full_board(cli, library, variant, moves, winner):
    (row,) = cli("prove", variant, "--moves", moves, "--format", "json").json()
    assert row["winner"] == winner
    assert cli("verify", row["dataset"]).code == 0


def test_the_published_dakon_opening_stores_92():
    game = registry.resolve("dakon-7")
    end = set_up(game, None, "1 7 4 1 6 7 4 3 1 1 4 1 4 7 2 1 5 2 3 6 1 5 5 7 1").end
    assert (":92/" in end.board, end.result) == (True, LOST)


@pytest.mark.parametrize("variant", [v for v in listed_by_twins("LARGE") if v.startswith(FAMILIES)])
def test_random_games_on_large_boards_agree_with_the_twin(variant):
    game, naive, rng = registry.resolve(variant), twin(variant), random.Random(variant)
    position, state = Position.start(game), naive.start
    for ply in range(20):
        assert position.board == naive.text(state)
        assert game.notation.parse(position.board).key == position.key
        children, due = position.moves(), naive.moves(state)
        assert set(children) == set(due)
        if ply == 3:
            images = [game.notation.parse(naive.text(image)).key for image in naive.images(state)]
            assert position.canonical().key == min(images)
            assert game.codec.symmetry.weight(position.key) == len(images)
        if not children:
            assert VALUES[position.result + 1] == naive.result(state)
            break
        move = rng.choice(sorted(children))
        assert (children[move].turn == position.turn) == naive.again(state, move)
        position, state = children[move], due[move]


@pytest.mark.parametrize("boards", [40, pytest.param(600, marks=slow)])
def test_renjus_fouls_agree_with_the_twin(boards):
    """X's stones crowd the middle, and O's keep to the rim, so that fouls depend on fouls."""
    game, naive, rng, fouls = registry.resolve("renju-9x9"), twin("renju-9x9"), random.Random(1), 0
    cells = game.codec.grid.cells()
    for _ in range(boards):
        order = sorted(cells, key=lambda c: max(abs(c[0] - 4), abs(c[1] - 4)) + 6 * rng.random())
        count = rng.randrange(8, 20)
        stones = dict.fromkeys(order[:count], 0) | dict.fromkeys(order[-count:], 1)
        position = Position(game, ((2 * count) << game.codec.stage_shift) | game.codec.pack(stones))
        due = naive.forbidden(naive.parse(position.board))
        if moves := position.moves():
            empty = {
                name
                for name, cell in zip(game.notation.names, cells, strict=True)
                if cell not in stones
            }
            assert empty - set(moves) == due, position.board
            fouls += len(due)
    assert fouls > boards

"""The proofs and the book in `artifacts/proofs`."""

import random

import pytest

import tablebase
from tablebase.game import registry
from tablebase.game.position import Position
from tablebase.pipeline.searching import SearchLimits
from tablebase.prover.searcher import Searcher
from tablebase.store.dataset import StoredDataset

from .helpers import ROOT
from .naive import grid
from .naive.renju import is_forbidden
from .test_five_in_a_row import ends_in
from .test_proved import data

FOLDERS = sorted((ROOT / "artifacts" / "proofs").glob("[!.]*"))
BOOK = ROOT / "artifacts/proofs/connect4-7x6-book"
CHEAP = ["pentominoes-6x6-proof"]


def size_of(folder):
    return sum(path.stat().st_size for path in folder.rglob("*") if path.is_file())


def test_they_are_small_and_whole_and_name_their_commands(cli):
    sizes = list(map(size_of, FOLDERS))
    assert max(sizes) < 5_000_000 and sum(sizes) < 25_000_000
    for folder in FOLDERS:
        manifest = StoredDataset.open(folder).manifest
        assert manifest.variant == folder.name
        assert manifest.command.startswith(f"tablebase prove {manifest.game_variant}")
        assert manifest.command in (folder / "README.md").read_text()
        assert cli("verify", folder, "--quick").code == 0


@pytest.mark.parametrize(
    "folder",
    [
        pytest.param(own, id=own.name, marks=() if own.name in CHEAP else pytest.mark.slow)
        for own in FOLDERS
        if own != BOOK and not StoredDataset.open(own).manifest.needs
    ],
)
def test_each_passes_its_check(folder, cli):
    assert cli("verify", folder).code == 0


def test_one_that_rests_on_a_table_says_how_to_make_it(cli, library):
    folder, command = ROOT / "artifacts/proofs/kalah-6x5-proof", "generate kalah-6-n25 --lean"
    assert command in (folder / "README.md").read_text()
    cli("verify", folder).refused(command)


def test_probe_takes_a_path(cli):
    found = cli("probe", ROOT / "artifacts/proofs/connect4-7x6-proof", "--format", "json").json()
    assert (found["value"], found["line"][0]) == ("win", "4")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "player"),
    [
        ("hex-7x7", "first"),
        ("hex-7x7-swap", "second"),
        ("hex-9x9", "first"),
        ("pentominoes", "first"),
        ("go-5x5", "first"),
        ("qubic", "first"),
        ("gomoku", "first"),
        ("renju", "first"),
    ],
)
def test_a_winning_strategy_has_a_move_after_replies_that_a_lemma_ruled_out(name, player):
    proof, rng = tablebase.open(ROOT / f"artifacts/proofs/{name}-proof"), random.Random(name)
    for _ in range(3):
        moves = []
        while not (found := proof.probe(moves=moves)).terminal:
            assert found.winner == player, moves
            moves.append(found.line[0] if found.to_move == player else rng.choice(found.moves).move)
        assert found.winner == player


@pytest.mark.slow
def test_a_strategy_in_hex_connects_without_delay():
    """The defender only fills the rim, so nearly any move would keep the win."""
    proof, moves = tablebase.open(ROOT / "artifacts/proofs/hex-8x8-proof"), []
    rim = [f"{column}{row}" for column in "ah" for row in range(1, 9)]
    while not (found := proof.probe(moves=moves)).terminal:
        idle = next(cell for cell in rim if cell not in moves)
        moves.append(found.line[0] if found.to_move == "first" else idle)
    assert found.winner == "first" and len(moves) < 22, moves


@pytest.mark.slow
@pytest.mark.parametrize("name", ["gomoku", "renju"])
def test_five_in_a_row_is_won_against_a_defence_that_stops_each_threat(name):
    """The defender keeps to the replies that no lemma rules out, and mostly to the best."""
    proof, game = tablebase.open(ROOT / f"artifacts/proofs/{name}-proof"), registry.resolve(name)
    rng = random.Random(0)
    with SearchLimits.of(1, "2G", None).search(game, []) as search:
        for _ in range(20):
            position, moves = Position.start(game), []
            while not position.is_over:
                if position.turn:
                    (children,) = search.each(Searcher.defences, [position])
                    child = rng.choice(children[: rng.choice([1, 3, 8])])
                    moves += [move for move, own in position.moves().items() if own == child]
                else:
                    moves.append(proof.probe(moves=moves).line[0])
                position = position.moves()[moves[-1]]
            assert ends_in(name, moves) == "first", moves


@pytest.mark.slow
def test_renjus_strategy_has_no_move_that_the_naive_rules_forbid():
    proof = tablebase.open(ROOT / "artifacts/proofs/renju-proof")
    rows = proof.sql("SELECT board, move FROM proof WHERE move IS NOT NULL").rows()
    assert len(rows) > 10_000
    for board, move in rows:
        stones, empty = (set(grid.cells(board.split("/"), mark)) for mark in "X.")
        cell = ord(move[0]) - ord("a"), 15 - int(move[1:])
        assert cell in empty and not is_forbidden(stones, empty, cell), (board, move)


@pytest.mark.slow
def test_a_sample_of_the_book_passes_its_check(cli):
    assert cli("verify", BOOK, "--sample", 200).code == 0


@pytest.mark.slow
def test_the_book_has_the_published_totals_of_the_uci_data_set():
    """That set is the classes of eight plies in which neither side can win at once."""
    game = registry.resolve("connect4")
    rows = tablebase.open(BOOK).sql(
        "SELECT board, value FROM positions WHERE ply = 8 AND NOT terminal"
    )
    bounds, totals = game.build_lemmas().bounds, {"win": 0, "draw": 0, "loss": 0}
    for board, value in rows.rows():
        own, other, _, _ = game.codec.decode(Position.parse(game, board).key)
        totals[value] += bounds(own, other)[0] < 1 and bounds(other, own)[0] < 1
    assert totals == {"win": 44_473, "draw": 6_449, "loss": 16_635}


@pytest.mark.parametrize("most_plies", [8, pytest.param(42, marks=pytest.mark.slow)])
def test_the_book_values_ponss_openings(most_plies):
    rows = [line.split() for line in data("connect4/Test_L1_R2").read_text().splitlines()]
    due = {moves: int(score) for moves, score in rows if len(moves) <= most_plies}
    found = tablebase.open(BOOK).lookup(moves=list(due))["value"]
    assert due and list(found) == [
        "win" if score > 0 else "loss" if score else "draw" for score in due.values()
    ]

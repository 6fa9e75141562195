"""What every registered game must pass. Its twin's VARIANTS say at which sizes."""

import itertools
import random

import polars as pl
import pytest
from polars.testing import assert_frame_equal

import tablebase
from tablebase.game import registry
from tablebase.game.logic import OPEN, KeyLogic, grouped
from tablebase.game.notation import PositionError
from tablebase.game.position import Position
from tablebase.play.count import count
from tablebase.store.dataset import StoredDataset
from tablebase.verify.dataset import verify

from .helpers import expected, listed_by_twins, stored_moves
from .naive import twin
from .naive.solver import layers, ply_row

VARIANTS = listed_by_twins("VARIANTS")
ACYCLIC = [variant for variant in VARIANTS if not registry.resolve(variant).index]
WITH_START = [variant for variant in VARIANTS if not registry.resolve(variant).endgame]
WITH_BOARDS = [v for v in VARIANTS if not isinstance(registry.resolve(v).build_logic(), KeyLogic)]
WITH_READER = [variant for variant in VARIANTS if registry.resolve(variant).notation.build_read()]
PLAIN_COLUMNS = ("value", "depth", "ply", "to_move", "winner", "terminal", "moves", "good_moves")
HISTOGRAM = "SELECT value, depth, sum(weight) FROM positions GROUP BY ALL ORDER BY ALL"


def pytest_generate_tests(metafunc):
    if not metafunc.definition.get_closest_marker("parametrize"):
        metafunc.parametrize("variant", VARIANTS)


def some_boards(variant, most):
    boards = sorted(expected(variant).rows)
    return random.Random(variant).sample(boards, min(most, len(boards)))


def check_row(row, members):
    """A stored row against the naive rows of the positions that it stands for."""
    assert row["weight"] == len(members)
    if "pass_value" in row:
        assert row["paths"] is row["probability"] is None
        assert {member["pass_value"] for member in members} == {row["pass_value"]}
    else:
        assert row["paths"] == sum(member["paths"] for member in members)
        assert row["probability"] == pytest.approx(float(sum(m["probability"] for m in members)))
    assert {member.get("score") for member in members} == {row["score"]}
    for member in members:
        assert [row[name] for name in PLAIN_COLUMNS] == [member[name] for name in PLAIN_COLUMNS]


def test_the_name_is_canonical(variant):
    assert registry.resolve(variant).variant == variant


def test_every_row_agrees_with_the_twin(variant, solved):
    game, naive = twin(variant), expected(variant).rows
    covered = []
    for row in solved(variant).positions().collect().iter_rows(named=True):
        own = naive[row["board"]]
        boards = [game.text(image) for image in game.images(own["state"])]
        check_row(row, [naive[board] for board in boards])
        assert row["best_move"] in (own["best_moves"] or {None})
        covered += boards
    assert sorted(covered) == sorted(naive)


def test_without_symmetry_every_position_has_its_own_row(variant, solved):
    table, naive = solved(variant, no_symmetry=True), expected(variant).rows
    rows = table.positions().collect().to_dicts()
    assert sorted(row["board"] for row in rows) == sorted(naive)
    for row in rows:
        check_row(row, [naive[row["board"]]])
    assert table.sql(HISTOGRAM).equals(solved(variant).sql(HISTOGRAM))


@pytest.mark.parametrize("variant", ACYCLIC)
def test_plies_agree_with_the_twin(variant, solved):
    rows = solved(variant).sql("SELECT * EXCLUDE variant FROM plies").to_dicts()
    for row, due in zip(rows, expected(variant).plies, strict=True):
        chances = {name: pytest.approx(float(due[name])) for name in due if name.startswith("p_")}
        assert row == due | chances


@pytest.mark.parametrize("variant", WITH_START)
def test_openings_agree_with_the_twin(variant, solved):
    game, rows = twin(variant), solved(variant).sql("FROM openings").to_dicts()
    ours = registry.resolve(variant)
    found = {row["move"]: {n: row[n] for n in ("board", "value", "depth", "score")} for row in rows}
    for row in found.values():  # the twins have no colours
        row["board"] = ours.notation.board(ours.notation.parse(row["board"]).key)
    assert found == {
        move: {"score": None} | row for move, row in expected(variant).openings.items()
    }
    after = game.moves(game.start)
    for one, other in itertools.combinations(rows, 2):
        alike = after[one["move"]] in game.images(after[other["move"]])
        assert (one["class"] == other["class"]) == alike


def test_lean_holds_the_first_columns_of_full(variant, solved, tmp_path):
    lean = tablebase.generate(variant, tmp_path, lean=True).positions().collect()
    assert lean.equals(solved(variant).positions().select(lean.columns).collect())


def test_slices_and_keys_are_sorted(variant, solved):
    order = solved(variant).positions().select("slice", "key").collect().rows()
    assert order == sorted(set(order))


def test_notation_round_trips_and_moves_agree_with_the_twin(variant):
    game, naive = registry.resolve(variant), twin(variant)
    for board, row in expected(variant).rows.items():
        position = Position.parse(game, board)
        assert position.board == board
        moves = stored_moves(game, position.key)
        due = {move: naive.text(child) for move, child in naive.moves(row["state"]).items()}
        assert {move: game.notation.board(child) for move, child in moves.items()} == due
        assert game.notation.split_moves(" ".join(moves).upper()) == list(moves)
        shift = game.codec.stage_shift
        steps = [(child >> shift) - (position.key >> shift) for child in moves.values()]
        assert game.index or all(0 < step <= game.codec.max_step for step in steps)


@pytest.mark.parametrize("variant", WITH_BOARDS)
def test_the_codec_gives_back_what_it_is_given(variant):
    """The solver may take a child's key from its parent's. The prover never does."""
    game = registry.resolve(variant)
    codec, logic = game.codec, grouped(game.build_logic())
    for board in some_boards(variant, 200):
        position = Position.parse(game, board)
        assert codec.encode(*codec.decode(position.key)) == position.key
        own, other, *_ = codec.decode(position.key)
        due = [logic.play(own, other, move)[:2] for move in legal_moves(logic, own, other)]
        found = [codec.decode(child.key)[:2] for child in position.moves().values()]
        assert sorted(found) == sorted(due)


def legal_moves(logic, own, other):
    for group in range(logic.groups if logic.result(own, other) == OPEN else 0):
        mask = logic.legal(own, other, group)
        bits = (bit for bit in range(mask.bit_length()) if (mask >> bit) & 1)
        yield from (group * logic.group_size + bit for bit in bits)


def test_a_board_outside_the_game_never_gets_a_value(variant, solved):
    game, naive, rng = registry.resolve(variant), expected(variant).rows, random.Random(variant)
    marks = sorted({*"".join(naive), "?"} - set("/, "))
    strays = set()
    for board in some_boards(variant, 20) * 2:
        at = rng.choice([index for index, mark in enumerate(board) if mark in marks])
        strays.add(board[:at] + rng.choice(marks) + board[at + 1 :])
    for stray in sorted(strays | {"?"}):
        try:
            board = game.notation.board(game.notation.parse(stray).key)
        except PositionError:
            board = stray
        if board not in naive:
            with pytest.raises(
                tablebase.InputError, match=r"is (malformed|illegal|unreachable|not)"
            ):
                solved(variant).probe(stray)


def test_best_play_ends_in_exactly_depth_plies(variant, solved):
    game, naive, table = twin(variant), expected(variant).rows, solved(variant)
    for board in some_boards(variant, 12):
        result, row = table.probe(board), naive[board]
        assert (result.board, result.value, result.depth) == (board, row["value"], row["depth"])
        assert (result.to_move, result.winner) == (row["to_move"], row["winner"])
        assert result.score == row.get("score")
        own = (result.value, result.depth, result.score)
        best = [m.move for m in result.moves if (m.value, m.depth, m.score) == own]
        assert set(best) == row["best_moves"]
        assert [m.move for m in result.moves[: len(best)]] == best
        state = row["state"]
        for ply, seen in enumerate(result.line):
            move = registry.resolve(variant).notation.flip_move(seen) if ply % 2 else seen
            assert move in naive[game.text(state)]["best_moves"]
            state = game.moves(state)[move]
        if not registry.resolve(variant).codec.keeps_lead:
            assert (result.depth or 0) <= len(result.line)
        else:
            assert game.result(state) is not None or (result.depth is None and "pass_value" in row)
            assert result.depth in (None, len(result.line))


def test_the_size_estimate_bounds_the_positions(variant):
    size = registry.resolve(variant).estimate_size(sample=False)
    found, positions = sum(size.positions), len(expected(variant).rows)
    if size.method == "fitted":
        assert positions / 2 < found < 2 * positions
        return
    assert found == positions if size.method == "formula" else found >= positions


def test_verify_passes(variant, solved):
    for table in (solved(variant), solved(variant, no_symmetry=True)):
        proved = verify(StoredDataset.open(table.path), quick=False, threads=None)
        assert proved.classes == table.sql("SELECT count(*) FROM positions").item()


@pytest.mark.parametrize("variant", WITH_START)
def test_count_agrees_with_the_twin(variant):
    game, plies = twin(variant), expected(variant).plies
    if not plies:
        naive = itertools.islice(layers(game.start, game.moves), 9)
        plies = [ply_row(game, ply, *layer) for ply, layer in enumerate(naive)]
    rows = count(registry.resolve(variant), 1000 if variant in ACYCLIC else 8, None)
    for row, due in zip(rows, plies, strict=True):
        assert row == {name: due[name] for name in due if not name.startswith("p_")}


@pytest.mark.parametrize("variant", WITH_READER)
def test_the_quick_reader_agrees_with_the_parser(variant):
    game, naive, rng = registry.resolve(variant), expected(variant).rows, random.Random(variant)
    legal = {game.notation.parse(board).key: board for board in naive}
    quick = game.notation.build_read()

    def read(text):
        return quick(text.encode(), 0, len(text.encode()))

    assert all(read(board) == key for key, board in legal.items())
    for board in some_boards(variant, 100) * 5:
        at = rng.randrange(len(board) + 1)
        text = board[:at] + rng.choice([*"XO./, 1é", ""]) + board[at + rng.randrange(2) :]
        assert read(text) not in legal or read(text) == game.notation.parse(text).key


def test_an_expanded_export_is_the_table_without_symmetry(variant, solved, cli, tmp_path):
    assert cli("export", solved(variant).path, tmp_path / "all.parquet", "--expand").code == 0
    due = solved(variant, no_symmetry=True).positions().collect()
    due = due.drop("variant", "pass_key", strict=False)
    assert_frame_equal(
        pl.read_parquet(tmp_path / "all.parquet", columns=due.columns).sort("key"), due
    )

"""The fifty-move rule: in the tables, and in every command that answers for a position."""

import io
import json
import os
import random
import shutil

import chess
import chess.syzygy
import polars as pl
import pytest

import tablebase
from tablebase.game import registry
from tablebase.play.prober import Prober
from tablebase.store.dataset import StoredDataset

from .helpers import PART, ROOT, digests, forge

slow, huge = pytest.mark.slow, pytest.mark.huge
SYZYGY = os.environ.get("SYZYGY_PATH")
FORMAT_1 = ROOT / "tests" / "format-1"
SIGNS = {"win": 1, "draw": 0, "loss": -1}
ROOK = "8/8/8/8/8/2k5/1R6/K7 w - - {} 100"  # mate takes 31 plies
PAWN = "8/8/8/1k6/8/8/6P1/7K w - - {} 100"  # the quickest mate begins with the king


def rows_of(cli, folder, out, *options):
    assert cli("export", folder, out, "--force", *options).code == 0
    return pl.read_parquet(out, columns=["board", "value", "value50", "dtz"]).rows()


@pytest.fixture
def short_clock(monkeypatch):
    """With so few plies, three pieces have cursed wins."""
    family = type(registry.any_table("chess"))
    monkeypatch.setattr(family, "clock", family.clock._replace(plies=12))
    return 12


@pytest.mark.parametrize("sample", [600, pytest.param(40_000, marks=slow)])
def test_the_rule_holds_at_every_clock(cli, library, tmp_path, short_clock, sample):
    """The rule as the laws state it, on python-chess's moves. It has no recipe for dtz."""
    tablebase.generate("chess-kpvk", lean=True)
    rows = {
        board.removesuffix(" 0 1"): rest
        for material in "pqr"
        for board, *rest in rows_of(cli, f"chess-k{material}vk", tmp_path / "r.parquet", "--expand")
    }

    def claimed(epd, clock):
        value, _, dtz = rows.get(epd, ("draw", "draw", None))
        return SIGNS[value] if dtz is not None and clock + dtz <= short_clock else 0

    kinds = set()
    for epd in random.Random(0).sample(list(rows), sample):
        board, (value, value50, _) = chess.Board(epd), rows[epd]
        children = []
        for move in list(board.legal_moves):
            is_zeroing = board.is_zeroing(move)
            board.push(move)
            children.append((board.epd(), is_zeroing))
            board.pop()
        for clock in range(short_clock + 1):
            if not children or clock == short_clock:
                due = -board.is_checkmate()
            else:
                due = max(-claimed(own, 0 if resets else clock + 1) for own, resets in children)
            assert claimed(epd, clock) == due, (epd, clock)
        spoilt = {"win": "cursed-win", "draw": "draw", "loss": "blessed-loss"}[value]
        assert value50 == (value if claimed(epd, 0) else spoilt)
        kinds.add(value50)
    assert len(kinds) == 5
    assert cli("verify", "chess-kpvk", "--sample", 200).code == 0


def test_the_questions_list_cursed_wins_and_the_longest_dtz(solved, library, short_clock, cli):
    table = tablebase.generate("chess-krvk")
    cursed = table.ask("cursed-wins", limit=3)
    total = table.sql("SELECT count(*) FROM positions WHERE value = 'win' AND depth > 12").item()
    assert cursed.select("dtz", "mate_in", "all_classes").rows() == [(13, 7, total)] * 3
    longest = table.ask("longest-dtz", limit=1)
    assert longest.select("value50", "dtz", "mate_in").rows() == [("cursed-win", 31, 16)]
    cli("ask", solved("tictactoe").path, "cursed-wins").refused("no fifty-move rule")


@pytest.mark.skipif(not SYZYGY, reason="SYZYGY_PATH does not name a folder of Syzygy's tables")
@pytest.mark.parametrize(
    "material",
    [
        "kpvk",
        *(pytest.param(own, marks=slow) for own in ("kqvkr", "krvkp", "kpvkp")),
        *(pytest.param(own, marks=huge) for own in ("kbbvkn", "knnvkp")),
    ],
)
def test_rows_agree_with_syzygy(solved, cli, tmp_path, material):
    table = solved(f"chess-{material}", lean=True)
    names = ("loss", "blessed-loss", "draw", "cursed-win", "win")
    with chess.syzygy.open_tablebase(SYZYGY) as syzygy:
        for fen, _, value50, dtz in rows_of(
            cli, table.path, tmp_path / "r.parquet", "--sample", 3000
        ):
            board = chess.Board(fen)
            assert value50 == names[2 + syzygy.probe_wdl(board)], fen
            # Syzygy may round down by a ply, and gives 1 to a side that is mated.
            assert not dtz or dtz - abs(syzygy.probe_dtz(board)) in (0, 1), fen


@pytest.mark.parametrize("flags", [[], ["--sample", 10**5]])
@pytest.mark.parametrize(("column", "wrong"), [("dtz", 2), ("value50", "cursed-win")])
def test_verify_checks_both_columns(cli, library, column, wrong, flags):
    folder = tablebase.generate("chess-kqvk", lean=True).path

    def spoil(rows):
        next(row for row in rows if row["value"] == "win")[column] = wrong

    forge(folder, PART, spoil)
    cli("verify", folder, *flags).refused(column, "the rules", code=1)


@pytest.mark.parametrize(
    ("clock", "value", "category"),
    [(0, "win", "win"), (69, "win", "win"), (70, "draw", "cursed-win")],
)
def test_every_command_answers_for_the_clock(solved, cli, tmp_path, clock, value, category):
    solved("chess-kpvk")
    fen, path = ROOK.format(clock), tmp_path / "boards.txt"
    path.write_text(fen)
    commands = [
        ["probe", "chess", fen],
        ["label", "chess", path],
        ["prove", "chess", "--board", fen, "--no-certificate"],
    ]
    for command in commands:
        for flags, due in (([], (value, category)), (["--no-fifty-move"], ("win", "win"))):
            found = cli(*command, *flags, "--format", "json").json()
            (found,) = found if isinstance(found, list) else [found]
            assert (found["value"], found["category"], found["dtz"]) == (*due, 31), command
    assert tablebase.open("chess").probe(fen).value == value
    assert tablebase.open("chess").probe(fen, no_fifty_move=True).mate_in == 16


@pytest.mark.parametrize(("clock", "value"), [(97, "win"), (98, "draw")])
def test_a_search_with_no_table_obeys_the_clock(cli, library, tmp_path, clock, value):
    fen = f"k7/8/2K5/8/8/8/8/7R w - - {clock} 1"  # mate in 2
    (found,) = cli("prove", "chess", "--board", fen, "--no-certificate", "--format", "json").json()
    assert found["value"] == value
    (tmp_path / "boards.txt").write_text(fen)
    (row,) = cli("label", "chess", tmp_path / "boards.txt", "--search", "--format", "json").json()
    assert row["value"] == value
    assert value == "draw" or row["best_move"] in ("Kb6", "Kc7")


def test_the_bare_name_writes_a_proof_that_verifies(cli, library):
    fen = "k7/8/2K5/8/8/8/8/7R w - - 98 1"
    (found,) = cli("prove", "chess", "--board", fen, "--format", "json").json()
    assert (found["value"], found["category"]) == ("draw", "cursed-win")
    assert cli("verify", found["dataset"]).code == 0
    assert cli("probe", found["dataset"], fen, "--format", "json").json()["value"] != "win"
    assert cli("probe", found["dataset"], "--format", "json").json()["value"] == "win"


def test_the_clock_runs_through_moves_and_decides_their_order(solved, cli):
    table = solved("chess-kpvk")
    assert table.probe(PAWN.format(0)).moves[0].move == "Kh2"
    late = table.probe(PAWN.format(99))
    assert [(move.move, move.value) for move in late.moves] == [
        *(("g3", "win"), ("g4", "win")),
        *(("Kh2", "draw"), ("Kg1", "draw")),
    ]
    assert table.probe(PAWN.format(97), "Kh2 Kc4").board.endswith(" w - - 99 101")
    assert table.probe(PAWN.format(97), "Kh2 Kc4 g3").board.endswith(" b - - 0 101")
    assert (
        "Best line: 100... Kc4 101. " in cli("probe", "chess", PAWN.format(0), "--moves", "Kh2").out
    )


def test_the_ends_of_the_clock(solved):
    table = solved("chess-kpvk")
    prompt = table.probe("8/k1P5/2K5/8/8/8/8/8 w - - 99 100")  # its first move resets the clock
    assert (prompt.mate_in, prompt.warning) == (2, None)
    assert table.probe(PAWN.format(99)).warning.endswith("mate may take longer.")
    drawn = "8/8/8/8/8/4k3/P7/K7 w - - {} 100"
    assert [len(table.probe(drawn.format(clock)).line) for clock in (0, 97, 100)] == [10, 3, 0]


def test_label_finds_the_move_that_lets_the_clock_run_out(solved, cli, tmp_path):
    solved("chess-kpvk")
    path = tmp_path / "games.csv"
    path.write_text(f"fen,moves\n{PAWN.format(98)},Kh2 Kc4\n{PAWN.format(97)},Kh2 Kc4\n")
    rows = cli("label", "chess", path, "--format", "json").json()
    assert [(row["value"], row["first_mistake"]) for row in rows] == [("draw", 1), ("win", None)]


def test_play_ends_when_the_clock_runs_out(solved, cli, monkeypatch):
    solved("chess-kpvk")
    monkeypatch.setattr("sys.stdin", io.StringIO("Kb1\n"))
    outcome = cli("play", "chess", "--board", ROOK.format(98))
    assert "Fifty moves have passed" in outcome.out


@pytest.mark.parametrize(
    ("materials", "games"),
    [
        (["kpvk", "krvk"], 10),
        pytest.param(["kpvk", "kbnvk", "kqvkr", "krvkp", "kpvkp"], 200, marks=slow),
    ],
)
def test_the_first_move_always_mates_in_time(solved, cli, tmp_path, materials, games):
    """The defender's first move is the most stubborn. Half the games have no ply to spare."""
    rng = random.Random(0)
    for material in materials:
        path = solved(f"chess-{material}", lean=True).path
        prober = Prober(StoredDataset.open(path))
        wins = ["--where", "value50 = 'win'", "--sample", games]
        for fen, _, _, dtz in rows_of(cli, path, tmp_path / "wins.parquet", *wins):
            board = chess.Board(fen)
            board.halfmove_clock = rng.choice([100 - dtz, rng.randint(0, 100 - dtz)])
            winner, found = board.turn, prober.probe(board.fen(), None).probe
            assert found.value == "win"
            for move in found.line:
                assert board.halfmove_clock < 100, fen
                board.push_san(move)
            assert board.is_checkmate() and board.turn != winner, fen


def test_the_line_is_each_sides_first_move(solved):
    table, fen = solved("chess-kpvk"), PAWN.format(96)
    line = table.probe(fen).line
    assert line[:12] == [table.probe(fen, line[:ply]).moves[0].move for ply in range(12)]


def test_a_table_of_format_1_says_what_it_can(cli, tmp_path):
    def answer(fen):
        found = tablebase.open("chess", FORMAT_1).probe(fen)
        (tmp_path / "boards.txt").write_text(fen)
        label = ["label", "chess", tmp_path / "boards.txt", "--dir", FORMAT_1, "--format", "json"]
        (row,) = cli(*label).json()
        assert (row["value"], row["category"], row["dtz"]) == (found.value, found.category, None)
        return found.value, found.category

    assert answer(ROOK.format(69)) == ("win", "win")
    assert answer(ROOK.format(70)) == (None, "maybe-win")
    assert answer(f"{ROOK.format(70)} moves Kb1") == (None, "maybe-loss")
    assert answer(ROOK.format(100)) == ("draw", "cursed-win")
    assert answer(PAWN.format(99)) == ("win", "win")  # by a pawn move, with mate in time after it
    query = ["sql", FORMAT_1 / "chess-krvk", "SELECT dtz FROM positions"]
    cli(*query).refused("format 1", "generate chess-krvk --lean")


def test_generate_upgrades_a_table_and_those_that_it_leads_into(cli, library, tmp_path):
    for material in "prbn":
        shutil.copytree(FORMAT_1 / f"chess-k{material}vk", library / f"chess-k{material}vk")
    shutil.copytree(FORMAT_1 / "full" / "chess-kqvk", library / "chess-kqvk")
    assert cli("generate", "chess-kpvk", "--lean").err.count("Upgrading") == 5
    assert not json.loads((library / "chess-kqvk" / "manifest.json").read_text())["lean"]
    fresh = tablebase.generate("chess-kpvk", tmp_path / "fresh", lean=True)
    assert digests(library / "chess-kpvk") == digests(fresh.path)
    assert "already finished" in cli("generate", "chess-kpvk", "--lean").err

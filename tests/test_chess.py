"""Chess against published figures, Gaviota's tables and the UCI set, and as players use it."""

import csv
import io
import random

import chess
import chess.gaviota
import polars as pl
import pytest

import tablebase
from tablebase.game import registry
from tablebase.game.position import Position

from .helpers import SHARED

slow, huge = pytest.mark.slow, pytest.mark.huge
DATA = SHARED / "data" / "chess"
needs_data = pytest.mark.skipif(not DATA.is_dir(), reason="the public test sets are not here")
BY_SIDE = """
    SELECT count(*) FILTER (value = 'win'), count(*) FILTER (value = 'draw'),
        count(*) FILTER (value = 'loss')
    FROM positions GROUP BY slice ORDER BY slice"""
LONGEST = "SELECT (max(depth) + 1) // 2 FROM positions WHERE value = 'win'"
CLOCK_FEN = "8/4Q3/8/8/8/8/8/k6K w - - 95 1"


def records(outcome):
    assert outcome.code == 0, outcome.err
    return list(csv.DictReader(io.StringIO(outcome.out)))


@pytest.mark.parametrize(
    ("material", "white", "black", "mate"),
    [
        ("kqvk", (18_081, 0, 0), (0, 2_896, 25_160), 10),
        ("krvk", (21_959, 0, 0), (0, 2_796, 25_260), 16),
        ("kpvk", (62_480, 19_184, 0), (0, 35_210, 48_802), 28),
        ("kbnvk", (1_352_913, 6_665, 0), (0, 309_147, 1_398_741), 33),
        ("kqvkr", (1_108_111, 8_963, 2_142), (386_313, 78_518, 883_075), 35),
        ("krvkn", (651_492, 696_413, 1), (4, 1_396_546, 170_672), 40),
        pytest.param(
            "krvkp", (3_703_102, 340_191, 6_727), (816_810, 871_949, 3_292_745), 43, marks=huge
        ),
    ],
)
def test_classes_match_de_mans(solved, material, white, black, mate):
    table = solved(f"chess-{material}", lean=True)
    assert table.sql(BY_SIDE).rows() == [white, black]
    assert table.sql(LONGEST).item() == mate


@huge
@pytest.mark.parametrize(("material", "mate"), [("krbvkr", 65), ("kbbvkn", 78), ("kbnvkn", 107)])
def test_published_longest_mates(solved, material, mate):
    assert solved(f"chess-{material}", lean=True).sql(LONGEST).item() == mate


@huge
def test_3x3_matches_kryukov(solved):
    longest = "SELECT max(depth) FILTER (value = '{}') FROM positions"
    table = solved("chess-3x3", lean=True)
    assert table.sql("SELECT classes FROM datasets").item() == 54_687_564
    assert [table.sql(longest.format(value)).item() for value in ("win", "loss")] == [31, 32]


@needs_data
@pytest.mark.parametrize(
    ("material", "rows"),
    [
        *((material, 2000) for material in ("kpvk", "kqvkr")),
        *(pytest.param(m, 50_000, marks=slow) for m in ("kqvkr", "krvkn", "kbnvk")),
        *(pytest.param(f"k{piece}vk", 10**6, marks=slow) for piece in "qrbnp"),
        *(
            pytest.param(m, 10**6, marks=huge)
            for m in ("kqvkr", "krvkn", "kbnvk", "krvkp", "kpvkp")
        ),
    ],
)
def test_rows_agree_with_gaviota(solved, cli, tmp_path, material, rows):
    table, out = solved(f"chess-{material}", lean=True), tmp_path / "rows.parquet"
    assert cli("export", table.path, out, "--sample", rows, "--seed", 1).code == 0
    with chess.gaviota.PythonTablebase() as gaviota:
        gaviota.add_directory(str(DATA / "gaviota"))
        for fen, value, depth in pl.read_parquet(out, columns=["board", "value", "depth"]).rows():
            board = chess.Board(fen)
            due = gaviota.probe_dtm(board)
            assert due == {"win": 1, "draw": 0, "loss": -1}[value] * (depth or 0), fen
            assert due or (value == "loss") == board.is_checkmate(), fen


@pytest.mark.slow
@needs_data
def test_the_uci_king_rook_king_set(solved, cli):
    words = "zero one two three four five six seven eight nine ten eleven twelve thirteen"
    words = [*words.split(), "fourteen", "fifteen", "sixteen"]
    rows = records(cli("label", solved("chess-krvk", lean=True).path, DATA / "krkopt.data"))
    assert len(rows) == 28_056
    for row in rows:
        assert row["column7"] == (words[int(row["mate_in"])] if row["value"] == "loss" else "draw")
        assert row["winner"] == ("first" if row["value"] == "loss" else "draw")


@pytest.mark.slow
def test_a_whole_small_table_follows_from_python_chess(solved):
    table = solved("chess-krvk", no_symmetry=True)
    rows = table.positions().select("board", "value", "depth", "in_check", "moves").collect().rows()
    results = {fen.removesuffix(" 0 1"): (value, depth) for fen, value, depth, *_ in rows}
    assert len(rows) == solved("chess-krvk").sql("SELECT positions FROM datasets").item() == 399_112
    for fen, value, depth, in_check, moves in random.Random(0).sample(rows, 1500):
        board, after = chess.Board(fen), []
        assert (in_check, moves) == (board.is_check(), board.legal_moves.count())
        for move in list(board.legal_moves):
            board.push(move)
            after.append(results.get(board.epd(), ("draw", None)))
            board.pop()
        if value == "draw" or not after:
            assert not after or (min(after)[0] == "draw" and all(v != "loss" for v, _ in after))
        else:
            pick, kind = (min, "loss") if value == "win" else (max, "win")
            assert depth == 1 + pick(d for v, d in after if v == kind)
            assert value == "win" or all(v == "win" for v, _ in after)


def test_columns_name_each_square(solved, cli, tmp_path):
    table, out = solved("chess-kpvk"), tmp_path / "all.parquet"
    assert cli("export", table.path, out, "--expand", "--where", "white_pawn = 'h7'").code == 0
    rows = pl.read_parquet(out).sample(200, seed=1).to_dicts()
    for row in rows:
        board = chess.Board(row["board"])
        names = ("white_king", "white_pawn", "black_king")
        assert [board.piece_at(chess.parse_square(row[n])).symbol() for n in names] == [
            "K",
            "P",
            "k",
        ]
        assert (row["to_move"] == "first", row["in_check"]) == (board.turn, board.is_check())
        assert row["terminal"] or board.san(board.parse_san(row["best_move"])) == row["best_move"]
    names = [detail.name for detail in registry.resolve("chess-knnvkp").notation.details()]
    assert names[:-1] == [
        "white_king",
        "white_knight",
        "white_knight_2",
        "black_king",
        "black_pawn",
    ]
    lean = solved("chess-kbnvk", lean=True)
    cli("sql", lean.path, "SELECT white_king FROM positions").refused("is lean")


def test_edges_keep_their_colours(solved, cli, tmp_path):
    table, out = solved("chess-kqvkr", lean=True), tmp_path / "edges.parquet"
    where = "slice LIKE '%second' AND weight = 4"
    assert cli("export", table.path, out, "--edges", "--where", where, "--sample", 500).code == 0
    rows = pl.read_parquet(out).select("parent", "move", "child").rows()
    assert any("x" in move for _, move, _ in rows)
    for parent, move, child in rows:
        board = chess.Board(parent)
        board.push_san(move)
        assert child == f"{board.epd()} 0 1"


@pytest.mark.parametrize(
    "fen", ["8/8/2P5/7k/3K4/8/8/8 w", "8/8/8/3k4/7K/2p5/8/8 b - - 0 1", "8/8/8/8/8/k7/p7/1K6 w - -"]
)
def test_the_best_line_mates_on_a_real_board(solved, fen):
    result, board = solved("chess-kpvk").probe(fen), chess.Board(fen)
    assert (result.board, result.to_move == "first") == (board.fen(), board.turn)
    assert {move.move for move in result.moves} == set(map(board.san, board.legal_moves))
    for move in result.line:
        assert board.san_and_push(board.parse_san(move)) == move
    assert board.is_checkmate() == (result.value != "draw")
    assert result.mate_in == (result.depth and (len(result.line) + 1) // 2)


@pytest.mark.parametrize(
    "moves", ["c8=R Ka6", "1. c8R! Ka6", "c7c8r a7a6", "1.c7-c8=R Ka7-a6", "c8(R) ka6", "c8=♖ ♚a6"]
)
def test_moves_as_players_type_them(solved, moves):
    result = solved("chess-kpvk").probe("8/k1P5/2K5/8/8/8/8/8 w - - 0 1", moves)
    assert (result.line, result.mate_in) == (["Ra8#"], 1)


@pytest.mark.parametrize(
    "text",
    [
        '8/k1P5/2K5/8/8/8/8/8 w - - bm c8=R; id "test 1";',
        '[FEN "8/k1P5/2K5/8/8/8/8/8 w - - 0 1"]',
        "  8/k1P5/2K5/8/8/8/8/8  W  -  -  3  40 ",
    ],
)
def test_fen_and_epd(solved, text):
    assert solved("chess-kpvk").probe(text).depth == 3


def test_the_bare_name_picks_the_table(solved, cli, tmp_path):
    solved("chess-kpvk")
    outcome = cli("probe", "chess", CLOCK_FEN)
    assert "White to move: a draw by the fifty-move rule" in outcome.out
    assert (
        "a win in 13 plies (mate in 7)" in cli("probe", "chess", CLOCK_FEN.replace("95", "87")).out
    )
    cli("probe", "chess", "8/8/8/8/8/8/QQQ5/K6k b").refused("generate chess-kqqqvk")
    cli("probe", "chess", chess.STARTING_FEN.replace("KQkq", "-")).refused("32 pieces")
    fens = [CLOCK_FEN, "8/8/8/3k4/7K/2p5/8/8 b - - 0 1", "8/8/8/8/8/8/QQQ5/K6k b", "nonsense"]
    (tmp_path / "in.epd").write_text("\n".join(fens))
    rows = records(cli("label", "chess", tmp_path / "in.epd"))
    found = [(row["winner"], row["mate_in"], bool(row["warning"])) for row in rows]
    assert found == [("draw", "", True), ("second", "8", False), ("", "", False), ("", "", False)]
    assert rows[1]["best_move"] == tablebase.open("chess-kpvk").probe(fens[1]).line[0]
    assert "generate chess-kqqqvk" in rows[2]["error"]


def test_names_and_shorthands(cli, library):
    for typed in ("chess-KRvKQ", "chess-kqkr", "Chess KQ vs KR"):
        assert registry.resolve(typed).variant == "chess-kqvkr"
    assert registry.resolve("chess-kpvkbr").variant == "chess-krbvkp"
    assert [len(registry.expand(f"chess-n{pieces}")) for pieces in (3, 4, 5, 6)] == [
        5,
        30,
        110,
        365,
    ]
    cli("generate", "chess-kqrvkrbn").refused("up to 6 pieces")
    cli("info", "chess-n3").refused("several tables")
    assert cli("generate", "chess-n3", "--lean").code == 0
    assert len(list(library.iterdir())) == 5
    assert cli("verify", "chess-*").code == 0
    (library / "chess-krvk" / "manifest.json").unlink()
    cli("probe", "chess-kpvk", "8/k1P5/2K5/8/8/8/8/8 w").refused("generate chess-krvk")


@pytest.mark.parametrize(
    "fen",
    [
        "8/8/8/KPp4r/8/8/8/7k w - c6",  # both pawns would leave the rook's rank
        "1r6/8/8/1Pp5/8/8/8/1K5k w - c6",
        "8/8/8/1Pp5/3K4/8/8/r6k w - c6",  # it takes the pawn that gives check
    ],
)
def test_en_passant_must_leave_the_king_safe(fen):
    game = registry.any_table("chess")
    board = chess.Board(fen)
    due = set(map(board.san, board.legal_moves))
    assert set(Position.parse(game, fen).moves()) == due


@pytest.mark.parametrize("letter", "KkRrQn")
@pytest.mark.parametrize("is_mirrored", [False, True])
def test_en_passant_leaves_every_other_square_alone(letter, is_mirrored):
    game, read = registry.any_table("chess"), 0
    for square in chess.SQUARES:
        board = chess.Board("7k/8/8/8/1pP5/8/8/7K b - c3 0 1")
        if letter in "Kk":
            board.remove_piece_at(board.king(letter == "K"))
        if not board.piece_at(square):
            board.set_piece_at(square, chess.Piece.from_symbol(letter))
        if board.is_valid():
            board = board.mirror() if is_mirrored else board
            position = Position.parse(game, board.fen(en_passant="fen"))
            assert position.board == board.fen()
            read += 1
    assert read > 30


def test_a_mutual_zugzwang_counts_once(solved):
    found = solved("chess-kpvk").ask("zugzwang", limit=100)
    assert found["all_classes"].to_list() == [80] * 80  # as published
    assert set(found["value"]) == {"loss"}


PAWN = "8/k1P5/2K5/8/8/8/8/8 w - - 0 1"


@pytest.mark.parametrize("text", [f"position fen {PAWN} moves c7c8q", f"{PAWN} moves 1. c8=Q"])
def test_moves_after_a_fen_are_played(solved, cli, tmp_path, text):
    assert solved("chess-kpvk").probe(text).terminal
    (tmp_path / "lines.txt").write_text(f"{text}\n{PAWN}\n")
    found = cli("probe", "chess", text, "--format", "json").json()
    assert (found["value"], found["depth"]) == ("draw", 0)
    rows = cli("label", "chess", tmp_path / "lines.txt", "--format", "json").json()
    assert [(row["value"], row["depth"]) for row in rows] == [("draw", 0), ("win", 3)]
    assert (
        cli("prove", "chess", "--board", text, "--no-certificate", "--format", "json").json()[0][
            "value"
        ]
        == "draw"
    )


@pytest.mark.parametrize("rest", ["c8q Ka6", "c7c8q a7a6", "1. c8=Q Ka6"])
def test_moves_are_never_taken_for_epd(solved, cli, rest):
    outcome = cli("probe", solved("chess-kpvk").path, f"{PAWN} {rest}")
    outcome.refused("move 2", "after the end of the game")


@pytest.mark.parametrize(
    "moves", ["1. Ke3 ; Kd5", "1. Ke3 ;Kd5 is best\n", "Ke3 {Kd5}", "1. Ke3 (1. e4 (1. e3) Kxe4)"]
)
def test_comments_and_variations_are_not_played(solved, moves):
    found = solved("chess-kpvk").probe("8/8/8/4k3/8/8/3KP3/8 w", moves)
    assert found.board == "8/8/8/4k3/8/4K3/4P3/8 b - - 1 1"


def test_a_semicolon_between_two_moves_is_refused(solved, cli):
    table, board = solved("chess-kpvk").path, "8/8/8/4k3/8/8/3KP3/8 w"
    cli("probe", table, board, "--moves", "Ke3;Kd5").refused("semicolon")


@pytest.mark.parametrize(("typed", "move"), [("b1c2", None), ("B1C2", None), ("B1c2", "Bc2")])
def test_a_square_on_the_b_file_is_no_bishop(solved, cli, typed, move):
    solved("chess-kpvk")
    outcome = cli("probe", "chess", "7k/8/8/8/8/8/8/3B3K w", "--moves", typed)
    if move:
        assert outcome.out.startswith("7k/8/8/8/8/8/2B5/7K b")
    else:
        outcome.refused("illegal")


def test_label_plays_the_moves_beside_a_fen(solved, cli, tmp_path):
    solved("chess-kpvk")
    fen, path = "8/8/8/4k3/8/8/3KP3/8 w - - 0 1", tmp_path / "drills.csv"
    path.write_text(f"fen,rating,moves\n{fen},900,e4 Kxe4\n{fen},1200,Ke3 Kd5\n{fen},1,\n")

    def label(*options):
        rows = cli("label", "chess", path, "--format", "json", *options).json()
        return [(row["value"], row["depth"], row.get("first_mistake")) for row in rows]

    assert label() == [("draw", None, 1), ("win", 39, None), ("win", 41, None)]
    assert label("--column", "fen:moves") == label()
    assert label("--column", "fen") == [("win", 41, None)] * 3

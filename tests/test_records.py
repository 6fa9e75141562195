"""Game records: PGN, PDN, SGF and transcripts, judged whole and move by move."""

import random
import subprocess
import sys

import chess
import chess.pgn
import draughts
import pytest
from hypothesis import given
from hypothesis import strategies as st
from tablebase.generators.chess.board import Board

import tablebase
from tablebase import InputError, limits
from tablebase.game import registry
from tablebase.play import lines, review
from tablebase.records import pgn, sgf

from .helpers import COMMAND, expected
from .naive import twin
from .test_memory import PEAK

DRILL = "8/8/8/4k3/8/8/3KP3/8 w - - 0 1"
WORTH = {"loss": -1, "draw": 0, "win": 1}


@pytest.fixture
def label(cli, solved, tmp_path):
    def run(variant, text, *options, name="games.txt"):
        (tmp_path / name).write_text(text, "utf-8")
        dataset = "chess" if variant == "chess" else solved(variant).path
        return cli("label", dataset, tmp_path / name, "--format", "json", *options)

    return run


def read(reader, name, text):
    game = registry.any_table(name) or registry.resolve(name)
    return list(reader.read(text.splitlines(True), game, "the file"))


def random_chess(rng, board):
    """Captures come first, so that it reaches an ending."""
    while not board.is_game_over() and len(board.piece_map()) > 3:
        moves = list(board.legal_moves)
        special = [m for m in moves if board.is_capture(m) or board.is_castling(m)]
        board.push(rng.choice(special or moves))
    for _ in range(rng.randrange(12)):
        if not board.is_game_over():
            board.push(rng.choice(list(board.legal_moves)))
    return board


def test_whole_chess_games_have_their_endings_reviewed(label, solved, copy_of):
    solved("chess-kpvk")
    for piece in "qrbnp":  # the shared library may hold larger endings too
        copy_of(f"chess-k{piece}vk")
    rng = random.Random(1)
    games = [chess.pgn.Game.from_board(random_chess(rng, chess.Board())) for _ in range(12)]
    for game in games:
        game.next().comment = "a (comment"
        game.add_variation(rng.choice(list(chess.Board().legal_moves)), nags=[2])
    text = "\n\n".join(map(str, games))
    whole, plies = label("chess", text).json(), label("chess", text, "--each-move").json()
    tables = tablebase.open("chess")
    for number, (game, row) in enumerate(zip(games, whole, strict=True), 1):
        own = [ply for ply in plies if ply["game"] == number]
        nodes = list(game.mainline())
        assert [ply["move"] for ply in own] == [node.san() for node in nodes]
        for ply, node in zip(own, nodes, strict=True):
            board = node.parent.board()
            assert ply["board"].split()[:3] == board.fen().split()[:3]
            assert (ply["value"] is not None) == (len(board.piece_map()) <= 3)
        assert bool(row["error"]) == (len(game.end().board().piece_map()) > 3)
        judged = [ply for ply in own if ply["value"]]
        for ply in judged[:3]:
            probe = tables.probe(ply["board"])
            (move,) = [move for move in probe.moves if move.move == ply["move"]]
            assert (ply["value"], ply["value_after"]) == (probe.value, move.value)
            assert ply["mistake"] == (move.value != probe.value)
            assert ply["best_moves"].split()[0] == probe.moves[0].move
        if judged:
            assert row["judged_from"] == judged[0]["ply"]
            assert row["first_mistake"] == next((p["ply"] for p in judged if p["mistake"]), None)
    assert sum(not row["error"] for row in whole) > 5


@pytest.mark.parametrize("seed", range(4))
def test_the_whole_board_reads_what_python_chess_writes(seed):
    rng = random.Random(seed)
    theirs = chess.Board("r3k2r/pPp2p2/1N1p1n2/4P1p1/3p3P/2N2b2/PP2P1pP/R3K2R w KQkq - 0 1")
    ours = Board.read(theirs.fen())
    while not theirs.is_game_over() and theirs.ply() < 30:
        for move in theirs.pseudo_legal_moves:
            if not theirs.is_legal(move):
                assert ours.after(move.uci()) is None
                continue
            words = move.uci(), theirs.san(move), theirs.lan(move)
            theirs.push(move)
            assert {ours.after(word)[1].text for word in words} == {theirs.fen(en_passant="fen")}
            theirs.pop()
        theirs.push(move := rng.choice(list(theirs.legal_moves)))
        ours = ours.after(move.uci())[1]


def test_a_whole_game_of_draughts_is_followed_to_its_table():
    rng, board, moves = random.Random(5), draughts.Board("english"), []
    while board.fen.count(",") > 2 and not board.is_over():
        board.push(move := rng.choice(board.legal_moves()))
        moves.append(move.pdn_move)
    game = registry.resolve("draughts-n4")
    line, skipped = review.follow(game, None, lines.split(game, moves), lambda table: True)
    assert (skipped, line.end.key) == (len(moves), game.notation.parse(board.fen).key)
    with pytest.raises(review.NeverTabled, match=r"24 pieces"):
        review.follow(game, None, ["11-15"], lambda table: True)
    with pytest.raises(InputError, match=r"move 2 \(11-15\)"):
        review.follow(game, None, ["11-15", "11-15"], lambda table: True)


@pytest.mark.parametrize("name", ["awari-n6", "morris9-4v3", "fanorona-n4"])
def test_other_games_are_followed_from_their_starts(name):
    game, rng = registry.resolve(name), random.Random(name)
    reached = 0
    for _ in range(6):
        line = lines.Line([game.endgame.whole_position(None).position], [])
        while len(line.moves) < 300 and (children := line.end.moves()):
            line.moves.append(rng.choice(list(children)))
            line.positions.append(children[line.moves[-1]])
        try:
            found, skipped = review.follow(game, None, line.moves, lambda table: table == name)
        except review.NeverTabled:
            continue
        reached += 1
        due = line.positions[skipped:]
        assert [(p.board, p.turn, p.lead) for p in found.positions] == [
            (p.board, p.turn, p.lead) for p in due
        ]
    assert reached


@pytest.mark.parametrize("text", ["d3d2b1d4a3", "D3 D2 B1 D4 PA A3", "d3d2b1d4--a3"])
def test_a_transcript_may_leave_out_a_forced_pass(text):
    game = registry.resolve("reversi-4x4")
    assert lines.set_up(game, None, text).moves == ["d3", "d2", "b1", "d4", "pass", "a3"]
    with pytest.raises(InputError, match=r"move 2 \(pass\)"):
        lines.set_up(game, None, "d3 pass d2")


@pytest.mark.parametrize("variant", ["tictactoe", "hex-3x3"])
@pytest.mark.parametrize("options", [[], ["--search"]], ids=["table", "search"])
def test_each_move_agrees_with_the_twin(cli, solved, tmp_path, variant, options):
    game, naive, rng = twin(variant), expected(variant).rows, random.Random(variant)
    due, text = [], "who,moves\n"
    for number in range(1, 31):
        row, moves = naive[game.text(game.start)], []
        while not row["terminal"]:
            children = {m: naive[game.text(c)] for m, c in game.moves(row["state"]).items()}
            moves.append(move := rng.choice(sorted(children)))
            keeping = {m for m, c in children.items() if -WORTH[c["value"]] == WORTH[row["value"]]}
            best = keeping if options else row["best_moves"]
            due.append(
                (f"p{number}", number, len(moves), move, row["value"], best, move in keeping)
            )
            row = children[move]
        text += f"p{number},{' '.join(moves)}\n"
    (tmp_path / "games.csv").write_text(text)
    solved(variant)
    rows = cli(
        "label", variant, tmp_path / "games.csv", "--each-move", "--format", "json", *options
    )
    names = ("who", "game", "ply", "move", "value")
    found = [
        (*map(r.get, names), {*r["best_moves"].split()}, not r["mistake"]) for r in rows.json()
    ]
    assert found == due


def test_each_move_keeps_bad_games_and_refuses_boards(label, solved):
    rows = label("tictactoe", "moves\nb2 b2\nb2 a1\n", "--each-move").json()
    assert [(r["game"], r["ply"], bool(r["error"])) for r in rows] == [
        (1, None, True),
        (2, 1, False),
        (2, 2, False),
    ]
    label("tictactoe", "XO./.../...\n", "--each-move").refused("boards alone")
    frame = solved("tictactoe").label({"moves": ["b2 b3"]}, each_move=True)
    assert frame["mistake"].to_list() == [False, True]


NOISE = [
    "{a ) comment\n\n[%clk 1] ; of 1. a1 lines}",
    "(1... c3 (c1 {)}) a2)",
    "$14",
    "; a1\n",
    "!?",
]
TEXTS = st.text(st.characters(exclude_categories=["C", "Z"]), max_size=12)


@given(data=st.data())
def test_pgn_gives_back_tags_and_main_lines(data):
    cells = st.lists(st.sampled_from(["a1", "b2", "c3"]), max_size=5)
    tags = st.fixed_dictionaries({"Event": TEXTS}, optional={"White": TEXTS})
    games = data.draw(st.lists(st.tuples(tags, cells), min_size=1, max_size=3))
    gap = st.sampled_from([" ", "\n", "\r\n", "\n\n", *(f" {noise} " for noise in NOISE)])
    text = ""
    for own, moves in games:
        for name, value in own.items():
            escaped = value.replace("\\", "\\\\").replace('"', '\\"')
            text += f'[{name} "{escaped}"]\n'
        for ply, move in enumerate(moves):
            text += ("" if ply % 2 else f"{ply // 2 + 1}.") + move + data.draw(gap)
        text += data.draw(st.sampled_from(["*\n", "1-0 ", "1/2-1/2\n\n", "\n\n"]))
    found = read(pgn, "tictactoe", text)
    assert [(r.tags, r.moves.split(), r.fault) for r in found] == [(*game, None) for game in games]


@pytest.mark.parametrize(
    ("name", "text", "fault"),
    [
        ("chess", "1. e4 {oops\n", "comment never closes"),
        ("chess", "1. e4 (1. d4 e5 *\n", "variation never closes"),
        ("chess", "1. e4 ) e5 *\n", "never opened"),
        ("chess", "1. e4 1-0 e5\n", "after the result"),
        ("chess", '[Variant "Atomic"]\n1. e4 *\n', "other rules"),
        ("chess", '[SetUp "1"]\n1. e4 *\n', "no FEN"),
        ("draughts-n2", '[GameType "20"]\n1. 32-28 *\n', "other rules"),
    ],
)
def test_a_bad_game_spoils_no_other(name, text, fault):
    bad, good = read(pgn, name, f'[Event "bad"]\n{text}\n[Event "good"]\n\n{{sound}} *\n')
    assert fault in bad.fault
    assert (good.tags, good.fault) == ({"Event": "good"}, None)


@pytest.mark.parametrize(
    ("text", "due"),
    [
        ('[White "A"]\n\n1. b2 {oops\n\n[White "B"]\n\n1. a1 {fine} a2 *', [None, "a1 a2"]),
        ("1. b2 {oops\n\n1. a1 {fine} a2 *", [None, "a1 a2"]),
        ("1. b2 a1\n1. c3;why\n1. ... a2 +- 2. -- b1 =", ["b2 a1", "c3 a2 -- b1"]),
        ('[a "' * 100_000 + '\n[Event "x"] b2', ["b2"]),
    ],
    ids=range(4),
)
def test_where_one_game_ends(text, due):
    assert [None if game.fault else game.moves for game in read(pgn, "tictactoe", text)] == due


def test_a_stray_bracket_swallows_no_game():
    text = "Games :( bad\n(;SZ[3];B[aa]\n(;SZ[3];B[bb])\n(\n;SZ[3];B[cc])"
    assert [bool(g.fault) or g.moves for g in read(sgf, "go-3x3", text)] == [True, "b2", "c1"]


@pytest.mark.parametrize("variant", ["draughts-n2"])
def test_a_record_names_the_sides(label, variant):
    text = '[FEN "W:W18:B14"] 1. 18 x 09 *'
    assert label(variant, text).json()[0]["winner"] == "second"
    assert label(variant, text, "--each-move").json()[0]["side"] == "second"


def test_pdn_as_programs_write_it():
    text = '% a note\n[FEN "W:W22:BK10."] 1... 22- 18 2. 10-14* 1-1\n[FEN "B:W22:B9"] *\n'
    first, second = read(pgn, "draughts-n2", text)
    game = registry.resolve("draughts-n2")
    assert lines.set_up(game, first.board, first.moves).moves == ["22-18", "10-14"]
    assert (second.board, second.moves) == ("B:W22:B9", "")


@pytest.mark.parametrize(
    "line",
    [
        f"{DRILL} 1. Ke3 Kd5",
        f"{DRILL} Ke3 Kd5",
        f"position fen {DRILL} moves d2e3 e5d5",
        f'[FEN "{DRILL}"]\n1. Ke3 Kd5 *',
    ],
)
def test_a_chess_position_with_moves_after_it(label, line):
    (row,) = label("chess-kpvk", f"{line}\n").json()
    assert (row["value"], row["depth"], row["first_mistake"]) == ("win", 39, None)


def test_any_board_may_have_moves_after_it(label):
    (row,) = label("tictactoe", ".../.X./... moves b3 a1\n").json()
    assert (row["value"], row["depth"], row["first_mistake"]) == ("loss", 4, 1)


@pytest.mark.parametrize("name", ["a.epd", "a.txt"])
def test_chess_epd_keeps_its_clock_and_loses_its_comments(label, name):
    board = DRILL.removesuffix(" 0 1")
    text = f'# one\n{board} id "a"; hmvc 99;\n# two; or so\n#\n{board} bm Ke3; c0 "hmvc 99";\n'
    assert [row["value"] for row in label("chess-kpvk", text, name=name).json()] == ["draw", "win"]


@pytest.mark.parametrize(
    ("name", "text", "board", "moves"),
    [
        ("go-3x3", "(;SZ[3]C[a \\] (;B[aa\\]];B[bb](;W[ab];B[])(;W[cc]))", None, "b2 a2 pass"),
        ("go-3x3", "(;GM[1]SZ[3]AB[aa:ba]AW[cc];W[tt])", "XX./.../..O O", "pass"),
        ("go-3x3", "(;SZ[3]HA[2]AB[aa][cc])", "X../.../..X O", ""),
        ("go-3x2", "(;SZ[3:2];W[cb])", ".../... O", "c1"),
        ("hex-3x3-swap", "(;GM[11]SZ[3];B[c1];W[swap-pieces];B[b2];W[resign])", None, "c1 swap b2"),
        ("reversi-4x4", "(;GM[2]SZ[4];B[dc];W[db];W[ac])", None, "d3 d2 pass a3"),
        ("gomoku", "(;GM[4];B[hh];W[ia])", None, "h8 i15"),
    ],
)
def test_sgf(name, text, board, moves):
    (record,) = read(sgf, name, f"A title (of sorts)\n{text}\n")
    assert (record.board, record.moves, record.fault) == (board, moves, None)


@pytest.mark.parametrize(
    ("text", "fault"),
    [
        ("(;B[bb])", "19x19"),
        ("(;GM[11]SZ[3];B[bb])", "another game"),
        ("(;SZ[3];B[bb];B[aa])", "twice running"),
        ("(;SZ[3];B[bb];AW[aa])", "set up after"),
        ("(;SZ[3];B[dd])", "no point"),
        ("(;SZ[3]KM[lots])", "komi"),
        ("(;SZ[3];B)", "damaged"),
    ],
)
def test_sgf_that_cannot_be_played(text, fault):
    bad, good = read(sgf, "go-3x3", f"{text}(;SZ[3];B[bb])")
    assert fault in bad.fault
    assert (good.moves, good.fault) == ("b2", None)


@given(st.lists(st.tuples(TEXTS, st.lists(st.sampled_from("abc"), max_size=4)), max_size=3))
def test_sgf_gives_back_names_and_main_lines(games):
    text = ""
    for name, columns in games:
        escaped = name.replace("\\", "\\\\").replace("]", "\\]")
        nodes = "".join(f"(;{'BW'[n % 2]}[{x}a]C[{escaped}]\n" for n, x in enumerate(columns))
        text += f"(;SZ[3]PB[{escaped}]{nodes}{')(;B[cc])' * len(columns)})\n"
    found = [(r.tags.get("PB", ""), r.moves, r.fault) for r in read(sgf, "go-3x3", text)]
    assert found == [(name, " ".join(f"{x}3" for x in own), None) for name, own in games]


@pytest.mark.parametrize("variant", ["go-2x2"])
@pytest.mark.parametrize("options", [[], ["--search"]], ids=["table", "search"])
def test_komi_counts(cli, solved, tmp_path, variant, options):
    solved(variant)
    game = "(;SZ[2]KM[{}];B[aa];W[];B[])"
    (path := tmp_path / "games.sgf").write_text("".join(map(game.format, (0, 4, 6.5))))
    rows = cli("label", variant, path, "--format", "json", *options).json()
    assert [(row["score"], row["value"], row["winner"]) for row in rows] == [
        (-4, "loss", "first"),
        (-4, "draw", "draw"),
        (-4, "win", "second"),
    ]
    plies = cli("label", variant, path, "--format", "json", "--each-move", *options).json()
    assert [ply["mistake"] for ply in plies if ply["ply"] == 2] == [True, True, False]


@pytest.mark.parametrize(
    ("text", "phrase"),
    [
        ('[Event "a"]\n' + "(" * (limits.NESTING + 1), "500 deep"),
        ('[Event "a"]\n{' + "word\n" * limits.ROW_CHARACTERS, "1,048,576 characters"),
        ("(;SZ[3]" + "(;" * 10**6, "500 deep"),
        ("(;C[" + "x" * 2 * limits.ROW_CHARACTERS, "1,048,576 characters"),
        ('{"a":' + "[" * 10**6, "500 deep"),
        ('{"a":"' + "x" * 2 * limits.ROW_CHARACTERS + '"}', "1,048,576 characters"),
        ('{"a":[' + "1," * limits.ROW_CHARACTERS + "1]}", "1,048,576 characters"),
    ],
    ids=range(7),
)
def test_a_record_past_a_limit(label, text, phrase):
    label("tictactoe", text).refused(phrase)


@pytest.mark.slow
@pytest.mark.parametrize("options", [[], ["--each-move"]], ids=["games", "plies"])
def test_memory_does_not_grow_with_the_games(solved, tmp_path, options):
    rng, table = random.Random(0), solved("connect4-5x4")

    def peak(games):
        with (tmp_path / "games.pgn").open("w") as file:
            for number in range(games):
                moves = " ".join(rng.sample("12345" * 4, 6))
                file.write(
                    f'[Event "{number}"]\n[FEN "{"." * 20}"]\n{{{"word " * 400}}} {moves} *\n'
                )
        command = ["label", table.path, tmp_path / "games.pgn", "--out", tmp_path / "out.parquet"]
        command = [sys.executable, "-c", PEAK, *COMMAND, *command, "--force", *options]
        return int(subprocess.run(command, capture_output=True, check=True).stdout)

    assert peak(100_000) < peak(30_000) + 100_000  # kilobytes; the file grows by 150 MB

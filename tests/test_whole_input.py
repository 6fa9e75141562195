"""Input is read whole and as meant, or refused with the cause."""

import pytest

import tablebase
from tablebase.game import registry
from tablebase.game.notation import PositionError

from .helpers import SHARED

CASES = SHARED / "cases" / "files"


@pytest.fixture
def label(cli, solved, tmp_path):
    def run(variant, content, *options, name="input.csv"):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return cli("label", solved(variant).path, path, "--format", "json", *options)

    return run


def results(outcome):
    return ", ".join(
        "error" if row["error"] else f"{row['value']} {row['depth']}".removesuffix(" None")
        for row in outcome.json()
    )


@pytest.mark.parametrize("header", ["moves\n", ""])
@pytest.mark.parametrize("shape", ["{} {} {} {}", "{},{},{},{}", "[{}, {}, {}, {}]"])
def test_lists_of_a_wider_board_are_not_cut_short(label, header, shape):
    lists = [(3, 6, 3, 2), (4, 7, 4, 4), (2, 6, 1, 1), (2, 2, 3, 4)]
    text = header + "\n".join(shape.format(*moves) for moves in lists)
    assert results(label("connect4-5x4", text)) == "error, error, error, loss 16"


def test_a_gap_in_a_list_does_not_close_up(label):
    text = "m1,m2,m3,m4\n3,3,2,\n3,,3,2\n3,3,2,?\n"
    assert results(label("connect4-5x4", text)) == "win 17, error, win 17"


def test_moves_printed_as_decimals_are_no_move_numbers(solved, cli):
    table = solved("connect4-5x4")
    assert table.probe(moves="1. 3 3 2. 2").depth == 17
    cli("probe", table.path, "--moves", "3. 3. 2.").refused("illegal")
    with pytest.raises(tablebase.InputError, match=r"move 2 \(32\)"):
        table.probe(moves=[3, 32])


def test_columns_counted_from_0(label, solved, cli):
    text = "id,moves\n" + "a,2 2 1\n" * 300 + "b,0 2 2\n"  # past the rows that show the layout
    label("connect4-5x4", text).refused("0 2 2", "--zero-based", "--one-based")
    assert results(label("connect4-5x4", text, "--zero-based")) == ", ".join(["win 17"] * 301)
    assert results(label("connect4-5x4", text, "--one-based")).endswith(", error")
    assert results(label("connect4-5x4", "2 2 1\n2 5\n", "--zero-based")) == "win 17, error"
    table = solved("connect4-5x4").path
    assert cli("probe", table, "--moves", "221", "--zero-based") == cli(
        "probe", table, "--moves", "332"
    )
    cli("probe", table, "--moves", "0").refused("from 1 to 5", "--zero-based")


def test_pits_and_cells_as_numbers(label, solved, cli):
    assert results(label("kalah-2x4", "0 1\n1\n", "--zero-based")) == results(
        label("kalah-2x4", "1 2\n2\n")
    )
    label("tictactoe", "4 1 0\n4 0 8\n").refused("--zero-based")
    assert results(label("tictactoe", "4 1 0\n4 0\n", "--zero-based")) == "loss 4, draw"
    assert results(label("tictactoe", "5 2 1\n5 1\n", "--one-based")) == "loss 4, draw"
    cli("probe", solved("nim-3-4-5").path, "--zero-based").refused("not numbered")


def test_a_star_is_a_black_disc():
    boards = ["****/*OOO/*OOO/-OOO O", "XXXX/XOOO/XOOO/-OOO O"]
    game = registry.resolve("reversi-4x4")
    assert game.notation.parse(boards[0]).key == game.notation.parse(boards[1]).key


@pytest.mark.parametrize("board", ["B../.../...", "b../.o./..x", "BOB/BBB/BBB", "*../.../..."])
def test_a_black_stone_is_no_empty_cell(label, solved, cli, board):
    cli("probe", solved("tictactoe").path, board).refused("malformed")
    text = f"board\n{board}\nx,o,b,b,b,b,b,b,b\nXOB/BBB/BBB\n".replace(",", " ")
    assert results(label("tictactoe", text)) == "error, win 5, win 5"


def test_boards_written_by_columns(label):
    # The last is a legal board by rows too.
    text = "board\nbbbbxbbbxobbobbbbbbb\nbbbbbbbbxobbbbbbbbbb\nbbbbbbbbbbbbbbbbxobb\n"
    assert results(label("connect4-5x4", text)) == "loss 16, draw, " + results(
        label("connect4-5x4", "5 5\n")
    )


@pytest.mark.parametrize("text", ["board,turn\nX./..,O\nXO/..,X\n", "X./..,O\nXO/..,x\n"])
def test_the_side_to_move_in_a_column_of_its_own(label, text):
    found, due = label("go-2x2", text).json(), label("go-2x2", "X./.. O\nXO/..\n").json()
    assert [(row["score"], row["best_move"]) for row in found] == [
        (row["score"], row["best_move"]) for row in due
    ]
    assert [row["error"] for row in found] == [None, None]


@pytest.mark.parametrize(
    ("text", "due"),
    [
        ("board,moves\nXO./.../...,a1\nX../.../...,b2 c1\n", "loss 4, draw"),
        ("moves,start\na1,XO./.../...\nb2 c1,X../.../...\n", "loss 4, draw"),
        ("board,moves\nXO./.../...,a3 b3\nX../.../...,a3\n", "win 5, draw"),  # how it arose
        ("board,moves\nXO./.../...,7\nX../.../...,8\n", "win 5, draw"),  # how many there are
    ],
)
def test_a_column_of_moves_beside_the_boards(label, text, due):
    assert results(label("tictactoe", text)) == due


def test_what_a_column_may_mean_two_ways_is_refused(label):
    label("tictactoe", "XO./.../...,a1 a2\nX../.../...,b2\n").refused("--column 1 or 1:2")
    text = "board,moves\n...../...../...../..X..,3\n...../...../...../.X...,1\n"
    label("connect4-5x4", text).refused("--column board or board:moves")
    label("tictactoe", "Ada,b2 a1,z9\nBen,a1 b2,c9\n").refused("--column 2 or 2:3")


@pytest.mark.parametrize(
    ("text", "options"),
    [
        ("moves\n3,3,2\n", "--column moves"),
        ("moves\n3,3,2\n", "--column 1"),
        ("moves\n3 3 2\n", "--column moves"),
        ("who moves\nAda 3 3 2\n", "--column moves"),
        ("moves\n3,3,2\n332\n", ""),
        ("moves\n332\t4\n", ""),
        ("moves\n332\t4\n", "--column moves"),
        ("student,moves,\nAda,3 3 2,good game\n", ""),
        ("student,moves,,,\nAda,3,3,2,good game\n", ""),
        ("board,moves\n...../...../...../..X..,3,2\n", "--column board:moves"),
        ("3 3 2 1-0\n3 3 2 0-1\n3 3 2 1/2-1/2\n", ""),
        ("3,3,2,1-0\n3,3,2,0-1\n3,3,2,1/2-1/2\n", ""),
        ("id,moves\na,3 3 2 1-0\nb,332 0-1\n", ""),
    ],
)
def test_a_list_is_read_to_its_end_and_no_further(label, text, options):
    assert set(results(label("connect4-5x4", text, *options.split())).split(", ")) == {"win 17"}


@pytest.mark.parametrize("options", [[], ["--column", "1"]])
@pytest.mark.parametrize(
    ("variant", "text"),
    [
        ("connect4-5x4", "moves,winner\n3,3,2,first\n"),
        ("connect4-5x4", "moves,winner\n" + "3,first\n" * 300 + "3,3,2,first\n"),
        ("chomp-4x4", "board,note\n4,2,easy\n"),
    ],
    ids=["moves", "late", "board"],
)
def test_a_position_that_spills_into_other_columns_is_refused(label, variant, text, options):
    label(variant, text, *options).refused("more cells", "quotes")


@pytest.mark.parametrize("word", ["-1", "NA", "draw"])
@pytest.mark.parametrize("text", ["moves\n2 2 1\n0 2 {}\n", "2,2,1\n0,2,{}\n1,2,3\n1,1,1\n"])
def test_a_0_in_a_bad_row_still_shows_how_moves_count(label, text, word):
    label("connect4-5x4", text.format(word)).refused("--zero-based")


@pytest.mark.parametrize(
    ("text", "options"),
    [
        ("board,to_move\nX./..,O\n", "--column board"),
        ("board,to_move\nX./..,O\n", "--column board:to_move"),
        ("who,note,board\nO,hi,X./..\n", "--column board:who"),
        ("board,current_player\nX./..,O\n", ""),
        ("board,next\nX./..,second\n", ""),
        ("board,player\nX./..,O\nXO/..,\n", ""),
        ("board,turn,player\nX./..,7,O\n", ""),
        ("O,X./..\nX,XO/..\n", ""),
        ("O,X./..\nX,XO/..\n", "--column 2"),
    ],
)
def test_the_side_to_move_is_never_dropped(label, text, options):
    found, due = label("go-2x2", text, *options.split()), label("go-2x2", "X./.. O\n")
    assert "with the side to move" in found.err
    for name in ("score", "best_move", "error"):
        assert found.json()[0][name] == due.json()[0][name]


@pytest.mark.parametrize("options", [[], ["--column", "board"], ["--column", "board:to_move"]])
def test_a_side_that_the_stones_deny_is_an_error(label, options):
    text = "board,to_move\nXO./.../...,X\nXO./.../...,O\nXO./.../... X,first\n"
    assert results(label("tictactoe", text, *options)) == "win 5, error, win 5"


@pytest.mark.parametrize("options", [[], ["--column", "board:player"]])
def test_a_side_that_a_board_cannot_do_without(label, options):
    found = label("kalah-2x4", "board;player\n4,4:0/4,4:0;X\n", *options)
    assert results(found) == results(label("kalah-2x4", "4,4:0/4,4:0 X\n"))


def test_an_unclear_side_to_move_is_refused(label):
    label("go-2x2", "board,to_move\nX./..,2\nXO/..,1\n").refused("to_move", "X or O")
    label("go-2x2", "board,who\nX./..,O\n").refused("--column board or board:who")
    rows = label("go-2x2", "board,player\nX./..,O\nXO/..,\n").json()
    assert "no side to move" in rows[1]["error"]
    assert "side to move" not in label("go-2x2", "board,winner\nX./..,O\n").err


@pytest.mark.parametrize(
    ("text", "options"),
    [
        ("board,uci_moves\nXO./.../...,a1\n", None),
        ("board,note,moves_played\nXO./.../...,hi,a1\n", None),
        ("board,moves\nX../.../...,b3,a1\n", None),
        ("board,note,my_moves\nXO./.../...,hi,a1\n", "board or board:my_moves"),
        ("XO./.../...,win,a1\n", "1 or 1:3"),
        ("a1,XO./.../...\n", "2 or 2:1"),
    ],
)
def test_moves_beside_a_board_are_played_or_asked_about(label, text, options):
    chosen = []
    if options:
        label("tictactoe", text).refused(f"--column {options}")
        alone, played = options.split(" or ")
        assert results(label("tictactoe", text, "--column", alone)) == "win 5"
        chosen = ["--column", played]
    assert results(label("tictactoe", text, *chosen)) == "loss 4"


@pytest.mark.parametrize("tail", ["move c7c8q", "then c8=Q", "play c7c8q;", "c7c8q Ka6", "c8 Ka6"])
def test_moves_after_a_chess_board_are_no_operation(tail):
    notation, board = registry.resolve("chess-kpvk").notation, "8/k1P5/2K5/8/8/8/8/8 w - -"
    for operation in ("bm c8=R;", 'c1 "not c8=Q";', "hmvc 3; fmvn 9;", 'source "e4 book";'):
        assert notation.parse(f"{board} {operation}").key == notation.parse(board).key
    with pytest.raises(PositionError, match="put the word moves before any moves"):
        notation.parse(f"{board} 0 1 {tail}")


def test_a_comment_among_the_rows_is_left_out_with_a_note(label):
    outcome = label("tictactoe", "# easy\nXO./.../...\n# harder\nX../.../...\n")
    assert results(outcome) == results(label("tictactoe", "XO./.../...\nX../.../...\n"))
    assert "left out 1 comment" in outcome.err


def test_a_flat_list_of_pits_is_a_board_and_not_moves(label):
    rows = label("kalah-2x4", "[4,2,0,1,2,0]\n[4,4,0,4,4,0]\n").json()
    assert "it has 9 seeds, not 16" in rows[0]["error"]
    assert rows[1]["value"]


DICE = """
import functools, random, numpy, tablebase

@functools.cache
def kept(n):
    return random.randint(1, 2)

class Dice(tablebase.Rules):
    start = {start}

    def moves(self, n):
        return {{"roll": max(n - ({roll}), 0)}}

    def result(self, n):
        return None if n else "loss"

    def text(self, n):
        return str(n)
"""


@pytest.mark.parametrize(
    ("start", "roll"),
    [
        ("random.randint(3, 4)", "1"),
        ("int(numpy.random.default_rng().integers(3, 5))", "1"),
        ("4", "kept(n)"),
        ("2", "2 if random.random() < 0.01 else 1"),
    ],
)
def test_chance_that_is_rare_or_rolled_once_is_refused(cli, library, tmp_path, start, roll):
    (tmp_path / "dice.py").write_text(DICE.format(start=start, roll=roll))
    cli("generate", "dice", "--rules", tmp_path / "dice.py").refused("no chance")


def test_a_start_from_a_fixed_seed_is_no_chance(cli, library, tmp_path):
    (tmp_path / "dice.py").write_text(DICE.format(start="random.Random(1).randint(3, 9)", roll=1))
    assert cli("generate", "dice", "--rules", tmp_path / "dice.py").code == 0


def test_stores_in_a_flat_list_of_pits_are_ambiguous(solved, cli):
    table = solved("awari-n2")
    cli("probe", table.path, "1,0,0,0,0,0,1,0,0,0,0,0,0,5").refused("put / between")
    assert table.probe("1,0,0,0,0,0,1,0,0,0,0,0 0,5").winner == "second"


def test_a_variation_in_draughts_is_not_played(solved):
    table = solved("draughts-n2")
    assert table.probe("B:WK32:BK1", "1-5 (1-6 32-27) 32-28") == table.probe(
        "B:WK32:BK1", "1-5 32-28"
    )


@pytest.mark.parametrize("text", ["board\nnonsense\n", "id,board\n", "moves\nb2 b2\n"])
def test_a_file_with_no_good_row_fails(label, tmp_path, text):
    label("tictactoe", text, "--out", tmp_path / "out.json").refused("no row")
    assert not (tmp_path / "out.json").exists()
    assert label("tictactoe", text).code == 2


def test_one_stray_byte_garbles_no_name(label):
    text = "who,board\nŁukasz,XO./.../...\nZoë,X../.../...\n".encode()
    assert label("tictactoe", text).json()[0]["who"] == "Łukasz"
    label("tictactoe", text + b"Ren\xe9,.../.../...\n").refused("line 4", "0xe9", "--encoding")
    polish = "who,board\nŁukasz,XO./.../...\n".encode("cp1250")
    assert label("tictactoe", polish, "--encoding", "windows-1250").json()[0]["who"] == "Łukasz"
    label("tictactoe", polish, "--encoding", "polish").refused("--encoding takes")


@pytest.mark.parametrize(
    ("name", "hint"), [("oware-n8", "awari"), ("Awélé", "grand slam"), ("mancala", "kalah")]
)
def test_a_game_with_other_rules_gets_none_of_our_values(cli, library, name, hint):
    cli("generate", name).refused(hint, "differ")


@pytest.mark.skipif(not CASES.is_dir(), reason="the files that users brought are not here")
@pytest.mark.parametrize(
    ("variant", "file", "options", "due"),
    [
        ("connect4-5x4", "c4-wider-board.csv", [], "error, error, error, win 17"),
        ("connect4-5x4", "c4-one-based.csv", [], "win 17, loss 16, loss 16, win 17"),
        ("connect4-5x4", "c4-zero-based.csv", ["--zero-based"], "win 17, loss 16, loss 16, win 17"),
        ("connect4-5x4", "c4-zero-based.csv", [], None),
        ("connect4-5x4", "c4-joined-by-column.csv", [], "loss 16, draw"),
        ("connect4-5x4", "c4-joined-by-column.csv", ["--column", "board"], "loss 16, draw"),
        ("chess-kpvk", "chess-fen-moves.csv", [], "draw, win 39"),
        ("chess-kpvk", "chess.pgn", [], "draw"),
        ("chess-krvk", "chess-comments.epd", [], "win 1, loss 26"),
        ("reversi-4x4", "reversi-no-pass.csv", [], "win 7, win 7"),
        ("tictactoe", "ttt-numbered-moves.csv", ["--zero-based"], "loss 4, loss 2, draw"),
        ("tictactoe", "ttt-codes.txt", [], None),
        ("tictactoe", "ttt-codes.txt", ["--cells", "1,-1,0"], "win 1, draw, loss 4"),
        ("tictactoe", "ttt.jsonl", [], "win 1, draw"),
        ("go-3x3", "go.sgf", [], "win 13"),
        ("kalah-3x3", "kalah-flat.txt", [], "win 11, win 10"),
    ],
)
def test_the_files_that_users_brought(cli, solved, variant, file, options, due):
    outcome = cli("label", solved(variant).path, CASES / file, "--format", "json", *options)
    if due:
        assert results(outcome) == due
    else:
        outcome.refused(file)


@pytest.mark.skipif(not CASES.is_dir(), reason="the files that users brought are not here")
@pytest.mark.parametrize("file", ["matrix.nfg", "matrix-numpy.txt", "matrix-plain.csv"])
def test_the_payoffs_that_users_brought(cli, file):
    assert cli("matrix", CASES / file, "--format", "json").json()["value"] == 1 / 7


@pytest.mark.parametrize("variant", ["kalah-2x4"])
def test_a_bare_list_of_pits_and_stores_begins_with_the_mover(label, variant):
    assert results(label(variant, "[4,4,0,4,4,0]\n")) == results(label(variant, "4,4:0/4,4:0 X\n"))

"""In random files of good and bad rows, `label` says what `probe` says of each whole row."""

import csv
import io
import random

import pytest

from tablebase import InputError
from tablebase.game import registry
from tablebase.game.position import Position
from tablebase.play.prober import Prober
from tablebase.store.dataset import StoredDataset

FILES = 40
# Moves of a larger board, and things that are no moves.
STRAYS = {
    "tictactoe": ["d4", "a4", "z9", "oops", "7"],
    "connect4-5x4": ["6", "7", "9", "x", "b2"],
    "kalah-2x4": ["3", "6", "x"],
    "nim-3-4-5": ["4:1", "1:9", "oops"],
    "go-2x2": ["c3", "a9", "resign"],
    "awari-n2": ["7", "x"],
    "chess-kpvk": ["Qh8", "a1a1", "b1c2", "oops"],
    "draughts-n2": ["1-32", "40-44", "oops"],
}
BOARDS = {
    "awari-n2": ["0,1,0,0,0,0/1,0,0,0,0,0", "0,0,0,0,1,0/1,0,0,0,0,0 22,24"],
    "chess-kpvk": ["8/8/8/4k3/8/8/3KP3/8 w - - 0 1", "8/k1P5/2K5/8/8/8/8/8 w - - 97 1"],
    "draughts-n2": ["B:WK32:BK1", "W:W22:BK10"],
}


def random_line(rng, variant, board, spoil):
    """Some legal moves, and the board that they lead to; then perhaps a bad one among them."""
    game = registry.resolve(variant)
    position = Position.start(game) if board is None else Position.parse(game, board)
    moves = []
    for _ in range(rng.randint(1, 6)):
        if children := position.moves():
            moves.append(rng.choice(sorted(children)))
            position = children[moves[-1]]
    if rng.random() < spoil:
        moves.insert(rng.randint(0, len(moves)), rng.choice(STRAYS[variant] + moves))
    return moves, position.board


def as_csv(rows, delimiter):
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter).writerows(rows)
    return text.getvalue()


def file_of_lists(rng, variant, spoil):
    lists = [random_line(rng, variant, None, spoil)[0] for _ in range(rng.randint(1, 8))]
    named = [[f"game {n}" if n % 2 else "Ada", *moves] for n, moves in enumerate(lists)]
    longest, delimiter = max(map(len, lists)), rng.choice(",;\t")
    header = rng.choice(["moves\n", "opening\n", ""])
    layouts = [
        header + "\n".join(" ".join(moves) for moves in lists),
        header + "\n".join(",".join(moves) for moves in lists),
        header + "\n".join(f"[{', '.join(moves)}]" for moves in lists),
        as_csv([["id", "moves"], *([n, " ".join(own)] for n, own in enumerate(lists))], delimiter),
        as_csv([["who", "moves"], *named], delimiter),
        as_csv([["who", *(f"ply{n + 1}" for n in range(longest))], *named], delimiter),
    ]
    return rng.choice(layouts), [(None, " ".join(moves)) for moves in lists]


def file_of_boards(rng, variant, spoil):
    inputs = []
    for _ in range(rng.randint(1, 8)):
        start = rng.choice(BOARDS.get(variant, [None]))
        board = start or random_line(rng, variant, None, 0)[1]
        moves, _ = random_line(rng, variant, board, spoil)
        if rng.random() < spoil / 2:
            board = board.replace(rng.choice(board), rng.choice("X.9"), 1)
        inputs.append((board, " ".join(moves)))
    delimiter, layout = rng.choice(",;\t"), rng.randrange(3)
    if layout == 0:
        rows = [["id", "board"], *([n, board] for n, (board, _) in enumerate(inputs))]
        return as_csv(rows, delimiter), [(board, None) for board, _ in inputs]
    if layout == 1:
        return as_csv([["moves", "n", "board"], *([m, 5, b] for b, m in inputs)], delimiter), inputs
    return as_csv([["position", "moves"], *inputs], delimiter), inputs


def probed(prober, board, moves):
    try:
        found = prober.probe(board, moves).probe
    except InputError:
        return None
    best = found.moves[0].move if found.moves else None
    timed = map(vars(found).get, ("warning", "category", "dtz"))
    return found.value, found.winner, found.depth, found.score, best, *timed


@pytest.mark.parametrize("variant", STRAYS)
def test_each_row_gets_probes_answer_or_an_error(cli, solved, tmp_path, variant):
    table, path, rng = solved(variant), tmp_path / "rows.csv", random.Random(variant)
    prober, good_rows, labelled = Prober(StoredDataset.open(table.path)), 0, 0
    for _ in range(FILES):
        make = file_of_boards if variant in BOARDS or rng.random() < 0.3 else file_of_lists
        text, inputs = make(rng, variant, rng.choice([0, 0.3, 0.8]))
        path.write_text(text)
        due = [probed(prober, board, moves) for board, moves in inputs]
        good_rows += len(due) - due.count(None)
        outcome = cli("label", table.path, path, "--format", "json")
        if outcome.code:
            assert (outcome.code, outcome.err.count("error: ")) == (2, 1), text
            continue
        rows = outcome.json()
        # With no header, bad rows at the top may be taken for titles, and a note says so.
        left_out = len(due) - len(rows)
        assert not left_out or ("--no-header" in outcome.err and not any(due[:left_out])), text
        for row, answer in zip(rows, due[left_out:], strict=True):
            names = ("value", "winner", "depth", "score", "best_move", "warning", "category", "dtz")
            assert row["error"] or tuple(map(row.get, names)) == answer, text
            assert not (row["error"] and row["value"]), text
            labelled += not row["error"]
    assert labelled > 0.8 * good_rows


@pytest.mark.parametrize("variant", STRAYS)
def test_both_leave_out_a_closing_result(cli, solved, tmp_path, variant):
    table, path = solved(variant), tmp_path / "rows.csv"
    prober, game = Prober(StoredDataset.open(table.path)), registry.resolve(variant)
    board = BOARDS[variant][0] if variant in BOARDS else Position.start(game).board
    moves = " ".join(random_line(random.Random(variant), variant, board, spoil=0)[0])
    lists = [f"{moves}{gap}{result}" for result in game.notation.results for gap in (" ", ",")]
    due = probed(prober, board, moves)
    assert due
    assert [probed(prober, board, text) for text in lists] == [due] * len(lists)

    path.write_text(as_csv([["board", "moves"], *([board, text] for text in lists)], ","))
    rows = cli("label", table.path, path, "--format", "json").json()
    names = ("value", "winner", "depth", "score", "best_move", "warning", "category", "dtz")
    assert [tuple(map(row.get, names)) for row in rows] == [due] * len(lists)


@pytest.mark.parametrize(
    ("name", "text", "moves"),
    [
        ("connect4-5x4", "332 0-1 ", ["3", "3", "2"]),
        ("tictactoe", "b2 1-0 a1", ["b2", "1-0", "a1"]),
        ("tictactoe", "b2 2-0", ["b2", "2-0"]),
        ("chopsticks", "1x1 0-1", ["1x1", "0-1"]),
        ("chopsticks", "0-2 1/2-1/2", ["0-2"]),
        ("draughts-n2", "22-18 2-0 {resigns}", ["22-18"]),
        ("draughts-n2", "22-18 11-0", ["22-18", "11-0"]),
        ("chess-kpvk", "1. e8=Q#1-0 {mate}", ["e8=Q#"]),
        ("chess-kpvk", "Kd3 0-0", ["Kd3", "0-0"]),
        ("maharajah", "e1-e2 1-0", ["e1e2"]),
    ],
)
def test_a_result_is_a_last_word_that_is_no_move(name, text, moves):
    assert registry.resolve(name).notation.split_moves(text) == moves

"""The twins of the games for the prover, held to known figures and hand-made cases.

A figure is published only where a comment says so.
"""

import random
from collections import Counter
from itertools import combinations, permutations
from math import factorial

import pytest

from tests.naive import (
    dakon,
    gomoku,
    grid,
    maharajah,
    pentominoes,
    quarto,
    qubic,
    renju,
    retrograde,
    scores,
    solver,
    twin,
)

GAMES = (qubic, quarto, pentominoes, dakon, maharajah, gomoku, renju)


def after(variant, moves):
    game = twin(variant)
    state = game.start
    for move in moves.split():
        state = game.moves(state)[move]
    return game, state


def ending(variant, moves):
    game, state = after(variant, moves)
    return game.text(state), game.to_move(state), game.result(state)


def classes(game, states):
    """One state of each symmetry class."""
    seen, found = set(), []
    for state in states:
        if state not in seen:
            seen |= game.images(state)
            found.append(state)
    return found


@pytest.mark.parametrize("variant", [v for game in GAMES for v in game.VARIANTS + game.LARGE])
def test_a_random_game_keeps_to_the_interface(variant):
    game, rng = twin(variant), random.Random(variant)
    state = game.start
    for _ in range(20):
        moves = game.moves(state)
        assert game.parse(game.text(state)) == state
        assert (game.result(state) is None) == bool(moves)
        if not moves:
            break
        move = rng.choice(sorted(moves))
        assert game.again(state, move) == (game.to_move(moves[move]) == game.to_move(state))
        state = moves[move]
    assert state in game.images(state)
    image = rng.choice(list(game.images(state)))
    assert len(game.moves(image)) == len(game.moves(state))


@pytest.mark.parametrize(
    ("variant", "solve", "positions", "value", "depth"),
    [
        ("qubic-2", solver.solve, 233, "win", 3),
        ("quarto-2x2", solver.solve, 245, "loss", 4),
        ("pentominoes-4x3", solver.solve, 257, "win", 1),
        ("dakon-2", scores.solve, 10, "win", 4),
        ("dakon-3", scores.solve, 24, "draw", None),
        ("dakon-4", scores.solve, 246, "win", 12),
        ("maharajah-2x4", retrograde.solve, 109, "loss", 6),
        ("renju-7x1", solver.solve, 750, "draw", None),
    ],
)
def test_tiny_tables(variant, solve, positions, value, depth):
    game = twin(variant)
    solution = solve(game)
    start = solution.rows[game.text(game.start)]
    assert (len(solution.rows), start["value"], start["depth"]) == (positions, value, depth)
    for row in [*solution.rows.values(), *solution.openings.values()]:
        assert row.get("score") is None


@pytest.mark.parametrize(
    ("variant", "lines", "symmetries"),
    [
        ("qubic", 76, 192),  # Published: Patashnik.
        ("qubic-3", 49, 48),
        ("qubic-2", 28, 48),
        ("quarto", 10, 32),
        ("quarto-3x3", 8, 8),
        ("quarto-2x2", 6, 8),
    ],
)
def test_lines_and_the_symmetries_that_keep_them(variant, lines, symmetries):
    game = twin(variant)
    assert (len(game.lines), len(game.symmetries)) == (lines, symmetries)
    for image in game.symmetries:
        assert {frozenset(map(image.get, line)) for line in game.lines} == game.lines


def test_qubic_notation():
    assert ending("qubic-3", "b23 c11") == (".../.../..O//.../.../...//.../.X./...", "first", None)
    assert ending("qubic", "a11 a21 b22 a31 c33 a41 d44")[1:] == ("second", "loss")


def test_qubic_has_two_openings():
    game = twin("qubic")
    openings = classes(game, game.moves(game.start).values())
    assert sorted(len(game.images(state)) for state in openings) == [16, 48]


def test_quarto_notation_and_endings():
    assert ending("quarto", "") == ("..../..../..../.... -", "first", None)
    assert ending("quarto", "7 b2:a") == ("..../..../.7../.... a", "first", None)
    assert ending("quarto", "1 a1:3 b2:5 c3:f d4") == ("...f/..5./.3../1... -", "second", "loss")
    assert ending("quarto", "0 a1:2 b1:4 c1:e d1")[2] == "loss"
    assert ending("quarto", "0 a1:2 b1:4 c1:f d1:1")[2] is None
    game = twin("quarto-3x3")
    state = game.parse("071/6.2/3.4 5")
    assert {move: game.result(child) for move, child in game.moves(state).items()} == {
        "b1": "draw",
        "b2": "loss",  # 1, 5 and 3 are all odd
    }


def reorderings(maps, count, spare):
    """How often a map reorders `count` things in each way, and leaves `spare` others in place."""
    tally = Counter()
    for image in maps:
        fixed = {thing for thing in image if image[thing] == thing}
        for chosen in combinations(image, count):
            if all(image[thing] in chosen for thing in chosen):
                for things in permutations(chosen):
                    order = tuple(things.index(image[thing]) for thing in things)
                    tally[order] += len(fixed - set(chosen)) ** spare
    return tally


@pytest.mark.parametrize(("placed", "due"), [(1, 8), (2, 148), (3, 3382)])
def test_quarto_classes_by_burnsides_lemma(placed, due):
    game = twin("quarto")
    assert len(game.symmetries) * len(game.renamings) == 12_288
    # A position is its own image if its cells and pieces are reordered alike, and the hand stays.
    cells, pieces = reorderings(game.symmetries, placed, 0), reorderings(game.renamings, placed, 1)
    assert sum(cells[order] * pieces[order] for order in cells) == due * 12_288 * factorial(placed)


@pytest.mark.slow
def test_quarto_classes_by_play():
    game = twin("quarto")
    layer = [game.start]
    for due in (1, 8, 148):
        layer = classes(game, [child for state in layer for child in game.moves(state).values()])
        assert len(layer) == due


def test_pentomino_openings():
    game = twin("pentominoes")
    openings = game.moves(game.start)
    # Published: Orman, with the N below as a winning move.
    assert (len(openings), len(classes(game, openings.values()))) == (2308, 296)
    rows = "......../......../....X.../....X.../...XX.../...X..../......../........"
    assert game.text(openings["n:d3d4e4e5e6"]) == f"{rows} FILPTUVWXYZ"


def test_pentomino_rows_sort_as_numbers():
    assert ending("pentominoes-1x10", "i:a6a7a8a9a10") == (
        "X/X/X/X/X/././././. FLNPTUVWXYZ",
        "second",
        "loss",
    )


def test_dakon_published_opening():
    # Published: Donkers, de Voogt and Uiterwijk.
    line = "1 7 4 1 6 7 4 3 1 1 4 1 4 7 2 1 5 2 3 6 1 5 5 7 1"
    assert ending("dakon-7", line) == ("0,0,1,0,1,0,0:92/0,1,0,3,0,0,0:0 O", "second", "loss")


@pytest.mark.parametrize(
    ("board", "move", "due", "result"),
    [
        ("2,2:0/2,2:0 X", "1", "0,3:1/2,2:0 X", None),  # the store
        ("1,1:4/0,2:0 X", "1", "0,0:5/1,2:0 O", "draw"),  # sown on, into an empty pit of second's
        ("1,0:2/3,2:0 X", "1", "0,0:6/0,2:0 O", "draw"),  # a capture, one seed short
        ("1,0:2/4,1:0 X", "1", "0,0:7/0,1:0 O", "loss"),
        ("1,0:2/0,5:0 X", "1", "0,0:3/0,5:0 O", "draw"),  # nothing opposite
        ("0,1:3/2,2:0 X", "2", "0,0:4/2,2:0 O", "draw"),  # nothing left to sow
        ("5,0:3/0,0:0 X", "1", "0,1:6/1,0:0 O", "draw"),  # a full lap
    ],
)
def test_dakon_plies(board, move, due, result):
    game = twin("dakon-2")
    child = game.moves(game.parse(board))[move]
    assert (game.text(child), game.result(child)) == (due, result)


def test_maharajah_start():
    assert ending("maharajah", "")[0] == "rnbqkbnr/pppppppp/8/8/8/8/8/4M3 w"
    assert ending("maharajah-3x4", "")[0] == "qkb/ppp/3/1M1 w"
    game, state = after("maharajah", "")
    # 7 along the rank, 4 up to e5, 3 and 4 on the diagonals, and 4 leaps.
    assert len(game.moves(state)) == 22
    assert len(game.moves(game.moves(state)["e1a1"])) == 20


@pytest.mark.parametrize(
    ("board", "moves", "result"),
    [
        ("k3/p3/4/3M b", "a4b4", None),  # in check along the diagonal
        ("k3/p3/4/M3 b", "a3a2 a4b4", None),  # no second step, and a leap covers b3
        ("k3/1p2/4/3M b", "a4a3 a4b4", None),  # a pinned pawn
        ("1k2/p3/4/3M b", "a3a1 a3a2 b4c4", None),  # two steps, to the last rank
        ("k3/4/M3/4 b", "", "loss"),
        ("k/1/M/1 b", "", "loss"),
        ("k/p/M/p b", "", "draw"),  # the pawn on rank 1 is still a pawn
        ("k/p/1/M w", "a1a2", None),  # the king guards the pawn
        ("k/1/q/M w", "a1a2", None),
        ("1/k/q/M w", "", "loss"),
    ],
)
def test_maharajah_moves(board, moves, result):
    rows = twin("maharajah").parse(board)[0]
    game = twin(f"maharajah-{len(rows[0])}x{len(rows)}")
    state = game.parse(board)
    assert (sorted(game.moves(state)), game.result(state)) == (moves.split(), result)


def test_gomoku_counts_an_overline():
    line = "a1 a3 b1 b3 c1 c3 e1 e3 f1 g3 d1"
    assert ending("gomoku", line) == ending("mnk-15x15-k5", line)
    assert ending("gomoku-7x3", line) == ("OOO.O.O/......./XXXXXX.", "second", "loss")


def renju_state(xs, os=""):
    """X to move, whatever the numbers of stones."""
    board = grid.filled(15, 15, ".")
    for mark, names in (("X", xs), ("O", os)):
        for name in names.split():
            board = grid.put(board, ord(name[0]) - ord("a"), 15 - int(name[1:]), mark)
    return board, "X"


# h8 makes one three with h6 h7, and perhaps another with e8 g8, which only f8 can complete.
SPLIT = "h6 h7 e8 g8"
RENJU_CASES = {
    "overline": ("e8 f8 g8 i8 j8", "", True),
    "five": ("e8 f8 g8 i8", "", False),
    "five beats an overline": ("e8 f8 g8 i8 h5 h6 h7 h9 h10", "", False),
    "five beats two fours": ("e8 f8 g8 i8 h5 h6 h7 e5 f6 g7", "", False),
    "five beats two threes": ("e8 f8 g8 i8 h6 h7 f6 g7", "", False),
    "a straight four is one four": ("e8 f8 g8", "", False),
    "two fours": ("e8 f8 g8 h5 h6 h7", "", True),
    "two half-blocked fours": ("e8 f8 g8 h5 h6 h7", "d8 h4", True),
    "a dead four": ("e8 f8 g8 h5 h6 h7", "d8 i8", False),
    "a four that could only make six": ("e8 f8 g8 j8 h5 h6 h7", "d8", False),
    "X.XXX.X": ("e8 g8 i8 k8", "", True),
    "XX.XX.XX": ("e8 f8 i8 k8 l8", "", True),
    "XXX.X.XXX": ("d8 e8 f8 j8 k8 l8", "", True),
    "four and three": ("e8 f8 g8 h6 h7", "", False),
    "four and two threes": ("e8 f8 g8 h6 h7 f6 g7", "", True),
    "an open three is one three": ("f8 g8", "", False),
    "two threes": ("f8 g8 h6 h7", "", True),
    "two diagonal threes": ("g7 i9 g9 i7", "", True),
    "a three with room on one side": ("f8 g8 h6 h7", "d8", True),
    "a blocked three": ("f8 g8 h6 h7", "e8", False),
    "a three with no room": ("f8 g8 h6 h7", "d8 j8", False),
    "a three between overlines": ("f8 g8 h6 h7 c8 k8", "", False),
    "a three beside one overline": ("f8 g8 h6 h7 c8", "", True),
    "a split three": (SPLIT, "", True),
    "its point makes an overline": (f"{SPLIT} f5 f6 f7 f9 f10", "", False),
    "its point makes five": (f"{SPLIT} f9 f10 f11 f12", "", False),
    "its point makes two fours": (f"{SPLIT} f9 f10 f11", "", False),
    "its point makes two threes": (f"{SPLIT} f9 f10 c5 d6", "", False),
    "of which one is false, as e7 makes two fours": (f"{SPLIT} f9 f10 c5 d6 b7 c7 d7", "", True),
}


@pytest.mark.parametrize("case", RENJU_CASES)
def test_renju_fouls(case):
    game, (xs, os, forbidden) = twin("renju"), RENJU_CASES[case]
    state = renju_state(xs, os)
    assert ("h8" in game.forbidden(state)) == forbidden
    assert ("h8" not in game.moves(state)) == forbidden
    assert "h8" in game.moves((state[0], "O"))


def test_renju_three_against_the_edge():
    game = twin("renju")
    assert "c8" not in game.forbidden(renju_state("a8 b8 c6 c7"))
    assert "d8" in game.forbidden(renju_state("b8 c8 d6 d7"))


@pytest.mark.parametrize(
    ("board", "result"),
    [
        ("XXXXX.OOOO.", "loss"),
        ("OOOOOOXXX.XXX", "loss"),  # O may win by an overline
        ("OXXX.XXOOOO", "loss"),  # X's only cell is forbidden
        ("OXXX.XXOOOO.", None),
        ("OXXXOXXOOXO", "draw"),
    ],
)
def test_renju_endings(board, result):
    game = twin(f"renju-{len(board)}x1")
    assert game.result(game.parse(board)) == result

"""Figures from outside this solver. Published ones are credited; naive programs gave the rest."""

import math
from functools import cache, reduce
from operator import xor

import pytest

slow = pytest.mark.slow


def column(table, query):
    return table.sql(query).to_series().to_list()


def by_value(table):
    sums = dict(table.sql("SELECT value, sum(weight) FROM positions GROUP BY ALL").rows())
    return tuple(sums.get(value, 0) for value in ("win", "draw", "loss"))


def games_by_winner(table):
    return table.sql("SELECT sum(games_first), sum(games_second), sum(games_drawn) FROM plies").row(
        0
    )


def winning_openings(table):
    return column(table, "SELECT move FROM openings WHERE value = 'win' ORDER BY move")


def test_tictactoe_by_ply(solved):
    plies = solved("tictactoe").sql("FROM plies")
    assert plies["positions"].to_list() == [1, 9, 72, 252, 756, 1260, 1520, 1140, 390, 78]
    assert plies["classes"].to_list() == [1, 3, 12, 38, 108, 174, 204, 153, 57, 15]  # OEIS A008907
    assert plies["games"].to_list() == [0] * 5 + [1440, 5328, 47952, 72576, 127872]


def test_tictactoe_totals(solved):
    table = solved("tictactoe")
    assert games_by_winner(table) == (131_184, 77_904, 46_080)  # OEIS A061527-9
    odds = table.sql("SELECT sum(p_first), sum(p_second), sum(p_draw) FROM plies").row(0)
    assert odds == pytest.approx([737 / 1260, 121 / 420, 8 / 63], rel=1e-14)
    assert by_value(table) == (2836, 1068, 1574)
    ended = "SELECT sum(weight) FROM positions WHERE terminal GROUP BY winner ORDER BY 1 DESC"
    assert column(table, ended) == [626, 316, 16]
    drawn = "SELECT weight FROM positions WHERE terminal AND value = 'draw' ORDER BY 1"
    assert column(table, drawn) == [4, 4, 8]


def test_tictactoe_games_with_no_mistake(solved):
    table = solved("tictactoe")

    @cache
    def flawless(board):
        moves = table.probe(board).moves
        return sum(flawless(m.board) for m in moves if m.value == "draw") if moves else 1

    assert flawless(".../.../...") == 3584  # OEIS A061530


# Connect Four's positions and results are Tromp's.
@pytest.mark.parametrize(
    ("variant", "positions", "value", "depth"),
    [
        ("mnk-4x4-k4", 9_722_011, "draw", None),
        ("mnk-4x4-k3", 6_036_001, "win", 5),
        ("mnk-4x4-k3-misere", 6_036_001, "loss", 15),
        ("connect4-4x4", 161_029, "draw", None),
        ("connect4-5x4", 3_945_711, "draw", None),
        pytest.param("connect4-5x5", 69_763_700, "draw", None, marks=slow),
        pytest.param("connect4-6x4", 94_910_577, "loss", 24, marks=slow),
        ("hex-3x3", 5514, "win", 5),
        ("hex-4x3", 126_003, "win", 5),
        ("hex-3x4", 130_844, "loss", 8),
        ("hex-4x4", 9_386_235, "win", 9),
        ("chomp-8x9", 24_309, "win", 47),
        ("nim-3-4-5", 120, "win", 11),
    ],
)
def test_size_and_result(solved, variant, positions, value, depth):
    table = solved(variant, lean=True)
    assert table.sql("SELECT positions, value, depth FROM datasets").row(0) == (
        positions,
        value,
        depth,
    )
    assert sum(by_value(table)) == positions


def test_mnk_4x4(solved):
    table = solved("mnk-4x4-k4")
    assert column(table, "SELECT count(*) FROM positions") == [1_217_977]  # OEIS A317575
    assert column(table, "SELECT sum(games) FROM plies") == [15_038_733_958_272]  # OEIS A061526
    assert games_by_winner(table) == (3_225_291_101_568, 3_106_180_802_304, 8_707_262_054_400)


@pytest.mark.parametrize(
    ("variant", "games"), [("connect4-4x3", 356_232), ("connect4-5x4", 152_505_051_772)]
)
def test_connect4_games(solved, variant, games):
    assert sum(games_by_winner(solved(variant))) == games  # OEIS A342329


@slow
@pytest.mark.parametrize(
    ("variant", "split"),
    [
        ("connect4-5x5", (27_296_634, 14_419_273, 28_047_793)),  # Böck
        ("mnk-5x4-k4", (307_996_101, 226_890_819, 139_907_249)),
    ],
)
def test_positions_by_value(solved, variant, split):
    assert by_value(solved(variant, lean=True)) == split


@slow
def test_mnk_5x4(solved):
    summary = solved("mnk-5x4-k4", lean=True).sql("SELECT classes, value FROM datasets")
    assert summary.row(0) == (168_720_724, "draw")


@pytest.mark.slow
def test_hex_4x4_is_won_on_the_short_diagonal(solved):
    assert winning_openings(solved("hex-4x4", lean=True)) == ["a4", "b3", "c2", "d1"]


@pytest.mark.parametrize(
    ("variant", "lost"), [("chomp-8x9", 594), ("chomp-10x10", 2612), ("nim-3-4-5", 18)]
)
def test_lost_positions(solved, variant, lost):
    assert by_value(solved(variant, lean=True))[2] == lost


@pytest.mark.parametrize(
    ("size", "count"),
    [
        ("8x9", 1),
        ("10x10", 1),
        ("6x13", 2),
        *(pytest.param(size, 2, marks=slow) for size in ("8x10", "9x10", "10x14")),
    ],
)
def test_winning_openings_of_chomp(solved, size, count):
    assert len(winning_openings(solved(f"chomp-{size}", lean=True))) == count


@pytest.mark.parametrize("variant", ["nim-7-7-12-20", "nim-7-7-12-20-misere"])
def test_boutons_rule(solved, variant):
    rows = solved(variant).sql("SELECT board, value FROM positions").rows()
    assert len(rows) == 36 * 13 * 21
    for board, value in rows:
        heaps = [int(heap) for heap in board.split(",")]
        inverted = variant.endswith("misere") and max(heaps) <= 1
        assert (value == "loss") == (reduce(xor, heaps) == inverted)


def test_counts_beyond_64_bits_are_exact(solved):
    # A game of one heap is a composition of it, and there are C(n - 1, k - 1) with k parts.
    table = solved("nim-100")
    games = [math.comb(99, parts - 1) for parts in range(1, 101)]
    assert column(table, "SELECT games FROM plies") == [0, *games]
    assert column(table, "SELECT paths FROM positions WHERE terminal") == [2**99]


@pytest.mark.parametrize(("heap", "counted"), [(126, True), (127, False), (200, False)])
def test_counts_are_null_once_a_total_reaches_the_limit(solved, heap, counted):
    # The paths of one heap add up to 2^heap, and 2^126 < 10^38 < 2^127.
    table = solved(f"nim-{heap}")
    assert column(table, "SELECT sum(paths) FROM positions") == [2**heap if counted else None]
    assert column(table, "SELECT sum(games) FROM plies") == [2 ** (heap - 1) if counted else None]
    # The longest games are too unlikely for a double, and their positions are still counted.
    assert column(table, "SELECT positions FROM plies") == [1, *range(heap, 0, -1)]
    assert column(table, "SELECT sum(p_first + p_second) FROM plies") == [pytest.approx(1)]

"""The twins of the games with cycles, held to known figures.

A figure is published only where a comment says so. The others were computed by a separate
program, or follow from the rules by hand.
"""

import random
from collections import Counter
from functools import cache
from itertools import combinations, islice
from types import SimpleNamespace

import pytest

from tests.naive import chopsticks, draughts, fanorona, lgame, morris, morris3, solver, teeko, twin
from tests.naive.retrograde import solve

GAMES = (chopsticks, lgame, morris3, morris, teeko, draughts, fanorona)
VARIANTS = [variant for game in GAMES for variant in game.VARIANTS]
LARGE = [variant for game in GAMES for variant in game.LARGE]


@cache
def solved(variant):
    return solve(twin(variant))


def start_outcome(variant):
    game = twin(variant)
    row = solved(variant).rows[game.text(game.start)]
    return row["value"], row["depth"]


def tally(rows):
    """(wins, draws, losses)"""
    values = Counter(row["value"] for row in rows)
    return values["win"], values["draw"], values["loss"]


def classes(variant):
    """One row for each symmetry class."""
    game, rows = twin(variant), solved(variant).rows
    return [row for text, row in rows.items() if text == least_text(game, row["state"])]


def least_text(game, state):
    return min(game.text(image) for image in game.images(state))


def longest_win(rows):
    return max(row["depth"] for row in rows if row["value"] == "win")


def moves_from(variant, text):
    game = twin(variant)
    return {move: game.text(child) for move, child in game.moves(game.parse(text)).items()}


def result_of(variant, text):
    game = twin(variant)
    return game.result(game.parse(text))


def morris9(mine, theirs, hands=""):
    """The text of a board with men on the points named."""
    points = "a7 d7 g7/b6 d6 f6/c5 d5 e5/a4 b4 c4 e4 f4 g4/c3 d3 e3/b2 d2 f2/a1 d1 g1"
    marks = dict.fromkeys(mine.split(), "X") | dict.fromkeys(theirs.split(), "O")
    rows = ["".join(marks.get(point, ".") for point in row.split()) for row in points.split("/")]
    return f"{'/'.join(rows)} {hands}".strip()


@pytest.mark.parametrize("variant", ["tictactoe-misere", "hex-2x2-swap", "nim-3-4-5-misere"])
def test_retrograde_agrees_with_minimax(variant):
    # Between them these have terminal wins, draws and losses, and colours, and no `passed`.
    due = solver.solve(twin(variant))
    unknown = {"paths": None, "probability": None, "pass_value": None}
    assert solved(variant).rows == {text: row | unknown for text, row in due.rows.items()}
    assert (solved(variant).plies, solved(variant).openings) == ([], due.openings)


def test_retrograde_depth_has_no_ceiling():
    countdown = SimpleNamespace(
        start=301,
        moves=lambda n: {"down": n - 1} if n else {},
        result=lambda n: None if n else "loss",
        text=str,
        to_move=lambda n: None,
    )
    row = solve(countdown).rows["301"]
    assert (row["value"], row["depth"]) == ("win", 301)


def test_pass_value_is_known_only_inside_the_table():
    rows = solved("morris3-diagonals").rows
    assert rows["XX./.../OO."]["pass_value"] == "win"
    # Passing would let one side drop twice running.
    assert rows[".../.O./..."]["pass_value"] is None


def test_chopsticks():
    assert tally(solved("chopsticks").rows.values()) == (120, 10, 61)
    assert start_outcome("chopsticks") == ("loss", 26)
    assert len(solved("chopsticks-rollover").rows) == 207
    assert start_outcome("chopsticks-rollover") == ("draw", None)


def test_chopsticks_moves():
    assert moves_from("chopsticks", "1-1/1-1") == {"1x1": "1-2/1-1", "0-2": "1-1/0-2"}
    assert moves_from("chopsticks", "4-4/0-3") == {"4x3": "0-0/4-4"}
    assert moves_from("chopsticks-rollover", "4-4/0-3") == {"4x3": "0-2/4-4"}
    assert result_of("chopsticks", "0-0/4-4") == "loss"


@pytest.mark.slow
def test_lgame():
    # Published: the positions, the classes, those with no move and those lost.
    rows = classes("lgame")
    assert (len(solved("lgame").rows), len(rows)) == (18_368, 2296)
    assert sum(row["terminal"] for row in rows) == 15
    assert tally(rows) == (1006, 1261, 29)
    assert longest_win(rows) == 9
    assert start_outcome("lgame") == ("draw", None)


def test_lgame_moves():
    moves = moves_from("lgame", "NXX./.OX./.OX./.OON")
    # Five new places, and after each either neutral piece has six cells to go to, or none moves.
    assert len(moves) == 5 * 13
    assert moves["c2d4"] == "N.OO/.XO./.XO./.XXN"
    assert moves["c2d4+a4b4"] == ".NOO/.XO./.XO./.XXN"
    assert "c2b4" not in moves


@pytest.mark.parametrize(
    ("variant", "positions", "outcome"),
    [
        ("morris3", 3910, ("draw", None)),
        ("morris3-diagonals", 3870, ("win", 9)),
        ("terni-lapilli", 3861, ("draw", None)),
        ("achi", 5400, ("win", 11)),
    ],
)
def test_morris3_family(variant, positions, outcome):
    assert (len(solved(variant).rows), start_outcome(variant)) == (positions, outcome)


def test_morris3_values():
    assert tally(solved("morris3").rows.values()) == (1434, 2066, 410)


def test_morris3_moves():
    board = "OXO/X.O/.X."
    slides = {"b3-b2", "a2-b2", "a2-a1", "b1-a1", "b1-b2", "b1-c1"}
    assert set(moves_from("morris3-diagonals", board)) == slides
    assert len(moves_from("morris3-fly", board)) == 3 * 3
    assert "a1-b2" not in moves_from("morris3", "OXO/..O/XX.")
    assert moves_from("morris3-diagonals", "OXO/..O/XX.")["a1-b2"] == "XOX/.OX/.O."


def test_teeko_patterns():
    # Published: Steele.
    assert len(teeko.patterns(advanced=False)) == 44
    assert len(teeko.patterns(advanced=True)) == 58


def test_teeko_moves():
    empty = "...../...../...../...../....."
    assert moves_from("teeko", empty).keys() - moves_from("teeko-nocentre", empty).keys() == {"c3"}
    corners = "O...O/...../.XXX./...../O...O"
    assert result_of("teeko-advanced", corners) == "loss"
    assert len(moves_from("teeko", corners)) == 18
    slides = moves_from("teeko", "X...X/...../.OOO./..O../X...X")
    assert len(slides) == 4 * 3
    assert slides["a1-b2"] == "O...O/...../.XXX./.OX../....O"


def test_morris_boards():
    six, nine = twin("morris6"), twin("morris9")
    assert (len(six.points), len(six.links), len(six.mills)) == (16, 20, 8)
    assert (len(nine.points), len(nine.links), len(nine.mills)) == (24, 32, 16)


def test_morris_mill_spares_men_in_mills_unless_all_are():
    moves = moves_from("morris9", morris9("a1 a4", "b2 d2 f2 d7", "5,4"))
    assert [move for move in moves if move.startswith("a7")] == ["a7xd7"]
    assert moves["a7xd7"] == morris9("b2 d2 f2", "a1 a4 a7", "4,4")
    moves = moves_from("morris9", morris9("a1 a4", "b2 d2 f2", "5,4"))
    assert {move for move in moves if move.startswith("a7")} == {"a7xb2", "a7xd2", "a7xf2"}


def test_morris_two_mills_at_once_take_one_man():
    moves = moves_from("morris9", morris9("a4 a7 d1 g1", "b2 d6", "1,0"))
    assert {move for move in moves if move.startswith("a1")} == {"a1xb2", "a1xd6"}
    assert moves["a1xb2"] == morris9("d6", "a1 a4 a7 d1 g1")


def test_morris_man_does_not_close_a_mill_with_the_point_he_left():
    assert "a4-a7" in moves_from("morris9", morris9("a1 a4 g1 g7", "b2 d6 e5"))


def test_morris_only_three_men_fly_and_only_in_morris9():
    moves = moves_from("morris9-3v3", morris9("a1 a4 e3", "b2 d6 e5"))
    # One of the 3 * 18 flights closes a mill, with a choice of three men to take.
    assert len(moves) == 3 * 18 + 2
    assert result_of("morris9-3v3", moves["e3-a7xd6"]) == "loss"
    assert "e3-a7" not in moves_from("morris9-4v3", morris9("a1 g4 e3 g7", "b2 d6 e5"))
    slides = {"a5-c5", "a5-a3", "e5-c5", "e5-e3", "a1-a3", "a1-c1"}
    assert set(moves_from("morris6", "X.X/.../..../OO./X.O")) == slides


def test_morris_loses_when_blocked_or_down_to_two():
    assert result_of("morris9", morris9("a1 a7 g1 g7", "a4 d1 d7 g4")) == "loss"
    assert result_of("morris9", morris9("a1 a7 g1", "a4 d1 d7 g4")) is None
    assert result_of("morris9", morris9("a1", "a4 d1 d7 g4", "1,1")) == "loss"
    assert result_of("morris9", morris9("a1", "a4 d1 d7 g4", "2,1")) is None


def test_morris_endgame_holds_either_side_to_move():
    game = twin("morris9-4v3")
    state = game.parse(morris9("a1 a4 g1 g7", "b2 d6 e5"))
    assert game.holds(state) and game.holds(game.passed(state))
    assert not game.holds(game.parse(morris9("a1 a4 g1", "b2 d6 e5")))
    assert not game.holds(game.parse(morris9("a1 a4 g1 g7", "b2 d6 e5", "1,1")))
    assert len(game.images(state)) == 16


@pytest.mark.slow
def test_morris_3v3_classes():
    # Published: the Malom tables of Gévay and Danner.
    game, met, found = twin("morris9-3v3"), set(), 0
    for mine in map(frozenset, combinations(game.points, 3)):
        if mine in met:
            continue
        images = {image[0] for image in game.images((mine, frozenset(), 0, 0))}
        met |= images
        theirs = [frozenset(men) for men in combinations(set(game.points) - mine, 3)]
        if len(images) == 16:
            # No symmetry keeps the mover's men in place, so no two of these are alike.
            found += len(theirs)
        else:
            found += len({frozenset(game.images((mine, men, 0, 0))) for men in theirs})
    assert found == 169_626


def test_draughts_1v1():
    rows = solved("draughts-n2").rows.values()
    assert (tally(rows), longest_win(rows)) == ((716, 2370, 402), 13)
    assert {row["ply"] for row in rows} == {None}
    assert solved("draughts-n2").openings == {}


def test_draughts_positions_of_three_pieces():
    pieces = Counter(len(black | white) for black, white, _ in twin("draughts-n3").states())
    assert pieces == {2: 3488, 3: 196_032}


def test_draughts_paths():
    # Published: OEIS A133046.
    game = twin("draughts")
    layers = islice(solver.layers(game.start, cache(game.moves)), 1, 8)
    assert [sum(paths.values()) for paths, _ in layers] == [7, 49, 302, 1469, 7361, 36768, 179740]


def test_draughts_jumps():
    # The short jump may be chosen, but the long one may not be cut short and nothing may step.
    assert moves_from("draughts", "B:W8,14,K23:B1,4,9") == {
        "4x11": "B:W22,24,32:BK10,19",
        "9x18x27": "B:W6,29,32:B25",
    }
    # Crowning ends the move, where a king would go on.
    assert moves_from("draughts", "B:W26,27:B22") == {"22x31": "B:WK2:B6"}
    assert moves_from("draughts", "B:W26,27:BK22") == {"22x31x24": "B:WK9:B"}
    # A king may come round to the square that it left, either way.
    assert set(moves_from("draughts", "B:W14,15,22,23:BK10")) == {
        "10x17x26x19x10",
        "10x19x26x17x10",
    }


def test_fanorona_1v1():
    # Computed, and agrees with a second-hand figure.
    assert tally(classes("fanorona-n2")) == (158, 334, 26)


@pytest.mark.slow
def test_fanorona_three_stones():
    rows = classes("fanorona-n3")
    for stronger, due in [("X", (10_378, 400, 6)), ("O", (717, 3237, 6830))]:
        assert tally(row for row in rows if "".join(row["state"]).count(stronger) == 2) == due


def test_fanorona_3x3_is_won():
    # Second-hand, from Schadd and others.
    assert start_outcome("fanorona-3x3")[0] == "win"


def test_fanorona_moves():
    game = twin("fanorona")
    assert set(game.moves(game.start)) == {"d2-e3a", "e2-e3a", "f2-e3a", "d3-e3a", "d3-e3w"}
    # From c1 the stone may not go straight on to approach e1.
    assert moves_from("fanorona-5x3", "...../...../OX..O") == {"b1-c1w": "...../...../..O.X"}
    # Nor may it go back to b1 for the stone that it spared.
    assert moves_from("fanorona-5x3", "...../...../OX.O.") == {
        "b1-c1a": "...../...../X.O..",
        "b1-c1w": "...../...../..OX.",
    }
    assert moves_from("fanorona-5x3", ".O.../...../X.OO.") == {
        "a1-b1a": ".X.../...../.O...",
        "a1-b1a-b2a": "...../.O.../.....",
    }


@pytest.mark.parametrize(
    ("variant", "text"),
    [
        ("chopsticks", "1-1/1-1"),
        ("lgame", "NXX./.OX./.OX./.OON"),
        ("achi", ".../.../..."),
        ("morris6", ".../.../..../.../... 6,6"),
        ("morris9", ".../.../.../....../.../.../... 9,9"),
        ("draughts-4x6", "B:W9,10,11,12:B1,2,3,4"),
        ("fanorona", "OOOOOOOOO/OOOOOOOOO/OXOX.OXOX/XXXXXXXXX/XXXXXXXXX"),
        ("fanorona-3x5", "OOO/OOO/O.X/XXX/XXX"),
    ],
)
def test_start(variant, text):
    game = twin(variant)
    assert game.text(game.start) == text


@pytest.mark.parametrize("variant", VARIANTS)
def test_listed_variant_is_small_and_symmetric(variant):
    game, rows = twin(variant), solved(variant).rows
    assert len(rows) < 40_000
    for row in rows.values():
        for image in game.images(row["state"]):
            other = rows[game.text(image)]
            for name in ("value", "depth", "ply", "good_moves", "pass_value"):
                assert other[name] == row[name]


@pytest.mark.parametrize("variant", VARIANTS + LARGE)
def test_interface_holds_along_a_random_game(variant):
    game, rng = twin(variant), random.Random(variant)
    assert game.cycles
    state = game.start or rng.choice(list(islice(game.states(), 5000)))
    assert game.start or game.holds(state)
    for _ in range(60):
        moves = game.moves(state)
        assert game.parse(game.text(state)) == state
        assert game.passed(game.passed(state)) == state
        assert game.to_move(state) is None
        assert game.result(state) == (None if moves else "loss")
        assert state in game.images(state)
        assert {len(game.moves(image)) for image in game.images(state)} == {len(moves)}
        if not moves:
            break
        state = moves[rng.choice(sorted(moves))]

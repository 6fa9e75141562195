"""Every game's board, as data, as SVG and as text."""

import pickle
import random
import re
from dataclasses import asdict
from xml.etree import ElementTree

import pytest

import tablebase
from tablebase.draw import marks, svg, text
from tablebase.game import registry, scenes
from tablebase.game.position import Position
from tablebase.play.lines import play

from .helpers import listed_by_twins

LARGE = ("chess-kqvkr", "chess-3x3", "draughts", "fanorona", "morris9", "gomoku", "qubic", "quarto")
NAMES = [*listed_by_twins("VARIANTS"), *LARGE, "maharajah", "awari", "kalah-6x4", "nim-30-2"]
MARK = marks.Mark("W5", "win", "a win in 5 plies")
# These name no place, so they are chosen from the list.
UNPLACED = re.compile(r"pass|swap|\d-\d")


def positions(game, plies=12):
    position, chance = Position.start(game), random.Random(game.variant)
    for _ in range(plies):
        yield position
        if position.is_over:
            return
        position = chance.choice(list(position.moves().values()))


def options(position):
    scene, route = position.scene, position.game.notation.route
    return scene, [
        marks.Option(move, route(scene, move, child.board), MARK)
        for move, child in position.moves().items()
    ]


@pytest.mark.parametrize("name", NAMES)
def test_every_position_looks_different_and_can_be_drawn(name):
    game, seen = registry.resolve(name), {}
    for position in positions(game):
        scene = position.scene
        look = repr((scene.places, scene.caption, position.turn))
        assert seen.setdefault(look, position.key) == position.key
        assert len({(place.x, place.y) for place in scene.places}) == len(scene.places)
    values = {place.name: MARK for place in scene.places if place.name}
    root = ElementTree.fromstring(svg.draw(scene, svg.Dress(values)).svg(name, 1))
    badges = [place for place in scene.places if place.name and place.badge]
    assert "".join(root.itertext()).count("W5") == len(badges)
    drawn = text.draw(scene, values, 200)
    assert drawn.isascii()
    assert drawn.count("W5") == len(badges)


@pytest.mark.parametrize("name", [name for name in NAMES if name != "nim-30-2"])
def test_clicks_lead_to_every_move(name):
    game = registry.resolve(name)
    for position in positions(game, 8):
        scene, every = options(position)
        for option in random.Random(0).sample(every, min(len(every), 6)):
            assert option.route or UNPLACED.fullmatch(option.move)
            assert set(option.route) <= {place.name for place in scene.places if place.badge}
            for done, place in enumerate(option.route):
                click = marks.clicks(scene, every, option.route[:done])[place]
                # A click plays this move or none: then the list has the moves that are left.
                assert click.move in (option.move if done + 1 == len(option.route) else None, None)
            assert option in marks.narrowed(scene, every, option.route)


@pytest.mark.parametrize(
    ("name", "board", "routes"),
    [
        ("chess-kpvk", "8/P7/8/8/8/8/8/K6k w - - 0 1", {"a8=Q+": "a7 a8", "Kb1": "a1 b1"}),
        ("chess-kpvkp", "7k/8/8/Pp6/8/8/8/K7 w - b6 0 1", {"axb6": "a5 b6"}),
        ("draughts", "B:W14,23:B9", {"9x18x27": "9 18 27"}),
        ("quarto", "..../..../..../.... 2", {"b2:b": "b2 b"}),
        ("chopsticks", "1-2/0-4", {"2x4": "2x x4", "0-3": ""}),
    ],
)
def test_routes(name, board, routes):
    game = registry.resolve(name)
    found = {o.move: " ".join(o.route) for o in options(Position.parse(game, board))[1]}
    assert {move: found[move] for move in routes} == routes


def drawn(name, moves):
    position = play(Position.start(registry.resolve(name)), moves.split()).end
    return text.draw(position.scene, {}, 80).splitlines()


def test_boards_as_text():
    assert drawn("hex-3x3", "c1 a3") == [
        "    a   b   c",
        "  1   .   .   X",
        "    2   .   .   .",
        "      3   O   .   .",
    ]
    assert drawn("achi", "a1 b3")[:3] == ["  3   +---O---+", r"      | \ | / |", "  2   +---+---+"]
    # First's row stays at the bottom, though the table is stored from the mover's side.
    assert drawn("awari", "6")[1:3] == ["  (4) (4) (5) (5) (5) (5)", "  (4) (4) (4) (4) (4) (0)"]


def test_a_board_too_wide_for_the_terminal_is_left_out(cli, solved, monkeypatch):
    solved("tictactoe")
    assert "  2   D   D   D" in cli("probe", "tictactoe").out
    monkeypatch.setenv("COLUMNS", "12")
    assert "D   D" not in cli("probe", "tictactoe").out


def test_a_users_text_is_guessed_at_and_stays_text():
    grid = scenes.guessed("X./<O o")
    assert [place.piece and place.piece.text for place in grid.places] == ["X", None, "<", "O"]
    assert grid.moved_in(scenes.guessed(".X/<O x")) == ("1,1", "2,1")
    for scene, words in ((grid, "X<O"), (scenes.guessed("<b>&\x1b"), "<b>&")):
        root = ElementTree.fromstring(svg.draw(scene, svg.Dress()).svg('"<', 1))
        assert "".join(root.itertext()).strip() == words


def test_a_probe_draws_itself_in_a_notebook(solved):
    found = solved("tictactoe").probe(moves="a3 a2 b3 b2")
    root = ElementTree.fromstring(found._repr_html_().replace("<br>", ""))
    assert {"W1", "D", "L2", "First to move: a win in 1 ply."} <= set(root.itertext())
    assert pickle.loads(pickle.dumps(found))._repr_html_() == found._repr_html_()
    assert tablebase.Probe(**asdict(found))._repr_html_() is None

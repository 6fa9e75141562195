"""Games as objects: their names, sweeps, staleness, half points, and listing on every core."""

import os
from collections import namedtuple
from dataclasses import dataclass
from functools import cache

import numpy as np
import polars as pl
import pytest

import tablebase
from tablebase.custom import enumerator, forks
from tablebase.custom.naming import name_of

from .helpers import digests

PINCH = """
import tablebase

class Pinch(tablebase.Rules):
    "Take one or two counters from either end of a row. Second gets the komi."
    def __init__(self, size, komi=0):
        self.komi, self.start = komi, (tuple(range(1, size + 1)), 0, 0)
    def moves(self, state):
        row, lead, turn = state
        cuts = {"l": (row[:1], row[1:]), "r": (row[-1:], row[:-1]), "ll": (row[:2], row[2:])}
        return {name: (left, -lead - sum(won), 1 - turn) for name, (won, left) in cuts.items()}
    def result(self, state):
        row, lead, turn = state
        return None if row else lead + (self.komi if turn else -self.komi)
    def text(self, state):
        return str(state)
"""


def defined(source, name):
    """As a notebook's cell defines it."""
    names = {}
    exec(source, names)
    return names[name]


Pinch = defined(PINCH, "Pinch")


def minimax(game):
    @cache
    def margin(state):
        result = game.result(state)
        return max(-margin(own) for own in game.moves(state).values()) if result is None else result

    return margin


@dataclass(frozen=True)
class Knobs(tablebase.Rules):
    size: tuple = (3, 4)
    swap: bool = False
    kind: str = "plain"


def test_names():
    assert name_of(Pinch(4)) == name_of(Pinch(size=4, komi=0.0)) == "pinch-size4-komi0"
    assert name_of(Pinch(4, -0.5)) == "pinch-size4-komiminus0p5"
    assert name_of(Knobs(swap=True)) == "knobs-size3x4-swap-yes-kind-plain"
    assert name_of(Knobs(kind="A b")) != name_of(Knobs(kind="a B"))
    assert name_of(Knobs) == "knobs"


def test_a_class_with_arguments_is_no_game(library):
    with pytest.raises(tablebase.InputError, match="takes arguments"):
        tablebase.generate(Pinch)


@pytest.mark.parametrize("komi", [0, 0.5, -1.5, 2.0])
def test_margins_may_be_halves(library, tmp_path, komi):
    game = Pinch(6, komi)
    table, margin = tablebase.generate(game), minimax(game)
    rows = table.sql("SELECT board, score FROM positions")
    assert rows["score"].dtype == (pl.Float64 if komi % 1 else pl.Int16)
    due = [margin(eval(board)) for board in rows["board"]]
    assert rows["score"].to_list() == table.lookup(rows["board"])["score"].to_list() == due
    start = table.probe()
    assert start.score == start.moves[0].score == margin(game.start)
    assert table.sql("SELECT score FROM datasets").item() == start.score
    assert table.ask("komi")["fair_komi"].max() == start.score
    assert f"by {abs(start.score):g}" in (table.path / "README.md").read_text()
    edges = pl.read_parquet(table.export(tmp_path / "edges.parquet", edges=True))
    assert edges["score"].to_list() == [-margin(eval(child)) for child in edges["child"]]
    assert table.verify().classes == table.verify(sample=10**4).classes == len(due)
    assert f"by {abs(start.score):g}" in table.report(tmp_path / "page.html").read_text()
    proof = tablebase.prove(game)
    assert proof.score == proof.at_least == start.score
    certificate = tablebase.open(proof.dataset, rules=game)
    assert certificate.probe().at_least == start.score
    assert certificate.verify().classes


def test_altered_instances_are_not_taken_for_one_game(library):
    altered = Pinch(3)
    altered.komi = 5
    with pytest.raises(tablebase.InputError, match="two games"):
        tablebase.generate([Pinch(3), altered])
    assert tablebase.generate([Pinch(3, 1), Pinch(3, 1.0)]).variant == "pinch-size3-komi1"
    assert "pinch-*" not in repr(tablebase.generate([Pinch(2), Pinch(3)]))


def test_a_files_one_class_goes_by_the_files_name(cli, library, tmp_path):
    path = tmp_path / "strip.py"
    path.write_text(
        PINCH.replace("size, komi", "size=3, komi") + "game, other = Pinch(), Pinch(4)\n"
    )
    for name, due in (("strip", ["pinch"]), ("pinch*", ["pinch", "pinch-size4-komi0"])):
        made = cli("generate", name, "--rules", path, "--format", "json").json()
        assert [row["variant"] for row in made] == due


def test_any_text_has_planes_and_traps_count_lost_points(library, tmp_path):
    table = tablebase.generate(Pinch(5))
    arrays = np.load(table.export(tmp_path / "all.npz"))
    assert len({planes.tobytes() for planes in arrays["planes"]}) == len(arrays["board"])
    traps = table.ask("traps", limit=100)
    assert (
        traps["losing"].str.split(" ").list.len().to_list() == traps["losing_moves"].to_list() != []
    )


def test_a_quarter_is_refused(library):
    with pytest.raises(tablebase.InputError, match="whole or half points"):
        tablebase.generate(Pinch(3, 0.25))


def test_an_edited_class_never_gets_the_old_table(library, capsys):
    first = tablebase.generate(Pinch(5))
    before, score = digests(first.path), first.probe().score
    reworded = defined(PINCH.replace("cuts", "ways"), "Pinch")
    assert digests(tablebase.generate(reworded(5)).path) == before
    assert "already finished" in capsys.readouterr().err

    edited = defined(PINCH.replace("-lead - sum(won)", "-lead + sum(won)"), "Pinch")
    with pytest.raises(tablebase.InputError, match="other rules"):
        tablebase.open(edited(5))
    assert (
        tablebase.generate(edited(5)).probe().score == minimax(edited(5))(edited(5).start) != score
    )
    with pytest.raises(tablebase.InputError, match="other rules"):
        first.probe()

    game = Pinch(5)
    assert tablebase.generate(game).probe().score == score
    game.komi = 7  # the same object, and the same name
    assert tablebase.generate(game).probe().score == score - 7


def test_a_file_is_swept_and_may_grow(cli, library, tmp_path):
    path = tmp_path / "pinch.py"
    path.write_text(PINCH + "VARIANTS = [Pinch(4, komi) for komi in (0, 0.5)]\n")
    assert len(cli("generate", "pinch-*", "--rules", path, "--format", "json").json()) == 2
    path.write_text(path.read_text() + "large = Pinch(5)\n")
    outcome = cli("generate", "pinch-*", "--rules", path, "--format", "json")
    assert (len(outcome.json()), outcome.err.count("already finished")) == (3, 2)
    assert "by 3.5" in cli("probe", "pinch-size4-komi0p5", "--rules", path).out
    assert cli("verify", "pinch-*", "--rules", path).code == 0
    assert tablebase.open("pinch-*").ask("balance")["score"].to_list()[:2] == [4, 3.5]
    cli("generate", "punch-*", "--rules", path).refused("no game matches", "pinch-size5-komi0")


@pytest.mark.parametrize(
    ("method", "phrase"),
    [
        ("def player(self, s): return len(s[0]) % 3", "two players"),
        ("def result(self, s): return None if s[0] else (1, 0, 0)", "two players"),
        ("def moves(self, s): return {'roll': {s: 0.5, 0: 0.5}}", "such as dice"),
    ],
)
def test_dice_and_a_third_player_are_named(library, method, phrase):
    with pytest.raises(tablebase.InputError, match=phrase):
        tablebase.generate(defined(f"{PINCH}    {method}\n", "Pinch")(4))


Board = namedtuple("Board", "cells")
LINES = ["012", "345", "678", "036", "147", "258", "048", "246"]


class Noughts(tablebase.Rules):
    name = "noughts"

    def wrap(self, cells):
        return cells

    def text(self, state):
        return state

    def start(self):
        return self.wrap("." * 9)

    def moves(self, state):
        cells = self.text(state)
        mark = "XO"[cells.count(".") % 2 == 0]
        empty = (at for at in range(9) if cells[at] == ".")
        return {str(at): self.wrap(cells[:at] + mark + cells[at + 1 :]) for at in empty}

    def result(self, state):
        cells = self.text(state)
        if any({cells[int(at)] for at in line} in ({"X"}, {"O"}) for line in LINES):
            return "loss"
        return None if "." in cells else "draw"

    def symmetries(self, state):
        cells = self.text(state)
        return [
            self.wrap("".join(cells[int(at)] for at in way)) for way in ("630741852", "210543876")
        ]


class Named(Noughts):
    name = "noughts"
    wrap = Board

    def text(self, state):
        return state.cells


class Spelt(Noughts):
    """Equal states are written in two ways."""

    name = "noughts"

    def wrap(self, cells):
        self.calls = getattr(self, "calls", 0) + 1
        return cells, (1, 1.0)[self.calls % 2]

    def text(self, state):
        return state[0]


class Interned(Noughts):
    """A state is a number that means something only in the process that made it."""

    name = "noughts"

    def __init__(self):
        self.numbers, self.boards = {}, []

    def wrap(self, cells):
        if cells not in self.numbers:
            self.numbers[cells] = len(self.boards)
            self.boards.append(cells)
        return self.numbers[cells]

    def text(self, state):
        return self.boards[state]


@pytest.fixture
def shared_out(monkeypatch, library):
    """Even a small game is listed in forks. Has whether each such listing was finished."""
    finish, finished = forks.finish, []

    def watch(*arguments):
        finished.append(False)
        finish(*arguments)
        finished[-1] = True

    monkeypatch.setattr(enumerator, "_WIDE_PLY", 50)
    monkeypatch.setattr(forks, "BATCH", 64)
    monkeypatch.setattr(forks, "finish", watch)
    monkeypatch.setattr(forks, "are_possible", lambda caller: hasattr(os, "fork"))
    return finished


@pytest.mark.parametrize(
    ("kind", "finishes"), [(Noughts, True), (Named, True), (Spelt, False), (Interned, False)]
)
def test_the_table_is_the_same_on_any_number_of_cores(shared_out, tmp_path, kind, finishes):
    alone = tablebase.generate(kind, tmp_path / "alone", threads=1)
    assert alone.sql("SELECT positions, classes FROM datasets").row(0) == (5478, 765)
    assert digests(tablebase.generate(kind, threads=3).path) == digests(alone.path)
    assert shared_out == [finishes]


@pytest.mark.parametrize("threads", [1, 2])
@pytest.mark.parametrize(
    ("result", "phrase"),
    [
        (lambda: "draw", "symmetry changes"),
        (lambda: 1 / 0, "ZeroDivisionError"),
        (lambda: 3, "result 3"),
    ],
)
def test_a_fault_in_one_position_is_found(shared_out, threads, result, phrase):
    class Flawed(Noughts):
        def result(self, state):
            return result() if state == "XOX.O.XO." else super().result(state)

    with pytest.raises(tablebase.InputError, match=phrase):
        tablebase.generate(Flawed, threads=threads)

"""`prove --book`, and perfect play from a book."""

import csv
import io
import shutil

import pytest

import tablebase
from tablebase.play import follow_book
from tablebase.prover import claims
from tablebase.store.manifest import Manifest

from .helpers import PART, alter_manifest, digests, forge
from .test_resume import fail_in

C4, BOOK = "connect4-5x4", "connect4-5x4-book"
COLUMNS = "slice, value, weight, board, ply, to_move, winner, terminal"


@pytest.fixture
def book(prove):
    return tablebase.open(prove(C4, "--book", 3)["dataset"])


def some_boards(table, count):
    query = f"""
        SELECT board FROM positions
        QUALIFY row_number() OVER (PARTITION BY ply ORDER BY hash(key)) <= {count} ORDER BY key
    """
    return table.sql(query)["board"].to_list()


@pytest.mark.parametrize(("variant", "plies"), [(C4, 7), ("tictactoe", 12), ("hex-3x3", 0)])
def test_a_book_is_the_first_plies_of_the_table(variant, plies, prove, solved, cli):
    row = prove(variant, "--book", plies)
    assert row["value"] == solved(variant).probe().value
    query = f"SELECT {COLUMNS} FROM positions WHERE ply <= {plies} ORDER BY ply, board"
    assert tablebase.open(row["dataset"]).sql(query).equals(solved(variant).sql(query))
    assert "That proves the book" in " ".join(cli("verify", row["dataset"]).out.split())


def test_a_probe_has_the_tables_values_depths_and_best_moves(book, solved):
    table = solved(C4)
    for board in some_boards(table, 3):
        found, due = book.probe(board), table.probe(board)
        assert (found.value, found.depth, found.winner) == (due.value, due.depth, due.winner)
        assert found.moves == due.moves
        if due.value != "draw":
            assert table.probe(board, moves=found.line).terminal and len(found.line) == due.depth


def test_where_depths_cost_too_much_the_values_stand(book, solved, monkeypatch, cli):
    monkeypatch.setattr(follow_book, "_TIMING_NODES", 3)
    unknown = 0
    for board in some_boards(solved(C4), 2):
        found, due = book.probe(board), solved(C4).probe(board)
        values = {move.move: move for move in due.moves}
        assert found.value == due.value and found.depth in (None, due.depth)
        assert all(move.depth in (None, values[move.move].depth) for move in found.moves)
        assert due.terminal or values[found.moves[0].move].value == due.value
        unknown += found.depth != due.depth
    assert unknown
    assert "Second to move: a win." in cli("probe", C4, "--moves", "1").out


def test_a_game_with_no_timed_rules_has_depths_only_at_its_end(prove):
    book = tablebase.open(prove("tictactoe", "--book", 1)["dataset"])
    assert (book.probe("XO./.../...").value, book.probe("XO./.../...").depth) == ("win", None)
    assert book.probe("XX./OO./...").line == ["c3"]


def test_the_variants_name_finds_its_book(book, cli, library, solved, tmp_path):
    (library / "proofs").mkdir()
    book.path.rename(library / "proofs" / BOOK)
    boards = some_boards(solved(C4), 4)
    (tmp_path / "in.txt").write_text("\n".join(boards))
    found, due = (
        list(csv.DictReader(io.StringIO(cli("label", name, tmp_path / "in.txt").out)))
        for name in (C4, solved(C4).path)
    )
    assert [row["value"] for row in found] == [row["value"] for row in due]
    for name in (C4, BOOK):
        assert cli("probe", name, "--format", "json").json()["variant"] == BOOK


def test_lookup_gives_every_move_that_keeps_the_value(book, solved):
    boards = some_boards(solved(C4), 3)
    for board, row in zip(boards, book.lookup(boards).to_dicts(), strict=True):
        due = solved(C4).probe(board)
        assert row["value"] == due.value
        assert row["best_moves"] == sorted(own.move for own in due.moves if own.value == due.value)


@pytest.mark.parametrize("call", ["odds", "export", "report", "ask", "blunders"])
def test_what_needs_a_whole_table_says_so(book, call, tmp_path):
    given = {"export": tmp_path / "a.csv", "report": tmp_path / "a.html", "ask": "summary"}
    given["blunders"] = lambda board, moves: moves[0]
    with pytest.raises(tablebase.InputError, match="book"):
        getattr(book, call)(*([given[call]] if call in given else []))


def test_play_never_moves_at_random(book, cli, monkeypatch):
    monkeypatch.setattr("sys.stdin", io.StringIO("\n".join(sorted("12345" * 4))))
    outcome = cli("play", BOOK)
    assert "You lose" in outcome.out and "at random" not in outcome.out
    assert "Ply 1: your 1 turned a draw into a loss" in outcome.out


def test_a_book_resumes_and_is_not_made_twice(book, cli, prove, tmp_path, monkeypatch):
    arguments = "prove", C4, "--book", 3, "--threads", 1, "--dir", tmp_path / "other"
    with monkeypatch.context() as patch:
        fail_in(patch, claims, "solve", KeyboardInterrupt, after=20)
        assert cli(*arguments).code == 130
    rest = fail_in(monkeypatch, claims, "solve", None, after=10**6)
    assert "Resuming" in cli(*arguments).err
    assert len(rest) == book.sql("SELECT count(*) FROM positions WHERE ply = 3").item() - 20
    assert digests(tmp_path / "other" / BOOK) == digests(book.path)
    assert prove(C4, "--book", 2)["searched"] is None
    assert prove(C4, "--book", 4)["searched"]


def spoil_a_value_that_nothing_rests_on(rows):
    row = next(row for row in rows if row["ply"] == 3 and row["value"] == "win")
    row.update(value="draw", winner="draw")


@pytest.mark.parametrize(
    ("change", "phrase"),
    [
        (lambda rows: rows[0].update(value="win", winner="first"), "`value`"),
        (lambda rows: rows[5].update(board=rows[6]["board"]), "`board`"),
        (lambda rows: rows.pop(), "does not have the positions"),
        (lambda rows: rows[3].update(value="good"), "no value"),
        (spoil_a_value_that_nothing_rests_on, "contradict"),
    ],
)
def test_verify_rejects_a_flawed_book(book, cli, change, phrase):
    forge(book.path, PART, change)
    cli("verify", BOOK).refused(phrase, code=1)


def test_a_book_has_no_other_table(book, cli, solved):
    theirs = Manifest.from_json((solved(C4).path / "manifest.json").read_bytes())
    ours = Manifest.from_json((book.path / "manifest.json").read_bytes())
    shutil.copy(solved(C4).path / "openings.parquet", book.path)
    alter_manifest(book.path, files=[*ours.files, *theirs.files_of("openings")])
    cli("verify", BOOK).refused("no part of a dataset", code=1)


def test_your_own_game_may_be_called_a_book(library):
    class ComicBook(tablebase.Rules):
        name = "comic-book"
        start = 3

        def moves(self, left):
            return {str(taken): left - taken for taken in (1, 2) if taken <= left}

        def text(self, left):
            return str(left)

        def result(self, left):
            return None if left else "loss"

    table = tablebase.generate(ComicBook)
    assert (table.path.name, table.probe().value) == ("comic-book", "loss")
    assert len(tablebase.open("*").sql("FROM positions")) > 0


def test_verify_searches_the_last_ply(cli, library, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(claims, "solve", lambda searcher, position: claims.Value.exact(0))
        assert cli("prove", C4, "--book", 3).code == 0
    cli("verify", BOOK).refused("a search contradicts", code=1)
    alter_manifest(library / BOOK, plies=2)
    cli("verify", BOOK, "--sample", 1).refused("does not have the positions", code=1)


@pytest.mark.parametrize(
    ("arguments", "phrase"),
    [
        (["prove", "kalah-2x4", "--book", 2], "cannot have a book"),
        (["prove", C4, "--book", 2, "--moves", "3"], "Leave out --board"),
        (["probe", "tictactoe-book"], "prove tictactoe --book PLIES"),
        (["probe", BOOK, "...../...../X..../O...."], "unreachable"),
        (["sql", C4, "FROM positions"], f"Its book is {BOOK}"),
        (["sql", BOOK, "SELECT paths FROM positions"], "is a book"),
        (["ask", BOOK, "summary"], "is a book"),
        (["odds", BOOK], "is a book"),
        (["report", BOOK], "is a book"),
    ],
)
def test_bad_input_gets_the_way_out(book, cli, arguments, phrase):
    cli(*arguments).refused(phrase)


def test_a_book_past_the_limit_is_refused(cli, library, monkeypatch):
    monkeypatch.setattr(tablebase.limits, "BOOK_ROWS", 100)
    cli("prove", C4, "--book", 20).refused("at most 100 rows", "--book 3")

"""The explorer's API and its guards. The page itself is in test_browser."""

import random
import re
import shutil
import socket
import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict

import psutil
import pytest

from tablebase.draw import marks
from tablebase.errors import DamagedDatasetError, InputError
from tablebase.explorer import worker
from tablebase.explorer.queries import Queries
from tablebase.explorer.served import ServedDatasets
from tablebase.explorer.view import Wish, view
from tablebase.explorer.worker import Query
from tablebase.game import registry
from tablebase.game.position import Position
from tablebase.play import lines
from tablebase.play.policy import Policy
from tablebase.play.prober import Prober
from tablebase.query import questions, sandbox
from tablebase.store.dataset import StoredDataset
from tablebase.store.library import Library

from .helpers import PART, digests
from .serving import serving

# One worker takes these, so that one server does.
served = pytest.mark.xdist_group("connect4-5x4")


@pytest.fixture(scope="module")
def shelf(solved, tmp_path_factory):
    folder = tmp_path_factory.mktemp("shelf") / "it's a [caf\u00e9]"
    for variant in ("tictactoe", "connect4-5x4"):
        shutil.copytree(solved(variant).path, folder / variant)
    (folder / "secret.csv").write_text("word\nswordfish\n")
    return folder


@pytest.fixture(scope="module")
def explorer(shelf):
    with serving("--dir", shelf, "--time", "4s", "--memory", "500M") as running:
        yield running


@served
@pytest.mark.slow
def test_twenty_clients_get_what_probe_gives(explorer, solved):
    table, chance, lines = solved("connect4-5x4"), random.Random(1), []
    for _ in range(20):
        lines.append(" ".join(chance.sample("1234512345", chance.randrange(7))))

    def ask(moves):
        return [explorer.get(r, dataset="connect4-5x4", moves=moves) for r in ("view", "probe")]

    with ThreadPoolExecutor(20) as clients:
        for moves, (seen, probe) in zip(lines, clients.map(ask, lines), strict=True):
            assert probe == asdict(table.probe(moves=moves))
            tones = [(move["move"], move["tone"]) for move in seen["moves"]]
            assert tones == [(move["move"], move["value"]) for move in probe["moves"]]


@served
def test_hidden_values_give_nothing_away(explorer):
    seen = explorer.get("view", dataset="tictactoe", moves="b2 b3", values="no")
    assert seen["headline"] == "First to move."
    assert seen["moves"] == [{"move": move} for move in ("a3", "c3", "a2", "c2", "a1", "b1", "c1")]
    assert not any(word in seen["svg"] for word in ("W5", "win", "draw"))


@pytest.mark.parametrize(
    ("given", "phrase"),
    [
        ({"dataset": "../tictactoe"}, "no dataset here"),
        ({"dataset": "/etc"}, "no dataset here"),
        ({"dataset": "tictactoe", "board": "XXX/OOO/..."}, "illegal"),
        ({"dataset": "tictactoe", "moves": "b2 b2"}, "move 2"),
        ({"dataset": "tictactoe", "moves": "b2 " * 2001}, "over 2,000 moves"),
        ({"dataset": "tictactoe", "policy": "sly"}, "not a policy"),
    ],
)
@served
def test_bad_positions(explorer, given, phrase):
    assert phrase in explorer.get("view", **given)["error"]


@served
def test_only_its_own_page_is_answered(explorer):
    own = f"localhost:{explorer.port}"
    assert explorer.send("/api/datasets", Host=own, Origin=f"http://{own}")[0] == 200
    assert explorer.send("/", Sec_Fetch_Site="cross-site")[0] == 200
    for headers in (
        {"Host": "other.invalid"},
        {"Host": "localhost.other.invalid"},
        {"Origin": "http://other.invalid"},
        {"Origin": "null"},
        {"Origin": "http://127.0.0.1:1"},
        {"Sec_Fetch_Site": "same-site"},
    ):
        assert explorer.send("/api/datasets", **headers)[0] == 403
        assert explorer.send("/api/sql", "{}", **headers)[0] == 403
    assert explorer.send("/../shelf.py")[0] == 404
    sockets = [c for p in psutil.Process().children() for c in p.net_connections("tcp")]
    assert {c.laddr.ip for c in sockets if c.laddr.port == explorer.port} == {"127.0.0.1"}


@served
def test_a_query_and_its_download(explorer):
    sql = "SELECT games, 2::HUGEINT ** 2, 9007199254740993 AS n, '=1+1' AS t, NULL AS u"
    sql += " FROM plies WHERE ply = 5"
    answer = explorer.sql(sql)
    assert answer["rows"] == [["1440", "4.0", "9007199254740993", "=1+1", None]]
    assert [column["numeric"] for column in answer["columns"]] == [True] * 3 + [False] * 2
    assert explorer.sql(sql, format="csv").endswith("\n1440,4.0,9007199254740993,'=1+1,\n")
    every = explorer.sql("SELECT variant, count(*) FROM openings GROUP BY 1 ORDER BY 1", "*")
    assert every["rows"] == [["connect4-5x4", "5"], ["tictactoe", "9"]]
    for body in ("", "[]", '{"dataset": 1, "sql": 2}', "[" * 50_000, " " * 200_000):
        assert explorer.send("/api/sql", body)[0] == 400


@served
def test_limits_on_time_and_memory(explorer):
    endless = "SELECT count(*) FROM range(10000000000000) WHERE hash(range) = 1"
    assert "stopped after 4 seconds" in explorer.sql(endless)["error"]
    large = "SELECT strlen(repeat(repeat(range::TEXT, 100000), 20000)) FROM range(2)"
    said = explorer.sql(large)["error"]
    assert "needs over 524 MB" in said or "out of memory" in said


@served
def test_a_query_that_nobody_waits_for_is_stopped(shelf):
    queries, dropped = Queries(600, 500_000_000), threading.Event()
    dropped.set()
    with pytest.raises(InputError, match="Run it again"):
        sql = "FROM range(10000000000000) ORDER BY 1"
        queries.run(Query([str(shelf / "tictactoe")], sql), dropped)


def shown(folder, board, moves=""):
    return view(Prober(StoredDataset.open(folder)), Wish(board, moves))


@pytest.mark.parametrize("variant", ["awari-n2"])
def test_captures_count_towards_each_moves_value(variant, solved):
    found = shown(solved(variant).path, "1,0,0,0,0,0/0,0,0,0,0,1 30,16", "1")
    assert re.search(r"With what is already captured: first wins by 1\d\.", found["headline"])
    assert {move["tone"] for move in found["moves"]} == {"loss"}
    assert shown(solved(variant).path, found["board"])["moves"] == found["moves"]


def test_a_request_cannot_name_a_file_as_its_policy(tmp_path):
    (tmp_path / "bot.py").write_text("def play(board, moves): return moves[0]")
    with pytest.raises(InputError, match="is not a policy"):
        Policy.named(f"{tmp_path}/bot.py:play")


def test_the_fifty_move_rule_of_chess_is_mentioned(solved):
    board, folder = "8/8/8/6k1/8/7K/1P6/8 w - - {} 80", solved("chess-kpvk").path
    assert "fifty-move" in shown(folder, board.format(99))["headline"]
    assert "fifty-move" not in shown(folder, board.format(0))["headline"]


def answer(shelf, sql, csv=False):
    return worker.answer(Query([shelf / "tictactoe"], sql, csv), 500_000_000)


@served
def test_limits_on_rows(shelf, monkeypatch):
    found = answer(shelf, "FROM range(5000)")
    assert (len(found["rows"]), found["truncated"]) == (1000, True)
    assert not answer(shelf, "FROM range(1000)")["truncated"]
    long = answer(shelf, "SELECT repeat('x', 20000) FROM range(900)")["rows"]
    assert (len(long), long[0][0].endswith("(cut short)")) == (199, True)
    monkeypatch.setattr(worker, "SAVED_ROWS", 10)
    assert answer(shelf, "FROM range(10)", csv=True)["csv"].count("\n") == 11
    with pytest.raises(InputError, match="at most 10 rows"):
        answer(shelf, "FROM range(11)", csv=True)


@served
def test_the_named_questions_and_everyday_sql_pass(shelf):
    every = questions.questions().values()
    asked = [q.sql for q in every if not {"score", "pass_value", "dtz"} & {*q.needs}]
    counting = "WITH RECURSIVE t(n) AS (SELECT 1 UNION SELECT n + 1 FROM t WHERE n < 3) FROM t"
    for sql in (
        *asked,
        counting,
        "WITH tables AS (FROM main.plies) FROM tables",
        "DESCRIBE positions",
        "SUMMARIZE plies",
        "VALUES (1)",
    ):
        assert answer(shelf, sql)["columns"]


FORBIDDEN = (
    "COPY (SELECT 1) TO '{part}'",
    "WITH x AS (COPY (SELECT 1) TO '{part}' (USE_TMP_FILE false)) SELECT 1",
    "SELECT 1; COPY (SELECT 1) TO '{shelf}/new.csv'",
    "WITH x AS (INSERT INTO plies VALUES (1) RETURNING *) FROM x",
    "EXPLAIN ANALYZE COPY (SELECT 1) TO '{shelf}/new.csv'",
    "FROM query('COPY (SELECT 1) TO ''new.csv''')",
    "FROM '{shelf}/secret.csv'",
    "SELECT (SELECT min(word) FROM read_csv('{shelf}/secret.csv'))",
    "FROM plies, LATERAL (FROM glob('{shelf}/*'))",
    "DESCRIBE FROM read_text('{shelf}/secret.csv')",
    "FROM duckdb_views",
    "WITH duckdb_views AS (FROM duckdb_views) FROM duckdb_views",
    "FROM information_schema.views",
    "SELECT current_setting('allowed_paths')",
    "ATTACH '{shelf}/new.duckdb'",
    "IMPORT DATABASE '{shelf}'",
    "SET enable_external_access = true",
    "CREATE TABLE t AS SELECT 1",
    "PRAGMA version",
)


@pytest.mark.parametrize("sql", FORBIDDEN)
@served
def test_sql_reads_the_datasets_and_does_nothing_else(shelf, sql):
    before, quoted = digests(shelf), str(shelf).replace("'", "''")
    with pytest.raises(InputError, match=r"^the explorer|^Parser Error"):
        answer(shelf, sql.format(shelf=quoted, part=f"{quoted}/tictactoe/{PART}"))
    assert digests(shelf) == before


@served
def test_duckdbs_own_switches_stand_behind_the_list(shelf, tmp_path, monkeypatch):
    monkeypatch.setattr(sandbox, "_screen", lambda sql: None)
    (tmp_path / "secret.csv").write_text("word\nswordfish\n")
    for sql in (f"FROM '{tmp_path}/secret.csv'", "SET enable_external_access = true"):
        with (
            pytest.raises(InputError, match=r"Permission|locked"),
            sandbox.query(
                [StoredDataset.open(shelf / "tictactoe")], sql, (), 500_000_000
            ) as result,
        ):
            result.rows()


def test_a_dataset_that_changes_under_it(copy_of, library):
    folder = copy_of("tictactoe")
    with serving() as explorer:
        assert explorer.get("view", dataset="tictactoe")["headline"] == "First to move: a draw."
        sound = (folder / PART).read_bytes()
        (folder / PART).write_bytes(sound[::-1])
        assert "checksum" in explorer.get("view", dataset="tictactoe", moves="b2")["error"]
        assert "checksum" in explorer.sql("FROM positions")["error"]
        (folder / PART).write_bytes(sound)
        assert explorer.get("view", dataset="tictactoe", moves="b2")["turn"] == 1
        folder.rename(library / "renamed")
        assert [about["name"] for about in explorer.get("datasets")] == ["renamed"]


def test_serve_refuses_clearly(cli, library, copy_of):
    cli("serve").refused("has no datasets", "tablebase generate tictactoe")
    copy_of("tictactoe")
    cli("serve", "--time", "soon").refused("--time")
    with socket.create_server(("127.0.0.1", 0)) as taken:
        cli("serve", "--port", taken.getsockname()[1]).refused("it is in use", "--port")


def test_comparing_does_not_pass_over_a_damaged_table(copy_of, library):
    copy_of("nim-3-4-5")
    (copy_of("tictactoe") / PART).unlink()
    with pytest.raises(DamagedDatasetError, match=PART):
        ServedDatasets(Library(library)).query("*", "FROM datasets", False, {})


@served
def test_a_syntax_error_has_its_place(shelf):
    with pytest.raises(InputError, match=r'near "y", at line 2, column 11:\n.*\n {10}\^'):
        answer(shelf, "SELECT 'é',\n'é' AS  x y")


def test_one_note_names_every_table_left_out(copy_of, library, cli):
    for variant in ("tictactoe", "achi", "chopsticks"):
        copy_of(variant)
    assert cli("generate", "tictactoe", "--no-symmetry").code == 0
    served = ServedDatasets(Library(library))

    def notes(sql):
        return worker.answer(served.query("*", sql, False, {}), 500_000_000)["notes"]

    twin = "tictactoe-nosym, as proofs, or as second tables of a game."
    both = [f"Left out: achi and chopsticks, for lack of what the query reads; {twin}"]
    assert notes("FROM plies") == notes(questions.find("game-lengths").sql) == both
    assert notes(questions.find("puzzles").sql) == [f"Left out: {twin}"]


@pytest.mark.parametrize(
    ("variant", "moves", "cells"),
    [
        ("tictactoe", "a1 a2 b1 b2 a3 c3 c1", 3),
        ("connect4-5x4", "1 1 2 2 3 3 4", 4),
        ("hex-3x3", "a1 b1 c1 b2 a2 c2 a3", 3),
        ("achi", "a1 a2 b1 b2 c1", 3),
        ("tictactoe", "b2 a1 a2 c2 b1 b3 c1 a3 c3", 0),
    ],
)
def test_the_line_that_ended_a_game_is_marked(solved, variant, moves, cells):
    found = shown(solved(variant).path, None, moves)
    assert (found["terminal"], found["svg"].count('class="deciding"')) == (True, cells)


@pytest.mark.parametrize(
    ("name", "board", "moves", "totals"),
    [
        ("reversi-4x4", "XXXX/XXXX/XOOO/XOOO O", "", (10, 6)),
        ("go-3x3", ".X./XXX/.O.", "pass pass", (6, 1)),
        ("kalah-2x4", "0,0:5/1,2:8 X", "", (5, 11)),
    ],
)
def test_totals(name, board, moves, totals):
    end = lines.set_up(registry.resolve(name), board, moves).end
    own = end.game.totals(end.key)
    assert own[0] - own[1] == end.result
    assert (own[::-1] if end.turn else own) == totals


@pytest.mark.parametrize("variant", ["go-2x2"])
def test_komi_decides_who_has_won(solved, variant):
    prober = Prober(StoredDataset.open(solved(variant).path))
    found = view(prober, Wish(None, "a1 pass pass", komi=6.5, side=1))
    assert found["headline"].endswith("White wins by 2.5. You were Black, and lost.")


def test_every_move_of_the_l_game_can_be_clicked():
    position = Position.start(registry.resolve("lgame"))
    for _ in range(3):
        scene, children = position.scene, position.moves()
        route = position.game.notation.route
        every = [marks.Option(m, route(scene, m, c.board), None) for m, c in children.items()]
        for move, places, _ in every:
            for at, place in enumerate(places):
                click = marks.clicks(scene, every, places[:at])[place]
            ended = [option.move for option in marks.complete(scene, every, places)]
            assert (click.move or move, ended) == (move, [move])
        position = list(children.values())[7]

"""`prove`, and what the other commands do with a proof."""

import csv
import io
import json
import re
import shutil
from dataclasses import replace

import duckdb
import numpy as np
import pytest

import tablebase
from tablebase.game import registry
from tablebase.game.position import Position
from tablebase.jit.compiled import Compiled
from tablebase.prover import strategy
from tablebase.prover.endgames import EndgameTables, entry_of, look_up
from tablebase.store.dataset import StoredDataset
from tablebase.store.manifest import Manifest

from .helpers import ROOT, alter_manifest, digests, forge
from .naive import twin

PART = "proof/part-00000.parquet"
HARD = ["connect4-7x6", "--moves", "4 4 4"]


@pytest.fixture
def with_leaves(monkeypatch):
    """Even a small proof then stops at `search` leaves."""
    monkeypatch.setattr(strategy, "WRITTEN_OUT", 60)


def test_a_draw_has_a_strategy_for_each_side(prove, cli):
    row = prove("Tic-Tac-Toe")
    assert (row["value"], row["winner"], row["score"], row["depth"]) == ("draw", "draw", None, None)
    query = "SELECT DISTINCT strategy_for, bound FROM proof ORDER BY ALL"
    assert tablebase.open(row["dataset"]).sql(query).rows() == [("first", 0), ("second", 0)]
    (about,) = cli("sql", "tictactoe-proof", "FROM datasets", "--format", "json").json()
    assert (about["strength"], about["value"], about["depth"]) == ("weak", "draw", None)


def test_the_naive_rules_can_follow_a_strategy_against_every_reply(prove, library):
    prove("hex-3x3")
    rows = duckdb.sql(f"SELECT board, move, leaf FROM '{library}/hex-3x3-proof/proof/*.parquet'")
    game, rows = twin("hex-3x3"), {board: rest for board, *rest in rows.fetchall()}

    def wins(state):
        state = next(image for image in game.images(state) if game.text(image) in rows)
        move, leaf = rows[game.text(state)]
        if game.result(state):
            return leaf == "terminal" and game.to_move(state) == "second"
        return all(map(wins, [game.moves(state)[move]] if move else game.moves(state).values()))

    assert wins(game.start)


def test_the_value_alone_leaves_nothing_behind(prove, library):
    row = prove("kalah-2x4", "--no-certificate")
    assert (row["score"], row["winner"], row["dataset"]) == (-12, "second", None)
    assert not list(library.iterdir())


def test_a_finished_proof_is_not_searched_again(prove, with_leaves):
    first, again = prove("connect4-5x4"), prove("connect4-5x4")
    assert again == first | {"searched": None, "seconds": 0}
    assert prove("connect4-5x4", "--force")["searched"]


def test_a_small_proof_has_the_same_bytes_whatever_the_threads(prove, with_leaves, tmp_path):
    for threads in (1, 3):
        prove("connect4-5x4", "--threads", threads, "--dir", tmp_path / str(threads))
    assert digests(tmp_path / "1") == digests(tmp_path / "3")


def test_another_position_gets_a_name_of_its_own(prove, cli):
    row = prove("tictactoe", "--moves", "a3 b3")
    assert re.fullmatch("tictactoe-proof-[0-9a-f]{12}", row["dataset"])
    assert prove("tictactoe", "--board", "XO./.../...")["dataset"] == row["dataset"]
    assert row["best_move"] in ("a1", "a2", "b2")
    assert cli("probe", row["dataset"], "--format", "json").json()["board"] == "XO./.../..."
    over = prove("tictactoe", "--board", "XXX/OO./...")
    assert (over["value"], over["depth"], over["best_move"]) == ("loss", 0, None)
    assert cli("verify", "tictactoe-proof-*").code == 0


def test_out_of_time_it_gives_its_bounds_and_then_resumes(cli, library):
    stopped = cli("prove", *HARD, "--time", "0.3s", "--no-certificate", "--format", "json")
    (row,) = json.loads(stopped.out)
    assert (stopped.code, row["value"], row["at_least"], row["at_most"]) == (1, None, -1, 1)
    assert "the time ran out" in stopped.err
    assert "unfinished" in cli("info").err
    assert "Resuming" in cli("prove", *HARD, "--time", "0.1s").err
    (transpositions,) = library.glob(".*.partial/transpositions")
    transpositions.write_bytes(transpositions.read_bytes()[:-5])
    assert "Resuming" in cli("prove", *HARD, "--time", "0.1s").err
    transpositions.write_bytes(b"of other code" + transpositions.read_bytes())
    assert "Resuming" not in cli("prove", *HARD, "--time", "0.1s").err


@pytest.mark.parametrize("variant", ["connect4-5x4", "reversi-4x4", "kalah-2x4"])
def test_probe_follows_a_proof_past_its_leaves(prove, with_leaves, solved, variant):
    table, proof = solved(variant), tablebase.open(prove(variant)["dataset"])
    assert "search" in proof.sql("SELECT leaf FROM proof")["leaf"] or variant == "kalah-2x4"
    start = table.probe()
    for player, bound in (("first", start.score or 0), ("second", -(start.score or 0))):
        played = []
        while not (result := proof.probe(moves=played)).terminal:
            due = table.probe(moves=played)
            exact = ["loss", "draw", "win"].index(due.value) - 1 if due.score is None else due.score
            assert result.at_least <= exact <= result.at_most
            assert result.value in (None, due.value)
            assert result.to_move != player or result.at_least >= bound
            played.append(result.moves[0 if result.to_move == player else -1].move)
        assert result.at_least >= bound if result.to_move == player else result.at_most <= -bound


def test_a_position_that_no_strategy_leads_to_gets_no_value(prove, cli):
    prove("hex-3x3")
    cli("probe", "hex-3x3-proof", "--moves", "a1").refused("outside hex-3x3-proof", "--board")


def test_a_win_among_cycles_gets_nearer_even_if_the_search_forgets(prove, cli, monkeypatch):
    plan, rng = strategy.Strategy._plan, np.random.default_rng(0)

    def forgetful(self, searcher, task):
        entries = self._search.transpositions._entries
        used = np.flatnonzero(entries[8:]) + 8
        entries[used[rng.random(len(used)) < 0.1]] = 0
        return plan(self, searcher, task)

    monkeypatch.setattr(strategy.Strategy, "_plan", forgetful)
    assert (
        cli("verify", prove("chopsticks", "--memory", "560M", "--threads", 1)["dataset"]).code == 0
    )


def test_captured_seeds_decide_the_winner(prove):
    board = "1,0,0,0,0,0/0,1,0,0,0,1"
    rows = [prove("awari-n5", "--board", board + more) for more in ("", " 10,30", " 30,10")]
    assert [(row["score"], row["winner"]) for row in rows] == [
        (3, None),
        (3, "second"),
        (3, "first"),
    ]


def test_a_search_stops_at_tables_and_its_proof_names_them(prove, cli, library):
    assert cli("generate", "kalah-2-n12", "--lean").code == 0
    assert prove("kalah-2x4")["score"] == -12
    assert "table" in tablebase.open("kalah-2x4-proof").sql("SELECT leaf FROM proof")["leaf"]
    assert "given the results in kalah-2-n12" in " ".join(
        cli("verify", "kalah-2x4-proof").out.split()
    )
    shutil.rmtree(library / "kalah-2-n12")
    cli("verify", "kalah-2x4-proof").refused("generate kalah-2-n12 --lean")
    assert cli("sql", "kalah-2x4-proof", "FROM proof").code == 0


def test_your_own_game_can_be_proved(prove, cli, tmp_path):
    page = (ROOT / "docs" / "own-game.md").read_text()
    (tmp_path / "own.py").write_text(re.findall(r"```py\n(.*?)```", page, re.DOTALL)[0])
    rules = ["--rules", tmp_path / "own.py"]
    (table,) = cli("generate", "own", *rules, "--format", "json").json()
    row = prove("own", *rules)
    assert row["value"] == table["value"]
    assert cli("verify", row["dataset"], *rules).code == 0
    cli("verify", row["dataset"]).refused("--rules")


def find(rows, **wanted):
    return next(row for row in rows if all(row[name] == value for name, value in wanted.items()))


def drop_a_reply(rows):
    rows.remove(find(rows, strategy_for="second", ply=1))


def play_an_illegal_move(rows):
    find(rows, strategy_for="first", ply=0).update(move="9")


def play_a_losing_move(rows):
    """And say that a search settles what follows."""
    rows[:] = [row for row in rows if row["strategy_for"] == "second" or not row["ply"]]
    root = find(rows, strategy_for="first")
    root["move"], game = "1", registry.resolve("connect4-5x4")
    board = Position.start(game).moves()["1"].canonical().board
    rows.append(
        root | {"board": board, "to_move": "second", "move": None, "leaf": "search", "ply": 1}
    )


@pytest.mark.parametrize(
    ("change", "phrase"),
    [
        (drop_a_reply, "no row by which second secures 0 after"),
        (play_an_illegal_move, "first cannot play 9"),
        (play_a_losing_move, "first does not secure 0 at the leaf"),
        (lambda rows: find(rows, leaf="search").update(leaf="terminal"), "is no terminal leaf"),
        (lambda rows: find(rows, leaf="search").update(leaf="table"), "is no table leaf"),
        (lambda rows: find(rows, leaf="search").update(leaf="trust"), "is no trust leaf"),
        (lambda rows: find(rows, leaf="search").update(leaf=None), "proves nothing"),
        (lambda rows: find(rows, ply=1).update(ply=3), "is at ply 1"),
        (lambda rows: rows.append(rows[-1]), "two rows"),
        (lambda rows: rows.append(rows[-1] | {"bound": 1}), "no play reaches"),
    ],
)
def test_verify_rejects_a_planted_flaw(prove, with_leaves, cli, library, change, phrase):
    prove("connect4-5x4")
    forge(library / "connect4-5x4-proof", PART, change)
    cli("verify", "connect4-5x4-proof").refused(phrase, code=1)


def claim(folder, **changes):
    start = Manifest.from_json((folder / "manifest.json").read_bytes()).start
    alter_manifest(folder, start=replace(start, **changes))


def test_verify_rejects_a_win_that_only_goes_round_a_cycle(prove, cli, library):
    """Each side can hold this draw for ever, so the rows are sound but for the cycle."""
    folder = library / prove("chopsticks-rollover")["dataset"]

    def call_it_a_win(rows):
        rows[:] = [row | {"bound": 1} for row in rows if row["strategy_for"] == "first"]

    forge(folder, PART, call_it_a_win)
    claim(folder, value="win", winner="first")
    cli("verify", folder).refused("round a cycle", code=1)


def test_verify_rejects_a_claim_that_the_rows_are_not_about(prove, cli, library):
    won = library / prove("tictactoe", "--moves", "a3 b3")["dataset"]
    alter_manifest(won, variant="tictactoe-proof")
    cli("verify", won).refused("manifest.json", code=1)
    drawn = library / prove("tictactoe")["dataset"]
    claim(drawn, depth=3)
    cli("verify", drawn).refused("manifest.json", code=1)
    claim(drawn, winner="first", depth=None)
    cli("verify", drawn).refused("manifest.json", code=1)
    claim(drawn, value="win")
    cli("verify", drawn).refused("no row by which first secures 1 after the start", code=1)


def test_a_damaged_proof_gives_no_answer(prove, cli, library):
    path = library / prove("tictactoe")["dataset"] / PART
    path.write_bytes(path.read_bytes()[::-1])
    for command in (["probe"], ["verify"], ["sql", "FROM proof"]):
        outcome = cli(command[0], "tictactoe-proof", *command[1:])
        outcome.refused(PART, "tablebase prove tictactoe --force", code=1)


@pytest.mark.parametrize(
    ("arguments", "phrase"),
    [
        (["prove", "tictactoe", "--time", "soon"], "--time takes a length"),
        (["prove", "tictactoe", "--time", "0"], "--time takes a length"),
        (["prove", "tictactoe", "--memory", "100M"], "a search needs"),
        (["prove", "tictactoe", "--moves", "b2 b2"], "the cell is taken"),
        (["prove", "awari-n5"], "has no start"),
        (["probe", "hex-3x3-proof"], "`tablebase prove hex-3x3`"),
        (["probe", "tictactoe"], "Its proof is tictactoe-proof"),
        (["sql", "tictactoe-proof", "FROM positions"], "has the view `proof`"),
        (["sql", "tic*", "FROM datasets"], "a glob skips proofs"),
        (["ask", "tictactoe-proof", "summary"], "is a proof"),
        (["export", "tictactoe-proof", "out.csv"], "is a proof"),
        (["odds", "tictactoe-proof"], "proof"),
        (["label", "tictactoe-proof", "-"], "is a proof"),
        (["label", "tictactoe", "-", "--time", "1m"], "Add --search"),
        (["generate", "connect4"], "`tablebase prove connect4-7x6`"),
    ],
)
def test_bad_input_gets_the_way_out(prove, cli, arguments, phrase):
    prove("tictactoe")
    cli(*arguments).refused(phrase)


def test_label_by_search_agrees_with_label_by_table(cli, solved, tmp_path):
    table = solved("connect4-5x4")
    boards = table.sql("SELECT board FROM positions ORDER BY hash(key) LIMIT 300")["board"]
    (tmp_path / "in.txt").write_text(
        "\n".join([*boards, "332", "3333333", "XXXXX/...../...../....."])
    )
    by_table, by_search = (
        list(csv.DictReader(io.StringIO(cli("label", name, tmp_path / "in.txt", *flags).out)))
        for name, flags in ((table.path, []), ("connect4-5x4", ["--search"]))
    )
    assert len(by_search) == 303
    for due, row in zip(by_table, by_search, strict=True):
        assert all(row[name] == due[name] for name in ("board", "value", "winner", "error"))
        assert row["depth"] == ("0" if due["depth"] == "0" else "")


def test_label_out_of_time_keeps_every_row(cli, library, tmp_path):
    (tmp_path / "in.txt").write_text("3\n2252576253462244111563365343671351441\n2\n")
    outcome = cli(
        "label", "connect4", tmp_path / "in.txt", "--search", "--time", "1s", "--threads", 3
    )
    rows = list(csv.DictReader(io.StringIO(outcome.out)))
    assert (outcome.code, [row["value"] for row in rows]) == (1, ["", "loss", ""])
    assert "time ran out" in rows[0]["error"]


@pytest.mark.parametrize(
    ("variant", "phrase"),
    [
        ("hex-11x11", "the first player wins, by strategy stealing"),
        ("hex-11x12", "the second player, who has the shorter way, wins by pairing"),
        ("hex-11x11-swap", "the second player wins"),
        ("mnk-20x20-k9", "a draw, by pairing"),
        ("gomoku", "the second player cannot win"),
        ("chomp-30x40", "the first player wins"),
    ],
)
def test_a_theorem_is_marked_as_one(cli, variant, phrase):
    text = " ".join(cli("games", variant).out.split())
    assert phrase in text
    assert "a theorem, not a computation" in text


@pytest.mark.parametrize("variant", ["hex-3x3", "hex-4x2", "hex-2x4", "hex-3x3-swap", "chomp-4x4"])
def test_theorems_agree_with_the_tables(solved, variant):
    assert registry.resolve(variant).theorem().startswith(f"the {solved(variant).probe().winner} ")


@pytest.mark.parametrize("variant", ["fanorona-3x3-n6", "draughts-n2", "awari-n4", "chess-kpvk"])
def test_a_search_reads_every_row_of_a_table(variant, solved):
    table = solved(variant)
    folder = StoredDataset.open(table.path)
    tables, game = EndgameTables([folder]), folder.game()
    rows = table.sql("SELECT key, value, score FROM positions")
    found = np.empty(len(rows), np.int64)
    look_up_all(tables.address, game.codec.stage_shift, rows["key"].to_numpy().copy(), found)
    worth = {"loss": -1, "draw": 0, "win": 1}
    due = rows["score"] if game.max_score else map(worth.get, rows["value"])
    assert found.tolist() == list(due)
    assert tables.bytes <= len(rows) * (1.01 if game.max_score else 0.5)


@Compiled
def look_up_all(directory, shift, keys, found):
    for i in range(len(keys)):
        found[i] = look_up(entry_of(directory, keys[i] >> shift), keys[i])


@pytest.mark.slow
def test_a_small_board_of_fanorona_is_proved_from_its_own_tables(prove, cli, library):
    assert cli("generate", "fanorona-5x3-n5", "--lean").code == 0
    assert prove("fanorona-5x3")["value"] == "win"
    assert "fanorona-5x3-n5" in cli("verify", "fanorona-5x3-proof").out

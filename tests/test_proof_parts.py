"""Proofs in parts: rows that answer many replies, hints, openings, reuse and a cluster."""

import json
import random

import pytest

import tablebase
from tablebase.errors import UnfinishedError
from tablebase.game import registry
from tablebase.game.position import Position
from tablebase.pipeline.proof import run
from tablebase.play import past_leaves
from tablebase.prover import strategy
from tablebase.prover.compiled_game import Claim, compiled_game_for
from tablebase.prover.endgames import EndgameTables
from tablebase.prover.leaf_search import LeafSearch

from .helpers import forge
from .test_cluster import started
from .test_proofs import PART, find
from .test_resume import fail_in

slow = pytest.mark.slow
C4 = "connect4-5x4"


@pytest.fixture
def short_leaves(monkeypatch):
    """A small proof then has leaves of each kind, at several plies."""

    def shorten(variant, nodes=200):
        compiled = compiled_game_for(registry.resolve(variant))
        monkeypatch.setattr(compiled, "heuristics", compiled.heuristics._replace(leaf_nodes=nodes))
        monkeypatch.setattr(strategy, "WRITTEN_OUT", 10)

    return shorten


def leaves_of(dataset):
    return set(tablebase.open(dataset).sql("SELECT DISTINCT leaf FROM proof")["leaf"])


@pytest.mark.parametrize(
    ("variant", "nodes"),
    [
        *((C4, 200), ("hex-3x3", 1), ("kalah-2x6", 8), ("chopsticks", 8)),
        *(pytest.param(v, 3, marks=slow) for v in ("hex-5x5-swap", "mnk-4x4-k4", "quarto-3x3")),
    ],
)
def test_one_row_answers_many_replies(prove, cli, short_leaves, variant, nodes):
    short_leaves(variant, nodes)
    dataset = prove(variant)["dataset"]
    assert "rest" in leaves_of(dataset)
    assert cli("verify", dataset).code == 0


@pytest.mark.parametrize("variant", [C4, "hex-3x3", "tictactoe", "quarto-2x2"])
def test_no_lemma_hides_a_reply_that_would_do(variant, solved):
    game, table = registry.resolve(variant), solved(variant)
    search = LeafSearch(compiled_game_for(game), EndgameTables())
    boards = table.sql("SELECT board FROM positions WHERE NOT terminal ORDER BY hash(key) LIMIT 60")
    for board in boards["board"]:
        position, due = Position.parse(game, board), table.probe(board)
        moves = position.moves()
        for bound, values in ((1, ["win"]), (0, ["win", "draw"])):
            good = {moves[move.move].key for move in due.moves if move.value in values}
            if (tries := search.tries(position, bound)) is None:
                assert good
            else:
                assert {child.key for child in tries} <= {child.key for child in moves.values()}
                assert bool(good) == any(child.key in good for child in tries)


def test_a_reply_too_hard_for_the_short_search_still_gets_an_answer(
    prove, solved, short_leaves, monkeypatch
):
    short_leaves("hex-4x4", 4)
    monkeypatch.setattr(past_leaves, "LEEWAY", 0)
    monkeypatch.setattr(past_leaves, "_LEAST_SEARCH", 0)
    proof, table = tablebase.open(prove("hex-4x4")["dataset"]), solved("hex-4x4")
    rng = random.Random(0)
    for _ in range(10):
        moves = []
        while not (found := proof.probe(moves=moves)).terminal:
            assert found.winner == table.probe(moves=moves).winner == "first", moves
            moves.append(rng.choice(found.moves).move if len(moves) % 2 else found.line[0])
        assert found.winner == "first"


def test_the_leaves_cache_knows_a_mirror_image():
    game = registry.resolve(C4)
    search = LeafSearch(compiled_game_for(game), EndgameTables())
    left, right = (Claim(Position.start(game).moves()[move].key, 1) for move in "24")
    assert search.holds(right, 1) is None
    assert search.holds(left, 10**7) is False
    assert search.holds(right, 1) is False


def ask_for_every_reply(rows):
    rows[:] = [row | {"leaf": None} if row["leaf"] == "rest" else row for row in rows]


def lose_by_rest(rows):
    rows[:] = [row for row in rows if row["strategy_for"] == "second" or not row["ply"]]
    root = find(rows, strategy_for="first")
    root["move"] = "1"
    board = Position.start(registry.resolve(C4)).moves()["1"].canonical().board
    rows.append(
        root | {"board": board, "to_move": "second", "move": None, "leaf": "rest", "ply": 1}
    )


@pytest.mark.parametrize(
    ("change", "phrase"),
    [
        (lose_by_rest, "first does not secure 0 at the leaf"),
        (ask_for_every_reply, "it has no row by which"),
        (lambda rows: find(rows, leaf="rest").update(move="3"), "cannot play 3"),
        (lambda rows: find(rows, strategy_for="first").update(leaf="rest"), "is no rest leaf"),
        (lambda rows: find(rows, leaf="rest", ply=3).update(bound=1), "it has no row by which"),
    ],
)
def test_verify_rejects_a_flawed_rest(prove, cli, library, short_leaves, change, phrase):
    short_leaves(C4)
    prove(C4)
    forge(library / f"{C4}-proof", PART, change)
    cli("verify", f"{C4}-proof").refused(phrase, code=1)


@pytest.mark.parametrize("variant", [C4, "hex-3x3", "kalah-2x4", "chopsticks"])
def test_openings_are_the_tables(variant, solved, cli, library):
    rows = cli("prove", variant, "--openings", "--format", "json").json()
    due = solved(variant).sql("SELECT move, board, class, value, score FROM openings")
    values = {
        m: (row["value"], row["score"])
        for row in rows
        for m in [row["move"], *(row["same_as"] or "").split()]
    }
    assert values == {move: (value, score) for move, _, _, value, score in due.rows()}
    assert sum(row["weight"] for row in rows) == len(due)
    proof = tablebase.open(f"{variant}-proof")
    assert proof.sql("SELECT move, board, class, value, score FROM openings").equals(due)
    assert "each opening" in " ".join(cli("verify", proof.path).out.split())
    assert tablebase.prove(variant, openings=True).to_dicts() == rows
    assert not list(library.glob(".*"))


@pytest.mark.parametrize(
    ("change", "phrase"),
    [
        (lambda rows: rows[0].update(value="draw"), "after an opening"),
        (lambda rows: rows[0].update(depth=3), "contradicts itself"),
        (lambda rows: rows.pop(), "each legal move"),
        (lambda rows: rows.clear(), "each legal move"),
    ],
)
def test_verify_rejects_a_false_opening(cli, library, change, phrase):
    assert cli("prove", C4, "--openings").code == 0
    forge(library / f"{C4}-proof", "openings.parquet", change)
    cli("verify", f"{C4}-proof").refused(phrase, code=1)


def test_a_proof_gains_openings_when_asked(prove, cli):
    prove("hex-3x3")
    cli("sql", "hex-3x3-proof", "FROM openings").refused("prove it with --openings")
    assert "Reusing hex-3x3-proof" in cli("prove", "hex-3x3", "--openings").err
    assert len(cli("sql", "hex-3x3-proof", "FROM openings", "--format", "json").json()) == 9


def test_an_unfinished_run_says_what_its_openings_show(cli, library, monkeypatch):
    fail_in(monkeypatch, run.ProofRun, "_solve_opening", UnfinishedError("it stopped"), after=3)
    outcome = cli("prove", "hex-3x3", "--openings")
    assert outcome.code == 1 and "first to move: a win." in outcome.out


def test_finished_openings_outlive_a_stop_and_damage_to_one(cli, library, monkeypatch):
    with monkeypatch.context() as patch:
        fail_in(patch, run.ProofRun, "_solve_opening", KeyboardInterrupt, after=2)
        assert cli("prove", C4, "--openings").code == 130
    (library / f".{C4}-proof.partial" / "transpositions").unlink()
    spoilt, _ = library.glob(".*.partial/parts/*")
    spoilt.write_bytes(spoilt.read_bytes()[::-1])
    kept = fail_in(monkeypatch, run.ProofRun, "_keep", None, after=9)
    assert cli("prove", C4, "--openings").code == 0
    assert len(kept) == 2
    assert cli("verify", f"{C4}-proof").code == 0


@pytest.mark.parametrize(("variant", "nodes"), [(C4, 200), ("kalah-2x4", 8), ("chopsticks", 8)])
def test_the_whole_takes_over_its_parts(prove, cli, short_leaves, tmp_path, variant, nodes):
    short_leaves(variant, nodes)
    alone = prove(variant, "--dir", tmp_path / "alone")
    for move in Position.start(registry.resolve(variant)).moves():
        prove(variant, "--moves", move)
    whole = cli("prove", variant, "--format", "json")
    (row,) = json.loads(whole.out)
    assert "Reusing" in whole.err
    assert (row["value"], row["score"]) == (alone["value"], alone["score"])
    assert row["searched"] < alone["searched"] / 10
    assert cli("verify", row["dataset"]).code == 0
    assert "Reusing" not in cli("prove", variant, "--force").err


@pytest.mark.parametrize("board", ["1-2/1-1", "2-4/1-3", "0-3/1-4", "1-3/0-2"])
@pytest.mark.parametrize("has_leaves", [False, True])
def test_parts_may_lead_back_to_the_start_in_either_colouring(
    prove, cli, solved, short_leaves, board, has_leaves
):
    if has_leaves:
        short_leaves("chopsticks", 300)
    assert cli("prove", "chopsticks", "--board", board, "--openings").code == 0
    row, due = prove("chopsticks", "--board", board), solved("chopsticks").probe(board)
    assert row["value"] == due.value
    assert row["best_move"] in (None, *(own.move for own in due.moves if own.value == due.value))
    assert cli("verify", row["dataset"]).code == 0


@slow
@pytest.mark.parametrize("nodes", [None, 30, 300])
@pytest.mark.parametrize("flags", [[], ["--openings"]], ids=["plain", "openings"])
def test_every_proof_among_cycles_may_reuse_those_before(
    cli, library, solved, short_leaves, flags, nodes
):
    if nodes:
        short_leaves("chopsticks", nodes)
    query = "SELECT board, value FROM positions WHERE NOT terminal ORDER BY hash(key) LIMIT 30"
    for board, value in solved("chopsticks").sql(query).rows():
        assert cli("prove", "chopsticks", "--board", board, *flags).code == 0
        assert tablebase.prove("chopsticks", board=board).value == value
    assert cli("verify", "chopsticks-proof-*").code == 0


def test_a_false_part_is_named_as_the_cause_and_then_forgotten(prove, cli, library):
    part = library / prove(C4, "--moves", "1")["dataset"]
    forge(part, PART, lambda rows: rows[0].update(strategy_for="first"))
    outcome = cli("prove", C4)
    assert outcome.code == 1 and "contradicts the search" in outcome.err
    assert prove(C4, "--force")["value"] == "draw"


def test_a_part_that_is_damaged_or_lacks_its_table_is_passed_over(prove, cli, library):
    damaged = library / prove("kalah-2x4", "--moves", "1")["dataset"] / PART
    damaged.write_bytes(damaged.read_bytes()[::-1])
    assert cli("generate", "kalah-2-n12", "--lean").code == 0
    prove("kalah-2x4", "--moves", "2")
    (library / "kalah-2-n12").rename(library / "elsewhere")
    assert "Reusing" not in cli("prove", "kalah-2x4").err
    assert cli("verify", "kalah-2x4-proof").code == 0


@pytest.mark.parametrize(
    ("line", "best"), [("2", "2"), ("4 3", "2 4"), ("1\n2", "2"), ("1", "2 3 4")]
)
def test_hints_choose_among_good_moves_only(prove, cli, short_leaves, tmp_path, line, best):
    """Column 1 loses, and the others draw."""
    short_leaves(C4)
    (tmp_path / "hints.txt").write_text(f"# by a friend\n\n{line}  # a comment\n")
    row = prove(C4, "--hints", tmp_path / "hints.txt")
    assert row["value"] == "draw" and row["best_move"] in best.split()
    assert cli("verify", row["dataset"]).code == 0
    card = (tablebase.open(row["dataset"]).path / "README.md").read_text()
    assert f"`tablebase prove {C4} --hints hints.txt`" in card


def test_a_hint_may_go_round_a_cycle(prove, short_leaves, tmp_path):
    short_leaves("chopsticks-rollover", 0)
    table = tablebase.generate("chopsticks-rollover", tmp_path)
    (tmp_path / "hints.txt").write_text(" ".join(table.probe().line))
    assert prove("chopsticks-rollover", "--hints", tmp_path / "hints.txt")["value"] == "draw"


def test_a_bad_hint_is_named_by_its_line(cli, library, tmp_path):
    (tmp_path / "hints.txt").write_text("3\n3 9\n")
    cli("prove", C4, "--hints", tmp_path / "hints.txt").refused("line 2", "move 2 (9) is illegal")
    cli("prove", C4, "--hints", tmp_path / "none.txt").refused("none.txt")
    cli("prove", "tictactoe", "--board", "XXX/OO./...", "--openings").refused("the game is over")


@slow
@pytest.mark.parametrize(
    "arguments",
    [[C4], [C4, "--openings"], [C4, "--no-certificate"], ["kalah-2x4"], ["chopsticks"]],
    ids=" ".join,
)
def test_a_cluster_proves_the_parts(arguments, cli, solved, library, short_leaves):
    variant = arguments[0]
    short_leaves(variant, 16)
    with started("a", "b") as (address, _):
        assert cli("prove", *arguments, "--cluster", address).code == 0
    (row,) = cli("prove", variant, "--no-certificate", "--format", "json").json()
    due = solved(variant).probe()
    assert (row["value"], row["score"]) == (due.value, due.score)
    assert "--no-certificate" in arguments or cli("verify", f"{variant}-proof").code == 0
    assert not list(library.glob(".*"))


def test_a_proof_in_the_folder_proofs_is_not_made_again(prove, cli, library):
    first = prove(C4)
    name, shipped = first["dataset"], library / "proofs" / first["dataset"]
    shipped.parent.mkdir()
    (library / name).rename(shipped)
    cli("probe", C4).refused(f"Its proof is {name}")

    assert prove(C4, "--no-certificate")["searched"] is None
    assert not (library / name).exists()

    again = prove(C4)
    assert (again["searched"], again["value"]) == (None, first["value"])
    assert (library / name / PART).read_bytes() == (shipped / PART).read_bytes()
    assert cli("verify", library / name).code == 0


def test_a_damaged_proof_in_that_folder_is_made_again(prove, cli, library):
    name = prove(C4)["dataset"]
    (library / "proofs").mkdir()
    (library / name).rename(library / "proofs" / name)
    (library / "proofs" / name / PART).write_bytes(b"lost")
    assert prove(C4)["searched"] and cli("verify", library / name).code == 0


def test_a_move_that_a_part_has_behind_it_says_where_moves_begin(prove, cli):
    name = prove("tictactoe", "--moves", "b2 b3")["dataset"]
    cli("probe", name, "--moves", "b2 b3").refused("move 1 (b2)", "this proof's own position")
